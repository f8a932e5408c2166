#include "tests/cuda/probe.h"

#include <dlfcn.h>
#include <sys/wait.h>
#include <unistd.h>

/* In a child, since the tests are forked, and a driver that has started serves no child. The probes
 * do not use Kiln: a fault of its own must fail the tests, and not skip them. */
static bool holds_in_child(bool (*probe)(void))
{
    const pid_t child = fork();
    if (child == 0)
        _exit(probe() ? 0 : 1);
    int status = 1;
    return child > 0 && waitpid(child, &status, 0) == child && status == 0;
}

static bool driver_starts(void)
{
    void *driver = dlopen("libcuda.so.1", RTLD_LAZY);
    void *symbol = driver ? dlsym(driver, "cuInit") : NULL;
    int (*start)(unsigned) = NULL;
    memcpy(&start, &symbol, sizeof symbol);
    return start && start(0) == 0;
}

static bool nvrtc_loads(void)
{
    return dlopen("libnvrtc.so.13", RTLD_LAZY) || dlopen("libnvrtc.so.12", RTLD_LAZY) ||
           dlopen("/usr/local/cuda/lib64/libnvrtc.so", RTLD_LAZY);
}

const char *nvrtc_absence(void)
{
    static int present = -1;
    if (present < 0)
        present = holds_in_child(nvrtc_loads);
    return present ? NULL : "there is no NVRTC";
}

const char *gpu_absence(void)
{
    static int present = -1;
    if (present < 0)
        present = holds_in_child(driver_starts);
    return present ? nvrtc_absence() : "there is no NVIDIA GPU";
}
