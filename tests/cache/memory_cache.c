#include "cache/memory_cache.h"
#include "tests/support/test.h"

#include <stdlib.h>

static int alive;

static void destroy(struct cache_entry *entry)
{
    alive--;
    free(entry);
}

static struct cache_entry *make(void *context)
{
    (void)context;
    struct cache_entry *entry = calloc(1, sizeof *entry);
    ck_assert_ptr_nonnull(entry);
    entry->destroy = destroy;
    entry->bytes = 10;
    alive++;
    return entry;
}

static struct cache_entry *obtain(struct memory_cache *cache, const char *name, bool expected)
{
    struct key key = {0};
    key_add_string(&key, name);
    struct cache_entry *entry = NULL;
    bool found = !expected;
    OK(memory_cache_obtain(cache, key, make, NULL, &entry, &found));
    ck_assert_msg(found == expected, "%s was %sfound", name, found ? "" : "not ");
    return entry;
}

START_TEST(the_least_recently_used_entry_goes_first)
{
    struct memory_cache cache;
    memory_cache_init(&cache, 30);
    cache_entry_release(obtain(&cache, "a", false));
    cache_entry_release(obtain(&cache, "b", false));
    cache_entry_release(obtain(&cache, "c", false));
    cache_entry_release(obtain(&cache, "a", true));
    cache_entry_release(obtain(&cache, "d", false));
    ck_assert_int_eq(alive, 3);
    cache_entry_release(obtain(&cache, "a", true));
    cache_entry_release(obtain(&cache, "c", true));
    cache_entry_release(obtain(&cache, "b", false));
    memory_cache_destroy(&cache);
    ck_assert_int_eq(alive, 0);
}
END_TEST

START_TEST(an_evicted_entry_lives_until_its_last_user_is_done)
{
    struct memory_cache cache;
    memory_cache_init(&cache, 30);
    struct cache_entry *entry = obtain(&cache, "a", false);
    memory_cache_charge(&cache, entry, 25, 0);
    ck_assert_uint_eq(memory_cache_bytes(&cache), 0);
    memory_cache_charge(&cache, entry, 5, 0);
    ck_assert_uint_eq(memory_cache_bytes(&cache), 0);
    ck_assert_int_eq(alive, 1);
    cache_entry_release(entry);
    ck_assert_int_eq(alive, 0);
    memory_cache_destroy(&cache);
}
END_TEST

START_TEST(a_key_depends_on_where_its_parts_divide)
{
    struct key left = {0};
    struct key right = {0};
    key_add_string(&left, "ab");
    key_add_string(&left, "c");
    key_add_string(&right, "a");
    key_add_string(&right, "bc");
    ck_assert(left.low != right.low && left.high != right.high);
}
END_TEST

TEST_GROUP(memory_cache)
{
    tcase_add_test(group, the_least_recently_used_entry_goes_first);
    tcase_add_test(group, an_evicted_entry_lives_until_its_last_user_is_done);
    tcase_add_test(group, a_key_depends_on_where_its_parts_divide);
}
