#include "apps/reco/frame_file.h"

#include <stdlib.h>

#define PIXELS " pixels pixel pix px index - "

bool frame_file_init(struct frame_file *file, int64_t width, int64_t height)
{
    *file = (struct frame_file){
        .columns = {{"x", " x col column pixel_x pix_x pixx x_pixel x_pos xpos ", PIXELS, 0,
                     (double)width - 1, true},
                    {"y", " y row pixel_y pix_y pixy y_pixel y_pos ypos ", PIXELS, 0,
                     (double)height - 1, true},
                    {"count", " count counts c tot adc value ", NULL, 0, UINT32_MAX, true}},
        .format = {file->columns, 3, 3, "x, y and count", PIXELS, true},
    };
    file->table = table_create(&file->format);
    return file->table != NULL;
}

void frame_file_free(struct frame_file *file)
{
    table_destroy(file->table);
    free(file->pixels);
}

static int64_t place_compare(const struct listed_pixel *a, const struct listed_pixel *b)
{
    return a->pixel.y != b->pixel.y ? a->pixel.y - b->pixel.y : a->pixel.x - b->pixel.x;
}

static int listed_compare(const void *left, const void *right)
{
    const struct listed_pixel *a = left, *b = right;
    const int64_t order = place_compare(a, b) ? place_compare(a, b) : a->line - b->line;
    return (order > 0) - (order < 0);
}

/* Two counts for one pixel could be a sum, a copy or two frames, so none is chosen. */
static bool pixels_sort(struct frame_file *file)
{
    qsort(file->pixels, file->count, sizeof *file->pixels, listed_compare);
    for (const struct listed_pixel *at = file->pixels + 1; at < file->pixels + file->count; at++)
        if (place_compare(at - 1, at) == 0)
            return FAIL_AT(file->table->lines.name, at->line,
                           "pixel %d, %d is already on line %" PRId64, at->pixel.x, at->pixel.y,
                           at[-1].line);
    return true;
}

static bool pixels_read(struct frame_file *file)
{
    const struct lines *lines = &file->table->lines;
    bool sorted = true;
    double row[3];
    enum reading reading;
    for (file->count = 0; (reading = table_next(file->table, row)) == READ_ONE; file->count++) {
        if (file->count == MAX_FRAME_PIXELS)
            return FAIL_HERE(lines, "a frame may hold at most %d pixels", MAX_FRAME_PIXELS);
        file->pixels =
            array_reserve(file->pixels, &file->capacity, file->count + 1, sizeof *file->pixels);
        if (!file->pixels)
            return false;
        struct listed_pixel *added = &file->pixels[file->count];
        *added = (struct listed_pixel){{(uint16_t)row[0], (uint16_t)row[1], (uint32_t)row[2]},
                                       lines->number};
        sorted = sorted && (file->count == 0 || place_compare(added - 1, added) < 0);
    }
    return reading == READ_END && (sorted || pixels_sort(file));
}

bool frame_file_read(struct frame_file *file, const char *path)
{
    if (!table_open(file->table, path))
        return false;
    const bool ok = pixels_read(file);
    table_close(file->table);
    return ok;
}
