/* The examples' error handling: stop with Kiln's message. */
#ifndef KILN_EXAMPLES_MUST_H
#define KILN_EXAMPLES_MUST_H

#include <kiln.h>
#include <stdio.h>
#include <stdlib.h>

static inline void must(kiln_status status)
{
    if (status != KILN_OK) {
        fprintf(stderr, "%s\n", kiln_last_error());
        exit(EXIT_FAILURE);
    }
}

#endif
