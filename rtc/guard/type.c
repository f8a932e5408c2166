/* Builds and compares types. */
#include "base/common.h"
#include "rtc/guard/parser.h"

#include <limits.h>

/* Typedefs can double a function type's parts with each line, and libtcc visits them all. */
#define PARTS_LIMIT 4096

#define SIZED(name, bytes) [name] = {.kind = (name), .size = (bytes)}
const struct type basic_types[] = {
    SIZED(TYPE_VOID, 1),   SIZED(TYPE_BOOL, 1),  SIZED(TYPE_CHAR, 1),   SIZED(TYPE_SCHAR, 1),
    SIZED(TYPE_UCHAR, 1),  SIZED(TYPE_SHORT, 2), SIZED(TYPE_USHORT, 2), SIZED(TYPE_INT, 4),
    SIZED(TYPE_UINT, 4),   SIZED(TYPE_LONG, 8),  SIZED(TYPE_ULONG, 8),  SIZED(TYPE_LLONG, 8),
    SIZED(TYPE_ULLONG, 8), SIZED(TYPE_FLOAT, 4), SIZED(TYPE_DOUBLE, 8), SIZED(TYPE_LDOUBLE, 16)};

bool type_is_signed(const struct type *type)
{
    if (type->kind == TYPE_CHAR)
        return CHAR_MIN < 0;
    return type->kind >= TYPE_SCHAR && type->kind <= TYPE_LLONG &&
           (type->kind - TYPE_SCHAR) % 2 == 0;
}

const struct type *type_element(const struct type *type)
{
    while (type->kind == TYPE_ARRAY)
        type = type->target;
    return type;
}

int32_t type_alignment(const struct type *type)
{
    type = type_element(type);
    return type->kind == TYPE_RECORD ? type->record->alignment : type->size;
}

int32_t type_limit_bytes(struct parser *parser, int64_t bytes)
{
    parser->function.harms_libtcc |= bytes > TYPE_BYTES_LIMIT;
    if (bytes > TYPE_BYTES_LIMIT)
        parser_refuse(parser, parser->at - 1, "a type is larger than libtcc's limit of %d MiB",
                      (int)(TYPE_BYTES_LIMIT >> 20));
    return (int32_t)MIN(bytes, TYPE_BYTES_LIMIT + 1);
}

const struct type *type_qualify(struct parser *parser, const struct type *type, int qualifiers)
{
    if ((type->qualifiers | qualifiers) == type->qualifiers)
        return type;
    struct type *copy = NEW(parser, struct type);
    *copy = *type;
    copy->qualifiers |= (uint8_t)qualifiers;
    if (type->kind == TYPE_ARRAY)
        copy->target = type_qualify(parser, type->target, qualifiers);
    return copy;
}

const struct type *type_unqualify(struct parser *parser, const struct type *type)
{
    if (!type->qualifiers)
        return type;
    struct type *copy = NEW(parser, struct type);
    *copy = *type;
    copy->qualifiers = 0;
    return copy;
}

static struct type *type_derive(struct parser *parser, enum type_kind kind,
                                const struct type *target)
{
    if (target->depth >= NESTING_LIMIT)
        parser_stop_nesting(parser);
    struct type *type = NEW(parser, struct type);
    type->kind = (uint8_t)kind;
    type->target = target;
    type->depth = (uint16_t)(target->depth + 1);
    type->parts = target->parts + 1;
    return type;
}

const struct type *type_pointer(struct parser *parser, const struct type *target)
{
    struct type *type = type_derive(parser, TYPE_POINTER, target);
    type->size = sizeof(void *);
    return type;
}

const struct type *type_array(struct parser *parser, const struct type *element, int64_t count)
{
    struct type *type = type_derive(parser, TYPE_ARRAY, element);
    type->qualifiers = element->qualifiers;
    type->count = type_limit_bytes(parser, count);
    type->is_variable = count == COUNT_VARIABLE || element->is_variable;
    type->size = type_limit_bytes(parser, MAX(type->count, 0) * type_bytes(element));
    return type;
}

const struct type *type_function(struct parser *parser, const struct type *result,
                                 const struct parameter *parameters)
{
    struct type *type = type_derive(parser, TYPE_FUNCTION, result);
    type->size = 1;
    type->parameters = parameters;
    for (; parameters; parameters = parameters->next) {
        type->depth = (uint16_t)MAX(type->depth, parameters->type->depth + 1);
        type->parts += parameters->type->parts + 1;
        if (type->parts > PARTS_LIMIT)
            parser_stop(parser, STOP_REFUSED, "a function's type is too large for libtcc");
    }
    return type;
}

const struct type *type_decay(struct parser *parser, const struct type *type)
{
    if (type->kind == TYPE_ARRAY)
        return type_pointer(parser, type->target);
    return type->kind == TYPE_FUNCTION ? type_pointer(parser, type) : type;
}

static bool parameters_match(const struct parameter *a, const struct parameter *b)
{
    if (!a || !b)
        return true;
    for (; a && b; a = a->next, b = b->next)
        if (!type_matches(a->type, b->type))
            return false;
    return a == b;
}

bool type_matches(const struct type *a, const struct type *b)
{
    if (a->kind != b->kind)
        return false;
    if (!a->target)
        return a->record == b->record || !a->record || !b->record;
    if (a->kind == TYPE_FUNCTION)
        return type_matches(a->target, b->target) && parameters_match(a->parameters, b->parameters);
    return (a->count == b->count || a->count < 0 || b->count < 0) &&
           a->target->qualifiers == b->target->qualifiers && type_matches(a->target, b->target);
}
