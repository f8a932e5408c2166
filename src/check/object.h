/* What a kernel's pointer came from: a buffer or a variable. */
#ifndef KILN_CHECK_OBJECT_H
#define KILN_CHECK_OBJECT_H

#include "lang/check/abi.h"
#include "src/check/shadow.h"

/* What holds its memory. */
enum holder {
    HELD_BY_NONE, /* the address has to tell */
    HELD_BY_DEVICE,
    HELD_BY_POOL, /* it is a piece of an allocation */
    HELD_BY_HOST, /* the window is a page, and has that page's area */
    HELD_BY_HEAP,
    HELD_BY_VARIABLE
};

struct object {
    char *start;          /* of element 0 */
    struct extent window; /* the part that needs no closer look; none once it is freed */
    unsigned char *marks; /* an enum mark for each byte; null if all count as written */
    struct area *area;    /* null if no other thread could race for it */
    bool is_writable, is_freed;
    bool owns_memory;
    enum holder holder;
    int doubt; /* the latest that was stored in it, or 0 */
    struct extent extent;
    const struct check_variable *variable; /* null if none names it */
    struct object *next;
};

static inline bool object_is(const struct object *object, enum check_kind kind)
{
    return object->variable && object->variable->kind == (int)kind;
}

/* Whether a pointer may be its own, which includes one to its end. */
static inline bool object_reaches(const struct object *object, uintptr_t address)
{
    return address - object->extent.start <= object->extent.bytes;
}

void object_set_extent(struct object *object, struct extent extent);

/* Gives it new memory that nothing has written; with `slabs`, also an area. False if memory ran
 * out, and then it has none. */
bool object_provide(struct object *object, size_t bytes, size_t alignment, struct slabs *slabs);
void object_release(struct object *object);

#endif
