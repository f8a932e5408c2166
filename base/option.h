/* The parser of "key=value" options, from a table that also feeds its messages. */
#ifndef KILN_BASE_OPTION_H
#define KILN_BASE_OPTION_H

#include <kiln.h>

enum option_type {
    OPTION_TYPE_CHOICE,  /* the number is the index of the choice */
    OPTION_TYPE_COUNT,   /* a whole number */
    OPTION_TYPE_BYTES,   /* with K, M, G or T, in powers of 1024 */
    OPTION_TYPE_SECONDS, /* the number is in nanoseconds */
    OPTION_TYPE_TEXT
};

struct option_spec {
    const char *key, *variable; /* "rtc", and for a device's option "KILN_RTC" */
    const char *fallback;       /* the default, as a user would write it */
    const char *words[7];       /* the choices; for a number, words that may stand in its place */
    const char *help;
    int64_t minimum, maximum;
    enum option_type type;
    bool settable; /* by kiln_device_set() */
};

struct option_table {
    const char *what; /* for messages, such as "device option" */
    const struct option_spec *specs;
    size_t count;
    const struct option_table *next; /* more that are valid in the same place, or null */
};

/* Finds an option's key in the tables. *text is what follows its `=`. */
kiln_status option_find(const struct option_table *table, const char *option,
                        const struct option_spec **spec, const char **text);

/* The word of the spec's that a value stands for, in any case or as 1, 0, true, false, yes or no;
 * else the value. */
const char *option_spell(const struct option_spec *spec, const char *text);

/* Checks a value, and gives its number: that of a word is the word's index. `name` is for messages.
 */
kiln_status option_read(const struct option_spec *spec, const char *name, const char *text,
                        int64_t *number);

/* Reads a null-terminated array, or null, into one number and one text for each of the table's
 * specs. Those that are not given stay as they are. `texts` may be null. */
kiln_status option_read_all(const struct option_table *table, const char *const *given,
                            int64_t *numbers, const char **texts);

#endif
