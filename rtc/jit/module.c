#include "rtc/jit/module.h"

#include "base/clock.h"
#include "base/common.h"
#include "rtc/compilers/cc/inputs.h"

#include <stdlib.h>

struct request {
    struct rtc *rtc;
    struct source *source;
    struct stored_source stored;
};

void module_drop_reading(struct module *module)
{
    lang_free_reading(atomic_exchange(&module->reading, NULL));
}

static void destroy(struct cache_entry *entry)
{
    struct module *module = CONTAINER_OF(entry, struct module, entry);
    module_drop_reading(module);
    declarations_free(&module->declarations);
    outcome_clear(&module->tcc_refusal);
    source_free(&module->source);
    pthread_mutex_destroy(&module->lock);
    free(module);
}

static struct cache_entry *make(void *context)
{
    const struct request *request = context;
    struct module *module = malloc(sizeof *module);
    if (!module)
        return NULL;
    *module = (struct module){
        .entry = {.destroy = destroy, .bytes = sizeof *module + request->source->snapshot.bytes},
        .rtc = request->rtc,
        .source = *request->source,
        .stored = request->stored,
        .lock = PTHREAD_MUTEX_INITIALIZER,
    };
    *request->source = (struct source){0};
    return &module->entry;
}

static bool is_storable(const struct rtc *rtc, const struct source *source)
{
    struct string_list headers = {0};
    bool storable = !source_mentions(source, ".incbin");
    for (size_t i = 0; i < source->snapshot.inclusion_count && storable; i++)
        if (!source->snapshot.inclusions[i]->found)
            storable =
                string_list_add(&headers, source->snapshot.inclusions[i]->name + 1) == KILN_OK;
    storable = storable && !cc_reads_other_files(&rtc->cc, &source->options.cflags, &headers);
    string_list_free(&headers);
    return storable;
}

kiln_status module_obtain(struct rtc *rtc, struct source *source, struct module **out)
{
    source->options.checked = rtc->target.checked;
    const bool storable = is_storable(rtc, source);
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

static kiln_status declare(struct module *module)
{
    const struct rtc *rtc = module->rtc;
    const struct lang_source source = source_for_lang(&module->source);
    const int64_t started = clock_now();
    struct job *reading = NULL;
    outcome_clear(&module->tcc_refusal);
    const kiln_status status =
        lang_declare(&source, rtc->target.processor == PROCESSOR_GPU ? TIER_GPU : TIER_TCC,
                     &module->declarations, &module->tcc_refusal, &reading);
    lang_free_reading(atomic_exchange(&module->reading, reading));
    unit_trace(&(struct unit){.source = &module->source, .kernel = "(declarations)"}, rtc->log,
               "read", started, 0);
    module->is_declared = status == KILN_OK;
    return status;
}

kiln_status module_declare(struct module *module)
{
    if (module->is_declared)
        return KILN_OK;
    pthread_mutex_lock(&module->lock);
    const bool is_first = !module->is_declared;
    const kiln_status status = is_first ? declare(module) : KILN_OK;
    pthread_mutex_unlock(&module->lock);
    if (is_first && status == KILN_OK)
        memory_cache_charge(&module->rtc->cache, &module->entry, module->declarations.memory.bytes,
                            0);
    return status;
}
