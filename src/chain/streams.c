#include "src/chain/streams.h"

#include "src/chain/failure.h"
#include "src/chain/pipeline.h"

#define HOST_STREAM MAX_STREAMS

static kiln_stream **stream_at(struct streams *streams, int number)
{
    return number == HOST_STREAM ? &streams->host : &streams->device[number];
}

kiln_status streams_get(kiln_pipeline *pipeline, kiln_side side, int number, kiln_stream **out)
{
    struct streams *streams = &pipeline->streams;
    number = side == HOST ? HOST_STREAM : number;
    kiln_stream **stream = stream_at(streams, number);
    if (!*stream)
        TRY(kiln_stream_create(pipeline->devices[side], stream));
    streams->busy |= ON(number);
    if (number != 0 && number != HOST_STREAM && !(streams->joined & ON(number))) {
        TRY(kiln_stream_wait(*stream, &streams->prepared, 1));
        streams->joined |= ON(number);
    }
    *out = *stream;
    return KILN_OK;
}

kiln_status streams_fork(kiln_pipeline *pipeline)
{
    struct streams *streams = &pipeline->streams;
    /* With stream 0 idle there is nothing to wait for, and an old record could bring its error. */
    streams->joined = streams->busy & ON(0) ? 0 : ~0U;
    return streams->joined ? KILN_OK : kiln_event_record(streams->prepared, streams->device[0]);
}

void streams_sync(kiln_pipeline *pipeline, struct failure *failure)
{
    struct streams *streams = &pipeline->streams;
    for (int number = 0; streams->busy >> number; number++) {
        if (!(streams->busy & ON(number)))
            continue;
        const kiln_status status = kiln_stream_sync(*stream_at(streams, number));
        failure_keep(failure, status);
        if (status != KILN_ERR_TIMEOUT)
            streams->busy &= ~ON(number);
    }
}

void streams_destroy(struct streams *streams)
{
    for (int number = 0; number <= HOST_STREAM; number++)
        kiln_stream_destroy(*stream_at(streams, number));
    kiln_event_destroy(streams->prepared);
}
