#include "tests/kernels/calls/site.h"

#include <stdlib.h>

static bool is_on_gpu(enum way way)
{
    const char *device = getenv("KILN_TEST_DEVICE");
    return device && strcmp(device, "cuda") == 0 && (way == CHECKED || way == NATIVE);
}

struct site *site_open(enum way way)
{
    const char *const *const options[] = {[TCC] = OPTIONS("rtc=tcc", "threads=3"),
                                          [CHECKED] = OPTIONS("rtc=tcc", "check=on"),
                                          [NATIVE] = OPTIONS("rtc=native", "threads=2"),
                                          [BUILT_IN] = OPTIONS("rtc=off", "threads=1")};
    struct site *site = calloc(1, sizeof *site);
    ck_assert_ptr_nonnull(site);
    test_share_cache();
    site->way = way;
    OK(is_on_gpu(way) ? kiln_device_open("cuda", NULL, &site->device)
                      : kiln_device_open("cpu", options[way], &site->device));
    OK(kiln_stream_create(site->device, &site->stream));
    return site;
}

void site_close(struct site *site)
{
    for (size_t i = 0; i < site->buffer_count; i++)
        OK(kiln_free(site->device, site->buffers[i]));
    kiln_stream_destroy(site->stream);
    kiln_device_close(site->device);
    free(site);
}

bool site_is_slow(const struct site *site)
{
    return site->way == CHECKED && !is_on_gpu(site->way);
}

kiln_span span_of(struct array array)
{
    const kiln_type_kind kind = type_is_real(array.type)     ? KILN_TYPE_REAL
                                : type_least(array.type) < 0 ? KILN_TYPE_SIGNED
                                                             : KILN_TYPE_UNSIGNED;
    return kiln_span_of(array.data, array.count, kind, type_size(array.type));
}

static kiln_span allocate(struct site *site, enum type type, int64_t count, int skip)
{
    void *start = NULL;
    ck_assert_uint_lt(site->buffer_count, COUNT_OF(site->buffers));
    OK(kiln_malloc(site->device, (size_t)(skip + count) * type_size(type), &start));
    site->buffers[site->buffer_count++] = start;
    return span_of((struct array){type, count, (char *)start + (size_t)skip * type_size(type)});
}

kiln_span site_input(struct site *site, struct array array, int skip)
{
    const kiln_span span = allocate(site, array.type, array.count, skip);
    OK(kiln_copy_to_device(site->stream, span.data, array.data, array_bytes(array)));
    OK(kiln_stream_sync(site->stream));
    return span;
}

kiln_span site_output(struct site *site, enum type type, int64_t count)
{
    const struct array rubbish = array_create(type, count);
    memset(rubbish.data, 0xa5, array_bytes(rubbish));
    return site_input(site, rubbish, 0);
}

struct array site_read(struct site *site, kiln_span span, enum type type)
{
    const struct array array =
        array_create(type, span.count * (int64_t)span.element_bytes / (int64_t)type_size(type));
    OK(kiln_copy_to_host(site->stream, array.data, span.data, array_bytes(array)));
    OK(kiln_stream_sync(site->stream));
    return array;
}

void site_expect(struct site *site, kiln_span span, struct array expected)
{
    const struct array actual = site_read(site, span, expected.type);
    const size_t size = type_size(expected.type);
    ck_assert_int_eq(actual.count, expected.count);
    for (size_t i = 0; i < (size_t)actual.count; i++)
        if (memcmp((char *)actual.data + i * size, (char *)expected.data + i * size, size) != 0)
            ck_abort_msg("way %d: element %zu of %lld %s is %Lg, not %Lg", site->way, i,
                         (long long)actual.count, type_name(actual.type),
                         array_get(actual, (int64_t)i), array_get(expected, (int64_t)i));
}
