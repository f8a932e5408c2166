#include "src/chain/devices.h"

#include "src/chain/pipeline.h"

kiln_status pipeline_open_device(kiln_pipeline *pipeline, const char *name, kiln_side side)
{
    return kiln_device_open(name, (const char *const *)string_list_array(&pipeline->device_options),
                            &pipeline->devices[side]);
}

kiln_status pipeline_open_side(kiln_pipeline *pipeline, kiln_side side)
{
    return pipeline->devices[side] ? KILN_OK : pipeline_open_device(pipeline, "host", side);
}
