/* From a snapshot to a typed tree. */
#ifndef KILN_LANG_PARSE_PARSE_H
#define KILN_LANG_PARSE_PARSE_H

#include "lang/read/preprocessor.h"
#include "lang/tree/tree.h"

/* What a build fixes that can change a type. Zeroed, it fixes nothing. */
struct baking {
    const unsigned char *values; /* the parameters', which give each KILN_EXTENT */
    size_t bytes;
    int threads; /* a GPU's block's, which shorten each KILN_PRIVATE */
};

/* It ends the job if the source has errors. */
struct program *parse_program(struct job *job, struct reading reading, struct baking baking);

/* In CUDA, once: leaves just the kernels of a null-terminated list, with their bodies. */
void parse_chosen_kernels(struct program *program, char *const *names);

#endif
