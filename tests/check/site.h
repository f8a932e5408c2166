/* A checking device with two streams. What these functions make lives until site_close(). */
#ifndef KILN_TESTS_CHECK_SITE_H
#define KILN_TESTS_CHECK_SITE_H

#include "base/common.h"
#include "tests/support/rig.h"

enum { COUNT = 256, BYTES = COUNT * sizeof(int32_t) };

extern kiln_device *device;
extern kiln_stream *one, *two; /* reports call them streams 1 and 2 */

/* `options` may be null, and may override check=on. */
void site_open(const char *name, const char *const *options);
void site_close(void);

/* Kernel `k` of a file k.c. */
kiln_kernel *site_kernel(const char *source);
kiln_event *site_record(kiln_stream *stream);

/* COUNT integers that nothing has written; and 0, 1, 2..., synced. */
int32_t *site_allocate(void);
int32_t *site_iota(void);

/* Copies COUNT integers to the host, and syncs. */
void site_fetch(int32_t *to, const int32_t *from);

/* The call finds a hazard, and its report holds all the other arguments. */
#define FINDS(call, ...) (FAILS(call, KILN_ERR_HAZARD, ""), site_expect(OPTIONS(__VA_ARGS__)))
void site_expect(const char *const *parts);

#endif
