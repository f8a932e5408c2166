#include "src/cuda/launch.h"

#include "lang/names.h"
#include "rtc/compilers/nvrtc/cubin.h"
#include "src/cuda/driver.h"
#include "src/cuda/stream.h"
#include "src/cuda/timeline.h"
#include "src/cuda/wait.h"

#include <stdlib.h>

/* Many short blocks stream memory a seventh faster than one wave of long ones. But a block takes
 * about as long to start as two rounds of its threads take to load a word each. */
#define ROUNDS_PER_BLOCK 4
#define MAX_WAVES 128

#define ALIASED_PREFIX "kiln_aliased_" /* see lang/emit/entry.h */

/* A cubin in the GPU's context. */
struct loaded_cubin {
    struct image image;
    const struct gpu *gpu;
    cu_module module;
    cu_function functions[2]; /* the second is for arguments that may overlap */
    int resident_blocks;
};

static void unload(struct image *image)
{
    struct loaded_cubin *loaded = CONTAINER_OF(image, struct loaded_cubin, image);
    const bool entered = gpu_enter(loaded->gpu);
    if (loaded->module)
        driver.cuModuleUnload(loaded->module);
    gpu_leave(entered);
    free(loaded);
}

static kiln_status check(struct engine *engine, cu_result result, const struct routine *routine)
{
    if (result == 0)
        return KILN_OK;
    struct timeline *timeline = timeline_enter(engine);
    const kiln_status status = timeline_check(timeline, result, "cannot load it");
    return timeline_leave(
        timeline, FAIL(status, "kernel `%s`: %s", routine->kernel->name, kiln_last_error()));
}

static cu_result load_into(struct loaded_cubin *loaded, const struct cubin *cubin,
                           const char *symbol, const struct binding *binding)
{
    cu_result result = driver.cuModuleLoadData(&loaded->module, cubin->code);
    if (result == 0)
        result = driver.cuModuleGetFunction(&loaded->functions[0], loaded->module,
                                            symbol + strlen(ALIASED_PREFIX));
    /* A lookup that failed would be an error to compute-sanitizer. */
    loaded->functions[1] = loaded->functions[0];
    if (result == 0 && memmem(cubin->code, cubin->length, symbol, strlen(symbol)))
        result = driver.cuModuleGetFunction(&loaded->functions[1], loaded->module, symbol);
    /* Without this, static and dynamic memory share one limit of 48 KiB, as they do in CUDA. */
    const bool is_cuda = binding->routine->declarations->is_cuda;
    for (size_t i = 0; i < COUNT_OF(loaded->functions) && result == 0 && !is_cuda; i++)
        result = driver.cuFuncSetAttribute(loaded->functions[i],
                                           NV_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                                           KILN_GPU_SCRATCH_BYTES_);
    if (result == 0 && !is_cuda)
        result = driver.cuOccupancyMaxActiveBlocksPerMultiprocessor(
            &loaded->resident_blocks, loaded->functions[0], binding->shape,
            KILN_GPU_SCRATCH_BYTES_);
    return result;
}

/* Under the variant's lock. */
static kiln_status load(struct engine *engine, const struct binding *binding, struct cubin *cubin)
{
    struct text symbol = {0};
    text_add(&symbol, ALIASED_PREFIX "kiln_entry_");
    name_mangle(binding->routine->kernel->name, &symbol);
    TRY(text_check(&symbol));
    struct loaded_cubin *loaded = malloc(sizeof *loaded);
    cu_result result = NV_ERROR_OUT_OF_MEMORY;
    if (loaded) {
        *loaded = (struct loaded_cubin){.image.destroy = unload, .gpu = binding->gpu};
        result = load_into(loaded, cubin, symbol.data, binding);
    }
    text_free(&symbol);
    if (result == 0)
        cubin->loaded = &loaded->image;
    else if (loaded)
        unload(&loaded->image);
    return check(engine, result, binding->routine);
}

static void unbind(struct routine_extra *extra)
{
    struct binding *binding = CONTAINER_OF(extra, struct binding, extra);
    const bool entered = gpu_enter(binding->gpu);
    gpu_free(binding->gpu, binding->values);
    gpu_leave(entered);
    variant_release(binding->variant);
    free(binding);
}

static kiln_status fill(struct engine *engine, struct binding *binding)
{
    struct routine *routine = binding->routine;
    TRY(routine_obtain_for_gpu(routine, binding->baked, binding->shape, &binding->variant));
    struct cubin *cubin = CONTAINER_OF(binding->variant->native_image, struct cubin, image);
    pthread_mutex_lock(&binding->variant->lock);
    const kiln_status status = cubin->loaded ? KILN_OK : load(engine, binding, cubin);
    pthread_mutex_unlock(&binding->variant->lock);
    TRY(status);
    const struct loaded_cubin *loaded = CONTAINER_OF(cubin->loaded, struct loaded_cubin, image);
    for (size_t i = 0; i < COUNT_OF(loaded->functions); i++)
        binding->functions[i] = loaded->functions[i];
    binding->resident_blocks = MAX(1, loaded->resident_blocks);
    const size_t bytes = routine->declarations->params.bytes;
    if (binding->baked || bytes == 0 || routine->declarations->is_cuda)
        return KILN_OK;
    return check(engine,
                 gpu_allocate_filled(binding->gpu, routine->values, bytes, &binding->values),
                 routine);
}

static struct binding *find_binding(const struct routine *routine, bool baked, block_shape shape)
{
    for (struct routine_extra *extra = routine->extras; extra; extra = extra->next) {
        struct binding *binding = CONTAINER_OF(extra, struct binding, extra);
        if (binding->baked == baked && binding->shape == shape)
            return binding;
    }
    return NULL;
}

/* Under the routine's lock. */
static kiln_status bind_locked(struct engine *engine, struct routine *routine, bool baked,
                               block_shape shape, struct binding **out)
{
    *out = find_binding(routine, baked, shape);
    if (*out)
        return KILN_OK;
    struct binding *binding = malloc(sizeof *binding);
    if (!binding)
        return FAIL_NO_MEMORY();
    *binding = (struct binding){.extra = {routine->extras, unbind},
                                .routine = routine,
                                .gpu = timeline_of(engine)->gpu,
                                .baked = baked,
                                .shape = shape};
    const bool entered = gpu_enter(binding->gpu);
    const kiln_status status = fill(engine, binding);
    gpu_leave(entered);
    if (status != KILN_OK) {
        unbind(&binding->extra);
        return status;
    }
    routine->extras = &binding->extra;
    *out = binding;
    return KILN_OK;
}

/* As many blocks as run at once, unless the work is known to be smaller or much larger. */
static int64_t choose_blocks(const struct binding *binding, int64_t items)
{
    const kiln_bounds *bounds = &binding->routine->bounds;
    if (bounds->forced_blocks > 0)
        return bounds->forced_blocks;
    const int64_t each = bounds->min_blocks > 0 ? bounds->min_blocks : binding->resident_blocks;
    const int64_t wave = MIN(each * binding->gpu->multiprocessors, INT32_MAX);
    const int64_t rounds = items > 0 ? (items - 1) / binding->shape + 1 : wave;
    if (rounds <= wave || bounds->min_blocks > 0)
        return MIN(rounds, wave);
    return MAX(wave, MIN(rounds / ROUNDS_PER_BLOCK, wave * MAX_WAVES));
}

kiln_status cuda_choose_grid(struct engine *engine, int64_t items, struct launch *launch)
{
    struct routine *routine = launch->routine;
    const bool baked = atomic_load_explicit(&routine->module->rtc->bake, memory_order_relaxed);
    struct binding *binding = find_binding(routine, baked, launch->shape);
    if (!binding) {
        TRY(routine_dispatch(routine, launch->shape,
                             &(struct dispatch){0})); /* the usual variant counts once */
        pthread_mutex_lock(&routine->lock);
        const kiln_status status = bind_locked(engine, routine, baked, launch->shape, &binding);
        pthread_mutex_unlock(&routine->lock);
        TRY(status);
    }
    if (launch->blocks == 0)
        launch->blocks = choose_blocks(binding, items);
    launch->code = binding;
    return KILN_OK;
}

/* Finds the open span that holds the binding, or can take it, and its place there. */
static kiln_status enlist(struct cuda_stream *stream, struct binding *binding, struct span **out,
                          size_t *place)
{
    TRY(cuda_stream_make_room(stream));
    struct span *span = cuda_stream_open_span(stream);
    for (*place = 0; span && *place < span->binding_count; ++*place)
        if (span->bindings[*place] == binding) {
            *out = span;
            return KILN_OK;
        }
    if (*place == SPAN_KERNELS)
        TRY(cuda_stream_seal(stream, false));
    TRY(cuda_stream_need_span(stream, out));
    *place = (*out)->binding_count++;
    (*out)->bindings[*place] = binding;
    refcount_retain(&binding->routine->owners);
    return KILN_OK;
}

static kiln_status launch_locked(struct timeline *timeline, struct cuda_stream *stream,
                                 const struct launch *launch)
{
    struct binding *binding = launch->code;
    struct span *span = NULL;
    size_t place = 0;
    TRY(enlist(stream, binding, &span, &place));
    /* On this stream: any other might share a hardware queue with one that waits. */
    if (!span->gate_is_set)
        TRY(timeline_check(
            timeline,
            driver.cuMemsetD8Async((uintptr_t)span->gate, 0, sizeof *span->gate, stream->handle),
            "cannot queue work"));
    span->gate_is_set = true;
    struct kiln_gpu_launch_ header = {
        .step = (uint64_t)INT64_MAX / (uint64_t)launch->blocks + 1,
        .serial = cuda_stream_count_op(stream, span),
        .first_serial = span->first_serial,
        .gate = span->gate,
        .report = &span->page->report,
        .kernel = (int32_t)place,
        .index = launch->index,
        .variables = launch->variables,
    };
    const kiln_field_list *arguments = &launch->routine->kernel->arguments;
    void *addresses[3 + LAYOUT_MAX_ARGUMENTS];
    addresses[0] = &header;
    addresses[1] = &binding->values;
    addresses[2] = launch_has_own_constants(launch) ? &header.variables : &timeline->constant;
    for (size_t i = 0; i < arguments->count; i++)
        addresses[3 + i] = (char *)(uintptr_t)launch->args + arguments->fields[i].offset;
    const cu_result result = driver.cuLaunchKernel(
        binding->functions[launch->is_aliased], launch_columns(launch), launch->rows,
        launch->planes, (unsigned)shape_axis(launch->shape, 0),
        (unsigned)shape_axis(launch->shape, 1), (unsigned)shape_axis(launch->shape, 2),
        launch->routine->declarations->is_cuda ? launch->shared_bytes : KILN_GPU_SCRATCH_BYTES_,
        stream->handle, addresses, NULL);
    const kiln_status status = timeline_check(timeline, result, "the GPU refused it");
    if (status != KILN_OK)
        return FAIL(status, "cannot launch kernel `%s`: %s", launch->routine->kernel->name,
                    kiln_last_error());
    return KILN_OK;
}

kiln_status cuda_launch(struct stream *base, const struct launch *launch)
{
    struct timeline *timeline = timeline_enter(base->engine);
    return timeline_leave(timeline, launch_locked(timeline, stream_of(base), launch));
}
