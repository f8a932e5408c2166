/* The block, the grid and the shared memory that a tuned kernel's launches leave open. */
#include "base/element.h"
#include "base/formula.h"
#include "src/device/device.h"
#include "src/device/inspect.h"

#include <string.h>

struct scope {
    const struct routine *routine; /* null before there is one */
    const unsigned char *packed;   /* null outside a launch */
    kiln_dim3 threads;
    bool has_other_block; /* the caller has given one that is not the tuned one */
    bool lacks_arguments; /* a formula has named one outside a launch */
};

static const kiln_field *find_field(const kiln_field_list *list, const char *name, size_t length)
{
    for (const kiln_field *field = list->fields; field < list->fields + list->count; field++)
        if (strncmp(field->name, name, length) == 0 && !field->name[length] &&
            field->role >= KILN_ROLE_VAL && field->type->kind >= KILN_TYPE_BOOL &&
            field->type->kind <= KILN_TYPE_UNSIGNED)
            return field;
    return NULL;
}

static kiln_status find_value(void *context, const char *name, size_t length, int64_t *value)
{
    struct scope *scope = context;
    if (!scope->routine)
        return KILN_ERR_NOT_FOUND;
    if (length == strlen("block.x") && starts_with(name, "block.")) {
        const char axis = name[length - 1];
        *value = axis == 'x' ? scope->threads.x : axis == 'y' ? scope->threads.y : scope->threads.z;
        return KILN_OK;
    }
    const kiln_field *param = find_field(&scope->routine->declarations->params, name, length);
    const kiln_field *field =
        param ? param : find_field(&scope->routine->kernel->arguments, name, length);
    if (!field)
        return FAIL(KILN_ERR_INVALID, "`%.*s` is no integer argument", (int)length, name);
    const unsigned char *values = param ? scope->routine->values : scope->packed;
    scope->lacks_arguments |= !values;
    const long double number =
        values ? element_load(element_of_type(field->type), values + field->offset) : 1;
    *value = (int64_t)MIN(number, INT64_MAX);
    return KILN_OK;
}

/* Sets *is_known unless there is no formula, or it needs a launch's arguments. */
static kiln_status evaluate(struct scope *scope, const char *formula, int64_t values[3],
                            bool *is_known)
{
    values[0] = values[1] = values[2] = 1;
    scope->lacks_arguments = false;
    const kiln_status status =
        formula ? formula_evaluate(formula, (struct formula_names){find_value, scope}, values, 3)
                : KILN_OK;
    *is_known = formula && !scope->lacks_arguments;
    if (status != KILN_OK && *is_known)
        return FAIL(KILN_ERR_INVALID, "`%s`: %s", formula, kiln_last_error());
    return KILN_OK;
}

static kiln_status evaluate_sizes(struct scope *scope, const char *formula, kiln_dim3 *out,
                                  bool *is_known)
{
    int64_t sizes[3];
    TRY(evaluate(scope, formula, sizes, is_known));
    for (size_t i = 0; i < 3 && *is_known; i++)
        if (sizes[i] < 0 || sizes[i] > INT32_MAX)
            return FAIL(KILN_ERR_INVALID, "`%s` gives the size %jd", formula, (intmax_t)sizes[i]);
    *out = (kiln_dim3){(uint32_t)sizes[0], (uint32_t)sizes[1], (uint32_t)sizes[2]};
    return KILN_OK;
}

static kiln_status check_same(const char *what, kiln_dim3 given, kiln_dim3 tuned)
{
    if (given.x == tuned.x && given.y == tuned.y && given.z == tuned.z)
        return KILN_OK;
    return FAIL(KILN_ERR_INVALID, "its %s is %ux%ux%u, not %ux%ux%u: leave the %s open", what,
                tuned.x, tuned.y, tuned.z, given.x, given.y, given.z, what);
}

static kiln_status choose_threads(struct scope *scope, const struct tuned_launch *tuned,
                                  kiln_dim3 given)
{
    kiln_dim3 own;
    bool is_known = false;
    TRY(evaluate_sizes(scope, scope->routine->declarations->is_cuda ? tuned->block : NULL, &own,
                       &is_known));
    scope->threads = given.x > 0 ? given
                     : is_known  ? own
                                 : (kiln_dim3){(uint32_t)scope->routine->bounds.threads, 1, 1};
    scope->has_other_block = is_known && memcmp(&scope->threads, &own, sizeof own) != 0;
    return is_known && tuned->fixes_block ? check_same("block", scope->threads, own) : KILN_OK;
}

static bool names_block(const char *formula)
{
    return formula && strstr(formula, "block.");
}

/* One that does not name the block was written for the tuned one. */
static const char *if_it_fits(const struct scope *scope, const char *formula)
{
    return !scope->has_other_block || names_block(formula) ? formula : NULL;
}

static kiln_status check_valid(struct scope *scope, const struct tuned_launch *tuned)
{
    int64_t holds[3];
    bool is_known = false;
    TRY(evaluate(scope, tuned->where, holds, &is_known));
    if (is_known && !holds[0] && scope->packed)
        return FAIL(KILN_ERR_INVALID, "it needs %s: tune it for these arguments", tuned->where);
    return KILN_OK;
}

/* Leaves sizes->blocks open if the launch's items are to decide, and sets *is_empty for no work. */
static kiln_status choose_blocks(struct scope *scope, const struct tuned_launch *tuned,
                                 int64_t items, struct grid_sizes *sizes, bool *is_empty)
{
    kiln_dim3 own;
    int64_t holds[3];
    bool is_known = false, is_decided = false;
    TRY(evaluate_sizes(scope, if_it_fits(scope, tuned->grid), &own, &is_known));
    TRY(evaluate(scope, tuned->grid_if, holds, &is_decided));
    const bool is_cuda = scope->routine->declarations->is_cuda;
    const bool is_flat = scope->threads.y <= 1 && scope->threads.z <= 1; /* so items can count */
    const bool is_given =
        sizes->blocks.x > 0 || (is_cuda && items > 0 && is_flat && !tuned->fixes_grid);
    if (is_decided && !holds[0] && (tuned->fixes_grid || !is_given))
        return FAIL(KILN_ERR_INVALID,
                    "its grid is for %s: tune it with a grid that names the arguments",
                    tuned->grid_if);
    is_known &= !tuned->grid_if || (is_decided && holds[0]);
    if (is_cuda && !is_given && !is_known && scope->packed)
        return FAIL(KILN_ERR_INVALID, "its grid is for another block: give both, or neither");
    if (is_known && !is_given) {
        sizes->blocks = own;
        *is_empty = own.x == 0 || own.y == 0 || own.z == 0;
        return KILN_OK;
    }
    /* A caller who leaves the block open has counted blocks of some other size. */
    const bool must_agree =
        tuned->fixes_grid || (is_cuda && sizes->threads.x == 0 && names_block(tuned->grid));
    return is_known && must_agree && sizes->blocks.x > 0 && scope->packed
               ? check_same("grid", sizes->blocks, own)
               : KILN_OK;
}

static kiln_status choose_shared(struct scope *scope, const struct tuned_launch *tuned,
                                 size_t *bytes)
{
    kiln_dim3 own;
    bool is_known = false;
    TRY(evaluate_sizes(scope, if_it_fits(scope, tuned->shared), &own, &is_known));
    if (is_known && *bytes == 0)
        *bytes = own.x;
    if (is_known && tuned->fixes_block && *bytes < own.x)
        return FAIL(KILN_ERR_INVALID, "it needs %u bytes of shared memory, not %zu", own.x, *bytes);
    return KILN_OK;
}

static kiln_status apply(struct scope *scope, const struct tuned_launch *tuned, kiln_grid *grid)
{
    struct grid_sizes sizes = grid_sizes(grid);
    bool is_empty = false;
    TRY(choose_threads(scope, tuned, sizes.threads));
    TRY(check_valid(scope, tuned));
    TRY(choose_blocks(scope, tuned, grid->items, &sizes, &is_empty));
    TRY(choose_shared(scope, tuned, &sizes.shared_bytes));
    const kiln_grid given = *grid;
    const kiln_dim3 threads = scope->threads;
    const int64_t volume = kiln_grid_dims(sizes.blocks, threads, 0).threads;
    const bool is_cuda = scope->routine->declarations->is_cuda;
    if (is_cuda && sizes.blocks.x == 0 && given.items > 0 && volume > 0)
        sizes.blocks = (kiln_dim3){(uint32_t)MIN((given.items - 1) / volume + 1, UINT32_MAX), 1, 1};
    if (is_empty)
        *grid = (kiln_grid){.flags = KILN_GRID_EMPTY, .threads = (int32_t)volume};
    else if (is_cuda)
        *grid = kiln_grid_dims(sizes.blocks, threads, sizes.shared_bytes);
    else if (given.flags == 0)
        grid->blocks = kiln_grid_dims(sizes.blocks, threads, 0).blocks;
    grid->index = given.index;
    return KILN_OK;
}

kiln_status tuned_grid_apply(const kiln_kernel *kernel, const unsigned char *packed,
                             kiln_grid *grid)
{
    struct scope scope = {.routine = kernel->routine, .packed = packed};
    const bool is_for_refusal = grid->blocks < 0 || grid->items < 0 || grid->threads < 0;
    if (is_for_refusal || (grid->flags != 0 && grid->flags != KILN_GRID_DIMS) ||
        apply(&scope, &kernel->tuned.launch, grid) == KILN_OK)
        return KILN_OK;
    return FAIL(KILN_ERR_INVALID, "kernel `%s` is tuned, and %s", kernel->routine->kernel->name,
                kiln_last_error());
}

block_shape tuned_grid_shape(const struct tuned_launch *tuned)
{
    kiln_dim3 threads;
    bool is_known = false;
    if (evaluate_sizes(&(struct scope){0}, tuned->block, &threads, &is_known) != KILN_OK ||
        !is_known)
        return 0;
    const kiln_grid grid = kiln_grid_dims(threads, threads, 0);
    return grid_shape(&grid);
}
