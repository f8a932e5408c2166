/* Working out constant expressions, by running their tree. A pointer is a cell's number, from 1, in
 * its upper half and an offset in its lower; a struct's value is a pointer to its bytes. */
#include "lang/parse/cuda/cxx.h"
#include "lang/tree/library.h"

#define MAX_CALLS 512
#define MAX_DEPTH 8192
#define MAX_CELL_BYTES ((int64_t)(4 * MIB))

struct cell {
    const struct variable *variable;
    unsigned char *bytes;
    int64_t count;
};

enum ending { GOES_ON, BREAKS, CONTINUES, RETURNS };

struct machine {
    struct parser *p;
    struct job *job;
    LIST_OF(struct cell) cells;
    size_t frame; /* the first cell of the present call */
    int calls, depth;
    struct expr *old, *result;
    jmp_buf gives_up;
};

static _Noreturn void give_up(struct machine *m)
{
    longjmp(m->gives_up, 1);
}

static struct expr *make_cell(struct machine *m, const struct variable *variable,
                              const struct type *type)
{
    const int64_t count = type_bytes(type);
    if (count > MAX_CELL_BYTES)
        give_up(m);
    spend(m->p, (size_t)count / 32);
    LIST_ADD(m->job, &m->cells,
             (struct cell){variable, job_allocate(m->job, (size_t)count), count});
    return expr_integer(m->job, &type_ulong, (uint64_t)m->cells.count << 32);
}

static unsigned char *bytes_at(struct machine *m, const struct expr *pointer, int64_t count)
{
    const uint64_t number = pointer->integer >> 32, offset = (uint32_t)pointer->integer;
    if (number - 1 >= m->cells.count || (uint64_t)count > (uint64_t)MAX_CELL_BYTES ||
        (int64_t)offset + count > m->cells.items[number - 1].count)
        give_up(m);
    spend(m->p, (size_t)count / 256);
    return m->cells.items[number - 1].bytes + offset;
}

static struct expr *cell_of(struct machine *m, const struct variable *variable)
{
    const bool is_static = variable->storage == STORAGE_STATIC;
    const size_t first = is_static ? 0 : m->frame;
    spend(m->p, (m->cells.count - first) / 32);
    for (size_t i = first; i < m->cells.count; i++)
        if (m->cells.items[i].variable == variable)
            return expr_integer(m->job, &type_ulong, (uint64_t)(i + 1) << 32);
    const bool is_known = is_static ? variable->type->qualifiers == QUALIFIER_CONST &&
                                          variable->is_initialised &&
                                          variable->data.relocations.count == 0
                                    : variable->storage == STORAGE_TEMPORARY;
    if (!is_known && !variable->constant && !variable->is_literal)
        give_up(m);
    struct expr *cell = make_cell(m, variable, variable->type);
    if (variable->constant)
        expr_store(variable->constant, bytes_at(m, cell, 0));
    else if (variable->data.bytes.count > 0)
        memcpy(bytes_at(m, cell, (int64_t)variable->data.bytes.count), variable->data.bytes.items,
               variable->data.bytes.count);
    return cell;
}

static bool points_into(const unsigned char *bytes, int64_t count, const struct expr *object)
{
    for (int64_t i = 0; i + (int64_t)sizeof(uint64_t) <= count; i += (int64_t)sizeof(uint64_t)) {
        uint64_t word;
        memcpy(&word, bytes + i, sizeof word);
        if (word - object->integer <= (uint64_t)count)
            return true;
    }
    return false;
}

/* An object that points into itself cannot be moved: see elision.c. */
static struct expr *load(struct machine *m, const struct expr *pointer, const struct type *type)
{
    const unsigned char *bytes = bytes_at(m, pointer, type_bytes(type));
    if (type_is_scalar(type))
        return expr_load(m->job, type, bytes);
    if (type_holds_pointer(type) && points_into(bytes, type_bytes(type), pointer))
        give_up(m);
    struct expr *copy = make_cell(m, NULL, type);
    memcpy(bytes_at(m, copy, 0), bytes, (size_t)type_bytes(type));
    return copy;
}

static void store(struct machine *m, const struct expr *pointer, const struct expr *value,
                  const struct type *type)
{
    const int64_t count = type_bytes(type);
    if (!value)
        give_up(m);
    if (type_is_scalar(type))
        expr_store(value, bytes_at(m, pointer, count));
    else
        memmove(bytes_at(m, pointer, count), bytes_at(m, value, count), (size_t)count);
}

/* ---- Expressions ---- */

static struct expr *run(struct machine *m, struct expr *expr);
static enum ending run_list(struct machine *m, const struct stmt *first);

static struct expr *value_or_give_up(struct machine *m, struct expr *expr)
{
    struct expr *value = run(m, expr);
    if (!value)
        give_up(m);
    return value;
}

static struct expr *locate(struct machine *m, struct expr *object)
{
    if (object->kind == EXPR_VARIABLE)
        return cell_of(m, object->variable);
    if (object->kind != EXPR_MEMBER)
        return value_or_give_up(m, object->kind == EXPR_DEREF ? object->a : object);
    if (object->member->is_bit_field)
        give_up(m);
    return expr_integer(m->job, &type_ulong,
                        locate(m, object->a)->integer + (uint64_t)object->member->offset);
}

static struct expr *run_assignment(struct machine *m, struct expr *expr)
{
    struct expr *target = locate(m, expr->a), *outer = m->old;
    struct expr *old = m->old = expr->reads_old ? load(m, target, expr->type) : outer;
    struct expr *value = run(m, expr->b);
    m->old = outer;
    store(m, target, value, expr->type);
    return expr->gives_old ? old : value;
}

static struct expr *run_import(struct machine *m, const char *name, struct expr *const *arguments)
{
    const bool sets = strcmp(name, "memset") == 0;
    if (!sets && strcmp(name, "memcpy") != 0)
        give_up(m);
    const int64_t count = (int64_t)arguments[2]->integer;
    if (sets)
        memset(bytes_at(m, arguments[0], count), (int)arguments[1]->integer, (size_t)count);
    else
        memmove(bytes_at(m, arguments[0], count), bytes_at(m, arguments[1], count), (size_t)count);
    return arguments[0];
}

static void define_for_constant(struct parser *p, void *function)
{
    define_now(p, function);
}

static struct expr *run_call(struct machine *m, const struct expr *call)
{
    const struct variable *callee = expr_callee(call);
    struct function *source = callee ? callee->source : NULL;
    if (!callee || (source && !(source->item->marks & MARK_CONSTEXPR)) || ++m->calls > MAX_CALLS)
        give_up(m);
    struct expr **arguments = job_allocate(m->job, call->argument_count * sizeof(struct expr *));
    for (size_t i = 0; i < call->argument_count; i++)
        arguments[i] = source && i == 0 ? expr_integer(m->job, &type_ulong, 0)
                                        : value_or_give_up(m, call->arguments[i]);
    if (source)
        attempt(m->p, m->p->cxx->end, source->space, QUIETLY, define_for_constant, source);
    if (!callee->import && (!callee->body || callee->parameters.count != call->argument_count))
        give_up(m);
    const size_t frame = m->frame;
    m->frame = m->cells.count;
    for (size_t i = 0; i < callee->parameters.count; i++)
        store(m, make_cell(m, callee->parameters.items[i], callee->parameters.items[i]->type),
              arguments[i], callee->parameters.items[i]->type);
    struct expr *result = callee->import ? run_import(m, callee->import->name, arguments)
                          : run_list(m, callee->body) == RETURNS ? m->result
                                                                 : NULL;
    for (size_t i = m->frame; i < m->cells.count; i++)
        m->cells.items[i].variable = NULL;
    if (type_is_number(call->type))
        m->cells.count = m->frame;
    m->frame = frame;
    m->calls--;
    return result;
}

static struct expr *run_operation(struct machine *m, struct expr *expr)
{
    struct job *job = m->job;
    struct expr *a = value_or_give_up(m, expr->a);
    if (expr->kind == EXPR_UNARY)
        return expr_unary(job, expr->op, a);
    if (op_is_logical(expr->op) && (a->integer != 0) == (expr->op == OP_OR))
        return expr_integer(job, &type_int, expr->op == OP_OR);
    struct expr *b = value_or_give_up(m, expr->b);
    if (expr->kind == EXPR_OFFSET)
        return expr_integer(job, expr->type,
                            a->integer + b->integer * (uint64_t)type_bytes(expr->type->base));
    return expr_binary(job, expr->op, a, b);
}

static struct expr *run_any(struct machine *m, struct expr *expr)
{
    struct expr *value = NULL;
    /* clang-format off */
    switch (expr->kind) {
    case EXPR_CONSTANT: return expr;
    case EXPR_VARIABLE: case EXPR_MEMBER: case EXPR_DEREF: return load(m, locate(m, expr), expr->type);
    case EXPR_ADDRESS: return expr_integer(m->job, expr->type, locate(m, expr->a)->integer);
    case EXPR_OFFSET: case EXPR_UNARY: case EXPR_BINARY: return run_operation(m, expr);
    case EXPR_CHOICE: return run(m, value_or_give_up(m, expr->a)->integer ? expr->b : expr->c);
    case EXPR_COMMA: run(m, expr->a); return run(m, expr->b);
    case EXPR_ASSIGN: return run_assignment(m, expr);
    case EXPR_OLD: return m->old;
    case EXPR_CALL: return run_call(m, expr);
    case EXPR_CONVERT:
        value = run(m, expr->a);
        return value && type_is_scalar(expr->type) ? expr_convert(m->job, value, expr->type) : value;
    case EXPR_BLOCK:
        if (run_list(m, expr->body) == GOES_ON)
            return expr->a ? run(m, expr->a) : NULL;
        give_up(m);
    default: give_up(m);
    }
    /* clang-format on */
}

/* Null for void. */
static struct expr *run(struct machine *m, struct expr *expr)
{
    spend(m->p, 4);
    if (++m->depth > MAX_DEPTH)
        give_up(m);
    struct expr *value = run_any(m, expr);
    m->depth--;
    return value;
}

/* ---- Statements ---- */

static enum ending run_loop(struct machine *m, const struct stmt *loop)
{
    for (bool is_first = loop->kind == STMT_DO;
         is_first || !loop->a || value_or_give_up(m, loop->a)->integer; is_first = false) {
        const enum ending ending = run_list(m, loop->body);
        if (ending == BREAKS || ending == RETURNS)
            return ending == BREAKS ? GOES_ON : RETURNS;
        run_list(m, loop->other);
    }
    return GOES_ON;
}

static enum ending run_switch(struct machine *m, const struct stmt *stmt)
{
    const uint64_t value = value_or_give_up(m, stmt->a)->integer;
    const struct stmt *start = NULL;
    for (const struct stmt *at = stmt->body->body; at && !(start && start->a); at = at->next)
        if (at->kind == STMT_CASE &&
            (!at->a || value - at->a->integer <= at->b->integer - at->a->integer))
            start = at;
    const enum ending ending = run_list(m, start);
    return ending == BREAKS ? GOES_ON : ending;
}

static void declare_cell(struct machine *m, const struct variable *variable)
{
    for (size_t i = m->frame; i < m->cells.count; i++)
        if (m->cells.items[i].variable == variable)
            return;
    make_cell(m, variable, variable->type);
}

static enum ending run_stmt(struct machine *m, const struct stmt *stmt)
{
    /* clang-format off */
    switch (stmt->kind) {
    case STMT_BLOCK: return run_list(m, stmt->body);
    case STMT_EXPR: run(m, stmt->a); return GOES_ON;
    case STMT_DECLARE: declare_cell(m, stmt->variable); return GOES_ON;
    case STMT_IF: return run_list(m, value_or_give_up(m, stmt->a)->integer ? stmt->body : stmt->other);
    case STMT_LOOP: case STMT_DO: return run_loop(m, stmt);
    case STMT_SWITCH: return run_switch(m, stmt);
    case STMT_CASE: return GOES_ON;
    case STMT_BREAK: return BREAKS;
    case STMT_CONTINUE: return CONTINUES;
    case STMT_RETURN: m->result = stmt->a ? run(m, stmt->a) : NULL; return RETURNS;
    default: give_up(m);
    }
    /* clang-format on */
}

static enum ending run_list(struct machine *m, const struct stmt *first)
{
    enum ending ending = GOES_ON;
    spend(m->p, 4);
    if (++m->depth > MAX_DEPTH)
        give_up(m);
    for (const struct stmt *stmt = first; stmt && ending == GOES_ON; stmt = stmt->next)
        ending = run_stmt(m, stmt);
    m->depth--;
    return ending;
}

/* ---- Whole expressions ---- */

static bool evaluate(struct machine *m, struct expr *expr)
{
    if (setjmp(m->gives_up) != 0)
        return false;
    m->result = value_or_give_up(m, expr);
    return true;
}

struct expr *cxx_fold(struct parser *p, struct expr *expr)
{
    struct machine m = {.p = p, .job = p->job};
    if (expr_is_constant(expr) || !type_is_number(expr->type) || !evaluate(&m, expr))
        return expr;
    struct expr *value = expr_convert(p->job, m.result, cxx_type_of(expr));
    return as_placed(memcpy(job_allocate(p->job, sizeof *value), value, sizeof *value),
                     expr->place);
}

struct expr *cxx_constant(struct parser *p, struct expr *expr, const char *what)
{
    struct expr *value = cxx_fold(p, expr);
    if (!expr_is_constant(value))
        fail(p, expr->place, "%s must be a constant", what);
    return value;
}

static bool holds_address(const unsigned char *bytes, const struct type *type)
{
    bool holds = type->kind == TYPE_POINTER && memcmp(bytes, &(uint64_t){0}, sizeof(uint64_t)) != 0;
    for (int64_t i = 0; type->kind == TYPE_ARRAY && type_holds_pointer(type) && i < type->length;
         i++)
        holds |= holds_address(bytes + i * type_bytes(type->base), type->base);
    for (size_t i = 0;
         type->record && type->record->holds_pointer && i < type->record->members.count; i++)
        holds |= holds_address(bytes + type->record->members.items[i].offset,
                               type->record->members.items[i].type);
    return holds;
}

const struct data *cxx_evaluate_object(struct parser *p, struct expr *expr)
{
    struct machine m = {.p = p, .job = p->job};
    const size_t count = (size_t)type_bytes(expr->type);
    if (!evaluate(&m, expr))
        return NULL;
    struct data *data = job_allocate(p->job, sizeof *data);
    data->bytes.count = count;
    data->bytes.items = type_is_scalar(expr->type)
                            ? job_allocate(p->job, count)
                            : m.cells.items[(m.result->integer >> 32) - 1].bytes;
    if (type_is_scalar(expr->type))
        expr_store(m.result, data->bytes.items);
    return holds_address(data->bytes.items, expr->type) ? NULL : data;
}
