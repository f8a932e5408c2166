/* Declarations and function definitions, and the limits on what they take up. */
#include "base/common.h"
#include "rtc/guard/parser.h"

#define LOCAL_BYTES_LIMIT ((int64_t)4 << 20)
#define STACK_ALIGNMENT 16 /* libtcc never aligns a frame further */

void object_reserve(struct parser *parser, const struct type *type, int32_t alignment,
                    bool is_static)
{
    if (is_static) {
        parser->static_bytes += type_bytes(type) + alignment;
        if (parser->static_bytes <= TYPE_BYTES_LIMIT)
            return;
        parser->at--;
        parser_stop(parser, STOP_LIMIT, "static data passes the limit of %d MiB",
                    (int)(TYPE_BYTES_LIMIT >> 20));
    }
    if (MAX(alignment, type_alignment(type)) > STACK_ALIGNMENT)
        parser_refuse(parser, parser->at - 1, "libtcc cannot align a local to more than %d bytes",
                      STACK_ALIGNMENT);
    if (type->kind == TYPE_RECORD || (type->kind == TYPE_ARRAY && !type->is_variable))
        parser->function.local_bytes += type_bytes(type);
    if (parser->function.local_bytes <= LOCAL_BYTES_LIMIT)
        return;
    parser->at--;
    parser_stop(parser, STOP_LIMIT, "a function's local arrays pass the limit of %d MiB",
                (int)(LOCAL_BYTES_LIMIT >> 20));
}

/* Wrong code in a static function matters only if that is used, so its first trap waits with its
 * name. A header may then hold what the tcc tier cannot run. */
static void parse_function(struct parser *parser, const struct declarator *declarator,
                           bool is_static)
{
    struct name *name = declarator->name;
    const struct finding *earlier = parser->finding;
    parser->function = (struct function){.result = declarator->type->target, .name = name};
    scope_open(parser);
    for (const struct parameter *each = declarator->type->parameters; each; each = each->next) {
        if (each->name)
            scope_declare(parser, each->name, SYMBOL_LOCAL, each->type);
        object_reserve(parser, each->type, 0, false);
    }
    parse_block(parser);
    scope_close(parser);
    if (parser->function.result_bytes + parser->function.local_bytes > LOCAL_BYTES_LIMIT + 65536)
        parser_refuse(parser, parser->at - 1,
                      "libtcc needs too much stack for the structs that calls return here");
    if (is_static && !name->is_called && !parser->function.harms_libtcc) {
        name->finding = parser->finding;
        parser->finding = earlier;
    }
    parser->function = (struct function){0};
}

static void parse_object(struct parser *parser, const struct specifiers *specifiers,
                         const struct declarator *declarator)
{
    const bool is_static = specifiers->storage || !parser->function.result;
    const struct symbol *earlier = declarator->name->symbol;
    const struct type *type = declarator->type;
    if (type->kind == TYPE_ARRAY && type->count == COUNT_UNKNOWN && is_static && earlier &&
        earlier->kind == SYMBOL_STATIC && type_matches(type, earlier->type) &&
        (specifiers->storage == TOKEN_EXTERN || earlier->scope == parser->scope))
        type = earlier->type;
    struct symbol *symbol =
        scope_declare(parser, declarator->name, is_static ? SYMBOL_STATIC : SYMBOL_LOCAL, type);
    if (parser_accept(parser, '='))
        symbol->type = parse_initializer(parser, type, is_static);
    else if (specifiers->storage == TOKEN_EXTERN)
        return;
    object_reserve(parser, symbol->type, declarator->attributes.alignment, is_static);
    if (!type->is_variable)
        return;
    /* Only a function's first such array saves the stack pointer that all of them restore. */
    if (parser->function.first_vla_scope < 0)
        trap_meet(parser, TRAP_VLA_STACK, parser->at - 1);
    else if (parser->function.first_vla_scope == 0)
        parser->function.first_vla_scope = parser->scope;
}

static void parse_static_assert(struct parser *parser)
{
    parser_expect(parser, '(');
    const bool holds = parse_constant(parser) != 0;
    const bool has_message = parser_accept(parser, ',') && parser->at->kind == TOKEN_STRING;
    if (!holds) /* it says more than the errors that would follow from it */
        parser_stop(parser, STOP_SYNTAX, "error: static assertion failed: %.*s",
                    has_message ? (int)parser->at->length : 0, parser->text + parser->at->offset);
    literal_string(parser);
    parser_expect(parser, ')');
    parser_expect(parser, ';');
}

bool token_starts_declaration(const struct token *token)
{
    return token->kind == TOKEN_STATIC_ASSERT ||
           (token_starts_type(token) && (token->kind != TOKEN_NAME || token[1].kind != ':'));
}

void parse_declaration(struct parser *parser)
{
    if (parser_accept(parser, TOKEN_STATIC_ASSERT)) {
        parse_static_assert(parser);
        return;
    }
    const struct specifiers specifiers = parse_specifiers(parser);
    if (parser_accept(parser, ';'))
        return;
    do {
        const struct declarator declarator = parse_declarator(parser, &specifiers);
        if (!declarator.name)
            parser_stop_expecting(parser, "identifier");
        if (specifiers.storage == TOKEN_TYPEDEF) {
            if (declarator.attributes.alignment || declarator.attributes.is_packed)
                parser_refuse(parser, parser->at - 1,
                              "libtcc treats a typedef's alignment otherwise than gcc; put the "
                              "attribute after 'struct', or on the object");
            scope_declare(parser, declarator.name, SYMBOL_TYPEDEF, declarator.type);
        } else if (declarator.type->kind != TYPE_FUNCTION) {
            parse_object(parser, &specifiers, &declarator);
        } else {
            scope_declare(parser, declarator.name, SYMBOL_STATIC, declarator.type);
            if (parser->at->kind == '{' && !parser->function.result) {
                parse_function(parser, &declarator, specifiers.storage == TOKEN_STATIC);
                return;
            }
        }
    } while (parser_accept(parser, ','));
    parser_expect(parser, ';');
}
