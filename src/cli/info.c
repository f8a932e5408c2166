/* The facts are gathered as JSON, and the text is made from that, so the two cannot disagree. */
#include "base/clock.h"
#include "src/cli/command.h"
#include "src/cli/report.h"
#include "src/device/inspect.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char probe_source[] = "#include <kiln/kernel.h>\n"
                                   "KILN_KERNEL(probe, KILN_OUT(int, x)) { *x = 1; }\n";

static void note_problem(json_t **problems, const char *variable)
{
    error_describe("%s: %s", variable, kiln_last_error());
    document_append(problems, document_string(kiln_last_error()));
    unsetenv(variable);
}

/* Notes and removes the variables that no device would open with, so that the rest can be shown. */
static void remove_bad_variables(json_t **problems)
{
    for (enum option_id id = 0; id < OPTION_COUNT; id++) {
        const char *value = getenv(option_specs[id].variable);
        if (!value || !*value)
            continue;
        struct text option = {0};
        struct option_value parsed;
        enum option_id found;
        text_format(&option, "%s=%s", option_specs[id].key, value);
        if (option_parse(text_string(&option), &found, &parsed) == KILN_OK)
            free(parsed.text);
        else
            note_problem(problems, option_specs[id].variable);
        text_free(&option);
    }
}

static bool is_known_variable(const char *name)
{
    for (enum option_id id = 0; id < OPTION_COUNT; id++)
        if (strcmp(name, option_specs[id].variable) == 0)
            return true;
    return strcmp(name, "KILN_DEVICE") == 0 || strncmp(name, "KILN_TEST_", 10) == 0;
}

/* Most likely misspelt. */
static json_t *gather_unknown_variables(void)
{
    json_t *names = json_array();
    for (char **entry = environ; *entry; entry++) {
        char name[128];
        snprintf(name, sizeof name, "%.*s", (int)strcspn(*entry, "="), *entry);
        if (strncmp(name, "KILN_", 5) == 0 && !is_known_variable(name))
            document_append(&names, document_string(name));
    }
    return names;
}

static json_t *gather_options(const struct options *options)
{
    static const char *const origins[] = {[ORIGIN_DEFAULT] = "default",
                                          [ORIGIN_ENVIRONMENT] = "environment",
                                          [ORIGIN_CALLER] = "command line"};
    json_t *all = json_object();
    for (enum option_id id = 0; id < OPTION_COUNT; id++) {
        const struct option_spec *spec = &option_specs[id];
        const struct option_value *value = &options->values[id];
        document_set(&all, spec->key,
                     json_pack("{s:o, s:s, s:s, s:s}", "value", document_string(value->text),
                               "origin", origins[value->origin], "variable", spec->variable, "help",
                               spec->help));
    }
    return all;
}

static json_t *gather_named(const struct named *(*at)(size_t index))
{
    json_t *all = json_object();
    for (size_t i = 0; at(i); i++)
        document_set(&all, at(i)->name, json_string(at(i)->help));
    return all;
}

/* A compiler counts as working once it has built a kernel. */
static json_t *gather_compiler(kiln_device *device, const char *mode, const char *path)
{
    kiln_program *program = NULL;
    kiln_kernel *kernel = NULL;
    const int64_t start = clock_now();
    const bool works =
        kiln_device_set(device, mode) == KILN_OK &&
        kiln_program_from_source(device, "probe.c", probe_source, NULL, &program) == KILN_OK &&
        kiln_specialize(program, "probe", NULL, 0, &kernel) == KILN_OK &&
        kiln_kernel_wait(kernel) == KILN_OK;
    const double seconds = (double)(clock_now() - start) / SECOND;
    json_t *facts = json_pack("{s:b, s:o*, s:o*, s:o*}", "works", works, "path",
                              path ? document_string(path) : NULL, "compile_seconds",
                              works ? json_real(seconds) : NULL, "reason",
                              works ? NULL : document_string(kiln_last_error()));
    kiln_kernel_destroy(kernel);
    kiln_program_destroy(program);
    return facts;
}

/* If the environment asks for a device that cannot be had, the default one stands in. */
static kiln_status open_device(json_t **problems, kiln_device **out)
{
    /* Asking must not fill a cache, or overwrite a trace. */
    static const char *const quiet[] = {"cache_dir=off", "log=off", "trace=off", NULL};
    if (kiln_device_open(NULL, quiet, out) == KILN_OK)
        return KILN_OK;
    document_append(problems, document_string(kiln_last_error()));
    for (enum option_id id = 0; id < OPTION_COUNT; id++)
        if (id != OPTION_CC)
            unsetenv(option_specs[id].variable);
    return kiln_device_open("cpu", quiet, out);
}

static kiln_status gather(json_t **out)
{
    json_auto_t *problems = json_array();
    struct options options;
    remove_bad_variables(&problems);
    TRY(options_resolve(&options, NULL));
    json_auto_t *option_facts = gather_options(&options);
    const json_int_t cache_bytes = options.values[OPTION_MEMORY_CACHE_SIZE].number;
    options_free(&options);

    kiln_device *device = NULL;
    const char *path = NULL;
    int64_t threads = 0;
    TRY(open_device(&problems, &device));
    kiln_device_stat(device, "threads", &threads);
    if (device_compiler(device, &path) != KILN_OK)
        path = NULL;
    json_t *tcc = gather_compiler(device, "rtc=tcc", NULL);
    json_t *native = gather_compiler(device, "rtc=native", path);
    *out = json_pack("{s:s, s:s, s:I, s:o, s:o, s:{s:I}, s:o, s:o, s:O, s:o, s:O}", "version",
                     kiln_version(), "device", device_name(device), "threads", (json_int_t)threads,
                     "tcc", tcc, "native", native, "cache", "memory_bytes", cache_bytes, "devices",
                     gather_named(backend_at), "programs", gather_named(library_program_at),
                     "options", option_facts, "unknown_variables", gather_unknown_variables(),
                     "problems", problems);
    kiln_device_close(device);
    return *out ? KILN_OK : FAIL_NO_MEMORY();
}

static const char *string_at(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

static void print_compiler(const char *tier, const char *name, const json_t *facts)
{
    const double seconds = json_real_value(json_object_get(facts, "compile_seconds"));
    if (string_at(facts, "reason"))
        printf("%-9sunavailable: %s\n", tier, string_at(facts, "reason"));
    else
        printf("%-9s%s, which built a test kernel in %s\n", tier, name,
               report_duration((int64_t)(seconds * SECOND)).text);
}

static void print_named(const char *title, const char *prefix, json_t *all)
{
    const char *name = NULL;
    const json_t *help = NULL;
    printf("\n%s:\n", title);
    json_object_foreach(all, name, help)
        printf("  %s%-*s %s\n", prefix, 17 - (int)strlen(prefix), name, json_string_value(help));
}

static void print_facts(const json_t *facts)
{
    json_t *options = json_object_get(facts, "options"), *item = NULL;
    const json_t *native = json_object_get(facts, "native");
    const json_int_t threads = json_integer_value(json_object_get(facts, "threads"));
    printf("version  %s\n", string_at(facts, "version"));
    printf("device   %s with %lld thread%s\n", string_at(facts, "device"), threads,
           threads == 1 ? "" : "s");
    print_compiler("tcc", "libtcc in this process", json_object_get(facts, "tcc"));
    print_compiler("native", string_at(native, "path"), native);
    printf(
        "cache    in memory, up to %s\n",
        string_at(json_object_get(options, option_specs[OPTION_MEMORY_CACHE_SIZE].key), "value"));
    print_named("Devices", "", json_object_get(facts, "devices"));
    print_named("Programs", "kiln:", json_object_get(facts, "programs"));

    const char *key = NULL;
    puts("\nOptions (set by KILN_<KEY>, or by --option KEY=VALUE):");
    json_object_foreach(options, key, item)
    {
        const bool set = strcmp(string_at(item, "origin"), "default") != 0;
        printf("  %-17s %-8s %-14s %s\n", key, string_at(item, "value"),
               string_at(item, set ? "variable" : "origin"), string_at(item, "help"));
    }
    size_t i = 0;
    json_array_foreach(json_object_get(facts, "unknown_variables"), i, item) printf(
        "%s%s is set, but is none of Kiln's variables.\n", i ? "" : "\n", json_string_value(item));
}

static kiln_status info(struct request *request)
{
    if (request->operands.count > 0)
        return MISUSE(request, "`%s` is not expected here", request->operands.items[0]);
    json_auto_t *facts = NULL;
    TRY(gather(&facts));
    if (request->values[FLAG_JSON])
        TRY(report_print_json(json_incref(facts)));
    else
        print_facts(facts);

    const json_t *problems = json_object_get(facts, "problems");
    if (json_array_size(problems) == 0)
        return KILN_OK;
    error_describe("no device opens in this environment, so defaults stand in above");
    for (size_t i = 0; i < json_array_size(problems); i++)
        error_describe("%s\n  %s", kiln_last_error(),
                       json_string_value(json_array_get(problems, i)));
    return KILN_ERR_INVALID;
}

const struct command info_command = {
    .name = "info",
    .summary = "show the devices, compilers, cache, library programs and options",
    .synopsis = "[--json]",
    .details =
        "Shows what Kiln finds on this machine, and each option's value and origin. It builds a\n"
        "small kernel with each compiler. The status is 1 if a KILN_ variable has a bad value.\n",
    .examples = "  kiln info\n"
                "  KILN_CC=clang kiln info --json\n",
    .flags = FLAG(JSON),
    .run = info,
};
