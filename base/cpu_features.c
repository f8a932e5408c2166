#include "base/cpu_features.h"

#include "base/common.h"
#include "base/error.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static unsigned long digit_at(const char *text)
{
    return strtoul((const char[]){*text, '\0'}, NULL, 16);
}

#if defined(__x86_64__)
#include <sys/platform/x86.h>

/* glibc's "active" bits are the instructions that both the CPU and the kernel support, without the
 * bits that vary with microcode and hypervisors. It does not know the newest extensions, which are
 * announced in leaf 7.1, so that leaf is taken as it is. */
struct cpu_features cpu_features_here(void)
{
    enum { EAX, EBX, ECX, EDX };
    const unsigned *basic = __x86_get_cpuid_feature_leaf(CPUID_INDEX_1)->active_array;
    const unsigned *later = __x86_get_cpuid_feature_leaf(CPUID_INDEX_7)->active_array;
    const unsigned *amd = __x86_get_cpuid_feature_leaf(CPUID_INDEX_80000001)->active_array;
    const unsigned *newest = __x86_get_cpuid_feature_leaf(CPUID_INDEX_7_ECX_1)->cpuid_array;
    struct cpu_features features;
    snprintf(features.text, sizeof features.text, "x86_64:%08x%08x%08x%08x%08x%08x%08x%08x",
             basic[ECX], basic[EDX], later[EBX], later[ECX], later[EDX], amd[ECX], newest[EAX],
             newest[EDX]);
    return features;
}

/* glibc's own x86_cpu_active() overflows an int for a register's last bit. */
static bool is_active(unsigned feature)
{
    const unsigned *words = __x86_get_cpuid_feature_leaf(feature / 128)->active_array;
    return words[feature / 32 % 4] >> feature % 32 & 1;
}

/* Those that gcc 8 and clang 7 know. */
static const struct {
    unsigned feature;
    const char *flag;
} extensions[] = {
    {x86_cpu_SSE3, "-mno-sse3"},
    {x86_cpu_SSSE3, "-mno-ssse3"},
    {x86_cpu_SSE4_1, "-mno-sse4.1"},
    {x86_cpu_SSE4_2, "-mno-sse4.2"},
    {x86_cpu_SSE4A, "-mno-sse4a"},
    {x86_cpu_POPCNT, "-mno-popcnt"},
    {x86_cpu_LZCNT, "-mno-lzcnt"},
    {x86_cpu_MOVBE, "-mno-movbe"},
    {x86_cpu_BMI1, "-mno-bmi"},
    {x86_cpu_BMI2, "-mno-bmi2"},
    {x86_cpu_TBM, "-mno-tbm"},
    {x86_cpu_ADX, "-mno-adx"},
    {x86_cpu_AVX, "-mno-avx"},
    {x86_cpu_F16C, "-mno-f16c"},
    {x86_cpu_FMA, "-mno-fma"},
    {x86_cpu_FMA4, "-mno-fma4"},
    {x86_cpu_XOP, "-mno-xop"},
    {x86_cpu_AVX2, "-mno-avx2"},
    {x86_cpu_GFNI, "-mno-gfni"},
    {x86_cpu_AES, "-mno-aes"},
    {x86_cpu_VAES, "-mno-vaes"},
    {x86_cpu_PCLMULQDQ, "-mno-pclmul"},
    {x86_cpu_VPCLMULQDQ, "-mno-vpclmulqdq"},
    {x86_cpu_SHA, "-mno-sha"},
    {x86_cpu_AVX512F, "-mno-avx512f"},
    {x86_cpu_AVX512CD, "-mno-avx512cd"},
    {x86_cpu_AVX512DQ, "-mno-avx512dq"},
    {x86_cpu_AVX512BW, "-mno-avx512bw"},
    {x86_cpu_AVX512VL, "-mno-avx512vl"},
    {x86_cpu_AVX512_IFMA, "-mno-avx512ifma"},
    {x86_cpu_AVX512_VBMI, "-mno-avx512vbmi"},
    {x86_cpu_AVX512_VBMI2, "-mno-avx512vbmi2"},
    {x86_cpu_AVX512_VNNI, "-mno-avx512vnni"},
    {x86_cpu_AVX512_BITALG, "-mno-avx512bitalg"},
    {x86_cpu_AVX512_VPOPCNTDQ, "-mno-avx512vpopcntdq"},
};

kiln_status cpu_features_add_flags(struct string_list *flags)
{
    for (size_t i = 0; i < COUNT_OF(extensions); i++)
        if (!is_active(extensions[i].feature))
            TRY(string_list_add(flags, extensions[i].flag));
    return KILN_OK;
}

/* `digits` are those of cpu_features_here(), in which `firsts` lists each word's first feature. */
static bool holds(const char *digits, unsigned feature)
{
    static const unsigned firsts[] = {x86_cpu_index_1_ecx, x86_cpu_index_1_edx,
                                      x86_cpu_index_7_ebx, x86_cpu_index_7_ecx,
                                      x86_cpu_index_7_edx, x86_cpu_index_80000001_ecx};
    for (size_t i = 0; i < COUNT_OF(firsts) && strlen(digits) >= 8 * (i + 1); i++)
        if (feature - firsts[i] < 32)
            return digit_at(digits + 8 * i + 7 - feature % 32 / 4) >> feature % 4 & 1;
    return false;
}

void cpu_features_name_missing(const char *offered, const char *needed, const char *mark,
                               struct text *out)
{
    const size_t start = strlen("x86_64:");
    if (strncmp(offered, "x86_64:", start) != 0 || strncmp(needed, offered, start) != 0)
        return;
    for (size_t i = 0; i < COUNT_OF(extensions); i++)
        if (holds(needed + start, extensions[i].feature) &&
            !holds(offered + start, extensions[i].feature))
            text_format(out, "%s%s", mark, extensions[i].flag + strlen("-mno-"));
}

#else
#include <sys/auxv.h>
#include <sys/utsname.h>

struct cpu_features cpu_features_here(void)
{
    struct utsname system;
    uname(&system);
    struct cpu_features features;
    snprintf(features.text, sizeof features.text, "%.32s:%016lx%016lx", system.machine,
             getauxval(AT_HWCAP), getauxval(AT_HWCAP2));
    return features;
}

kiln_status cpu_features_add_flags(struct string_list *flags)
{
    (void)flags;
    return KILN_OK;
}

void cpu_features_name_missing(const char *offered, const char *needed, const char *mark,
                               struct text *out)
{
    (void)offered, (void)needed, (void)mark, (void)out;
}
#endif

bool cpu_features_cover(const char *offered, const char *needed)
{
    const size_t digits = strcspn(offered, ":") + 1;
    if (strlen(offered) != strlen(needed) || strncmp(offered, needed, digits) != 0)
        return false;
    for (size_t i = digits; i < strlen(offered); i++)
        if (digit_at(needed + i) & ~digit_at(offered + i))
            return false;
    return true;
}

kiln_status cpu_features_add_model(struct text *out)
{
    /* Virtual machines give many models one name, and Arm's have only numbers. */
    static const char *const keys[] = {"model name\t", "model\t", "CPU implementer\t",
                                       "CPU part\t"};
    char start[4 * KIB] = "";
    const int descriptor = open("/proc/cpuinfo", O_RDONLY | O_CLOEXEC);
    if (descriptor < 0 && errno != ENOENT)
        return FAIL_SYSTEM("cannot tell the CPU's model: /proc/cpuinfo: %m");
    if (descriptor >= 0) {
        const ssize_t got = TEMP_FAILURE_RETRY(read(descriptor, start, sizeof start - 1));
        start[MAX(got, 0)] = '\0';
        close(descriptor);
    }
    const size_t length = out->length;
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        const char *line = strstr(start, keys[i]), *colon = line ? strstr(line, ": ") : NULL;
        if (colon)
            text_format(out, "%s%.*s%.*s", out->length > length ? ", " : "",
                        i > 0 ? (int)strlen(keys[i]) - 1 : 0, keys[i],
                        (int)strcspn(colon + 1 + (i == 0), "\n"), colon + 1 + (i == 0));
    }
    text_add(out, out->length > length ? "" : "CPU");
    return KILN_OK;
}
