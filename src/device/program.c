/* Making and destroying programs, with those of a tuned file's entries. */
#include "rtc/jit/embed.h"
#include "src/device/device.h"
#include "src/device/inspect.h"
#include "src/device/library.h"
#include "src/device/recipe.h"
#include "src/device/tuning.h"

#include <stdlib.h>
#include <string.h>

static kiln_status check_bounds(const kiln_program *program)
{
    for (size_t i = 0; i < program->bounds.count; i++) {
        const char *bounds = program->bounds.items[i];
        char *name = strndup(bounds, strcspn(bounds, "="));
        if (!name)
            return FAIL_NO_MEMORY();
        const kiln_status status =
            module_find_kernel(program->module, name, NULL, 0, &(const kiln_declarations *){NULL},
                               &(const kiln_signature *){NULL});
        free(name);
        if (status != KILN_OK)
            return FAIL(status, "bounds=%s: %s", bounds, kiln_last_error());
    }
    return KILN_OK;
}

static kiln_status fill(kiln_program *program, struct source *source)
{
    const struct string_list *bounds = &source->options.bounds;
    TRY(string_list_add_all(&program->bounds, (const char *const *)string_list_array(bounds)));
    TRY(module_obtain(&program->device->rtc, source, &program->module));
    TRY(module_declare(program->module));
    if (program->device->rtc.mode == RTC_TCC &&
        program->device->rtc.target.processor == PROCESSOR_CPU && !program->embedded.kernels)
        TRY(outcome_report(&program->module->tcc_refusal));
    TRY(variables_create(program->device, program->module, &program->variables));
    return check_bounds(program);
}

static kiln_status fill_from(kiln_program *program, struct recipe recipe)
{
    struct source source = {0};
    kiln_status status = recipe_read(recipe, &source, &program->embedded);
    if (status == KILN_OK)
        status = fill(program, &source);
    source_free(&source);
    return status;
}

static kiln_status make_empty(kiln_device *device, struct recipe recipe, kiln_program **out)
{
    if (!(*out = device_new_handle(device, sizeof **out)))
        return FAIL_NO_MEMORY();
    (*out)->device = device;
    (*out)->library = recipe.embedded ? library_recognise(recipe.embedded) : NULL;
    return KILN_OK;
}

/* ---- The programs of a tuned file's entries ---- */

static kiln_status add_text(struct string_list *list, struct text *text)
{
    const kiln_status status = text->failed ? FAIL_NO_MEMORY() : string_list_add(list, text->data);
    text_free(text);
    return status;
}

static kiln_status list_options(const struct tuned_entry *entry, const char *const *given,
                                struct string_list *out)
{
    const char *name = NULL;
    const json_t *value = NULL;
    if (given)
        TRY(string_list_add_all(out, given));
    json_object_foreach(entry->defines, name, value) {
        struct text option = {0};
        text_format(&option, "define=%s=%s", name, json_string_value(value));
        TRY(add_text(out, &option));
    }
    return KILN_OK;
}

/* In the dialect, a block's size is among the kernel's bounds, unless the caller has set those. */
static kiln_status add_bounds(kiln_program *program, const struct tuned_entry *entry)
{
    const kiln_signature *kernel = NULL;
    struct text bounds = {0};
    if (!entry->launch.block || program->module->declarations.all.is_cuda)
        return KILN_OK;
    TRY(module_find_kernel(program->module, entry->kernel, NULL, 0,
                           &(const kiln_declarations *){NULL}, &kernel));
    for (char *const *given = string_list_array(&program->bounds); *given; given++)
        if (assigned_value(*given, kernel->name))
            return KILN_OK;
    text_format(&bounds, "%s=%s,%d,%d", kernel->name, entry->launch.block,
                kernel->bounds.min_blocks, kernel->bounds.forced_blocks);
    TRY(add_text(&program->bounds, &bounds));
    return source_bounds_parse(program->bounds.items[program->bounds.count - 1], &(size_t){0},
                               (int64_t[3]){0})
               ? KILN_OK
               : FAIL(KILN_ERR_INVALID, "its block is not a number");
}

/* A source that compiles only with tuned defines declares what it does with the first entry's. */
static kiln_status share_with(kiln_program *whole, kiln_program *part)
{
    if (!whole->module) {
        refcount_retain(&part->module->entry.owners);
        whole->module = part->module;
        whole->variables = variables_share(part->variables);
    }
    if (!variables_agree(whole->module, part->module))
        return FAIL(KILN_ERR_INVALID, "its defines change the variables that all kernels share, "
                                      "so give them to the program too");
    variables_release(part->variables);
    part->variables = variables_share(whole->variables);
    return KILN_OK;
}

static kiln_status make_choice(kiln_program *whole, struct recipe recipe,
                               struct tuned_choice *choice)
{
    struct string_list options = {0};
    TRY(make_empty(whole->device, recipe, &choice->program));
    kiln_status status = list_options(&choice->entry, recipe.options, &options);
    recipe.options = (const char *const *)string_list_array(&options);
    if (status == KILN_OK)
        status = fill_from(choice->program, recipe);
    string_list_free(&options);
    TRY(status);
    TRY(add_bounds(choice->program, &choice->entry));
    return share_with(whole, choice->program);
}

static kiln_status fill_tuned(kiln_program *program, struct recipe recipe, struct source *source)
{
    TRY(tuning_create(program->device, source, &program->tuning));
    struct tuning *tuning = program->tuning;
    outcome_keep(&tuning->untuned, fill(program, source));
    if (tuning->untuned.status != KILN_OK && tuning->untuned.status != KILN_ERR_COMPILE)
        return outcome_report(&tuning->untuned);
    if (tuning->untuned.status != KILN_OK) {
        module_release(program->module);
        program->module = NULL;
    }
    for (struct tuned_choice *at = tuning->choices; at < tuning->choices + tuning->count; at++) {
        const kiln_status status = at->conflict ? KILN_OK : make_choice(program, recipe, at);
        if (status != KILN_OK)
            return FAIL(status, "%s, for kernel `%s`: %s", tuning->path, at->entry.kernel,
                        kiln_last_error());
    }
    if (program->module)
        return KILN_OK;
    const kiln_status status = outcome_report(&tuning->untuned);
    return FAIL(status, "%s\n%s has no setting for this source on %s", kiln_last_error(),
                tuning->path, tuning->device_name.data);
}

/* ---- The public calls ---- */

static kiln_status create(kiln_device *device, struct recipe recipe, kiln_program **out)
{
    struct source source = {0};
    kiln_program *program = NULL;
    TRY(make_empty(device, recipe, &program));
    kiln_status status = recipe_read(recipe, &source, &program->embedded);
    if (status == KILN_OK)
        status = source.options.tuned.count > 0 ? fill_tuned(program, recipe, &source)
                                                : fill(program, &source);
    source_free(&source);
    if (status == KILN_OK)
        *out = program;
    else
        kiln_program_destroy(program);
    return status;
}

kiln_status kiln_program_from_file(kiln_device *device, const char *path,
                                   const char *const *options, kiln_program **out)
{
    REQUIRE(out);
    *out = NULL;
    REQUIRE_DEVICE(device);
    REQUIRE(path);
    return create(device, (struct recipe){.name = path, .options = options}, out);
}

kiln_status kiln_program_from_source(kiln_device *device, const char *name, const char *source,
                                     const char *const *options, kiln_program **out)
{
    REQUIRE(out);
    *out = NULL;
    REQUIRE_DEVICE(device);
    REQUIRE(source);
    return create(device, (struct recipe){name && *name ? name : "<source>", source, NULL, options},
                  out);
}

kiln_status kiln_program_from_embedded(kiln_device *device, const kiln_embedded *embedded,
                                       const char *const *options, kiln_program **out)
{
    REQUIRE(out);
    *out = NULL;
    REQUIRE_DEVICE(device);
    REQUIRE(embedded);
    return create(device, (struct recipe){.embedded = embedded, .options = options}, out);
}

kiln_status kiln_program_from_library(kiln_device *device, const char *name,
                                      const char *const *options, kiln_program **out)
{
    REQUIRE(out);
    *out = NULL;
    REQUIRE(name);
    const struct library_program *found = NULL;
    TRY(library_find(name, &found));
    return kiln_program_from_embedded(device, found->embedded, options, out);
}

void kiln_program_destroy(kiln_program *program)
{
    if (!program || device_is_inherited(program->device))
        return;
    for (size_t i = 0; program->tuning && i < program->tuning->count; i++)
        kiln_program_destroy(program->tuning->choices[i].program);
    tuning_destroy(program->tuning);
    if (program->module)
        module_drop_reading(program->module);
    variables_release(program->variables);
    module_release(program->module);
    string_list_free(&program->bounds);
    device_free_handle(program->device, program);
}

kiln_status kiln_program_declarations(kiln_program *program, const kiln_declarations **out)
{
    REQUIRE(out);
    *out = NULL;
    REQUIRE_HANDLE(program);
    *out = &program->module->declarations.all;
    return KILN_OK;
}

kiln_status program_embed(kiln_program *program, const char *symbol, struct text *out)
{
    /* A module is shared among programs with other bounds, so those are this program's. */
    struct source source = program->module->source;
    source.options.bounds = program->bounds;
    return embed_write(&source, &program->module->declarations.all, symbol, out);
}
