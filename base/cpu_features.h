/* The instructions that this CPU offers, as a set of bits. */
#ifndef KILN_BASE_CPU_FEATURES_H
#define KILN_BASE_CPU_FEATURES_H

#include "base/string_list.h"
#include "base/text.h"

#include <stdbool.h>

/* "ARCHITECTURE:HEX". The digits keep their meaning in every version: they are stored. */
struct cpu_features {
    char text[96];
};

struct cpu_features cpu_features_here(void);

/* Adds the model's name and number, which tell one kind of CPU from another. */
kiln_status cpu_features_add_model(struct text *out);

/* Adds the flags that keep gcc and clang to cpu_features_here(). -march=native alone is the CPU
 * that the compiler sees, which is a greater one under valgrind, an emulator or a glibc tunable. */
kiln_status cpu_features_add_flags(struct string_list *flags);

/* Whether code that was built for the CPU `needed` runs on the CPU `offered`. */
bool cpu_features_cover(const char *offered, const char *needed);

/* Adds `mark` and a name, such as avx2, for each well-known extension that only `needed` has. */
void cpu_features_name_missing(const char *offered, const char *needed, const char *mark,
                               struct text *out);

#endif
