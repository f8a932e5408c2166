/* Random statements, and what the oracle makes of them. */
#ifndef KILN_TESTS_LANG_INVENT_H
#define KILN_TESTS_LANG_INVENT_H

#include "base/text.h"
#include "tests/lang/oracle.h"

/* A variable of each kind, and a struct's members: two bit-fields, a float and an array of two. */
enum { SLOTS = KINDS + 5 };
extern const char *const slot_names[SLOTS];
enum kind slot_kind(int slot);

/* The type of `s`, and the helpers that the statements call. */
extern const char invent_prelude[];

/* A value that the slot can hold: often an edge, an infinity, a NaN or a zero. */
struct number invent_value(uint64_t *state, int slot);

/* Runs the statements of `seed` on the slots, and adds their text unless `out` is null. */
void invent_statements(uint64_t seed, struct number slots[SLOTS], struct text *out);

#endif
