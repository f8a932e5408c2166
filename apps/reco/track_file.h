/* A telescope's measurements in a file: one track an event, and one row a hit, in any order.
 *
 * The file is first read whole, to check it and to find the planes. One that is sorted by event and
 * plane is then read again in constant memory; any other, and a pipe, is held and sorted. */
#ifndef KILN_APPS_RECO_TRACK_FILE_H
#define KILN_APPS_RECO_TRACK_FILE_H

#include "apps/reco/table.h"
#include "kernels-src/reco/records.h"

struct measurement {
    int64_t event, line;
    int32_t plane;
    double x, y, z, variance_y, variance_z;
};

struct track_file {
    struct listed_plane {
        double x, x_max;
        int64_t line;
        int32_t id;
    } planes[MAX_PLANES]; /* in order of x */
    int32_t plane_count;

    struct table *table;
    double variance;
    bool gives[2]; /* whether the file has var_y, and var_z */
    bool is_open, is_held, has_next;
    struct measurement next, *held;
    size_t held_count, held_capacity, held_next;
};

/* `resolution` serves where the file gives no variances, and may be 0. The file must be closed
 * whether or not this succeeds. */
bool track_file_open(struct track_file *file, const char *path, double resolution);
void track_file_close(struct track_file *file);

/* Reads the next event into one lane of a tile for each plane. It says which events it passes over
 * for having a single hit. */
enum reading track_file_next(struct track_file *file, int64_t *event, struct hit_tile *tiles,
                             int lane);

#endif
