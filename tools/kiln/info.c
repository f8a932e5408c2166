/* The facts are gathered as JSON, and the text is made from that, so the two cannot disagree. */
#include "src/device/inspect.h"
#include "tools/kiln/cache/catalog.h"
#include "tools/kiln/command.h"
#include "tools/kiln/display.h"
#include "tools/kiln/probe.h"

#include <errno.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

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
    return strcmp(name, "KILN_DEVICE") == 0 || starts_with(name, "KILN_TEST_");
}

/* Most likely misspelt. */
static json_t *gather_unknown_variables(void)
{
    json_t *names = json_array();
    for (char **entry = environ; *entry; entry++) {
        char name[128];
        snprintf(name, sizeof name, "%.*s", (int)strcspn(*entry, "="), *entry);
        if (starts_with(name, "KILN_") && !is_known_variable(name))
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

static json_t *gather_named(named_table *at)
{
    json_t *all = json_object();
    for (size_t i = 0; at(i); i++)
        document_set(&all, at(i)->name, json_string(at(i)->help));
    return all;
}

/* It asks the innermost folder that exists, since the rest is made when it is needed. */
static bool may_write(const struct disk_cache *cache)
{
    struct path path = folder_path_of(&cache->folder, "");
    char *folder = path.text;
    while (access(folder, F_OK) != 0 && errno == ENOENT)
        folder = dirname(folder);
    return cache->limit >= DISK_CACHE_LEAST_LIMIT && access(folder, W_OK | X_OK) == 0;
}

static json_t *gather_cache(const struct options *options)
{
    SCOPED(catalog) catalog = {0};
    json_t *facts =
        catalog_open(&catalog, NULL) == KILN_OK && catalog_read(&catalog, CATALOG_NAMES) == KILN_OK
            ? json_pack("{s:o, s:I, s:I, s:I, s:b}", "folder",
                        document_string(catalog.cache.folder.path), "entries",
                        (json_int_t)catalog.count, "bytes",
                        (json_int_t)catalog_disk_bytes(&catalog), "limit_bytes",
                        (json_int_t)catalog.cache.limit, "writable", may_write(&catalog.cache))
            : json_pack("{s:o}", "reason", document_string(kiln_last_error()));
    document_set(&facts, "memory_bytes",
                 json_integer(options->values[OPTION_MEMORY_CACHE_SIZE].number));
    return facts;
}

static const char *const quiet[] = {PROBE_OPTIONS, NULL};

static json_t *gather_gpu(void)
{
    kiln_device *gpu = NULL;
    const char *path = NULL;
    if (kiln_device_open("cuda", quiet, &gpu) != KILN_OK)
        return json_pack("{s:b, s:o}", "works", false, "reason",
                         document_string(kiln_last_error()));
    device_compiler(gpu, &path);
    json_t *facts = probe_compiler(gpu, "rtc=native");
    document_set(&facts, "path", document_string(path));
    document_set(&facts, "name", document_string(device_hardware(gpu)));
    kiln_device_close(gpu);
    return facts;
}

/* If the environment asks for a device that cannot be had, the default one stands in. */
static kiln_status open_device(json_t **problems, kiln_device **out)
{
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
    json_auto_t *cache = gather_cache(&options);
    options_free(&options);

    kiln_device *device = NULL;
    const char *path = NULL;
    int64_t threads = 0;
    TRY(open_device(&problems, &device));
    kiln_device_stat(device, "threads", &threads);
    if (device_compiler(device, &path) != KILN_OK)
        path = NULL;
    json_t *tcc = probe_compiler(device, "rtc=tcc");
    json_t *native = probe_compiler(device, "rtc=native");
    if (path)
        document_set(&native, "path", document_string(path));
    *out =
        json_pack("{s:s, s:s, s:I, s:o, s:o, s:O, s:o, s:o, s:O, s:o, s:O}", "version",
                  kiln_version(), "device", device_name(device), "threads", (json_int_t)threads,
                  "tcc", tcc, "native", native, "cache", cache, "devices", gather_named(backend_at),
                  "programs", gather_named(library_program_at), "options", option_facts,
                  "unknown_variables", gather_unknown_variables(), "problems", problems);
    kiln_device_close(device);
    document_set(out, "statistics", gather_named(statistic_at));
    document_set(out, "gpu", gather_gpu());
    return *out ? KILN_OK : FAIL_NO_MEMORY();
}

static void print_compiler(const char *tier, const char *name, const json_t *facts)
{
    const char *version = report_text_at(facts, "version");
    if (*report_text_at(facts, "reason"))
        display_print_line("%-9sunavailable: %s", tier, report_text_at(facts, "reason"));
    else
        display_print_line("%-9s%s%s%s, which built a test kernel in %s", tier, name,
                           *version ? ", " : "", version,
                           report_seconds(report_number_at(facts, "compile_seconds")).text);
}

static void print_cache(const json_t *facts)
{
    if (*report_text_at(facts, "reason"))
        display_print_line("cache    %s", report_text_at(facts, "reason"));
    else
        display_print_line("cache    %s: %s, %s of %s%s", report_text_at(facts, "folder"),
                           report_entries((uint64_t)report_number_at(facts, "entries")).text,
                           report_size(report_number_at(facts, "bytes")).text,
                           report_size(report_number_at(facts, "limit_bytes")).text,
                           json_is_true(json_object_get(facts, "writable")) ? "" : ", read-only");
    printf("         in memory, up to %s\n",
           report_size(report_number_at(facts, "memory_bytes")).text);
}

static void print_named(const char *title, const char *prefix, json_t *all)
{
    const char *name = NULL;
    const json_t *help = NULL;
    printf("\n%s:\n", title);
    json_object_foreach(all, name, help)
        printf("  %s%-*s %s\n", prefix, 18 - (int)strlen(prefix), name, json_string_value(help));
}

static void print_gpu(const json_t *gpu)
{
    struct text both = {0};
    text_format(&both, "%s with %s", report_text_at(gpu, "name"), report_text_at(gpu, "path"));
    print_compiler("gpu", text_string(&both), gpu);
    text_free(&both);
}

static void print_facts(const json_t *facts)
{
    json_t *options = json_object_get(facts, "options"), *item = NULL;
    const json_t *native = json_object_get(facts, "native");
    const json_int_t threads = json_integer_value(json_object_get(facts, "threads"));
    printf("version  %s\n", report_text_at(facts, "version"));
    printf("device   %s with %lld thread%s\n", report_text_at(facts, "device"), threads,
           threads == 1 ? "" : "s");
    print_compiler("tcc", "libtcc in this process", json_object_get(facts, "tcc"));
    print_compiler("native", report_text_at(native, "path"), native);
    print_gpu(json_object_get(facts, "gpu"));
    print_cache(json_object_get(facts, "cache"));
    print_named("Devices", "", json_object_get(facts, "devices"));
    print_named("Programs", "kiln:", json_object_get(facts, "programs"));
    print_named("Statistics (for kiln_device_stat)", "", json_object_get(facts, "statistics"));

    const char *key = NULL;
    puts("\nOptions (set by KILN_<KEY>, or by --option KEY=VALUE):");
    json_object_foreach(options, key, item) {
        const bool set = strcmp(report_text_at(item, "origin"), "default") != 0;
        display_print_line("  %-18s %-8s %-14s %s", key, report_text_at(item, "value"),
                           report_text_at(item, set ? "variable" : "origin"),
                           report_text_at(item, "help"));
    }
    size_t i = 0;
    json_array_foreach(json_object_get(facts, "unknown_variables"), i, item)
        printf("%s%s is set, but is none of Kiln's variables.\n", i ? "" : "\n",
               json_string_value(item));
}

static kiln_status info(struct request *request)
{
    TRY(request_expect_operand(request, NULL));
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
    .summary = "show the devices, compilers, cache, library programs, statistics and options",
    .synopsis = "[--json]",
    .details =
        "Shows what Kiln finds on this machine, and each option's value and origin. It builds a\n"
        "small kernel with each compiler. The status is 1 if a KILN_ variable has a bad value.\n",
    .examples = "  kiln info\n"
                "  KILN_CC=clang kiln info --json\n",
    .flags = FLAG(JSON),
    .run = info,
};
