#include "lang/threads/meetings.h"

#include <kiln/detail/abi.h>

enum { OP, KIND, VALUES, RESULT, STATES, STATE, THREADS, ARGUMENTS };

int meeting_kind(const struct type *type)
{
    return (type->bytes == 8 ? KILN_KIND_I64_ : 0) +
           (type->kind == TYPE_REAL ? KILN_KIND_F32_ : !type->is_signed);
}

static int operation_of(enum builtin builtin)
{
    if (builtin == BUILTIN_BARRIER)
        return KILN_MEET_BARRIER_;
    if (builtin <= BUILTIN_BLOCK_BROADCAST)
        return KILN_MEET_SUM_ + (int)(builtin - BUILTIN_BLOCK_SUM);
    if (builtin <= BUILTIN_WARP_BROADCAST)
        return KILN_MEET_WARP_ + KILN_MEET_SUM_ + (int)(builtin - BUILTIN_WARP_SUM);
    return KILN_MEET_WARP_ +
           (builtins[builtin].form == FORM_VOTE ? KILN_MEET_BALLOT_ : KILN_MEET_TAKE_);
}

/* The lane whose value a thread takes, which may be none of the warp's. */
static struct expr *source_lane(struct lowering *l, enum builtin builtin, struct expr *lane,
                                struct expr *given)
{
    /* clang-format off */
    switch (builtin) {
    case BUILTIN_WARP_UP: return make_op(l, lane, '-', given);
    case BUILTIN_WARP_DOWN: return make_op(l, lane, '+', given);
    case BUILTIN_WARP_XOR: return make_op(l, lane, '^', given);
    default: return make_op(l, given, '&', make_int(l, 31));
    }
    /* clang-format on */
}

static struct expr *is_below(struct lowering *l, struct expr *value, struct expr *end)
{
    return make_op(l, expr_convert(l->job, value, &type_uint), '<',
                   expr_convert(l->job, end, &type_uint));
}

/* After the meeting, a shuffle or a broadcast is a read of another thread's element. */
static struct expr *add_taking(struct lowering *l, enum builtin builtin, struct expr *values,
                               struct expr *given)
{
    struct expr *id = make_thread_id(l), *count = thread_count(l, make_context(l));
    if (builtin == BUILTIN_BLOCK_BROADCAST)
        return make_element(l, values,
                            expr_choice(l->job, is_below(l, given, count), given, make_int(l, 0)));
    struct expr *lane = make_op(l, id, '&', make_int(l, 31)),
                *source = source_lane(l, builtin, lane, given);
    struct expr *thread = make_op(l, make_op(l, id, '-', lane), '+', source),
                *exists = is_below(l, source, make_int(l, 32));
    if (l->form.threads % 32 != 0)
        exists = make_op(l, exists, OP_AND, is_below(l, thread, count));
    struct expr *result = add_copy(l, make_element(l, values, id));
    add_assignment_if(l, exists, result, make_element(l, values, thread));
    return result;
}

static struct expr *add_operand(struct lowering *l, struct expr *value)
{
    struct expr *array = make_thread_array(l, value->type);
    add_assignment(l, make_element(l, array, make_thread_id(l)), value);
    return array;
}

struct expr *add_meeting(struct lowering *l, struct expr *collective)
{
    struct job *job = l->job;
    const enum builtin builtin = (enum builtin)collective->op;
    const struct type *type = collective->type, *pointer = type_pointer(job, &type_void);
    const int op = operation_of(builtin);
    struct expr *null = expr_integer(job, pointer, 0), *result = NULL, *values = NULL;
    struct expr *arguments[] = {make_int(l, op), make_int(l, meeting_kind(type)), null, null};
    if (collective->argument_count > 0) {
        struct expr *operand = collective->arguments[0];
        values =
            add_operand(l, builtin == BUILTIN_WARP_ALL ? expr_unary(job, '!', operand) : operand);
        arguments[VALUES] = make_pointer_to(l, values);
        result = make_element(l, values, make_thread_id(l));
    }
    struct expr *given =
        collective->argument_count > 1 ? add_snapshot(l, collective->arguments[1]) : NULL;
    if (op >= KILN_MEET_SUM_ && op <= KILN_MEET_MAX_) {
        result = make_block_variable(l, type_array(job, type, 1));
        arguments[RESULT] = make_pointer_to(l, result);
        result = expr_element(job, result, 0);
    }
    add_builtin(l, BUILTIN_MEET, NULL, arguments, COUNT_OF(arguments));
    if (given)
        return add_taking(l, builtin, values, given);
    if (builtin == BUILTIN_WARP_ANY || builtin == BUILTIN_WARP_ALL)
        return make_op(l, result, builtin == BUILTIN_WARP_ANY ? OP_UNEQUAL : OP_EQUAL,
                       make_int(l, 0));
    return result;
}

void add_warp_barrier(struct lowering *l, int op)
{
    struct expr *null = expr_integer(l->job, type_pointer(l->job, &type_void), 0);
    add_builtin(
        l, BUILTIN_MEET, NULL,
        (struct expr *const[]){make_int(l, KILN_MEET_WARP_ + op), make_int(l, 0), null, null},
        STATES);
}

struct expr *meeting_of_one(struct lowering *l, struct expr *collective)
{
    if (collective->op == BUILTIN_BLOCK_SCAN || collective->op == BUILTIN_WARP_SCAN)
        return expr_convert(l->job, make_int(l, 0), collective->type);
    return collective->argument_count > 0 ? collective->arguments[0] : NULL;
}

void add_meeting_call(struct lowering *l, const struct stmt *meeting, struct expr *states,
                      struct expr *state)
{
    struct expr *arguments[ARGUMENTS];
    memcpy(arguments, meeting->a->arguments, STATES * sizeof(struct expr *));
    l->place = meeting->place;
    const int op = (int)arguments[OP]->integer & ~KILN_MEET_WARP_;
    if (op == KILN_MEET_BARRIER_ || (op == KILN_MEET_TAKE_ && !states))
        return;
    arguments[STATES] = states ? make_pointer_to(l, states)
                               : expr_integer(l->job, type_pointer(l->job, &type_int), 0);
    arguments[STATE] = state;
    arguments[THREADS] = thread_count(l, make_context(l));
    add_builtin(l, BUILTIN_MEET, NULL, arguments, ARGUMENTS);
}
