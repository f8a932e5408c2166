#include "base/cpu_features.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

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
#endif

static unsigned long digit_at(const char *text)
{
    return strtoul((const char[]){*text, '\0'}, NULL, 16);
}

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
