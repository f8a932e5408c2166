/* Templates' parameters, arguments and instances. */
#include "lang/parse/cuda/cxx.h"

#define MAX_INSTANCES 20000

static const struct token *past_parameter(const struct token *token)
{
    while (token->kind != TOKEN_END && token->kind != ',' && token->kind != '>' &&
           token->kind != ';')
        token = token->kind == '<' && token[-1].kind == TOKEN_NAME ? past_angles(token)
                                                                   : past_brackets(token);
    return token;
}

static struct template_parameter skim_parameter(struct parser *p, const struct token *first,
                                                const struct token *end)
{
    struct template_parameter parameter = {.first = first, .kind = TAKES_VALUE};
    const struct token *last = first;
    for (const struct token *token = first; token < end && !parameter.fallback;
         token = token->kind == '<' ? past_angles(token) : past_brackets(token)) {
        if (token->kind == ELLIPSIS)
            fail_foreign(p, token->place, "parameter packs");
        if (token->kind == '(' && token[1].kind == '*' && !parameter.name)
            parameter.name = token[2].name;
        parameter.fallback = token->kind == '=' ? token + 1 : NULL;
        last = parameter.fallback ? last : token;
    }
    if (last > first && last->name && !keyword_of(last) && last[-1].kind != SCOPE)
        parameter.name = last->name;
    if (keyword_of(first) == KEYWORD_TEMPLATE)
        parameter.kind = TAKES_TEMPLATE;
    else if ((keyword_of(first) == KEYWORD_TYPENAME || keyword_of(first) == KEYWORD_STRUCT) &&
             last <= first + 1 && (last == first || parameter.name))
        parameter.kind = TAKES_TYPE;
    return parameter;
}

struct template *template_of(struct parser *p, struct item *item)
{
    if (item->template)
        return item->template;
    struct template *template = job_allocate(p->job, sizeof *template);
    const struct token *token = item->first;
    for (int i = 0; i < item->headers; i++, token++) {
        for (token += 2; token->kind != '>'; token += token->kind == ',') {
            const struct token *end = past_parameter(token);
            if (end == token || (end->kind != ',' && end->kind != '>'))
                fail(p, token->place, "expected a template's parameter");
            const struct template_parameter parameter = skim_parameter(p, token, end);
            LIST_ADD(p->job, &template->parameters, parameter);
            token = end;
        }
    }
    return item->template = template;
}

/* ---- Arguments ---- */

static void parse_argument(struct parser *p, void *context)
{
    struct argument *argument = context;
    const long outer = p->around.angle_depth;
    const struct token *start = position(p);
    p->around.angle_depth = p->cursor.braces + p->cursor.brackets + 1;
    if (starts_type(p, &p->cursor.token))
        argument->type = parse_type_name(p);
    else if (p->cxx->last.from == start && p->cxx->last.found.template)
        argument->template = parse_id(p, NULL).template;
    else
        argument->value = cxx_fold(p, value_of(p, cxx_as_builtin(p, parse_assignment(p))));
    p->around.angle_depth = outer;
}

void parse_template_arguments(struct parser *p, void *context)
{
    argument_list *list = context;
    expect(p, '<');
    for (bool more = !at(p, '>'); more; more = accept_token(p, ',')) {
        struct argument argument = {0};
        parse_argument(p, &argument);
        LIST_ADD(p->job, list, argument);
    }
    expect(p, '>');
}

static const struct variable *function_in(const struct expr *value)
{
    const struct expr *object = value->kind == EXPR_ADDRESS ? value->a : NULL;
    return object && object->kind == EXPR_VARIABLE && object->variable->storage >= STORAGE_STATIC
               ? object->variable
               : NULL;
}

static bool is_open(const struct argument *argument)
{
    return argument->type ? is_dependent(argument->type)
                          : argument->value && !expr_is_constant(argument->value) &&
                                !function_in(argument->value);
}

static void convert_value(struct parser *p, void *context)
{
    struct argument *argument = context;
    const struct specifiers specifiers = parse_specifiers(p);
    const struct type *type =
        decayed(p, resolve_auto(p, parse_declarator(p, &specifiers).type, argument->value));
    struct expr *value = convert_implicitly(p, argument->value, type, "a template's argument");
    if (expr_is_constant(value) && type->kind != TYPE_REAL)
        argument->value = expr_integer(p->job, type, value->integer);
}

static struct argument complete_argument(struct parser *p, const struct item *item,
                                         const struct template_parameter *parameter,
                                         struct argument argument, struct space *space)
{
    const char *name = parameter->name ? parameter->name->text : "";
    if (!argument.type && !argument.value && !argument.template) {
        if (!parameter->fallback)
            fail(p, p->cursor.previous.place,
                 "the template '%s' lacks an argument for its parameter '%s'", item->name->text,
                 name);
        replay(p, parameter->fallback, space, ALOUD, parse_argument, &argument);
    }
    if (parameter->kind == TAKES_TEMPLATE && argument.type && argument.type->space)
        argument = (struct argument){.template = argument.type->space->template};
    if (p->around.is_pattern && is_open(&argument))
        return argument;
    if (parameter->kind == TAKES_TYPE    ? !argument.type
        : parameter->kind == TAKES_VALUE ? !argument.value || is_open(&argument)
                                         : !argument.template)
        fail(p, p->cursor.previous.place, "the parameter '%s' of the template '%s' takes %s", name,
             item->name->text,
             parameter->kind == TAKES_TYPE    ? "a type"
             : parameter->kind == TAKES_VALUE ? "a constant"
                                              : "a template");
    if (argument.value && !p->around.is_pattern)
        replay(p, parameter->first, space, ALOUD, convert_value, &argument);
    return argument;
}

struct space *bind_arguments(struct parser *p, struct item *item, const argument_list *given)
{
    const struct template *template = template_of(p, item);
    struct space *space = make_space(p, SPACE_BLOCK, item->space);
    if (given->count > template->parameters.count)
        fail(p, p->cursor.previous.place, "the template '%s' takes %zu arguments, not %zu",
             item->name->text, template->parameters.count, given->count);
    for (size_t i = 0; i < template->parameters.count; i++) {
        const struct template_parameter *parameter = &template->parameters.items[i];
        const struct argument argument = complete_argument(
            p, item, parameter, i < given->count ? given->items[i] : (struct argument){0}, space);
        struct entity *entity = entity_of(p, space, ORDINARY, parameter->name);
        entity->binding = (struct binding){.type = argument.type, .constant = argument.value};
        entity->made = argument.template;
        LIST_ADD(p->job, &space->arguments, argument);
    }
    return space;
}

/* ---- Instances ---- */

/* A name that only the same type has. */
static const struct name *key_of_type(struct parser *p, const struct type *type)
{
    const struct name *inner = type->base ? key_of_type(p, type->base) : NULL;
    for (int64_t i = 0; type->kind == TYPE_FUNCTION && i < type->length; i++)
        inner = job_name(
            p->job,
            (const char *)(const struct name *[]){inner, key_of_type(p, type->parameters[i])},
            2 * sizeof(void *));
    const uintptr_t words[] = {type->kind << 8 | type->reference << 4 | type->qualifiers,
                               (uintptr_t)type->name,
                               (uintptr_t)type->record,
                               (uintptr_t)type->space,
                               (uintptr_t)type->length,
                               (uintptr_t)inner};
    return job_name(p->job, (const char *)words, sizeof words);
}

static const struct name *key_of(struct parser *p, const argument_list *arguments)
{
    const struct name *key = NULL;
    for (const struct argument *at = arguments->items; at < arguments->items + arguments->count;
         at++) {
        const uintptr_t words[] = {(uintptr_t)key, (uintptr_t)at->template,
                                   at->type ? (uintptr_t)key_of_type(p, at->type) : 0,
                                   !at->value ? 0
                                   : expr_is_constant(at->value)
                                       ? at->value->integer
                                       : (uintptr_t)function_in(at->value)};
        key = job_name(p->job, (const char *)words, sizeof words);
    }
    return key;
}

bool are_same_arguments(struct parser *p, const argument_list *a, const argument_list *b)
{
    return key_of(p, a) == key_of(p, b);
}

struct entity *instance_of(struct parser *p, const struct item *item,
                           const argument_list *arguments)
{
    struct entity *entity = entity_of(p, item, BODIES, key_of(p, arguments));
    if (!entity->was_sought && ++p->cxx->instances > MAX_INSTANCES)
        refuse_limit(p->job, cxx_blame(p, here(p)),
                     "there are too many instances of templates: the limit is %d", MAX_INSTANCES);
    entity->was_sought = true;
    return entity;
}

static struct name *name_of_instance(struct parser *p, const struct item *item,
                                     const argument_list *arguments)
{
    const char *list = "";
    for (size_t i = 0; i < arguments->count && strlen(list) < 80; i++) {
        const struct argument *argument = &arguments->items[i];
        list = job_format(p->job, "%s%s%.40s", list, i > 0 ? ", " : "",
                          argument->type ? type_spell(p->job, argument->type)
                          : argument->value && expr_is_constant(argument->value)
                              ? job_format(p->job, "%ld", (long)argument->value->integer)
                              : "...");
    }
    return name_of(p->job, job_format(p->job, "%s<%s>", item->name->text, list));
}

static void read_instance(struct parser *p, void *context)
{
    const struct item *item = context;
    if (item->kind == ITEM_USING)
        cxx_parse_using(p);
    else
        parse_declaration(p, NULL);
}

struct binding instantiate(struct parser *p, struct item *item, const argument_list *given)
{
    bool is_pattern = false;
    for (size_t i = 0; i < given->count && p->around.is_pattern; i++)
        is_pattern |= is_open(&given->items[i]);
    if (is_pattern && item->kind != ITEM_USING) {
        const struct type *type = make_placeholder(p, SPACE_INSTANCE, item);
        type->space->arguments = *given;
        return item->kind == ITEM_TYPE
                   ? (struct binding){.type = type}
                   : (struct binding){.constant = make_open_value(p, &type_int)};
    }
    const bool was_pattern = p->around.is_pattern;
    p->around.is_pattern = is_pattern;
    struct space *parameters = bind_arguments(p, item, given);
    p->around.is_pattern = was_pattern;
    struct entity *instance = instance_of(p, item, &parameters->arguments);
    if (instance->made && !is_pattern)
        return instance->binding;
    if (item->kind == ITEM_TYPE) {
        instance->binding.type = make_class(p, item, parameters);
        instance->binding.type->record->tag = name_of_instance(p, item, &parameters->arguments);
        instance->binding.type->space->template = item;
        instance->binding.type->space->arguments = parameters->arguments;
    } else {
        if (item->kind == ITEM_VARIABLES)
            choose_specialisation(p, item, &parameters->arguments, &item, &parameters);
        parameters->is_pattern = is_pattern;
        replay(p, item->start, parameters, ALOUD, read_instance, item);
        instance->binding = entity_of(p, parameters, ORDINARY, item->name)->binding;
    }
    instance->made = is_pattern ? NULL : parameters;
    return instance->binding;
}
