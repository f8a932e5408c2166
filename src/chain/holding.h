/* One instance's share of a resource: where it is kept, and how its life ends. */
#ifndef KILN_CHAIN_HOLDING_H
#define KILN_CHAIN_HOLDING_H

#include "src/chain/declarations.h"

#define MAX_ARRAYS 64

struct array {
    size_t field;         /* of its pointer, in the instance */
    size_t offset, bytes; /* in the resource */
};

struct holding {
    kiln_resource *resource;
    size_t index;
    struct array *arrays; /* still known after the holding has ended, to clear their pointers */
    size_t array_count, array_capacity, bytes;
    bool laid_out;
    bool scaled;  /* its layout asked for the scale */
    bool ended;   /* popped or replaced, and only kept for debugging */
    size_t scope; /* tags that were open when it was laid out */
    char *memory[SIDES];
    struct block blocks[SIDES];
    unsigned valid;  /* the sides whose contents are current */
    unsigned source; /* `valid` as the running step found it */
    struct {
        char *memory;
        size_t bytes;
        kiln_side side;
    } attached;
    /* What an attachment outside a step takes up. Only the caller's thread touches this. */
    struct claim {
        uintptr_t start, end;
        kiln_side side;
    } claim;
    /* For a retry: the caller filled it; a step read that; a step changed or ended it. */
    bool given, consumed, written;
};

struct holding *holding_of(kiln_job *job, const kiln_resource *resource, size_t index);
char *holding_instance(const kiln_job *job, const struct holding *holding);

/* Sets the holding's pointers in `instance` to the arrays at `memory`, or to null. */
void holding_point(const struct holding *holding, char *instance, char *memory);

void holding_note_written(const kiln_job *job, struct holding *holding, kiln_side side);

/* Ends its life, and releases it unless all memory is kept. */
void holding_end(kiln_job *job, struct holding *holding);

/* Returns its memory to the pool, and forgets its layout and contents. */
void holding_release(struct holding *holding);

/* Puts the holding's name in front of this thread's last error. */
kiln_status holding_blame(const struct holding *holding, kiln_status status);

/* Sets the pointers of all resources to null in the host copies. */
void job_clear_pointers(kiln_job *job);

#endif
