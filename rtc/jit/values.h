/* Checks the host's values against a declaration, and lays them out as kernels read them. */
#ifndef KILN_RTC_JIT_VALUES_H
#define KILN_RTC_JIT_VALUES_H

#include "lang/declarations.h"

/* Fills kernel->arguments.bytes of `out`. Where a pointer leads is the caller's to check. */
kiln_status values_pack_arguments(const kiln_signature *kernel, const kiln_arg *args, size_t count,
                                  void *out);

/* Fills layout->params.bytes of `out`: the defaults, and `params` over them. */
kiln_status values_pack_params(const kiln_declarations *layout, const kiln_param *params,
                               size_t count, void *out);

#endif
