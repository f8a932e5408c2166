/* The `tcc` tier's compiler: libtcc, in this process. It reads only what the front end writes. */
#ifndef KILN_RTC_COMPILERS_TCC_COMPILER_H
#define KILN_RTC_COMPILERS_TCC_COMPILER_H

#include "rtc/compilers/compiler.h"

extern const struct compiler tcc_compiler;

#endif
