#include "lang/threads/shares.h"

/* Shorter rows would leave most lanes off. */
#define SHORTEST_ROW 16

struct run {
    struct expr *start, *end;
    struct expr *columns; /* null for a loop with one index */
};

static struct expr *add_edge(struct lowering *l, const struct stmt *share, struct expr *total,
                             struct expr *edge)
{
    struct expr *const arguments[] = {total, edge, make_int(l, share->share != SHARE_BLOCKS)};
    return add_copy(l, expr_builtin(l->job, BUILTIN_SHARE, &type_long, share->context, arguments,
                                    COUNT_OF(arguments)));
}

static struct run add_run(struct lowering *l, const struct stmt *share, bool spans)
{
    struct expr *zero = make_long(l, 0);
    struct run run = {zero, add_snapshot(l, share->a), NULL};
    if (share->b) {
        run.columns = add_snapshot(l, make_max(l, share->b, zero));
        run.end = add_snapshot(l, make_op(l, run.end, '*', run.columns));
    }
    if (share->share == SHARE_THREADS || share->share == SHARE_THREADS_2D)
        return run;
    run.start = add_edge(l, share, run.end, zero);
    run.end =
        add_edge(l, share, run.end,
                 spans ? expr_builtin(l->job, BUILTIN_SPAN, &type_long, share->context, NULL, 0)
                       : make_long(l, 1));
    return run;
}

static void set_index(struct lowering *l, struct variable *index, struct expr *value)
{
    index->shadows |= index->storage == STORAGE_LOCAL;
    index->storage = STORAGE_TEMPORARY;
    index->is_counter = true;
    add_assignment(l, expr_variable(l->job, index), value);
}

static void set_indices(struct lowering *l, const struct stmt *share, const struct run *run,
                        struct expr *at)
{
    set_index(l, share->variable, run->columns ? make_op(l, at, '/', run->columns) : at);
    if (run->columns)
        set_index(l, share->inner, make_op(l, at, '%', run->columns));
}

static void add_increase(struct lowering *l, struct expr *variable, struct expr *amount)
{
    add_assignment(l, variable, make_op(l, variable, '+', amount));
}

void add_share_by_thread(struct lowering *l, struct stmt *share, struct expr *thread)
{
    const struct run run = add_run(l, share, false);
    struct expr *at =
        add_copy(l, thread ? make_op(l, run.start, '+', as_long(l, thread)) : run.start);
    struct stmt *loop = add_stmt(l, STMT_LOOP, make_op(l, at, '<', run.end));
    struct stmt_list body = {0}, step = {0}, *outer = open_list(l, &step);
    add_increase(l, at, thread ? as_long(l, thread_count(l, share->context)) : make_long(l, 1));
    loop->other = step.first;
    loop->unroll = share->unroll;
    open_list(l, &body);
    set_indices(l, share, &run, at);
    add_moved(l, share->body);
    loop->body = close_list(l, outer);
}

/* Leaves its body open. */
static struct expr *open_lanes(struct lowering *l, const struct stmt *share, struct expr *start,
                               struct expr *end, struct share_loop *out)
{
    struct expr *index = make_variable(l, &type_long);
    out->lanes = add_stmt(l, STMT_LANES, start);
    out->lanes->b = end;
    out->lanes->variable = index->variable;
    out->lanes->unroll = share->unroll;
    out->lanes->widest = MAX(l->form.threads, 0); /* a thread's iterations keep their order */
    return index;
}

/* Steps a counter that starts again from 0 at `limit`, and then steps `carry`, unless it is null.
 */
static void add_wrapping(struct lowering *l, struct expr *counter, struct expr *amount,
                         struct expr *limit, struct expr *carry)
{
    add_increase(l, counter, amount);
    struct stmt *branch = add_stmt(l, STMT_IF, make_op(l, counter, OP_EQUAL, limit));
    struct stmt_list list = {0}, *outer = open_list(l, &list);
    add_assignment(l, counter, make_long(l, 0));
    if (carry)
        add_increase(l, carry, make_long(l, 1));
    branch->body = close_list(l, outer);
}

static bool divides(const struct expr *part, const struct expr *whole)
{
    return expr_is_constant(part) && expr_is_constant(whole) && part->integer > 0 &&
           whole->integer % part->integer == 0;
}

/* The length of each piece, if all have one. */
static struct expr *even_length(const struct run *run, struct expr *row, struct expr *round)
{
    struct expr *length = !round || (row && divides(row, round)) ? row : round;
    const bool is_even = expr_is_integer(run->start, 0) && divides(length, run->end) &&
                         (!row || divides(length, row));
    return is_even ? length : NULL;
}

/* Cuts the run into pieces, each within one row and one round of the threads, where those matter.
 */
static struct share_loop add_pieces(struct lowering *l, struct stmt *share, const struct run *run,
                                    struct expr *row_length, struct expr *round)
{
    struct share_loop made = {0};
    struct expr *zero = make_long(l, 0), *at = add_copy(l, run->start);
    struct expr *length = even_length(run, row_length, round);
    const bool has_whole_rows = row_length && !round && expr_is_integer(run->start, 0);
    struct expr *row =
        row_length ? add_copy(l, has_whole_rows ? zero : make_op(l, at, '/', row_length)) : NULL;
    struct expr *column =
        !row || has_whole_rows ? zero : add_copy(l, make_op(l, at, '%', row_length));
    struct expr *thread = round && row ? add_copy(l, zero) : zero;
    struct stmt *loop = add_stmt(l, STMT_LOOP, make_op(l, at, '<', run->end));
    struct stmt_list piece = {0}, body = {0}, *outer = open_list(l, &piece);
    length = has_whole_rows ? row_length : length;
    if (!length) {
        length = add_copy(l, make_op(l, run->end, '-', at));
        if (row)
            add_assignment(l, length, make_min(l, length, make_op(l, row_length, '-', column)));
        if (round)
            add_assignment(l, length, make_min(l, length, make_op(l, round, '-', thread)));
    }
    struct expr *index = open_lanes(l, share, zero, length, &made);
    open_list(l, &body);
    if (row) {
        set_index(l, share->variable, row);
        set_index(l, share->inner, make_op(l, column, '+', index));
    } else {
        set_indices(l, share, run, make_op(l, at, '+', index));
    }
    add_moved(l, share->body);
    made.lanes->body = close_list(l, &piece);
    made.iteration = make_op(l, make_op(l, at, '-', run->start), '+', index);
    made.thread = round ? make_op(l, thread, '+', index) : NULL;
    add_increase(l, at, length);
    if (has_whole_rows)
        add_increase(l, row, make_long(l, 1));
    else if (row)
        add_wrapping(l, column, length, row_length, row);
    if (thread != zero)
        add_wrapping(l, thread, length, round, NULL);
    loop->body = close_list(l, outer);
    return made;
}

struct share_loop add_share_by_block(struct lowering *l, struct stmt *share, bool needs_thread,
                                     bool spans)
{
    const struct run run = add_run(l, share, spans);
    const bool has_short_rows = run.columns && l->form.has_lanes && expr_is_constant(run.columns) &&
                                run.columns->integer < SHORTEST_ROW;
    const bool is_one_round = expr_is_integer(run.start, 0) && expr_is_constant(run.end) &&
                              (int64_t)run.end->integer <= l->form.threads;
    struct expr *row_length = has_short_rows ? NULL : run.columns;
    struct expr *round =
        needs_thread && !is_one_round ? as_long(l, thread_count(l, share->context)) : NULL;
    struct share_loop made = {0};
    if (row_length || round) {
        made = add_pieces(l, share, &run, row_length, round);
    } else {
        struct expr *index = open_lanes(l, share, run.start, run.end, &made);
        struct stmt_list body = {0}, *outer = open_list(l, &body);
        set_indices(l, share, &run, index);
        add_moved(l, share->body);
        made.lanes->body = close_list(l, outer);
        made.iteration = make_op(l, index, '-', run.start);
    }
    made.thread = is_one_round ? made.iteration : made.thread;
    return made;
}
