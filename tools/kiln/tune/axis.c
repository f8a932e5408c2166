#include "tools/kiln/tune/axis.h"

#include "base/common.h"
#include "base/element.h"
#include "base/error.h"
#include "base/formula.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define MAX_VALUES 2000000000

/* One value, or a range. */
struct axis_part {
    char *text;          /* null for a range */
    int64_t first, step; /* of a range */
    uint32_t start;      /* the index of its first value */
};

bool axis_read_number(const char *value, long double *out)
{
    const bool is_truth = strcmp(value, "true") == 0 || strcmp(value, "false") == 0;
    if (!is_truth && !element_is_number(value))
        return false;
    *out = is_truth ? *value == 't' : strtold(value, NULL);
    return true;
}

static uint32_t length_of(const struct axis *axis, const struct axis_part *part)
{
    return (part + 1 < axis->parts + axis->part_count ? part[1].start : axis->count) - part->start;
}

/* Takes `part.text` over. */
static kiln_status add_part(struct axis *axis, struct axis_part part, uint64_t length)
{
    struct axis_part *parts = length <= MAX_VALUES - axis->count
                                  ? reallocarray(axis->parts, axis->part_count + 1, sizeof *parts)
                                  : NULL;
    if (!parts) {
        free(part.text);
        return length > MAX_VALUES - axis->count
                   ? FAIL(KILN_ERR_INVALID, "a list has at most %d values", MAX_VALUES)
                   : FAIL_NO_MEMORY();
    }
    part.start = axis->count;
    parts[axis->part_count++] = part;
    axis->parts = parts;
    axis->count += (uint32_t)length;
    return KILN_OK;
}

static bool take_integer(const char **at, int64_t *out)
{
    char *end = NULL;
    errno = 0;
    *out = strtoll(*at, &end, 10);
    const bool is_one = end != *at && errno == 0;
    *at = end;
    return is_one;
}

static bool take_text(const char **at, const char *text)
{
    const bool is_there = starts_with(*at, text);
    *at += is_there ? strlen(text) : 0;
    return is_there;
}

static kiln_status add_range(struct axis *axis, const char *text)
{
    int64_t first = 0, last = 0, step = 1;
    const char *at = text;
    bool is_range = take_integer(&at, &first) && take_text(&at, "..") && take_integer(&at, &last);
    const bool multiplies = take_text(&at, ":x");
    if (multiplies || take_text(&at, ":"))
        is_range &= take_integer(&at, &step);
    if (!is_range || *at || last < first || step < 1 + multiplies || (multiplies && first < 1))
        return FAIL(KILN_ERR_INVALID,
                    "`%s` is not a rising range of whole numbers, such as 1..8, "
                    "32..256:32 or 1..64:x2",
                    text);
    if (!multiplies) {
        const uint64_t steps = ((uint64_t)last - (uint64_t)first) / (uint64_t)step;
        return add_part(axis, (struct axis_part){.first = first, .step = step},
                        MIN(steps, MAX_VALUES) + 1);
    }
    do
        TRY(add_part(axis, (struct axis_part){.first = first, .step = 1}, 1));
    while (!__builtin_mul_overflow(first, step, &first) && first <= last);
    return KILN_OK;
}

/* A comma between brackets belongs to the value, as in f(1,2) or Pair<int,4>. */
static size_t value_length(const char *text)
{
    const bool has_angles = isalpha((unsigned char)*text) && strchr(text, '>');
    size_t length = 0;
    for (int depth = 0; text[length] && (text[length] != ',' || depth > 0); length++)
        depth += !!strchr(has_angles ? "([{<" : "([{", text[length]) -
                 !!strchr(has_angles ? ")]}>" : ")]}", text[length]);
    return length;
}

static kiln_status add_value(struct axis *axis, const char *start, size_t length)
{
    while (length > 0 && isspace((unsigned char)start[length - 1]))
        length--;
    if (length == 0)
        return FAIL(KILN_ERR_INVALID, "the list has an empty value");
    char *text = strndup(start, length);
    if (!text)
        return FAIL_NO_MEMORY();
    if (!strstr(text, "..") || !strchr("+-.0123456789", *text))
        return add_part(axis, (struct axis_part){.text = text}, 1);
    const kiln_status status = add_range(axis, text);
    free(text);
    return status;
}

kiln_status axis_parse(struct axis *axis, const char *over)
{
    const size_t name_length = formula_name_length(over);
    if (name_length == 0 || over[name_length] != '=')
        return FAIL(KILN_ERR_INVALID, "NAME is a C name, block, block.x, block.y or block.z");
    if (!(axis->name = strndup(over, name_length)))
        return FAIL_NO_MEMORY();
    for (const char *at = over + name_length; *at;) {
        at += 1 + strspn(at + 1, " \t\r\n");
        const size_t length = value_length(at);
        TRY(add_value(axis, at, length));
        at += length;
    }
    axis->usual = axis->count;
    return KILN_OK;
}

void axis_free(struct axis *axis)
{
    for (size_t i = 0; i < axis->part_count; i++)
        free(axis->parts[i].text);
    free(axis->parts);
    free(axis->name);
    free(axis->unlisted);
}

const char *axis_value(const struct axis *axis, uint32_t index, struct digits *room)
{
    if (index == axis->count)
        return axis->unlisted;
    size_t low = 0;
    for (size_t high = axis->part_count; high - low > 1;)
        *(axis->parts[(low + high) / 2].start <= index ? &low : &high) = (low + high) / 2;
    const struct axis_part *part = &axis->parts[low];
    if (part->text)
        return part->text;
    const uint64_t value = (uint64_t)part->first + (index - part->start) * (uint64_t)part->step;
    snprintf(room->text, sizeof room->text, "%jd", (intmax_t)(int64_t)value);
    return room->text;
}

/* Its index, or `count`. */
static uint32_t find_value(const struct axis *axis, const char *value)
{
    long double wanted = NAN, number = NAN;
    axis_read_number(value, &wanted);
    for (const struct axis_part *part = axis->parts; part < axis->parts + axis->part_count;
         part++) {
        if (part->text && (strcmp(part->text, value) == 0 ||
                           (axis->kind != AXIS_DEFINE && axis_read_number(part->text, &number) &&
                            number == wanted)))
            return part->start;
        const long double steps = part->text ? -1 : (wanted - part->first) / part->step;
        if (steps >= 0 && steps < length_of(axis, part) && steps == floorl(steps) &&
            (axis->kind != AXIS_DEFINE || !value[strspn(value, "-0123456789")]))
            return part->start + (uint32_t)steps;
    }
    return axis->count;
}

kiln_status axis_set_default(struct axis *axis, const char *value)
{
    free(axis->unlisted);
    axis->usual = value ? find_value(axis, value) : axis->count;
    axis->unlisted = value ? strdup(value) : NULL;
    return value && !axis->unlisted ? FAIL_NO_MEMORY() : KILN_OK;
}

kiln_status axis_check(const struct axis *axis,
                       kiln_status (*check)(const void *context, const char *value),
                       const void *context)
{
    struct digits room;
    for (const struct axis_part *part = axis->parts; part < axis->parts + axis->part_count;
         part++) {
        TRY(check(context, axis_value(axis, part->start, &room)));
        TRY(check(context, axis_value(axis, part->start + length_of(axis, part) - 1, &room)));
    }
    return KILN_OK;
}
