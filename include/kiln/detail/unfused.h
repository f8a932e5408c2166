/* Keeps gcc's strict builds strict. Not for users.
 *
 * Before version 13, gcc's vectoriser may fuse alternating sums and differences of products (a
 * complex product, say) despite -ffp-contract=off. Doing without FMA hardware cures that, but
 * slows fma() and narrows vectors. So a native build first has the assembler refuse those
 * instructions, and is repeated with KILN_UNFUSED_ only if it did. */
#ifndef KILN_DETAIL_UNFUSED_H
#define KILN_DETAIL_UNFUSED_H

#if defined(__GNUC__) && !defined(__clang__) && __GNUC__ < 13 && !defined(KILN_FAST_)
#if defined(KILN_UNFUSED_) || !defined(KILN_UNIT_)
#if defined(__x86_64__)
#pragma GCC target("no-fma", "no-fma4", "no-avx512f")
#elif defined(__ARM_FEATURE_COMPLEX)
#pragma GCC optimize("no-tree-vectorize")
#endif
#else
__asm__(".macro kiln_refuse name\n"
        ".macro \\name operands:vararg\n"
        ".error \"kiln: fused against -ffp-contract=off\"\n"
        ".endm\n"
        ".endm\n"
        "kiln_refuse fcmla\n"
        ".irp form, 132ps, 213ps, 231ps, 132pd, 213pd, 231pd, ps, pd\n"
        "kiln_refuse vfmaddsub\\form\n"
        "kiln_refuse vfmsubadd\\form\n"
        ".endr\n");
#endif
#endif

#endif
