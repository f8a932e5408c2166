/* The guard alone, as it acts with a libtcc that has every bug. */
#ifndef KILN_TESTS_RTC_GUARD_WARY_H
#define KILN_TESTS_RTC_GUARD_WARY_H

#include "rtc/guard/guard.h"
#include "tests/rtc/compilers/tcc/snippet.h"

/* Text that the guard does not understand counts as KILN_ERR_UNAVAILABLE. */
kiln_status check_with(guard_probe_runner *run_probe, const char *text);
kiln_status wary_check(const char *text);

/* As snippet_kernel(), but plain C that needs no preprocessor. */
const char *plain_function(const char *top, const char *body);

#endif
