/* Chains: one event after another runs through a list of steps, each on the host or on a device.
 *
 *   pipeline   owns the devices, the streams, the memory pool and everything declared on it
 *   processor  a struct, or an array of them, that kernels read from constant memory
 *   resource   arrays that a processor's pointer fields point to
 *   chain      a list of steps; a step is a function, and the resources that it reads and writes
 *   job        one event on its way: begin, fill, submit, collect, read, release
 *
 * At any depth, the results are those of this loop:
 *
 *   for each job, in the order of submission
 *       for each step, until one fails
 *           bring what the step reads to its side, and write the processors to constant memory
 *           call the step's function, and wait for what it queued
 *       bring the outputs to the host
 *
 * Errors and options are as in <kiln.h>, but threading is not: a pipeline and its jobs are for one
 * thread at a time. Step and layout functions are called one at a time for a job. Above depth 1,
 * steps run on a thread of the pipeline's, beside the caller's. A step function may call kiln_job_*
 * on its own job, and nothing else in this header. None of these functions may throw.
 *
 * Declarations come before the first kiln_job_begin(), and last until kiln_pipeline_close(). A name
 * has 1 to 63 letters, digits, `_` or `-`, and is unique among its kind in the pipeline. */
#ifndef KILN_CHAIN_H
#define KILN_CHAIN_H

#include <kiln.h>

#ifdef __cplusplus
extern "C" {
#endif
#if defined(__GNUC__)
#pragma GCC visibility push(default)
#endif

typedef struct kiln_pipeline kiln_pipeline;
typedef struct kiln_processor kiln_processor;
typedef struct kiln_resource kiln_resource;
typedef struct kiln_layout kiln_layout;
typedef struct kiln_chain kiln_chain;
typedef struct kiln_step kiln_step;
typedef struct kiln_job kiln_job;

typedef enum kiln_side { KILN_SIDE_HOST, KILN_SIDE_DEVICE } kiln_side;

/* KILN_WRITE alone discards the contents. To change a part, use KILN_READ_WRITE. */
typedef enum kiln_access { KILN_READ = 1, KILN_WRITE, KILN_READ_WRITE } kiln_access;

/* ---- Pipelines ---- */

/* Opens `device` as kiln_device_open() does and, for steps on the host, a `host` device. Both get
 * every option but these, which are not read from the environment. Their defaults come first:
 *
 *   depth=1..16          jobs at once: 2 overlaps transfers with kernels, 3 both directions
 *   place=device|host    where steps run; place=STEP=device|host is for one step
 *   pool=auto|SIZE|off   a pool that grows, a pool of SIZE on each side, or single allocations
 *   keep=needed|all      all: no memory is reused within a job, and bulk transfers move it all
 *   timers=off|on        on: measures times; counts and bytes are always kept
 *   debug=0..3           1 logs launches and transfers, 2 also waits for each, 3 also fills fresh
 *                        memory with 0xff */
kiln_status kiln_pipeline_open(const char *device, const char *const *options, kiln_pipeline **out);

/* Releases every job. The pipeline and all handles that came from it are then invalid. */
void kiln_pipeline_close(kiln_pipeline *pipeline);

/* The pipeline's device, which the caller does not close. Its constant memory is the pipeline's. */
kiln_device *kiln_pipeline_device(const kiln_pipeline *pipeline);

/* Sets the lasting factor of kiln_layout_scale(), for jobs begun or retried from now on. A factor
 * is above 0, and at most 1e9. */
kiln_status kiln_pipeline_scale(kiln_pipeline *pipeline, double factor);

/* Whether `depth` jobs are out, so that one must be released before the next begins. */
bool kiln_pipeline_is_full(const kiln_pipeline *pipeline);

/* The job to collect next; null if none is in flight. */
kiln_job *kiln_pipeline_oldest(const kiln_pipeline *pipeline);

/* ---- Processors ---- */

/* The `type` and `bytes` arguments below. Types are the same if their spelling and size are. */
#define KILN_TYPE(type) #type, sizeof(type)

/* Declares `count` structs at `offset` in constant memory, where a kernel finds its own as, say,
 * `KILN_CONSTANT(struct all)->finders[kiln_range_index()]`. Processors may not overlap, and must
 * fit in the device's `constant_size`. Only the span that has changed is written there. */
kiln_status kiln_processor_create(kiln_pipeline *pipeline, const char *name, const char *type,
                                  size_t bytes, size_t count, size_t offset, kiln_processor **out);

/* The built-in instance, zeroed at first. Each job begins with a copy of it, so this is the place
 * for lasting settings. Null for a bad index. */
void *kiln_processor_instance(kiln_processor *processor, size_t index);

/* ---- Memory resources ---- */

/* Names a resource's arrays with KILN_ARRAY, from the fields of `instance`. It is called once for
 * each instance and job, when the resource is first needed, and may set fields such as a capacity.
 * For a permanent resource it is called once, on the built-in instance, as the first job begins. */
typedef void (*kiln_layout_function)(kiln_layout *layout, void *instance, void *user);

/* `field` is the address of a pointer in the instance, which Kiln sets for each side. A resource
 * has up to 64 arrays and 1 TiB in each instance, each array at the next multiple of 64 bytes. A
 * mistake fails the call that needed the resource. */
void kiln_layout_array(kiln_layout *layout, void *field, int64_t count, size_t element_bytes);
#define KILN_ARRAY(layout, pointer, count)                                                         \
    kiln_layout_array(layout, (void *)&(pointer), count, sizeof *(pointer))

/* `count` times the pipeline's factor and the job's, rounded up. For sizes that are estimates. */
int64_t kiln_layout_scale(kiln_layout *layout, int64_t count);

/* Each instance of the processor gets the resource. Options, defaults first:
 *
 *   kind=scratch    moves only between steps on different sides
 *        input      is also uploaded when the job is submitted
 *        output     is also downloaded after the last step
 *        host       is never on the device; its pointers are null in kernels placed there
 *        external   is the caller's memory, from kiln_job_attach()
 *        custom     moves only by kiln_job_fetch() and kiln_job_map()
 *   lifetime=event  lasts until the job is released
 *        permanent  starts as zeros, and is shared by all jobs
 *        stack      lasts until the innermost tag at its first use is popped
 *   reuse=GROUP     shares one buffer with the group: using a member ends the one before
 *   zero=off|on     on: starts as zeros
 *
 * Only scratch, host and custom resources can be on the stack or in a group, which has a buffer
 * for each instance. Memory is taken only on the sides where the resource is used. */
kiln_status kiln_resource_create(kiln_processor *processor, const char *name,
                                 kiln_layout_function layout, void *user,
                                 const char *const *options, kiln_resource **out);

/* ---- Chains and steps ---- */

/* The chains of a pipeline share its pool, streams, processors and compiled code. */
kiln_status kiln_chain_create(kiln_pipeline *pipeline, const char *name, kiln_chain **out);

/* Open and close a scope of stack memory round the steps that are added in between. Scopes nest,
 * and `tag` must be that of the innermost. */
kiln_status kiln_chain_push(kiln_chain *chain, const char *tag);
kiln_status kiln_chain_pop(kiln_chain *chain, const char *tag);

/* Any result but KILN_OK fails the job, as does a kernel that raises an error. Launches that the
 * step has already queued still run. */
typedef kiln_status (*kiln_step_function)(kiln_job *job, void *user);

/* Adds a step to the end of the chain. Its option is "place=any|host|device": `any` follows the
 * pipeline's options. A function that itself reads or writes the arrays needs `host`. */
kiln_status kiln_step_create(kiln_chain *chain, const char *name, kiln_step_function function,
                             void *user, const char *const *options, kiln_step **out);

/* Declares what the step does with a resource, in all instances. Transfers follow from this.
 * During a step, the pointers of resources that it has not declared are null. Reading what nothing
 * has written fails the job. */
kiln_status kiln_step_use(kiln_step *step, kiln_resource *resource, kiln_access access);

kiln_side kiln_step_side(const kiln_step *step);

/* The device on the step's side, to make its programs on. The caller does not close it. */
kiln_device *kiln_step_device(const kiln_step *step);

/* kiln_specialize() for a kernel that this step launches. The step owns the kernel. */
kiln_status kiln_step_specialize(kiln_step *step, kiln_program *program, const char *kernel,
                                 const kiln_param *params, size_t count, kiln_kernel **out);

/* ---- Jobs ----
 *
 * Between submit and collect a job is in flight, and only its steps may touch it or its memory. */

/* `user` is the caller's, for kiln_job_user(). Fails if the pipeline is full. The first call
 * also checks the declarations as a whole, such as the steps that `place` names. */
kiln_status kiln_job_begin(kiln_pipeline *pipeline, void *user, kiln_job **out);
void *kiln_job_user(const kiln_job *job);

/* The job's host copy of an instance, valid until the job is released. Null for a bad index. Its
 * pointers are set for what is mapped, for what a step on the host declares and, once the job is
 * collected, for the outputs. Kernels see its other fields as they were when their step began. */
void *kiln_job_instance(kiln_job *job, kiln_processor *processor, size_t index);

/* Makes `instance` the job's host copy in place of the built-in one, before any of its resources
 * is used. It is borrowed until the job is released, which sets its resources' pointers to null. */
kiln_status kiln_job_supply(kiln_job *job, kiln_processor *processor, size_t index,
                            const char *type, size_t bytes, void *instance);

/* Gives an external resource its memory and contents, on either side. It is borrowed until the job
 * is released or, if permanent, until the pipeline closes. What steps write is there once the job
 * is collected, or a permanent one mapped for KILN_READ. This lays the resource out, so set the
 * sizes first. Jobs that are not collected can share memory only if no step writes it. For a GPU,
 * pin host memory with kiln_host_register(). */
kiln_status kiln_job_attach(kiln_job *job, kiln_resource *resource, size_t index, kiln_side side,
                            void *memory, size_t bytes);

/* Lets the host use a resource through the host copy's pointers: allocates it and, for reading,
 * brings it up to date. It waits for the step's work, if any, and holds until the next launch,
 * transfer or submit. It refuses a custom resource in a step that writes it and, outside a step, a
 * permanent one while any job is in flight. */
kiln_status kiln_job_map(kiln_job *job, kiln_resource *resource, size_t index, kiln_access access);

/* Brings `bytes` at `offset` in one array of a custom resource here: to the running step's side,
 * in stream order, or else to the host. They come from the side that wrote last before this step,
 * and nothing moves if that is here. `field` is the address of the array's pointer in the host
 * copy. After a step that writes the resource, it holds only what that step fetched or wrote. */
kiln_status kiln_job_fetch(kiln_job *job, kiln_resource *resource, size_t index, const void *field,
                           size_t offset, size_t bytes);

/* A bulk transfer, for one processor or, if that is null, for all: inputs to the device, or outputs
 * to the host, where they are needed and not there yet. Every job makes one in each direction, so
 * this only moves them sooner. Custom and permanent resources stay. Outside a step, a transfer to
 * the host is complete on return. */
kiln_status kiln_job_transfer(kiln_job *job, kiln_processor *processor, kiln_side to);

/* Sets this job's factor of kiln_layout_scale(), for resources that are not laid out yet. */
kiln_status kiln_job_scale(kiln_job *job, double factor);

/* Says how many events the job holds, where they are batched, for the timers' averages. It is 1
 * until this is called, which must be before the job is collected. */
kiln_status kiln_job_batch(kiln_job *job, uint32_t events);

/* Starts the job through `chain` or, if that is null, through every chain in the order of their
 * creation. At depth 1 the steps run in this call. Their failure is for kiln_job_collect(). */
kiln_status kiln_job_submit(kiln_job *job, kiln_chain *chain);

/* Waits for the job, which must be the oldest in flight, and returns its result; kiln_last_raise()
 * works after it. Later jobs wait behind a failed one until it is retried or released, or the next
 * is collected. */
kiln_status kiln_job_collect(kiln_job *job);

/* Runs a job that was collected as failed again, ahead of all others, as it was submitted but with
 * its factor multiplied by `factor`. It is refused if a step that has run has KILN_READ_WRITE
 * on a permanent resource; and if steps have both read and overwritten something that the caller
 * filled, until that is filled anew. External resources, and filled ones that use the scale, are
 * laid out again. */
kiln_status kiln_job_retry(kiln_job *job, double factor);

/* Returns the job's memory to the pool. A job in flight is dropped if it has not started, and else
 * waited for. `job` is then invalid. */
void kiln_job_release(kiln_job *job);

/* ---- Inside a step ---- */

/* kiln_launch() on the step's current stream, for a kernel from kiln_step_specialize().
 * KILN_JOB_LAUNCH(job, kernel, grid, ...) wraps the arguments as KILN_LAUNCH does. */
kiln_status kiln_job_launch(kiln_job *job, kiln_kernel *kernel, kiln_grid grid,
                            const kiln_arg *args, size_t count);

/* The bytes that the next launch reads and writes, for its bandwidth. Without this they are the
 * sizes of the resources that the step declares, in the instance of the grid's `index`. */
kiln_status kiln_job_traffic(kiln_job *job, uint64_t bytes);

/* An instance as the step's kernels see it, to pass its pointers as arguments. Null on failure. */
const void *kiln_job_view(kiln_job *job, kiln_processor *processor, size_t index);

/* Writes `bytes` of a host copy, at the address `field`, to constant memory in stream order. The
 * rest is not rewritten. Pointers that Kiln sets are refused. */
kiln_status kiln_job_update(kiln_job *job, const void *field, size_t bytes);

/* Makes stream `number`, 0 to 15, the current one; a step starts on 0, and ends by waiting for all.
 * Unless `out` is null it gets the stream, for calls such as kiln_zero(), to use until the next
 * kiln_job_map() or kiln_job_transfer(). Wait with kiln_job_sync(), not kiln_stream_sync(). */
kiln_status kiln_job_stream(kiln_job *job, int number, kiln_stream **out);

/* Waits for all that the step has queued. An error fails the job, whatever the step returns. */
kiln_status kiln_job_sync(kiln_job *job);

/* Sets the message of a step's own failure: `return kiln_job_fail(job, KILN_ERR_IO, "why");`. */
kiln_status kiln_job_fail(kiln_job *job, kiln_status status, const char *message);

/* ---- Reports ----
 *
 * Timers cover the jobs collected since the last reset. */

/* Reads "ROW.COLUMN". The error for an unknown name lists the valid ones.
 *
 *   rows     total, step.STEP, kernel.STEP.KERNEL, upload.RESOURCE, download.RESOURCE,
 *            constant.PROCESSOR
 *   columns  count, bytes, seconds, cpu_seconds, seconds_per_event, bytes_per_second
 *
 *   rows     memory.host, memory.device, memory.host.RESOURCE, memory.device.RESOURCE
 *   columns  used, peak; for a whole side also reserved and allocations
 *
 * `total` counts events, their transfers' bytes, and the time while any job was in flight. A step
 * counts runs, with retries, from its transfers to the end of its work. The other times are the
 * stream's, and on `cpu` include waits for a free thread. cpu_seconds is the whole process's, for
 * `total` and steps only. External memory is not counted. */
kiln_status kiln_pipeline_stat(kiln_pipeline *pipeline, const char *name, double *out);

/* Options: "format=table|json", "show=all|timers|memory". The text is the pipeline's, and valid
 * until its next report. JSON has a member for each row; the table leaves out empty ones. */
kiln_status kiln_pipeline_report(kiln_pipeline *pipeline, const char *const *options,
                                 const char **out);

/* Zeroes the timers, and lowers the peaks to what is in use. */
kiln_status kiln_pipeline_reset(kiln_pipeline *pipeline);

#if defined(__GNUC__)
#pragma GCC visibility pop
#endif
#ifdef __cplusplus
}

extern "C++" {
namespace kiln_detail_
{
template <class... T>
kiln_status launch_in_job(kiln_job *job, kiln_kernel *kernel, kiln_grid grid, T... values)
{
    const kiln_arg args[] = {wrap(values)..., kiln_arg()};
    return kiln_job_launch(job, kernel, grid, args, sizeof...(values));
}
} // namespace kiln_detail_
}
#define KILN_JOB_LAUNCH(...) ::kiln_detail_::launch_in_job(__VA_ARGS__)
#else
#define KILN_JOB_LAUNCH(job, kernel, ...)                                                          \
    KILN_JOB_COUNTED_(KILN_ARG_COUNT_(__VA_ARGS__), job, kernel, __VA_ARGS__, ~)
#define KILN_JOB_COUNTED_(n, ...) KILN_JOB_WRAPPED_(n, __VA_ARGS__)
#define KILN_JOB_WRAPPED_(n, job, kernel, grid, ...)                                               \
    kiln_job_launch(job, kernel, grid, (const kiln_arg[]){KILN_WRAP##n##_(__VA_ARGS__)}, n)
#endif

#endif
