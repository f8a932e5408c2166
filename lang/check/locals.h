/* A function's variables under check=on: which lie in the device's memory, and what goes with the
 * others. */
#ifndef KILN_LANG_CHECK_LOCALS_H
#define KILN_LANG_CHECK_LOCALS_H

#include "lang/check/values.h"

struct frame {
    bool has_locals;       /* so that it must call the hook `leave` */
    struct pointer result; /* where a struct is returned */
};

/* Gives l->function its further parameters, and adds what must run before its body. */
struct frame locals_open(struct checking *c);

/* In place of a STMT_DECLARE. With `may_repeat` it may be reached more than once a call. */
void locals_declare(struct checking *c, const struct stmt *declaration, bool may_repeat);

#endif
