#include "rtc/jit/module.h"

#include "base/common.h"
#include "rtc/compilers/cc/inputs.h"

#include <stdlib.h>

struct request {
    struct rtc *rtc;
    struct source *source;
    struct stored_source stored;
};

static void destroy(struct cache_entry *entry)
{
    struct module *module = CONTAINER_OF(entry, struct module, entry);
    layout_free(&module->layout);
    image_destroy(module->tcc_image);
    image_destroy(module->native_image);
    image_destroy(module->stand_in);
    outcome_clear(&module->tcc_refusal);
    outcome_clear(&module->native.outcome);
    source_free(&module->source);
    pthread_mutex_destroy(&module->lock);
    free(module);
}

static kiln_status accept_native(struct build *build, struct image *image)
{
    CONTAINER_OF(build, struct module, native)->native_image = image;
    return KILN_OK;
}

static struct cache_entry *make(void *context)
{
    const struct request *request = context;
    struct module *module = malloc(sizeof *module);
    if (!module)
        return NULL;
    *module = (struct module){
        .entry = {.destroy = destroy, .bytes = sizeof *module + request->source->snapshot.capacity},
        .rtc = request->rtc,
        .source = *request->source,
        .stored = request->stored,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .native = {.unit = {.toolchain = &request->rtc->for_host,
                            .source = &module->source,
                            .kernel = ""},
                   .owner = &module->entry,
                   .accept = accept_native,
                   .unproven = &module->unproven},
    };
    *request->source = (struct source){0};
    store_identify(module->stored, &module->native.unit);
    return &module->entry;
}

kiln_status module_obtain(struct rtc *rtc, struct source *source, struct module **out)
{
    source->options.checked = rtc->target.checked;
    const bool storable =
        !cc_reads_other_files(&rtc->cc, &source->options.cflags, source->snapshot.data);
    struct request request = {rtc, source, {source_code_key(source), storable}};
    /* Files outside the snapshot may have changed since the last such program, so it shares
     * nothing. */
    static atomic_uint_least64_t unshared;
    struct key key = source_key(source);
    if (!storable)
        key_add(&key, &(const uint64_t){++unshared}, sizeof(uint64_t));
    struct cache_entry *entry = NULL;
    const kiln_status status =
        memory_cache_obtain(&rtc->cache, key, make, &request, &entry, &(bool){false});
    source_free(source);
    *out = entry ? CONTAINER_OF(entry, struct module, entry) : NULL;
    return status;
}

void module_release(struct module *module)
{
    if (module)
        cache_entry_release(&module->entry);
}

/* Under the lock, which it lets go of while it waits. */
static kiln_status build_for_reflection(struct module *module, const struct image **out)
{
    struct rtc *rtc = module->rtc;
    const int mode = rtc->mode;
    if (mode == RTC_OFF)
        return FAIL(KILN_ERR_UNAVAILABLE, "rtc=off cannot run %s", module->source.name);
    *out = module->stand_in;
    if (*out)
        return KILN_OK;
    if (!module->tcc_image && module->tcc_refusal.status == KILN_OK) {
        const kiln_status status =
            rtc_compile_with_tcc(rtc, &module->native.unit, &module->tcc_image);
        if (status != KILN_ERR_COMPILE)
            TRY(status);
        outcome_keep(&module->tcc_refusal, status);
    }
    *out = module->tcc_image;
    if (*out)
        return KILN_OK;
    if (mode == RTC_TCC)
        return outcome_report(&module->tcc_refusal);
    pthread_mutex_unlock(&module->lock);
    const kiln_status status = builder_wait(&rtc->builder, &module->native);
    pthread_mutex_lock(&module->lock);
    if (status != KILN_OK)
        return rtc_report_both(&module->tcc_refusal, status);
    *out = module->native_image;
    return KILN_OK;
}

/* Sets *used if it has read the layout from an image. */
static kiln_status reflect_locked(struct module *module, const struct kiln_record_ *records,
                                  const struct image **used)
{
    const struct image *image = NULL;
    if (!records)
        TRY(build_for_reflection(module, &image));
    if (module->reflected)
        return KILN_OK;
    TRY(layout_read(&module->layout, image ? image->records : records, module->source.name));
    *used = image;
    module->reflected = true;
    return KILN_OK;
}

kiln_status module_reflect(struct module *module, const struct kiln_record_ *embedded)
{
    if (module->reflected)
        return KILN_OK;
    const int mode = module->rtc->mode;
    struct image *stand_in = embedded || mode == RTC_OFF || mode == RTC_TCC
                                 ? NULL
                                 : store_load_stand_in(&module->rtc->store, &module->native.unit);
    pthread_mutex_lock(&module->lock);
    if (!module->reflected && !module->stand_in) {
        module->stand_in = stand_in;
        stand_in = NULL;
    }
    const struct image *image = NULL;
    const kiln_status status =
        module->reflected ? KILN_OK : reflect_locked(module, embedded, &image);
    pthread_mutex_unlock(&module->lock);
    image_destroy(stand_in);
    if (image)
        memory_cache_charge(&module->rtc->cache, &module->entry, image->bytes, image->mappings);
    return status;
}
