/* Which entry of a program's tuned= file serves a kernel.
 *
 * The tuner has verified a setting as a whole, and for one kernel. So it is applied whole or not at
 * all, and each entry has a program of its own, whose defines reach no other kernel. */
#ifndef KILN_DEVICE_TUNING_H
#define KILN_DEVICE_TUNING_H

#include "rtc/jit/source.h"
#include "src/device/tuned_file.h"

#include <stdatomic.h>

struct tuned_choice {
    struct tuned_entry entry;
    kiln_program *program; /* made and destroyed by the owner; null if `conflict` is not */
    const char *conflict;  /* a define to which the caller has given another value, or null */
};

struct tuning {
    kiln_device *device;
    char *path;
    struct text device_name;
    json_t *document;
    struct tuned_choice *choices; /* the entries for this device and this source */
    size_t count;
    struct outcome untuned; /* why the source does not compile without an entry's defines */
    atomic_bool has_warned;
};

/* The text of the files, the language, `math` and the defines, but for the members of `tuned`. */
struct key tuned_source_key(const struct source *source, json_t *tuned);

/* The caller destroys *out, also on failure. */
kiln_status tuning_create(kiln_device *device, const struct source *source, struct tuning **out);
void tuning_destroy(struct tuning *tuning);

/* Null if none serves the kernel with these parameters, or if `tuning` is null. */
const struct tuned_choice *tuning_choose(const struct tuning *tuning, const char *kernel,
                                         const kiln_param *params, size_t count);

/* Logs why none does. Only a program's first such message is a warning. */
void tuning_explain(struct tuning *tuning, const char *kernel, const kiln_param *params,
                    size_t count);

/* Which program makes a kernel, and under what name and with what parameters. */
struct order {
    kiln_program *program;
    const char *kernel;
    const kiln_param *params;
    size_t count;
    const struct tuned_entry *entry; /* or null */
    kiln_param with_tuned[LAYOUT_MAX_PARAMETERS];
};

/* Changes the caller's order, if an entry serves it. */
kiln_status tuning_apply(struct order *order);

#endif
