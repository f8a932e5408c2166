/* Options of devices and programs, and numbers of the command line. Nulls divide the input. */
#include "base/options.h"
#include "rtc/jit/directives.h"
#include "rtc/jit/element.h"
#include "rtc/jit/source.h"
#include "tests/fuzz/target.h"

#include <stdlib.h>
#include <string.h>

static void try_on_device(const char *option)
{
    enum option_id id = OPTION_COUNT;
    struct option_value value;
    if (option_parse(option, &id, &value) != KILN_OK)
        return;
    const struct option_spec *spec = &option_specs[id];
    const bool is_word = spec->words[0] && strcmp(spec->words[0], value.text) == 0;
    if (spec->type != OPTION_TYPE_CHOICE && spec->type != OPTION_TYPE_TEXT && !is_word)
        assert(spec->minimum <= value.number && value.number <= spec->maximum);
    free(value.text);
}

/* A number that was read is printed as text that gives the same bits. */
static void try_as_number(const char *text)
{
    static const struct element types[] = {{KILN_SIGNED_, 1},
                                           {KILN_SIGNED_, 8},
                                           {KILN_UNSIGNED_, 8},
                                           {KILN_REAL_, 4},
                                           {KILN_REAL_, 8}};
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        uint64_t bits = 0, again = 0;
        if (element_parse(types[i], &bits, text) != KILN_OK)
            continue;
        struct text printed = {0};
        element_format(types[i], &bits, &printed);
        const kiln_status status = element_parse(types[i], &again, text_string(&printed));
        assert(status == KILN_OK && (again == bits || strstr(text_string(&printed), "nan")));
        text_free(&printed);
    }
}

/* Whatever the defines hold, the line after them is a line of its own, and the only directive that
 * a snapshot would heed. */
static void check_defines(struct source *source)
{
    struct text unit = {0};
    struct directives found;
    text_add(&source->snapshot, "#pragma once\n");
    source_write(source, &unit);
    const bool read = directives_normalize(&unit, "defines") == KILN_OK &&
                      directives_find(&found, &unit, "defines", 0) == KILN_OK;
    assert(read && found.count == 2 && found.items[1].kind == DIRECTIVE_ONCE);
    assert(found.items[1].line == (long)source->options.defines.count + 2);
    directives_free(&found);
    text_free(&unit);
}

void fuzz_options(struct text *input)
{
    struct source source = {0};
    for (char *item = input->data; item < input->data + input->length; item += strlen(item) + 1) {
        try_on_device(item);
        try_as_number(item);
        source_options_add(&source.options, (const char *const[]){item, NULL});
    }
    check_defines(&source);
    source_free(&source);
}
