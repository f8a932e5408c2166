#include "cache/memory_cache.h"

#include "base/error.h"
#include "base/mappings.h"

#include <search.h>
#include <string.h>

static int compare_keys(const void *left, const void *right)
{
    return memcmp(left, right, sizeof(struct key));
}

void memory_cache_init(struct memory_cache *cache, size_t limit)
{
    *cache = (struct memory_cache){.lock = PTHREAD_MUTEX_INITIALIZER, .limit = limit};
    TAILQ_INIT(&cache->by_age);
}

void memory_cache_destroy(struct memory_cache *cache)
{
    memory_cache_set_limit(cache, 0);
    pthread_mutex_destroy(&cache->lock);
}

void cache_entry_release(struct cache_entry *entry)
{
    if (entry && refcount_release(&entry->owners))
        entry->destroy(entry);
}

static void evict_and_unlock(struct memory_cache *cache)
{
    while (cache->bytes > cache->limit || mappings_exceed_share(cache->mappings)) {
        struct cache_entry *oldest = TAILQ_FIRST(&cache->by_age);
        TAILQ_REMOVE(&cache->by_age, oldest, by_age);
        tdelete(oldest, &cache->by_key, compare_keys);
        cache->bytes -= oldest->bytes;
        cache->mappings -= oldest->mappings;
        oldest->listed = false;
        pthread_mutex_unlock(&cache->lock);
        cache_entry_release(oldest);
        pthread_mutex_lock(&cache->lock);
    }
    pthread_mutex_unlock(&cache->lock);
}

/* An entry that the tree has no memory for still serves its caller. */
static void insert(struct memory_cache *cache, struct cache_entry *entry, struct key key)
{
    entry->key = key;
    entry->listed = tsearch(entry, &cache->by_key, compare_keys) != NULL;
    atomic_init(&entry->owners, entry->listed ? 1 : 0);
    if (entry->listed) {
        TAILQ_INSERT_TAIL(&cache->by_age, entry, by_age);
        cache->bytes += entry->bytes;
    }
}

kiln_status memory_cache_obtain(struct memory_cache *cache, struct key key, cache_entry_maker *make,
                                void *context, struct cache_entry **out, bool *found)
{
    pthread_mutex_lock(&cache->lock);
    struct cache_entry *const *node = tfind(&key, &cache->by_key, compare_keys);
    struct cache_entry *entry = node ? *node : make(context);
    if (node) {
        TAILQ_REMOVE(&cache->by_age, entry, by_age);
        TAILQ_INSERT_TAIL(&cache->by_age, entry, by_age);
    } else if (entry) {
        insert(cache, entry, key);
    }
    if (entry)
        refcount_retain(&entry->owners);
    *found = node != NULL;
    *out = entry;
    evict_and_unlock(cache);
    return entry ? KILN_OK : FAIL_NO_MEMORY();
}

void memory_cache_charge(struct memory_cache *cache, struct cache_entry *entry, size_t bytes,
                         size_t mappings)
{
    pthread_mutex_lock(&cache->lock);
    entry->bytes += bytes;
    entry->mappings += mappings;
    if (entry->listed) {
        cache->bytes += bytes;
        cache->mappings += mappings;
    }
    evict_and_unlock(cache);
}

void memory_cache_set_limit(struct memory_cache *cache, size_t limit)
{
    pthread_mutex_lock(&cache->lock);
    cache->limit = limit;
    evict_and_unlock(cache);
}

size_t memory_cache_bytes(struct memory_cache *cache)
{
    pthread_mutex_lock(&cache->lock);
    const size_t bytes = cache->bytes;
    pthread_mutex_unlock(&cache->lock);
    return bytes;
}
