/* Which variable an access goes to, and where in it. */
#ifndef KILN_LANG_FLOW_PATH_H
#define KILN_LANG_FLOW_PATH_H

#include "lang/tree/walk.h"

#define PATH_MAX_TERMS 6

/* An address: that of `root`, or else `pointer`, plus `offset` bytes and each index times its
 * scale.
 *
 *     tile[y].v[2]      root: tile, offset: 8, one term: y times the size of tile[0]
 */
struct path {
    struct variable *root;
    struct expr *pointer;
    int64_t offset;
    size_t term_count;
    struct {
        struct expr *index; /* a long */
        int64_t scale;
    } terms[PATH_MAX_TERMS];
};

void path_of_object(struct expr *object, struct path *out);
void path_of_pointer(struct expr *pointer, struct path *out);

/* What lies there, as that type. */
struct expr *path_object(struct job *job, const struct path *path, const struct type *type);

static inline bool expr_is_object(const struct expr *expr)
{
    return expr->kind == EXPR_VARIABLE || expr->kind == EXPR_MEMBER || expr->kind == EXPR_DEREF;
}

/* Whether it is the widened value of an int, which is then its operand. */
static inline bool index_is_int(const struct expr *index)
{
    return index->kind == EXPR_CONVERT && index->a->type->name == type_int.name;
}

/* Whether each thread has its own. */
static inline bool variable_is_own(const struct variable *variable)
{
    return variable && variable->storage <= STORAGE_TEMPORARY && !variable->is_of_block;
}

/* Whether it calls memset, memcpy or memmove. */
bool call_moves_bytes(const struct expr *expr);

enum mention_kind { MENTION_READ, MENTION_WRITE, MENTION_ESCAPE /* its address goes elsewhere */ };

struct mention {
    enum mention_kind kind;
    const struct path *path;
    const struct expr *object; /* null for an escape, and where memset or memcpy has the address */
};

typedef void mention_visitor(void *context, const struct mention *mention);

/* Visits each access of a normalised expression to memory or to a variable, and each escape. A
 * write comes after all reads. `expr` may be null. */
void mentions_visit(struct expr *expr, mention_visitor *visit, void *context);

/* The same for a list of statements, and all that they hold. */
void mentions_visit_all(struct stmt *first, mention_visitor *visit, void *context);

#endif
