/* One kernel with one set of baked values, on each tier. See rtc/jit/rtc.h. */
#ifndef KILN_RTC_JIT_VARIANT_H
#define KILN_RTC_JIT_VARIANT_H

#include "rtc/jit/module.h"

struct variant {
    struct cache_entry entry;
    struct module *module;
    const kiln_signature *kernel;

    /* Null until the tier is ready. Released after the code is in place, and never changed again.
     */
    _Atomic(kiln_entry_ *) tcc_entry, native_entry;
    _Atomic(struct image *) native_image; /* likewise; a GPU's has no entry point */
    atomic_bool proven;                   /* the native build has run */

    struct live_row *row; /* may be null */

    pthread_mutex_t lock; /* round a compile in this process */
    atomic_bool looked_on_disk;
    struct outcome tcc_refusal;
    struct image *tcc_image;
    struct build native;
    unsigned char values[];
};

/* `declarations` and `kernel` are from module_find_kernel(), and `values` those parameters', or
 * null to bake nothing. It compiles nothing. */
kiln_status variant_obtain(struct module *module, const kiln_declarations *declarations,
                           const kiln_signature *kernel, const void *values, block_shape shape,
                           int32_t min_blocks, struct variant **out);
void variant_release(struct variant *variant);

/* Loads the native build if it is on disk. It looks once, unless a miss is an error, as
 * under rtc=off. */
kiln_status variant_look_on_disk(struct variant *variant);
bool variant_has_native(const struct variant *variant);

/* Makes a tier ready, or says why it cannot be. */
kiln_status variant_need_tcc(struct variant *variant);
kiln_status variant_need_native(struct variant *variant);

/* The native entry point, or null, for a caller that will run it. */
static inline kiln_entry_ *variant_use_native(struct variant *variant)
{
    kiln_entry_ *entry = atomic_load_explicit(&variant->native_entry, memory_order_acquire);
    if (entry && !atomic_load_explicit(&variant->proven, memory_order_relaxed)) {
        variant->proven = true;
        variant->module->unproven = 0;
    }
    return entry;
}

#endif
