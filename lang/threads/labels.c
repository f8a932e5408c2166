/* a; if (c) goto L; b; L: d;        becomes        a; { if (c) goto L; b; L: } d; */
#include "lang/flow/flow.h"
#include "lang/threads/unfold.h"

struct item {
    struct stmt *stmt;
    int position;
};

struct nesting {
    struct job *job;
    int position;
    LIST_OF(struct item) stack; /* the statements so far, of each list that is open */
};

static void note_jump(void *context, struct stmt *stmt)
{
    struct nesting *nesting = context;
    struct label *label = stmt->label;
    nesting->position++;
    if (!label)
        return;
    if (!label->facts)
        label->facts = job_allocate(nesting->job, sizeof *label->facts);
    if (stmt->kind != STMT_GOTO)
        return;
    label->facts->last_jump = nesting->position;
    if (label->facts->first_jump == 0)
        label->facts->first_jump = nesting->position;
}

/* Takes the statements from `first` on off the stack, as a list. */
static struct stmt *pop_list(struct nesting *nesting, size_t first)
{
    struct stmt *list = NULL;
    while (nesting->stack.count > first) {
        struct stmt *stmt = nesting->stack.items[--nesting->stack.count].stmt;
        stmt->next = list;
        list = stmt;
    }
    return list;
}

static struct stmt *nest_list(struct nesting *nesting, struct stmt *first)
{
    const size_t base = nesting->stack.count;
    const int start = nesting->position + 1;
    for (struct stmt *stmt = first, *next = NULL; stmt; stmt = next) {
        struct item item = {stmt, ++nesting->position};
        const struct label_facts *jumps = stmt->kind == STMT_LABEL ? stmt->label->facts : NULL;
        next = stmt->next;
        stmt->body = nest_list(nesting, stmt->body);
        stmt->other = nest_list(nesting, stmt->other);
        if (jumps && jumps->first_jump == 0)
            continue;
        if (jumps && jumps->first_jump >= start && jumps->last_jump < item.position) {
            size_t from = nesting->stack.count - 1;
            while (nesting->stack.items[from].position > jumps->first_jump)
                from--;
            item.position = nesting->stack.items[from].position;
            stmt->kind = STMT_BLOCK;
            stmt->body = pop_list(nesting, from);
        }
        LIST_ADD(nesting->job, &nesting->stack, item);
    }
    return pop_list(nesting, base);
}

void nest_labels(struct job *job, struct stmt *root)
{
    struct nesting nesting = {.job = job};
    stmt_walk(root, note_jump, &nesting);
    nesting.position = 0;
    nest_list(&nesting, root);
}
