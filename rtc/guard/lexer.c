/* Splits libtcc's preprocessed text into tokens, and follows `#pragma pack`. */
#include "base/common.h"
#include "base/text.h"
#include "rtc/guard/parser.h"

#include <stdlib.h>
#include <string.h>

#define PACK_START "#pragmapack("

struct lexer {
    struct parser *parser;
    const char *end;
    size_t capacity;
    struct name **names;
    size_t name_mask;
    uint32_t open[NESTING_LIMIT]; /* the brackets that are not yet closed */
    int open_count;
    uint8_t packs[8];
    size_t pack_depth;
};

/* The spellings of each, with spaces between. */
static const char *const keywords[] = {
    [TOKEN_VOID] = "void",
    [TOKEN_BOOL] = "_Bool",
    [TOKEN_CHAR] = "char",
    [TOKEN_SHORT] = "short",
    [TOKEN_INT] = "int",
    [TOKEN_LONG] = "long",
    [TOKEN_FLOAT] = "float",
    [TOKEN_DOUBLE] = "double",
    [TOKEN_SIGNED] = "signed __signed __signed__",
    [TOKEN_UNSIGNED] = "unsigned",
    [TOKEN_STRUCT] = "struct",
    [TOKEN_UNION] = "union",
    [TOKEN_ENUM] = "enum",
    [TOKEN_TYPEOF] = "typeof __typeof __typeof__",
    [TOKEN_CONST] = "const __const __const__",
    [TOKEN_VOLATILE] = "volatile __volatile __volatile__",
    [TOKEN_RESTRICT] = "restrict __restrict __restrict__",
    [TOKEN_TYPEDEF] = "typedef",
    [TOKEN_EXTERN] = "extern",
    [TOKEN_STATIC] = "static",
    [TOKEN_HINT] = "auto register inline __inline __inline__",
    [TOKEN_ALIGNAS] = "_Alignas",
    [TOKEN_ATTRIBUTE] = "__attribute __attribute__",
    [TOKEN_IF] = "if",
    [TOKEN_ELSE] = "else",
    [TOKEN_WHILE] = "while",
    [TOKEN_DO] = "do",
    [TOKEN_FOR] = "for",
    [TOKEN_SWITCH] = "switch",
    [TOKEN_CASE] = "case",
    [TOKEN_DEFAULT] = "default",
    [TOKEN_LEAVE] = "break continue",
    [TOKEN_GOTO] = "goto",
    [TOKEN_RETURN] = "return",
    [TOKEN_SIZEOF] = "sizeof",
    [TOKEN_ALIGNOF] = "_Alignof __alignof __alignof__",
    [TOKEN_GENERIC] = "_Generic",
    [TOKEN_STATIC_ASSERT] = "_Static_assert",
    [TOKEN_FUNCTION_NAME] = "__func__ __FUNCTION__",
    [TOKEN_INFINITY] = "__inf__",
    [TOKEN_NAN] = "__nan__ __snan__",
    [TOKEN_EXPECT] = "__builtin_expect",
    [TOKEN_CHOOSE] = "__builtin_choose_expr",
    [TOKEN_COMPATIBLE] = "__builtin_types_compatible_p",
    [TOKEN_EXTENSION] = "__extension__",
    [TOKEN_FOREIGN] = ("asm __asm __asm__ _Complex __complex__ __int128 _Atomic _Thread_local "
                       "__thread _Noreturn __label__ __auto_type __builtin_constant_p "
                       "__builtin_va_list __builtin_frame_address __builtin_return_address "
                       "__builtin_alloca"),
};

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static bool is_name_part(char c)
{
    static const bool parts[UINT8_MAX + 1] = {['$'] = true,         ['0' ... '9'] = true,
                                              ['A' ... 'Z'] = true, ['_'] = true,
                                              ['a' ... 'z'] = true, [0x80 ... UINT8_MAX] = true};
    return parts[(uint8_t)c];
}

static inline struct name *lexer_read_name(struct lexer *lexer, const char *start, const char *end)
{
    const char *at = start;
    uint64_t hash = 0;
    do
        hash = hash * 33 + (uint8_t)*at++;
    while (at < end && is_name_part(*at));
    const uint32_t length = (uint32_t)(at - start);
    struct name **bucket =
        &lexer->names[hash * UINT64_C(0x9e3779b97f4a7c15) >> 32 & lexer->name_mask];
    for (struct name *name = *bucket; name; name = name->next)
        if (name->length == length && memcmp(name->text, start, length) == 0)
            return name;
    struct name *name = NEW(lexer->parser, struct name);
    *name = (struct name){.next = *bucket, .text = start, .length = length, .kind = TOKEN_NAME};
    return *bucket = name;
}

static void lexer_add_keywords(struct lexer *lexer)
{
    for (size_t kind = TOKEN_VOID; kind < COUNT_OF(keywords); kind++) {
        const char *end = strchr(keywords[kind], 0);
        for (const char *word = keywords[kind];; word++) {
            struct name *name = lexer_read_name(lexer, word, end);
            name->kind = (uint8_t)kind;
            word += name->length;
            if (word == end)
                break;
        }
    }
}

/* `words` follows the bracket, and has no spaces. False for a form that libtcc does not have. */
static bool lexer_set_pack(struct lexer *lexer, const char *words)
{
    if (strcmp(words, "pop)") == 0 && lexer->pack_depth > 0) {
        lexer->pack_depth--;
        return true;
    }
    if (starts_with(words, "push,") && lexer->pack_depth + 1 < COUNT_OF(lexer->packs)) {
        lexer->pack_depth++;
        words += strlen("push,");
    }
    char *rest;
    const unsigned long pack = strtoul(words, &rest, 10);
    if (*rest != ')' || pack > 16 || !powerof2(pack))
        return false;
    lexer->packs[lexer->pack_depth] = (uint8_t)pack;
    return true;
}

/* Returns the end of the line. */
static const char *lexer_read_directive(struct lexer *lexer, const struct token *hash)
{
    const char *at = lexer->parser->text + hash->offset;
    char line[32] = {0};
    for (size_t length = 0; at < lexer->end && *at != '\n'; at++)
        if (*at != ' ' && *at != '\t' && length + 1 < sizeof line)
            line[length++] = *at;
    if (starts_with(line, PACK_START) && !lexer_set_pack(lexer, line + strlen(PACK_START)))
        parser_refuse(lexer->parser, hash, "the tcc tier does not take this form of #pragma pack");
    return at;
}

static const char *number_end(const char *at, const char *end)
{
    for (at++; at < end; at++) {
        const bool follows_exponent = (at[-1] | 32) == 'e' || (at[-1] | 32) == 'p';
        if (!is_name_part(*at) && *at != '.' && !(follows_exponent && (*at == '+' || *at == '-')))
            break;
    }
    return at;
}

static const char *read_quoted(struct token *token, const char *start, const char *end)
{
    const char *at = start + 1;
    while (at < end && *at != *start)
        at += *at == '\\' && at + 1 < end ? 2 : 1;
    if (at == end) {
        token->kind = TOKEN_STRAY;
        return end;
    }
    token->kind = *start == '"' ? TOKEN_STRING : TOKEN_CHARACTER;
    token->length = (uint32_t)(at + 1 - start);
    return at + 1;
}

static int pair_kind(char first, char second)
{
    switch (first) {
    case '-':
        return second == '>' ? TOKEN_ARROW : second == '-' ? TOKEN_STEP : 0;
    case '+':
        return second == '+' ? TOKEN_STEP : 0;
    case '<':
        return second == '<' ? TOKEN_SHIFT_LEFT : second == '=' ? TOKEN_AT_MOST : 0;
    case '>':
        return second == '>' ? TOKEN_SHIFT_RIGHT : second == '=' ? TOKEN_AT_LEAST : 0;
    case '=':
        return second == '=' ? TOKEN_EQUAL : 0;
    case '!':
        return second == '=' ? TOKEN_UNEQUAL : 0;
    case '&':
        return second == '&' ? TOKEN_AND : 0;
    case '|':
        return second == '|' ? TOKEN_OR : 0;
    default:
        return 0;
    }
}

static const char *read_operator(struct token *token, const char *at, const char *end)
{
    const int pair = at + 1 < end ? pair_kind(at[0], at[1]) : 0;
    if (*at == '.' && end - at >= 3 && memcmp(at, "...", 3) == 0) {
        token->kind = TOKEN_ELLIPSIS;
        return at + 3;
    }
    token->kind = pair ? (uint8_t)pair : *at ? (uint8_t)*at : TOKEN_STRAY;
    at += pair ? 2 : 1;
    if (at < end && *at == '=' &&
        (pair == TOKEN_SHIFT_LEFT || pair == TOKEN_SHIFT_RIGHT ||
         strchr("+-*/%&|^", token->kind))) {
        token->operation = token->kind;
        token->kind = TOKEN_UPDATE;
        at++;
    }
    return at;
}

static void lexer_match_bracket(struct lexer *lexer, struct token *token)
{
    struct parser *parser = lexer->parser;
    const uint32_t index = (uint32_t)parser->token_count;
    if (token->kind == '(' || token->kind == '[' || token->kind == '{') {
        if (lexer->open_count == NESTING_LIMIT) {
            parser->at = token;
            parser_stop_nesting(parser);
        }
        lexer->open[lexer->open_count++] = index;
    } else if (lexer->open_count > 0) {
        const uint32_t partner = lexer->open[--lexer->open_count];
        if (token->kind == parser->tokens[partner].kind + (token->kind == ')' ? 1 : 2))
            parser->tokens[partner].span = index - partner;
    }
}

/* Returns where the token ends. It leaves the kind TOKEN_END if there is nothing to keep. */
static const char *lexer_read_token(struct lexer *lexer, struct token *token, const char *at)
{
    const char *end = lexer->end;
    if (is_digit(*at) || (*at == '.' && at + 1 < end && is_digit(at[1]))) {
        token->kind = TOKEN_NUMBER;
        token->length = (uint32_t)(number_end(at, end) - at);
        return at + token->length;
    }
    if (is_name_part(*at)) {
        token->name = lexer_read_name(lexer, at, end);
        token->kind = token->name->kind == TOKEN_EXTENSION ? TOKEN_END : token->name->kind;
        return at + token->name->length;
    }
    switch (*at) {
    case '(':
    case ')':
    case '[':
    case ']':
    case '{':
    case '}':
        token->kind = (uint8_t)*at;
        lexer_match_bracket(lexer, token);
        return at + 1;
    case ',':
    case ';':
        token->kind = (uint8_t)*at;
        return at + 1;
    case '"':
    case '\'':
        return read_quoted(token, at, end);
    case '#':
        return lexer_read_directive(lexer, token);
    default:
        return read_operator(token, at, end);
    }
}

static void lexer_grow(struct lexer *lexer)
{
    struct parser *parser = lexer->parser;
    lexer->capacity = MAX(2 * lexer->capacity, parser->length / 4 + 2);
    struct token *tokens = reallocarray(parser->tokens, lexer->capacity, sizeof *tokens);
    if (!tokens)
        parser_stop(parser, STOP_NO_MEMORY, "out of memory");
    parser->tokens = tokens;
}

static inline struct token *lexer_start_token(struct lexer *lexer, const char *at)
{
    struct parser *parser = lexer->parser;
    if (parser->token_count == lexer->capacity)
        lexer_grow(lexer);
    struct token *token = &parser->tokens[parser->token_count];
    *token = (struct token){.pack = lexer->packs[lexer->pack_depth],
                            .offset = (uint32_t)(at - parser->text)};
    return token;
}

void lexer_run(struct parser *parser)
{
    struct lexer lexer = {.parser = parser, .end = parser->text + parser->length};
    size_t buckets = 256;
    while (buckets < parser->length / 16)
        buckets *= 2;
    lexer.names = parser_allocate(parser, buckets * sizeof(void *));
    lexer.name_mask = buckets - 1;
    parser->members = parser_allocate(parser, buckets / 4 * sizeof(void *));
    parser->member_mask = buckets / 4 - 1;
    lexer_add_keywords(&lexer);

    for (const char *at = parser->text; at < lexer.end;) {
        if (*at == ' ' || (*at >= '\t' && *at <= '\r')) {
            at++;
            continue;
        }
        struct token *token = lexer_start_token(&lexer, at);
        at = lexer_read_token(&lexer, token, at);
        parser->token_count += token->kind != TOKEN_END;
        at += at < lexer.end && *at == ' '; /* the usual case, without another round */
    }
    for (int i = 0; i < 2; i++, parser->token_count++)
        lexer_start_token(&lexer, lexer.end - (parser->length > 0));
    parser->at = parser->tokens;
}
