#include "rtc/jit/variant.h"

#include "base/clock.h"
#include "base/common.h"
#include "rtc/jit/describe.h"
#include "rtc/jit/perf_map.h"

#include <stdlib.h>
#include <string.h>

struct request {
    struct module *module;
    const kiln_declarations *declarations;
    const kiln_signature *kernel;
    const void *values;
    size_t bytes;
    block_shape shape;
    struct gpu_build gpu;
};

static void destroy(struct cache_entry *entry)
{
    struct variant *variant = CONTAINER_OF(entry, struct variant, entry);
    image_destroy(variant->tcc_image);
    image_destroy(variant->native_image);
    outcome_clear(&variant->tcc_refusal);
    outcome_clear(&variant->native.outcome);
    if (variant->row)
        live_remove(&variant->module->rtc->live, variant->row);
    module_release(variant->module);
    pthread_mutex_destroy(&variant->lock);
    free(variant);
}

static void count(struct variant *variant, const struct image *image, enum live_tier tier)
{
    struct rtc *rtc = variant->module->rtc;
    if (variant->row && variant->row->tier < tier) {
        variant->row->tier = tier;
        variant->row->compile_time = image->compile_time;
    }
    if (variant->row)
        variant->row->bytes += (int64_t)image->bytes;
    ++*(tier == LIVE_TCC   ? &rtc->tcc_compiles
        : image->from_disk ? &rtc->disk_hits
                           : &rtc->native_compiles);
}

/* It may unload other code. */
static void charge(struct variant *variant, const struct image *image)
{
    memory_cache_charge(&variant->module->rtc->cache, &variant->entry, image->bytes,
                        image->mappings);
}

/* Takes the image over. Several threads may have loaded one at once, and the first one's stays. */
static kiln_status install_native(struct variant *variant, struct image *image)
{
    struct image *earlier = NULL;
    if (atomic_compare_exchange_strong(&variant->native_image, &earlier, image)) {
        count(variant, image, LIVE_NATIVE);
        charge(variant, image);
    } else {
        image_destroy(image);
    }
    variant->native_entry = variant->native_image->entry;
    return KILN_OK;
}

static kiln_status accept_native(struct build *build, struct image *image)
{
    return install_native(CONTAINER_OF(build, struct variant, native), image);
}

/* Only a child process can compile while the kernel runs. */
static bool builds_in_background(const struct variant *variant)
{
    return variant->native.unit.toolchain->compiler->calls->resume != NULL;
}

bool variant_has_native(const struct variant *variant)
{
    return builds_in_background(variant) ? variant->native_entry != NULL
                                         : variant->native_image != NULL;
}

static struct cache_entry *make(void *context)
{
    const struct request *request = context;
    struct module *module = request->module;
    struct variant *variant = malloc(sizeof *variant + request->bytes);
    if (!variant)
        return NULL;
    refcount_retain(&module->entry.owners);
    *variant = (struct variant){
        .entry = {.destroy = destroy, .bytes = sizeof *variant + request->bytes},
        .module = module,
        .kernel = request->kernel,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .native = {.unit = {.toolchain = &module->rtc->toolchain,
                            .declarations = request->declarations,
                            .source = &module->source,
                            .kernel = request->kernel->name,
                            .params = request->bytes > 0 ? &request->declarations->params : NULL,
                            .values = variant->values,
                            .shape = request->shape,
                            .gpu = request->gpu},
                   .owner = &variant->entry,
                   .accept = accept_native,
                   .unproven = &module->unproven},
    };
    if (request->bytes > 0)
        memcpy(variant->values, request->values, request->bytes);
    store_identify(module->stored, &variant->native.unit);
    struct live_label label;
    describe_label(&variant->native.unit, &label);
    variant->row = live_add(&module->rtc->live, &label);
    return &variant->entry;
}

kiln_status variant_obtain(struct module *module, const kiln_declarations *declarations,
                           const kiln_signature *kernel, const void *values, block_shape shape,
                           int32_t min_blocks, struct variant **out)
{
    struct rtc *rtc = module->rtc;
    struct request request = {
        module, declarations, kernel, values, values ? declarations->params.bytes : 0, shape, {0}};
    /* The compiler and the CPU are the same for all of one device's cache. The values are in the
     * order of their declaration, whatever order they were given in. */
    struct key key = module->entry.key;
    key_add_string(&key, kernel->name);
    key_add(&key, values, request.bytes);
    unit_add_baked_names(declarations, values, &key);
    if (rtc->target.processor == PROCESSOR_GPU)
        request.gpu = (struct gpu_build){rtc->target.architecture, min_blocks};
    key_add(&key, (const int32_t[]){shape, request.gpu.min_blocks}, sizeof(int32_t[2]));

    struct cache_entry *entry = NULL;
    bool found = false;
    TRY(memory_cache_obtain(&rtc->cache, key, make, &request, &entry, &found));
    struct variant *variant = CONTAINER_OF(entry, struct variant, entry);
    variant->native.users++;
    const kiln_status status =
        found || rtc->mode == RTC_TCC ? KILN_OK : variant_look_on_disk(variant);
    rtc->hits += found;
    rtc->misses += !found && !variant->native_image;
    if (found && variant->row)
        variant->row->hits++;
    if (status == KILN_OK)
        *out = variant;
    else
        variant_release(variant);
    return status;
}

void variant_release(struct variant *variant)
{
    if (variant) {
        variant->native.users--;
        cache_entry_release(&variant->entry);
    }
}

kiln_status variant_look_on_disk(struct variant *variant)
{
    struct rtc *rtc = variant->module->rtc;
    /* Where nothing is built, the disk is the only hope, and may have been filled since. */
    const bool may_build = rtc->mode != RTC_OFF;
    if (variant->looked_on_disk && (may_build || variant_has_native(variant)))
        return KILN_OK;
    struct image *image = NULL;
    const kiln_status status = store_load(&rtc->store, &variant->native.unit, may_build, &image);
    if (image)
        install_native(variant, image);
    const bool first = status != KILN_OK || !atomic_exchange(&variant->looked_on_disk, true);
    if (first && !image &&
        store_count_miss(&rtc->store, &variant->native.unit,
                         rtc->mode == RTC_AUTO && builds_in_background(variant) &&
                             builder_may_promise(&rtc->builder)))
        builder_promise(&rtc->builder, &variant->native);
    return status;
}

/* Under the lock. */
static kiln_status compile_with_tcc(struct variant *variant, struct image **out)
{
    const struct rtc *rtc = variant->module->rtc;
    struct image *image = NULL;
    TRY(outcome_report(&variant->module->tcc_refusal));
    struct unit unit = variant->native.unit;
    unit.reading = atomic_exchange(&variant->module->reading, NULL);
    TRY(rtc_compile_with_tcc(rtc, &unit, &image));
    count(variant, image, LIVE_TCC);
    variant->tcc_image = image;
    variant->tcc_entry = image->entry;
    if (rtc->cc.leaves_files)
        perf_map_add(image, variant->kernel->name, rtc->log);
    log_write(rtc->log, KILN_LOG_INFO, "compiled %s: %s with libtcc in %d us",
              variant->module->source.name, variant->kernel->name,
              (int)(image->compile_time / MICROSECOND));
    *out = image;
    return KILN_OK;
}

kiln_status variant_need_tcc(struct variant *variant)
{
    if (variant->tcc_entry)
        return KILN_OK;
    struct image *made = NULL;
    pthread_mutex_lock(&variant->lock);
    kiln_status status = outcome_report(&variant->tcc_refusal);
    if (status == KILN_OK && !variant->tcc_entry) {
        status = compile_with_tcc(variant, &made);
        if (status == KILN_ERR_COMPILE)
            outcome_keep(&variant->tcc_refusal, status);
    }
    pthread_mutex_unlock(&variant->lock);
    if (made)
        charge(variant, made);
    return status;
}

/* Under the lock. */
static kiln_status build_here(struct variant *variant)
{
    struct image *image = NULL;
    const kiln_status status =
        attempt_run(&variant->module->rtc->store, &variant->native.unit, &image);
    if (status == KILN_ERR_COMPILE)
        outcome_keep(&variant->native.outcome, status);
    return status == KILN_OK ? install_native(variant, image) : status;
}

kiln_status variant_need_native(struct variant *variant)
{
    if (variant_has_native(variant))
        return KILN_OK;
    if (builds_in_background(variant))
        return builder_wait(&variant->module->rtc->builder, &variant->native);
    TRY(variant_look_on_disk(variant));
    pthread_mutex_lock(&variant->lock);
    kiln_status status = outcome_report(&variant->native.outcome);
    if (status == KILN_OK && !variant->native_image)
        status = build_here(variant);
    pthread_mutex_unlock(&variant->lock);
    return status;
}
