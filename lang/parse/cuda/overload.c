/* Choosing among functions of one name. */
#include "lang/parse/cuda/cxx.h"
#include "lang/tree/library.h"

/* ---- One argument ---- */

static bool are_similar(const struct type *a, const struct type *b)
{
    return a->kind == TYPE_POINTER && b->kind == TYPE_POINTER
               ? !(a->base->qualifiers & ~b->base->qualifiers) && are_similar(a->base, b->base)
               : is_same_unqualified(a, b);
}

static int fit_of_pointer(struct parser *p, const struct type *from, const struct type *to)
{
    const int step = from->base->qualifiers != to->base->qualifiers;
    if (from->base->qualifiers & ~to->base->qualifiers)
        return FIT_NONE;
    if (are_similar(from->base, to->base))
        return FIT_EXACT + step;
    if (derives_from(p, from->base, to->base))
        return FIT_CONVERTED + step;
    return to->base->kind == TYPE_VOID && from->base->kind != TYPE_FUNCTION
               ? FIT_CONVERTED + 2 + step
               : FIT_NONE;
}

static int fit_of_number(const struct type *from, const struct type *to)
{
    if (to->space || (from->space && from->space->is_scoped))
        return FIT_NONE;
    const bool widens = from->kind == TYPE_REAL ? to->name == type_double.name
                                                : to->name == type_promoted(from)->name;
    return widens ? FIT_PROMOTED : FIT_CONVERTED;
}

static int fit_of_types(struct parser *p, const struct type *from, const struct type *to)
{
    if (is_same_unqualified(from, to))
        return FIT_EXACT;
    if (type_is_number(from) && type_is_number(to))
        return fit_of_number(from, to);
    if (from->kind == TYPE_POINTER && to->kind == TYPE_POINTER)
        return fit_of_pointer(p, from, to);
    if (from->kind == TYPE_POINTER && to->kind == TYPE_BOOL)
        return FIT_CONVERTED + 4;
    return derives_from(p, from, to) ? FIT_CONVERTED : FIT_NONE;
}

static int fit_of_reference(struct parser *p, struct expr *argument, const struct type *type,
                            bool allows_user)
{
    const struct type *from = cxx_type_of(argument), *to = type->base;
    const bool wants_lvalue = type->reference == LVALUE_REFERENCE,
               takes_any = !wants_lvalue || to->qualifiers == QUALIFIER_CONST;
    const bool is_same = is_same_unqualified(from, to);
    if (!is_same && !derives_from(p, from, to))
        return takes_any ? fit_of(p, argument, to, allows_user) : FIT_NONE;
    if (from->qualifiers & ~to->qualifiers || (is_lvalue(argument) ? !wants_lvalue : !takes_any))
        return FIT_NONE;
    return (is_same ? FIT_EXACT : FIT_CONVERTED) + (from->qualifiers != to->qualifiers) +
           2 * (is_lvalue(argument) != wants_lvalue);
}

static const struct type *result_of(const struct function *function)
{
    const struct type *result = function->variable->type->base;
    return result->reference ? result->base : result;
}

int fit_of(struct parser *p, struct expr *argument, const struct type *type, bool allows_user)
{
    if (type->reference)
        return fit_of_reference(p, argument, type, allows_user);
    if (argument->type == &type_braces)
        return type_is_scalar(type) ? FIT_CONVERTED : allows_user ? FIT_BY_USER : FIT_NONE;
    const int fit = fit_of_types(p, decayed(p, cxx_type_of(argument)), type);
    if (fit == FIT_NONE && type->kind == TYPE_POINTER && argument->kind == EXPR_CONSTANT &&
        is_null(argument))
        return FIT_CONVERTED;
    const struct function *conversion =
        fit == FIT_NONE && allows_user ? find_conversion(p, argument, type, true) : NULL;
    if (!conversion)
        return fit;
    return FIT_BY_USER + (conversion->is_constructor
                              ? 0
                              : fit_of_types(p, decayed(p, result_of(conversion)), type));
}

/* ---- Candidates ---- */

struct candidate {
    struct function *function;
    int *fits; /* of the object, and then of each argument */
};

typedef LIST_OF(struct candidate) candidate_list;

static int fit_of_object(struct parser *p, const struct function *function,
                         const struct expr *object)
{
    if (!function->owner || !function->has_self || function->is_constructor || !object)
        return FIT_EXACT;
    const unsigned qualifiers = object->type->qualifiers, own = function->declarator.qualifiers;
    const unsigned marks = function->item->marks;
    return qualifiers & ~own || !derives_from(p, object->type, function->owner->type) ||
                   (marks & MARK_OF_RVALUES && is_lvalue(object))
               ? FIT_NONE
               : FIT_EXACT + (qualifiers != own) +
                     2 * (marks & MARK_OF_LVALUES && !is_lvalue(object));
}

static bool takes_that_many(const struct function *function, size_t count)
{
    const struct type *type = function->variable->type;
    const variable_list *parameters = &function->declarator.parameters;
    if (count >= (size_t)type->length)
        return count == (size_t)type->length || type->is_variadic;
    return count < parameters->count && parameters->items[count]->fallback;
}

static void consider(struct parser *p, const struct call *call, struct function *function,
                     candidate_list *list)
{
    const size_t first = call->is_operator && function->owner;
    const struct type *type = function->variable->type;
    if (!takes_that_many(function, call->count - first))
        return;
    int *fits = job_allocate(p->job, (call->count + 1) * sizeof *fits);
    fits[first] = fit_of_object(p, function, first ? call->arguments[0] : call->object);
    bool is_viable = fits[first] != FIT_NONE;
    for (size_t i = first; i < call->count && is_viable; i++) {
        fits[i + 1] =
            i - first < (size_t)type->length
                ? fit_of(p, call->arguments[i], type->parameters[i - first], !call->is_direct)
                : FIT_DOTS;
        is_viable = fits[i + 1] != FIT_NONE;
    }
    if (is_viable)
        LIST_ADD(p->job, list, (struct candidate){function, fits});
}

static struct function *function_for(struct parser *p, const struct call *call, struct item *item,
                                     unsigned manner)
{
    const size_t first =
        call->is_operator && item->space->kind == SPACE_CLASS && !(item->marks & MARK_FRIEND);
    argument_list arguments = {0};
    if ((call->is_implicit && item->marks & MARK_EXPLICIT) ||
        (call->callees.has_arguments && !item->is_template))
        return NULL;
    for (size_t i = 0; i < call->callees.arguments.count; i++)
        LIST_ADD(p->job, &arguments, call->callees.arguments.items[i]);
    if (item->is_template &&
        !deduce_from_call(p, item, &arguments, first ? call->arguments + 1 : call->arguments,
                          call->count - first))
        return NULL;
    return function_of(p, item, &arguments, manner);
}

/* <math.h>'s functions are those of floats if all that they are given is. */
static struct function *import_for(struct parser *p, const struct call *call)
{
    struct variable *import = call->callees.import;
    const struct library_entry entry = library_lookup(call->callees.name.name);
    bool is_float =
        entry.kind == LIBRARY_IMPORT && !entry.is_float && strpbrk(entry.signature + 1, "rR");
    for (size_t i = 0; is_float && i < call->count && entry.signature[i + 1]; i++)
        is_float = entry.signature[i + 1] != 'r' ||
                   call->arguments[i]->type->name == type_float.name ||
                   call->arguments[i]->type->record;
    if (is_float)
        import = look_up_in_library(
                     p, name_of(p->job, job_format(p->job, "%sf", call->callees.name.name->text)))
                     ->variable;
    return NEW(p->job, struct function, .variable = import);
}

struct listing {
    const struct call *call;
    struct item *item;
    struct function *function;
};

static void find_function(struct parser *p, void *context)
{
    struct listing *listing = context;
    listing->function = function_for(p, listing->call, listing->item, ALOUD);
    if (!listing->function)
        fail_quietly(p);
}

/* Such a one cannot be read, and would lose to another that fits as well. */
static bool has_pack(const struct item *item)
{
    for (const struct token *token = item->first; token < item->start; token++)
        if (token->kind == ELLIPSIS)
            return true;
    return false;
}

static candidate_list list_candidates(struct parser *p, const struct call *call)
{
    candidate_list list = {0};
    for (size_t i = 0; i < call->callees.functions.count; i++) {
        struct listing listing = {call, call->callees.functions.items[i], NULL};
        struct item *item = listing.item;
        if (item->is_template && !has_pack(item))
            try_template(p, item->start, item->space, find_function, &listing);
        else if (!item->is_template)
            listing.function = function_for(p, call, item, QUIETLY);
        if (listing.function)
            consider(p, call, listing.function, &list);
    }
    if (call->callees.import)
        consider(p, call, import_for(p, call), &list);
    return list;
}

/* ---- The best one ---- */

static bool is_kilns(const struct function *function)
{
    const struct origin *origin =
        function->item ? place_in_file(function->item->first->place).origin : NULL;
    return !origin || origin->is_kilns;
}

/* Positive if `a` is the better, and 0 if neither is. A program may define what CUDA has too. */
static int compare(struct parser *p, const struct candidate *a, const struct candidate *b,
                   size_t count)
{
    bool wins = false, loses = false;
    for (size_t i = 0; i <= count; i++) {
        wins |= a->fits[i] < b->fits[i];
        loses |= a->fits[i] > b->fits[i];
    }
    if (wins || loses)
        return wins - loses;
    struct item *first = a->function->item, *second = b->function->item;
    const bool is_template[] = {first && first->is_template, second && second->is_template};
    if (is_template[0] != is_template[1])
        return is_template[1] - is_template[0];
    if (is_kilns(a->function) != is_kilns(b->function))
        return is_kilns(b->function) - is_kilns(a->function);
    return is_template[0] ? is_more_special(p, first, second) - is_more_special(p, second, first)
                          : !second - !first;
}

static const char *spell_arguments(struct parser *p, const struct call *call)
{
    const char *list = "";
    for (size_t i = 0; i < call->count && strlen(list) < 200; i++)
        list = job_format(p->job, "%s%s%s", list, i > 0 ? ", " : "",
                          type_spell(p->job, cxx_type_of(call->arguments[i])));
    return list;
}

struct function *resolve(struct parser *p, const struct call *call)
{
    const candidate_list list = list_candidates(p, call);
    const struct candidate *best = list.items;
    for (size_t i = 1; i < list.count; i++)
        best = compare(p, &list.items[i], best, call->count) > 0 ? &list.items[i] : best;
    for (size_t i = 0; i < list.count; i++) {
        const struct function *other = list.items[i].function;
        if (other != best->function && compare(p, best, &list.items[i], call->count) <= 0 &&
            !have_same_signature(best->function, other))
            fail(p, call->callees.name.place,
                 "the call of '%s' with (%s) is ambiguous: it may be '%s' or '%s'",
                 other->variable->name->text, spell_arguments(p, call),
                 type_spell(p->job, best->function->variable->type),
                 type_spell(p->job, other->variable->type));
    }
    struct function *function = list.count > 0 ? best->function : NULL;
    job_recycle(p->job, list.items, list.capacity * sizeof *list.items);
    return function;
}

void fail_to_resolve(struct parser *p, const struct call *call)
{
    const struct found *callees = &call->callees;
    const char *options = "";
    if (callees->functions.count == 0 && !callees->import)
        fail_unknown(p, callees);
    for (size_t i = 0; i < callees->functions.count && strlen(options) < 200; i++) {
        struct item *item = callees->functions.items[i];
        /* One that cannot be read may be the one that was meant. */
        const size_t errors = p->job->error_places.count;
        const struct function *function = item->is_template && callees->functions.count > 1
                                              ? NULL
                                              : function_for(p, call, item, ALOUD);
        if (p->job->error_places.count > errors)
            fail_quietly(p);
        if (function)
            options = job_format(p->job, "%s%s'%s'", options, *options ? ", " : "; it has ",
                                 type_spell(p->job, function->variable->type));
    }
    const struct item *first = callees->functions.count > 0 ? callees->functions.items[0] : NULL;
    const bool constructs = first && strcmp(first->name->text, "constructor of") == 0;
    fail(p, callees->name.place, "no %s '%s' takes (%s)%s",
         constructs ? "constructor of" : "function",
         constructs ? type_spell(p->job, first->space->type) : callees->name.name->text,
         spell_arguments(p, call), options);
}

/* ---- Conversions that a class declares ---- */

static struct function *find_conversion_function(struct parser *p, struct expr *value,
                                                 const struct type *type, bool is_implicit)
{
    const struct found found = members_named(p, value->type, "operator type", value->place);
    struct function *best = NULL;
    int least = FIT_NONE;
    for (size_t i = 0; i < found.functions.count; i++) {
        struct item *item = found.functions.items[i];
        struct function *function =
            item->is_template || (is_implicit && item->marks & MARK_EXPLICIT)
                ? NULL
                : function_of(p, item, NULL, QUIETLY);
        const int object_fit = function ? fit_of_object(p, function, value) : FIT_NONE;
        if (object_fit == FIT_NONE)
            continue;
        const struct type *result = decayed(p, result_of(function));
        const int fit = type                      ? fit_of_types(p, result, type)
                        : !type_is_scalar(result) ? FIT_NONE
                                                  : result->kind == TYPE_BOOL;
        if (fit < FIT_NONE && 2 * fit + object_fit < least) {
            least = 2 * fit + object_fit;
            best = function;
        }
    }
    return best;
}

struct function *find_conversion(struct parser *p, struct expr *value, const struct type *type,
                                 bool is_implicit)
{
    struct function *function =
        value->type->record ? find_conversion_function(p, value, type, is_implicit) : NULL;
    if (function || !type || !type->record || !type->space)
        return function;
    return resolve(p,
                   &(struct call){.callees = members_named(p, type, "constructor of", value->place),
                                  .arguments = &value,
                                  .count = 1,
                                  .is_implicit = is_implicit,
                                  .is_direct = true});
}
