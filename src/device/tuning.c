#include "src/device/tuning.h"

#include "src/device/device.h"
#include "src/device/inspect.h"

#include <stdlib.h>

/* The name of the member that `define`, a NAME=VALUE, is about; or null. */
static const char *find_member(json_t *defines, const char *define)
{
    const char *name = NULL;
    const json_t *value = NULL;
    json_object_foreach(defines, name, value) {
        if (assigned_value(define, name))
            return name;
    }
    return NULL;
}

struct key tuned_source_key(const struct source *source, json_t *tuned)
{
    struct key key = {0};
    for (size_t i = 0; i < source->snapshot.file_count; i++)
        key_add_string(&key, source->snapshot.files[i]->text.data);
    key_add_string(&key, source_is_cuda(source) ? "cuda" : "kiln");
    key_add_string(&key, source->options.fast_math ? "fast" : "strict");
    for (char *const *define = string_list_array(&source->options.defines); *define; define++)
        if (!find_member(tuned, *define))
            key_add_string(&key, *define);
    return key;
}

static const char *find_other_define(const struct source *source, json_t *defines)
{
    for (char *const *define = string_list_array(&source->options.defines); *define; define++) {
        const char *name = find_member(defines, *define);
        if (name && strcmp(json_string_value(json_object_get(defines, name)),
                           assigned_value(*define, name)) != 0)
            return name;
    }
    return NULL;
}

static json_t *all_devices(const struct tuning *tuning)
{
    return json_object_get(tuning->document, "devices");
}

/* A device that only builds knows no more of its GPU than the end of the name: "(sm_90)". */
static json_t *own_entries(const struct tuning *tuning)
{
    const char *own = tuning->device_name.data, *name = NULL;
    json_t *entries = NULL;
    json_object_foreach(all_devices(tuning), name, entries) {
        const char *end = strrchr(name, '(');
        if (strcmp(*own == '(' && end ? end : name, own) == 0)
            return entries;
    }
    return NULL;
}

kiln_status tuning_create(kiln_device *device, const struct source *source, struct tuning **out)
{
    struct tuning *tuning = *out = calloc(1, sizeof *tuning);
    const struct string_list *paths = &source->options.tuned;
    if (!tuning || !(tuning->path = strdup(paths->items[paths->count - 1])))
        return FAIL_NO_MEMORY();
    tuning->device = device;
    TRY(device_describe(device, &tuning->device_name));
    TRY(tuned_file_read(tuning->path, &tuning->document));
    const json_t *entries = own_entries(tuning);
    if (!(tuning->choices = calloc(json_array_size(entries) + 1, sizeof *tuning->choices)))
        return FAIL_NO_MEMORY();
    for (size_t i = 0; i < json_array_size(entries); i++) {
        struct tuned_entry entry;
        TRY(tuned_entry_read(json_array_get(entries, i), &entry));
        if (strcmp(key_format(tuned_source_key(source, entry.defines)).text, entry.source) == 0)
            tuning->choices[tuning->count++] =
                (struct tuned_choice){entry, NULL, find_other_define(source, entry.defines)};
    }
    return KILN_OK;
}

void tuning_destroy(struct tuning *tuning)
{
    if (!tuning)
        return;
    free(tuning->path);
    text_free(&tuning->device_name);
    json_decref(tuning->document);
    free(tuning->choices);
    outcome_clear(&tuning->untuned);
    free(tuning);
}

static bool is_for(const struct tuned_entry *entry, const char *kernel)
{
    return tuned_names_agree(entry->kernel, kernel) || tuned_names_agree(entry->instance, kernel) ||
           tuned_names_agree(entry->alias, kernel);
}

static bool has_value(kiln_arg given, const json_t *tuned)
{
    double real = 0;
    memcpy(&real, &given.bits, sizeof real);
    if (given.kind == KILN_ARG_FLOAT) /* which may have passed through a float */
        return real == json_number_value(tuned) || real == (float)json_number_value(tuned);
    return json_is_integer(tuned) ? (int64_t)given.bits == json_integer_value(tuned)
                                  : (double)(int64_t)given.bits == json_number_value(tuned);
}

/* The name of a value that the caller wants otherwise, or null. */
static const char *find_conflict(const struct tuned_choice *choice, const kiln_param *params,
                                 size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const json_t *tuned = json_object_get(choice->entry.parameters, params[i].name);
        if (tuned && !has_value(params[i].value, tuned))
            return params[i].name;
    }
    return choice->conflict;
}

/* The latest entry comes first. */
const struct tuned_choice *tuning_choose(const struct tuning *tuning, const char *kernel,
                                         const kiln_param *params, size_t count)
{
    for (size_t i = tuning ? tuning->count : 0; i-- > 0;) {
        const struct tuned_choice *choice = &tuning->choices[i];
        if (is_for(&choice->entry, kernel) && !find_conflict(choice, params, count))
            return choice;
    }
    return NULL;
}

/* Any instance of a template counts. */
static bool has_kernel(const json_t *entries, const char *kernel)
{
    const size_t length = strcspn(kernel, "< ");
    for (size_t i = 0; i < json_array_size(entries); i++) {
        const char *name = json_string_value(json_object_get(json_array_get(entries, i), "kernel"));
        if (strcspn(name, "< ") == length && strncmp(name, kernel, length) == 0)
            return true;
    }
    return false;
}

/* False if there is nothing to warn of: the file serves the source, and the kernel was not tuned.
 */
static bool give_reason(const struct tuning *tuning, const char *kernel, const kiln_param *params,
                        size_t count, struct text *out)
{
    for (size_t i = 0; i < tuning->count; i++) {
        if (!is_for(&tuning->choices[i].entry, kernel))
            continue;
        text_format(out, "has another value for `%s`, and a setting applies whole or not at all",
                    find_conflict(&tuning->choices[i], params, count));
        return true;
    }
    if (has_kernel(own_entries(tuning), kernel)) {
        text_format(out,
                    "has it only for another source%s, or other defines or math: tune it again",
                    strchr(kernel, '<') ? " or instance" : "");
        return true;
    }
    const char *name = NULL;
    const json_t *entries = NULL;
    json_object_foreach(all_devices(tuning), name, entries) {
        if (!has_kernel(entries, kernel))
            continue;
        text_format(out, "has it for %s, but not for %s", name, tuning->device_name.data);
        return true;
    }
    text_add(out, "does not have it");
    return tuning->count == 0;
}

void tuning_explain(struct tuning *tuning, const char *kernel, const kiln_param *params,
                    size_t count)
{
    struct text reason = {0};
    const bool warns = give_reason(tuning, kernel, params, count, &reason) &&
                       !atomic_exchange(&tuning->has_warned, true);
    log_write(&tuning->device->log, warns ? KILN_LOG_WARN : KILN_LOG_INFO,
              "kernel `%s` is not tuned: %s %s", kernel, tuning->path, text_string(&reason));
    text_free(&reason);
}

static kiln_status add_params(struct order *order)
{
    json_t *tuned = order->entry->parameters;
    const char *name = NULL;
    const json_t *value = NULL;
    size_t count = json_object_size(tuned);
    for (size_t i = 0; i < order->count; i++)
        count += !json_object_get(tuned, order->params[i].name);
    if (count > LAYOUT_MAX_PARAMETERS)
        return FAIL(KILN_ERR_INVALID, "a kernel has at most %d parameters", LAYOUT_MAX_PARAMETERS);
    kiln_param *next = order->with_tuned;
    json_object_foreach(tuned, name, value) {
        *next++ = json_is_integer(value) ? kiln_param_int(name, json_integer_value(value))
                                         : kiln_param_float(name, json_real_value(value));
    }
    for (size_t i = 0; i < order->count; i++)
        if (!json_object_get(tuned, order->params[i].name))
            *next++ = order->params[i];
    order->params = order->with_tuned;
    order->count = count;
    return KILN_OK;
}

kiln_status tuning_apply(struct order *order)
{
    const struct tuning *tuning = order->program->tuning;
    const struct tuned_choice *choice =
        tuning_choose(tuning, order->kernel, order->params, order->count);
    if (!choice)
        return tuning ? outcome_report(&tuning->untuned) : KILN_OK;
    order->entry = &choice->entry;
    order->program = choice->program;
    order->kernel = choice->entry.instance ? choice->entry.instance : order->kernel;
    return add_params(order);
}
