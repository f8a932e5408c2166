/* What stands in front of a declarator: the base type, storage class and attributes. */
#include "base/common.h"
#include "rtc/guard/parser.h"

#include <stdio.h>
#include <string.h>

#define ALIGNMENT_LIMIT 4096 /* code and data are loaded at the start of a page */

/* Attributes that change no result, so that it does not matter what libtcc makes of them. */
static const char harmless_attributes[] =
    " access alloc_align alloc_size always_inline artificial assume_aligned cold const deprecated"
    " fallthrough flatten format format_arg hot leaf malloc may_alias no_instrument_function"
    " no_sanitize noclone noinline noipa nonnull nonstring nothrow pure returns_nonnull sentinel"
    " target unused used visibility warn_unused_result ";

static const struct symbol *token_typedef(const struct token *token)
{
    const struct symbol *symbol = token->kind == TOKEN_NAME ? token->name->symbol : NULL;
    return symbol && symbol->kind == SYMBOL_TYPEDEF ? symbol : NULL;
}

bool token_starts_type(const struct token *token)
{
    return (token->kind >= TOKEN_VOID && token->kind <= TOKEN_ATTRIBUTE) || token_typedef(token);
}

static void attributes_align(struct parser *parser, struct attributes *attributes,
                             int64_t alignment)
{
    parser->has_alignments = true;
    /* Of several, libtcc takes the last and gcc the largest. */
    if (alignment < MAX(attributes->alignment, 1) || alignment > ALIGNMENT_LIMIT ||
        !powerof2(alignment))
        parser_refuse(parser, parser->at - 1, "the tcc tier does not take this alignment");
    else
        attributes->alignment = (int32_t)alignment;
}

static void parse_attribute(struct parser *parser, struct attributes *attributes)
{
    const struct token *token = parser->at;
    if (token->kind != TOKEN_NAME && token->kind < TOKEN_VOID)
        parser_stop_expecting(parser, "attribute name");
    parser->at++;
    const struct name *name = token->name;
    const int margin = name->length > 4 && memcmp(name->text, "__", 2) == 0 ? 2 : 0;
    char word[48];
    snprintf(word, sizeof word, " %.*s ", (int)name->length - 2 * margin, name->text + margin);
    if (strcmp(word, " aligned ") == 0) {
        const bool has_value = parser_accept(parser, '(');
        attributes_align(parser, attributes, has_value ? parse_constant(parser) : 16);
        if (has_value)
            parser_expect(parser, ')');
    } else if (strcmp(word, " packed ") == 0) {
        attributes->is_packed = parser->has_alignments = true;
    } else {
        if (!strstr(harmless_attributes, word))
            parser_refuse(parser, token,
                          "libtcc ignores the attribute%sor treats it otherwise "
                          "than gcc",
                          word);
        if (parser->at->kind == '(')
            parser_skip_brackets(parser);
    }
}

void parse_attributes(struct parser *parser, struct attributes *attributes)
{
    while (parser_accept(parser, TOKEN_ATTRIBUTE)) {
        parser_expect(parser, '(');
        parser_expect(parser, '(');
        while (parser->at->kind != ')') {
            parse_attribute(parser, attributes);
            if (!parser_accept(parser, ','))
                break;
        }
        parser_expect(parser, ')');
        parser_expect(parser, ')');
    }
}

static void parse_alignas(struct parser *parser, struct attributes *attributes)
{
    parser_expect(parser, '(');
    attributes_align(parser, attributes,
                     token_starts_type(parser->at) ? type_alignment(parse_type_name(parser))
                                                   : parse_constant(parser));
    parser_expect(parser, ')');
}

static const struct type *parse_typeof(struct parser *parser)
{
    parser_expect(parser, '(');
    const struct type *type;
    if (token_starts_type(parser->at)) {
        type = parse_type_name(parser);
    } else {
        const struct value value = parse_skipped(parser, parse_expression);
        type = value_exact_type(parser, &value);
    }
    parser_expect(parser, ')');
    return type;
}

#define WORD(kind) (1U << ((kind)-TOKEN_VOID))

static enum type_kind basic_kind(unsigned words, int longs)
{
    const int is_unsigned = !!(words & WORD(TOKEN_UNSIGNED));
    if (words & WORD(TOKEN_VOID))
        return TYPE_VOID;
    if (words & WORD(TOKEN_BOOL))
        return TYPE_BOOL;
    if (words & WORD(TOKEN_FLOAT))
        return TYPE_FLOAT;
    if (words & WORD(TOKEN_DOUBLE))
        return longs ? TYPE_LDOUBLE : TYPE_DOUBLE;
    if (words & WORD(TOKEN_CHAR))
        return is_unsigned ? TYPE_UCHAR : words & WORD(TOKEN_SIGNED) ? TYPE_SCHAR : TYPE_CHAR;
    const int base = words & WORD(TOKEN_SHORT) ? TYPE_SHORT : TYPE_INT + 2 * MIN(longs, 2);
    return (enum type_kind)(base + is_unsigned);
}

/* Reads any specifier that is not a basic type's word or a typedef. */
static void parse_keyword_specifier(struct parser *parser, struct specifiers *specifiers,
                                    int *qualifiers)
{
    const int kind = parser->at->kind;
    if (kind == TOKEN_ATTRIBUTE) {
        parse_attributes(parser, &specifiers->attributes);
        return;
    }
    parser->at++;
    if (kind == TOKEN_STRUCT || kind == TOKEN_UNION)
        specifiers->type = parse_record(parser);
    else if (kind == TOKEN_ENUM)
        specifiers->type = parse_enum(parser);
    else if (kind == TOKEN_TYPEOF)
        specifiers->type = parse_typeof(parser);
    else if (kind == TOKEN_ALIGNAS)
        parse_alignas(parser, &specifiers->attributes);
    else if (kind == TOKEN_CONST || kind == TOKEN_VOLATILE)
        *qualifiers |= token_qualifier(parser->at - 1);
    else if (kind == TOKEN_TYPEDEF || kind == TOKEN_EXTERN || kind == TOKEN_STATIC)
        specifiers->storage = kind;
}

struct specifiers parse_specifiers(struct parser *parser)
{
    if (!token_starts_type(parser->at)) {
        if (parser->at->kind == TOKEN_NAME) /* libtcc may read on, and take it for an int's name */
            parser_stop(parser, STOP_REFUSED, "error: unknown type name '%.*s'",
                        (int)parser->at->name->length, parser->at->name->text);
        parser_stop_expecting(parser, "declaration");
    }
    struct specifiers specifiers = {0};
    unsigned words = 0;
    int longs = 0, qualifiers = 0;
    while (token_starts_type(parser->at)) {
        const int kind = parser->at->kind;
        if (kind == TOKEN_NAME) {
            if (words || specifiers.type)
                break;
            specifiers.type = token_typedef(parser->at++)->type;
        } else if (kind <= TOKEN_UNSIGNED) {
            words |= WORD(kind);
            longs += kind == TOKEN_LONG;
            parser->at++;
        } else {
            parse_keyword_specifier(parser, &specifiers, &qualifiers);
        }
    }
    if (words && specifiers.type)
        parser_stop(parser, STOP_REFUSED, "error: too many basic types");
    if (!specifiers.type)
        specifiers.type = BASIC(basic_kind(words, longs));
    specifiers.type = type_qualify(parser, specifiers.type, qualifiers);
    return specifiers;
}
