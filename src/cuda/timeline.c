#include "src/cuda/timeline.h"

#include "src/cuda/driver.h"
#include "src/cuda/span.h"

#include <string.h>

struct timeline *timeline_enter(struct engine *engine)
{
    struct timeline *timeline = timeline_of(engine);
    const bool entered = gpu_enter(timeline->gpu);
    pthread_mutex_lock(&timeline->lock);
    timeline->entered = entered;
    return timeline;
}

kiln_status timeline_leave(struct timeline *timeline, kiln_status status)
{
    struct binding *unused = timeline->unused;
    const bool entered = timeline->entered;
    timeline->unused = NULL;
    pthread_mutex_unlock(&timeline->lock);
    while (unused) {
        struct routine *routine = unused->routine;
        unused = unused->next_unused;
        routine_destroy(routine);
    }
    gpu_leave(entered);
    return status;
}

void span_list_kernels(const struct span *span, struct text *names)
{
    for (size_t i = 0; i < span->binding_count; i++) {
        struct text name = {0};
        text_format(&name, "`%s`", span->bindings[i]->routine->kernel->name);
        if (!strstr(text_string(names), text_string(&name)))
            text_add_item(names, text_string(&name));
        text_free(&name);
    }
}

/* Nothing more will run, so all spans are settled. */
static void lose(struct timeline *timeline, cu_result result)
{
    struct text names = {0};
    struct cuda_stream *stream = NULL;
    TAILQ_FOREACH(stream, &timeline->streams, link) {
        for (struct span *span = TAILQ_FIRST(&stream->spans); span; span = TAILQ_NEXT(span, link))
            span_list_kernels(span, &names);
    }
    driver_describe(result, "the GPU is lost to this process");
    error_describe("%s; kernels in flight: %s", kiln_last_error(),
                   names.length > 0 ? names.data : "none of this device's");
    text_free(&names);
    outcome_keep(&timeline->loss, KILN_ERR_DEVICE);
    for (stream = TAILQ_FIRST(&timeline->streams); stream;) {
        struct span *last = TAILQ_LAST(&stream->spans, span_list);
        if (last)
            span_settle(timeline, last);
        stream = last ? TAILQ_FIRST(&timeline->streams) : TAILQ_NEXT(stream, link);
    }
}

kiln_status timeline_check(struct timeline *timeline, cu_result result, const char *what)
{
    if (result == 0)
        return KILN_OK;
    if (timeline->loss.status == KILN_OK && gpu_is_lost(timeline->gpu))
        lose(timeline, result);
    TRY(outcome_report(&timeline->loss));
    driver_describe(result, what);
    return result == NV_ERROR_OUT_OF_MEMORY ? KILN_ERR_NO_MEMORY : KILN_ERR_INVALID;
}
