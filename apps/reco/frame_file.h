/* A pixel frame in a file: lines of x, y and count, in any order. */
#ifndef KILN_APPS_RECO_FRAME_FILE_H
#define KILN_APPS_RECO_FRAME_FILE_H

#include "apps/reco/table.h"
#include "kernels-src/reco/records.h"

enum { MAX_FRAME_PIXELS = 1 << 24 };

struct frame_file {
    struct listed_pixel {
        struct pixel pixel;
        int64_t line;
    } * pixels; /* the frame that was read last, in the kernels' order */
    size_t count, capacity;

    struct column columns[3];
    struct table_format format;
    struct table *table;
};

/* It may be freed whether or not this succeeds. */
bool frame_file_init(struct frame_file *file, int64_t width, int64_t height);
bool frame_file_read(struct frame_file *file, const char *path);
void frame_file_free(struct frame_file *file);

#endif
