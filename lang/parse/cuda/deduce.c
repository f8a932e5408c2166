/* Deducing a template's arguments. Its parameters' types are read once with placeholders for those,
 * and the *patterns* that come out are laid over the types that it is given. */
#include "lang/parse/cuda/cxx.h"

static struct space *bind_placeholders(struct parser *p, struct item *item)
{
    const struct template *template = template_of(p, item);
    struct space *space = make_space(p, SPACE_BLOCK, item->space);
    space->is_pattern = true;
    for (size_t i = 0; i < template->parameters.count; i++) {
        const struct type *type = make_placeholder(p, SPACE_PARAMETER, item);
        struct binding *binding =
            &entity_of(p, space, ORDINARY, template->parameters.items[i].name)->binding;
        type->space->index = i;
        if (template->parameters.items[i].kind != TAKES_VALUE) {
            binding->type = type;
        } else {
            struct type *number =
                memcpy(job_allocate(p->job, sizeof *number), &type_long, sizeof *number);
            number->space = type->space;
            binding->constant = make_open_value(p, number);
        }
    }
    return space;
}

static void read_pattern(struct parser *p, void *context)
{
    const struct specifiers specifiers = parse_specifiers(p);
    const struct type *type = parse_declarator(p, &specifiers).type;
    ((struct argument *)context)->type = decayed(p, type);
}

/* A parameter that cannot be read so has none, and deduces nothing. */
static const argument_list *patterns_of(struct parser *p, struct item *item)
{
    struct template *template = template_of(p, item);
    if (template->has_patterns)
        return &template->patterns;
    struct space *space = bind_placeholders(p, item);
    argument_list patterns = {0};
    if (item->kind != ITEM_FUNCTION)
        try_template(p, item->arguments, space, parse_template_arguments, &patterns);
    for (const struct token *token = item->parameters;
         token && (token == item->parameters || token->kind == ',') && token[1].kind != ')';
         token = past_value(token + 1)) {
        struct argument pattern = {0};
        attempt(p, token + 1, space, QUIETLY, read_pattern, &pattern);
        LIST_ADD(p->job, &patterns, pattern);
    }
    template->patterns = patterns;
    template->has_patterns = true;
    return &template->patterns;
}

struct deduction {
    struct parser *p;
    const struct item *item;
    argument_list *arguments;
    size_t given;   /* how many of those were written */
    bool is_strict; /* no conversion will follow */
};

static bool are_same_values(const struct expr *a, const struct expr *b)
{
    return a && b &&
           (expr_is_constant(a) && expr_is_constant(b) ? a->integer == b->integer
                                                       : a->type->space == b->type->space);
}

static bool settle(const struct deduction *d, const struct space *parameter, struct argument found)
{
    if (parameter->template != d->item || parameter->index < d->given ||
        parameter->index >= d->arguments->count)
        return true;
    struct argument *known = &d->arguments->items[parameter->index];
    if (!known->type && !known->value && !known->template)
        *known = found;
    if (found.template)
        return known->template == found.template;
    return found.type ? known->type && is_same_type(known->type, found.type)
                      : are_same_values(known->value, found.value);
}

static bool match(const struct deduction *d, const struct type *pattern, const struct type *type);

static bool match_lists(const struct deduction *d, const argument_list *patterns,
                        const argument_list *arguments)
{
    for (size_t i = 0; i < MIN(patterns->count, arguments->count); i++) {
        const struct argument *pattern = &patterns->items[i], *argument = &arguments->items[i];
        const struct expr *value = pattern->value;
        if (pattern->type && (argument->type ? !match(d, pattern->type, argument->type)
                                             : argument->value && !is_dependent(pattern->type)))
            return false;
        if (pattern->type && argument->template && pattern->type->space &&
            pattern->type->space->kind == SPACE_PARAMETER &&
            !settle(d, pattern->type->space, *argument))
            return false;
        if (value && value->kind == EXPR_VARIABLE && value->type->space &&
            !settle(d, value->type->space, *argument))
            return false;
        if (value && expr_is_constant(value) && !are_same_values(value, argument->value))
            return false;
    }
    return true;
}

static bool match_instance(const struct deduction *d, const struct space *pattern,
                           struct space *class)
{
    if (!class)
        return false;
    if (pattern->outer ? class->template && settle(d, pattern->outer,
                                                   (struct argument){.template = class->template})
                       : class->template == pattern->template)
        return match_lists(d, &pattern->arguments, &class->arguments);
    if (d->is_strict || class->kind != SPACE_CLASS)
        return false;
    open_class(d->p, class);
    for (size_t i = 0; i < class->used.count; i++)
        if (match_instance(d, pattern, class->used.items[i]))
            return true;
    return false;
}

static bool match_length(const struct deduction *d, const struct type *pattern,
                         const struct type *type)
{
    struct job *job = d->p->job;
    if (!pattern->space)
        return pattern->length == type->length;
    struct expr *length = expr_integer(job, &type_long, (uint64_t)type->length);
    return type->space || settle(d, pattern->space, (struct argument){.value = length});
}

static bool match(const struct deduction *d, const struct type *pattern, const struct type *type)
{
    struct job *job = d->p->job;
    if (!is_dependent(pattern))
        return !d->is_strict || is_same_type(pattern, type);
    if (d->is_strict && pattern->qualifiers & ~type->qualifiers)
        return false;
    if (pattern->kind == TYPE_OPAQUE && pattern->space->kind == SPACE_INSTANCE)
        return match_instance(d, pattern->space, type->space);
    if (pattern->kind == TYPE_OPAQUE)
        return settle(
            d, pattern->space,
            (struct argument){.type = type_qualified(job, type_unqualified(job, type),
                                                     type->qualifiers & ~pattern->qualifiers)});
    if (pattern->kind != type->kind || pattern->reference != type->reference ||
        (pattern->kind == TYPE_ARRAY && !match_length(d, pattern, type)))
        return !d->is_strict && pattern->kind == TYPE_POINTER && type->kind != TYPE_ARRAY &&
               !type->record;
    for (int64_t i = 0; pattern->kind == TYPE_FUNCTION && i < MIN(pattern->length, type->length);
         i++)
        if (!match(d, pattern->parameters[i], type->parameters[i]))
            return false;
    return match(d, pattern->base, type->base);
}

static struct deduction start(struct parser *p, struct item *item, argument_list *arguments,
                              bool is_strict)
{
    const struct deduction d = {p, item, arguments, arguments->count, is_strict};
    while (arguments->count < template_of(p, item)->parameters.count)
        LIST_ADD(p->job, arguments, (struct argument){0});
    return d;
}

bool deduce_from_call(struct parser *p, struct item *item, argument_list *arguments,
                      struct expr *const *given, size_t count)
{
    const argument_list *patterns = patterns_of(p, item);
    const struct deduction d = start(p, item, arguments, false);
    for (size_t i = 0; i < MIN(count, patterns->count); i++) {
        const struct type *pattern = patterns->items[i].type, *type = cxx_type_of(given[i]);
        if (!pattern || type == &type_braces)
            continue;
        const bool forwards = pattern->reference == RVALUE_REFERENCE &&
                              pattern->base->kind == TYPE_OPAQUE && !pattern->base->qualifiers;
        if (forwards && is_lvalue(given[i]))
            type = cxx_make_reference(p, type, LVALUE_REFERENCE);
        if (!match(&d, pattern->reference ? pattern->base : pattern,
                   pattern->reference ? type : decayed(p, type)))
            return false;
    }
    return count <= patterns->count || item->parameters[1].kind != ')';
}

/* ---- Choosing among templates ---- */

static argument_list bare_patterns(struct parser *p, struct item *item)
{
    const argument_list *patterns = patterns_of(p, item);
    argument_list bare = {0};
    for (size_t i = 0; i < patterns->count; i++) {
        struct argument pattern = patterns->items[i];
        if (item->kind == ITEM_FUNCTION && pattern.type && pattern.type->reference)
            pattern.type = type_unqualified(p->job, pattern.type->base);
        LIST_ADD(p->job, &bare, pattern);
    }
    return bare;
}

static bool takes_all_of(struct parser *p, struct item *general, struct item *special)
{
    const argument_list patterns = bare_patterns(p, general), given = bare_patterns(p, special);
    argument_list arguments = {0};
    const struct deduction d = start(p, general, &arguments, true);
    return match_lists(&d, &patterns, &given);
}

/* As `const T &` is beside `T &`, and `T &` beside `T &&`. */
static bool has_narrower_reference(struct parser *p, struct item *a, struct item *b)
{
    const argument_list *own = patterns_of(p, a), *others = patterns_of(p, b);
    for (size_t i = 0; i < MIN(own->count, others->count); i++) {
        const struct type *x = own->items[i].type, *y = others->items[i].type;
        if (x && y && x->reference && y->reference &&
            (x->reference != y->reference ? x->reference == LVALUE_REFERENCE
                                          : x->base->qualifiers & ~y->base->qualifiers))
            return true;
    }
    return false;
}

bool is_more_special(struct parser *p, struct item *a, struct item *b)
{
    return takes_all_of(p, b, a) && (!takes_all_of(p, a, b) || has_narrower_reference(p, a, b));
}

struct trial {
    struct item *item, *template;
    const argument_list *arguments;
    struct space *parameters; /* null unless it fits */
};

/* What has been deduced must give the instance's arguments again. */
static void try_specialisation(struct parser *p, void *context)
{
    struct trial *trial = context;
    struct item *item = trial->item;
    if ((item->is_qualified ? parse_qualifier(p, item) : item->space) != trial->template->space)
        return;
    argument_list deduced = {0}, written = {0};
    const struct deduction d = start(p, item, &deduced, true);
    if (!match_lists(&d, patterns_of(p, item), trial->arguments))
        return;
    struct space *parameters = p->around.space = bind_arguments(p, item, &deduced);
    seek(p, item->arguments);
    parse_template_arguments(p, &written);
    parameters->outer = trial->template->space;
    if (are_same_arguments(p, &bind_arguments(p, trial->template, &written)->arguments,
                           trial->arguments))
        trial->parameters = parameters;
}

void choose_specialisation(struct parser *p, struct item *template, const argument_list *arguments,
                           struct item **definition, struct space **parameters)
{
    const item_list *items = &entity_of(p, NULL, SPECIALS, template->name)->items;
    struct trial best = {0};
    for (size_t i = 0; i < items->count; i++) {
        struct trial trial = {items->items[i], template, arguments, NULL};
        if (trial.item->kind == template->kind &&
            (trial.item->is_qualified || trial.item->space == template->space))
            try_template(p, trial.item->arguments, trial.item->space, try_specialisation, &trial);
        if (trial.parameters &&
            (!best.item || !trial.item->is_template ||
             (best.item->is_template && is_more_special(p, trial.item, best.item))))
            best = trial;
    }
    if (best.item) {
        *definition = best.item;
        *parameters = best.parameters;
    }
}
