#include "apps/reco/track_file.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#define PLANE_TOLERANCE 1e-3 /* mm: well above what single precision leaves of a plane's x */

enum { EVENT, PLANE, X, Y, Z, VARIANCE_Y, VARIANCE_Z, COLUMN_COUNT };

#define MM " mm millimeter millimeters millimetre millimetres "
#define SQUARE_MM " mm2 mm^2 mm**2 mm\u00b2 mm\xb2 mm*mm "

static const struct column columns[] = {
    {"event", " event event_id ", NULL, 0, 999999999999999, true},
    {"plane", " plane plane_id layer ", NULL, 0, INT32_MAX, true},
    {"x", " x x_mm ", MM, -1e6, 1e6, false},
    {"y", " y y_mm ", MM, -1e6, 1e6, false},
    {"z", " z z_mm ", MM, -1e6, 1e6, false},
    {"var_y", " var_y vary ", SQUARE_MM, 1e-12, 1e12, false},
    {"var_z", " var_z varz ", SQUARE_MM, 1e-12, 1e12, false},
};

static const struct table_format format = {
    columns, COLUMN_COUNT, VARIANCE_Y, "event, plane, x, y, z, var_y and var_z", MM, false};

static enum reading measurement_read(struct track_file *file, struct measurement *hit)
{
    const struct lines *lines = &file->table->lines;
    double row[COLUMN_COUNT];
    const enum reading reading = table_next(file->table, row);
    if (reading != READ_ONE)
        return reading;
    for (int i = VARIANCE_Y; i <= VARIANCE_Z; i++) {
        if (isnan(row[i]) && file->variance == 0)
            return FAIL_HERE(lines, "there is no column %s: add it, or give --resolution",
                             columns[i].name);
        if (isnan(row[i]))
            row[i] = file->variance;
        else
            file->gives[i - VARIANCE_Y] = true;
    }
    *hit = (struct measurement){
        (int64_t)row[EVENT], lines->number,  (int32_t)row[PLANE], row[X], row[Y], row[Z],
        row[VARIANCE_Y],     row[VARIANCE_Z]};
    return READ_ONE;
}

/* ---- Planes ---- */

/* Returns plane_count for a new one. */
static int32_t plane_find(const struct track_file *file, int32_t id)
{
    int32_t i = 0;
    while (i < file->plane_count && file->planes[i].id != id)
        i++;
    return i;
}

/* A plane stands at the least of its x, which does not depend on the order of the rows. */
static bool plane_note(struct track_file *file, const struct measurement *hit)
{
    const int32_t i = plane_find(file, hit->plane);
    if (i == MAX_PLANES)
        return FAIL_HERE(&file->table->lines, "a telescope may have at most %d planes", MAX_PLANES);
    struct listed_plane *plane = &file->planes[i];
    if (i == file->plane_count) {
        *plane = (struct listed_plane){hit->x, hit->x, hit->line, hit->plane};
        file->plane_count++;
    }
    if (MAX(plane->x_max, hit->x) - MIN(plane->x, hit->x) > PLANE_TOLERANCE)
        return FAIL_HERE(&file->table->lines,
                         "plane %d is at x = %.9g here, but at %.9g from line %" PRId64 " on",
                         hit->plane, hit->x, plane->x, plane->line);
    plane->x = MIN(plane->x, hit->x);
    plane->x_max = MAX(plane->x_max, hit->x);
    return true;
}

static int plane_compare(const void *left, const void *right)
{
    const struct listed_plane *a = left, *b = right;
    return (a->x > b->x) - (a->x < b->x);
}

static bool planes_sort(struct track_file *file)
{
    qsort(file->planes, (size_t)file->plane_count, sizeof *file->planes, plane_compare);
    for (const struct listed_plane *at = file->planes + 1; at < file->planes + file->plane_count;
         at++)
        if (at->x - at[-1].x <= PLANE_TOLERANCE)
            return FAIL_AT(file->table->lines.name, MAX(at->line, at[-1].line),
                           "planes %d and %d are both at x = %.9g; the beam must run along x",
                           at[-1].id, at->id, at->x);
    return true;
}

/* ---- The order of the rows ---- */

static int64_t place_compare(const struct measurement *a, const struct measurement *b)
{
    return a->event != b->event ? a->event - b->event : a->plane - b->plane;
}

static int measurement_compare(const void *left, const void *right)
{
    const struct measurement *a = left, *b = right;
    const int64_t order = place_compare(a, b) ? place_compare(a, b) : a->line - b->line;
    return (order > 0) - (order < 0);
}

static bool held_sort(struct track_file *file)
{
    if (file->held_count > 1)
        qsort(file->held, file->held_count, sizeof *file->held, measurement_compare);
    for (size_t i = 1; i < file->held_count; i++) {
        const struct measurement *hit = &file->held[i];
        if (place_compare(hit - 1, hit) == 0)
            return FAIL_AT(file->table->lines.name, hit->line,
                           "event %" PRId64 " already has a hit on plane %d, on line %" PRId64
                           "; an event holds one track",
                           hit->event, hit->plane, hit[-1].line);
    }
    return true;
}

/* Reads to the end, unless the rows are not being held and turn out to need it. */
static bool file_survey(struct track_file *file, bool *sorted)
{
    struct measurement hit, previous = {.event = -1};
    enum reading reading;
    while ((reading = measurement_read(file, &hit)) == READ_ONE) {
        if (!plane_note(file, &hit))
            return false;
        if (file->is_held) {
            file->held =
                array_reserve(file->held, &file->held_capacity, file->held_count + 1, sizeof hit);
            if (!file->held)
                return false;
            file->held[file->held_count++] = hit;
        } else if (place_compare(&previous, &hit) >= 0) {
            *sorted = false;
            return true;
        }
        previous = hit;
    }
    return reading == READ_END;
}

static bool file_restart(struct track_file *file, const char *path)
{
    if (file->is_open)
        table_close(file->table);
    file->is_open = table_open(file->table, path);
    return file->is_open;
}

static bool file_advance(struct track_file *file)
{
    if (file->is_held) {
        file->has_next = file->held_next < file->held_count;
        if (file->has_next)
            file->next = file->held[file->held_next++];
        return true;
    }
    const enum reading reading = measurement_read(file, &file->next);
    file->has_next = reading == READ_ONE;
    return reading != READ_FAILED;
}

bool track_file_open(struct track_file *file, const char *path, double resolution)
{
    *file =
        (struct track_file){.table = table_create(&format), .variance = resolution * resolution};
    if (!file->table || !file_restart(file, path))
        return false;
    file->is_held = !file->table->lines.is_regular;
    bool sorted = true;
    if (!file_survey(file, &sorted) || (!file->is_held && !file_restart(file, path)))
        return false;
    if (!sorted) {
        file->is_held = true;
        if (!file_survey(file, &sorted))
            return false;
    }
    if (file->plane_count == 0)
        return FAIL("%s holds no hits", file->table->lines.name);
    for (int i = VARIANCE_Y; i <= VARIANCE_Z; i++)
        if (resolution > 0 && file->gives[i - VARIANCE_Y])
            say("%s has a column %s, which is used in place of --resolution",
                file->table->lines.name, columns[i].name);
    return planes_sort(file) && held_sort(file) && file_advance(file);
}

void track_file_close(struct track_file *file)
{
    if (file->is_open)
        table_close(file->table);
    table_destroy(file->table);
    free(file->held);
}

enum reading track_file_next(struct track_file *file, int64_t *event, struct hit_tile *tiles,
                             int lane)
{
    const struct measurement *hit = &file->next;
    const char *name = file->table->lines.name;
    while (file->has_next) {
        for (struct hit_tile *tile = tiles; tile < tiles + file->plane_count; tile++)
            tile->y[lane] = tile->z[lane] = tile->weight_y[lane] = tile->weight_z[lane] = 0;
        const int64_t line = hit->line;
        int hits = 0;
        for (*event = hit->event; file->has_next && hit->event == *event; hits++) {
            const int32_t plane = plane_find(file, hit->plane);
            if (plane == file->plane_count)
                return FAIL_AT(name, hit->line, "the file changed while it was being read");
            tiles[plane].y[lane] = hit->y;
            tiles[plane].z[lane] = hit->z;
            tiles[plane].weight_y[lane] = 1 / hit->variance_y;
            tiles[plane].weight_z[lane] = 1 / hit->variance_z;
            if (!file_advance(file))
                return READ_FAILED;
        }
        if (hits >= 2)
            return READ_ONE;
        say("%s:%" PRId64 ": event %" PRId64 " is left out: a track needs two hits", name, line,
            *event);
    }
    return READ_END;
}
