/* One kernel with its values on a device, ready to run again and again on the same inputs. */
#ifndef KILN_TOOLS_KILN_JOB_H
#define KILN_TOOLS_KILN_JOB_H

#include "tools/kiln/binding.h"

struct job {
    kiln_device *device;
    kiln_program *program;
    const char *library; /* its name, if it is one of the library's; else null */
    kiln_kernel *kernel;
    kiln_stream *stream;
    kiln_grid grid, actual;
    void *variables,
        *start_values; /* of all the program's, on the device and as a launch finds them */
    struct bindings bindings;
    bool stuck; /* a launch timed out, and may never end */
};

/* One launch: its time, and the tiers in place at its start and at its end. */
struct lap {
    int64_t nanoseconds;
    kiln_tier first, last;
};

/* Makes the kernel from the program and the parameters' values. */
kiln_status job_specialize(struct job *job);

/* Gives each buffer its place on the device, and its input. */
kiln_status job_load_buffers(struct job *job);

/* That, and the same for the program's variables. */
kiln_status job_load(struct job *job);

void job_list_arguments(const struct job *job, kiln_arg args[LAYOUT_MAX_ARGUMENTS]);

/* For the second of the library's two launches: fills `parts` by running the first. */
kiln_status job_fill_parts(struct job *job);

/* Fails if a launch has written just outside a buffer. */
kiln_status job_check_fences(const struct job *job);

/* Puts back what an earlier launch wrote, and launches. Only the launch is timed. */
kiln_status job_launch(struct job *job, struct lap *lap);

/* Copies a written buffer from the device into `array`, which the caller frees. */
kiln_status job_fetch(struct job *job, const struct binding *binding, struct array *array);

void job_free(struct job *job);

#endif
