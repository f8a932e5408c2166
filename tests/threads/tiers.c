#include "tests/threads/tiers.h"

#include "base/common.h"

#include <dlfcn.h>
#include <sys/mman.h>

#ifdef __x86_64__
static const char *const widths[] = {"cflag=-O3", "cflag=-mno-avx512f", "cflag=-mno-sse3",
                                     "cflag=-mno-avx"};
#else
static const char *const widths[] = {"cflag=-O3", "cflag=-O2", "cflag=-O1", "cflag=-O0"};
#endif

static const kiln_embedded *embed(const char *name, const char *source)
{
    static int count;
    const char *library = test_format("./embedded%d.so", count++);
    test_write(name, source);
    struct test_run run =
        RUN(test_build_path("kiln"), "embed", name, "--name", "built", "-o", "built.c");
    if (run.status == 0)
        run = RUN("cc", "-O1", "-shared", "-fPIC", "-I", test_source_path("include"), "built.c",
                  "-o", library, "-lm");
    ck_assert_msg(run.status == 0, "%.2000s", run.err);
    return dlsym(dlopen(library, RTLD_NOW), "built");
}

struct trial trial_open(int tier, const char *name, const char *source)
{
    static const char *const modes[] = {"rtc=tcc", "rtc=off", "check=on"};
    if (tier == ON_GPU) {
        struct trial trial = {rig_open_on("cuda", NULL), NULL, "a GPU"};
        OK(kiln_program_from_source(trial.rig.device, name, source, NULL, &trial.program));
        return trial;
    }
    const int native = tier - FIRST_NATIVE;
    const char *compiler = native % 2 > 0 && test_has_program("clang") ? "cc=clang" : "cc=cc";
    const char *mode = native < 0 ? modes[tier] : "rtc=native",
               *width = native < 0 ? NULL : widths[native / 2];
    struct trial trial = {rig_open(OPTIONS(mode, compiler)), NULL,
                          test_format("%s %s %s", mode, compiler, width ? width : "")};
    if (tier == AHEAD_OF_TIME)
        OK(kiln_program_from_embedded(trial.rig.device, embed(name, source), NULL, &trial.program));
    else
        OK(kiln_program_from_source(trial.rig.device, name, source, OPTIONS(width),
                                    &trial.program));
    return trial;
}

void trial_close(struct trial *trial)
{
    kiln_program_destroy(trial->program);
    rig_close(&trial->rig);
}

void *trial_buffer(const struct trial *trial, size_t bytes)
{
    const size_t page = (size_t)getpagesize(), whole = roundup(bytes, page);
    char *start = mmap(NULL, whole + 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    ck_assert_int_eq(mprotect(start + page, whole, PROT_READ | PROT_WRITE), 0);
    OK(kiln_host_register(trial->rig.device, start + page + whole - bytes, bytes));
    return start + page + whole - bytes;
}
