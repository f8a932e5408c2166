#include "base/pages.h"
#include "tests/support/test.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

static atomic_bool written; /* relaxed, so that it orders nothing else */

static void *write_byte(void *byte)
{
    *(char *)byte = 1;
    atomic_store_explicit(&written, true, memory_order_relaxed);
    return NULL;
}

/* The page is mapped again as the loader would do it, unseen by ThreadSanitizer. */
START_TEST(a_mapping_that_ends_inside_a_page_leaves_no_trace)
{
    const size_t page = (size_t)getpagesize(), last = 99;
    char *start = pages_map(page + last + 1, 0);
    ck_assert_ptr_nonnull(start);
    pthread_t thread;
    ck_assert_int_eq(pthread_create(&thread, NULL, write_byte, start + page + last), 0);
    while (!atomic_load_explicit(&written, memory_order_relaxed))
        sched_yield();

    pages_unmap(start, page + last + 1);
    const long mapped = syscall(SYS_mmap, start + page, page, PROT_READ,
                                MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0);
    ck_assert_int_eq(mapped, (long)(start + page));
    ck_assert_int_eq(start[page + last], 0);
    pthread_join(thread, NULL);
}
END_TEST

TEST_GROUP(pages)
{
    tcase_add_test(group, a_mapping_that_ends_inside_a_page_leaves_no_trace);
}
