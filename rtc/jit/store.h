/* Native builds in the disk cache: their keys, what is stored with them, and which may be loaded.
 *
 * No fault here fails a launch. Only a device's first fault in storing is a warning. */
#ifndef KILN_RTC_JIT_STORE_H
#define KILN_RTC_JIT_STORE_H

#include "base/log.h"
#include "cache/claim.h"
#include "cache/disk_cache.h"
#include "rtc/jit/unit.h"

struct store {
    struct disk_cache disk;
    struct outcome absence; /* why `disk` is not used */
    bool wanted;            /* cache_dir is not "off" */
    const struct log *log;
    atomic_bool miss_is_error, warned;

    pthread_mutex_t lock; /* a leaf */
    struct outcome last_fault;
    int64_t noting_since;
    size_t misses_noted; /* since then */
};

/* A source as the disk cache sees it. */
struct stored_source {
    struct key key;
    struct key installed; /* see rtc/jit/installed.h */
    bool storable; /* no file outside its snapshot can change its code, system headers aside */
};

/* It creates nothing on disk. Call store_destroy() even if this fails. */
kiln_status store_init(struct store *store, const char *cache_dir, uint64_t cache_size,
                       const struct log *log);
void store_destroy(struct store *store);

/* Sets the unit's `id` and `storable`. */
void store_identify(struct stored_source source, struct unit *unit);

/* Loads a private copy of the unit's build, or leaves *out null. That is an error only under
 * cache_miss=error, for a caller who `may_build` it; one who may not takes any compiler's. */
kiln_status store_load(struct store *store, const struct unit *unit, bool may_build,
                       struct image **out);

/* Records a miss. True if the unit has now been missed so often that it should be built even for a
 * short job, which the caller says whether it `may_build`. */
bool store_count_miss(struct store *store, const struct unit *unit, bool may_build);

/* Opens the claim that keeps other processes from building the unit too. */
void store_open_claim(const struct store *store, const struct unit *unit, struct claim *claim);

/* Stores what a compilation has made. */
void store_save(struct store *store, const struct unit *unit,
                const struct compilation *compilation);

/* Whether the unit's build is on disk now, or why it is not. */
kiln_status store_confirm(struct store *store, const struct unit *unit);

#endif
