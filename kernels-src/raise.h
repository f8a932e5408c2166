/* The codes that the library's kernels raise, each with its three values. */
#ifndef KILN_LIBRARY_RAISE_H
#define KILN_LIBRARY_RAISE_H

enum {
    RAISE_RANGE = 1,    /* a count or a parameter; its least and its greatest valid value */
    RAISE_OFFSETS = 2,  /* a matrix row; its offset and the next */
    RAISE_INDEX = 3,    /* a matrix row; the entry; its column index */
    RAISE_INTERVAL = 4, /* none */
    RAISE_PARTS = 5     /* a part; its count in the scratch; its true count */
};

/* Past any memory, and low enough that no index or 32-bit count of a part overflows. */
#define MAX_COUNT ((int64_t)1 << 40)

/* All threads get the same answer, so a kernel may return on it ahead of its barriers. */
static bool require_range(kiln_context kiln, int64_t value, int64_t least, int64_t most)
{
    if (value >= least && value <= most)
        return true;
    if (kiln_block_id() == 0 && kiln_thread_id() == 0)
        kiln_raise(RAISE_RANGE, value, least, most);
    return false;
}

static bool require_count(kiln_context kiln, int64_t count)
{
    return require_range(kiln, count, 0, MAX_COUNT);
}

#endif
