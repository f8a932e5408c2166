#include "apps/reco/frames.h"

#include <stdlib.h>

struct pixel *frames_begin(struct frames *frames, size_t most)
{
    frames->pixels = array_reserve(frames->pixels, &frames->pixel_capacity,
                                   (size_t)frames->pixel_count + most, sizeof *frames->pixels);
    frames->first_pixel = array_reserve(frames->first_pixel, &frames->frame_capacity,
                                        (size_t)frames->frame_count + 2, sizeof(int32_t));
    return frames->pixels && frames->first_pixel ? frames->pixels + frames->pixel_count : NULL;
}

void frames_end(struct frames *frames, size_t count)
{
    frames->first_pixel[frames->frame_count++] = frames->pixel_count;
    frames->pixel_count += (int32_t)count;
    frames->first_pixel[frames->frame_count] = frames->pixel_count;
}

void frames_free(struct frames *frames)
{
    free(frames->pixels);
    free(frames->first_pixel);
}
