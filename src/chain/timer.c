#include "src/chain/timer.h"

#include "base/clock.h"
#include "src/chain/pipeline.h"

#include <inttypes.h>
#include <stdlib.h>

struct lap {
    kiln_event *start, *end;
    size_t row;
};

struct moment moment_now(const kiln_pipeline *pipeline)
{
    if (!pipeline->timed)
        return (struct moment){0};
    return (struct moment){clock_now(), clock_read(CLOCK_PROCESS_CPUTIME_ID)};
}

void tally_add_time(struct tally *tally, const kiln_pipeline *pipeline, struct moment *since)
{
    const struct moment now = moment_now(pipeline);
    tally->seconds += (double)(now.wall - since->wall) / (double)SECOND;
    tally->cpu_seconds += (double)(now.cpu - since->cpu) / (double)SECOND;
    *since = now;
}

static kiln_status next_lap(struct laps *laps, kiln_device *device, struct lap **out)
{
    if (laps->pending == laps->count) {
        const size_t count = MAX(8, 2 * laps->count);
        struct lap *items = reallocarray(laps->items, count, sizeof *items);
        if (!items)
            return FAIL_NO_MEMORY();
        for (laps->items = items; laps->count < count; laps->count++)
            items[laps->count] = (struct lap){0};
    }
    struct lap *lap = *out = &laps->items[laps->pending];
    TRY(lap->start ? KILN_OK : kiln_event_create(device, &lap->start));
    return lap->end ? KILN_OK : kiln_event_create(device, &lap->end);
}

static void log_work(const kiln_job *job, const struct work *work)
{
    const kiln_pipeline *pipeline = job->pipeline;
    const struct row *row = pipeline->rows.items[work->row];
    if (row->member)
        log_write(&pipeline->log, KILN_LOG_DEBUG,
                  "job %" PRIu64 ": launch `%s` in step `%s`, on the %s", job->number, row->member,
                  row->name, side_name(job->step->place));
    else
        log_write(&pipeline->log, KILN_LOG_DEBUG, "job %" PRIu64 ": %s `%s`, %zu bytes",
                  job->number, row->kind, row->name, work->bytes);
}

kiln_status work_begin(kiln_job *job, const struct work *work)
{
    if (job->pipeline->debug >= DEBUG_LOG)
        log_work(job, work);
    if (!job->pipeline->timed)
        return KILN_OK;
    struct lap *lap = NULL;
    TRY(next_lap(&job->laps[work->side], job->pipeline->devices[work->side], &lap));
    lap->row = work->row;
    return kiln_event_record(lap->start, work->stream);
}

kiln_status work_end(kiln_job *job, const struct work *work)
{
    job->tallies[work->row].count++;
    job->tallies[work->row].bytes += work->bytes;
    if (!job->pipeline->timed)
        return KILN_OK;
    struct laps *laps = &job->laps[work->side];
    TRY(kiln_event_record(laps->items[laps->pending].end, work->stream));
    laps->pending++;
    return KILN_OK;
}

void timers_read(kiln_job *job)
{
    for (kiln_side side = 0; side < SIDES; side++) {
        struct laps *laps = &job->laps[side];
        for (size_t i = 0; i < laps->pending; i++) {
            double seconds = 0;
            if (kiln_event_elapsed(laps->items[i].start, laps->items[i].end, &seconds) == KILN_OK)
                job->tallies[laps->items[i].row].seconds += seconds;
        }
        laps->pending = 0;
    }
}

void timers_flush(kiln_job *job)
{
    const struct roster *rows = &job->pipeline->rows;
    for (size_t i = 0; i < rows->count; i++) {
        const struct tally part = job->tallies[i];
        job->tallies[i] = (struct tally){0};
        if (job->phase != PHASE_COLLECTED)
            continue;
        struct tally *total = &((struct row *)rows->items[i])->tally;
        total->count += part.count;
        total->bytes += part.bytes;
        total->seconds += part.seconds;
        total->cpu_seconds += part.cpu_seconds;
    }
}

void laps_destroy(struct laps *laps)
{
    for (size_t i = 0; i < laps->count; i++) {
        kiln_event_destroy(laps->items[i].start);
        kiln_event_destroy(laps->items[i].end);
    }
    free(laps->items);
}
