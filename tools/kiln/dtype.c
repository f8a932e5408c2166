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
static const char letters[] = {[KILN_STRUCT_] = 'V',   [KILN_BOOL_] = 'b', [KILN_SIGNED_] = 'i',
                               [KILN_UNSIGNED_] = 'u', [KILN_REAL_] = 'f', '\0'};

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
    if (code.letter == 'f' && code.size == 2)
        what = "float16", fix = ": save it with .astype('float32')";
    else if (code.letter == 'f' && code.size > 8)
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
    *type = (struct element){KILN_STRUCT_, 0};
    *swapped = false;
    if (!json_is_string(descr))
        return measure(descr, &type->size);

    const struct code code = code_read(json_string_value(descr));
    const char *letter = code.letter ? strchr(letters, code.letter) : NULL;
    const bool wide = code.size == 4 || code.size == 8;
    const bool sized = code.letter == 'b'   ? code.size == 1
                       : code.letter == 'f' ? wide
                                            : wide || code.size == 1 || code.size == 2;
    if (!letter || !(sized || code.letter == 'V'))
        return refuse(json_string_value(descr), code);
    *type = (struct element){(enum kiln_class_)(letter - letters), code.size};
    *swapped = code.swapped;
    return KILN_OK;
}

void dtype_write(struct element type, struct text *out)
{
    const bool ordered = type.kind != KILN_STRUCT_ && type.size > 1;
    text_format(out, "'%c%c%zu'", ordered ? OWN_ORDER : '|', letters[type.kind], type.size);
}
