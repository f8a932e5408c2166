/* CUDA's C++, on top of C's parser. Only what a kernel reaches is read.
 *
 * All tokens are kept. A *skim* cuts them into *items*, a declaration each, by their brackets
 * alone, and files each under the names that it declares. An item is parsed when such a name is
 * first looked up, and a function's body when it is first used. A template is parsed again for each
 * instance, with its parameters bound. What comes out is C's tree: a reference is a pointer, a
 * method is a function, and a base is a first member. CUDA's own library is such source too: see
 * kernels-src/cuda/. */
#ifndef KILN_LANG_PARSE_CUDA_CXX_H
#define KILN_LANG_PARSE_CUDA_CXX_H

#include "lang/parse/parser.h"

#define SCOPE PAIR(':', ':')
#define ARROW PAIR('-', '>')

/* An item's specifiers. */
enum mark {
    MARK_CONSTEXPR = 1 << 0,
    MARK_DEVICE = 1 << 1,
    MARK_GLOBAL = 1 << 2,
    MARK_CONSTANT = 1 << 3,
    MARK_FRIEND = 1 << 4,
    MARK_EXPLICIT = 1 << 5,
    MARK_VIRTUAL = 1 << 6,
    MARK_SHARED = 1 << 7,
    MARK_STATIC = 1 << 8,
    MARK_EXTERN = 1 << 9,
    MARK_TYPEDEF = 1 << 10,
    MARK_CONST = 1 << 11,
    MARK_DEFAULTED = 1 << 12,
    MARK_DELETED = 1 << 13,
    MARK_OF_LVALUES = 1 << 14, /* a method with & after its parameters */
    MARK_OF_RVALUES = 1 << 15
};

enum item_kind {
    ITEM_VARIABLES, /* or typedefs */
    ITEM_FUNCTION,
    ITEM_TYPE,  /* a class or an enum */
    ITEM_USING, /* in any of its forms, or a namespace's alias */
    ITEM_ASSERTION
};

enum progress { UNREAD, BEING_READ, READ };

struct item {
    enum item_kind kind;
    unsigned marks;
    struct space *space;
    struct name *name;
    int headers;      /* how many `template <...>` it has */
    bool is_template; /* any of those has parameters */
    bool is_qualified;

    /* Each is null if it has none. */
    const struct token *first, *start; /* before and after the headers */
    const struct token *id, *word;     /* of its name, with and without the qualifiers */
    const struct token *arguments;     /* the < after that */
    const struct token *parameters;    /* a function's ( */
    const struct token *body;          /* the { or : that starts it */

    enum progress progress;
    struct template *template;
};

typedef LIST_OF(struct item *) item_list;

/* Of a template. Exactly one is set, unless it is still to be deduced. */
struct argument {
    const struct type *type;
    struct expr *value;
    struct item *template;
};

typedef LIST_OF(struct argument) argument_list;

enum space_kind {
    SPACE_NAMESPACE,
    SPACE_BLOCK, /* a template's parameters, or what a function's body adds by `using` */
    SPACE_CLASS,
    SPACE_ENUM,

    /* These stand in patterns, from which a template's arguments are deduced. */
    SPACE_PARAMETER, /* the one at `index` of `template`; with none, a type that is not known */
    SPACE_INSTANCE   /* `template`, or else the parameter `outer`, with such `arguments` */
};

/* A scope that is not a block of statements. */
struct space {
    enum space_kind kind;
    struct space *outer;
    struct name *name;
    const char *const *texts; /* of the library's, which are skimmed as names are sought */
    item_list directives;
    LIST_OF(struct space *) used; /* by those, or as bases */

    struct item *template;
    argument_list arguments;
    size_t index;
    bool is_pattern; /* the arguments are placeholders */

    /* Of a class or an enum. */
    const struct type *type;
    struct item *definition;
    item_list items;
    enum progress opening, layout;
    LIST_OF(const struct token *) initialisers; /* of its members; null for one that has none */
    unsigned customs, known_customs;            /* by enum custom */
    bool is_scoped, is_closure, has_dependent_base;
    bool is_private; /* at the point that the skim has reached */
    bool hides_data, differs_from_host;
    bool sees_locals; /* down to that depth, while a function lays its own class out */
    int local_depth;
};

/* What a name is in one space. */
struct entity {
    struct binding binding; /* what its items have come to */
    struct space *space;    /* a namespace */
    item_list items;
    void *made; /* in a table of things that are made once */
    bool was_sought;
};

enum table { ORDINARY, TAGS, BODIES, SPECIALS, MADE };

/* A function whose signature has been read, or an instance of a template. */
struct function {
    struct variable *variable;
    struct item *item;   /* null for one of the C library's */
    struct space *space; /* in which that is read */
    struct space *owner; /* the class of a method */
    struct declarator declarator;
    bool has_self, is_constructor, is_address_taken;
    enum progress progress;
    bool is_reached;
    struct place use;
    int depth;
    variable_list shared; /* that it uses, itself or through those that it calls */
};

/* What a name, with its qualifiers and its template's arguments, has been found to mean. */
struct found {
    struct token name;
    struct binding binding;
    struct space *space;   /* a namespace */
    struct item *template; /* of a class, an alias or a variable */
    struct space *owner;   /* the class whose data member it is */
    item_list functions;
    struct variable *import; /* a function of the C library */
    const struct item *on_host;
    argument_list arguments;
    bool has_arguments, is_qualified;
    const struct space *path[8]; /* of the namespaces that are being searched */
    size_t depth;
};

struct cxx {
    struct space *global, *library;
    const struct type *placeholder; /* auto */
    item_list kernels, variables, assertions;
    LIST_OF(struct {
        size_t position;
        int bytes;
    })
    packings;
    const struct token *tokens, *end;
    LIST_OF(struct function *) reached;
    struct variable *dynamic_shared;
    int64_t constant_bytes;

    /* The latest thing that a quiet reading has met which is C++, but beyond Kiln. */
    struct lack {
        struct place place;
        const char *what;
    } lack;

    size_t steps, instances;
    int depth;
    struct place use; /* the user's latest */

    struct {
        const struct token *from, *to;
        const struct space *space;
        struct found found;
    } last; /* name, so that looking ahead costs nothing */
};

/* ---- tokens.c ---- */

void read_all_tokens(struct parser *p);

/* They end in TOKEN_END, and borrow `text`. */
const struct token *tokens_of_text(struct parser *p, const char *path, const char *text);

static inline const struct token *position(const struct parser *p)
{
    return p->cursor.next - 1;
}

void seek(struct parser *p, const struct token *token);
void spend(struct parser *p, size_t steps);

/* From an opening bracket, or from <. Each stops at TOKEN_END. */
const struct token *past_brackets(const struct token *token);
const struct token *past_angles(const struct token *token);

/* To the `,`, `;` or closing bracket that ends a value. */
const struct token *past_value(const struct token *token);

enum manner { ALOUD = 0, QUIETLY = 1, IN_FUNCTION = 2 /* what it makes is the present one's */ };

/* Calls `read` at other tokens, with no local name in sight, and comes back. The first returns
 * false after an error, and the second fails in its turn. */
typedef void reader(struct parser *p, void *context);
bool attempt(struct parser *p, const struct token *from, struct space *space, unsigned manner,
             reader *read, void *context);
void replay(struct parser *p, const struct token *from, struct space *space, unsigned manner,
            reader *read, void *context);

/* A quiet attempt to read a template that may fit. Passing over one that Kiln only cannot read
 * would choose another in its place, so that fails. */
void try_template(struct parser *p, const struct token *from, struct space *space, reader *read,
                  void *context);

/* ---- skim.c ---- */

/* Up to a closing brace or the end, which it returns. */
const struct token *skim(struct parser *p, struct space *space, const struct token *token);

/* From `struct`, `union` or `enum`, to past its name or its body. */
const struct token *skim_type(struct parser *p, struct item *item, const struct token *token);

/* From `operator`. It moves *token past the name. */
struct name *name_of_operator(struct parser *p, const struct token **token);

/* ---- lookup.c ---- */

struct space *make_space(struct parser *p, enum space_kind kind, struct space *outer);
struct entity *entity_of(struct parser *p, const void *owner, enum table table, const void *key);

/* Each adds to `found`, whose name is set, and returns whether there was any. */
bool look_in(struct parser *p, struct space *space, struct found *found);
bool look_around(struct parser *p, struct found *found);
bool look_for_tag(struct parser *p, struct found *found);
void look_past_variables(struct parser *p, struct found *found); /* for a name before :: */
void look_beside(struct parser *p, const struct type *argument, struct found *found);

static inline bool is_bound(const struct binding *binding)
{
    return binding->type || binding->constant || binding->variable;
}

static inline bool is_found(const struct found *found)
{
    return is_bound(&found->binding) || found->space || found->template || found->owner ||
           found->functions.count > 0 || found->import;
}

/* ---- name.c ---- */

/* With a class, the name is sought there first. One that is not qualified may mean nothing. */
struct found parse_id(struct parser *p, struct space *class);
_Noreturn void fail_unknown(struct parser *p, const struct found *found);
void add_directive(struct parser *p, void *space);

/* What stands before the last :: of an item's qualified name. */
struct space *parse_qualifier(struct parser *p, const struct item *item);

/* ---- library.c ---- */

struct space *make_library(struct parser *p);

/* Skims the declarations of a name that one of the library's spaces has. */
void library_seek(struct parser *p, struct space *space, const struct name *name);

/* What a name belongs to that Kiln does not support, such as "textures"; or null. */
const char *library_lacks(const char *name);

/* ---- types.c ---- */

/* These count references, enums and inner qualifiers; the second not the outer ones. */
bool is_same_type(const struct type *a, const struct type *b);
bool is_same_unqualified(const struct type *a, const struct type *b);

/* Whether it is the same class, or has it as a base. */
bool derives_from(struct parser *p, const struct type *type, const struct type *base);
const struct type *decayed(struct parser *p, const struct type *type);
bool is_dependent(const struct type *type);
const struct type *make_placeholder(struct parser *p, enum space_kind kind, struct item *template);

/* In a pattern: a value that is not known. */
struct expr *make_open_value(struct parser *p, const struct type *type);

/* The type with `auto` replaced by what the value gives. */
const struct type *resolve_auto(struct parser *p, const struct type *type, struct expr *value);

/* ---- class.c ---- */

const struct type *parse_class(struct parser *p);
const struct type *parse_enumeration(struct parser *p);
const struct type *make_class(struct parser *p, struct item *item, struct space *outer);

/* Makes its names known, if it has a definition. */
void open_class(struct parser *p, struct space *class);

/* Whether a C++ compiler would lay it out more tightly, or what it points to. */
bool differs_from_host(const struct type *type);
void check_assertions(struct parser *p, const item_list *items);

/* ---- template.c ---- */

struct template_parameter {
    struct name *name;
    const struct token *first, *fallback;
    enum { TAKES_TYPE, TAKES_VALUE, TAKES_TEMPLATE } kind;
};

struct template
{
    LIST_OF(struct template_parameter) parameters; /* of all its headers */
    argument_list patterns; /* of a function's parameters, or of a specialisation's arguments */
    bool has_patterns;
};

struct template *template_of(struct parser *p, struct item *item);
void parse_template_arguments(struct parser *p, void *context); /* an argument_list */

/* A space that binds the item's parameters, with defaults for what is not given. */
struct space *bind_arguments(struct parser *p, struct item *item, const argument_list *given);

/* The one entity for those arguments, which counts as an instance. */
struct entity *instance_of(struct parser *p, const struct item *item,
                           const argument_list *arguments);
bool are_same_arguments(struct parser *p, const argument_list *a, const argument_list *b);

/* Of a class, an alias or a variable. */
struct binding instantiate(struct parser *p, struct item *item, const argument_list *given);

/* ---- deduce.c ---- */

/* Fills in what `arguments` lack, from those of a call. */
bool deduce_from_call(struct parser *p, struct item *item, argument_list *arguments,
                      struct expr *const *given, size_t count);

/* Whether `b` takes all that `a` does, and more. Both are templates. */
bool is_more_special(struct parser *p, struct item *a, struct item *b);

/* Replaces the definition of a class or a variable, and the space of its parameters, if the
 * template has a specialisation for those arguments. */
void choose_specialisation(struct parser *p, struct item *template, const argument_list *arguments,
                           struct item **definition, struct space **parameters);

/* ---- function.c ---- */

/* Null after an error. `arguments` are a template's. */
struct function *function_of(struct parser *p, struct item *item, const argument_list *arguments,
                             unsigned manner);
bool have_same_signature(const struct function *a, const struct function *b);

/* Notes where it is used, and reads its body if that gives its type. */
void want(struct parser *p, struct function *function, struct place use);

/* Reads its body; the second also those of all that it uses. */
void define_now(struct parser *p, struct function *function);
void define_reached(struct parser *p, struct function *first);

/* ---- overload.c ---- */

/* How well an argument fits a parameter. Less is better, and small steps tell within a rank. */
enum {
    FIT_EXACT = 0,
    FIT_PROMOTED = 8,
    FIT_CONVERTED = 16,
    FIT_BY_USER = 32,
    FIT_DOTS = 64,
    FIT_NONE = 128
};
int fit_of(struct parser *p, struct expr *argument, const struct type *type, bool allows_user);

struct call {
    struct found callees;
    struct expr *object; /* for methods; or null */
    struct expr *const *arguments;
    size_t count;
    bool is_operator; /* a method takes the first argument as its object */
    bool is_implicit; /* nothing that is explicit serves */
    bool is_direct;   /* no argument may go through a constructor or a conversion function */
};

/* The best function, or null if none fits. It fails if several are as good. */
struct function *resolve(struct parser *p, const struct call *call);
_Noreturn void fail_to_resolve(struct parser *p, const struct call *call);

/* The constructor or conversion function that makes a `type` of the value; or null. */
struct function *find_conversion(struct parser *p, struct expr *value, const struct type *type,
                                 bool is_implicit);

/* ---- call.c ---- */

struct found members_named(struct parser *p, const struct type *class, const char *name,
                           struct place place);
struct expr *call_function(struct parser *p, struct function *function, const struct call *call);
struct expr *resolve_and_call(struct parser *p, const struct call *call);

/* ---- convert.c ---- */

/* A list in braces has this type, until it is converted. */
extern const struct type type_braces;
struct expr *parse_braces(struct parser *p);

bool is_lvalue(const struct expr *expr);

/* Whether it is an object that is there already, so that making another of it is a copy or a move.
 */
bool has_identity(const struct expr *expr);

/* Of the object, or of a temporary that holds the value. */
struct expr *address_of(struct parser *p, struct expr *expr);
struct expr *as_base(struct parser *p, struct expr *object, const struct type *base);
struct expr *reinterpret(struct parser *p, struct expr *expr, const struct type *type,
                         struct place place);

/* What it refers to, if it is a reference. */
struct expr *follow(struct parser *p, struct expr *expr);

/* ---- object.c ---- */

const struct type *element_of(const struct type *type);

/* The value of a new object that has had `stores`. */
struct expr *make_result(struct parser *p, struct expr *object, const struct stmt_list *stores);
struct expr *make_object(struct parser *p, const struct type *type, struct place place);
struct expr *construct_temporary(struct parser *p, const struct type *type,
                                 struct expr *const *arguments, size_t count, struct place place);

/* From what follows a declarator, which may be nothing. */
void initialise(struct parser *p, struct expr *target, struct stmt_list *out);
void refuse_destructor(struct parser *p, const struct type *type, struct place place);

/* Whether a class, or one of its members, has a function of its own for that. */
enum custom { OWN_START, OWN_COPY, OWN_ASSIGNMENT, OWN_END };
bool has_custom(struct parser *p, const struct type *type, enum custom custom);

/* Whether a `type` that starts as the value must be made by a copy or a move of its own. */
bool needs_copying(struct parser *p, const struct expr *value, const struct type *type);

/* What the copy constructor or the assignment does that a class has without declaring it. */
void copy_members(struct parser *p, struct expr *target, struct expr *source, bool assigns,
                  struct stmt_list *out);

/* `for (index = 0; index < count; index++)`, which lacks its body. */
struct stmt *add_counting(struct parser *p, int64_t count, struct expr **index,
                          struct stmt_list *out);

/* ---- variable.c ---- */

/* A local that starts as `value`. */
void define_with(struct parser *p, const struct declarator *declarator, struct expr *value,
                 struct stmt_list *out);
struct expr *use_variable(struct parser *p, struct variable *variable);

/* ---- primary.c ---- */

/* A call of a function that NVRTC has. */
struct expr *call_on_gpu(struct parser *p, const char *name, const struct type *result,
                         const expr_list *arguments);

/* ---- lambda.c ---- */

struct expr *parse_lambda(struct parser *p);

/* The object, or if that is a closure the one that it has captured as `this`. Either may be null.
 */
struct expr *self_of(struct parser *p, struct expr *object);

/* ---- elision.c ---- */

void place_pinned_objects(struct parser *p);

/* ---- shared.c ---- */

/* Makes each __shared__ variable a local of the kernels, which hand its address down. */
void lift_shared_variables(struct parser *p);

#endif
