#include "rtc/jit/routine.h"

#include "base/clock.h"
#include "base/common.h"
#include "base/trace.h"
#include "rtc/jit/values.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static struct shape *find_shape(struct routine *routine, block_shape block)
{
    struct shape *shape = &routine->usual;
    while (shape && shape->block != block)
        shape = shape->next;
    return shape;
}

static kiln_status need_shape(struct routine *routine, block_shape block, struct shape **out)
{
    if ((*out = find_shape(routine, block)))
        return KILN_OK;
    pthread_mutex_lock(&routine->lock);
    if (!(*out = find_shape(routine, block)) && (*out = malloc(sizeof **out))) {
        **out = (struct shape){.block = block, .next = routine->usual.next};
        routine->usual.next = *out;
    }
    pthread_mutex_unlock(&routine->lock);
    return *out ? KILN_OK : FAIL_NO_MEMORY();
}

kiln_status routine_expect(struct routine *routine, block_shape block)
{
    struct shape *shape = routine->latest;
    if (shape->block != block) {
        TRY(need_shape(routine, block, &shape));
        routine->latest = shape;
    }
    return KILN_OK;
}

static kiln_status obtain(struct routine *routine, bool bake, block_shape block,
                          struct variant **out)
{
    return variant_obtain(routine->module, routine->declarations, routine->kernel,
                          bake ? routine->values : NULL, block, routine->bounds.min_blocks, out);
}

static kiln_status need_variant(struct routine *routine, block_shape block, struct variant **out)
{
    const bool bake = atomic_load_explicit(&routine->module->rtc->bake, memory_order_relaxed);
    struct shape *shape = NULL;
    TRY(need_shape(routine, block, &shape));
    *out = shape->variants[bake];
    if (*out)
        return KILN_OK;
    struct variant *obtained = NULL;
    TRY(obtain(routine, bake, block, &obtained));
    if (atomic_compare_exchange_strong(&shape->variants[bake], out, obtained))
        *out = obtained;
    else
        variant_release(obtained);
    return KILN_OK;
}

static bool has_one_thread(const struct module *module)
{
    return module->declarations.has_one_thread && module->rtc->target.processor == PROCESSOR_CPU;
}

kiln_status routine_choose_threads(const struct routine *routine, int32_t wanted, int32_t *out)
{
    *out = wanted == 0 || has_one_thread(routine->module) ? routine->bounds.threads : wanted;
    if (*out > BLOCK_MAX_THREADS)
        return FAIL(KILN_ERR_INVALID, "kernel `%s`: a block has 1 to %d threads, not %d",
                    routine->kernel->name, BLOCK_MAX_THREADS, *out);
    return KILN_OK;
}

static kiln_status dispatch_best(const struct routine *routine, struct variant *variant,
                                 struct dispatch *out)
{
    out->entry = variant_use_native(variant);
    if (out->entry)
        return KILN_OK;
    kiln_status status = routine->aot_entry ? KILN_OK : variant_need_tcc(variant);
    if (status == KILN_OK) {
        out->entry = routine->aot_entry ? routine->aot_entry : variant->tcc_entry;
        out->upgrade = variant;
        return KILN_OK;
    }
    if (status != KILN_ERR_COMPILE)
        return status;
    log_write(routine->module->rtc->log, KILN_LOG_INFO,
              "kernel `%s` waits for its native build: %s", routine->kernel->name,
              kiln_last_error());
    status = variant_need_native(variant);
    out->entry = variant_use_native(variant);
    return rtc_report_both(&variant->tcc_refusal, status);
}

/* Under rtc=off, a build that is there already is all that a kernel can have. */
static kiln_status need_native(const struct routine *routine, struct variant *variant)
{
    const struct rtc *rtc = routine->module->rtc;
    if (atomic_load_explicit(&rtc->mode, memory_order_relaxed) != RTC_OFF)
        return variant_need_native(variant);
    TRY(variant_look_on_disk(variant));
    if (variant_has_native(variant))
        return KILN_OK;
    return FAIL(KILN_ERR_UNAVAILABLE,
                "rtc=off cannot run kernel `%s`: %s, and the disk cache has no build of it with "
                "these values and options, as `kiln build` makes",
                routine->kernel->name,
                rtc->target.processor == PROCESSOR_GPU ? "an embedded build is not for a GPU"
                                                       : routine->aot_absence);
}

static kiln_status check_for_gpu(const struct routine *routine, block_shape block)
{
    if (atomic_load_explicit(&routine->module->rtc->mode, memory_order_relaxed) == RTC_TCC)
        return FAIL(KILN_ERR_UNAVAILABLE,
                    "rtc=tcc cannot run kernel `%s` on a GPU, whose code comes from NVRTC alone: "
                    "use rtc=auto or rtc=native",
                    routine->kernel->name);
    return routine_choose_threads(routine, shape_threads(block), &(int32_t){0});
}

static kiln_status dispatch_to_gpu(struct routine *routine, block_shape block, struct dispatch *out)
{
    struct variant *variant = NULL;
    block = routine->declarations->is_cuda ? block : routine->bounds.threads;
    TRY(check_for_gpu(routine, block));
    TRY(need_variant(routine, block, &variant));
    *out = (struct dispatch){.row = variant->row};
    return need_native(routine, variant);
}

kiln_status routine_obtain_for_gpu(struct routine *routine, bool bake, block_shape block,
                                   struct variant **out)
{
    TRY(check_for_gpu(routine, block));
    *out = block == routine->usual.block ? routine->usual.variants[bake] : NULL;
    if (*out) {
        refcount_retain(&(*out)->entry.owners);
        (*out)->native.users++;
    } else {
        TRY(obtain(routine, bake, block, out));
    }
    return need_native(routine, *out);
}

kiln_status routine_dispatch(struct routine *routine, block_shape block, struct dispatch *out)
{
    if (routine->module->rtc->target.processor == PROCESSOR_GPU)
        return dispatch_to_gpu(routine, block, out);
    const int mode = atomic_load_explicit(&routine->module->rtc->mode, memory_order_relaxed);
    *out = (struct dispatch){.entry = routine->aot_entry};
    if (mode == RTC_OFF && out->entry)
        return KILN_OK;
    struct variant *variant = NULL;
    TRY(need_variant(routine, block, &variant));
    out->variant = variant;
    out->row = variant->row;
    if (mode == RTC_AUTO && routine->awaits_native && !variant->native.settled)
        variant_need_native(variant);
    if (mode == RTC_AUTO || mode == RTC_NATIVE)
        TRY(variant_look_on_disk(variant));
    if (mode == RTC_AUTO)
        return dispatch_best(routine, variant, out);
    TRY(mode == RTC_TCC ? variant_need_tcc(variant) : need_native(routine, variant));
    out->entry = mode == RTC_TCC ? variant->tcc_entry : variant_use_native(variant);
    return KILN_OK;
}

kiln_tier routine_tier(struct routine *routine)
{
    const struct rtc *rtc = routine->module->rtc;
    const int mode = rtc->target.processor == PROCESSOR_GPU ? RTC_NATIVE : rtc->mode;
    if (mode != RTC_AUTO)
        return mode == RTC_OFF && routine->aot_entry ? KILN_TIER_AOT
               : mode == RTC_TCC                     ? KILN_TIER_TCC
                                                     : KILN_TIER_NATIVE;
    struct variant *variant = NULL;
    if (need_variant(routine, routine->latest->block, &variant) == KILN_OK &&
        variant_look_on_disk(variant) == KILN_OK && variant->native_entry)
        return KILN_TIER_NATIVE;
    if (routine->aot_entry)
        return KILN_TIER_AOT;
    return routine->module->tcc_refusal.status != KILN_OK ? KILN_TIER_NATIVE : KILN_TIER_TCC;
}

static kiln_status wait_for(struct routine *routine, block_shape block)
{
    struct dispatch dispatch;
    TRY(routine_dispatch(routine, block, &dispatch));
    const kiln_status status = dispatch.upgrade ? variant_need_native(dispatch.upgrade) : KILN_OK;
    if (status != KILN_OK)
        builder_report_failure(&routine->module->rtc->builder, &dispatch.upgrade->native);
    return status;
}

kiln_status routine_wait(struct routine *routine)
{
    if (routine->declarations->is_cuda) {
        routine->awaits_native = true;
        return wait_for(routine, routine->latest->block);
    }
    for (const struct shape *shape = &routine->usual; shape; shape = shape->next)
        TRY(wait_for(routine, shape->block));
    return KILN_OK;
}

static const char *name_tier(const struct routine *routine, const struct dispatch *dispatch)
{
    kiln_entry_ *native = dispatch->upgrade ? dispatch->upgrade->native_entry : NULL;
    kiln_entry_ *entry = native ? native : dispatch->entry;
    return entry == routine->aot_entry             ? "aot"
           : entry == dispatch->variant->tcc_entry ? "tcc"
                                                   : "native";
}

const char *routine_trace_tier(struct routine *routine, const struct dispatch *dispatch)
{
    /* In this order, so that a runner which was delayed reports no change back. */
    const char *last = routine->traced_tier;
    const char *tier = name_tier(routine, dispatch);
    if (last == tier || !atomic_compare_exchange_strong(&routine->traced_tier, &last, tier) ||
        !last)
        return tier;
    char name[32];
    snprintf(name, sizeof name, "%s to %s", last, tier);
    trace_add(routine->module->rtc->log->trace,
              &(struct trace_event){.category = "tier",
                                    .name = name,
                                    .start = clock_now(),
                                    .end = TRACE_INSTANT,
                                    .note_key = "kernel",
                                    .note = routine->kernel->name});
    return tier;
}

void dispatch_run(const struct dispatch *dispatch, const struct kiln_block_ *launch,
                  const void *args, int64_t first, int64_t end, entry_caller *call)
{
    struct variant *upgrade = dispatch->upgrade;
    kiln_entry_ *final = dispatch->entry;
    if (dispatch_may_upgrade(dispatch)) {
        struct builder *builder = &upgrade->module->rtc->builder;
        const int64_t start = first;
        builder_note_start(builder, &upgrade->native);
        for (; first < end && !upgrade->native_entry; first++)
            if (!call(dispatch->entry, launch, args, first, first + 1))
                end = first + 1;
        builder_note_stop(builder, &upgrade->native, first - start);
    }
    if (first == end)
        return;
    if (upgrade && upgrade->native_entry)
        final = variant_use_native(upgrade);
    call(final, launch, args, first, end);
}

static bool image_holds(const struct image *image, uintptr_t address)
{
    return image && address - (uintptr_t)image->code < image->code_bytes;
}

bool dispatch_holds(const struct dispatch *dispatch, uintptr_t address)
{
    const struct variant *variant = dispatch->variant;
    return variant && (image_holds(variant->native_image, address) ||
                       (variant->tcc_entry && image_holds(variant->tcc_image, address)));
}

static kiln_status prepare(struct routine *routine, const struct kiln_built_ *built,
                           const kiln_param *params, size_t count)
{
    routine->latest = &routine->usual;
    TRY(values_pack_params(routine->declarations, params, count, routine->values));
    for (; built && built->name && !routine->aot_entry; built++)
        if (strcmp(built->name, routine->kernel->name) == 0)
            routine->aot_entry = built->entry;
    if (routine->declarations->is_cuda)
        return KILN_OK;
    if (has_one_thread(routine->module) && routine->own_threads != 1) {
        const struct lang_source source = source_for_lang(&routine->module->source);
        TRY(lang_check_one_thread(&source, routine->kernel->name));
    }
    int32_t threads = 0;
    TRY(routine_choose_threads(routine, 0, &threads));
    return routine_dispatch(routine, threads, &(struct dispatch){0});
}

/* The last `bounds=` for the kernel, else its KILN_BOUNDS. */
static kiln_bounds find_bounds(const struct string_list *given, const kiln_signature *kernel)
{
    for (size_t i = given->count; i-- > 0;) {
        size_t length = 0;
        int64_t values[3];
        source_bounds_parse(given->items[i], &length, values);
        if (length == strlen(kernel->name) && !memcmp(given->items[i], kernel->name, length))
            return (kiln_bounds){(int32_t)values[0], (int32_t)values[1], (int32_t)values[2]};
    }
    return kernel->bounds;
}

kiln_bounds routine_bounds(const struct module *module, const struct string_list *given,
                           const kiln_signature *kernel)
{
    kiln_bounds bounds = find_bounds(given, kernel);
    bounds.threads = has_one_thread(module) ? 1
                     : bounds.threads > 0   ? bounds.threads
                                            : BLOCK_USUAL_THREADS;
    return bounds;
}

kiln_status routine_create(struct module *module, struct embedded_build embedded,
                           const struct string_list *bounds, const char *kernel,
                           const kiln_param *params, size_t count, struct routine **out)
{
    const kiln_signature *layout = NULL;
    const kiln_declarations *declarations = NULL;
    TRY(module_find_kernel(module, kernel, params, count, &declarations, &layout));
    /* Kernels see the values as a struct, with its padding. */
    const size_t bytes = roundup(declarations->params.bytes + 1, LAYOUT_MAX_ALIGNMENT);
    struct routine *routine = aligned_alloc(LAYOUT_MAX_ALIGNMENT, sizeof *routine + bytes);
    if (!routine)
        return FAIL_NO_MEMORY();
    refcount_retain(&module->entry.owners);
    *routine = (struct routine){
        .owners = 1,
        .module = module,
        .declarations = declarations,
        .kernel = layout,
        .bounds = routine_bounds(module, bounds, layout),
        .usual.block = routine_bounds(module, bounds, layout).threads,
        .own_threads = find_bounds(bounds, layout).threads,
        .aot_absence = embedded.absence ? embedded.absence : "its ahead-of-time build lacks it",
        .lock = PTHREAD_MUTEX_INITIALIZER};
    const kiln_status status = prepare(routine, embedded.kernels, params, count);
    if (!declarations->is_cuda) /* whose first build is still to come */
        module_drop_reading(module);
    if (status == KILN_OK)
        *out = routine;
    else
        routine_destroy(routine);
    return status;
}

void routine_destroy(struct routine *routine)
{
    for (struct routine_extra *extra = routine->extras, *next; extra; extra = next) {
        next = extra->next;
        extra->destroy(extra);
    }
    for (struct shape *shape = &routine->usual, *next; shape; shape = next) {
        next = shape->next;
        variant_release(shape->variants[0]);
        variant_release(shape->variants[1]);
        if (shape != &routine->usual)
            free(shape);
    }
    module_release(routine->module);
    pthread_mutex_destroy(&routine->lock);
    free(routine);
}
