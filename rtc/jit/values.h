/* Checks the host's values against a declaration, and lays them out as kernels read them. */
#ifndef KILN_RTC_JIT_VALUES_H
#define KILN_RTC_JIT_VALUES_H

#include "lang/declarations.h"

/* The arguments of a CUDA kernel that are its parameters, with the values that those have. */
struct baked_arguments {
    const kiln_field_list *list; /* null for none */
    const unsigned char *values;
};

/* Fills kernel->arguments.bytes of `out`. Where a pointer leads is the caller's to check. `args`
 * leave the baked ones out, or give them all the same values again. */
kiln_status values_pack_arguments(const kiln_signature *kernel, struct baked_arguments baked,
                                  const kiln_arg *args, size_t count, void *out);

/* The `count` by-value arguments that `params` name, in their own order. */
kiln_status values_choose_arguments(const kiln_signature *kernel, const kiln_param *params,
                                    size_t count, kiln_field out[LAYOUT_MAX_PARAMETERS]);

/* Fills layout->params.bytes of `out`: the defaults, and `params` over them. */
kiln_status values_pack_params(const kiln_declarations *layout, const kiln_param *params,
                               size_t count, void *out);

#endif
