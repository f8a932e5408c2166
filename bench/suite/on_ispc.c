/* ISPC takes minutes for all twins and targets, so each library is kept in the build tree. Its name
 * has a hash of all that went into it, and so a stale one is never loaded. */
#include "bench/suite/on_ispc.h"

#include <ctype.h>
#include <dlfcn.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#define BUILT KILN_BUILD_DIR "/bench/suite/built"
#define STRICT "--opt=disable-fma" /* as Kiln's default maths */
#define MAX_SOURCE (16 * KIB)

/* x86-64 passes a pointer and a 32-bit integer alike, and a function ignores extra arguments. */
typedef void twin_function(intptr_t, intptr_t, intptr_t, intptr_t, intptr_t, intptr_t, intptr_t,
                           intptr_t, intptr_t);

struct ispc_entry {
    void *library;
    twin_function *run;
    intptr_t arguments[MAX_BUFFERS + MAX_NUMBERS];
};

const char *const *ispc_targets(void)
{
    /* By the names of ISPC 1.17, which is conda-forge's. */
    static const char *const targets[] = {"avx512skx-i8x64",
                                          "avx512skx-i16x32",
                                          "avx512skx-i32x16",
                                          "avx512skx-i32x8",
                                          "avx2-i32x16",
                                          "avx2-i32x8",
                                          NULL};
    enum { FIRST_AVX2 = 4 };
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl"))
        return targets;
    if (__builtin_cpu_supports("avx2"))
        return targets + FIRST_AVX2;
#endif
    return targets + COUNT_OF(targets) - 1;
}

/* Empty if there is no ISPC. */
static const char *version(void)
{
    static char text[256];
    const int output = text[0] ? -1 : try_program(OPTIONS("ispc", "--version"));
    if (output >= 0 && (pread(output, text, sizeof text - 1, 0) < 0 || close(output) != 0))
        stop("cannot read ISPC's version: %m");
    return text;
}

static const char *absence(void)
{
    if (!ispc_targets()[0])
        return "this CPU has no AVX2";
    return version()[0] ? NULL : "there is no ispc on the PATH (conda-forge's ispc)";
}

/* Such as "#define LENGTH 23" or, for a table, "#define TAPS 0x1p-3,0x1p-2,". */
static char *format_macro(const struct problem *problem, kiln_param param)
{
    char *macro = format_text("#define %s ", param.name);
    for (char *letter = macro + strlen("#define "); *letter; letter++)
        *letter = (char)toupper(*letter);
    if (param.value.kind == KILN_ARG_INT)
        append_text(&macro, format_text("%" PRId64, (int64_t)param.value.bits));
    else
        for (size_t i = 0; i < param.value.bytes / sizeof(float); i++)
            append_text(&macro, format_text("%a,", problem->table[i]));
    append_text(&macro, format_text("\n"));
    return macro;
}

/* The twin, with the problem's parameters in front. */
static char *read_source(const struct problem *problem)
{
    char *path =
        format_text("%s/bench/suite/ispc/%s.ispc", KILN_SOURCE_DIR, problem->workload->name);
    char *twin = allocate(MAX_SOURCE), *source = format_text("%s", "");
    FILE *file = fopen(path, "re");
    if (!file || fread(twin, 1, MAX_SOURCE - 1, file) == 0 || !feof(file) || fclose(file) != 0)
        stop("cannot read %s", path);
    for (size_t i = 0; i < problem->param_count; i++)
        append_text(&source, format_macro(problem, problem->params[i]));
    append_text(&source, format_text("#line 1 \"%s\"\n", path));
    append_text(&source, twin);
    free(path);
    return source;
}

static char *library_path(const char *name, const char *source, const char *target)
{
    char *inputs = format_text("%s %s %s", version(), STRICT, source);
    char *path = format_text(BUILT "/%s-%s-%016" PRIx64 ".so", name, target,
                             (uint64_t)XXH3_64bits(inputs, strlen(inputs)));
    free(inputs);
    return path;
}

/* Leaves no library if ISPC fails, which then says why. */
static void build(const char *source, const char *target, const char *library)
{
    char *folder = scratch_folder();
    char *input = format_text("%s/twin.ispc", folder), *object = format_text("%s/twin.o", folder);
    char *option = format_text("--target=%s", target);
    char *unfinished = format_text("%s.%d", library, getpid());
    FILE *file = fopen(input, "we");
    if (!file || fputs(source, file) < 0 || fclose(file) != 0)
        stop("cannot write %s: %m", input);
    if (mkdir(BUILT, 0777) != 0 && errno != EEXIST)
        stop("cannot make %s: %m", BUILT);
    const int output =
        try_program(OPTIONS("ispc", "-O3", STRICT, "--pic", "--woff", option, input, "-o", object));
    if (output >= 0) {
        close(output);
        close(run_program(OPTIONS("cc", "-shared", object, "-lm", "-o", unfinished)));
        if (rename(unfinished, library) != 0)
            stop("cannot write %s: %m", library);
    }
    free(unfinished);
    free(option);
    free(object);
    free(input);
    free(folder);
}

static struct ispc_entry *load(const struct problem *problem, const char *library)
{
    struct ispc_entry *entry = allocate(sizeof *entry);
    entry->library = dlopen(library, RTLD_NOW);
    entry->run = entry->library ? dlsym(entry->library, problem->workload->name) : NULL;
    if (!entry->run)
        stop("%s", dlerror());
    for (int i = 0; i < problem->buffer_count; i++)
        entry->arguments[i] = (intptr_t)problem->buffers[i].data;
    for (int i = 0; i < problem->number_count; i++)
        entry->arguments[problem->buffer_count + i] = problem->numbers[i];
    return entry;
}

static void *open_entry(const struct problem *problem, const struct setting *setting)
{
    char *source = read_source(problem);
    char *library = library_path(problem->workload->name, source, setting->target);
    if (access(library, F_OK) != 0)
        build(source, setting->target, library);
    struct ispc_entry *entry = access(library, F_OK) == 0 ? load(problem, library) : NULL;
    free(library);
    free(source);
    return entry;
}

static void enqueue(void *opaque)
{
    const struct ispc_entry *entry = opaque;
    const intptr_t *a = entry->arguments;
    entry->run(a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8]);
}

static void close_entry(void *opaque)
{
    struct ispc_entry *entry = opaque;
    dlclose(entry->library);
    free(entry);
}

const struct contestant on_ispc = {"ispc",     "ISPC",  absence,
                                   open_entry, enqueue, .close = close_entry};
