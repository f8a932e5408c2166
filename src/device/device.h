/* The handles behind the public API. All validation stands in this folder. */
#ifndef KILN_DEVICE_DEVICE_H
#define KILN_DEVICE_DEVICE_H

#include "src/device/extents.h"
#include "src/device/fills.h"
#include "src/device/scratch.h"
#include "src/device/stock.h"
#include "src/device/tracing.h"
#include "src/device/tuned_file.h"
#include "src/regions.h"

struct kiln_device {
    refcount owners; /* the application until it closes the device, and every other handle */
    unsigned forks;  /* how many forks deep the process was when it was opened */
    atomic_bool closed;
    const struct backend *backend;
    struct engine *engine;
    struct options options;
    struct cpus cpus;
    struct log log;
    struct rtc rtc;
    struct regions regions;
    atomic_int_least64_t launches;
    struct tracing tracing;
    struct stock stock;
    struct scratches scratches;
    struct fills fills;
};

struct kiln_stream {
    kiln_device *device;
    struct stream *inner;
    struct scratch scratch;
};

struct kiln_event {
    kiln_device *device;
    struct event *inner;
};

struct kiln_program {
    kiln_device *device;
    struct module *module;
    struct embedded_build embedded;
    struct string_list bounds;
    const struct library_program *library; /* null for a program of the user's */
    struct variables *variables;           /* null if it has none */
    struct tuning *tuning;                 /* null without tuned= */
};

struct kiln_kernel {
    kiln_device *device;
    struct routine *routine;
    struct variables *variables; /* its program's */
    struct tuned_entry tuned;    /* it retains the JSON, which is null if it is not tuned */
    struct stage stage;
    struct extents extents;
};

/* Fails if the handle is null, or its device is closed or belongs to a parent process. */
#define REQUIRE_HANDLE(handle)                                                                     \
    do {                                                                                           \
        REQUIRE(handle);                                                                           \
        TRY(device_check((handle)->device));                                                       \
    } while (0)

#define REQUIRE_DEVICE(device)                                                                     \
    do {                                                                                           \
        REQUIRE(device);                                                                           \
        TRY(device_check(device));                                                                 \
    } while (0)

kiln_status device_check(const kiln_device *device);

/* True in a forked child. The device's threads are gone and its locks may be held, so its handles
 * are left as they are, even by their destructors. */
bool device_is_inherited(const kiln_device *device);

/* How many forks deep this process is. */
unsigned device_fork_depth(void);

/* The last owner frees the device. */
void device_release(kiln_device *device);

/* Allocates a zeroed handle, for which the device is retained; null if memory ran out. */
void *device_new_handle(kiln_device *device, size_t bytes);
void device_free_handle(kiln_device *device, void *handle);

/* memory.c: refuses pointer arguments that the kernel could not reach on a real device. Sets
 * *is_aliased if one that is written may overlap another, and rooms[i] to the bytes that the i-th
 * can reach. `args` are of the right kinds. */
kiln_status memory_check_arguments(kiln_device *device, const kiln_signature *kernel,
                                   const kiln_arg *args, bool *is_aliased, size_t *rooms);

/* memory.c: refuses a range that is not the device's. `call` and `name` are for the message. */
kiln_status memory_check_range(kiln_device *device, const char *call, const char *name,
                               const void *pointer, size_t bytes);

/* grid.c: checks the grid, and fills in what it leaves open. It sets that in `launch` too. */
kiln_status grid_resolve(const kiln_kernel *kernel, kiln_grid *grid, struct launch *launch);

/* grid.c: a grid's sizes, which are zeros where it leaves them open. */
struct grid_sizes {
    kiln_dim3 blocks, threads;
    size_t shared_bytes;
};
struct grid_sizes grid_sizes(const kiln_grid *grid);

/* tuned_grid.c: fills in what the grid leaves open from the kernel's tuned entry, and refuses a
 * grid that the tuned code does not fit. `packed` are a launch's arguments, or null. */
kiln_status tuned_grid_apply(const kiln_kernel *kernel, const unsigned char *packed,
                             kiln_grid *grid);

/* tuned_grid.c: the shape of its block; 0 if that depends on a launch. */
block_shape tuned_grid_shape(const struct tuned_launch *tuned);

/* variables.c: the memory of a program's variables, which is allocated when it is first
 * needed. The last three take null too. */
kiln_status variables_create(kiln_device *device, struct module *module, struct variables **out);
struct variables *variables_share(struct variables *variables);
void variables_release(struct variables *variables);
kiln_status variables_address(struct variables *variables, void **out);

/* variables.c: whether two modules' variables have the same places, types and starting values. */
bool variables_agree(const struct module *left, const struct module *right);

/* memory.c: whether kernels can reach the address, and how many bytes from there on. */
bool memory_room_at(kiln_device *device, const void *pointer, size_t *room);

/* memory.c: whether it points into memory from kiln_malloc(). */
bool memory_is_own(kiln_device *device, const void *pointer);

/* memory.c: kiln_free(), on a device that may be closing. */
kiln_status memory_free(kiln_device *device, void *pointer);

/* memory.c: frees what the application did not. */
void memory_release_all(kiln_device *device);

#endif
