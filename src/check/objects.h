/* The objects of a launch, but for its threads' locals. */
#ifndef KILN_CHECK_OBJECTS_H
#define KILN_CHECK_OBJECTS_H

#include "src/check/object.h"
#include "src/check/run.h"

#define RECENT_OBJECTS 64

struct objects {
    struct run *run;
    struct object **by_number; /* a local's is that of CHECK_UNKNOWN */
    struct object *named;      /* a list of the others there */
    struct object *found;      /* a list of those that were made for addresses */
    struct map by_start;       /* the same */
    struct object *latest, *recent[RECENT_OBJECTS]; /* that were found; or null */
    struct object hosts;                            /* for host memory whose bounds are not known */
    struct map strays; /* pointers in memory that lie outside their objects */
};

/* From the deed's table. Call objects_close() even if it is false, as memory ran out. */
bool objects_open(struct objects *objects, struct run *run, const struct kiln_block_ *grid);
void objects_close(struct objects *objects);

void objects_place_static(struct objects *objects, int number, const void *address);

/* Makes shared memory new. */
void objects_start_block(struct objects *objects);

/* After other ops have had their turn, as copies may have borrowed host memory. */
void objects_forget_pages(struct objects *objects);

/* What a broken-off thread would have written is not to be reported as unwritten too. */
void objects_forgive_outputs(const struct objects *objects);

/* A pointer goes into memory. */
void objects_note_escape(struct objects *objects, struct object *object, uintptr_t address);

/* The first is null for a pointer that has not strayed. */
struct object *objects_find_stray(const struct objects *objects, uintptr_t address);
struct object *objects_find(struct objects *objects, uintptr_t address);

/* What is wrong with an access that is outside the window, or that writes what is not writable. */
enum hazard_kind objects_admit(struct objects *objects, struct object *object, struct extent access,
                               bool writes);

#endif
