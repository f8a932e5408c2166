#include "src/device/recipe.h"

#include "lang/read/snapshot.h"
#include "rtc/jit/embed.h"

kiln_status recipe_read(struct recipe recipe, struct source *source, struct embedded_build *build)
{
    *build = (struct embedded_build){NULL, "the program was not made by `kiln embed`"};
    if (recipe.embedded)
        return embed_open(recipe.embedded, recipe.options, source, build);
    TRY(source_options_add(&source->options, recipe.options));
    source->name = strdup(recipe.name);
    if (!source->name)
        return FAIL_NO_MEMORY();
    return snapshot_take(&source->snapshot, recipe.name, recipe.text,
                         string_list_array(&source->options.folders),
                         string_list_array(&source->options.defines), source_is_cuda(source));
}
