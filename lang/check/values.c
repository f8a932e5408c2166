#include "lang/check/values.h"

#include "lang/check/purposes.h"
#include "lang/check/suspects.h"

bool has_object(const struct checking *c, const struct type *type)
{
    return type->kind == TYPE_POINTER && type->base->kind != TYPE_FUNCTION &&
           type->base->record != c->l->program->context_type->base->record;
}

struct expr *add_resolving(struct checking *c, struct expr *pointer)
{
    return has_object(c, pointer->type) && !expr_is_constant(pointer)
               ? add_hook(c, PORT(resolve), c->bytes_type, ARGUMENTS(pointer))
               : object_numbered(c, CHECK_UNKNOWN);
}

/* ---- Places ---- */

static bool is_in_register(const struct expr *object)
{
    return object->kind == EXPR_VARIABLE && object->variable->storage <= STORAGE_TEMPORARY &&
           !(object->variable->watched && object->variable->watched->is_in_memory);
}

static void add_alignment_test(struct checking *c, struct pointer pointer, int alignment,
                               struct expr *line)
{
    struct lowering *l = c->l;
    struct expr *address = as_long(l, pointer.address);
    if (alignment > 1)
        add_slip_if(c, make_op(l, address, '&', make_long(l, alignment - 1)), CHECK_ALIGNMENT,
                    pointer.object, address, alignment, line);
}

static struct pointer locate(struct checking *c, struct expr *object, bool is_accessed);

static struct pointer locate_variable(struct checking *c, struct expr *object)
{
    struct job *job = c->l->job;
    struct variable *variable = object->variable;
    if (variable->storage <= STORAGE_TEMPORARY)
        return variable->watched->place;
    return (struct pointer){expr_address(job, object, type_pointer(job, variable->type)),
                            object_numbered(c, watched_of(c, variable)->number)};
}

/* An array within another object, whose own bounds are wider. One of a single element may stand for
 * a longer one at a struct's end. */
static bool is_inner_array(const struct expr *pointer)
{
    const struct expr *array = pointer->kind == EXPR_ADDRESS ? pointer->a : NULL;
    return array && array->type->kind == TYPE_ARRAY && pointer->type->base != array->type &&
           array->type->length > (array->kind == EXPR_MEMBER) &&
           (array->kind == EXPR_MEMBER ||
            (array->kind == EXPR_DEREF && array->a->kind == EXPR_OFFSET &&
             array->a->a->type->base->kind == TYPE_ARRAY && array->a->a->kind != EXPR_CONVERT));
}

static void add_index_test(struct checking *c, struct pointer array, const struct type *type,
                           struct expr *index, struct expr *line)
{
    struct lowering *l = c->l;
    struct expr *test = make_op(l, expr_convert(l->job, index, &type_ulong), OP_AT_LEAST,
                                expr_integer(l->job, &type_ulong, (uint64_t)type->length));
    struct branch branch;
    if (expr_is_integer(test, 0))
        return;
    open_branch(c, test, &branch);
    add_hook(c, PORT(overrun), &type_void,
             ARGUMENTS(array.object, array.address, as_long(l, index), make_long(l, type->length),
                       make_long(l, type_bytes(type->base)), line));
    close_branch(c, &branch);
}

/* `pointer` is an offset from an array's address. */
static struct pointer locate_element(struct checking *c, struct expr *pointer,
                                     const struct expr *where)
{
    struct lowering *l = c->l;
    struct expr *first = pointer->a;
    struct pointer array = locate(c, first->a, true);
    struct expr *index = add_snapshot(l, check_value(c, pointer->b).expr);
    if (is_inner_array(first) && !c->is_library)
        add_index_test(c, array, first->a->type, index, line_here(c, where));
    array.address = expr_offset(l->job, expr_convert(l->job, array.address, first->type), index);
    return array;
}

/* An address that is only taken may lie past an array's end. */
static struct pointer locate(struct checking *c, struct expr *object, bool is_accessed)
{
    if (object->kind == EXPR_VARIABLE)
        return locate_variable(c, object);
    if (object->kind == EXPR_DEREF)
        return is_accessed && object->a->kind == EXPR_OFFSET && object->a->a->kind == EXPR_ADDRESS
                   ? locate_element(c, object->a, object)
                   : check_pointer(c, object->a);
    struct pointer whole = locate(c, object->a, is_accessed);
    const struct record *record = object->a->type->record;
    if (is_accessed && object->a->kind == EXPR_DEREF && record->asked_alignment > 0) {
        whole.address = add_copy(c->l, whole.address);
        add_alignment_test(c, whole, record->alignment, line_here(c, object));
    }
    whole.address =
        expr_offset(c->l->job, as_bytes(c, whole.address), make_long(c->l, object->member->offset));
    return whole;
}

static bool is_packed(const struct expr *object)
{
    for (; object->kind != EXPR_VARIABLE; object = object->a) {
        const struct record *record = object->kind == EXPR_MEMBER ? object->a->type->record : NULL;
        if (record && (record->is_packed || record->packing > 0 || object->member->is_packed))
            return true;
        if (!expr_is_object(object) && object->kind != EXPR_OFFSET && object->kind != EXPR_ADDRESS)
            break;
    }
    return false;
}

static int alignment_of(const struct expr *object)
{
    return is_packed(object) || expr_is_bit_field(object) ? 1 : type_alignment(object->type);
}

static struct pointer locate_access(struct checking *c, struct expr *object, bool writes)
{
    struct pointer pointer = locate(c, object, true);
    pointer.address = add_copy(c->l, as_bytes(c, pointer.address));
    suspects_note(c, object, pointer.address, writes);
    return pointer;
}

struct pointer check_struct(struct checking *c, struct expr *object, bool writes)
{
    const struct pointer pointer = locate_access(c, object, writes);
    if (object->kind != EXPR_VARIABLE)
        add_alignment_test(c, pointer, alignment_of(object), line_here(c, object));
    return pointer;
}

void add_copying(struct checking *c, struct pointer to, struct pointer from,
                 const struct type *type, struct expr *line)
{
    if (type_scalars(type) > 0)
        add_hook(c, PORT(copy), &type_void,
                 ARGUMENTS(to.object, to.address, from.object, from.address,
                           make_long(c->l, type_bytes(type)),
                           make_int(c->l, table_needed_bytes(&c->table, type)), line));
}

struct expr *add_touch(struct checking *c, struct pointer pointer, struct expr *bytes,
                       int alignment, int how, struct expr *line)
{
    add_alignment_test(c, pointer, alignment, line);
    return add_hook(c, PORT(touch), c->bytes_type,
                    ARGUMENTS(pointer.object, pointer.address, as_long(c->l, bytes),
                              make_int(c->l, how), line));
}

/* ---- Loads and stores ---- */

static bool is_plain(const struct expr *object)
{
    return object->type->bytes <= 8 && alignment_of(object) == object->type->bytes &&
           !expr_is_bit_field(object) && !(object->type->qualifiers & QUALIFIER_VOLATILE);
}

static size_t hook_for_size(size_t first, const struct type *type)
{
    return first + sizeof(void *) * (size_t)__builtin_ctzll((uint64_t)type->bytes);
}

/* Returns the object to access in its place. */
static struct expr *touch_object(struct checking *c, struct expr *object, struct pointer pointer,
                                 int how)
{
    struct job *job = c->l->job;
    const struct member *field = expr_is_bit_field(object) ? object->member : NULL;
    struct expr *bytes = make_long(c->l, field ? howmany(field->first_bit + field->bits, 8)
                                               : MIN(object->type->bytes, 10));
    struct expr *line = how == CHECK_READ || how == CHECK_VOLATILE_READ ? line_of_read(c, object)
                                                                        : line_here(c, object);
    struct expr *address = add_touch(c, pointer, bytes, alignment_of(object), how, line);
    return field ? expr_member(job, at_offset(c, address, -field->offset, object->a->type), field)
                 : at_offset(c, address, 0, object->type);
}

static struct value load(struct checking *c, struct expr *object)
{
    struct lowering *l = c->l;
    if (is_in_register(object)) {
        const struct watched *watched = watched_of(c, object->variable);
        suspects_note(c, object, NULL, false);
        return (struct value){object, watched->place.object, watched->doubt};
    }
    struct expr *found = object;
    if (object->kind != EXPR_VARIABLE || object->variable->storage != STORAGE_STATIC) {
        const struct pointer pointer = locate_access(c, object, false);
        found =
            is_plain(object)
                ? at_offset(
                      c,
                      add_hook(c, hook_for_size(PORT(read), object->type), c->bytes_type,
                               ARGUMENTS(pointer.object, pointer.address, line_of_read(c, object))),
                      0, object->type)
                : touch_object(c, object, pointer,
                               object->type->qualifiers & QUALIFIER_VOLATILE ? CHECK_VOLATILE_READ
                                                                             : CHECK_READ);
    }
    struct value value = {.expr = add_copy(l, found)};
    if (object->type->kind == TYPE_POINTER)
        value.object = add_resolving(c, value.expr);
    return value;
}

static void store_in_register(struct checking *c, struct expr *target, struct value value)
{
    struct lowering *l = c->l;
    const struct watched *watched = watched_of(c, target->variable);
    if (watched->doubt)
        add_assignment(l, watched->doubt, value.doubt ? value.doubt : make_int(l, 0));
    else
        add_use_of(c, value.doubt, NULL);
    if (watched->place.object)
        add_assignment(l, watched->place.object, value.object);
    add_assignment(l, target, value.expr);
    suspects_note(c, target, NULL, true);
}

static void add_keeping(struct checking *c, struct expr *target, struct pointer pointer,
                        struct expr *doubt)
{
    struct branch branch;
    open_branch(c, doubt, &branch);
    add_hook(c, PORT(keep_doubt), &type_void,
             ARGUMENTS(pointer.object, pointer.address, make_long(c->l, target->type->bytes), doubt,
                       line_here(c, NULL)));
    close_branch(c, &branch);
}

void check_store(struct checking *c, struct expr *target, struct value value)
{
    struct lowering *l = c->l;
    if (is_in_register(target)) {
        store_in_register(c, target, value);
        return;
    }
    const bool may_keep = value.doubt && is_plain(target) && !c->is_library;
    add_use_of(c, may_keep ? NULL : value.doubt, NULL);
    struct expr *stored = add_snapshot(l, value.expr);
    const struct pointer pointer = locate_access(c, target, true);
    const bool has_value = target->type->bytes <= 8 && !expr_is_bit_field(target);
    if (has_object(c, target->type) && !expr_is_constant(stored))
        add_hook(c, PORT(escape), &type_void, ARGUMENTS(value.object, stored));
    if (has_value)
        add_assignment(
            l, at_offset(c, c->port, PORT(value), type_unqualified(l->job, target->type)), stored);
    if (is_plain(target))
        add_hook(c, hook_for_size(PORT(write), target->type), &type_void,
                 ARGUMENTS(pointer.object, pointer.address, line_here(c, target)));
    else
        add_assignment(l,
                       touch_object(c, target, pointer,
                                    !has_value ? CHECK_OVERWRITE
                                    : target->type->qualifiers & QUALIFIER_VOLATILE
                                        ? CHECK_VOLATILE_WRITE
                                        : CHECK_WRITE),
                       stored);
    if (may_keep)
        add_keeping(c, target, pointer, value.doubt);
}

/* ---- Values ---- */

void add_use_of(struct checking *c, struct expr *doubt, const struct expr *where)
{
    struct branch branch;
    if (!doubt)
        return;
    open_branch(c, doubt, &branch);
    add_hook(c, PORT(use_doubtful), &type_void, ARGUMENTS(doubt, line_here(c, where)));
    close_branch(c, &branch);
}

static struct expr *check_operand(void *context, struct expr *expr)
{
    return check_value(context, expr).expr;
}

static struct expr *check_arithmetic(struct checking *c, struct expr *expr)
{
    struct lowering *l = c->l;
    struct expr *a = check_operand(c, expr->a), *b = add_snapshot(l, check_operand(c, expr->b));
    const int64_t width = 8 * expr->type->bytes;
    if (op_shifts(expr->op))
        add_slip_if(c,
                    make_op(l, expr_convert(l->job, as_long(l, b), &type_ulong), OP_AT_LEAST,
                            expr_integer(l->job, &type_ulong, (uint64_t)width)),
                    CHECK_SHIFT, NULL, b, width, line_here(c, expr));
    else
        add_slip_if(c, expr_unary(l->job, '!', b), CHECK_DIVISION, NULL, b, 0, line_here(c, expr));
    return expr_binary(l->job, expr->op, a, b);
}

/* A variable of the program's stands as an offset from the first. */
static int number_of_global(struct checking *c, const struct expr *pointer)
{
    const struct field_list *globals = &c->l->program->variables;
    if (!expr_is_constant(pointer->b) ||
        !(expr_is_builtin(pointer->a, BUILTIN_VARIABLES) ||
          (c->l->job->is_cuda && expr_is_builtin(pointer->a, BUILTIN_CONSTANT_MEMORY))))
        return 0;
    for (size_t i = 0; i < globals->list.count; i++)
        if (globals->list.items[i].offset == (int64_t)pointer->b->integer)
            return CHECK_CONSTANT_MEMORY + 1 + (int)i;
    return 0;
}

static struct value check_offset(struct checking *c, struct expr *expr)
{
    const int global = number_of_global(c, expr);
    if (global)
        return (struct value){expr, object_numbered(c, global), NULL};
    struct value value = check_value(c, expr->a);
    value.expr = expr_offset(c->l->job, value.expr, check_operand(c, expr->b));
    return value;
}

static struct value check_conversion(struct checking *c, struct expr *expr)
{
    struct value value = check_move(c, expr->a);
    value.expr = expr_convert(c->l->job, value.expr, expr->type);
    if (expr->type->kind != TYPE_POINTER) {
        value.object = NULL;
    } else if (expr->a->type->kind != TYPE_POINTER) {
        value.expr = add_snapshot(c->l, value.expr);
        value.object = add_resolving(c, value.expr);
    }
    return value;
}

static struct value check_builtin(struct checking *c, struct expr *expr)
{
    if (expr->op == BUILTIN_THREAD_ID)
        return (struct value){
            .expr = expr_builtin(c->l->job, BUILTIN_CALLER, &type_int, expr->a, NULL, 0)};
    struct value value = {.expr = expr};
    if (expr->op == BUILTIN_PARAMS || expr->op == BUILTIN_CONSTANT_MEMORY)
        value.object =
            object_numbered(c, expr->op == BUILTIN_PARAMS ? CHECK_PARAMS : CHECK_CONSTANT_MEMORY);
    return value;
}

static struct value check_any(struct checking *c, struct expr *expr)
{
    struct pointer pointer;
    switch (expr->kind) {
    case EXPR_VARIABLE:
    case EXPR_MEMBER:
    case EXPR_DEREF:
        return load(c, expr);
    case EXPR_ADDRESS:
        if (expr->a->type->kind == TYPE_FUNCTION && expr->a->kind == EXPR_VARIABLE)
            return (struct value){.expr = expr};
        pointer = locate(c, expr->a, false);
        suspects_note_address(c, expr->a, pointer.address);
        return (struct value){expr_convert(c->l->job, pointer.address, expr->type), pointer.object,
                              NULL};
    case EXPR_OFFSET:
        return check_offset(c, expr);
    case EXPR_CONVERT:
        return check_conversion(c, expr);
    case EXPR_BUILTIN:
        return check_builtin(c, expr);
    default:
        break;
    }
    const bool may_slip = expr->kind == EXPR_BINARY && type_is_integer(expr->type) &&
                          (expr->op == '/' || expr->op == '%' || op_shifts(expr->op));
    return (struct value){.expr = may_slip && !c->is_library
                                      ? check_arithmetic(c, expr)
                                      : expr_map(c->l->job, expr, check_operand, c)};
}

struct value check_move(struct checking *c, struct expr *expr)
{
    struct value value = check_any(c, expr);
    if (expr->type->kind == TYPE_POINTER && !value.object)
        value.object = object_numbered(c, CHECK_UNKNOWN);
    return value;
}

struct value check_passing(struct checking *c, struct expr *expr)
{
    if (expr->kind == EXPR_CONVERT && type_is_number(expr->type) && type_is_number(expr->a->type)) {
        struct value value = check_passing(c, expr->a);
        value.expr = expr_convert(c->l->job, value.expr, expr->type);
        return value;
    }
    if (c->is_library || !expr_is_object(expr) || is_in_register(expr) || !is_plain(expr) ||
        (expr->kind == EXPR_VARIABLE && expr->variable->storage == STORAGE_STATIC))
        return check_move(c, expr);
    struct expr *found =
        add_copy(c->l, touch_object(c, expr, locate_access(c, expr, false), CHECK_PASS));
    return (struct value){found, NULL,
                          add_copy(c->l, at_offset(c, c->port, PORT(doubt), &type_int))};
}

struct value check_reference(struct checking *c, struct expr *expr)
{
    struct expr *bare = expr;
    while (bare->kind == EXPR_CONVERT)
        bare = bare->a;
    if (bare->kind != EXPR_OFFSET || !is_inner_array(bare->a))
        return check_value(c, expr);
    const struct pointer pointer = locate_element(c, bare, NULL);
    suspects_note_address(c, bare->a->a, pointer.address);
    return (struct value){expr_convert(c->l->job, pointer.address, expr->type), pointer.object,
                          NULL};
}

struct value check_value(struct checking *c, struct expr *expr)
{
    struct value value = check_move(c, expr);
    add_use_of(c, value.doubt, expr);
    value.doubt = NULL;
    return value;
}

struct pointer check_pointer(struct checking *c, struct expr *expr)
{
    const struct value value = check_value(c, expr);
    return (struct pointer){value.expr, value.object};
}
