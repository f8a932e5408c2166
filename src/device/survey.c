#include "src/device/survey.h"

#include "lang/read/snapshot.h"
#include "src/device/library.h"
#include "src/device/recipe.h"
#include "src/device/tuning.h"

#include <ctype.h>
#include <stdlib.h>

struct survey {
    struct source source;
};

kiln_status survey_take(const char *path, const char *library, const char *const *options,
                        struct survey **out)
{
    const struct library_program *found = NULL;
    *out = NULL;
    if (library)
        TRY(library_find(library, &found));
    struct survey *survey = calloc(1, sizeof *survey);
    if (!survey)
        return FAIL_NO_MEMORY();
    const struct recipe recipe = {path, NULL, found ? found->embedded : NULL, options};
    const kiln_status status = recipe_read(recipe, &survey->source, &(struct embedded_build){0});
    if (status == KILN_OK)
        *out = survey;
    else
        survey_destroy(survey);
    return status;
}

void survey_destroy(struct survey *survey)
{
    if (survey)
        source_free(&survey->source);
    free(survey);
}

struct key survey_key(const struct survey *survey, json_t *tuned)
{
    return tuned_source_key(&survey->source, tuned);
}

static bool has_identifier(const char *text, const char *name)
{
    for (const char *at = text; (at = strstr(at, name)); at++)
        if (identifier_length(at) == strlen(name) &&
            (at == text || !(isalnum((unsigned char)at[-1]) || at[-1] == '_')))
            return true;
    return false;
}

bool survey_mentions(const struct survey *survey, const char *name)
{
    const struct source *source = &survey->source;
    for (size_t i = 0; i < source->snapshot.file_count; i++)
        if (has_identifier(source->snapshot.files[i]->text.data, name))
            return true;
    for (char *const *define = string_list_array(&source->options.defines); *define; define++)
        if (has_identifier(strchr(*define, '='), name))
            return true;
    return false;
}

kiln_status survey_macro(const struct survey *survey, bool is_for_gpu, const char *name,
                         struct text *out)
{
    const struct source *source = &survey->source;
    return snapshot_spell_macro(&source->snapshot, string_list_array(&source->options.defines),
                                source_is_cuda(source), is_for_gpu, name, out);
}
