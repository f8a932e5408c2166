#include "lang/tree/type.h"

#include <limits.h>

#define MANY_SCALARS ((int64_t)1 << 20)

/* clang-format off */
#define BASIC(symbol, c_type, type_kind, type_rank, sign) \
    const struct type type_##symbol = {.kind = (type_kind), .alignment = _Alignof(c_type), \
        .rank = (type_rank), .is_signed = (sign), .bytes = sizeof(c_type), .name = #c_type}
const struct type type_void = {.kind = TYPE_VOID, .alignment = 1, .bytes = 1, .name = "void"};
BASIC(bool, _Bool, TYPE_BOOL, 0, false);
BASIC(char, char, TYPE_INTEGER, 1, CHAR_MIN < 0);
BASIC(schar, signed char, TYPE_INTEGER, 1, true);
BASIC(uchar, unsigned char, TYPE_INTEGER, 1, false);
BASIC(short, short, TYPE_INTEGER, 2, true);
BASIC(ushort, unsigned short, TYPE_INTEGER, 2, false);
BASIC(int, int, TYPE_INTEGER, 3, true);
BASIC(uint, unsigned, TYPE_INTEGER, 3, false);
BASIC(long, long, TYPE_INTEGER, 4, true);
BASIC(ulong, unsigned long, TYPE_INTEGER, 4, false);
BASIC(llong, long long, TYPE_INTEGER, 5, true);
BASIC(ullong, unsigned long long, TYPE_INTEGER, 5, false);
BASIC(float, float, TYPE_REAL, 6, true);
BASIC(double, double, TYPE_REAL, 7, true);
BASIC(long_double, long double, TYPE_REAL, 8, true);
const struct type type_half = {.kind = TYPE_OPAQUE, .alignment = 2, .bytes = 2, .name = "_Float16"};
const struct type type_bfloat = {.kind = TYPE_OPAQUE, .alignment = 2, .bytes = 2, .name = "__bf16"};
/* clang-format on */

static struct type *copy_of(struct job *job, const struct type *type)
{
    return memcpy(job_allocate(job, sizeof *type), type, sizeof *type);
}

const struct type *type_pointer(struct job *job, const struct type *base)
{
    return NEW(job, struct type, .kind = TYPE_POINTER, .alignment = 8, .bytes = 8, .base = base,
               .weight = base->weight + 1);
}

struct type *type_array(struct job *job, const struct type *element, int64_t length)
{
    return NEW(job, struct type, .kind = TYPE_ARRAY, .qualifiers = element->qualifiers,
               .alignment = type_alignment(element), .weight = element->weight + 1,
               .bytes = MAX(length, 0) * type_bytes(element), .base = element, .length = length);
}

const struct type *type_qualified(struct job *job, const struct type *type, unsigned qualifiers)
{
    if ((type->qualifiers | qualifiers) == type->qualifiers || type->kind == TYPE_FUNCTION)
        return type;
    struct type *copy = copy_of(job, type);
    copy->qualifiers |= qualifiers & ~(unsigned)QUALIFIER_RESTRICT;
    copy->is_restrict |= qualifiers & QUALIFIER_RESTRICT && type->kind == TYPE_POINTER;
    if (type->kind == TYPE_ARRAY)
        copy->base = type_qualified(job, type->base, qualifiers);
    return copy;
}

const struct type *type_unqualified(struct job *job, const struct type *type)
{
    if (type->qualifiers == 0)
        return type;
    struct type *copy = copy_of(job, type);
    copy->qualifiers = 0;
    if (type->kind == TYPE_ARRAY)
        copy->base = type_unqualified(job, type->base);
    return copy;
}

static int alignment_of_member(const struct record *record, const struct member *member)
{
    const int own = record->is_packed || member->is_packed ? 1 : type_alignment(member->type);
    const int asked = MAX(own, member->alignment);
    return record->packing > 0 ? MIN(asked, record->packing) : asked;
}

/* The first bit of a member that comes after `bit`. */
static int64_t place_member(const struct record *record, const struct member *member, int64_t bit)
{
    const int64_t unit = 8 * type_bytes(member->type);
    if (!member->is_bit_field)
        return roundup(bit, 8 * (int64_t)alignment_of_member(record, member));
    if (member->alignment > 0)
        bit = roundup(bit,
                      8 * (int64_t)MIN(member->alignment,
                                       record->packing > 0 ? record->packing : member->alignment));
    const bool may_straddle = record->is_packed || member->is_packed || record->packing > 0;
    const bool straddles = bit % unit + member->bits > unit;
    return member->bits == 0 || (straddles && !may_straddle) ? roundup(bit, unit) : bit;
}

static bool counts_for_alignment(const struct member *member)
{
#ifdef __aarch64__
    (void)member;
    return true;
#else
    return member->name || !member->is_bit_field;
#endif
}

static bool holds_const(const struct type *type)
{
    while (type->kind == TYPE_ARRAY)
        type = type->base;
    return type->qualifiers & QUALIFIER_CONST || (type->record && type->record->holds_const);
}

bool type_holds_padding(const struct type *type)
{
    while (type->kind == TYPE_ARRAY)
        type = type->base;
    return type->record && type->record->holds_padding;
}

void record_lay_out(struct record *record)
{
    int64_t end = 0; /* in bits */
    record->alignment = MAX(1, record->asked_alignment);
    for (size_t i = 0; i < record->members.count && end <= 8 * TYPE_MAX_BYTES; i++) {
        struct member *member = &record->members.items[i];
        const int64_t bit = place_member(record, member, record->is_union ? 0 : end);
        member->offset = bit / 8;
        member->first_bit = (int)(bit % 8);
        member->number = i;
        record->holds_padding |= bit > end || type_holds_padding(member->type);
        end = MAX(end, bit + (member->is_bit_field ? member->bits : 8 * type_bytes(member->type)));
        if (counts_for_alignment(member))
            record->alignment = MAX(record->alignment, alignment_of_member(record, member));
        record->scalars +=
            record->is_union || member->is_bit_field ? MANY_SCALARS : type_scalars(member->type);
        record->holds_pointer |= type_holds_pointer(member->type);
        record->holds_const |= holds_const(member->type);
    }
    record->bytes = roundup(howmany(end, 8), (int64_t)record->alignment);
    record->holds_padding |= 8 * record->bytes > end;
    record->is_complete = true;
}

bool type_is_complete(const struct type *type)
{
    if (type->kind == TYPE_ARRAY)
        return type->length != UNKNOWN_LENGTH;
    return type->record ? type->record->is_complete
                        : type->kind != TYPE_VOID && type->kind != TYPE_FUNCTION;
}

bool type_is_variable(const struct type *type)
{
    while (type && !type->count)
        type = type->base;
    return type != NULL;
}

const struct type *type_fixed_part(const struct type *type)
{
    while (type->kind == TYPE_ARRAY && (type->count || type->length == UNKNOWN_LENGTH))
        type = type->base;
    return type;
}

int64_t type_scalars(const struct type *type)
{
    if (type->kind == TYPE_ARRAY)
        return MIN(MIN(MAX(type->length, 0), MANY_SCALARS) * type_scalars(type->base),
                   MANY_SCALARS);
    return type->record ? MIN(type->record->scalars, MANY_SCALARS) : 1;
}

bool type_holds_pointer(const struct type *type)
{
    while (type->kind == TYPE_ARRAY)
        type = type->base;
    return type->kind == TYPE_POINTER || (type->record && type->record->holds_pointer);
}

static bool parameters_match(const struct type *a, const struct type *b)
{
    if (!a->has_prototype || !b->has_prototype)
        return !a->is_variadic && !b->is_variadic;
    if (a->length != b->length || a->is_variadic != b->is_variadic)
        return false;
    for (int64_t i = 0; i < a->length; i++)
        if (!types_match(a->parameters[i], b->parameters[i]))
            return false;
    return true;
}

bool types_match(const struct type *a, const struct type *b)
{
    if (a == b || a->kind != b->kind)
        return a == b;
    switch (a->kind) {
    case TYPE_POINTER:
        return a->base->qualifiers == b->base->qualifiers && types_match(a->base, b->base);
    case TYPE_ARRAY:
        /* A length of 0 with a `count` is one that is known only at run time. */
        return types_match(a->base, b->base) &&
               (a->length == b->length || a->length == UNKNOWN_LENGTH ||
                b->length == UNKNOWN_LENGTH || (a->count && !a->length) ||
                (b->count && !b->length));
    case TYPE_FUNCTION:
        return types_match(a->base, b->base) && parameters_match(a, b);
    default:
        return a->record == b->record && a->name == b->name;
    }
}

const struct type *type_promoted(const struct type *type)
{
    static const struct type *const types[][2] = {
        {&type_uint, &type_int},      {&type_ulong, &type_long},
        {&type_ullong, &type_llong},  {&type_float, &type_float},
        {&type_double, &type_double}, {&type_long_double, &type_long_double}};
    if (!type_is_number(type))
        return type;
    return type->rank < type_int.rank ? &type_int
                                      : types[type->rank - type_int.rank][type->is_signed];
}

const struct type *type_unsigned(const struct type *integer)
{
    static const struct type *const types[] = {&type_bool, &type_uchar, &type_ushort,
                                               &type_uint, &type_ulong, &type_ullong};
    return types[integer->rank];
}

const struct type *type_common(const struct type *a, const struct type *b)
{
    const struct type *high = type_promoted(a->rank >= b->rank ? a : b);
    const struct type *low = type_promoted(a->rank >= b->rank ? b : a);
    const bool is_unsigned =
        high->kind != TYPE_REAL && !low->is_signed && low->bytes == high->bytes;
    return is_unsigned ? type_unsigned(high) : high;
}

static const char *spell(struct job *job, const struct type *type, const char *inner)
{
    static const char *const qualifiers[] = {"", "const ", "volatile ", "const volatile "};
    const char *wrapped = inner[0] == '*' ? job_format(job, "(%s)", inner) : inner;
    const struct record *record = type->record;
    if (strlen(inner) > 200)
        return job_format(job, "...%s", inner);
    if (type->kind == TYPE_POINTER)
        return spell(job, type->base, job_format(job, "%s%s", type->reference ? "&" : "*", inner));
    if (type->kind == TYPE_ARRAY && (type->length < 0 || (type->count && !type->length)))
        return spell(job, type->base, job_format(job, "%s[%s]", wrapped, type->count ? "*" : ""));
    if (type->kind == TYPE_ARRAY)
        return spell(job, type->base, job_format(job, "%s[%ld]", wrapped, (long)type->length));
    if (type->kind == TYPE_FUNCTION) {
        const char *list = type->has_prototype && type->length == 0 ? "void" : "";
        for (int64_t i = 0; i < type->length && strlen(list) < 200; i++)
            list =
                job_format(job, "%s%s%s", list, i ? ", " : "", spell(job, type->parameters[i], ""));
        return spell(job, type->base,
                     job_format(job, "%s(%s%s)", wrapped, list, type->is_variadic ? ", ..." : ""));
    }
    const char *keyword = !record || (record->tag && !record->has_tag) ? ""
                          : record->is_union                           ? "union "
                                                                       : "struct ";
    const char *name = !record ? type->name : record->tag ? record->tag->text : "(unnamed)";
    return job_format(job, "%s%s%s%s%s", qualifiers[type->qualifiers], keyword, name,
                      *inner && *inner != '[' ? " " : "", inner);
}

const char *type_spell(struct job *job, const struct type *type)
{
    return spell(job, type, "");
}
