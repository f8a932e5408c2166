/* The instructions that this CPU offers, as a set of bits. */
#ifndef KILN_BASE_CPU_FEATURES_H
#define KILN_BASE_CPU_FEATURES_H

#include <stdbool.h>

/* "ARCHITECTURE:HEX". The digits keep their meaning in every version: they are stored. */
struct cpu_features {
    char text[96];
};

struct cpu_features cpu_features_here(void);

/* Whether code that was built for the CPU `needed` runs on the CPU `offered`. */
bool cpu_features_cover(const char *offered, const char *needed);

#endif
