/* Options of devices and programs, and numbers of the command line. Nulls divide the input. */
#include "base/options.h"
#include "base/element.h"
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
    static const struct element types[] = {{KILN_TYPE_SIGNED, 1, NULL},
                                           {KILN_TYPE_SIGNED, 8, NULL},
                                           {KILN_TYPE_UNSIGNED, 8, NULL},
                                           {KILN_TYPE_REAL, 4, NULL},
                                           {KILN_TYPE_REAL, 8, NULL}};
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

/* Whatever the defines hold, they are refused, or the source after them is read. */
static void check_defines(struct source *source)
{
    struct declarations declared = {0};
    struct outcome refusal = {0};
    if (snapshot_add_file(&source->snapshot, "k.c", "#error reached\n") != KILN_OK)
        return;
    const struct lang_source input = source_for_lang(source);
    const kiln_status status = lang_declare(&input, TIER_TCC, &declared, &refusal, NULL);
    assert(status != KILN_OK);
    outcome_clear(&refusal);
    declarations_free(&declared);
}

void fuzz_options(struct text *input)
{
    struct source source = {.name = strdup("k.c")};
    for (char *item = input->data; item < input->data + input->length; item += strlen(item) + 1) {
        try_on_device(item);
        try_as_number(item);
        source_options_add(&source.options, (const char *const[]){item, NULL});
    }
    check_defines(&source);
    source_free(&source);
}
