/* A pipeline with one processor, whose resources are its slots and whose steps are one kernel. */
#ifndef KILN_TESTS_CHAIN_RIG_H
#define KILN_TESTS_CHAIN_RIG_H

#include "tests/chain/unit.h"
#include "tests/support/test.h"

#include <kiln/chain.h>

/* For loop tests that run on both. */
#define DEVICES 2
#define DEVICE(i) ((i) % DEVICES ? "host" : "cpu")

#define RETURN_IF(call)                                                                            \
    do {                                                                                           \
        const kiln_status returned = (call);                                                       \
        if (returned != KILN_OK)                                                                   \
            return returned;                                                                       \
    } while (0)

/* The slots of rig_add_line(). A unit starts with N values, a gain of 2 and a bias of 1. */
enum { IN, MID, OUT, EXTRA, SPARE };
#define N 100
#define N_BYTES 400

struct stage {
    kiln_step *step;
    kiln_kernel *kernel;
    int from, to, calls;
};

/* Open and closed by the kernel `gate`, which reaches it as registered memory. */
struct gate {
    int32_t arrived, open;
};

struct rig {
    kiln_pipeline *pipeline;
    kiln_chain *chain;
    kiln_processor *units;
    size_t count;
    kiln_resource *slots[SLOTS];
    struct stage stages[8];
    int stage_count;
    struct gate gates[2];
};
extern struct rig rig;

/* `options` are separated by spaces, here and below. */
void rig_open(const char *device, size_t units, const char *options);
void rig_close(void);

/* A resource named "in", "mid", "out", "extra" or "spare", of `n` values. A scaled one has room for
 * `n` times the scale, which it puts in `capacity`. */
kiln_resource *rig_add_slot(int slot, const char *options);
kiln_resource *rig_add_scaled_slot(int slot, const char *options);

/* A step that launches `kernel` on each unit; `add` and `sum` read what they write. */
struct stage *rig_add_stage(const char *name, const char *kernel, int from, int to);

/* A step with its own function, which gets the stage. It declares nothing; `kernel` may be null. */
struct stage *rig_add_function(const char *name, kiln_step_function function, const char *kernel,
                               const char *options);

/* in -> `first` -> mid -> `second` -> out, which turns x into 4x + 3. */
void rig_add_line(void);

kiln_status stage_launch(kiln_job *job, const struct stage *stage, int from, int to);
struct unit *unit_of(kiln_job *job, size_t index);

/* Begins a job whose input is first, first + 1... and, in each further unit, 1000 more. */
kiln_job *rig_begin(int32_t first);
kiln_job *rig_submit(int32_t first);

/* Submits and collects. */
kiln_status rig_run(kiln_job *job);

/* values[i] is gain * (first + i) + bias. */
void assert_ramp(const int32_t *values, int count, int32_t first, int32_t gain, int32_t bias);

/* Collects a job of rig_add_line(), checks its output and releases it. */
void rig_finish(kiln_job *job, int32_t first);

double rig_stat(const char *name);
#define ASSERT_STAT(name, value) ck_assert_double_eq(rig_stat(name), value)

/* The transfers so far, such as "upload.in*1 download.out*2". */
const char *rig_transfers(void);

void gate_await(struct gate *gate, int32_t arrivals);
void gate_open(struct gate *gate);

#endif
