/* The state of one check, and the parts of the grammar. There is no tree: each part looks for traps
 * as it reads, in the order in which libtcc makes code. */
#ifndef KILN_RTC_GUARD_PARSER_H
#define KILN_RTC_GUARD_PARSER_H

#include "rtc/guard/guard.h"
#include "rtc/guard/value.h"

#include <setjmp.h>
#include <stddef.h>

#define NESTING_LIMIT 256

struct finding {
    uint32_t offset;
    char message[252];
};

enum symbol_kind {
    SYMBOL_LOCAL,
    SYMBOL_IN_PROTOTYPE,
    SYMBOL_STATIC,
    SYMBOL_TYPEDEF,
    SYMBOL_ENUMERATOR,
    SYMBOL_TAG
};

struct symbol {
    struct symbol *older, *hidden; /* the one declared before it; the one of the same name */
    struct name *name;
    const struct type *type;
    int64_t number; /* an enumerator's */
    int scope;
    enum symbol_kind kind;
};

struct function {
    const struct type *result; /* null outside a function */
    const struct name *name;
    const struct value *selector; /* of the innermost switch */
    int64_t local_bytes, result_bytes;
    int first_vla_scope; /* 0 before the first variable-length array, -1 once its block has ended */
    bool harms_libtcc;   /* to compile it is a risk, even if it never runs */
};

enum stop { STOP_NONE, STOP_SYNTAX, STOP_REFUSED, STOP_LIMIT, STOP_NO_MEMORY };

struct parser {
    const char *text;
    size_t length;
    guard_probe_runner *run_probe;

    struct token *tokens;
    size_t token_count;
    const struct token *at;

    struct chunk *chunks;
    char *spare;
    size_t spare_bytes;

    struct member **members; /* a hash table over all records */
    size_t member_mask;
    struct symbol *symbols;
    int scope, nesting, else_depth;
    int64_t static_bytes;
    struct function function;
    bool has_alignments; /* some attribute has changed one */

    int skipping;     /* how many operands around this one libtcc reads without making code */
    bool is_code_off; /* a jump in such an operand has turned code off, past the operand's end */
    bool is_flags_on_top; /* libtcc's latest value is a condition that is not yet in a register */
    size_t conditions_loaded, addresses_computed; /* so far; the latter, from integers */
    bool is_static_data, is_in_control, is_in_block_value;

    const struct finding *finding; /* the first trap */
    struct finding failure;        /* why it stopped */
    enum stop stop;
    jmp_buf escape;
};

/* parser.c */

/* Zeroed, and freed by parser_free(). */
void *parser_allocate(struct parser *parser, size_t bytes);
void parser_free(struct parser *parser);
#define NEW(parser, type) ((type *)parser_allocate(parser, sizeof(type)))

/* Keeps the text off the tcc tier. The check goes on, because a limit further down outranks it. */
__attribute__((format(printf, 3, 4))) void
parser_refuse(struct parser *parser, const struct token *where, const char *format, ...);

/* Ends the check at the current token. STOP_SYNTAX is for what libtcc rejects too. */
__attribute__((format(printf, 3, 4))) _Noreturn void
parser_stop(struct parser *parser, enum stop stop, const char *format, ...);
_Noreturn void parser_stop_expecting(struct parser *parser, const char *what);
_Noreturn void parser_stop_nesting(struct parser *parser);

static inline bool parser_accept(struct parser *parser, int kind)
{
    if (parser->at->kind != kind)
        return false;
    parser->at++;
    return true;
}

static inline void parser_expect(struct parser *parser, char punctuator)
{
    if (!parser_accept(parser, punctuator))
        parser_stop_expecting(parser, (char[]){'\'', punctuator, '\'', 0});
}

static inline void parser_descend(struct parser *parser)
{
    if (++parser->nesting > NESTING_LIMIT)
        parser_stop_nesting(parser);
}

static inline void parser_ascend(struct parser *parser)
{
    parser->nesting--;
}

struct name *parser_expect_name(struct parser *parser);

/* Moves from an opening bracket to just after its partner. */
void parser_skip_brackets(struct parser *parser);

struct symbol *scope_declare(struct parser *parser, struct name *name, enum symbol_kind kind,
                             const struct type *type);
void scope_open(struct parser *parser);
void scope_close(struct parser *parser);

/* lexer.c */

/* Splits the whole text into tokens, of which the last two are TOKEN_END. */
void lexer_run(struct parser *parser);

/* literal.c: each reads the literal at the current token. */

struct value literal_number(struct parser *parser);
struct value literal_character(struct parser *parser);

/* Joins adjacent strings, and returns the size with the final null. */
int64_t literal_string(struct parser *parser);

/* specifier.c */

struct attributes {
    int32_t alignment;
    bool is_packed;
};

struct specifiers {
    const struct type *type;
    struct attributes attributes;
    int storage; /* TOKEN_TYPEDEF, TOKEN_EXTERN, TOKEN_STATIC or 0 */
};

static inline int token_qualifier(const struct token *token)
{
    return token->kind == TOKEN_CONST      ? QUALIFIER_CONST
           : token->kind == TOKEN_VOLATILE ? QUALIFIER_VOLATILE
                                           : 0;
}

bool token_starts_type(const struct token *token);
void parse_attributes(struct parser *parser, struct attributes *attributes);
struct specifiers parse_specifiers(struct parser *parser);

/* declarator.c */

struct declarator {
    const struct type *type;
    struct name *name; /* null if it is abstract */
    struct attributes attributes;
};

struct declarator parse_declarator(struct parser *parser, const struct specifiers *specifiers);
const struct type *parse_type_name(struct parser *parser);

/* record.c */

const struct type *parse_record(struct parser *parser);
const struct type *parse_enum(struct parser *parser);

/* Reads a member's name. */
const struct member *parse_member(struct parser *parser, const struct type *type);

/* expression.c */

struct value parse_expression(struct parser *parser);
struct value parse_assignment(struct parser *parser);
struct value parse_binary(struct parser *parser, int least_precedence);
struct value parse_integer(struct parser *parser); /* a constant one */
int64_t parse_constant(struct parser *parser);
int token_precedence(const struct token *token);

/* operand.c */

struct value parse_unary(struct parser *parser);

/* condition.c */

/* Reads the rest of a run of && or of ||, whose first operand is `value`. */
void parse_logical(struct parser *parser, struct value *value);
struct value parse_conditional(struct parser *parser);

/* Reads an operand that is not evaluated. */
struct value parse_skipped(struct parser *parser, struct value (*parse)(struct parser *));

/* initializer.c */

/* Returns the type, with its length if the initialiser gives that. */
const struct type *parse_initializer(struct parser *parser, const struct type *type,
                                     bool is_static);

/* declaration.c */

bool token_starts_declaration(const struct token *token);
void parse_declaration(struct parser *parser);

/* Counts an object against the limits on the stack and on static data. */
void object_reserve(struct parser *parser, const struct type *type, int32_t alignment,
                    bool is_static);

/* statement.c */

/* Returns the value of the last statement, as a statement expression does. */
struct value parse_block(struct parser *parser);

#endif
