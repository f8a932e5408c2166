/* The streams on which steps queue their work. */
#include "src/chain/model.h"

#define HOST_LANE MAX_LANES

static kiln_stream **lane_at(struct lanes *lanes, int lane)
{
    return lane == HOST_LANE ? &lanes->host : &lanes->device[lane];
}

kiln_status lanes_stream(kiln_pipeline *pipeline, kiln_side side, int lane, kiln_stream **out)
{
    struct lanes *lanes = &pipeline->lanes;
    lane = side == HOST ? HOST_LANE : lane;
    kiln_stream **stream = lane_at(lanes, lane);
    if (!*stream)
        TRY(kiln_stream_create(pipeline->devices[side], stream));
    lanes->busy |= ON(lane);
    if (lane != 0 && lane != HOST_LANE && !(lanes->joined & ON(lane))) {
        TRY(kiln_stream_wait(*stream, &lanes->prepared, 1));
        lanes->joined |= ON(lane);
    }
    *out = *stream;
    return KILN_OK;
}

kiln_status lanes_fork(kiln_pipeline *pipeline)
{
    struct lanes *lanes = &pipeline->lanes;
    /* With lane 0 idle there is nothing to wait for, and an old record could bring its error. */
    lanes->joined = lanes->busy & ON(0) ? 0 : ~0U;
    return lanes->joined ? KILN_OK : kiln_event_record(lanes->prepared, lanes->device[0]);
}

void lanes_sync(kiln_pipeline *pipeline, struct failure *failure)
{
    struct lanes *lanes = &pipeline->lanes;
    for (int lane = 0; lanes->busy >> lane; lane++) {
        if (!(lanes->busy & ON(lane)))
            continue;
        const kiln_status status = kiln_stream_sync(*lane_at(lanes, lane));
        failure_keep(failure, status);
        if (status != KILN_ERR_TIMEOUT)
            lanes->busy &= ~ON(lane);
    }
}

void lanes_destroy(struct lanes *lanes)
{
    for (int lane = 0; lane <= HOST_LANE; lane++)
        kiln_stream_destroy(*lane_at(lanes, lane));
    kiln_event_destroy(lanes->prepared);
}
