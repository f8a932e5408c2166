#include "tests/fuzz/target.h"

#include "base/file.h"

#include <stdio.h>
#include <unistd.h>

const struct fuzz_target fuzz_targets[] = {
    {"cuda", fuzz_cuda}, {"entry", fuzz_entry},     {"includes", fuzz_includes},
    {"npy", fuzz_npy},   {"options", fuzz_options}, {"source", fuzz_source},
    {NULL, NULL}};

void fuzz_run(const struct fuzz_target *target, const void *bytes, size_t length)
{
    struct text input = {0};
    text_append(&input, bytes, length);
    target->run(&input);
    text_free(&input);
}

int fuzz_file(const void *bytes, size_t length)
{
    static int descriptor = -1;
    if (descriptor >= 0)
        close(descriptor);
    descriptor = file_create_in_memory("input");
    const bool written = file_write_at(descriptor, bytes, length, 0);
    assert(written);
    return descriptor;
}

const char *fuzz_path(int descriptor)
{
    static char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", descriptor);
    return path;
}
