/* The expressions that start with a name or a keyword of C++'s or CUDA's, and members. */
#include "lang/parse/cuda/cxx.h"
#include "lang/read/literal.h"
#include "lang/tree/library.h"

#include <kiln/detail/abi.h>

/* ---- threadIdx and its like ---- */

static struct expr *place_at(struct parser *p, int place)
{
    struct expr *which = expr_integer(p->job, &type_int, (uint64_t)place);
    return expr_builtin(p->job, BUILTIN_PLACE, &type_uint, cxx_context(p), &which, 1);
}

/* Null if the name is none of those. */
static struct expr *parse_place(struct parser *p, const struct token *name)
{
    static const char *const names[] = {"threadIdx", "blockIdx", "blockDim", "gridDim"};
    int first = 0;
    while (first < KILN_PLACES_ && strcmp(name->name->text, names[first / 3]) != 0)
        first += 3;
    if (first == KILN_PLACES_)
        return NULL;
    const struct token *axis = peek(p);
    if (at(p, '.') && axis->length == 1 && axis->text[0] >= 'x' && axis->text[0] <= 'z') {
        advance(p);
        return place_at(p, first + advance(p).text[0] - 'x');
    }
    struct expr *const axes[] = {place_at(p, first), place_at(p, first + 1),
                                 place_at(p, first + 2)};
    struct found dim3 = {.name = {.name = name_of(p->job, "dim3")}};
    if (first >= KILN_BLOCK_DIM_ && look_in(p, p->cxx->library, &dim3))
        return construct_temporary(p, dim3.binding.type, axes, 3, name->place);
    return call_library(p, "make_uint3", axes, 3);
}

/* ---- Names ---- */

static struct expr *parse_call(struct parser *p, const struct found *found, struct expr *object,
                               bool is_member)
{
    expr_list arguments = {0};
    parse_arguments(p, &arguments);
    struct call call = {.callees = *found, .arguments = arguments.items, .count = arguments.count};
    const bool has_methods =
        found->functions.count > 0 && found->functions.items[0]->space->kind == SPACE_CLASS;
    call.object = has_methods ? object : NULL;
    call.callees.functions = (item_list){0}; /* the list may be a remembered one */
    for (size_t i = 0; i < found->functions.count; i++)
        LIST_ADD(p->job, &call.callees.functions, found->functions.items[i]);
    for (size_t i = 0; i < arguments.count && !is_member && !has_methods && !found->is_qualified;
         i++)
        look_beside(p, arguments.items[i]->type, &call.callees);
    struct expr *result =
        call.callees.functions.count == 0 && found->import && !call.callees.on_host &&
                library_lookup(found->name.name).kind != LIBRARY_IMPORT
            ? make_call(p, expr_variable(p->job, found->import), &arguments, found->name.place)
            : resolve_and_call(p, &call);
    job_recycle(p->job, call.callees.functions.items,
                call.callees.functions.capacity * sizeof(struct item *));
    job_recycle(p->job, arguments.items, arguments.capacity * sizeof(struct expr *));
    return result;
}

static struct expr *name_function(struct parser *p, const struct found *found)
{
    const struct token *name = &found->name;
    struct function *function = NULL;
    for (size_t i = 0; i < found->functions.count; i++) {
        if (found->functions.items[i]->marks & MARK_GLOBAL)
            fail_foreign(p, name->place, "launches from a kernel");
        struct function *other = function_of(p, found->functions.items[i], &found->arguments,
                                             found->functions.count > 1 ? QUIETLY : ALOUD);
        if (function && other && !have_same_signature(function, other))
            fail_foreign(p, name->place, "the address of an overloaded function");
        function = function ? function : other;
    }
    if (!function || function->has_self)
        fail_foreign(p, name->place,
                     function ? "pointers to methods"
                              : job_format(p->job, "the address of '%s'", name->name->text));
    want(p, function, name->place);
    function->is_address_taken = true;
    return expr_variable(p->job, function->variable);
}

/* `object` is what its members are of, or null. */
static struct expr *use_found(struct parser *p, const struct found *found, struct expr *object,
                              bool is_member)
{
    const struct token *name = &found->name;
    const struct binding *binding = &found->binding;
    if (binding->constant)
        return memcpy(job_allocate(p->job, sizeof *binding->constant), binding->constant,
                      sizeof *binding->constant);
    if (binding->variable)
        return use_variable(p, binding->variable);
    if (binding->type && (at(p, '(') || at(p, '{')))
        return cxx_parse_temporary(p, binding->type, name->place);
    if (binding->type && p->around.is_pattern) /* as T::value is, for all that is known */
        return make_open_value(p, &type_int);
    if (found->owner && !object && p->around.unevaluated > 0)
        object =
            expr_deref(p->job, expr_integer(p->job, type_pointer(p->job, found->owner->type), 0));
    if (found->owner && (!object || !derives_from(p, object->type, found->owner->type)))
        fail(p, name->place, "the member '%s' needs an object", name->name->text);
    if (found->owner)
        return follow(p, make_member(p, as_base(p, object, found->owner->type), name));
    if (binding->type || found->space || found->template)
        fail(p, name->place,
             found->template ? "the template '%s' needs its arguments" : "'%s' is no value",
             name->name->text);
    struct expr *place = is_found(found) ? NULL : parse_place(p, name);
    if (!place && !is_found(found) && (!at(p, '(') || library_lacks(name->name->text)))
        fail_unknown(p, found);
    return place        ? place
           : at(p, '(') ? parse_call(p, found, object, is_member)
                        : name_function(p, found);
}

struct expr *cxx_parse_member_access(struct parser *p, struct expr *object)
{
    const struct token op = advance(p);
    for (int depth = 0; op.kind == ARROW && object->type->record; depth++) {
        struct expr *inner = depth < MAX_NESTING && object->type->space
                                 ? cxx_operator(p, ARROW, &(struct expr *){object}, 1, op.place)
                                 : NULL;
        if (!inner)
            fail(p, op.place, "'%s' is no pointer: use '.'", type_spell(p->job, object->type));
        object = inner;
    }
    object =
        op.kind == ARROW ? make_unary(p, '*', object, op.place)
        : object->kind == EXPR_CHOICE || object->kind == EXPR_COMMA || object->kind == EXPR_ASSIGN
            ? cxx_as_object(p, object)
            : object;
    if (at(p, '~'))
        fail_foreign(p, here(p), "calls of destructors");
    if (!object->type->record || !object->type->space || !is_complete(p, object->type)) {
        const struct token name = expect_name(p);
        return make_member(p, object, &name);
    }
    const struct found found = parse_id(p, object->type->space);
    return as_placed(use_found(p, &found, object, true), found.name.place);
}

/* ---- Keywords ---- */

static struct expr *parse_named_cast(struct parser *p, const struct token *word)
{
    argument_list types = {0};
    parse_template_arguments(p, &types);
    if (types.count != 1 || !types.items->type)
        fail(p, word->place, "%s takes one type", word->name->text);
    expect(p, '(');
    struct expr *value = parse_expression(p);
    expect(p, ')');
    return (word->text[0] == 's' ? cxx_cast : reinterpret)(p, value, types.items->type,
                                                           word->place);
}

struct expr *call_on_gpu(struct parser *p, const char *name, const struct type *result,
                         const expr_list *arguments)
{
    struct job *job = p->job;
    const struct type **parameters = job_allocate(job, arguments->count * sizeof(struct type *));
    for (size_t i = 0; i < arguments->count; i++)
        parameters[i] = (arguments->items[i] = value_of(p, arguments->items[i]))->type;
    struct variable *function =
        variable_make(job, p->program, STORAGE_FUNCTION,
                      NEW(job, struct type, .kind = TYPE_FUNCTION, .alignment = 1, .bytes = 1,
                          .has_prototype = true, .base = result,
                          .length = (int64_t)arguments->count, .parameters = parameters));
    function->name = name_of(job, name);
    function->import = NEW(job, struct import, .name = name,
                           .is_pure = arguments->count == 0 && result->kind == TYPE_POINTER);
    return expr_call(job, value_of(p, expr_variable(job, function)), arguments->items,
                     arguments->count);
}

/* For the library: __kiln_gpu<type>("name", arguments...) and __kiln_refuse("what"). With no
 * arguments the first says whether the code is a GPU's, and __kiln_check whether it is for
 * check=on.
 * __kiln_kind<type> is an enum type_kind. */
static struct expr *parse_kilns_own(struct parser *p, const struct token *word)
{
    argument_list types = {0};
    expr_list arguments = {0};
    const struct origin *origin = place_in_file(word->place).origin;
    if (!origin || !origin->is_kilns)
        fail(p, word->place, "'%s' is Kiln's own", word->name->text);
    if (token_is(word, "__kiln_check"))
        return expr_integer(p->job, &type_bool, p->job->is_checked);
    if (keyword_of(word) == KEYWORD_FOR_GPU && !at(p, '<'))
        return expr_integer(p->job, &type_bool, p->pp.reading.tier == TIER_GPU);
    if (at(p, '<'))
        parse_template_arguments(p, &types);
    if (types.count > 0 && token_is(word, "__kiln_kind"))
        return types.items->type->kind == TYPE_OPAQUE
                   ? make_open_value(p, &type_int)
                   : expr_integer(p->job, &type_int, types.items->type->kind);
    expect(p, '(');
    const struct token string = advance(p);
    const char *text = literal_text(p->job, &string);
    if (types.count == 0)
        fail_foreign(p, word->place, text);
    while (accept_token(p, ',')) {
        struct expr *argument = parse_assignment(p);
        LIST_ADD(p->job, &arguments, argument);
    }
    expect(p, ')');
    return call_on_gpu(p, text, types.items->type, &arguments);
}

static struct expr *parse_this(struct parser *p, struct place place)
{
    struct expr *self = self_of(p, p->function.self ? expr_deref(p->job, p->function.self) : NULL);
    if (!self)
        fail(p, place, "'this' stands in no method");
    return as_result(p, address_of(p, self), place);
}

static struct expr *parse_keyword(struct parser *p)
{
    const struct token word = advance(p);
    switch (keyword_of(&word)) {
    case KEYWORD_THIS:
        return parse_this(p, word.place);
    case KEYWORD_LITERAL:
        return expr_integer(p->job,
                            word.text[0] == 'n' ? type_pointer(p->job, &type_void) : &type_bool,
                            word.text[0] == 't');
    case KEYWORD_CAST:
        return parse_named_cast(p, &word);
    case KEYWORD_UNSUPPORTED:
        fail_foreign(p, word.place, job_format(p->job, "'%s' in device code", word.name->text));
    default:
        return parse_kilns_own(p, &word);
    }
}

struct expr *cxx_parse_primary(struct parser *p)
{
    const struct token token = p->cursor.token;
    const enum keyword keyword = keyword_of(&token);
    if (token.kind == '{')
        return parse_braces(p);
    if (token.kind == '[')
        return parse_lambda(p);
    if (keyword > KEYWORD_OPERATOR && keyword <= KEYWORD_REFUSE)
        return parse_keyword(p);
    if ((keyword && keyword <= KEYWORD_UNSIGNED) || keyword == KEYWORD_DECLTYPE ||
        keyword == KEYWORD_TYPENAME) {
        const struct type *type = parse_specifiers(p).type;
        if (!at(p, '(') && !at(p, '{'))
            fail(p, token.place, "expected an expression, not a type");
        return cxx_parse_temporary(p, type, token.place);
    }
    if (token.kind != SCOPE && (!token.name || (keyword && keyword != KEYWORD_OPERATOR)))
        return NULL;
    const struct found found = parse_id(p, NULL);
    struct expr *self = p->function.self ? expr_deref(p->job, p->function.self) : NULL;
    return use_found(p, &found, found.owner && found.owner->is_closure ? self : self_of(p, self),
                     false);
}
