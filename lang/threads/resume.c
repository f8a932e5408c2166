/* The resumable form. A statement is laid out as pieces, which end where threads meet or where a
 * jump arrives. Each thread's state is the number of its next piece, and the block always runs the
 * lowest one that is not a barrier. So threads that have parted come together as early as they can.
 *
 *     while (x) x = kiln_warp_sum(x);
 *
 *     1: if (!x) { state = 3; continue; }  values[t] = x;  state = 2;
 *     2: (the sum)  x = values[t];  state = 1;
 *     3: state = 0;
 */
#include "lang/threads/cutting.h"
#include "lang/threads/meetings.h"

#include <kiln/detail/abi.h>

struct piece {
    struct expr *state;
    const struct stmt *meeting; /* that comes first, or null */
    struct stmt_list list;
    struct label *end;
    struct place place;
    int first, last; /* the positions of the statements that it holds whole */
};

struct machine {
    struct cutting *c;
    struct lowering *l;
    LIST_OF(struct piece *) pieces;
    struct piece *piece;
    uint64_t *kept; /* the variables that are live where any piece starts */
    bool holds_lanes;
};

/* Its number is filled in when the piece starts. */
static struct expr *new_state(struct machine *m)
{
    return make_int(m->l, 0);
}

static void add_jump(struct machine *m, struct expr *state)
{
    struct lowering *l = m->l;
    add_assignment(l, make_element(l, cutting_states(m->c), make_thread_id(l)), state);
    add_goto(l, m->piece->end);
}

static void add_jump_unless(struct machine *m, struct expr *test, struct expr *state)
{
    struct lowering *l = m->l;
    struct stmt *branch = add_stmt(l, STMT_IF, expr_unary(l->job, '!', test));
    struct stmt_list list = {0}, *outer = open_list(l, &list);
    add_jump(m, state);
    branch->body = close_list(l, outer);
}

static void keep_live(struct machine *m, const uint64_t *live)
{
    for (size_t i = 0; i < m->c->flow->words && !m->c->flow->is_blind; i++)
        m->kept[i] |= live[i];
}

/* Threads that reach the end of the present piece go on into it. */
static void start_piece(struct machine *m, struct expr *state, const uint64_t *live)
{
    struct lowering *l = m->l;
    if (m->piece && (!l->out->last || l->out->last->kind != STMT_GOTO))
        add_jump(m, state);
    state->integer = m->pieces.count;
    m->piece = NEW(l->job, struct piece, .state = state, .end = make_label(l), .place = l->place);
    LIST_ADD(l->job, &m->pieces, m->piece);
    open_list(l, &m->piece->list);
    keep_live(m, live);
}

static void give_state(void *context, struct stmt *stmt)
{
    const bool is_cut = stmt->facts->holds & (HOLDS_MEETING | HOLDS_LABEL);
    if (stmt->label && stmt->kind != STMT_GOTO && is_cut)
        stmt->label->facts->state = new_state(context);
}

static void redirect(void *context, struct stmt *stmt)
{
    struct machine *m = context;
    if (stmt->kind != STMT_GOTO || !stmt->label->facts || !stmt->label->facts->state)
        return;
    struct stmt_list list = {0}, *outer = open_list(m->l, &list);
    add_jump(m, stmt->label->facts->state);
    replace_with_list(m->l, stmt, outer);
}

static void lay_out(struct machine *m, struct stmt *stmt);

static void lay_out_list(struct machine *m, struct stmt *first)
{
    for (struct stmt *stmt = first, *next = NULL; stmt; stmt = next) {
        next = stmt->next;
        lay_out(m, stmt);
    }
}

static void lay_out_if(struct machine *m, struct stmt *stmt)
{
    struct expr *end = new_state(m), *otherwise = stmt->other ? new_state(m) : end;
    add_jump_unless(m, stmt->a, otherwise);
    lay_out_list(m, stmt->body);
    if (stmt->other) {
        add_jump(m, end);
        start_piece(m, otherwise, stmt->other->facts->before);
        lay_out_list(m, stmt->other);
    }
    start_piece(m, end, stmt->facts->after);
}

static void lay_out_loop(struct machine *m, struct stmt *loop)
{
    struct expr *top = new_state(m), *end = new_state(m);
    start_piece(m, top, loop->facts->before);
    if (loop->a)
        add_jump_unless(m, loop->a, end);
    lay_out_list(m, loop->body);
    lay_out_list(m, loop->other);
    add_jump(m, top);
    start_piece(m, end, loop->facts->after);
}

static void lay_out(struct machine *m, struct stmt *stmt)
{
    struct lowering *l = m->l;
    const struct stmt_facts *facts = stmt->facts;
    l->place = stmt->place.origin ? stmt->place : l->place;
    if (!(facts->holds & (HOLDS_MEETING | HOLDS_LABEL))) {
        m->piece->first = m->piece->first ? m->piece->first : facts->first;
        m->piece->last = facts->last;
        add_moved(l, stmt);
        stmt_walk(stmt, redirect, m);
    } else if (stmt->kind == STMT_EXPR &&
               stmt->a->arguments[0]->integer == KILN_MEET_WARP_ + KILN_MEET_HELD_) {
        add_jump(m, make_int(l, KILN_STATE_HELD_ + (int)m->pieces.count));
        start_piece(m, new_state(m), facts->after);
        m->holds_lanes = true;
    } else if (stmt->kind == STMT_EXPR) {
        start_piece(m, new_state(m), facts->after);
        m->piece->meeting = stmt;
        m->piece->state->integer |= facts->holds & HOLDS_BARRIER ? KILN_STATE_WAITS_ : 0;
    } else if (stmt->kind == STMT_IF) {
        lay_out_if(m, stmt);
    } else if (stmt->kind == STMT_LOOP) {
        lay_out_loop(m, stmt);
    } else {
        lay_out_list(m, stmt->body);
        if (stmt->label)
            start_piece(m, stmt->label->facts->state, facts->after);
    }
}

static void add_piece(struct machine *m, const struct piece *piece)
{
    struct cutting *c = m->c;
    if (piece->meeting)
        add_meeting_call(m->l, piece->meeting, c->states, piece->state);
    m->l->place = piece->place;
    add_whole_region(c,
                     NEW(m->l->job, struct stmt, .kind = STMT_BLOCK, .body = piece->list.first,
                         .label = piece->end),
                     &(struct stretch){piece->first, piece->last, m->kept, m->kept, piece->state});
}

static const char *describe_stalemate(const struct machine *m)
{
    struct text *lines = job_text(m->l->job);
    const char *path = "";
    for (size_t i = 0; i < m->pieces.count; i++) {
        const struct piece *piece = m->pieces.items[i];
        const struct place place = place_in_file(piece->place);
        if (!(piece->state->integer & KILN_STATE_WAITS_) || !place.origin || lines->length > 200)
            continue;
        text_add_item(lines, job_format(m->l->job, "%s:%u", place.origin->path, place.line));
        path = " of: ";
    }
    return job_format(
        m->l->job, "a barrier cannot complete, as the block's threads wait at different ones%s%s",
        path, text_string(lines));
}

static void add_scheduler(struct machine *m)
{
    struct cutting *c = m->c;
    struct lowering *l = m->l;
    struct stmt *whole = add_stmt(l, STMT_BLOCK, NULL);
    whole->label = make_label(l);
    struct stmt_list round = {0}, list = {0}, *outer = open_list(l, &round);
    struct expr *const arguments[] = {make_pointer_to(l, c->states),
                                      thread_count(l, make_context(l)),
                                      m->holds_lanes ? make_pointer_to(l, c->slots) : NULL};
    struct expr *next =
        add_copy(l, expr_builtin(l->job, m->holds_lanes ? BUILTIN_RELEASE : BUILTIN_NEXT_STATE,
                                 &type_int, NULL, arguments, 2 + m->holds_lanes));
    add_goto_if(l, make_op(l, next, OP_EQUAL, make_int(l, 0)), whole->label);
    add_goto_if(l, make_op(l, next, OP_EQUAL, make_int(l, KILN_STATE_GONE_)), c->stop);
    for (size_t i = 0; i < m->pieces.count; i++) {
        struct expr *state = i > 0 ? m->pieces.items[i]->state : make_int(l, KILN_STATE_STUCK_);
        struct stmt *branch = add_stmt(l, STMT_IF, make_op(l, next, OP_EQUAL, state));
        list = (struct stmt_list){0};
        open_list(l, &list);
        if (i > 0) {
            add_piece(m, m->pieces.items[i]);
        } else {
            add_failure(l, make_context(l), describe_stalemate(m));
            add_goto(l, c->stop);
        }
        branch->body = close_list(l, &round);
    }
    whole->body = NEW(l->job, struct stmt, .kind = STMT_LOOP, .body = close_list(l, outer));
}

void add_resumable(struct cutting *c, struct stmt *stmt)
{
    struct lowering *l = c->l;
    struct machine m = {
        .c = c, .l = l, .kept = job_allocate(l->job, (c->flow->words + 1) * sizeof(uint64_t))};
    struct stmt_list *outer = l->out;
    const bool is_whole = stmt == c->flow->root;
    const struct stmt_facts *facts = stmt->facts;
    stmt->next = NULL;
    stmt_walk(stmt, give_state, &m);
    start_piece(&m, new_state(&m), facts->before);
    keep_live(&m, facts->after);
    lay_out(&m, stmt);
    add_jump(&m, make_int(l, is_whole ? KILN_STATE_GONE_ : 0));
    l->out = outer;
    add_piece(&m, m.pieces.items[0]);
    add_scheduler(&m);
}
