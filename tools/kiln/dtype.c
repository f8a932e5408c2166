#include "tools/kiln/dtype.h"

#include "base/common.h"
#include "base/error.h"

#include <endian.h>
#include <stdlib.h>
#include <string.h>

#define OWN_ORDER (BYTE_ORDER == LITTLE_ENDIAN ? '<' : '>')
#define OTHER_ORDER (BYTE_ORDER == LITTLE_ENDIAN ? '>' : '<')
#define MAX_ITEM_BYTES INT32_MAX /* as in NumPy */

/* The letter of each kind. */
static const char letters[] = {
    [KILN_TYPE_STRUCT] = 'V',   [KILN_TYPE_BOOL] = 'b', [KILN_TYPE_SIGNED] = 'i',
    [KILN_TYPE_UNSIGNED] = 'u', [KILN_TYPE_REAL] = 'f', '\0'};

/* NumPy writes the first spelling, and reads the others too. */
static const char *const spellings[][4] = {
    {"b1", "bool", "?"},        {"i1", "int8", "b"},
    {"u1", "uint8", "B"},       {"i2", "int16", "h"},
    {"u2", "uint16", "H"},      {"i4", "int32", "i"},
    {"u4", "uint32", "I"},      {"i8", "int64", "q", "l"},
    {"u8", "uint64", "Q", "L"}, {"f2", "float16", "e"},
    {"f4", "float32", "f"},     {"f8", "float64", "d", "float"},
    {"c8", "complex64", "F"},   {"c16", "complex128", "D", "complex"},
    {"f16", "longdouble", "g"}, {"O", "object"},
};

/* What a string such as "<f4" says. The letter is 0 if it is none that NumPy knows. */
struct code {
    char letter;
    size_t size;
    bool swapped;
};

static struct code code_read(const char *text)
{
    const bool other_order = *text == OTHER_ORDER;
    if (*text && strchr("<>|=", *text))
        text++;
    for (size_t row = 0; row < COUNT_OF(spellings); row++)
        for (size_t i = 1; i < COUNT_OF(*spellings) && spellings[row][i]; i++)
            if (strcmp(text, spellings[row][i]) == 0)
                text = spellings[row][0];
    if (!*text || !strchr("biufcOSaUVMm", *text))
        return (struct code){0};
    char *end = NULL;
    const size_t count = strtoul(text + 1, &end, 10);
    if (count > MAX_ITEM_BYTES || (*end && !(*end == '[' && strchr("Mm", *text))))
        return (struct code){0};
    const bool ordered = count > 1 && !strchr("SaV", *text);
    return (struct code){*text, *text == 'U' ? 4 * count : count,
                         other_order && (ordered || *text == 'U')};
}

static kiln_status refuse(const char *descr, struct code code)
{
    const char *what = "a type that Kiln does not know", *fix = "";
    if (code.letter == 'f' && code.size > 8)
        what = "longdouble", fix = ": save it with .astype('float64')";
    else if (code.letter == 'c')
        what = "complex numbers",
        fix = ": save a.view(a.real.dtype), which has the two parts in turn";
    else if (code.letter == 'O')
        what = "Python objects", fix = ": save an array of numbers, with rows of one length";
    else if (code.letter && strchr("SaU", code.letter))
        what = "strings", fix = ": save an array of numbers";
    else if (code.letter && strchr("Mm", code.letter))
        what = "dates or time spans", fix = ": save it with .astype('int64')";
    return FAIL(KILN_ERR_INVALID, "it holds %s ('%.40s'), which kernels cannot take%s", what, descr,
                fix);
}

static kiln_status refuse_structure(void)
{
    return FAIL(KILN_ERR_INVALID, "its `descr` is neither a type nor a list of fields");
}

/* A struct's bytes go to the kernel as they are, so a field may have any type of a fixed size. */
static kiln_status measure(const json_t *descr, size_t *size)
{
    if (json_is_string(descr)) {
        const struct code code = code_read(json_string_value(descr));
        if (!code.letter || code.letter == 'O')
            return refuse(json_string_value(descr), code);
        if (code.swapped)
            return FAIL(KILN_ERR_INVALID,
                        "it holds structs with a field ('%.40s') in the other byte order: save "
                        "a.astype(a.dtype.newbyteorder('='))",
                        json_string_value(descr));
        *size = code.size;
        return KILN_OK;
    }
    if (!json_is_array(descr))
        return refuse_structure();
    *size = 0;
    for (size_t i = 0; i < json_array_size(descr); i++) {
        const json_t *field = json_array_get(descr, i), *shape = json_array_get(field, 2);
        size_t bytes = 0;
        TRY(measure(json_array_get(field, 1), &bytes));
        for (size_t axis = 0; axis < (json_is_array(shape) ? json_array_size(shape) : !!shape);
             axis++) {
            const json_t *extent = json_is_array(shape) ? json_array_get(shape, axis) : shape;
            if (!json_is_integer(extent) ||
                __builtin_mul_overflow(bytes, json_integer_value(extent), &bytes))
                return refuse_structure();
        }
        if (__builtin_add_overflow(*size, bytes, size) || *size > MAX_ITEM_BYTES)
            return refuse_structure();
    }
    return KILN_OK;
}

kiln_status dtype_read(const json_t *descr, struct element *type, bool *swapped)
{
    *type = (struct element){.kind = KILN_TYPE_STRUCT};
    *swapped = false;
    if (!json_is_string(descr))
        return measure(descr, &type->size);

    const struct code code = code_read(json_string_value(descr));
    const char *letter = code.letter ? strchr(letters, code.letter) : NULL;
    const bool wide = code.size == 4 || code.size == 8;
    const bool sized = code.letter == 'b'   ? code.size == 1
                       : code.letter == 'f' ? wide || code.size == 2
                                            : wide || code.size == 1 || code.size == 2;
    if (!letter || !(sized || code.letter == 'V'))
        return refuse(json_string_value(descr), code);
    *type = (struct element){(kiln_type_kind)(letter - letters), code.size, NULL};
    type->kind = code.letter == 'f' && code.size == 2 ? KILN_TYPE_HALF : type->kind;
    *swapped = code.swapped;
    return KILN_OK;
}

/* ---- A file's fields against a struct's ---- */

static bool has_member(const kiln_type *type, const char *name, size_t *budget)
{
    while (type->element)
        type = type->element;
    for (size_t i = 0; i<type->members.count && * budget> 0; i++) {
        --*budget; /* structs that share their parts could be searched without end */
        if (strcmp(type->members.fields[i].name, name) == 0 ||
            has_member(type->members.fields[i].type, name, budget))
            return true;
    }
    return false;
}

/* What a struct has at one offset. */
struct spot {
    const kiln_field *member; /* the innermost; null in padding */
    const kiln_type *type;    /* of its innermost element */
    size_t within;            /* how far into that */
    bool has_name;            /* that was sought: the member, or one round it */
};

static struct spot find_spot(const kiln_type *type, size_t offset, const char *name)
{
    struct spot spot = {.type = type, .within = offset};
    while (spot.type->kind == KILN_TYPE_STRUCT || spot.type->element) {
        if (spot.type->element) {
            spot.type = spot.type->element;
            spot.within %= MAX(spot.type->bytes, 1);
            continue;
        }
        const kiln_field *member = spot.type->members.fields,
                         *end = member + spot.type->members.count;
        while (member < end &&
               spot.within - member->offset >=
                   (member->bits ? (size_t)howmany(member->first_bit + member->bits, 8)
                                 : member->type->bytes))
            member++;
        spot.member = member < end ? member : NULL;
        if (!spot.member)
            break;
        spot = (struct spot){member, member->type, spot.within - member->offset,
                             spot.has_name || strcmp(member->name, name) == 0};
    }
    return spot;
}

static bool is_plain_number(struct spot spot)
{
    return spot.member && !spot.member->bits && element_of_type(spot.type).kind != KILN_TYPE_STRUCT;
}

/* A signed and an unsigned integer are alike if no value has its top bit set. */
static bool means_the_same(const struct array *array, size_t offset, char letter,
                           const kiln_type *type)
{
    const bool is_real = letter == 'f' && type->bytes > 2; /* C has no half, so that is its bits */
    if (type->kind >= KILN_TYPE_HALF)
        return letter == (type->kind == KILN_TYPE_HALF ? 'f' : 'u');
    if (is_real || type->kind == KILN_TYPE_REAL || !strchr("iu", letter) ||
        letter == letters[type->kind])
        return is_real == (type->kind == KILN_TYPE_REAL);
    for (size_t i = 0; i < array->count; i++)
        if (element_load((struct element){KILN_TYPE_SIGNED, type->bytes, NULL},
                         (char *)array_at(array, i) + offset) < 0)
            return false;
    return true;
}

static kiln_status check_number(const struct array *array, size_t offset, const char *name,
                                const char *descr)
{
    const kiln_type *declared = array->type.declared;
    const struct code code = code_read(descr);
    const size_t step = code.letter == 'c'           ? code.size / 2
                        : code.letter == 'U'         ? 4
                        : strchr("SaV", code.letter) ? 1
                                                     : code.size;
    for (size_t at = offset; at < offset + code.size && !(code.letter == 'V' && *name);
         at += step) {
        const struct spot spot = find_spot(declared, at, name);
        const bool agrees =
            code.letter == 'V' ? !is_plain_number(spot)
            : !is_plain_number(spot)
                ? spot.member || at > offset
                : spot.within == 0 && spot.type->bytes == step &&
                      means_the_same(array, at, (char)(code.letter == 'c' ? 'f' : code.letter),
                                     spot.type);
        if (!agrees && spot.member)
            return FAIL(KILN_ERR_INVALID,
                        "at byte %zu its structs hold %s%.60s%s ('%.20s'), where %s has `%s %s`",
                        at, *name ? "`" : "padding", name, *name ? "`" : "", descr, declared->name,
                        spot.type->name, spot.member->name);
        if (!agrees)
            return FAIL(KILN_ERR_INVALID,
                        "at byte %zu its structs hold `%.60s`, where %s has padding: "
                        "numpy.dtype(FIELDS, align=True) pads them as C does",
                        at, name, declared->name);
    }
    return KILN_OK;
}

static kiln_status check_fields(const struct array *array, const json_t *fields, size_t offset)
{
    const kiln_type *declared = array->type.declared;
    for (size_t i = 0; i < json_array_size(fields); i++) {
        json_t *field = json_array_get(fields, i), *descr = json_array_get(field, 1),
               *given = json_array_get(field, 0);
        const char *name = json_string_value(json_is_array(given) ? json_array_get(given, 1)
                                                                  : given); /* past a title */
        json_auto_t *alone = json_pack("[O]", field);
        size_t each = 0, all = 0;
        if (!name || !alone)
            return alone ? refuse_structure() : FAIL_NO_MEMORY();
        TRY(measure(descr, &each));
        TRY(measure(alone, &all));
        const struct spot spot = find_spot(declared, offset, name);
        if (*name && all > 0 && !spot.has_name && is_plain_number(spot) &&
            has_member(declared, name, &(size_t){MIB}))
            return FAIL(KILN_ERR_INVALID,
                        "at byte %zu its structs hold `%.60s`, where %s has `%s`: "
                        "save the fields in the struct's order",
                        offset, name, declared->name, spot.member->name);
        for (size_t at = offset; at < offset + all; at += each)
            TRY(json_is_array(descr) ? check_fields(array, descr, at)
                                     : check_number(array, at, name, json_string_value(descr)));
        offset += all;
    }
    return KILN_OK;
}

kiln_status dtype_check_fields(const struct array *array)
{
    return array->type.declared->kind == KILN_TYPE_STRUCT ? check_fields(array, array->fields, 0)
                                                          : KILN_OK;
}

/* ---- Writing ---- */

static void write_void(const char *name, size_t bytes, struct text *out)
{
    if (bytes > 0)
        text_format(out, "('%s', '|V%zu'), ", name, bytes);
}

static bool is_ascii_name(const char *name)
{
    return name[identifier_length(name)] == '\0';
}

/* The members of one with no name stand among its owner's. Returns where the last ends. */
static size_t write_members(const kiln_type *type, size_t start, size_t end, struct text *out)
{
    for (size_t i = 0; i < type->members.count; i++) {
        const kiln_field *member = &type->members.fields[i];
        const kiln_type *element = member->type;
        const size_t offset = start + member->offset;
        char name[32];
        snprintf(name, sizeof name, "at_%zu", offset);
        const char *shown = *member->name && is_ascii_name(member->name) ? member->name : name;
        if (!*member->name && element->kind == KILN_TYPE_STRUCT) {
            end = write_members(element, offset, end, out);
            continue;
        }
        write_void("", offset > end ? offset - end : 0, out);
        if (member->bits > 0) {
            const size_t last = offset + (size_t)howmany(member->first_bit + member->bits, 8);
            write_void(shown, last - MIN(last, MAX(offset, end)), out);
            end = MAX(end, last);
        } else if (element->bytes > 0) {
            while (element->element)
                element = element->element;
            text_format(out, "('%s', ", shown);
            dtype_write(element_of_type(element), out);
            for (const kiln_type *axis = member->type; axis->element; axis = axis->element)
                text_format(out, "%s%zu%s", axis == member->type ? ", (" : " ", axis->length,
                            axis->element->element ? "," : ",)");
            text_add(out, "), ");
        }
        end = member->bits > 0 ? end : offset + member->type->bytes;
    }
    return end;
}

void dtype_write(struct element type, struct text *out)
{
    if (type.declared && type.declared->kind == KILN_TYPE_STRUCT) {
        text_add(out, "[");
        write_void("", type.size - write_members(type.declared, 0, 0, out), out);
        text_add(out, "]");
        return;
    }
    if (type.kind >= KILN_TYPE_HALF) { /* NumPy lacks bfloat16, and saves ml_dtypes' so */
        text_format(out, "'%c%c2'", OWN_ORDER, type.kind == KILN_TYPE_HALF ? 'f' : 'V');
        return;
    }
    const bool ordered = type.kind != KILN_TYPE_STRUCT && type.size > 1;
    text_format(out, "'%c%c%zu'", ordered ? OWN_ORDER : '|', letters[type.kind], type.size);
}
