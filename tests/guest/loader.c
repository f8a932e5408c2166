/* loader PLUGIN: an application that does not link Kiln. Each round, a thread loads the plugin,
 * runs its job, closes it, and only then ends. What the process holds must not grow. */
#include "tests/guest/job.h"
#include "tests/support/test.h"
#include "tests/support/usage.h"

#include <dlfcn.h>
#include <err.h>
#include <pthread.h>
#include <stdlib.h>

#define ROUNDS 30

static void *use_plugin(void *path)
{
    void *plugin = dlopen(path, RTLD_LAZY | RTLD_LOCAL);
    void (*run)(struct job *) = plugin ? (void (*)(struct job *))dlsym(plugin, "job_run") : NULL;
    if (!run)
        errx(EXIT_FAILURE, "%s", dlerror());
    struct job job = {0};
    run(&job);
    if (*job.failure)
        errx(EXIT_FAILURE, "%s", job.failure);
    if (dlclose(plugin) != 0 || dlopen(path, RTLD_LAZY | RTLD_NOLOAD))
        errx(EXIT_FAILURE, "the plugin stays loaded");
    return NULL;
}

static struct usage run_rounds(char *path)
{
    for (int round = 0; round < ROUNDS; round++) {
        pthread_t thread;
        if (pthread_create(&thread, NULL, use_plugin, path) != 0 || pthread_join(thread, NULL) != 0)
            errx(EXIT_FAILURE, "cannot run a thread");
    }
    return usage_now();
}

int main(int argc, char **argv)
{
    const struct usage warm = run_rounds(argv[argc - 1]), last = run_rounds(argv[argc - 1]);
    /* The C library may still add an arena or keep a stack. A leak would add one a round, as a
     * sanitizer does. */
    if (last.descriptors != warm.descriptors ||
        (!TEST_IS_SANITIZED && last.mappings >= warm.mappings + ROUNDS))
        errx(EXIT_FAILURE, "descriptors went from %ld to %ld, and mappings from %ld to %ld",
             warm.descriptors, last.descriptors, warm.mappings, last.mappings);
    return EXIT_SUCCESS;
}
