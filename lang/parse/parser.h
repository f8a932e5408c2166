/* What the parser's files share. They call each other as the rules of C's grammar do.
 *
 * An error leaves by longjmp for the innermost block, which skips the rest of the statement. */
#ifndef KILN_LANG_PARSE_PARSER_H
#define KILN_LANG_PARSE_PARSER_H

#include "lang/diagnostic.h"
#include "lang/parse/cuda/hooks.h"
#include "lang/parse/keyword.h"
#include "lang/parse/parse.h"
#include "lang/tree/expr.h"

#define MAX_NESTING 256
#define MAX_STATIC_BYTES ((int64_t)(64 * MIB))
#define MAX_FRAME_BYTES ((int64_t)(4 * MIB))

#define ELLIPSIS TRIPLE('.', '.', '.')

/* What a name means in one scope. Exactly one of the first three is set; for a tag it is `type`. */
struct binding {
    const struct type *type;
    struct expr *constant;
    struct variable *variable;
    const struct type *array; /* of variable length, to whose elements `variable` points */
    int depth;                /* 0 is the library's scope */
    bool is_enum;             /* of a tag */
    struct binding **slot;    /* in the name */
    struct binding *hidden, *earlier;
};

/* A statement that jumps may not enter: the scope of a variable-length array, or a shared-out loop,
 * which they may not leave either. */
struct enclosure {
    const struct enclosure *outer;
    bool is_shared_loop;
    int depth;
};

/* What stands round the present statement. */
struct surroundings {
    const struct stmt *breaks, *continues; /* what those would leave */
    struct switching *switching;
    const struct enclosure *enclosure;
    const struct enclosure *shared_loop;
    int depth, nesting, else_ifs;
    int unevaluated;
    jmp_buf *recovery;

    /* In CUDA. */
    struct space *space;
    const struct item *item; /* that is being read */
    long angle_depth;        /* of brackets, from 1, at which `>` ends a template's arguments */
    bool is_pattern;         /* a template's parameters stand for themselves */
};

struct jump {
    struct stmt *stmt;
    const struct enclosure *enclosure, *shared_loop;
    bool follows_raise;
};

/* Of the function whose body is being read. */
struct function_state {
    struct variable *variable;
    struct variable *rest; /* its extra arguments */
    LIST_OF(struct label *) labels;
    LIST_OF(struct jump) jumps;
    int64_t frame_bytes;
    int tallest; /* the height of its expressions, for a statement expression that holds them */
    bool lacks_context;          /* and that has been reported */
    const struct stmt *previous; /* in the same block */
    struct expr *self;           /* C++'s `this`, or null */
};

struct attributes {
    int alignment;
    bool is_packed;
    int64_t vector_bytes;
    enum inlining inlining;
    int32_t most_threads, min_blocks; /* from __launch_bounds__ */
};

struct cursor {
    struct token token, ahead;
    bool has_ahead;
    struct token previous;
    long braces, brackets;
    struct lexer *library;    /* if not null, the tokens come from there */
    const struct token *next; /* likewise, in CUDA; `token` is the one before it */
    token_list *copy;         /* if not null, they are added here too */
};

struct parser {
    struct job *job;
    struct preprocessor pp;
    struct baking baking;
    struct program *program;
    struct cursor cursor;
    struct surroundings around;
    struct function_state function;
    struct binding *bindings;
    int file_depth;     /* 1; while the library's source is read, the user's scopes lie below it */
    struct expr *sizes; /* assignments that give variable-length arrays their counts */
    bool is_quiet;      /* an outline passes over this declaration if it cannot read it */
    struct attributes leading_attributes; /* of the declaration that comes next */
    variable_list externals;
    variable_list statics, functions; /* that are defined */
    int64_t static_bytes;
    LIST_OF(struct bounds_given) bounds;
    struct cxx *cxx; /* null in C, which a CUDA source's C library is too */
};

struct bounds_given {
    struct token kernel;
    kiln_bounds bounds;
};

/* ---- cursor.c ---- */

struct token advance(struct parser *p); /* returns the token that it has passed */
const struct token *peek(struct parser *p);
bool accept_token(struct parser *p, int kind);
bool accept_keyword(struct parser *p, enum keyword keyword);
void expect(struct parser *p, int kind);
struct token expect_name(struct parser *p);

static inline enum keyword keyword_of(const struct token *token)
{
    return token->name ? (enum keyword)token->name->keyword : KEYWORD_NONE;
}

static inline bool at(const struct parser *p, int kind)
{
    return p->cursor.token.kind == kind;
}

static inline struct place here(const struct parser *p)
{
    return p->cursor.token.place;
}

/* From an opening bracket of any kind to past its partner. */
void skip_brackets(struct parser *p);

/* After an error: to the end of the statement that stands within that many braces and brackets. */
void skip_statement(struct parser *p, long braces, long brackets);

__attribute__((format(printf, 3, 4))) _Noreturn void fail(struct parser *p, struct place place,
                                                          const char *format, ...);
_Noreturn void fail_quietly(struct parser *p);
_Noreturn void fail_expected(struct parser *p, const char *what);
_Noreturn void fail_foreign(struct parser *p, struct place place, const char *what);

/* In an outline it returns. */
void note_foreign(struct parser *p, struct place place, const char *what);

/* Brackets each rule that can call itself. */
void nest(struct parser *p);
void unnest(struct parser *p);

/* ---- scope.c ---- */

void scope_enter(struct parser *p);
void scope_leave_to(struct parser *p, int depth);
bool at_file_scope(const struct parser *p);

/* Null if it means nothing. One of the library's names is declared as it is first sought. */
struct binding *look_up(struct parser *p, struct name *name);
struct binding *look_up_in_library(struct parser *p, struct name *name);
struct binding *look_up_local(const struct parser *p, const struct name *name);
struct binding *look_up_tag(const struct parser *p, const struct name *name);

/* The binding that `slot`, a name's `ordinary` or `tag`, has in the present scope; or null. */
struct binding *bound_here(const struct parser *p, struct binding *const *slot);
struct binding *bind_name(struct parser *p, struct binding **slot, struct binding binding);

/* Fails if the scope has the name already. */
struct binding *bind_new(struct parser *p, const struct token *name, struct binding binding);

struct variable *declare_local(struct parser *p, const struct token *name, const struct type *type);
struct variable *make_temporary(struct parser *p, const struct type *type);
_Noreturn void fail_undeclared(struct parser *p, const struct token *name, const char *what);

/* ---- specifier.c ---- */

struct specifiers {
    const struct type *type;
    enum keyword storage; /* typedef, extern, static, register, or none */
    bool is_shared, is_inferred;
    unsigned marks; /* of CUDA: see enum mark */
    struct attributes attributes;
};

bool starts_type(struct parser *p, const struct token *token);
struct specifiers parse_specifiers(struct parser *p);
unsigned parse_qualifiers(struct parser *p);
void parse_attributes(struct parser *p, struct attributes *attributes);
void parse_type_attribute(struct parser *p, struct attributes *attributes); /* or an _Alignas */

/* ---- record.c ---- */

const struct type *parse_record(struct parser *p);
const struct type *parse_enum(struct parser *p);
struct member parse_member(struct parser *p, const struct specifiers *specifiers);
void complete_record(struct parser *p, struct record *record, struct place place);

/* The member that is called so, or the one with no name that holds it; or null. */
const struct member *find_member(const struct record *record, const struct name *name);

/* ---- declarator.c ---- */

struct declarator {
    struct token name; /* without a `name` if it is abstract */
    const struct type *type;
    struct attributes attributes;
    /* If it declares a function. */
    variable_list parameters;
    struct expr *parameter_sizes;
    bool has_old_style_names;
    unsigned qualifiers; /* of a method */
};

struct declarator parse_declarator(struct parser *p, const struct specifiers *specifiers);
const struct type *parse_type_name(struct parser *p);
const struct type *adjust_parameter(struct parser *p, const struct type *type);
const struct type *make_array(struct parser *p, const struct type *element, struct expr *length,
                              struct place place);

/* Hands over what has gathered in `sizes`, which may be null. */
struct expr *take_sizes(struct parser *p);

/* ---- declaration.c ---- */

/* In a function, it adds the statements that it comes to. */
void parse_declaration(struct parser *p, struct stmt_list *out);
void parse_static_assertion(struct parser *p);
enum holder { OF_THREAD, OF_BLOCK, OF_ITERATIONS /* KILN_PRIVATE */ };
void define_local(struct parser *p, const struct declarator *declarator, enum holder holder,
                  struct stmt_list *out);
void count_static(struct parser *p, const struct variable *variable);
void count_local(struct parser *p, const struct variable *variable);
void parse_function_body(struct parser *p, struct variable *function, struct expr *sizes);

/* ---- initializer.c ---- */

/* These two complete the variable's type, if that is an array of unknown length. */
void parse_static_initializer(struct parser *p, struct variable *variable);
void parse_local_initializer(struct parser *p, struct variable *variable, struct stmt_list *out);

/* Sets all of an object to zero. */
void add_clearing_of(struct parser *p, struct expr *target, struct stmt_list *out);

/* The same for any object of a function's. */
void parse_object_initializer(struct parser *p, struct expr *target, struct stmt_list *out);

/* For one of the objects among `data`. */
void parse_data(struct parser *p, const struct type *type, struct data *data);

/* ---- expression.c and primary.c ---- */

struct expr *parse_expression(struct parser *p);
struct expr *parse_assignment(struct parser *p);
struct expr *parse_primary(struct parser *p);
struct expr *parse_compound_literal(struct parser *p, const struct type *type, struct place place);
struct expr *parse_integer_constant(struct parser *p);

/* `value` may be null. */
struct expr *make_block(struct parser *p, struct stmt *body, struct expr *value);

/* A constant from `least` to `most`. */
int64_t parse_bounded(struct parser *p, const char *what, int64_t least, int64_t most);
void parse_arguments(struct parser *p, expr_list *out);

/* ---- operator.c: C's rules for the types of operands ---- */

bool is_object(const struct expr *expr);
bool is_null(const struct expr *expr);

/* In CUDA it reads a class's members, if that has not been done. */
bool is_complete(struct parser *p, const struct type *type);

/* Arrays and functions become pointers, and narrow bit-fields ints. */
struct expr *value_of(struct parser *p, struct expr *expr);
struct expr *condition_of(struct parser *p, struct expr *expr);
struct expr *integer_of(struct parser *p, struct expr *expr, const struct type *type);

/* As by assignment. `doing` is such as "returning". */
struct expr *convert_implicitly(struct parser *p, struct expr *expr, const struct type *type,
                                const char *doing);
struct expr *make_cast(struct parser *p, struct expr *expr, const struct type *type,
                       struct place place);
struct expr *make_unary(struct parser *p, int op, struct expr *a, struct place place);
struct expr *make_binary(struct parser *p, int op, struct expr *a, struct expr *b,
                         struct place place);
struct expr *make_choice(struct parser *p, struct expr *test, struct expr *yes, struct expr *no,
                         struct place place);

/* `op` is 0 for a plain one. */
struct expr *make_assignment(struct parser *p, int op, struct expr *target, struct expr *value,
                             struct place place);
struct expr *make_member(struct parser *p, struct expr *record, const struct token *name);
struct expr *make_call(struct parser *p, struct expr *function, expr_list *arguments,
                       struct place place);
struct expr *make_size(struct parser *p, const struct type *type, struct place place);
struct expr *call_library(struct parser *p, const char *name, struct expr *const *arguments,
                          size_t count);

static inline struct expr *as_placed(struct expr *expr, struct place place)
{
    expr->place = place;
    return expr;
}

/* Gives it a place and, if it is an object that folding has let through, makes it a value. */
struct expr *as_result(struct parser *p, struct expr *expr, struct place place);

/* ---- statement.c ---- */

struct stmt *make_stmt(struct parser *p, enum stmt_kind kind, struct place place);
void add_expression(struct parser *p, struct stmt_list *list, struct expr *expr);

/* From its opening brace, in the present scope. */
struct stmt_list parse_block(struct parser *p);
struct stmt *parse_body(struct parser *p);

/* Reads the body of a loop or of KILN_ONCE, which is `stmt`. */
void parse_loop_body(struct parser *p, struct stmt *stmt);
void enclose(struct parser *p, bool is_shared_loop);
void check_jumps(struct parser *p);

/* ---- dialect.c: what is Kiln's own ---- */

/* The `kiln` in scope, which `word` needs. */
struct expr *context_for(struct parser *p, const struct token *word);
struct expr *parse_dialect_expression(struct parser *p);
struct stmt *parse_dialect_statement(struct parser *p);
void parse_private(struct parser *p, struct stmt_list *out);

/* ---- interface.c: kernels, parameters and bounds ---- */

bool parse_interface(struct parser *p);

/* `type` is that of the bytes that the host passes for it. */
void add_field(struct parser *p, struct field_list *fields, struct field field,
               const struct type *type);

/* Gives a variable its place among those that the program's kernels share. */
void add_program_variable(struct parser *p, struct variable *variable, struct name *name);

/* At the end. It also sorts the kernels by name. */
void apply_bounds(struct parser *p);

/* ---- statics.c ---- */

/* At the end of a source in the dialect. */
void move_written_statics(struct parser *p);

/* ---- outline.c ---- */

/* Passes over a function's body, and sets its `habits`. */
void skim_body(struct parser *p, struct variable *function);

#endif
