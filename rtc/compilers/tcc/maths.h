/* Kiln's maths functions, compiled into the library. libtcc's code calls these: to compile them for
 * each kernel would take longer, and they would run tens of times slower. */
#ifndef KILN_RTC_COMPILERS_TCC_MATHS_H
#define KILN_RTC_COMPILERS_TCC_MATHS_H

/* The address of Kiln's function with a name such as "expf", or null. Both give the same bits; the
 * second needs a CPU with fused multiply-adds. */
const void *tcc_maths_find_plain(const char *name);
const void *tcc_maths_find_fused(const char *name);

#endif
