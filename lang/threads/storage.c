/* Where the arrays by thread lie: on the stack while they are small, and else in rooms on the heap.
 */
#include "lang/threads/cutting.h"
#include "lang/threads/spread.h"

#include <kiln/detail/abi.h>

#define MOST_ON_STACK ((int64_t)(256 * KIB))

/* Sets `pointer` to one of `count` new rooms. */
static void add_room(struct cutting *c, const struct variable *variable, struct expr *pointer,
                     int64_t count, struct expr *which, struct expr *bytes)
{
    struct lowering *l = c->l;
    struct job *job = l->job;
    const int64_t words = sizeof(struct kiln_room_) / 8;
    if (!c->rooms) {
        c->rooms_type = type_array(job, &type_long, 0);
        c->rooms = make_block_variable(l, c->rooms_type);
    }
    const struct type *held =
        variable->type->kind == TYPE_POINTER ? variable->type->base : variable->type;
    struct expr *const arguments[] = {
        make_pointer_to(l, c->rooms),
        make_op(l, which, '+', make_long(l, c->rooms_type->length / words)), bytes,
        make_long(l, MAX(64, MAX(variable->alignment, type_alignment(held))))};
    c->rooms_type->length += count * words;
    c->rooms_type->bytes = 8 * c->rooms_type->length;
    struct expr *room = add_copy(l, expr_builtin(job, BUILTIN_ROOM, type_pointer(job, &type_char),
                                                 NULL, arguments, COUNT_OF(arguments)));
    struct stmt *branch = add_stmt(l, STMT_IF, expr_unary(job, '!', expr_test(job, room)));
    struct stmt_list list = {0}, *outer = open_list(l, &list);
    add_failure(l, make_context(l),
                job_format(job, "memory ran out for each thread's copy of `%s`",
                           variable->name ? variable->name->text : "a value"));
    add_goto(l, c->stop);
    branch->body = close_list(l, outer);
    add_assignment(l, pointer, expr_convert(job, room, pointer->type));
}

void provide_places(struct cutting *c, struct variable *variable)
{
    struct lowering *l = c->l;
    struct usage *usage = variable->usage;
    const int64_t bytes = spread_bytes(variable, thread_capacity(l));
    if (usage->places)
        return;
    if (c->stack_bytes + bytes <= MOST_ON_STACK) {
        c->stack_bytes += bytes;
        usage->places = spread_on_stack(l, variable, thread_capacity(l));
        return;
    }
    struct stmt_list *outer = open_list(l, &c->opening);
    usage->places = make_block_variable(l, type_pointer(l->job, &type_char));
    add_room(c, variable, usage->places, 1, make_long(l, 0), make_long(l, bytes));
    l->out = outer;
}

void add_array_in_room(struct cutting *c, const struct stmt *declaration)
{
    struct lowering *l = c->l;
    struct variable *array = declaration->variable;
    add_room(c, array, expr_variable(l->job, array), array->is_of_block ? 1 : thread_capacity(l),
             array->is_of_block ? make_long(l, 0) : as_long(l, make_thread_id(l)),
             make_op(l, declaration->a, '*', make_long(l, type_bytes(array->type->base))));
}

void add_freeing_of_rooms(struct cutting *c)
{
    struct lowering *l = c->l;
    if (!c->rooms)
        return;
    add_builtin(l, BUILTIN_FREE_ROOMS, NULL,
                (struct expr *const[]){
                    make_pointer_to(l, c->rooms),
                    make_long(l, c->rooms_type->bytes / (int64_t)sizeof(struct kiln_room_))},
                2);
}
