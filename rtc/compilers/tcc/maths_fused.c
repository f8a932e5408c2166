/* On x86-64, fma() is a call unless the compiler is told that the CPU has it. */
#if defined(__x86_64__) && defined(__clang__)
#include <math.h>
#include <stdio.h>
#include <string.h>
#pragma clang attribute push(__attribute__((target("fma"))), apply_to = function)
#elif defined(__x86_64__)
#pragma GCC target("fma")
#endif

#define FIND tcc_maths_find_fused
#include "rtc/compilers/tcc/maths.c" /* NOLINT(bugprone-suspicious-include) */

#if defined(__x86_64__) && defined(__clang__)
#pragma clang attribute pop
#endif
