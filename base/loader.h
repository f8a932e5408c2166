/* dlopen() and dlclose(), made safe in two ways.
 *
 * They are kept apart from fork(). The child of a fork during either inherits a lock of the C
 * library's loader, and hangs in its own first dlopen().
 *
 * And no thread that the application may wait for takes that lock. A library's constructors and
 * destructors run under it, so if they waited for such a thread, both would hang. */
#ifndef KILN_BASE_LOADER_H
#define KILN_BASE_LOADER_H

#include "base/clock.h"

#include <kiln.h>

#define LIBRARY_MAPPINGS 5 /* headers, code, constants, relocated constants and variables */
#define LIBRARY_MAX_SYMBOLS 3

struct library {
    void *handle;
    void *symbols[LIBRARY_MAX_SYMBOLS]; /* null for each that it lacks */
    const void *code;                   /* a range that holds all of it */
    size_t code_bytes;
    struct library *next_to_close;
};

/* Loads the file at `path` or, if that is null, the memfd `descriptor`, and looks up the
 * null-terminated and static `names`. It binds all symbols at once, and locally. The message is
 * the loader's. KILN_ERR_UNAVAILABLE unless it was memory or a descriptor that lacked. */
kiln_status loader_open(const char *path, int descriptor, const char *const *names,
                        struct library **out);
void loader_close(struct library *library);

/* For a thread that the application may wait for. From now on, its loads are made by a thread that
 * nobody waits for, or by loader_assist(), whichever is first; its closes, with the next load. */
void loader_delegate(void);

/* Does what such threads have left. An application's thread that waits for one of them calls this
 * every LOADER_ASSIST_PERIOD, with no lock held: it may be the only one that can enter the loader.
 */
void loader_assist(void);
#define LOADER_ASSIST_PERIOD (20 * MILLISECOND)

#endif
