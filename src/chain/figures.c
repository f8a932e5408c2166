#include "src/chain/figures.h"

#include "src/chain/checks.h"
#include "src/chain/pipeline.h"
#include "src/chain/timer.h"

#include <string.h>

bool timer_figures(kiln_pipeline *pipeline, size_t number, struct figures *out)
{
    static const char *const columns[] = {
        "count", "bytes", "seconds", "cpu_seconds", "seconds_per_event", "bytes_per_second"};
    if (number >= pipeline->rows.count)
        return false;
    const struct row *row = pipeline->rows.items[number];
    const struct tally *tally = &row->tally;
    const uint64_t events = ((const struct row *)pipeline->rows.items[ROW_TOTAL])->tally.count;
    *out = (struct figures){{row->kind, row->name, row->member},
                            columns,
                            COUNT_OF(columns),
                            {(double)tally->count, (double)tally->bytes, tally->seconds,
                             tally->cpu_seconds, events ? tally->seconds / (double)events : 0,
                             tally->seconds > 0 ? (double)tally->bytes / tally->seconds : 0}};
    return true;
}

/* For each side, the pool's line and then one for each resource. */
bool memory_figures(kiln_pipeline *pipeline, size_t number, struct figures *out)
{
    static const char *const columns[] = {"used", "peak", "reserved", "allocations"};
    const size_t lines = pipeline->resources.count + 1;
    if (number >= SIDES * lines)
        return false;
    const kiln_side side = (kiln_side)(number / lines);
    const kiln_resource *resource =
        number % lines ? pipeline->resources.items[number % lines - 1] : NULL;
    struct pool *pool = &pipeline->pools[side];
    pthread_mutex_lock(&pool->lock);
    const struct usage *usage = resource ? &resource->usage[side] : &pool->usage;
    *out = (struct figures){{"memory", side_name(side), resource ? resource->name : NULL},
                            columns,
                            resource ? RESERVED : COUNT_OF(columns),
                            {(double)usage->used, (double)usage->peak, (double)pool->reserved,
                             (double)pool->allocations}};
    pthread_mutex_unlock(&pool->lock);
    return true;
}

void figures_add_name(const struct figures *figures, struct text *text)
{
    for (size_t i = 0; i < COUNT_OF(figures->parts) && figures->parts[i]; i++)
        text_format(text, "%s%s", i ? "." : "", figures->parts[i]);
}

static figures_source *const sources[] = {timer_figures, memory_figures};

/* What follows the line's name and a dot in `name`, if that is one word. */
static const char *column_named(const struct figures *figures, const char *name)
{
    for (size_t i = 0; i < COUNT_OF(figures->parts) && figures->parts[i]; i++) {
        const size_t length = strlen(figures->parts[i]);
        if (strncmp(name, figures->parts[i], length) != 0 || name[length] != '.')
            return NULL;
        name += length + 1;
    }
    return strchr(name, '.') ? NULL : name;
}

static kiln_status read_column(const struct figures *figures, const char *column, double *out)
{
    for (size_t i = 0; i < figures->column_count; i++) {
        if (strcmp(figures->columns[i], column) == 0) {
            *out = figures->values[i];
            return KILN_OK;
        }
    }
    struct text valid = {0};
    for (size_t i = 0; i < figures->column_count; i++)
        text_add_item(&valid, figures->columns[i]);
    error_describe("unknown column \"%s\"; valid: %s", column, text_string(&valid));
    text_free(&valid);
    return KILN_ERR_NOT_FOUND;
}

static kiln_status refuse_row(kiln_pipeline *pipeline, const char *name)
{
    struct text valid = {0};
    struct figures figures;
    for (size_t source = 0; source < COUNT_OF(sources); source++) {
        for (size_t i = 0; sources[source](pipeline, i, &figures); i++) {
            text_add_item(&valid, "");
            figures_add_name(&figures, &valid);
        }
    }
    error_describe("unknown statistic \"%s\"; write ROW.COLUMN, with one of the rows %s%s", name,
                   text_string(&valid),
                   pipeline->sealed ? "" : " (timers start with the first job)");
    text_free(&valid);
    return KILN_ERR_NOT_FOUND;
}

kiln_status kiln_pipeline_stat(kiln_pipeline *pipeline, const char *name, double *out)
{
    TRY(pipeline_check(pipeline, __func__));
    REQUIRE(name);
    REQUIRE(out);
    struct figures figures;
    for (size_t source = 0; source < COUNT_OF(sources); source++) {
        for (size_t i = 0; sources[source](pipeline, i, &figures); i++) {
            const char *column = column_named(&figures, name);
            if (column)
                return read_column(&figures, column, out);
        }
    }
    return refuse_row(pipeline, name);
}

kiln_status kiln_pipeline_reset(kiln_pipeline *pipeline)
{
    TRY(pipeline_check(pipeline, __func__));
    for (size_t i = 0; i < pipeline->rows.count; i++)
        ((struct row *)pipeline->rows.items[i])->tally = (struct tally){0};
    pipeline->busy_since = moment_now(pipeline);
    for (kiln_side side = 0; side < SIDES; side++) {
        struct pool *pool = &pipeline->pools[side];
        pthread_mutex_lock(&pool->lock);
        pool->usage.peak = pool->usage.used;
        for (size_t i = 0; i < pipeline->resources.count; i++) {
            kiln_resource *resource = pipeline->resources.items[i];
            resource->usage[side].peak = resource->usage[side].used;
        }
        pthread_mutex_unlock(&pool->lock);
    }
    return KILN_OK;
}
