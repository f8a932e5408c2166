/* A device on which kernels `k(KILN_OUT(int64_t, out))` run, and a stand-in for the compiler. */
#ifndef KILN_TESTS_SUPPORT_RIG_H
#define KILN_TESTS_SUPPORT_RIG_H

#include "tests/support/test.h"

#include <stdatomic.h>
#include <unistd.h>

#define KERNEL_OF(expression) "KILN_KERNEL(k, KILN_OUT(int64_t, out)) { *out = " expression "; }\n"

struct rig {
    kiln_device *device;
    kiln_stream *stream;
    int64_t *out; /* 64 values of registered host memory */
};

/* The log since the first rig_open() or rig_watch_log(). */
void rig_watch_log(void);
extern atomic_int rig_warnings;
extern char rig_last_warning[4096];

struct rig rig_open(const char *const *options); /* on `cpu` */
struct rig rig_open_on(const char *device, const char *const *options);
void rig_close(struct rig *rig);
int64_t rig_stat(const struct rig *rig, const char *name);

/* Kernel `k` of a source, with its parameter `p` if that is not negative. */
kiln_kernel *rig_kernel(const struct rig *rig, const char *source, int64_t p);

/* Runs one block, and returns out[0]. */
int64_t rig_run(const struct rig *rig, kiln_kernel *kernel);

/* Writes ./cc, which appends its process id to ./runs, runs `script`, and then the real compiler.
 * Returns the option that selects it. */
const char *rig_write_compiler(const char *script);

/* How many times ./cc has been started. */
int rig_compiler_runs(void);

/* Polls. A condition that never comes ends the test by its timeout. */
#define AWAIT(condition)                                                                           \
    while (!(condition))                                                                           \
    usleep(1000)

#endif
