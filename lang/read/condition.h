/* The value of an #if. */
#ifndef KILN_LANG_READ_CONDITION_H
#define KILN_LANG_READ_CONDITION_H

#include "lang/read/macro.h"

struct condition {
    struct expander *expander;
    bool (*has_header)(struct expander *expander, const char *name); /* as in struct inclusion */

    /* The first question that counted and that a compiler may answer otherwise than Kiln does, such
     * as whether __AVX2__ is defined. Its kind is TOKEN_END if there was none. */
    struct token doubt;

    bool lacks_macro; /* it has counted on one of the user's not being defined */

    struct token token;
    int depth;
    bool has_failed;
};

/* Fill in the first two members. After an error, which it reports, it is false. */
bool condition_holds(struct condition *condition, const token_list *line, struct place directive);

/* The same for #ifdef. */
bool condition_is_defined(struct condition *condition, const struct token *name);

#endif
