/* The live view: a table of a device's kernels that other processes of the same user can read.
 *
 * It is a file in memory, which they reach through /proc/PID/fd. So the program does nothing to
 * answer, needs no thread or socket for it, and leaves nothing behind. */
#ifndef KILN_CACHE_LIVE_H
#define KILN_CACHE_LIVE_H

#include "base/document.h"
#include "cache/key.h"

#include <kiln.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/types.h>

#define LIVE_MAX_ROWS 65536 /* kernels past this are not listed */

/* What never changes in a row. Longer text is cut. */
struct live_label {
    struct key key;
    char kernel[64], file[128];
    char values[240]; /* "radius=2 width=640", with only those that fit whole */
};

enum live_tier { LIVE_NONE, LIVE_TCC, LIVE_NATIVE };

struct live_row {
    /* Each is read on its own, so they need no order. */
    atomic_int_least64_t launches, hits, bytes, compile_time, tier;
    uint64_t next_free;
    struct key checksum; /* of the label, so that a reader skips a row that is free or changing */
    struct live_label label;
};

struct live {
    pthread_mutex_t lock; /* a leaf */
    int error; /* why the table could not be made. It is not tried again: it would lack rows. */
    int descriptor;
    struct live_row *rows; /* null until the first is needed; the first is the table's header */
    uint64_t used, first_free;
};

void live_init(struct live *live);
void live_destroy(struct live *live);

/* Returns a zeroed row with the label, or null if none can be had. */
struct live_row *live_add(struct live *live, const struct live_label *label);
void live_remove(struct live *live, struct live_row *row);

/* Append an object for each row to the array `list`: key, kernel, file, values, tier,
 * bytes, compile_seconds, hits and launches. The second reads all the devices of a process. */
kiln_status live_list(struct live *live, json_t **list);
kiln_status live_list_process(pid_t process, json_t **list);

#endif
