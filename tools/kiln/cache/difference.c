#include "tools/kiln/cache/difference.h"

#include "base/cpu_features.h"
#include "lang/limits.h"
#include "tools/kiln/cache/catalog.h"

#include <stdarg.h>
#include <string.h>

struct findings {
    size_t count;
    json_t *phrases; /* null while they are only counted */
};

__attribute__((format(printf, 2, 3))) static void note(struct findings *findings,
                                                       const char *format, ...)
{
    findings->count++;
    if (!findings->phrases)
        return;
    va_list arguments;
    va_start(arguments, format);
    document_append(&findings->phrases, json_vsprintf(format, arguments));
    va_end(arguments);
}

static bool same_text(const json_t *before, const json_t *after, const char *key)
{
    return strcmp(report_text_at(before, key), report_text_at(after, key)) == 0;
}

static bool same_name(const char *left, const char *right)
{
    return strcmp(path_last_part(left), path_last_part(right)) == 0;
}

/* The file that includes the others comes first. */
static const char *main_path(const json_t *files)
{
    const char *path = json_object_iter_key(json_object_iter((json_t *)files));
    return path ? path : "";
}

bool difference_is_meaningful(const json_t *before, const json_t *after)
{
    const json_t *old = json_object_get(before, "files"), *now = json_object_get(after, "files");
    return json_equal(json_object_get(before, "kernel"), json_object_get(after, "kernel")) &&
           (same_name(report_text_at(before, "file"), report_text_at(after, "file")) ||
            json_equal(json_object_get(old, main_path(old)), json_object_get(now, main_path(now))));
}

/* A parameter that only one has came with a change of the source, which is named itself. */
static void compare_values(json_t *before, json_t *after, struct findings *findings)
{
    const char *name = NULL;
    const json_t *value = NULL;
    json_object_foreach(after, name, value) {
        const json_t *old = json_object_get(before, name);
        if (old && !json_equal(old, value))
            note(findings, "%s %s → %s", name, report_text(old), report_text(value));
    }
}

/* Removes the first of `files` with the same text or, without a `hash`, the same name. */
static bool take_file(json_t *files, const char *path, const json_t *hash)
{
    const char *other = NULL;
    const json_t *other_hash = NULL;
    json_object_foreach(files, other, other_hash)
        if (hash ? json_equal(hash, other_hash) : same_name(path, other))
            return json_object_del(files, other) == 0;
    return false;
}

/* Paths are not part of a key, so files are paired by their text first. */
static void compare_files(json_t *before, json_t *after, struct findings *findings)
{
    json_auto_t *old = json_copy(before);
    json_auto_t *now = json_object();
    const char *path = NULL;
    json_t *hash = NULL;
    json_object_foreach(after, path, hash)
        if (!take_file(old, path, hash))
            document_set(&now, path, json_incref(hash));
    json_object_foreach(now, path, hash)
        note(findings, "%s %s", path_last_part(path),
             take_file(old, path, NULL) ? "changed" : "is now included");
    json_object_foreach(old, path, hash)
        note(findings, "%s is no longer included", path_last_part(path));
}

static const char *find_define(const json_t *defines, const char *define)
{
    const size_t length = strcspn(define, "=");
    for (size_t i = 0; i < json_array_size(defines); i++) {
        const char *other = report_text(json_array_get(defines, i));
        if (strncmp(other, define, length) == 0 && other[length] == '=')
            return other + length + 1;
    }
    return NULL;
}

static void compare_defines(json_t *before, json_t *after, struct findings *findings)
{
    for (size_t i = 0; i < json_array_size(after); i++) {
        const char *define = report_text(json_array_get(after, i));
        const char *old = find_define(before, define), *now = find_define(after, define);
        if (!old || !now)
            note(findings, "define %s added", define);
        else if (strcmp(old, now) != 0)
            note(findings, "define %.*s %s → %s", (int)strcspn(define, "="), define, old, now);
    }
    for (size_t i = 0; i < json_array_size(before); i++)
        if (!find_define(after, report_text(json_array_get(before, i))))
            note(findings, "define %s removed", report_text(json_array_get(before, i)));
}

static void add_flags(const json_t *flags, struct text *out)
{
    for (size_t i = 0; i < json_array_size(flags); i++)
        text_format(out, "%s%s", i ? " " : "", report_text(json_array_get(flags, i)));
    text_add(out, json_array_size(flags) > 0 ? "" : "none");
}

static void compare_cflags(json_t *before, json_t *after, struct findings *findings)
{
    SCOPED(text) old = {0};
    SCOPED(text) now = {0};
    add_flags(before, &old);
    add_flags(after, &now);
    note(findings, "cflags %s → %s", text_string(&old), text_string(&now));
}

static void compare_math(json_t *before, json_t *after, struct findings *findings)
{
    note(findings, "math %s → %s", report_text(before), report_text(after));
}

/* A version is a name and numbers: "gcc 12.2.0". */
static void compare_compilers(json_t *before, json_t *after, struct findings *findings)
{
    const char *old = report_text_at(before, "version"), *now = report_text_at(after, "version");
    const size_t name = strcspn(old, " ");
    if (same_text(before, after, "id"))
        return;
    if (*old && *now && strcmp(old, now) != 0)
        note(findings, "%s → %s", old,
             old[name] && strncmp(old, now, name + 1) == 0 ? now + name + 1 : now);
    else if (!same_text(before, after, "path"))
        note(findings, "compiler %s → %s", report_text_at(before, "path"),
             report_text_at(after, "path"));
    else
        note(findings, "the compiler %s was changed", report_text_at(after, "path"));
}

static void compare_cpus(json_t *before, json_t *after, struct findings *findings)
{
    const char *old = report_text(before), *now = report_text(after);
    const int old_name = (int)strcspn(old, ":"), now_name = (int)strcspn(now, ":");
    if (old_name != now_name || strncmp(old, now, (size_t)old_name) != 0) {
        note(findings, "architecture %.*s → %.*s", old_name, old, now_name, now);
        return;
    }
    SCOPED(text) lost = {0};
    SCOPED(text) gained = {0};
    if (findings->phrases) {
        cpu_features_name_missing(now, old, " -", &lost);
        cpu_features_name_missing(old, now, " +", &gained);
    }
    note(findings, "CPU features changed%s%s%s", lost.data || gained.data ? ":" : "",
         text_string(&lost), text_string(&gained));
}

static void compare_kilns(json_t *before, json_t *after, struct findings *findings)
{
    if (!same_text(before, after, "version"))
        note(findings, "Kiln %s → %s", report_text_at(before, "version"),
             report_text_at(after, "version"));
    else if (!same_text(before, after, "id"))
        note(findings, "another build of Kiln %s", report_text_at(after, "version"));
}

static const struct {
    const char *name;
    void (*compare)(json_t *before, json_t *after, struct findings *findings);
} members[] = {{"values", compare_values},   {"files", compare_files},
               {"defines", compare_defines}, {"math", compare_math},
               {"cflags", compare_cflags},   {"compiler", compare_compilers},
               {"cpu", compare_cpus},        {"kiln", compare_kilns}};

/* One that is left out has its usual value, or is not known if that is 0. */
static void compare_numbers(const json_t *before, const json_t *after, struct findings *findings)
{
    static const struct {
        const char *name;
        double usual;
    } numbers[] = {{"abi", 0},
                   {"threads", BLOCK_USUAL_THREADS},
                   {"block_y", 1},
                   {"block_z", 1},
                   {"min_blocks", 0}};
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        const json_t *old = json_object_get(before, numbers[i].name),
                     *now = json_object_get(after, numbers[i].name);
        const double from = old ? json_number_value(old) : numbers[i].usual,
                     to = now ? json_number_value(now) : numbers[i].usual;
        if (from != to && ((old && now) || numbers[i].usual > 0))
            note(findings, "%s %.0f → %.0f", numbers[i].name, from, to);
    }
}

/* Of a CUDA kernel's arguments. */
static void note_baked(json_t *values, const json_t *others, const char *change,
                       struct findings *findings)
{
    const char *name = NULL;
    const json_t *value = NULL;
    json_object_foreach(values, name, value)
        if (!json_object_get(others, name))
            note(findings, "%s is %s baked", name, change);
}

static void compare(const json_t *before, const json_t *after, struct findings *findings)
{
    for (size_t i = 0; i < COUNT_OF(members); i++) {
        json_t *old = json_object_get(before, members[i].name);
        json_t *now = json_object_get(after, members[i].name);
        if (old && now && !json_equal(old, now))
            members[i].compare(old, now, findings);
    }
    compare_numbers(before, after, findings);
    if (!same_text(before, after, "installed") &&
        json_equal(json_object_get(before, "files"), json_object_get(after, "files")))
        note(findings, "an installed header changed");
    json_t *old = json_object_get(before, "values"), *now = json_object_get(after, "values");
    const bool baked = json_object_size(now) > 0;
    if (old && now && baked != (json_object_size(old) > 0) &&
        json_equal(json_object_get(before, "files"), json_object_get(after, "files")))
        note(findings, "bake %s", baked ? "off → on" : "on → off");
    if (old && now && findings->count == 0) {
        note_baked(old, now, "no longer", findings);
        note_baked(now, old, "now", findings);
    }
}

size_t difference_count(const json_t *before, const json_t *after)
{
    struct findings findings = {0};
    compare(before, after, &findings);
    return findings.count;
}

static void explain_silence(const json_t *before, const json_t *after, struct findings *findings)
{
    SCOPED(text) unknown = {0};
    for (size_t i = 0; i < COUNT_OF(members); i++)
        if (!json_object_get(before, members[i].name) || !json_object_get(after, members[i].name))
            text_add_item(&unknown, members[i].name);
    if (unknown.data)
        note(findings, "something in what was too long to note: %s", unknown.data);
    else if (!json_equal(json_object_get(before, "files"), json_object_get(after, "files")))
        note(findings, "its paths changed, and the source uses __FILE__");
    else
        note(findings, "the order or the places of its includes changed");
}

json_t *difference_describe(const json_t *before, const json_t *after)
{
    struct findings findings = {.phrases = json_array()};
    compare(before, after, &findings);
    if (findings.count == 0)
        explain_silence(before, after, &findings);
    return findings.phrases;
}
