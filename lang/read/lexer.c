#include "lang/read/lexer.h"

#include "lang/diagnostic.h"

#include <stdio.h>

struct lexer lexer_start(struct job *job, const struct origin *origin)
{
    return (struct lexer){job, origin, origin->file->text.data, 1, true, false};
}

const struct origin *origin_of_text(struct job *job, const char *path, const char *text)
{
    const struct source_file *file =
        NEW(job, struct source_file, .path = (char *)path, .text.data = (char *)text);
    return NEW(job, struct origin, .file = file, .path = path, .is_kilns = true);
}

static struct place place_of(const struct lexer *lexer)
{
    return (struct place){lexer->origin, (uint32_t)(lexer->at - lexer->origin->file->text.data),
                          lexer->line};
}

static void skip_block_comment(struct lexer *lexer)
{
    const char *end = strstr(lexer->at + 2, "*/");
    if (!end)
        report_error(lexer->job, place_of(lexer), "unterminated comment");
    end = end ? end + 2 : strchr(lexer->at, '\0');
    for (const char *at = lexer->at; (at = memchr(at, '\n', (size_t)(end - at))); at++)
        lexer->line++;
    lexer->at = end;
}

static void skip_line_comment(struct lexer *lexer)
{
    for (; *(lexer->at = strchrnul(lexer->at, '\n')) && lexer->at[-1] == '\\'; lexer->at++)
        lexer->line++;
}

/* Returns whether there was any. */
static bool skip_space(struct lexer *lexer)
{
    for (const char *start = lexer->at;;) {
        const char *at = lexer->at;
        if (*at == ' ' || *at == '\t' || *at == '\f' || *at == '\v' || *at == '\r') {
            lexer->at++;
        } else if (*at == '\n' && !lexer->in_directive) {
            lexer->at_line_start = true;
            lexer->line++;
            lexer->at++;
        } else if (*at == '\\' && (at[1] == '\n' || !at[1])) {
            lexer->line++;
            lexer->at += 1 + (at[1] == '\n');
        } else if (*at == '/' && at[1] == '*') {
            skip_block_comment(lexer);
        } else if (*at == '/' && at[1] == '/') {
            skip_line_comment(lexer);
        } else {
            return at != start;
        }
    }
}

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

/* The length of a space, dash or quote as word processors write it, or 0. */
static int typographic_length(const char *at)
{
    if (starts_with(at, "\xc2\xa0"))
        return 2;
    const bool is_punctuation = at[0] == '\xe2' && (at[1] == '\x80' || at[1] == '\x81') && at[2];
    return is_punctuation || starts_with(at, "\xe2\x88\x92") || starts_with(at, "\xef\xbb\xbf") ? 3
                                                                                                : 0;
}

static bool is_usual_in_name(char c)
{
    return (unsigned char)((c | 0x20) - 'a') < 26 || c == '_' || is_digit(c);
}

static inline bool is_in_name(const char *at)
{
    return is_usual_in_name(*at) || *at == '$' || (*at == '\\' && (at[1] | 0x20) == 'u') ||
           (*at & 0x80 && !typographic_length(at));
}

static const char *end_of_number(const char *at)
{
    for (at++; is_in_name(at) || *at == '.' || (*at == '\'' && is_usual_in_name(at[1])) ||
               ((*at == '+' || *at == '-') && strchr("eEpP", at[-1]));)
        at++;
    return at;
}

/* Null if the line ends first. */
static const char *end_of_quote(struct lexer *lexer, const char *at)
{
    uint32_t lines = 0;
    for (const char quote = *at++; *at != quote; at++) {
        if (*at == '\n' || !*at)
            return NULL;
        if (*at == '\\' && at[1])
            lines += *++at == '\n';
    }
    lexer->line += lines;
    return at + 1;
}

/* C++'s R"mark(text)mark", from its quote. Null if it is none. */
static const char *end_of_raw_string(struct lexer *lexer, const char *quote)
{
    char closing[20];
    const size_t length = strcspn(quote + 1, "( \"\n");
    if (length > 16 || quote[1 + length] != '(')
        return NULL;
    snprintf(closing, sizeof closing, ")%.*s\"", (int)length, quote + 1);
    const char *end = strstr(quote, closing);
    end = end ? end + length + 2 : strchr(quote, '\0');
    for (; quote < end; quote++)
        lexer->line += *quote == '\n';
    return end;
}

static int read_punctuator(const char *at, const char **end)
{
    static const char digraphs[][4] = {"<:[", ":>]", "<%{", "%>}", "%:#"};
    const int first = (unsigned char)at[0], second = (unsigned char)at[1];
    *end = at + 1;
    if (first == '(' || first == ')' || first == ',' || first == ';')
        return first;
    if (!strchr("[](){}.&*+-~!/%<>^|?:;=,#", first)) {
        *end = at + MAX(1, typographic_length(at));
        return TOKEN_STRAY;
    }
    if (second == first && (first == '.' ? at[2] == '.' : strchr("<>", first) && at[2] == '=')) {
        *end = at + 3;
        return TRIPLE(first, second, at[2]);
    }
    *end = at + 2;
    if ((second == '=' && strchr("*/%+-&^|<>=!", first)) || (first == '-' && second == '>') ||
        (second == first && strchr("+-<>&|#", first)))
        return PAIR(first, second);
    for (size_t i = 0; i < COUNT_OF(digraphs); i++)
        if (first == digraphs[i][0] && second == digraphs[i][1])
            return digraphs[i][2];
    *end = at + 1;
    return first;
}

static int read_token(struct lexer *lexer, const char *at, const char **end)
{
    if (is_digit(*at) || (*at == '.' && is_digit(at[1]))) {
        *end = end_of_number(at);
        return TOKEN_NUMBER;
    }
    if (at[0] == 'R' && at[1] == '"' && lexer->job->is_cuda &&
        (*end = end_of_raw_string(lexer, at + 1)))
        return TOKEN_RAW_STRING;
    const char *quote = at + (starts_with(at, "u8\"") ? 2 : *at == 'L' || *at == 'u' || *at == 'U');
    if (*quote == '"' || *quote == '\'') {
        *end = end_of_quote(lexer, quote);
        if (*end)
            return *quote == '"' ? TOKEN_STRING : TOKEN_CHARACTER;
        *end = strchrnul(at, '\n');
        return TOKEN_STRAY;
    }
    if (!is_in_name(at))
        return read_punctuator(at, end);
    while (is_in_name(at))
        at++;
    *end = at;
    return TOKEN_NAME;
}

void lexer_next(struct lexer *lexer, struct token *token)
{
    const bool follows_space = skip_space(lexer);
    *token = (struct token){.follows_space = follows_space,
                            .starts_line = lexer->at_line_start,
                            .text = lexer->at,
                            .place = place_of(lexer)};
    if (!*lexer->at || *lexer->at == '\n')
        return;
    lexer->at_line_start = false;
    token->kind = read_token(lexer, token->text, &lexer->at) & 0x7fffff;
    token->length = (uint32_t)(lexer->at - token->text);
    if (token->kind == TOKEN_NAME)
        token->name = job_name(lexer->job, token->text, token->length);
}

void lexer_rest_of_line(struct lexer *lexer, token_list *out)
{
    struct token token;
    out->count = 0;
    lexer->in_directive = true;
    for (lexer_next(lexer, &token); token.kind != TOKEN_END; lexer_next(lexer, &token))
        LIST_ADD(lexer->job, out, token);
    lexer->in_directive = false;
}

char *tokens_spell(struct job *job, const struct token *tokens, size_t count)
{
    size_t bytes = 1;
    for (size_t i = 0; i < count; i++)
        bytes += tokens[i].length + 1;
    char *text = job_allocate(job, bytes), *out = text;
    for (size_t i = 0; i < count; i++) {
        if (i > 0 && tokens[i].follows_space)
            *out++ = ' ';
        out = mempcpy(out, tokens[i].text, tokens[i].length);
    }
    return text;
}

char *tokens_header_name(struct job *job, const struct token *tokens, size_t count, size_t *used)
{
    *used = 1;
    if (count > 0 && tokens->kind == TOKEN_STRING && tokens->text[0] == '"' && tokens->length > 2)
        return job_format(job, "%.*s", (int)tokens->length - 1, tokens->text);
    if (count == 0 || tokens->kind != '<')
        return NULL;
    while (*used < count && tokens[*used].kind != '>')
        ++*used;
    return *used > 1 && *used < count ? tokens_spell(job, tokens, (*used)++) : NULL;
}
