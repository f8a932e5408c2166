/* Where C's grammar hands over to CUDA's C++. All but the first are called only while `p->cxx` is
 * set. See cxx.h. */
#ifndef KILN_LANG_PARSE_CUDA_HOOKS_H
#define KILN_LANG_PARSE_CUDA_HOOKS_H

#include "lang/tree/expr.h"

struct attributes;
struct binding;
struct declarator;
struct parser;
struct specifiers;

/* Takes all that follows the prelude, and reads what the host can see of it. */
void cxx_read_source(struct parser *p);

/* ---- Tokens ---- */

void cxx_step(struct parser *p);

/* For a place in Kiln's own text, the user's that has led there. */
struct place cxx_blame(const struct parser *p, struct place place);

/* Passes over an initialiser, and returns its start. */
const struct token *cxx_skip_value(struct parser *p);

/* ---- Types ---- */

/* At the present token, or at the next. */
bool cxx_starts_type(struct parser *p, bool is_next);
const struct type *cxx_parse_named_type(struct parser *p);
_Noreturn void cxx_fail_without_type(struct parser *p);
const struct type *cxx_auto(const struct parser *p);
const struct type *cxx_make_reference(struct parser *p, const struct type *type,
                                      enum reference kind);
const struct type *cxx_make_pattern_array(struct parser *p, const struct type *element,
                                          struct expr *length);
void cxx_complete(struct parser *p, const struct type *type);
bool cxx_has_constructors(struct parser *p, const struct type *type);

/* A comparison is a bool, though its node is an int. */
const struct type *cxx_type_of(const struct expr *expr);

/* ---- Declarations ---- */

/* False if the brackets that follow hold an initialiser, and no parameters. */
bool cxx_parse_declared_name(struct parser *p, struct token *name);

/* What follows the parameters. Returns the type after ->, or null. */
const struct type *cxx_parse_function_tail(struct parser *p, unsigned *qualifiers);
void cxx_parse_launch_bounds(struct parser *p, struct attributes *attributes);
struct binding *cxx_bind(struct parser *p, struct name *name, struct binding binding);
void cxx_declare(struct parser *p, const struct specifiers *specifiers,
                 const struct declarator *declarator, struct stmt_list *out);

/* Runs the constructors and the initialisers of members that an object has. */
void cxx_add_defaults(struct parser *p, struct expr *target, struct stmt_list *out);

/* ---- Statements ---- */

/* Sets `this`, and in a constructor initialises the members. */
void cxx_start_body(struct parser *p, struct stmt_list *out);

/* The function's result, which `value` gives if that is `auto`. Null stands for none. */
const struct type *cxx_deduce_result(struct parser *p, struct expr *value);

/* A local that is returned is moved, if its class can do that. */
struct expr *cxx_as_returned(struct parser *p, struct expr *value, const struct type *result);
void cxx_parse_using(struct parser *p);

/* One that is constexpr, or declares a variable. */
bool cxx_has_own_if(struct parser *p);
struct stmt *cxx_parse_if(struct parser *p);

/* After `for (`. */
bool cxx_has_range(struct parser *p);
struct stmt *cxx_parse_range_loop(struct parser *p, struct stmt *loop);

/* ---- Expressions ---- */

/* Null if it is one of C's. */
struct expr *cxx_parse_primary(struct parser *p);
struct expr *cxx_parse_member_access(struct parser *p, struct expr *object);

/* From the brackets or the braces after a type. */
struct expr *cxx_parse_temporary(struct parser *p, const struct type *type, struct place place);

/* Null, and then a class's operands have become numbers or pointers, unless a function serves. */
struct expr *cxx_operator(struct parser *p, int op, struct expr **operands, size_t count,
                          struct place place);

/* In place of C's. */
struct expr *cxx_unary(struct parser *p, int op, struct expr *a, struct place place);
struct expr *cxx_binary(struct parser *p, int op, struct expr *a, struct expr *b,
                        struct place place);
struct expr *cxx_choice(struct parser *p, struct expr *test, struct expr *yes, struct expr *no,
                        struct place place);
struct expr *cxx_assignment(struct parser *p, int op, struct expr *target, struct expr *value,
                            struct place place);
struct expr *cxx_cast(struct parser *p, struct expr *expr, const struct type *type,
                      struct place place);

/* Null if C's conversion serves, or none does. */
struct expr *cxx_convert(struct parser *p, struct expr *expr, const struct type *type);
bool cxx_converts(struct parser *p, struct expr *expr, const struct type *type);
struct expr *cxx_as_builtin(struct parser *p, struct expr *expr);

/* An assignment or a choice is an object in C++. */
struct expr *cxx_as_object(struct parser *p, struct expr *expr);

struct expr *cxx_call_object(struct parser *p, struct expr *object, expr_list *arguments,
                             struct place place);

/* Each function takes the block's context first, and a method then `self`. */
struct expr *cxx_finish_call(struct parser *p, struct expr *function, struct expr *self,
                             const expr_list *arguments, struct place place);
struct expr *cxx_context(struct parser *p);

/* ---- Constants ---- */

/* Its value, if constexpr functions and constants give that; else the same. The second then fails.
 */
struct expr *cxx_fold(struct parser *p, struct expr *expr);
struct expr *cxx_constant(struct parser *p, struct expr *expr, const char *what);

/* Likewise a struct's or an array's bytes; or null. */
const struct data *cxx_evaluate_object(struct parser *p, struct expr *expr);

/* Before an error that is Kiln's limit, and no fault of the source. */
void cxx_note_lack(struct parser *p, struct place place, const char *what);

#endif
