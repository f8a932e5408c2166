#include "rtc/jit/embed.h"

#include "base/float_mode.h"
#include "rtc/jit/directives.h"

#include <math.h>
#include <string.h>

static void write_options(const char *key, const struct string_list *values, struct text *out)
{
    for (size_t i = 0; i < values->count; i++) {
        text_format(out, "    \"%s=\" ", key);
        text_add_literal(out, values->items[i], strlen(values->items[i]));
        text_add(out, ",\n");
    }
}

/* Whether the name is the compiler's, the C library's own or Kiln's. */
static bool is_reserved(const char *name, size_t length)
{
    return (name[0] == '_' && (name[1] == '_' || (name[1] >= 'A' && name[1] <= 'Z'))) ||
           starts_with(name, "KILN_") || (length == 7 && strncmp(name, "defined", 7) == 0);
}

/* The application's -D flags, such as -DNDEBUG, would reach this build and no other tier. So every
 * name that the source's directives could test is cleared, before the headers define theirs. */
static void clear_macros(const struct source *source, struct text *out)
{
    struct text text = {0};
    source_write(source, &text);
    out->failed |= text.failed;
    bool in_directive = false;
    for (const char *at = text_string(&text), *end; *at; at = end + (*end == '\n')) {
        end = strchrnul(at, '\n');
        at += strspn(at, " \t");
        if (!in_directive && *at == '#' && !starts_with(at, "#line ")) {
            in_directive = true;
            at += 1 + strspn(at + 1, " \t");
            at += identifier_length(at);
        }
        for (size_t length = 0; in_directive && at < end; at += MAX(length, 1)) {
            length = identifier_length(at);
            if (length > 0 && !is_reserved(at, length))
                text_format(out, "#undef %.*s\n", (int)length, at);
        }
        in_directive = in_directive && end[-1] == '\\';
    }
    text_free(&text);
}

kiln_status embed_write(const struct source *source, const char *symbol, struct text *out)
{
    const struct source_options *options = &source->options;
    if (*symbol == '\0' || symbol[identifier_length(symbol)] != '\0')
        return FAIL(KILN_ERR_INVALID, "\"%s\" is not a C name", symbol);
    *out = (struct text){0};
    text_format(out,
                "/* Written by `kiln embed`: do not edit. Compile it as C, and declare it as\n"
                " *     extern const kiln_embedded %s; */\n",
                symbol);
    clear_macros(source, out);
    text_format(out, "%s#include <kiln/detail/embed.h>\n\nstatic const char kiln_source_[] =",
                options->fast_math ? "#define KILN_FAST_\n" : "");
    for (const char *line = source->snapshot.data; *line;) {
        const char *end = strchrnul(line, '\n');
        end += *end == '\n';
        text_add(out, "\n    ");
        text_add_literal(out, line, (size_t)(end - line));
        line = end;
    }
    text_format(out, ";\n\nKILN_EMBEDDED_(%s, ", symbol);
    text_add_literal(out, source->name, strlen(source->name));
    text_format(out, ", kiln_source_,\n    \"math=%s\",\n", options->fast_math ? "fast" : "strict");
    write_options("define", &options->defines, out);
    write_options("cflag", &options->cflags, out);
    write_options("bounds", &options->bounds, out);
    text_add(out, "    0)\n\n");
    source_write(source, out);
    return text_check(out);
}

static bool computes_strictly(const kiln_embedded *embedded)
{
    static const double probe[] = {1 + 0x1p-30, 1 - 0x1p-30, -1, 0x1p60, NAN};
    femode_t mode;
    float_mode_enter(&mode);
    const bool strict = embedded->is_strict(probe);
    float_mode_leave(&mode);
    return strict;
}

static struct embedded_build judge(const kiln_embedded *embedded,
                                   const struct source_options *built,
                                   const struct source_options *wanted)
{
    const char *absence = NULL;
    if (embedded->abi_version != KILN_ABI_VERSION_)
        absence = "its ahead-of-time build was compiled with the headers of another version";
    else if (!source_options_agree(built, wanted))
        absence = "its ahead-of-time build has other defines or another `math`";
    else if (!built->fast_math && !computes_strictly(embedded))
        absence = "its ahead-of-time build was compiled with flags that change floating-point "
                  "results, such as -ffast-math or -ffp-contract=fast";
    return (struct embedded_build){absence ? NULL : *embedded->records, absence};
}

kiln_status embed_open(const kiln_embedded *embedded, const char *const *given,
                       struct source *source, struct embedded_build *build)
{
    TRY(source_options_add(&source->options, embedded->options));
    TRY(source_options_add(&source->options, given));
    source->name = strdup(embedded->name);
    if (!source->name)
        return FAIL_NO_MEMORY();
    text_add(&source->snapshot, embedded->source);
    TRY(text_check(&source->snapshot));

    struct source_options built = {0};
    const kiln_status status = source_options_add(&built, embedded->options);
    if (status == KILN_OK)
        *build = judge(embedded, &built, &source->options);
    source_options_free(&built);
    return status;
}
