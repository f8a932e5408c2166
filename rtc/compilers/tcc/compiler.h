/* The `tcc` tier's compiler: libtcc, in process, from text to memory. */
#ifndef KILN_RTC_COMPILERS_TCC_COMPILER_H
#define KILN_RTC_COMPILERS_TCC_COMPILER_H

#include "rtc/compilers/compiler.h"

extern const struct compiler tcc_compiler;

/* What it does: compiles and loads a text. It opens no file, and may be called from any
 * thread, whatever its stack, locale and floating-point mode.
 *
 * KILN_ERR_COMPILE: libtcc rejects the text, or might translate it wrongly; the message has the
 * user's file and line, and another compiler may well accept it.
 * KILN_ERR_INVALID: the text is past a limit that holds for every tier. */
kiln_status tcc_compiler_build(const char *unit, struct image **out);

#endif
