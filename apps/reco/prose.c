#include "apps/reco/prose.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define LENGTH_UNITS                                                                               \
    " nm um \u00b5m \u03bcm mm cm dm m km inch inches mil mils micron microns micrometer "         \
    "micrometers"                                                                                  \
    " micrometre micrometres millimeter millimeters millimetre millimetres centimeter centimeters" \
    " centimetre centimetres meter meters metre metres px pixel pixels "

struct word {
    const char *start;
    size_t length; /* 0 past the last */
};

static bool is_in_word(char letter, const char *also)
{
    return isalnum((unsigned char)letter) || letter & 0x80 || (letter && strchr(also, letter));
}

/* The word after `word`. Words hold letters, digits and the characters in `also`. */
static struct word word_next(struct word word, const char *also)
{
    word = (struct word){word.start + word.length, 0};
    while (*word.start && !is_in_word(*word.start, also))
        word.start++;
    while (is_in_word(word.start[word.length], also))
        word.length++;
    return word;
}

static struct word word_first(const char *text, const char *also)
{
    return word_next((struct word){text, 0}, also);
}

static bool is_number(struct word word)
{
    return word.length > 0 && isdigit((unsigned char)*word.start);
}

static bool is_one_of(const char *list, struct word word)
{
    return list_has(list, word.start, word.length);
}

/* As of mm2 and mm². */
static struct word without_power(struct word word)
{
    const char *end = word.start + word.length;
    word.length -= word.length > 2 && memcmp(end - 2, "\u00b2", 2) == 0 ? 2 : end[-1] == '2';
    return word;
}

/* "300 um thick" and "pitch [um]: 55" are quantities; "in units of 10 um" is not. */
static bool is_other_unit(const struct table_format *format, struct word before, struct word word,
                          bool speaks_of_units)
{
    const struct word unit = without_power(word);
    if (is_one_of(format->lengths, unit))
        return speaks_of_units && is_number(before);
    if (!is_one_of(LENGTH_UNITS, unit))
        return false;
    const char after = word.start[word.length];
    const bool is_quantity =
        is_number(before) || (after != '^' && after != '*' && is_number(word_next(word, "")));
    const bool is_plain_word = is_one_of(" m pixel pixels ", unit) && !is_one_of(" in ", before) &&
                               after != ')' && after != ']';
    return speaks_of_units || (!is_quantity && !is_plain_word);
}

bool prose_check_units(const struct table_format *format, const struct lines *lines,
                       const char *text)
{
    const bool speaks_of_units = strcasestr(text, "unit") != NULL;
    struct word before = {text, 0};
    for (struct word word = word_first(text, "'"); word.length > 0; word = word_next(word, "'")) {
        if (is_other_unit(format, before, word, speaks_of_units))
            return FAIL_HERE(
                lines,
                "this line seems to give positions in another unit than %.*s, and units "
                "are not converted: convert them, or take `%.*s` out of it",
                (int)strcspn(format->lengths + 1, " "), format->lengths + 1, (int)word.length,
                word.start);
        before = word;
    }
    return true;
}

static int column_named(const struct table_format *format, struct word word, bool by_alias)
{
    for (int i = 0; i < format->count; i++) {
        const struct column *column = &format->columns[i];
        if (by_alias ? is_one_of(column->aliases, word)
                     : strlen(column->name) == word.length &&
                           strncasecmp(column->name, word.start, word.length) == 0)
            return i;
    }
    return -1;
}

/* The numbers may count from 0 or from 1. */
static bool misnumbers(const struct table_format *format, const char *text, const int *cell_of)
{
    struct word word = word_first(text, "_");
    if (is_one_of(" column col ", word))
        word = word_next(word, "_");
    const int column = is_number(word) ? column_named(format, word_next(word, "_"), true) : -1;
    const long number = strtol(word.start, NULL, 10);
    return column >= 0 && number <= format->count && number != cell_of[column] &&
           number != cell_of[column] + 1;
}

/* Returns how many columns the text names, and whether they first come in the right order. */
static int count_named(const struct table_format *format, const char *text, const int *cell_of,
                       bool by_alias, bool *in_order)
{
    unsigned seen = 0;
    int last_cell = -1;
    *in_order = true;
    for (struct word word = word_first(text, "_'"); word.length > 0; word = word_next(word, "_'")) {
        const int column = column_named(format, word, by_alias);
        if (column < 0 || seen >> column & 1 || cell_of[column] < 0)
            continue;
        seen |= 1U << column;
        *in_order &= cell_of[column] > last_cell;
        last_cell = cell_of[column];
    }
    return __builtin_popcount(seen);
}

/* Aliases such as `row` and `value` are ordinary words too, so the proper names come first. */
bool prose_reorders(const struct table_format *format, const char *text, const int *cell_of,
                    int least)
{
    bool in_order = true;
    int named = count_named(format, text, cell_of, false, &in_order);
    if (named < least)
        named = count_named(format, text, cell_of, true, &in_order);
    return (named >= least && !in_order) || misnumbers(format, text, cell_of);
}
