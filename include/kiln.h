/* Kiln's host API. Kernels are written against <kiln/kernel.h>.
 *
 * Every call is thread-safe, none exits or aborts, and none prints but through the log. A call
 * that fails leaves its cause in kiln_last_error() and sets the handle it would have made to null.
 *
 * Options are null-terminated arrays of "key=value", or null. They are copied.
 *
 * Any handle may be destroyed, and any buffer freed, while queued work uses it: the work
 * completes. Destroying null does nothing. Handles outlive kiln_device_close(): destroying them
 * stays valid, and other calls on them fail. In a forked child, inherited handles return
 * KILN_ERR_DEVICE, and a new device works. */
#ifndef KILN_H
#define KILN_H

#include <kiln/declarations.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define KILN_VERSION_MAJOR 0
#define KILN_VERSION_MINOR 1
#define KILN_VERSION_PATCH 0

#ifdef __cplusplus
extern "C" {
#endif
#if defined(__GNUC__)
#pragma GCC visibility push(default)
#endif

typedef struct kiln_device kiln_device;
typedef struct kiln_stream kiln_stream;
typedef struct kiln_event kiln_event;
typedef struct kiln_program kiln_program;
typedef struct kiln_kernel kiln_kernel;
typedef struct kiln_embedded kiln_embedded;

/* The version of the library that is linked, such as "0.1.0". */
const char *kiln_version(void);

/* ---- Errors and the log ---- */

typedef enum kiln_status {
    KILN_OK,
    KILN_ERR_INVALID,     /* a bad argument, option or handle */
    KILN_ERR_NO_MEMORY,   /* memory or threads ran out, or `memory_limit` was reached */
    KILN_ERR_NOT_FOUND,   /* no such file, device, kernel, parameter or statistic */
    KILN_ERR_COMPILE,     /* the source was refused */
    KILN_ERR_KERNEL,      /* a kernel called kiln_raise(), failed an assert or ran out of stack */
    KILN_ERR_HAZARD,      /* a checking device found a mistake */
    KILN_ERR_TIMEOUT,     /* a wait passed `timeout`; the work goes on */
    KILN_ERR_IO,          /* a file could not be read or written */
    KILN_ERR_UNAVAILABLE, /* a compiler, tier or back end that is needed is absent */
    KILN_ERR_DEVICE       /* the device is lost for good */
} kiln_status;

/* The enumerator's name, such as "KILN_ERR_COMPILE". */
const char *kiln_status_name(kiln_status status);

/* This thread's last failure, with the compiler's log if there is one; "" before the first. The
 * text is valid until this thread's next call into Kiln. */
const char *kiln_last_error(void);

/* The code and three values behind this thread's last KILN_ERR_KERNEL, else KILN_ERR_NOT_FOUND. */
kiln_status kiln_last_raise(int64_t out[4]);

/* The findings behind this thread's last KILN_ERR_HAZARD as a JSON array, else "[]". It is valid as
 * long as kiln_last_error() is.
 *
 * Each has kind, what, variable (or null), index, cure, count (of repeats from the same lines) and
 * accesses. An access has action and stream, and either a copy's call, or kernel, block and thread
 * (each x, y and z), file, line and source. Allocations and streams are numbered from 1, as they
 * were made. */
const char *kiln_last_findings(void);

typedef enum kiln_log_level { KILN_LOG_WARN = 1, KILN_LOG_INFO, KILN_LOG_DEBUG } kiln_log_level;
typedef void (*kiln_log_callback)(void *user, kiln_log_level level, const char *message);

/* Sends the log of every device to `callback`; null restores standard error. It is called from
 * any thread, one call at a time, and must not call Kiln. Once this returns, the previous
 * callback is no longer running. */
void kiln_log_set_callback(kiln_log_callback callback, void *user);

/* Lets this thread give up its waits in kiln_stream_sync(), kiln_event_sync() and kiln_launch();
 * null ends that. While it waits, it calls `gives_up` about 20 times a second, perhaps from a
 * handler of SIGURG at a point where any call is safe. On true the wait ends as by a timeout, and a
 * launch of which this thread was running a block is stopped. */
typedef bool (*kiln_poll_callback)(void *user);
void kiln_set_poll(kiln_poll_callback gives_up, void *user);

/* ---- Devices ---- */

/* `name` is "cpu", "host", "cuda" or "cuda:N"; null takes KILN_DEVICE, else "cpu". An option that
 * is not given comes from the environment (KILN_<KEY>), then from its default. The defaults come
 * first, and kiln_device_set() can change those with a star:
 *
 *   rtc=auto|tcc|native|off  * which tiers may run
 *   bake=on|off              * off: parameters are read from memory, and not compiled in
 *   threads=all|1..4096        how many blocks run at once on a CPU
 *   memory_limit=none|SIZE   * the most device memory
 *   timeout=none|SECONDS     * how long a call waits, but for kiln_device_close()
 *   cc=auto|PROGRAM            the native compiler, with no arguments; auto tries cc, gcc, clang
 *   cache_dir=auto|off|DIR     the disk cache; DIR may start with ~/
 *   cache_size=1G              the most that it holds
 *   cache_miss=build|error   * error: a kernel that is not on disk fails, and nothing is built
 *   memory_cache_size=256M   * the compiled code that is kept once it has no handle or launch
 *   constant_size=64K          up to 1G
 *   log=warn|off|info|debug  * info logs compiles, and debug launches
 *   trace=off|FILE             a trace for Perfetto
 *   symbols=off|on             on: leaves files that name kernels for perf and gdb
 *   check=off|on               on: looks for races and stray accesses; not on a GPU
 *
 * Words may be in any case. 0, false and no stand for off; 1, true and yes for on, which for rtc is
 * auto. Sizes take K, M, G or T, in powers of 1024. */
kiln_status kiln_device_open(const char *name, const char *const *options, kiln_device **out);

/* Changes one option, such as "rtc=off". It holds from the next launch, for existing kernels too.
 */
kiln_status kiln_device_set(kiln_device *device, const char *option);

/* Reads a statistic, such as "compiles.tcc". The error for an unknown name lists them all. */
kiln_status kiln_device_stat(kiln_device *device, const char *name, int64_t *out);

/* Lists the device's compiled kernels, as `kiln cache ls --pid` does: a JSON array of objects with
 * key, kernel, file, values (an object of strings), tier, bytes, compile_seconds, hits and
 * launches. Later versions may add members. Release it with free(). The list holds 65,536 kernels,
 * with 63 bytes of a name, 127 of a file and 239 of values. One with no code of its own yet has the
 * tier "none" or "aot". There is no list under a `ulimit -f` of less than 33 MiB, or once there was
 * no memory for it. */
kiln_status kiln_device_list_cache(kiln_device *device, char **json);

/* Waits for all work queued so far. Returns the earliest error of any stream, and clears them all.
 */
kiln_status kiln_device_sync(kiln_device *device);

/* Finishes queued work, stops builds and frees the device's memory. `device` is then invalid. An
 * error that no sync has returned is logged. */
void kiln_device_close(kiln_device *device);

/* ---- Memory ---- */

/* Uninitialised and 64-byte aligned. Device pointers allow arithmetic and may be stored in structs.
 * It waits for freed memory only if it finds no other room. */
kiln_status kiln_malloc(kiln_device *device, size_t bytes, void **out);

/* Never waits: the memory is reused only after the work queued so far. Null does nothing. */
kiln_status kiln_free(kiln_device *device, void *pointer);

/* For allocators, under check=on: to the work that is queued from now on, this part of an
 * allocation is a buffer of its own, which nothing has written. Otherwise it does nothing. */
kiln_status kiln_mark_buffer(kiln_device *device, void *pointer, size_t bytes);

/* Lets kernels reach host memory. Ranges may not overlap, but several GPU devices may register the
 * same one. */
kiln_status kiln_host_register(kiln_device *device, void *pointer, size_t bytes);

/* Waits for the work queued so far, so that the memory may be released afterwards. */
kiln_status kiln_host_unregister(kiln_device *device, void *pointer);

/* Copies are checked for direction and bounds, and their two ranges may not overlap in part. Host
 * memory belongs to a copy until the copy has run. */
kiln_status kiln_copy_to_device(kiln_stream *stream, void *dst, const void *src, size_t bytes);
kiln_status kiln_copy_to_host(kiln_stream *stream, void *dst, const void *src, size_t bytes);
kiln_status kiln_copy_on_device(kiln_stream *stream, void *dst, const void *src, size_t bytes);
kiln_status kiln_zero(kiln_stream *stream, void *dst, size_t bytes);

typedef struct kiln_axis {
    int64_t size, dst_stride, src_stride; /* the strides are in bytes, and may be negative */
} kiln_axis;

/* Copies an array of up to 16 axes on the device. `dst` and `src` are the first elements, and the
 * ranges that the two arrays span may not overlap. */
kiln_status kiln_copy_strided(kiln_stream *stream, void *dst, const void *src, size_t element_bytes,
                              const kiln_axis *axes, size_t rank);

/* Writes part of the device's constant memory, which starts as zeros, in stream order. `src` is
 * read before this returns. A launch takes no snapshot of that memory. */
kiln_status kiln_write_constant(kiln_stream *stream, size_t offset, const void *src, size_t bytes);

/* ---- Streams and events ---- */

/* A stream runs its work in order, and concurrently with other streams. It holds 4,096 operations.
 * A call that would queue more waits; past `timeout` it fails, and queues nothing. */
kiln_status kiln_stream_create(kiln_device *device, kiln_stream **out);

/* Later work waits for the record that is each event's latest now, and inherits its error. */
kiln_status kiln_stream_wait(kiln_stream *stream, kiln_event *const *events, size_t count);

/* Waits for the work queued so far. Returns the stream's first error, and clears it. Work behind a
 * kernel's error still runs. With no `timeout` and 6 MiB of stack left, the caller may run blocks
 * itself. */
kiln_status kiln_stream_sync(kiln_stream *stream);

/* Ends the launches that are queued, even in the middle of a block unless it was built ahead of
 * time, and waits up to 0.1 s for that; after KILN_ERR_TIMEOUT, call it again. They fail with
 * KILN_ERR_KERNEL, their buffers are left partly written, and what they took by malloc() is lost. A
 * GPU and check=on give KILN_ERR_UNAVAILABLE. */
kiln_status kiln_stream_stop(kiln_stream *stream);

/* The CUstream of a stream on a GPU, for other libraries to order their work with. */
kiln_status kiln_stream_native(kiln_stream *stream, void **out);

/* Later work waits for what is queued now on a CUstream, which may be one of the default ones. */
kiln_status kiln_stream_wait_native(kiln_stream *stream, void *native);

/* Never waits. An error that no sync has returned passes to the device. */
void kiln_stream_destroy(kiln_stream *stream);

/* An event that was never recorded is done. */
kiln_status kiln_event_create(kiln_device *device, kiln_event **out);
kiln_status kiln_event_record(kiln_event *event, kiln_stream *stream);

/* Query never blocks, but briefly under check=on. Both return the error that the stream held at the
 * record, and clear nothing. */
kiln_status kiln_event_query(kiln_event *event, bool *done);
kiln_status kiln_event_sync(kiln_event *event);

/* The time between two records, which must both be done. */
kiln_status kiln_event_elapsed(kiln_event *start, kiln_event *end, double *seconds);
void kiln_event_destroy(kiln_event *event);

/* ---- Programs ----
 *
 * A program is a snapshot of a source and the headers that it includes. Its options are
 * "include=DIR", "define=NAME=VALUE", "math=strict|fast", "cflag=FLAG" (native tier only),
 * "bounds=KERNEL=THREADS,MIN,FORCED", "language=kiln|cuda" (CUDA if the name ends in .cu or .cuh)
 * and, for CUDA, "kernel=NAME": those that it declares, and that `kiln embed` builds.
 *
 * "tuned=FILE" names a result of `kiln tune`. Each kernel that it has for this device and source
 * takes from it the defines, parameters, template arguments, block and grid that you leave open. */

kiln_status kiln_program_from_file(kiln_device *device, const char *path,
                                   const char *const *options, kiln_program **out);

/* `name` stands for the file in messages, and may be null. */
kiln_status kiln_program_from_source(kiln_device *device, const char *name, const char *source,
                                     const char *const *options, kiln_program **out);

/* `embedded` comes from `kiln embed`, and must stay loaded while the device is open. `options` add
 * to those that it was embedded with; its ahead-of-time build serves if they change no define and
 * not `math`. */
kiln_status kiln_program_from_embedded(kiln_device *device, const kiln_embedded *embedded,
                                       const char *const *options, kiln_program **out);

/* One of the programs embedded in the library, such as "reduce". */
kiln_status kiln_program_from_library(kiln_device *device, const char *name,
                                      const char *const *options, kiln_program **out);

/* Its kernels and parameters, with their types. Nothing is compiled for this. They stay valid while
 * the program, or a kernel that was made from it, is. */
kiln_status kiln_program_declarations(kiln_program *program, const kiln_declarations **out);

/* Likewise one kernel's. It may be an instance of a CUDA template, such as "reduce<float, 256>". */
kiln_status kiln_program_signature(kiln_program *program, const char *kernel,
                                   const kiln_signature **out);

/* The device address and the size of a __device__ or __constant__ variable, or of a static one that
 * the dialect writes; either may be null. A program and its kernels share one copy, which starts as
 * the source says. */
kiln_status kiln_program_variable(kiln_program *program, const char *name, void **address,
                                  size_t *bytes);

/* Copies to and from such a variable, as kiln_copy_to_device() and kiln_copy_to_host() do. */
kiln_status kiln_write_variable(kiln_stream *stream, kiln_program *program, const char *name,
                                size_t offset, const void *src, size_t bytes);
kiln_status kiln_read_variable(kiln_stream *stream, kiln_program *program, const char *name,
                               size_t offset, void *dst, size_t bytes);

void kiln_program_destroy(kiln_program *program);

/* ---- Arguments and parameters ----
 *
 * They are checked against the declaration: count, name, kind and range. An integer converts to a
 * float, and a double rounds to one; a float does not convert to an integer, nor an integer to a
 * pointer (in C++, write nullptr). On `cpu` a pointer must be null, device memory or registered,
 * and aligned for its type; pointers inside structs are not checked. The constructors borrow their
 * data until kiln_launch() or kiln_specialize() returns. */

enum {
    KILN_ARG_INT = 1,
    KILN_ARG_UINT,
    KILN_ARG_FLOAT,
    KILN_ARG_POINTER,
    KILN_ARG_BYTES,
    KILN_ARG_BUFFER
};

/* `bits` is the integer, the double's bits or the address; `bytes` is the size for the last two. */
typedef struct kiln_arg {
    uint32_t kind, reserved;
    uint64_t bits, bytes;
} kiln_arg;

typedef struct kiln_param {
    const char *name;
    kiln_arg value;
} kiln_param;

kiln_arg kiln_arg_int(int64_t value);
kiln_arg kiln_arg_uint(uint64_t value);
kiln_arg kiln_arg_float(double value);
kiln_arg kiln_arg_pointer(const void *pointer);
kiln_arg kiln_arg_bytes(const void *data, size_t bytes); /* a struct */

/* Borrowed memory. You vouch that the device can reach it, as a CPU can any, until the launch has
 * run, and that the kernel keeps to these bytes. Under check=on it must be memory that Kiln knows.
 */
kiln_arg kiln_arg_buffer(const void *pointer, size_t bytes);

kiln_param kiln_param_int(const char *name, int64_t value);
kiln_param kiln_param_uint(const char *name, uint64_t value);
kiln_param kiln_param_float(const char *name, double value);
kiln_param kiln_param_table(const char *name, const void *data, size_t bytes);

/* ---- Kernels ---- */

/* A kernel is immutable and owns a copy of its values; parameters that are not given take their
 * defaults. It stays valid after its program is destroyed.
 *
 * In CUDA the parameters are the by-value arguments. A launch leaves out those that are given here,
 * or gives them all the same values again. Code is compiled for each shape of block, at its first
 * launch or kiln_kernel_grid(). The next two calls are about the latest shape, and a kernel that
 * has been waited for waits at later shapes too. */
kiln_status kiln_specialize(kiln_program *program, const char *kernel, const kiln_param *params,
                            size_t count, kiln_kernel **out);

/* The entry of the tuned= file that kiln_specialize() would apply, as JSON for free(); else null.
 * Its "setting" has the value of each axis. */
kiln_status kiln_program_tuned(kiln_program *program, const char *kernel, const kiln_param *params,
                               size_t count, char **json);

typedef enum kiln_tier { KILN_TIER_AOT, KILN_TIER_TCC, KILN_TIER_NATIVE } kiln_tier;

/* What the next block would run. */
kiln_tier kiln_kernel_tier(const kiln_kernel *kernel);

/* Waits until the best tier that `rtc` allows is in place, or says why it cannot be. */
kiln_status kiln_kernel_wait(kiln_kernel *kernel);

void kiln_kernel_destroy(kiln_kernel *kernel);

/* ---- Launches ---- */

/* There is no work, and no block runs. Only the library's kernels get one, to write a sum of 0. */
#define KILN_GRID_EMPTY 1u

/* It is from kiln_grid_dims(): `blocks` and `threads` are the totals, and `reserved` is Kiln's. */
#define KILN_GRID_DIMS 2u

/* Where blocks, items or threads is 0, Kiln chooses, whatever the tier or the load. `index` is
 * what kiln_range_index() returns. `reserved` must be zero. */
typedef struct kiln_grid {
    int64_t blocks, items;
    int32_t threads, index;
    uint32_t flags, reserved[5];
} kiln_grid;

/* On a CPU, 256 blocks, or 4 for each worker past 64. On a GPU, one wave: as many blocks as run at
 * once, by the kernel's occupancy or its min_blocks. This and kiln_grid_items() give way to
 * forced_blocks. */
kiln_grid kiln_grid_auto(void);

/* Exactly so many, up to 2^31 - 1. 0 is an empty grid, as 0 items are. */
kiln_grid kiln_grid_blocks(int64_t blocks);

/* A hint. On a CPU, a block for each 512 items, up to kiln_grid_auto()'s. On a GPU, a thread for
 * each item up to one wave; past that for each 4, up to 128 waves. */
kiln_grid kiln_grid_items(int64_t items);

typedef struct kiln_dim3 {
    uint32_t x, y, z;
} kiln_dim3;

/* CUDA's <<<blocks, threads, shared_bytes>>>. A CUDA kernel takes this, a number of blocks, or a
 * number of items, of which each gets a thread. */
kiln_grid kiln_grid_dims(kiln_dim3 blocks, kiln_dim3 threads, size_t shared_bytes);

/* The grid that a launch with `wanted` would run. */
kiln_status kiln_kernel_grid(kiln_kernel *kernel, kiln_grid wanted, kiln_grid *actual);

/* Queues the equivalent of: for each block of the grid, in any order, run the kernel's body. It
 * keeps the `rtc` mode that it was queued under. */
kiln_status kiln_launch(kiln_stream *stream, kiln_kernel *kernel, kiln_grid grid,
                        const kiln_arg *args, size_t count);

#if defined(__GNUC__)
#pragma GCC visibility pop
#endif
#ifdef __cplusplus
}
#endif

/* KILN_LAUNCH(stream, kernel, grid, ...) wraps each of 0 to 32 arguments by its type and calls
 * kiln_launch(). A kiln_arg passes through, which is how a struct goes. */
#include <kiln/detail/launch.h>

#endif
