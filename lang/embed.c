#include "lang/embed.h"

#include "lang/names.h"
#include "lang/read/snapshot.h"

#include <kiln/detail/abi.h>

/* Until this version the source held its headers. */
#define FIRST_WITH_HEADERS 2

struct clearing {
    const struct snapshot *snapshot;
    struct text *out;
};

static void clear_macros(struct job *job, void *context)
{
    const struct clearing *clearing = context;
    snapshot_clear_macros(job, clearing->snapshot, clearing->out);
}

static void put_string(struct text *out, const char *string)
{
    text_add_literal(out, string, strlen(string));
}

static void put_text(struct text *out, const char *text)
{
    text_add(out, "\"\"");
    for (const char *end = NULL; *text; text = end) {
        end = strchrnul(text, '\n');
        end += *end == '\n';
        text_add(out, "\n    ");
        text_add_literal(out, text, (size_t)(end - text));
    }
}

static void put_snapshot(struct text *out, const struct snapshot *snapshot)
{
    text_add(out, "static const char kiln_source_[] = ");
    put_text(out, snapshot->files[0]->text.data);
    text_add(out, ";\n\nstatic const struct kiln_header_ kiln_headers_[] = {\n");
    for (size_t i = 1; i < snapshot->file_count; i++) {
        text_add(out, "    {");
        put_string(out, snapshot->files[i]->path);
        text_add(out, ", ");
        put_text(out, snapshot->files[i]->text.data);
        text_add(out, "},\n");
    }
    text_add(out, "    {0, 0}};\n\nstatic const struct kiln_inclusion_ kiln_inclusions_[] = {\n");
    for (size_t i = 0; i < snapshot->inclusion_count; i++) {
        const struct inclusion *inclusion = snapshot->inclusions[i];
        if (!inclusion->found)
            continue;
        text_add(out, "    {");
        put_string(out, inclusion->name);
        text_format(out, ", %zu, %zu},\n", inclusion->from->number, inclusion->found->number);
    }
    text_add(out, "    {0, 0, 0}};\n\n");
}

/* With the headers of another version it is left out, and the source still serves. */
static void put_build(struct text *out, const struct lang_output *build)
{
    text_format(out, "#if KILN_ABI_VERSION_ == %d\n", KILN_ABI_VERSION_);
    for (char *const *name = string_list_array(&build->kernels); *name; name++) {
        text_add(out, "static kiln_entry_ kiln_entry_");
        name_mangle(*name, out);
        text_add(out, ";\n");
    }
    text_add(out, "static const struct kiln_built_ kiln_kernels_[] = {\n");
    for (char *const *name = string_list_array(&build->kernels); *name; name++) {
        text_add(out, "    {");
        put_string(out, *name);
        text_add(out, ", kiln_entry_");
        name_mangle(*name, out);
        text_add(out, "},\n");
    }
    text_add(out, "    {0, 0}};\n#else\n#define kiln_kernels_ 0\n#endif\n\n");
}

static void put_all(struct text *out, const struct snapshot *snapshot, const char *symbol,
                    char *const *options, const struct lang_output *build)
{
    for (char *const *option = options; *option; option++)
        text_add(out, strcmp(*option, "math=fast") == 0 ? "#define KILN_FAST_\n" : "");
    text_format(out, "%s#include <kiln/detail/embed.h>\n\n",
                build->foreign.status == KILN_OK ? "" : "#define KILN_AS_WRITTEN_\n");
    put_snapshot(out, snapshot);
    put_build(out, build);
    text_add(out, "static const char *const kiln_options_[] = {\n");
    for (; *options; options++) {
        text_add(out, "    ");
        put_string(out, *options);
        text_add(out, ",\n");
    }
    text_format(
        out,
        "    0};\n\nextern const struct kiln_embedded %s;\nconst struct kiln_embedded %s = {%d, ",
        symbol, symbol, KILN_ABI_VERSION_);
    put_string(out, snapshot->files[0]->path);
    text_format(
        out,
        ", kiln_source_, kiln_options_,\n    kiln_headers_, kiln_inclusions_, kiln_kernels_, "
        "kiln_is_strict_};\n\n#if KILN_ABI_VERSION_ == %d\n",
        KILN_ABI_VERSION_);
    text_append(out, build->text.data, build->text.length);
    text_add(out, "#endif\n");
}

kiln_status lang_embed(const struct lang_source *source, const kiln_declarations *expected,
                       const char *symbol, char *const *options, struct text *out)
{
    *out = (struct text){0};
    if (*symbol == '\0' || symbol[identifier_length(symbol)] != '\0')
        return FAIL(KILN_ERR_INVALID, "\"%s\" is not a C name", symbol);
    text_format(out,
                "/* Written by `kiln embed`: do not edit. Compile it as C, and declare it as\n"
                " *     extern const kiln_embedded %s; */\n",
                symbol);
    struct lang_output build;
    kiln_status status = lang_emit(
        source, &(struct lang_build){.tier = TIER_AHEAD, .expected = expected, .symbol = symbol},
        &build);
    /* The application's -D flags, such as -DNDEBUG, would reach this build and no other tier. */
    if (status == KILN_OK && build.foreign.status != KILN_OK)
        status = job_perform(source->snapshot->files[0]->path, clear_macros,
                             &(struct clearing){source->snapshot, out});
    if (status == KILN_OK)
        put_all(out, source->snapshot, symbol, options, &build);
    lang_output_free(&build);
    return status == KILN_OK ? text_check(out) : status;
}

kiln_status lang_unpack(const kiln_embedded *embedded, struct snapshot *out)
{
    TRY(snapshot_add_file(out, embedded->name, embedded->source));
    if (embedded->abi_version < FIRST_WITH_HEADERS)
        return KILN_OK;
    for (const struct kiln_header_ *header = embedded->headers; header->path; header++)
        TRY(snapshot_add_file(out, header->path, header->text));
    for (const struct kiln_inclusion_ *inclusion = embedded->inclusions; inclusion->name;
         inclusion++)
        TRY(snapshot_add_inclusion(out, out->files[inclusion->from], inclusion->name,
                                   out->files[inclusion->found]));
    return KILN_OK;
}
