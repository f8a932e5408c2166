/* What a name means in a space. Its items are read as it is found. */
#include "lang/parse/cuda/cxx.h"

struct space *make_space(struct parser *p, enum space_kind kind, struct space *outer)
{
    return NEW(p->job, struct space, .kind = kind, .outer = outer);
}

/* The job's table of names serves, with the key's bytes for a spelling. */
struct entity *entity_of(struct parser *p, const void *owner, enum table table, const void *key)
{
    const uintptr_t words[] = {(uintptr_t)owner << 3 | table, (uintptr_t)key};
    struct name *name = job_name(p->job, (const char *)words, sizeof words);
    if (!name->ordinary)
        name->ordinary = job_allocate(p->job, sizeof(struct entity));
    return CONTAINER_OF(name->ordinary, struct entity, binding);
}

struct binding *cxx_bind(struct parser *p, struct name *name, struct binding binding)
{
    struct entity *entity = entity_of(p, p->around.space, ORDINARY, name);
    entity->binding = binding;
    return &entity->binding;
}

static void read_item(struct parser *p, void *context)
{
    const struct item *item = context;
    if (item->kind == ITEM_USING)
        cxx_parse_using(p);
    else if (item->kind == ITEM_TYPE)
        parse_enumeration(p);
    else
        parse_declaration(p, NULL);
}

static void read_once(struct parser *p, struct item *item)
{
    if (item->progress != UNREAD)
        return;
    item->progress = BEING_READ;
    const bool has_succeeded = attempt(p, item->start, item->space, ALOUD, read_item, item);
    item->progress = has_succeeded ? READ : UNREAD;
    if (!has_succeeded)
        fail_quietly(p);
}

static bool is_in_source(const struct parser *p, const struct token *token)
{
    return (uintptr_t)token - (uintptr_t)p->cxx->tokens <=
           (uintptr_t)p->cxx->end - (uintptr_t)p->cxx->tokens;
}

/* What is declared further down does not count, but for a function that a template's instance finds
 * beside its arguments. */
static bool is_in_sight(const struct parser *p, const struct item *item, bool is_beside)
{
    if (item->space->kind != SPACE_NAMESPACE || !is_in_source(p, item->first) ||
        !is_in_source(p, position(p)) || item->first < position(p))
        return true;
    for (const struct space *space = p->around.space; space && is_beside; space = space->outer)
        if (space->arguments.count > 0 || space->is_pattern)
            return true;
    return false;
}

static bool is_for_device(const struct item *item)
{
    if (item->kind == ITEM_FUNCTION)
        return item->marks & (MARK_DEVICE | MARK_GLOBAL);
    return item->kind != ITEM_VARIABLES ||
           item->marks & (MARK_DEVICE | MARK_CONSTANT | MARK_SHARED | MARK_TYPEDEF | MARK_CONST |
                          MARK_CONSTEXPR);
}

enum search { BY_SCOPE, BESIDE, AMONG_FRIENDS };

static bool add_functions(struct parser *p, const item_list *items, enum search search,
                          struct found *found)
{
    const size_t before = found->functions.count;
    spend(p, items->count);
    for (size_t i = 0; i < items->count; i++) {
        struct item *item = items->items[i];
        if (!is_for_device(item))
            found->on_host = item;
        else if (item->kind == ITEM_FUNCTION &&
                 !(item->marks & MARK_FRIEND) != (search == AMONG_FRIENDS) &&
                 is_in_sight(p, item, search != BY_SCOPE))
            LIST_ADD(p->job, &found->functions, item);
    }
    return found->functions.count > before;
}

/* The definition, if there is one. */
static struct item *find_tag(struct parser *p, struct space *space, struct name *name)
{
    const item_list *items = &entity_of(p, space, TAGS, name)->items;
    struct item *best = NULL;
    spend(p, items->count);
    for (size_t i = 0; i < items->count; i++)
        if (!best || items->items[i]->body)
            best = items->items[i];
    return best;
}

static bool take_tag(struct parser *p, struct space *space, struct found *found)
{
    struct item *item = find_tag(p, space, found->name.name);
    if (item && item->is_template) {
        found->template = item;
    } else if (item && keyword_of(item->start) == KEYWORD_ENUM) {
        read_once(p, item);
        found->binding.type = entity_of(p, item, MADE, NULL)->binding.type;
    } else if (item) {
        found->binding.type = make_class(p, item, space);
    }
    return item != NULL;
}

static bool look_here(struct parser *p, struct space *space, struct found *found)
{
    struct entity *entity = entity_of(p, space, ORDINARY, found->name.name);
    if (space->texts && !entity->was_sought)
        library_seek(p, space, found->name.name);
    entity->was_sought = true;
    const bool has_functions = found->functions.count > 0 || found->import;
    if (space != p->cxx->global && entity->items.count > 0 &&
        entity->items.items[0]->space == space && !is_in_sight(p, entity->items.items[0], false))
        return false;
    /* An `extern` one serves only if no other declares the name. */
    for (size_t i = 0, count = entity->items.count;
         i < 2 * count && !is_bound(&entity->binding) && !has_functions; i++) {
        struct item *item = entity->items.items[i % count];
        if (item->kind == ITEM_FUNCTION || !is_for_device(item) ||
            (item->marks & MARK_EXTERN && i < count))
            continue;
        if (item->is_template) {
            found->template = item;
            return true;
        }
        read_once(p, item);
    }
    if (add_functions(p, &entity->items, BY_SCOPE, found))
        return true;
    const struct variable *variable = entity->binding.variable;
    if (variable && variable->storage == STORAGE_FUNCTION) {
        found->import = entity->binding.variable;
        return true;
    }
    if (has_functions)
        return false;
    found->binding = entity->binding;
    found->space = entity->space;
    found->template = entity->made;
    return is_found(found) || take_tag(p, space, found);
}

static bool look_in_c_library(struct parser *p, struct found *found)
{
    const struct binding *binding = look_up_in_library(p, found->name.name);
    if (binding && binding->variable && binding->variable->storage == STORAGE_FUNCTION)
        found->import = binding->variable;
    else if (binding && !is_found(found))
        found->binding = *binding;
    return binding != NULL;
}

static bool has_functions(const struct found *found)
{
    return found->functions.count > 0 || found->import;
}

/* Functions of one name join each other. Anything else hides what comes after it. */
static bool look_in_used(struct parser *p, struct space *space, struct found *found)
{
    while (space->directives.count > 0) {
        const struct item *item = space->directives.items[--space->directives.count];
        attempt(p, item->start, space, QUIETLY, add_directive, space);
    }
    bool has_any = false;
    spend(p, space->used.count);
    for (size_t i = space->used.count; i-- > 0 && (!is_found(found) || has_functions(found));)
        has_any |= look_in(p, space->used.items[i], found);
    return has_any;
}

static bool look_in_class(struct parser *p, struct space *class, struct found *found)
{
    open_class(p, class);
    if (find_member(class->type->record, found->name.name)) {
        found->owner = class;
        return true;
    }
    return look_here(p, class, found) || look_in_used(p, class, found);
}

bool look_in(struct parser *p, struct space *space, struct found *found)
{
    if (space->kind == SPACE_CLASS)
        return look_in_class(p, space, found);
    for (const struct space *const *at = found->path; at < found->path + found->depth; at++)
        if (*at == space) /* namespaces may use each other */
            return false;
    if (found->depth == COUNT_OF(found->path))
        return false;
    found->path[found->depth++] = space;
    bool has_any = look_here(p, space, found);
    has_any |= look_in_used(p, space, found);
    if (space == p->cxx->library && (!has_any || has_functions(found)))
        has_any |= look_in_c_library(p, found);
    found->depth--;
    return has_any;
}

/* A base that depends on a template's parameters hides nothing that is further out. */
static bool look_past_bases(struct parser *p, struct space *class, struct found *found)
{
    struct found outside = {.name = found->name};
    if (!class->has_dependent_base || find_member(class->type->record, found->name.name) ||
        look_here(p, class, &outside))
        return false;
    for (struct space *space = class->outer; space && !is_found(&outside); space = space->outer)
        look_in(p, space, &outside);
    return is_found(&outside);
}

bool look_around(struct parser *p, struct found *found)
{
    const struct binding *local = look_up_local(p, found->name.name);
    if (local) {
        found->binding = *local;
        return true;
    }
    for (struct space *space = p->around.space; space; space = space->outer) {
        if (look_past_bases(p, space, found) || !look_in(p, space, found))
            continue;
        /* Functions that `using` has brought join those further out. */
        const bool are_own =
            found->functions.count > 0 && found->functions.items[0]->space == space;
        if (!has_functions(found) || are_own || space->kind == SPACE_CLASS)
            break;
    }
    return is_found(found);
}

bool look_for_tag(struct parser *p, struct found *found)
{
    for (struct space *space = p->around.space; space && !look_up_local(p, found->name.name);
         space = space->outer)
        if (space->kind != SPACE_BLOCK && take_tag(p, space, found))
            return true;
    return false;
}

void look_past_variables(struct parser *p, struct found *found)
{
    for (struct space *space = p->around.space; space; space = space->outer) {
        struct found other = {.name = found->name};
        if (look_in(p, space, &other) && (other.space || other.binding.type)) {
            *found = other;
            return;
        }
    }
}

void look_beside(struct parser *p, const struct type *argument, struct found *found)
{
    while (argument->base)
        argument = argument->base;
    struct space *space = argument->space ? argument->space : p->cxx->global;
    if (argument->space ? space->kind >= SPACE_PARAMETER : !argument->record)
        return;
    if (space->kind == SPACE_CLASS) {
        open_class(p, space);
        add_functions(p, &entity_of(p, space, ORDINARY, found->name.name)->items, AMONG_FRIENDS,
                      found);
        for (size_t i = 0; i < space->used.count; i++)
            look_beside(p, space->used.items[i]->type, found);
        for (size_t i = 0; i < space->arguments.count; i++)
            if (space->arguments.items[i].type)
                look_beside(p, space->arguments.items[i].type, found);
    }
    while (space->kind != SPACE_NAMESPACE)
        space = space->outer;
    struct entity *entity = entity_of(p, space, ORDINARY, found->name.name);
    if (space->texts && !entity->was_sought)
        library_seek(p, space, found->name.name);
    entity->was_sought = true;
    add_functions(p, &entity->items, BESIDE, found);
    if (space == p->cxx->library) /* whose types are global ones in CUDA */
        add_functions(p, &entity_of(p, p->cxx->global, ORDINARY, found->name.name)->items, BESIDE,
                      found);
}
