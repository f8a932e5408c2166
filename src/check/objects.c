#include "src/check/objects.h"

#include "src/check/code.h"
#include "src/check/heap.h"
#include "src/check/place.h"

static struct object *add_object(struct object **list, struct object object)
{
    object.next = *list;
    struct object *made = malloc(sizeof *made);
    if (!made)
        return NULL;
    *made = object;
    return *list = made;
}

/* ---- Buffers ---- */

static void set_part(struct object *object, struct area *area, struct extent extent)
{
    object_set_extent(object, extent);
    object->area = area;
    object->marks = area->written ? area->written + (extent.start - area_start(area)) : NULL;
}

/* The allocation, piece or registered memory that an address leads into. */
static struct object buffer_at(const struct objects *objects, uintptr_t address)
{
    struct memory *memory = &objects->run->checker->memory;
    struct object object = {.is_writable = true, .holder = HELD_BY_DEVICE};
    struct area *area = NULL;
    if (!arena_covers(&memory->arena, address)) {
        object.holder = HELD_BY_HOST;
        object.extent = memory->is_hosts ? object.extent : memory_find_pin(memory, address, 1);
        object.start = (char *)object.extent.start;
        return object.extent.bytes > 0 ? object : objects->hosts;
    }
    object.is_freed = place_find_buffer(objects->run, address, 0, &area) == HAZARD_FREED;
    if (!area)
        return object;
    const struct region *piece = regions_find(&area->pieces, address, 1);
    piece = piece ? piece : regions_find(&area->pieces, address - 1, 1);
    set_part(&object, area,
             piece ? (struct extent){piece->start, piece->bytes} : area_extent(area));
    object.holder = piece ? HELD_BY_POOL : HELD_BY_DEVICE;
    object.is_writable = area->kind != AREA_CONSTANT;
    object.window.bytes = object.is_freed ? 0 : object.window.bytes;
    return object;
}

/* It takes the name of the one argument that points there. Only inputs' pointers may be known to
 * lead there. */
static void relate_to_arguments(const struct objects *objects, struct object *object)
{
    size_t count = 0;
    bool may_write = objects->run->deed->table->has_other_pointers;
    for (const struct object *other = objects->named; other; other = other->next) {
        if (!object_is(other, CHECK_ARGUMENT) || other->extent.start != object->extent.start)
            continue;
        may_write |= other->is_writable;
        object->variable = count++ == 0 ? other->variable : NULL;
        object->start = other->start;
    }
    object->is_writable &= may_write || count == 0;
}

static struct object *find_buffer(struct objects *objects, uintptr_t address)
{
    struct object object = buffer_at(objects, address);
    if (object.holder == HELD_BY_HOST && object.extent.bytes == SIZE_MAX)
        return &objects->hosts;
    uint64_t *known = map_put(&objects->by_start, object.extent.start ^ object.extent.bytes << 47);
    if (known && !*known) {
        relate_to_arguments(objects, &object);
        *known = (uintptr_t)add_object(&objects->found, object);
    }
    objects->run->findings->starved |= !known || !*known;
    if (!known || !*known)
        return &objects->hosts;
    return (struct object *)*known;
}

static struct object *search(struct objects *objects, uintptr_t address)
{
    struct object *past_end = NULL;
    for (struct object *object = objects->named; object; object = object->next) {
        if (object->holder != HELD_BY_VARIABLE || !object_reaches(object, address))
            continue;
        if (extent_holds(object->extent, address, 1))
            return object;
        past_end = object;
    }
    struct object *block = heap_find(&objects->run->checker->heap, address);
    return block ? block : past_end ? past_end : find_buffer(objects, address);
}

/* Whether no other object lies within it. */
static bool is_innermost(const struct object *object)
{
    return object->holder == HELD_BY_DEVICE ? object->area && !object->area->has_parts
           : object->holder == HELD_BY_HOST ? object->extent.start != 0
                                            : object->holder != HELD_BY_HEAP;
}

struct object *objects_find(struct objects *objects, uintptr_t address)
{
    struct object **recent = &objects->recent[(address >> 6 ^ address >> 12) % RECENT_OBJECTS];
    if (*recent && extent_holds((*recent)->extent, address, 1))
        return *recent;
    struct object *found = objects->latest && extent_holds(objects->latest->extent, address, 1)
                               ? objects->latest
                               : search(objects, address);
    if (is_innermost(found))
        objects->latest = *recent = found;
    return found;
}

void objects_note_escape(struct objects *objects, struct object *object, uintptr_t address)
{
    if (extent_holds(object->extent, address, 1) || object->extent.start == 0)
        return;
    const bool is_at_end = object_reaches(object, address);
    if (is_at_end && object->holder != HELD_BY_POOL && !object_is(object, CHECK_STATIC) &&
        !object_is(object, CHECK_GLOBAL) && !object_is(object, CHECK_GLOBAL_CONSTANT))
        return;
    uint64_t *stray = map_put(&objects->strays, address);
    objects->run->findings->starved |= !stray;
    /* A neighbour may start there, so each access has to tell by its own address. */
    if (stray)
        *stray = (uintptr_t)(is_at_end ? objects->by_number[CHECK_UNKNOWN] : object);
}

struct object *objects_find_stray(const struct objects *objects, uintptr_t address)
{
    return (struct object *)map_get(&objects->strays, address);
}

/* ---- Accesses ---- */

static bool is_of_other_thread(const struct run *run, const struct object *object,
                               uintptr_t address)
{
    const size_t index =
        (address - object->extent.start) / (size_t)MAX(1, object->variable->element);
    size_t iteration = index;
    for (size_t i = 0; i < CHECK_ROWS && object->variable->rows[i] > 0; i++)
        iteration /= (size_t)object->variable->rows[i];
    return iteration % (size_t)shape_threads(run->op->launch.shape) != run->stamp.thread;
}

enum hazard_kind objects_admit(struct objects *objects, struct object *object, struct extent access,
                               bool writes)
{
    if (object->is_freed)
        return HAZARD_FREED;
    if (!extent_holds(object->extent, access.start, access.bytes))
        return object->extent.bytes == SIZE_MAX ? HAZARD_UNMAPPED : HAZARD_BOUNDS;
    if (object->holder == HELD_BY_HOST) {
        struct host_page page;
        const enum hazard_kind kind = place_find_host(objects->run, access, &page);
        object->window = kind == HAZARD_NONE ? page.extent : (struct extent){0};
        object->area = kind == HAZARD_NONE ? page.area : NULL;
        if (kind != HAZARD_NONE)
            return kind;
    }
    if (writes && !object->is_writable)
        return object->holder == HELD_BY_VARIABLE ||
                       (object->area && object->area->kind == AREA_CONSTANT)
                   ? HAZARD_READ_ONLY
                   : HAZARD_INPUT;
    return object_is(object, CHECK_PRIVATE) &&
                   is_of_other_thread(objects->run, object, access.start)
               ? HAZARD_PRIVATE
               : HAZARD_NONE;
}

/* ---- Variables ---- */

static struct object argument_for(const struct objects *objects,
                                  const struct check_variable *variable)
{
    const struct run *run = objects->run;
    const kiln_field *field = &run->deed->routine->kernel->arguments.fields[variable->offset];
    uintptr_t address = 0;
    memcpy(&address, run->op->payload + field->offset, sizeof address);
    struct object object = buffer_at(objects, address);
    object.start = (char *)address;
    object.is_writable &= !variable->is_input;
    return object;
}

static struct object object_for(const struct objects *objects,
                                const struct check_variable *variable,
                                const struct kiln_block_ *grid)
{
    const struct run *run = objects->run;
    struct object object = {.holder = HELD_BY_VARIABLE,
                            .is_writable = variable->kind >= CHECK_SHARED};
    struct area *area = NULL;
    const uintptr_t global = (uintptr_t)grid->kiln_variables + (uintptr_t)variable->offset;
    if (variable->kind == CHECK_UNKNOWN) {
        object.holder = HELD_BY_NONE;
    } else if (variable->kind == CHECK_PARAMS) {
        object_set_extent(&object, (struct extent){(uintptr_t)grid->kiln_params,
                                                   run->deed->routine->declarations->params.bytes});
    } else if (variable->kind == CHECK_CONSTANT_MEMORY) {
        object = buffer_at(objects, (uintptr_t)grid->kiln_constant);
    } else if (variable->kind == CHECK_ARGUMENT) {
        object = argument_for(objects, variable);
    } else if ((variable->kind == CHECK_GLOBAL || variable->kind == CHECK_GLOBAL_CONSTANT) &&
               place_find_buffer(run, global, (size_t)variable->bytes, &area) == HAZARD_NONE) {
        set_part(&object, area, (struct extent){global, (size_t)variable->bytes});
        object.is_writable = variable->kind == CHECK_GLOBAL;
        area->has_parts = true;
    }
    object.variable = variable;
    return object;
}

/* Reads of what the launch cannot write need only one stamp. */
static void mark_inputs(const struct objects *objects)
{
    const struct run *run = objects->run;
    if (run->deed->table->has_other_pointers)
        return;
    for (int writable = 0; writable < 2; writable++)
        for (const struct object *object = objects->named; object; object = object->next)
            if (object->area && object->is_writable == writable)
                object->area->input_of = writable ? 0 : run->first_epoch;
}

bool objects_open(struct objects *objects, struct run *run, const struct kiln_block_ *grid)
{
    const struct check_table *table = run->deed->table;
    *objects = (struct objects){
        .run = run,
        .by_number = calloc((size_t)table->variable_count, sizeof(struct object *)),
        .hosts = {.is_writable = true, .holder = HELD_BY_HOST, .extent = {0, SIZE_MAX}}};
    for (int i = 0; objects->by_number && i < table->variable_count; i++) {
        const struct check_variable *variable = code_variable(table, i);
        objects->by_number[i] = objects->by_number[CHECK_UNKNOWN];
        if (variable->kind >= CHECK_LOCAL)
            continue;
        struct object *object = add_object(&objects->named, object_for(objects, variable, grid));
        if (!(objects->by_number[i] = object))
            return false;
        if (variable->kind >= CHECK_SHARED &&
            !object_provide(object,
                            variable->kind == CHECK_DYNAMIC_SHARED ? run->op->launch.shared_bytes
                                                                   : (size_t)variable->bytes,
                            (size_t)variable->alignment,
                            variable->kind == CHECK_PRIVATE ? NULL : &run->checker->memory.slabs))
            return false;
    }
    mark_inputs(objects);
    return objects->by_number != NULL;
}

void objects_place_static(struct objects *objects, int number, const void *address)
{
    struct object *object = objects->by_number[number];
    object_set_extent(object, (struct extent){(uintptr_t)address, (size_t)object->variable->bytes});
}

void objects_start_block(struct objects *objects)
{
    for (struct object *object = objects->named; object; object = object->next) {
        if (!object->owns_memory)
            continue;
        memset(object->start, POISON, object->extent.bytes);
        memset(object->marks, MARK_BLANK, object->extent.bytes);
    }
}

void objects_forget_pages(struct objects *objects)
{
    struct object *const lists[] = {objects->named, objects->found, &objects->hosts};
    memset(objects->run->host_pages, 0, sizeof objects->run->host_pages);
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        for (struct object *object = lists[i]; object; object = object->next)
            object->window.bytes = object->holder == HELD_BY_HOST ? 0 : object->window.bytes;
}

void objects_forgive_outputs(const struct objects *objects)
{
    struct object *const lists[] = {objects->named, objects->found};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        for (struct object *object = lists[i]; object; object = object->next)
            if (object->is_writable && object->marks && !object->is_freed)
                memset(object->marks, MARK_WRITTEN, object->extent.bytes);
}

void objects_close(struct objects *objects)
{
    struct object *const lists[] = {objects->named, objects->found};
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        for (struct object *object = lists[i], *next = NULL; object; object = next) {
            next = object->next;
            object_release(object);
            free(object);
        }
    }
    free(objects->by_number);
    map_free(&objects->by_start);
    map_free(&objects->strays);
}
