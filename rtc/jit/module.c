#include "rtc/jit/module.h"

#include "base/clock.h"
#include "base/common.h"
#include "lang/names.h"
#include "rtc/compilers/cc/inputs.h"
#include "rtc/jit/installed.h"
#include "rtc/jit/values.h"

#include <stdlib.h>

struct request {
    struct rtc *rtc;
    struct source *source;
    struct stored_source stored;
};

/* A CUDA kernel, with some of its arguments for parameters. */
struct instance {
    struct instance *next;
    struct declarations read; /* unless an earlier one has read the kernel */
    kiln_declarations declarations;
    kiln_field baked[];
};

void module_drop_reading(struct module *module)
{
    lang_free_reading(atomic_exchange(&module->reading, NULL));
}

static void destroy(struct cache_entry *entry)
{
    struct module *module = CONTAINER_OF(entry, struct module, entry);
    module_drop_reading(module);
    for (struct instance *instance = module->instances, *next; instance; instance = next) {
        next = instance->next;
        declarations_free(&instance->read);
        free(instance);
    }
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

/* Debian's folders for one architecture. */
#ifdef __aarch64__
#define MULTIARCH "aarch64-linux-gnu"
#else
#define MULTIARCH "x86_64-linux-gnu"
#endif

/* False if they cannot be read. CUDA source never goes to a compiler as it was written. */
static bool watch_installed(const struct rtc *rtc, const struct source *source, struct key *out)
{
    static char own_headers[] = "/usr/include/" MULTIARCH, own_archives[] = "/usr/lib/" MULTIARCH;
    static char headers[][20] = {"/usr/local/include", "/usr/include"},
                archives[][20] = {"/usr/lib", "/usr/lib64", "/usr/local/lib", "/usr/local/lib64"};
    if (source_is_cuda(source) || rtc->target.processor != PROCESSOR_CPU)
        return true;
    const struct error_state earlier = error_set_aside();
    const kiln_status status = installed_headers_hash(
        &source->snapshot, (char *const[]){headers[0], own_headers, headers[1], NULL}, out);
    error_restore(earlier);
    installed_archives_add(
        &source->options.cflags,
        (char *const[]){own_archives, archives[0], archives[1], archives[2], archives[3], NULL},
        out);
    return status == KILN_OK;
}

kiln_status module_obtain(struct rtc *rtc, struct source *source, struct module **out)
{
    source->options.checked = rtc->target.checked;
    struct key installed = {0};
    const bool storable = is_storable(rtc, source) && watch_installed(rtc, source, &installed);
    struct request request = {rtc, source, {source_code_key(source), installed, storable}};
    /* Files outside the snapshot may have changed since the last such program, so it shares
     * nothing. */
    static atomic_uint_least64_t unshared;
    struct key key = source_key(source);
    key_add(&key, &installed, sizeof installed);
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

static enum tier tier_of(const struct rtc *rtc)
{
    return rtc->target.processor == PROCESSOR_GPU ? TIER_GPU : TIER_TCC;
}

static kiln_status declare(struct module *module)
{
    const struct rtc *rtc = module->rtc;
    const struct lang_source source = source_for_lang(&module->source);
    const int64_t started = clock_now();
    struct job *reading = NULL;
    outcome_clear(&module->tcc_refusal);
    const kiln_status status =
        lang_declare(&source, tier_of(rtc), &module->declarations, &module->tcc_refusal, &reading);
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

/* ---- CUDA's kernels ---- */

static kiln_status read_kernel(struct module *module, const char *name, struct declarations *out)
{
    const struct lang_source source = source_for_lang(&module->source);
    struct job *reading = atomic_exchange(&module->reading, NULL);
    const kiln_status status =
        lang_declare_kernel(&source, tier_of(module->rtc), name, out, &reading);
    lang_free_reading(atomic_exchange(&module->reading, reading));
    return status;
}

static bool has_those(const kiln_field_list *list, const kiln_field *fields, size_t count)
{
    bool has = list->count == count;
    for (size_t i = 0; has && i < count; i++)
        has = list->fields[i].offset == fields[i].offset;
    return has;
}

/* Under the lock. It takes `read` over if it needs it. */
static kiln_status obtain_instance(struct module *module, const char *name,
                                   const kiln_param *params, size_t count,
                                   struct declarations *read, const struct instance **out)
{
    static const char zeros[LAYOUT_MAX_ARGUMENT_BYTES];
    const kiln_signature *kernel = NULL;
    for (*out = module->instances; *out && !kernel; *out = (*out)->next)
        kernel = strcmp((*out)->declarations.kernels->name, name) == 0
                     ? (*out)->declarations.kernels
                     : NULL;
    if (!kernel)
        TRY(read_kernel(module, name, read));
    kernel = kernel ? kernel : read->all.kernels;
    kiln_field baked[LAYOUT_MAX_PARAMETERS];
    TRY(values_choose_arguments(kernel, params, count, baked));
    for (*out = module->instances; *out; *out = (*out)->next)
        if ((*out)->declarations.kernels == kernel &&
            has_those(&(*out)->declarations.params, baked, count))
            return KILN_OK;
    struct instance *instance = malloc(sizeof *instance + count * sizeof *baked);
    if (!instance)
        return FAIL_NO_MEMORY();
    *instance = (struct instance){
        .next = module->instances, .read = *read, .declarations = module->declarations.all};
    *read = (struct declarations){0};
    instance->declarations.kernels = kernel;
    instance->declarations.kernel_count = 1;
    instance->declarations.params =
        (kiln_field_list){memcpy(instance->baked, baked, count * sizeof *baked), count,
                          count > 0 ? kernel->arguments.bytes : 0};
    instance->declarations.defaults = zeros;
    *out = module->instances = instance;
    return KILN_OK;
}

kiln_status module_find_kernel(struct module *module, const char *name, const kiln_param *params,
                               size_t count, const kiln_declarations **declarations,
                               const kiln_signature **kernel)
{
    *declarations = &module->declarations.all;
    if (!module->declarations.all.is_cuda)
        return declarations_find_kernel(*declarations, name, module->source.name, kernel);
    struct text tidy = {0};
    struct declarations read = {0};
    const struct instance *instance = NULL;
    name_tidy(name, &tidy);
    TRY(text_check(&tidy));
    pthread_mutex_lock(&module->lock);
    const kiln_status status =
        obtain_instance(module, text_string(&tidy), params, count, &read, &instance);
    pthread_mutex_unlock(&module->lock);
    text_free(&tidy);
    declarations_free(&read);
    TRY(status);
    *declarations = &instance->declarations;
    *kernel = instance->declarations.kernels;
    return KILN_OK;
}
