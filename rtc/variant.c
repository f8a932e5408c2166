#include "rtc/variant.h"

#include "base/clock.h"
#include "base/common.h"

#include <stdlib.h>
#include <string.h>

struct request {
    struct module *module;
    const struct kernel_layout *kernel;
    const void *values;
    size_t bytes;
};

static void destroy(struct cache_entry *entry)
{
    struct variant *variant = CONTAINER_OF(entry, struct variant, entry);
    image_destroy(variant->tcc_image);
    image_destroy(variant->native_image);
    outcome_clear(&variant->tcc_refusal);
    outcome_clear(&variant->native.outcome);
    module_release(variant->module);
    pthread_mutex_destroy(&variant->lock);
    free(variant);
}

/* Takes over `image`: keeps it and publishes its entry point, if it declares what the module does.
 */
static kiln_status install(struct variant *variant, struct image *image, bool native)
{
    struct rtc *rtc = variant->module->rtc;
    kiln_entry_ *entry = NULL;
    const kiln_status status =
        layout_match(&variant->module->layout, variant->kernel, image->records, &entry);
    if (status != KILN_OK) {
        image_destroy(image);
        return status;
    }
    *(native ? &variant->native_image : &variant->tcc_image) = image;
    memory_cache_charge(&rtc->cache, &variant->entry, image->bytes);
    ++*(native ? &rtc->native_compiles : &rtc->tcc_compiles);
    *(native ? &variant->native_entry : &variant->tcc_entry) = entry;
    return KILN_OK;
}

static kiln_status accept_native(struct build *build, struct image *image)
{
    return install(CONTAINER_OF(build, struct variant, native), image, true);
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
        .native = {.unit = {&module->source, request->kernel->name,
                            request->bytes > 0 ? &module->layout.params : NULL, variant->values},
                   .owner = &variant->entry,
                   .accept = accept_native,
                   .unproven = &module->unproven},
    };
    if (request->bytes > 0)
        memcpy(variant->values, request->values, request->bytes);
    return &variant->entry;
}

kiln_status variant_obtain(struct module *module, const struct kernel_layout *kernel,
                           const void *values, struct variant **out)
{
    struct rtc *rtc = module->rtc;
    struct request request = {module, kernel, values, values ? module->layout.params.bytes : 0};
    /* The compiler and the CPU are the same for all of one device's cache. The values are in the
     * order of their declaration, whatever order they were given in. */
    struct key key = module->entry.key;
    key_add_string(&key, kernel->name);
    key_add(&key, values, request.bytes);

    struct cache_entry *entry = NULL;
    bool found = false;
    TRY(memory_cache_obtain(&rtc->cache, key, make, &request, &entry, &found));
    ++*(found ? &rtc->hits : &rtc->misses);
    *out = CONTAINER_OF(entry, struct variant, entry);
    (*out)->native.users++;
    return KILN_OK;
}

void variant_release(struct variant *variant)
{
    if (variant) {
        variant->native.users--;
        cache_entry_release(&variant->entry);
    }
}

static kiln_status compile_with_tcc(struct variant *variant)
{
    const int64_t started = clock_now();
    struct image *image = NULL;
    TRY(rtc_compile_with_tcc(&variant->native.unit, &image));
    TRY(install(variant, image, false));
    log_write(variant->module->rtc->log, KILN_LOG_INFO, "compiled %s: %s with libtcc in %d us",
              variant->module->source.name, variant->kernel->name,
              (int)((clock_now() - started) / MICROSECOND));
    return KILN_OK;
}

kiln_status variant_need_tcc(struct variant *variant)
{
    if (variant->tcc_entry)
        return KILN_OK;
    pthread_mutex_lock(&variant->lock);
    kiln_status status = outcome_report(&variant->tcc_refusal);
    if (status == KILN_OK && !variant->tcc_entry) {
        status = compile_with_tcc(variant);
        if (status == KILN_ERR_COMPILE)
            outcome_keep(&variant->tcc_refusal, status);
    }
    pthread_mutex_unlock(&variant->lock);
    return status;
}

kiln_status variant_need_native(struct variant *variant)
{
    if (variant->native_entry)
        return KILN_OK;
    return builder_wait(&variant->module->rtc->builder, &variant->native);
}
