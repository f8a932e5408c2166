#include "tools/kiln/compare.h"

#include <math.h>

/* element_load() is several times slower. */
static double load_real(struct element type, const char *place)
{
    float narrow = 0;
    if (type.kind != KILN_TYPE_REAL || type.size != sizeof narrow)
        return (double)element_load(type, place);
    memcpy(&narrow, place, sizeof narrow);
    return narrow;
}

/* Their bits differ. */
static bool reals_agree(double expected, double found, struct tolerance tolerance)
{
    if (isnan(expected) || isnan(found))
        return isnan(expected) && isnan(found);
    return (tolerance.relative > 0 || tolerance.absolute > 0) && isfinite(expected) &&
           fabs(found - expected) <= tolerance.absolute + tolerance.relative * fabs(expected);
}

static bool agree(struct element type, const char *expected, const char *found,
                  struct tolerance tolerance)
{
    if (memcmp(expected, found, type.size) == 0)
        return true;
    if (element_is_real(type))
        return reals_agree(load_real(type, expected), load_real(type, found), tolerance);
    const kiln_type *whole = type.declared;
    bool same = whole && (whole->kind == KILN_TYPE_ARRAY ||
                          (whole->kind == KILN_TYPE_STRUCT && whole->members.count > 0));
    for (size_t i = 0; same && whole->element && i < whole->length; i++)
        same = agree(element_of_type(whole->element), expected + i * whole->element->bytes,
                     found + i * whole->element->bytes, tolerance);
    for (size_t i = 0; same && i < whole->members.count; i++) {
        const kiln_field *member = &whole->members.fields[i];
        same = member->bits > 0
                   ? element_load_bits(member, expected) == element_load_bits(member, found)
                   : agree(element_of_type(member->type), expected + member->offset,
                           found + member->offset, tolerance);
    }
    return same;
}

size_t compare_arrays(const struct array *expected, const char *found, struct tolerance tolerance,
                      size_t *first)
{
    size_t count = 0;
    if (memcmp(expected->data, found, expected->bytes) == 0)
        return 0;
    for (size_t i = 0; i < expected->count; i++)
        if (!agree(expected->type, array_at(expected, i), found + i * expected->type.size,
                   tolerance) &&
            count++ == 0)
            *first = i;
    return count;
}
