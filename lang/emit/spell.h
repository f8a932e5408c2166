/* How both emitters write integers, operators and static data. */
#ifndef KILN_LANG_EMIT_SPELL_H
#define KILN_LANG_EMIT_SPELL_H

#include "lang/tree/expr.h"

/* Faster than text_format(), which most of an emitter's time would go to. */
void spell_number(struct text *out, uint64_t number);

/* One that is narrower than an int comes as an int. */
void spell_integer(struct text *out, const struct type *type, uint64_t value);
void spell_operator(struct text *out, int op);

/* As the functions of <kiln/detail/meanings.h> have it in their names: "i32", "u8" or "f64". */
const char *spell_suffix(const struct type *number);

/* Whether the machine's division by it is always right. */
bool is_safe_divisor(const struct expr *divisor);

/* A static variable's initialiser as a string, with no zeros at the end; or, if it has relocations,
 * as a list of pointers, whose targets `spell_target` writes. */
void spell_data(struct text *out, const struct variable *variable,
                void (*spell_target)(void *context, struct variable *target), void *context);
bool data_is_zero(const struct data *data);

#endif
