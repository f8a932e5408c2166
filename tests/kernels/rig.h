/* Runs a library program on every back end, tier and kind of grid:
 *
 *     struct rig *rig = rig_open("sequence", NULL);
 *     while (rig_next(rig)) {
 *         void *out = rig_output(rig, I32, 3);
 *         RIG_LAUNCH(rig, "sequence", out, 3, 1, 1);
 *         rig_expect(rig, out, ARRAY(I32, 1, 2, 3));
 *     }
 *     rig_close(rig);
 */
#ifndef KILN_TESTS_KERNELS_RIG_H
#define KILN_TESTS_KERNELS_RIG_H

#include "base/common.h"
#include "tests/kernels/numbers.h"
#include "tests/support/test.h"

/* The codes that docs/library.md gives. */
enum { RAISED_RANGE = 1, RAISED_OFFSETS, RAISED_INDEX, RAISED_INTERVAL, RAISED_PARTS };

#define SCRATCH 1024 /* elements; this and the next are as documented */
#define MAX_COUNT ((int64_t)1 << 40)

/* Past this count the parts of an input grow, in place of their number. */
#define HUGE_COUNT (SCRATCH * 8192 + 4097)

/* 0, 1, the edges of runs, tiles and parts, and seeded random ones. */
#define SIZE_COUNT 18
int64_t size_at(int index, uint64_t *seed);

struct rig;

/* Null `options` are the default defines, which also run with rtc=off. */
struct rig *rig_open(const char *program, const char *const *options);
void rig_close(struct rig *rig);

/* The option that sets a define to a type. */
const char *define_type(const char *name, enum type type);

/* An element type and an accumulator. The first of a program's pairs is its default. */
struct pair {
    enum type element, accumulator;
};
struct rig *rig_open_pair(const char *program, const struct pair *pairs, int index);

/* Sets the parameters of the launches that follow. The rig borrows the data of tables. */
void rig_set_params(struct rig *rig, const kiln_param *params, size_t count);
#define RIG_PARAMS(rig, ...)                                                                       \
    rig_set_params(rig, (kiln_param[]){__VA_ARGS__}, COUNT_OF(((kiln_param[]){__VA_ARGS__})))

/* Keeps to the last tier on `cpu` with Kiln's grid, for inputs too large to run in every way. */
void rig_run_once(struct rig *rig);

/* Checks the margins of the last round's buffers and frees them, and moves to the next way to run.
 * False after the last one, and then it starts again. */
bool rig_next(struct rig *rig);

/* Device buffers, between margins. An output starts out as rubbish. */
void *rig_input(struct rig *rig, struct array array);
void *rig_output(struct rig *rig, enum type type, int64_t count);

kiln_stream *rig_stream(struct rig *rig);
kiln_kernel *rig_kernel(struct rig *rig, const char *name);
kiln_grid rig_grid(struct rig *rig);
#define RIG_LAUNCH(rig, name, ...)                                                                 \
    OK(KILN_LAUNCH(rig_stream(rig), rig_kernel(rig, name), rig_grid(rig), __VA_ARGS__))

/* These wait for the launches. The first two fail the test if one raised. */
struct array rig_read(struct rig *rig, const void *buffer, enum type type, int64_t count);
void rig_expect(struct rig *rig, const void *buffer, struct array expected); /* bit for bit */
void rig_expect_raise(struct rig *rig, int64_t code, int64_t a, int64_t b, int64_t c);

#endif
