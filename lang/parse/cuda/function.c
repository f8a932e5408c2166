/* Functions' signatures, and their bodies. */
#include "lang/parse/cuda/cxx.h"
#include "lang/tree/walk.h"

#define MAX_TEMPLATE_DEPTH 900

/* ---- Declarators ---- */

bool cxx_parse_declared_name(struct parser *p, struct token *name)
{
    const struct item *item = p->around.item;
    if (item && position(p) == item->id) {
        *name = *item->word;
        name->name = item->name;
        seek(p, item->parameters);
        return true;
    }
    if (at(p, ELLIPSIS))
        fail_foreign(p, here(p), "parameter packs");
    if (at(p, '[') &&
        keyword_of(position(p) - 1 - (position(p)[-1].kind == '&')) == KEYWORD_AUTO_TYPE)
        fail_foreign(p, here(p), "structured bindings");
    if (!at(p, TOKEN_NAME) || keyword_of(&p->cursor.token))
        return true;
    *name = advance(p);
    if (at(p, '<') && p->around.space->kind == SPACE_BLOCK && at_file_scope(p))
        seek(p, past_angles(position(p))); /* of a variable's specialisation */
    return !at(p, '(') || peek(p)->kind == ')' || starts_type(p, peek(p));
}

const struct type *cxx_parse_function_tail(struct parser *p, unsigned *qualifiers)
{
    *qualifiers = parse_qualifiers(p) & (QUALIFIER_CONST | QUALIFIER_VOLATILE);
    while (at(p, '&') || at(p, OP_AND) || token_is(&p->cursor.token, "noexcept") ||
           token_is(&p->cursor.token, "throw")) {
        advance(p);
        seek(p, at(p, '(') ? past_brackets(position(p)) : position(p));
    }
    if (!accept_token(p, ARROW))
        return NULL;
    const struct specifiers specifiers = parse_specifiers(p);
    return parse_declarator(p, &specifiers).type;
}

void cxx_parse_launch_bounds(struct parser *p, struct attributes *attributes)
{
    expect(p, '(');
    attributes->most_threads =
        (int32_t)parse_bounded(p, "the most threads of a block", 0, INT32_MAX);
    if (accept_token(p, ','))
        attributes->min_blocks =
            (int32_t)parse_bounded(p, "the least number of blocks", 0, INT32_MAX);
    if (accept_token(p, ','))
        parse_integer_constant(p);
    expect(p, ')');
}

/* ---- Signatures ---- */

static bool is_called(const struct item *item, const char *name)
{
    return strcmp(item->name->text, name) == 0;
}

struct signing {
    const struct item *item;
    struct declarator declarator;
};

static void read_signature(struct parser *p, void *context)
{
    struct signing *signing = context;
    const struct item *item = p->around.item = signing->item;
    struct specifiers specifiers = {.type = &type_void};
    if (is_called(item, "constructor of")) {
        seek(p, item->id);
    } else {
        seek(p, is_called(item, "operator type") ? item->word + 1 : item->start);
        specifiers = parse_specifiers(p);
    }
    signing->declarator = parse_declarator(p, &specifiers);
    if (signing->declarator.type->kind != TYPE_FUNCTION)
        fail(p, item->word->place, "Kiln cannot read the declaration of '%s'", item->name->text);
    if (signing->declarator.type->is_variadic)
        fail_foreign(p, item->word->place, "a __device__ function with '...'");
    p->around.item = NULL;
}

static struct function *make_function(struct parser *p, struct item *item, struct space *space,
                                      const struct declarator *declarator)
{
    const bool is_member = item->space->kind == SPACE_CLASS && !(item->marks & MARK_FRIEND);
    struct function *function =
        NEW(p->job, struct function, .item = item, .space = space,
            .owner = is_member ? item->space : NULL, .declarator = *declarator,
            .has_self = is_member && !(item->marks & MARK_STATIC),
            .is_constructor = is_called(item, "constructor of"));
    struct variable *variable = function->variable =
        variable_make(p->job, p->program, STORAGE_FUNCTION, declarator->type);
    variable->name = function->is_constructor && item->space->name ? item->space->name : item->name;
    variable->place = item->word->place;
    variable->inlining = declarator->attributes.inlining;
    variable->shadows = variable->is_internal = true;
    variable->source = function;
    return function;
}

struct binding_of_arguments {
    struct item *item;
    const argument_list *given;
    struct space *space;
};

static void bind_for(struct parser *p, void *context)
{
    struct binding_of_arguments *b = context;
    b->space = bind_arguments(p, b->item, b->given);
}

struct function *function_of(struct parser *p, struct item *item, const argument_list *arguments,
                             unsigned manner)
{
    struct binding_of_arguments bound = {item, arguments, item->space};
    if (item->is_template && !attempt(p, item->word, item->space, manner, bind_for, &bound))
        return NULL;
    struct entity *instance = item->is_template ? instance_of(p, item, &bound.space->arguments)
                                                : entity_of(p, item, MADE, NULL);
    struct signing signing = {.item = item};
    if (!instance->made && attempt(p, item->start, bound.space, manner, read_signature, &signing))
        instance->made = make_function(p, item, bound.space, &signing.declarator);
    return instance->made;
}

static bool are_alike(const struct declarator *a, const struct declarator *b)
{
    bool are = a->qualifiers == b->qualifiers && a->type->length == b->type->length;
    for (int64_t i = 0; are && i < a->type->length; i++)
        are = is_same_unqualified(a->type->parameters[i], b->type->parameters[i]);
    return are;
}

bool have_same_signature(const struct function *a, const struct function *b)
{
    return are_alike(&a->declarator, &b->declarator) &&
           is_same_unqualified(a->declarator.type->base, b->declarator.type->base);
}

/* ---- Finding a body ---- */

struct body {
    struct function *function;
    struct item *item;
    struct space *space; /* null unless it is the function's */
};

/* Those of its class's template, and then its own. */
static void list_arguments(struct parser *p, const struct space *space, argument_list *out)
{
    if (space->outer)
        list_arguments(p, space->outer, out);
    for (size_t i = 0; space->kind == SPACE_BLOCK && i < space->arguments.count; i++)
        LIST_ADD(p->job, out, space->arguments.items[i]);
}

static bool has_its_arguments(struct parser *p, const struct body *body)
{
    argument_list written = {0}, own = body->function->space->arguments;
    if (!body->item->arguments)
        return true;
    seek(p, body->item->arguments);
    parse_template_arguments(p, &written);
    own.count = MIN(own.count, written.count);
    return body->function->item->is_template && are_same_arguments(p, &written, &own);
}

static void try_body(struct parser *p, void *context)
{
    struct body *body = context;
    struct item *item = body->item;
    const struct function *function = body->function;
    struct space *home = function->item->space;
    argument_list arguments = {0};
    if (item->is_template)
        list_arguments(p, function->space, &arguments);
    if (template_of(p, item)->parameters.count != arguments.count ||
        (item->headers == 0 && function->item->is_template))
        return;
    struct space *space = p->around.space = bind_arguments(p, item, &arguments);
    if ((item->is_qualified ? parse_qualifier(p, item) : item->space) != home ||
        !has_its_arguments(p, body))
        return;
    space->outer = home;
    struct signing signing = {.item = item};
    read_signature(p, &signing);
    const struct type *result = function->declarator.type->base;
    if (are_alike(&signing.declarator, &function->declarator) &&
        (is_dependent(result) || is_same_unqualified(signing.declarator.type->base, result)))
        body->space = space;
}

/* A specialisation for its very arguments, else its own, else one that is written elsewhere. */
static struct body find_body(struct parser *p, struct function *function)
{
    struct item *own = function->item;
    const item_list *items = &entity_of(p, NULL, BODIES, own->name)->items;
    struct body best = {function, own, own->body ? function->space : NULL};
    argument_list arguments = {0};
    list_arguments(p, function->space, &arguments);
    for (size_t i = 0; i < items->count && (!own->body || arguments.count > 0); i++) {
        struct body body = {function, items->items[i], NULL};
        const bool is_special = body.item->headers > 0 && !body.item->is_template;
        if (is_special ? arguments.count > 0 : !best.space)
            attempt(p, body.item->start, body.item->space, QUIETLY, try_body, &body);
        best = body.space ? body : best;
    }
    return best;
}

/* ---- Reading it ---- */

static struct variable *make_parameter(struct parser *p, const char *name, const struct type *type)
{
    struct variable *parameter = variable_make(p->job, p->program, STORAGE_LOCAL, type);
    parameter->name = name_of(p->job, name);
    return parameter;
}

static void read_body(struct parser *p, void *context)
{
    const struct body *body = context;
    struct function *function = body->function;
    struct variable *variable = function->variable;
    struct signing signing = {.item = body->item};
    p->cxx->use = function->use;
    if (!body->space)
        fail(p, function->use, "'%s' is declared, but not defined", variable->name->text);
    if (function->owner)
        cxx_complete(p, function->owner->type);
    read_signature(p, &signing);
    variable->parameters.count = 0;
    LIST_ADD(p->job, &variable->parameters, make_parameter(p, "kiln", p->program->context_type));
    if (function->owner && function->has_self)
        LIST_ADD(
            p->job, &variable->parameters,
            make_parameter(p, "this",
                           type_pointer(p->job, type_qualified(p->job, function->owner->type,
                                                               function->declarator.qualifiers))));
    for (size_t i = 0; i < signing.declarator.parameters.count; i++)
        LIST_ADD(p->job, &variable->parameters, signing.declarator.parameters.items[i]);
    if (signing.declarator.attributes.inlining)
        variable->inlining = signing.declarator.attributes.inlining;
    if (signing.declarator.attributes.most_threads)
        function->declarator.attributes = signing.declarator.attributes;
    variable->place = body->item->word->place;
    p->around.space = make_space(p, SPACE_BLOCK, body->space);
    seek(p, body->item->body);
    parse_function_body(p, variable, NULL);
    p->function.variable = variable;
    is_complete(p, cxx_deduce_result(p, NULL));
}

const struct type *cxx_deduce_result(struct parser *p, struct expr *value)
{
    struct variable *function = p->function.variable;
    if (is_dependent(function->type->base)) {
        struct type *type =
            memcpy(job_allocate(p->job, sizeof *type), function->type, sizeof *type);
        type->base = value ? resolve_auto(p, type->base, value) : &type_void;
        function->type = type;
    }
    return function->type->base;
}

void define_now(struct parser *p, struct function *function)
{
    if (function->progress != UNREAD)
        return;
    struct body body = find_body(p, function);
    function->progress = BEING_READ;
    const bool has_succeeded = attempt(
        p, body.item->start, body.space ? body.space : function->space, ALOUD, read_body, &body);
    function->progress = has_succeeded || !p->is_quiet ? READ : UNREAD;
    if (!has_succeeded)
        fail_quietly(p);
}

void want(struct parser *p, struct function *function, struct place use)
{
    const struct variable *caller = p->function.variable;
    const bool is_auto = is_dependent(function->variable->type->base);
    if (!function->use.origin) {
        function->use = cxx_blame(p, use);
        function->depth = (caller && caller->source ? caller->source->depth : 0) +
                          (function->space->arguments.count > 0);
    }
    if (function->depth > MAX_TEMPLATE_DEPTH)
        refuse_limit(p->job, function->use, "templates are nested too deeply: the limit is %d",
                     MAX_TEMPLATE_DEPTH);
    if (is_auto)
        define_now(p, function);
    if (is_auto && is_dependent(function->variable->type->base))
        fail(p, use, "'%s' is used before its result's type is known",
             function->variable->name->text);
}

static void read_wanted(struct parser *p, void *function)
{
    define_now(p, function);
}

static void reach_variable(struct parser *p, const struct variable *variable)
{
    struct function *function = variable->source;
    if (function && !function->is_reached) {
        function->is_reached = true;
        LIST_ADD(p->job, &p->cxx->reached, function);
    }
    struct entity *seen =
        variable->data.relocations.count > 0 ? entity_of(p, variable, MADE, NULL) : NULL;
    if (!seen || seen->was_sought)
        return;
    seen->was_sought = true;
    nest(p);
    for (size_t i = 0; i < variable->data.relocations.count; i++)
        reach_variable(p, variable->data.relocations.items[i].target);
    unnest(p);
}

static void reach_named(void *p, const struct expr *expr)
{
    if (expr->kind == EXPR_VARIABLE)
        reach_variable(p, expr->variable);
}

void define_reached(struct parser *p, struct function *first)
{
    struct cxx *cxx = p->cxx;
    size_t next = cxx->reached.count;
    for (reach_variable(p, first->variable); next < cxx->reached.count; next++) {
        attempt(p, cxx->end, cxx->global, ALOUD, read_wanted, cxx->reached.items[next]);
        stmt_visit(cxx->reached.items[next]->variable->body, reach_named, p);
    }
}
