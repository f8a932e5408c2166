/* Shared objects by key, bounded in bytes and in mappings; the least recently obtained goes first.
 *
 * An entry goes in as an empty shell, which its users fill under a lock of its own. So threads
 * that ask for one key at once share one compile, and no compile holds up the cache. Eviction only
 * drops the cache's reference: code in use stays valid. */
#ifndef KILN_CACHE_MEMORY_CACHE_H
#define KILN_CACHE_MEMORY_CACHE_H

#include "base/refcount.h"
#include "cache/key.h"

#include <kiln.h>
#include <pthread.h>
#include <sys/queue.h>

/* Embedded in the cached object. Its maker sets `destroy` and `bytes`; the rest is the cache's. */
struct cache_entry {
    struct key key; /* first, so that an entry is its own search key */
    refcount owners;
    void (*destroy)(struct cache_entry *entry);
    size_t bytes, mappings;
    bool listed;
    TAILQ_ENTRY(cache_entry) by_age;
};

struct memory_cache {
    pthread_mutex_t lock; /* a leaf: entries are destroyed outside it */
    void *by_key;         /* a tsearch() tree */
    TAILQ_HEAD(cache_entries, cache_entry) by_age;
    size_t bytes, limit;
    size_t mappings; /* see base/mappings.h */
};

/* Returns a new shell, or null if memory ran out. Called under the cache's lock. */
typedef struct cache_entry *cache_entry_maker(void *context);

void memory_cache_init(struct memory_cache *cache, size_t limit);
void memory_cache_destroy(struct memory_cache *cache);

/* Finds or makes the entry for `key`, which the caller then owns a reference to. */
kiln_status memory_cache_obtain(struct memory_cache *cache, struct key key, cache_entry_maker *make,
                                void *context, struct cache_entry **out, bool *found);

/* Counts more against an entry that has been filled. */
void memory_cache_charge(struct memory_cache *cache, struct cache_entry *entry, size_t bytes,
                         size_t mappings);

/* A limit of 0 keeps nothing. */
void memory_cache_set_limit(struct memory_cache *cache, size_t limit);

size_t memory_cache_bytes(struct memory_cache *cache);

void cache_entry_release(struct cache_entry *entry);

#endif
