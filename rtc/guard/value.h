/* What is known about an expression: its type in C, and how libtcc holds it. libtcc makes code in
 * one pass, so its bugs depend on just what it folds, which is not what C calls constant. */
#ifndef KILN_RTC_GUARD_VALUE_H
#define KILN_RTC_GUARD_VALUE_H

#include "rtc/guard/trap.h"
#include "rtc/guard/type.h"

enum form {
    FORM_COMPUTED,
    FORM_CONSTANT,
    FORM_SYMBOL, /* the address of something static, which libtcc knows to be true */
    FORM_FLAGS,  /* a comparison that is still in the CPU's flags */
    FORM_JUMPS,  /* the same, with jumps pending: `a && b` */
    FORM_FIXED   /* jumps pending, and a constant for the path that took none: `a && 1` */
};

/* The constant of a FORM_FIXED value may be either. */
enum { FIXED_UNKNOWN = 2 };

/* How libtcc's type for a value may differ from C's. Few uses can show that, so the doubt travels
 * with the value, and is a trap only there. */
enum doubt {
    DOUBT_NONE,
    DOUBT_TYPE,  /* only sizeof, typeof and _Generic can tell */
    DOUBT_WIDTH, /* the right number, in 32 bits for 64 */
    DOUBT_SIGN,  /* the right number, in an int for an unsigned or the other way round */
    DOUBT_BITS   /* as DOUBT_SIGN, but the top bit may be set */
};

struct value {
    const struct type *type;
    union {
        uint64_t bits; /* extended from the type's width */
        double real;
    };
    uint8_t form;        /* of an object, that of its address */
    uint8_t doubt, trap; /* and the bug behind the doubt */
    uint8_t width;       /* of a bit-field, else 0 */
    bool is_object;
    bool is_one_way;     /* FORM_FIXED, and every path gives the same answer: `a ? 0 : 0` */
    bool is_uncut;       /* the result of a store to a char or a short, not yet cut to that width */
    bool is_direct_call; /* a function's own name */
};

static inline struct value value_computed(const struct type *type)
{
    return (struct value){.type = type};
}

static inline struct value value_integer(enum type_kind kind, uint64_t bits)
{
    return (struct value){.type = BASIC(kind), .bits = bits, .form = FORM_CONSTANT};
}

static inline bool value_is_constant(const struct value *value)
{
    return value->form == FORM_CONSTANT && !value->is_object;
}

static inline bool value_is_condition(const struct value *value)
{
    return value->form >= FORM_FLAGS;
}

static inline void value_doubt(struct value *value, enum doubt doubt, enum trap trap)
{
    if (value->doubt < doubt) {
        value->doubt = (uint8_t)doubt;
        value->trap = (uint8_t)trap;
    }
}

/* The result of an assignment to `target`. */
static inline struct value value_stored(const struct value *target)
{
    return (struct value){.type = target->type,
                          .width = target->width,
                          .is_uncut = type_is_integer(target->type) && target->type->size < 4};
}

/* value.c */

/* Reads an object, or takes the address of an array or a function. */
void value_load(struct parser *parser, struct value *value);

/* The type after the integer promotions, and that of two arithmetic operands together. */
const struct type *value_promoted(const struct value *value);
const struct type *value_common_type(const struct value *a, const struct value *b);

void value_convert(struct parser *parser, struct value *value, const struct type *type);

/* The type, for sizeof, typeof and _Generic. */
const struct type *value_exact_type(struct parser *parser, const struct value *value);

/* operator.c */

/* Replaces `left` by the result of any binary operator but &&, || and the assignments. */
void operator_apply(struct parser *parser, int operation, struct value *left, struct value *right);

/* Applies +, -, ~ or !. */
void operator_apply_unary(struct parser *parser, int operation, struct value *value);

#endif
