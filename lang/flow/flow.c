/* Numbering statements, and listing the variables that they name. */
#include "lang/flow/flow.h"

#include <kiln/detail/abi.h>
#include <limits.h>

/* Statements times variables: the bits that liveness takes. */
#define MOST_BITS ((size_t)1 << 27)

struct census {
    struct flow *flow;
    int position;
};

static struct usage *enrol(struct flow *flow, struct variable *variable)
{
    if (!variable_is_own(variable))
        return NULL;
    if (!flow_usage(flow, variable)) {
        variable->usage = NEW(flow->job, struct usage, .flow = flow, .slot = flow->variables.count);
        LIST_ADD(flow->job, &flow->variables, variable);
    }
    return variable->usage;
}

static int64_t grain_of(const struct mention *mention)
{
    const struct expr *object = mention->object;
    if (!object || !type_is_scalar(object->type) || expr_is_bit_field(object))
        return -1;
    const int64_t bytes = object->type->bytes;
    bool is_aligned =
        mention->path->offset % bytes == 0 && mention->path->term_count < PATH_MAX_TERMS;
    for (size_t i = 0; i < mention->path->term_count; i++)
        is_aligned &= mention->path->terms[i].scale % bytes == 0;
    return is_aligned ? bytes : -1;
}

static void count_mention(void *context, const struct mention *mention)
{
    struct usage *usage = enrol(context, mention->path->root);
    if (!usage)
        return;
    const int64_t grain = grain_of(mention);
    usage->grain = usage->grain == 0 || usage->grain == grain ? grain : -1;
    usage->writes += mention->kind == MENTION_WRITE;
    /* A number whose bytes are reached as something else must lie in memory. */
    usage->escapes |= mention->kind == MENTION_ESCAPE ||
                      (type_is_scalar(mention->path->root->type) &&
                       (!mention->object || mention->object->kind != EXPR_VARIABLE));
}

static unsigned count_declaration(struct flow *flow, struct stmt *stmt, struct variable *variable)
{
    struct usage *usage = enrol(flow, variable);
    if (usage) {
        usage->declaration = stmt;
        usage->scope = variable->scope;
        usage->writes += stmt->a != NULL;
        usage->escapes |= stmt->kind == STMT_DECLARE && stmt->a;
    }
    return stmt->kind == STMT_SHARE ? HOLDS_LOOP : 0;
}

static unsigned what_it_holds(struct flow *flow, struct stmt *stmt)
{
    const struct expr *action = stmt_action(stmt);
    if (expr_is_builtin(action, BUILTIN_MEET))
        return action->arguments[0]->integer & KILN_MEET_WARP_ ? HOLDS_WARP_CALL : HOLDS_BARRIER;
    if (expr_is_builtin(action, BUILTIN_EXCHANGE))
        return HOLDS_WARP_CALL;
    if (stmt->inner)
        count_declaration(flow, stmt, stmt->inner);
    if (stmt->variable)
        return count_declaration(flow, stmt, stmt->variable);
    return stmt->kind == STMT_LOOP ? HOLDS_LOOP : stmt->kind == STMT_LABEL ? HOLDS_LABEL : 0;
}

static unsigned count_list(struct census *census, struct stmt *first)
{
    struct flow *flow = census->flow;
    unsigned holds = 0;
    for (struct stmt *stmt = first, *previous = NULL; stmt; previous = stmt, stmt = stmt->next) {
        struct stmt_facts *facts = stmt->facts =
            NEW(flow->job, struct stmt_facts, .first = ++census->position, .previous = previous);
        if (stmt->label && stmt->kind != STMT_GOTO)
            stmt->label->facts = NEW(flow->job, struct label_facts, .block = stmt);
        mentions_visit(stmt->a, count_mention, flow);
        mentions_visit(stmt->b, count_mention, flow);
        facts->holds = what_it_holds(flow, stmt);
        facts->holds |= count_list(census, stmt->body);
        facts->holds |= count_list(census, stmt->other);
        facts->last = census->position;
        holds |= facts->holds;
    }
    return holds;
}

static void assume_the_worst(void *context, struct stmt *stmt)
{
    (void)context;
    stmt->facts->jump = stmt->facts->parting_jump = INT_MAX;
    stmt->facts->is_uniform = false;
    stmt->facts->is_divergent = stmt->facts->parts = stmt->facts->blends = true;
}

void flow_assume_all_varies(struct flow *flow)
{
    stmt_walk(flow->root, assume_the_worst, NULL);
    for (size_t i = 0; i < flow->variables.count; i++) {
        struct usage *usage = flow->variables.items[i]->usage;
        usage->stride = usage->declaration || usage->writes > 0 ? VARYING : 0;
    }
}

struct flow *flow_analyse(struct job *job, struct stmt *root, struct variable *lane)
{
    struct flow *flow = NEW(job, struct flow, .job = job, .root = root, .lane = lane);
    struct census census = {flow, 0};
    const unsigned holds = count_list(&census, root);
    flow->words = howmany(flow->variables.count, 64);
    flow->is_blind =
        holds & HOLDS_LABEL || flow->variables.count * (size_t)census.position > MOST_BITS;
    if (!flow->is_blind) {
        liveness_find(flow);
        flow->is_blind = !variance_find(flow);
    }
    if (flow->is_blind)
        flow_assume_all_varies(flow);
    return flow;
}
