#include "lang/threads/rounds.h"

#include "lang/flow/traits.h"

#define LARGEST_ARRAY 512 /* in bytes */
#define MOST_FOLLOWERS 16
#define MOST_SPENT 2000
#define HEAVIEST_LOOP 600

struct survey {
    const struct variable *counter;
    const struct variable *followers[MOST_FOLLOWERS]; /* the counter, and what is made from it */
    size_t follower_count, weight;
    bool indexes_array, has_threads, is_unfit;
};

static struct variable *variable_set_by(const struct stmt *stmt)
{
    const bool sets = stmt && stmt->kind == STMT_EXPR && stmt->a->kind == EXPR_ASSIGN &&
                      stmt->a->a->kind == EXPR_VARIABLE;
    return sets && type_is_integer(stmt->a->type) && !stmt->a->a->has_effects ? stmt->a->a->variable
                                                                              : NULL;
}

static bool follows_counter(const struct survey *survey, const struct expr *expr)
{
    for (size_t i = 0; expr && expr->kind == EXPR_VARIABLE && i < survey->follower_count; i++)
        if (expr->variable == survey->followers[i])
            return true;
    return expr && !expr_is_object(expr) &&
           (follows_counter(survey, expr->a) || follows_counter(survey, expr->b));
}

static void survey_mention(void *context, const struct mention *mention)
{
    struct survey *survey = context;
    struct path path = *mention->path;
    survey->is_unfit |= mention->kind == MENTION_WRITE && path.root == survey->counter;
    if (path.pointer && path.pointer->kind == EXPR_VARIABLE && path.pointer->variable->stand_in)
        path_of_pointer(path.pointer->variable->stand_in, &path);
    bool is_counted = false;
    for (size_t i = 0; i < mention->path->term_count; i++)
        is_counted |= follows_counter(survey, mention->path->terms[i].index);
    survey->indexes_array |=
        is_counted && variable_is_own(path.root) && type_bytes(path.root->type) <= LARGEST_ARRAY;
}

static void survey_expr(void *context, const struct expr *expr)
{
    struct survey *survey = context;
    const struct variable *callee = expr->kind == EXPR_CALL ? expr_callee(expr) : NULL;
    survey->weight += callee && callee->facts ? callee->facts->weight : 0;
    survey->has_threads |=
        traits_of(expr) & TRAIT_THREADS && !expr_is_builtin(expr, BUILTIN_THREAD_ID);
}

static void survey_stmt(void *context, struct stmt *stmt)
{
    struct survey *survey = context;
    const struct variable *follower =
        stmt->kind == STMT_LOOP ? variable_set_by(stmt->other) : variable_set_by(stmt);
    if (follower && survey->follower_count < MOST_FOLLOWERS && follows_counter(survey, stmt->a))
        survey->followers[survey->follower_count++] = follower;
    survey->weight++;
    survey->has_threads |= stmt->kind == STMT_SHARE || stmt->kind == STMT_ONCE;
    survey->is_unfit |= stmt->kind == STMT_LABEL || stmt->kind == STMT_CASE ||
                        (stmt->kind == STMT_DECLARE && (stmt->a || stmt->variable->is_of_block));
}

/* Runs the loop's head on constants. */
static bool list_values(struct job *job, const struct stmt *loop, struct expr *test,
                        struct variable *copy, struct rounds *out)
{
    struct expr *own = out->counter->stand_in, *goes_on = NULL;
    for (out->count = 0; out->count < MOST_ROUNDS && expr_is_constant(out->values[out->count]);
         out->count++) {
        out->counter->stand_in = copy->stand_in = out->values[out->count];
        goes_on = expr_substitute(job, test);
        if (!expr_is_constant(goes_on) || !goes_on->integer)
            break;
        out->values[out->count + 1] = expr_substitute(job, loop->other->a->b);
    }
    out->counter->stand_in = own;
    copy->stand_in = NULL;
    return goes_on && expr_is_constant(goes_on) && !goes_on->integer;
}

bool rounds_find(struct job *job, const struct stmt *loop, struct expr *test,
                 const struct stmt *previous, size_t *spent, struct rounds *out)
{
    struct variable *counter = out->counter =
        loop->other && !loop->other->next ? variable_set_by(loop->other) : NULL;
    struct variable *copy = variable_set_by(previous);
    if (!test || !copy || !variable_is_own(counter) || counter->is_exposed || !counter->stand_in ||
        counter->stand_in->kind != EXPR_VARIABLE || counter->stand_in->variable != copy)
        return false;
    out->values[0] = previous->a->b;
    if (!list_values(job, loop, test, copy, out))
        return false;
    struct survey survey = {.counter = counter, .followers = {counter}, .follower_count = 1};
    stmt_walk(loop->body, survey_stmt, &survey);
    stmt_visit(loop->body, survey_expr, &survey);
    mentions_visit_all(loop->body, survey_mention, &survey);
    const size_t weight = survey.weight * out->count;
    const bool is_wanted = loop->unroll ? loop->unroll->integer - 1 >= out->count - 1
                                        : survey.indexes_array && !survey.has_threads;
    if (survey.is_unfit || !is_wanted || weight > HEAVIEST_LOOP || *spent + weight > MOST_SPENT)
        return false;
    *spent += weight;
    return true;
}

/* A variable from outside the loop gets a value in each round, so none can stand for it. */
static void forget_value(void *context, const struct mention *mention)
{
    struct variable *root = mention->path->root;
    (void)context;
    if (mention->kind != MENTION_WRITE || !variable_is_own(root))
        return;
    root->is_named = root->storage == STORAGE_LOCAL;
    if (root->storage == STORAGE_TEMPORARY && type_is_scalar(root->type))
        root->stand_in = NULL;
}

void rounds_start_anew(const struct stmt *loop)
{
    mentions_visit_all(loop->body, forget_value, NULL);
}
