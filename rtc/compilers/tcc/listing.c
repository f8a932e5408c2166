#include "rtc/compilers/tcc/listing.h"

#include "base/error.h"
#include "rtc/compilers/tcc/sandbox.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MAX_LISTING_BYTES (64 * MIB)

/* Room for over 1,000 nested macro calls, links of a macro chain, or parentheses in an #if. */
#define PREPROCESSOR_STACK_BYTES MIB

#define BLANKS " \t"
#define EMPTY_HEADER "stdbool.h"
#define BUILTIN_PREFIX "__builtin_"

enum line_state { LINE_EMPTY, LINE_CODE, LINE_HASH, LINE_PRAGMA, LINE_DROPPED };

struct writer {
    const char *source;
    struct text body;
    struct tcc_imports *imports;
    enum line_state line;
    bool after_pragma_operator;
};

static bool equals(const char *a, const char *b)
{
    return a[0] == b[0] && strcmp(a, b) == 0;
}

/* libtcc itself would write `a &ADDRESS` as `a &&x`. */
static void write_token(struct writer *writer, const char *token)
{
    if (writer->body.length > MAX_LISTING_BYTES)
        tcc_sandbox_refuse(KILN_ERR_INVALID, "the source is too large: it expands to over %zu MiB",
                           MAX_LISTING_BYTES / MIB);
    if (writer->line == LINE_EMPTY)
        text_append(&writer->body, " ", 1);
    writer->line = LINE_CODE;
    text_append(&writer->body, token, strlen(token) + 1);
    if (!writer->body.failed)
        writer->body.data[writer->body.length - 1] = ' ';
}

/* ---- Tokens that libtcc would get wrong ---- */

/* libtcc keeps 64 bits of a hexadecimal significand, and rounds them up to three times. */
static void write_hexadecimal_float(struct writer *writer, const char *token)
{
    char *suffix;
    double value = strtod(token, &suffix);
    if (tolower(*suffix) == 'f')
        value = strtof(token, NULL);
    char exact[48];
    if (isinf(value))
        snprintf(exact, sizeof exact, "1e999%.4s", suffix);
    else
        snprintf(exact, sizeof exact, "%a%.4s", value, suffix);
    write_token(writer, exact);
}

/* libtcc folds no arithmetic on infinity, so -INFINITY could not be a parameter's default. */
static void write_infinity(struct writer *writer, const char *token, const char *negative)
{
    struct text *body = &writer->body;
    char *tail = body->length >= 5 ? body->data + body->length - 5 : NULL;
    const bool negated =
        tail && strcmp(tail + 2, " - ") == 0 && tail[0] == ' ' && strchr("=,({?:", tail[1]);
    if (negated)
        tail[3] = ' ';
    write_token(writer, negated ? negative : token);
}

static void write_word(struct writer *writer, const char *word)
{
    /* libtcc compiles an inline function at the end, if at all, and miscounts its lines. */
    if (equals(word, "inline") || equals(word, "__inline") || equals(word, "__inline__"))
        return;
    if (equals(word, "__inf__")) {
        write_infinity(writer, word, "( - 1e38f * 1e38f )");
        return;
    }
    if (equals(word, "kiln_pragma_")) {
        writer->after_pragma_operator = true;
        return;
    }

    const size_t prefix = strlen(BUILTIN_PREFIX);
    if (!tcc_imports_add(writer->imports, word) && word[0] == '_' &&
        strncmp(word, BUILTIN_PREFIX, prefix) == 0 &&
        tcc_imports_add(writer->imports, word + prefix))
        word += prefix;
    write_token(writer, word);
}

static void skip_pragma_operator(struct writer *writer, const char *text)
{
    writer->after_pragma_operator = false;
    if (strstr(text, "pack") || strstr(text, "_macro"))
        tcc_sandbox_refuse(KILN_ERR_COMPILE, "libtcc does not support _Pragma(%s)", text);
}

static void write_code(struct writer *writer, const char *token)
{
    if (writer->after_pragma_operator)
        skip_pragma_operator(writer, token);
    else if ((token[0] >= 'a' && token[0] <= 'z') || token[0] == '_')
        write_word(writer, token);
    else if (token[0] == '0' && tolower(token[1]) == 'x' && strpbrk(token, "pP"))
        write_hexadecimal_float(writer, token);
    else if (equals(token, "1e999"))
        write_infinity(writer, token, "( - 1e308 * 1e308 )");
    else
        write_token(writer, token);
}

/* ---- Lines ---- */

static void end_line(struct writer *writer)
{
    text_append(&writer->body, "\n", 1);
    writer->line = LINE_EMPTY;
}

/* Pragmas are hints, apart from `pack`; and libtcc takes `comment` as options or libraries. */
static void take_token(void *context, const char *token)
{
    struct writer *writer = context;
    if (token[0] == '\n') {
        end_line(writer);
    } else if ((token[0] == '"' || token[0] == '\'' || token[0] == 'L') && strchr(token, '\n')) {
        tcc_sandbox_refuse(KILN_ERR_COMPILE, "missing terminating %c character: %.*s",
                           token[token[0] == 'L'], (int)strcspn(token, "\r\n"), token);
    } else if (writer->line == LINE_EMPTY && equals(token, "#")) {
        writer->line = LINE_HASH;
    } else if (writer->line == LINE_HASH) {
        if (!equals(token, "pragma"))
            tcc_sandbox_refuse(KILN_ERR_COMPILE, "stray '#' before '%s'", token);
        writer->line = LINE_PRAGMA;
    } else if (writer->line == LINE_PRAGMA) {
        writer->line = equals(token, "pack") ? LINE_CODE : LINE_DROPPED;
        if (writer->line == LINE_CODE)
            text_add(&writer->body, "#pragma pack ");
    } else if (writer->line != LINE_DROPPED) {
        write_code(writer, token);
    }
}

static void take_place(void *context, int line, const char *file)
{
    struct writer *writer = context;
    if (writer->line != LINE_EMPTY)
        end_line(writer);
    text_format(&writer->body, "# %d ", line);
    text_add_literal(&writer->body, file, strlen(file));
    end_line(writer);
}

/* The operands of a line that is `#line 1` or `# 1`, with or without a file; else null. */
static const char *find_line_operands(const char *line)
{
    line += strspn(line, BLANKS);
    if (*line++ != '#')
        return NULL;
    line += strspn(line, BLANKS);
    if (starts_with(line, "line") && isblank((unsigned char)line[4]))
        return line + 4 + strspn(line + 4, BLANKS);
    return isdigit((unsigned char)*line) ? line : NULL;
}

/* libtcc marks a #line in its output only if it leaps forward, but it always marks the return from
 * a header. So an empty one follows each, on a line that the directive allows for. And libtcc
 * crashes if a macro gives the file's name. */
static void add_line_directive(struct text *source, const char *operands, const char *end)
{
    char *rest = (char *)operands;
    const long number = isdigit((unsigned char)*rest) ? strtol(operands, &rest, 10) : -1;
    rest += strspn(rest, BLANKS);
    if (number < 0 || (rest < end && *rest != '"' && *rest != '/'))
        text_format(source, "#error libtcc takes only literals in #line %.*s",
                    (int)(end - operands), operands);
    else if (number > 0 && (rest == end || end[-1] == '"'))
        text_format(source, "#line %ld %.*s\n#include <" EMPTY_HEADER ">", number - 1,
                    (int)(end - rest), rest);
    else
        text_format(source, "#line %.*s", (int)(end - operands), operands);
}

static void add_unit(struct text *source, const char *unit)
{
    const char *copied = unit;
    bool continued = false;
    for (const char *line = unit; *line;) {
        const char *end = strchrnul(line, '\n');
        const char *operands = continued ? NULL : find_line_operands(line);
        if (operands) {
            text_append(source, copied, (size_t)(line - copied));
            add_line_directive(source, operands, end);
            copied = end;
        }
        continued = end > line && end[-1] == '\\';
        line = end + (*end == '\n');
    }
    text_add(source, copied);
}

static void preprocess(TCCState *state, void *context)
{
    const struct writer *writer = context;
    tcc_compile_string(state, writer->source);
}

static void declare_imports(struct tcc_listing *listing)
{
    text_add(&listing->text, "# 1 \"<library>\"\n");
    for (size_t i = 0; i < listing->imports.count; i++) {
        const struct tcc_function *function = &tcc_functions[listing->imports.members[i]];
        if (function->result)
            text_format(&listing->text, "%s %s%s;\n", function->result, function->name,
                        function->parameters);
    }
}

kiln_status tcc_listing_make(const char *unit, struct tcc_listing *listing)
{
    struct text source = {0};
    text_add(&source, tcc_library_prelude());
    add_unit(&source, unit);
    TRY(text_check(&source));

    struct writer writer = {.source = source.data, .imports = &listing->imports};
    const struct tcc_job job = {.output_type = TCC_OUTPUT_PREPROCESS,
                                .stack_bytes = PREPROCESSOR_STACK_BYTES,
                                .run = preprocess,
                                .context = &writer,
                                .find_header = tcc_library_header,
                                .take_token = take_token,
                                .take_place = take_place};
    kiln_status status = tcc_sandbox_run(&job);
    text_free(&source);
    if (status == KILN_OK)
        status = text_check(&writer.body);
    if (status == KILN_OK) {
        declare_imports(listing);
        text_append(&listing->text, writer.body.data, writer.body.length);
        status = text_check(&listing->text);
    }
    text_free(&writer.body);
    return status;
}

void tcc_listing_locate(const struct tcc_listing *listing, const char *name, struct text *place)
{
    const size_t length = strlen(name);
    const char *file = NULL;
    long line = 0;
    for (const char *c = listing->text.data; *c; c++) {
        if (c[0] == '#' && c[1] == ' ' && (!file || c[-1] == '\n')) {
            line = strtol(c + 1, NULL, 10) - 1;
            file = strchr(c, '"');
            c = strchr(c, '\n') - 1;
        } else if (c[0] == '\n') {
            line++;
        } else if (file && c[0] == ' ' && strncmp(c + 1, name, length) == 0 &&
                   c[length + 1] == ' ') {
            text_add_unquoted(place, file);
            text_format(place, ":%ld: ", line);
            return;
        }
    }
}
