#include "lang/read/headers.h"

#include "base/common.h"
#include "base/text.h"

EMBED_FILE(prelude_text, "lang/read/prelude.h");
EMBED_FILE(cuda_prelude_text, "lang/read/cuda_prelude.h");
EMBED_FILE(cuda_constants_text, "lang/read/cuda_constants.h");
EMBED_FILE(random_text, "include/kiln/random.h");

/* clang-format off */
#define FORMAT(letter) \
    "#define PRI" letter "8 \"" letter "\"\n#define PRI" letter "16 \"" letter "\"\n" \
    "#define PRI" letter "32 \"" letter "\"\n#define PRI" letter "64 \"l" letter "\"\n" \
    "#define PRI" letter "MAX \"l" letter "\"\n#define PRI" letter "PTR \"l" letter "\"\n"

static const struct {
    const char *name, *text;
} headers[] = {
    /* The prelude holds these. */
    {"kiln/kernel.h", ""}, {"float.h", ""}, {"limits.h", ""}, {"math.h", ""}, {"stdbool.h", ""},
    {"stddef.h", ""}, {"stdint.h", ""}, {"stdio.h", ""}, {"string.h", ""},

    {"kiln/random.h", random_text},
    {"assert.h",
     "#define static_assert _Static_assert\n"
     "#ifdef NDEBUG\n#define assert(...) ((void)0)\n#else\n"
     "#define assert(...) ((__VA_ARGS__) ? (void)0 : __kiln_assert(#__VA_ARGS__))\n#endif\n"},
    {"ctype.h", "\n"},
    {"inttypes.h", FORMAT("d") FORMAT("i") FORMAT("o") FORMAT("u") FORMAT("x") FORMAT("X")},
    {"iso646.h",
     "#define and &&\n#define and_eq &=\n#define bitand &\n#define bitor |\n#define compl ~\n"
     "#define not !\n#define not_eq !=\n#define or ||\n#define or_eq |=\n#define xor ^\n"
     "#define xor_eq ^=\n"},
    {"stdalign.h", "#define alignas _Alignas\n#define alignof _Alignof\n"},
    {"stdarg.h",
     "#define va_list __builtin_va_list\n#define va_start __builtin_va_start\n"
     "#define va_arg __builtin_va_arg\n#define va_copy __builtin_va_copy\n"
     "#define va_end __builtin_va_end\n"},
    {"stdlib.h", "#define EXIT_SUCCESS 0\n#define EXIT_FAILURE 1\n#define RAND_MAX 2147483647\n"},
    {"stdnoreturn.h", "#define noreturn _Noreturn\n"},
};

#define VECTORS(bits, bytes) \
    "typedef float __m" bits " __attribute__((vector_size(" bytes "))), __m" bits "d " \
    "__attribute__((vector_size(" bytes "))), __m" bits "i __attribute__((vector_size(" bytes ")));"
/* clang-format on */

const char *headers_prelude(void)
{
    return prelude_text;
}

const char *headers_find(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(headers); i++)
        if (strcmp(name, headers[i].name) == 0)
            return headers[i].text;
    return NULL;
}

const char *headers_cuda_prelude(void)
{
    return cuda_prelude_text;
}

bool headers_is_cudas(const char *name)
{
    static const char *const starts[] = {"cuda.h",
                                         "cuda/",
                                         "cuda_runtime",
                                         "cuda_fp16.",
                                         "cuda_bf16.",
                                         "cooperative_groups",
                                         "device_launch_parameters.",
                                         "device_functions.",
                                         "device_atomic_functions.",
                                         "math_constants.",
                                         "math_functions.",
                                         "vector_types.",
                                         "vector_functions.",
                                         "builtin_types.",
                                         "cub/",
                                         "thrust/",
                                         "curand",
                                         "cublas",
                                         "cufft.",
                                         "cusparse.",
                                         "mma.h"};
    for (size_t i = 0; i < COUNT_OF(starts); i++)
        if (starts_with(name, starts[i]))
            return true;
    return false;
}

const char *headers_for_cuda(const char *name)
{
    const char *text = strcmp(name, "cassert") == 0            ? headers_find("assert.h")
                       : strcmp(name, "cinttypes") == 0        ? headers_find("inttypes.h")
                       : strcmp(name, "math_constants.h") == 0 ? cuda_constants_text
                                                               : NULL;
    return text ? text : "";
}

bool headers_is_fixed(const char *name, bool is_cuda)
{
    const char *text = headers_find(name + 1);
    if (is_cuda && name[0] == '<' && headers_is_cudas(name + 1))
        return true;
    return text && (starts_with(name + 1, "kiln/") || (!*text && name[0] == '<'));
}

const char *headers_sketch(const char *name)
{
    if (strstr(name, "intrin.h"))
        return VECTORS("128", "16") VECTORS("256", "32") VECTORS("512", "64");
    if (strcmp(name, "complex.h") == 0 || strcmp(name, "tgmath.h") == 0)
        return "#define complex _Complex\n";
    if (strcmp(name, "stdatomic.h") == 0)
        return "typedef int atomic_int; typedef unsigned atomic_uint; typedef long atomic_long;"
               "typedef unsigned long atomic_ulong, atomic_size_t; typedef long long atomic_llong;"
               "typedef unsigned long long atomic_ullong; typedef _Bool atomic_bool;";
    return "typedef long ssize_t, off_t, time_t, clock_t; typedef unsigned uint, char32_t;"
           "typedef unsigned short ushort, char16_t; typedef unsigned long ulong;";
}
