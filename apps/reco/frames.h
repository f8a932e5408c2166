/* A batch of frames while it is gathered, before its size is known. */
#ifndef KILN_APPS_RECO_FRAMES_H
#define KILN_APPS_RECO_FRAMES_H

#include "apps/reco/message.h"
#include "kernels-src/reco/records.h"

/* Zeroed, it is empty. Clearing the two counts empties it and keeps the memory. */
struct frames {
    struct pixel *pixels;
    int32_t *first_pixel;
    int32_t pixel_count, frame_count;
    size_t pixel_capacity, frame_capacity;
};

/* A batch ends early once it has this many pixels, which bounds its memory. */
enum { BATCH_PIXELS = 1 << 20 };

/* Returns room for the next frame's pixels, or null. frames_end() says how many it took. */
struct pixel *frames_begin(struct frames *frames, size_t most);
void frames_end(struct frames *frames, size_t count);

void frames_free(struct frames *frames);

#endif
