#include "rtc/compilers/nvrtc/cubin.h"

#include "base/common.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void destroy(struct image *image)
{
    struct cubin *cubin = CONTAINER_OF(image, struct cubin, image);
    image_destroy(cubin->loaded);
    free(cubin);
}

kiln_status cubin_create(const struct nvrtc *nvrtc, const char *code, size_t length,
                         struct image **out)
{
    struct cubin *cubin = malloc(sizeof *cubin + length);
    if (!cubin)
        return FAIL_NO_MEMORY();
    /* The driver keeps about as much again. */
    *cubin = (struct cubin){.image = {.bytes = 2 * length,
                                      .destroy = destroy,
                                      .compiler = cubin->compiler,
                                      .is_for_device = true},
                            .length = length};
    snprintf(cubin->compiler, sizeof cubin->compiler, "NVRTC %d.%d", nvrtc->major, nvrtc->minor);
    memcpy(cubin->code, code, length);
    *out = &cubin->image;
    return KILN_OK;
}
