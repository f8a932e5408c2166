#include "tests/kernels/rig.h"

#include <math.h>
#include <stdlib.h>

#define MARGIN 64
#define RUBBISH 0xa5
#define MAX_BUFFERS 12
#define MAX_KERNELS 6
#define MAX_PARAMS 4

/* KILN_TEST_DEVICE=cuda replaces both by that, and the tiers by `native`. */
static struct {
    const char *name, *threads;
} backends[] = {{"cpu", "threads=3"}, {"host", "threads=1"}};

static const struct {
    const char *option;
    kiln_tier tier;
} tiers[] = {
    {"rtc=tcc", KILN_TIER_TCC}, {"rtc=native", KILN_TIER_NATIVE}, {"rtc=off", KILN_TIER_AOT}};

static const int64_t grids[] = {0 /* Kiln's choice */, 1, 3, 1500};

#define ROUNDS_PER_TIER (COUNT_OF(backends) * COUNT_OF(grids))

struct site {
    kiln_device *device;
    kiln_stream *stream;
    kiln_program *program;
    struct {
        const char *name;
        kiln_kernel *kernel;
    } kernels[MAX_KERNELS];
};

struct rig {
    struct site sites[COUNT_OF(backends)];
    size_t first_round, next_round, end_round;
    size_t backend, tier, grid;
    kiln_param params[MAX_PARAMS];
    size_t param_count;
    struct {
        unsigned char *start; /* of the first margin */
        size_t bytes;
    } buffers[MAX_BUFFERS];
    size_t buffer_count;
};

int64_t size_at(int index, uint64_t *seed)
{
    static const int64_t edges[] = {0,    1,    15,   16,   17,   255,  257,
                                    1023, 1024, 2047, 2049, 8191, 8192, 8193};
    if (index < (int)COUNT_OF(edges))
        return edges[index];
    return index == SIZE_COUNT - 1 ? 150001 : (int64_t)(test_random(seed) % 40000);
}

static struct site *site_of(struct rig *rig)
{
    return &rig->sites[rig->backend];
}

static const char *describe(const struct rig *rig)
{
    return test_format("%s, %s, %lld blocks", backends[rig->backend].name, tiers[rig->tier].option,
                       (long long)grids[rig->grid]);
}

struct rig *rig_open(const char *program, const char *const *options)
{
    struct rig *rig = calloc(1, sizeof *rig);
    ck_assert_ptr_nonnull(rig);
    rig->end_round = (COUNT_OF(tiers) - (options != NULL)) * ROUNDS_PER_TIER;
    test_share_cache();
    const char *device = getenv("KILN_TEST_DEVICE");
    if (device && strcmp(device, "cuda") == 0) {
        backends[0].name = backends[1].name = device;
        rig->first_round = rig->next_round = ROUNDS_PER_TIER;
        rig->end_round = 2 * ROUNDS_PER_TIER;
    }
    for (size_t i = 0; i < COUNT_OF(backends); i++) {
        struct site *site = &rig->sites[i];
        OK(kiln_device_open(backends[i].name, OPTIONS(backends[i].threads), &site->device));
        OK(kiln_stream_create(site->device, &site->stream));
        OK(kiln_program_from_library(site->device, program, options, &site->program));
    }
    return rig;
}

static void drop_kernels(struct site *site)
{
    for (size_t i = 0; i < MAX_KERNELS; i++)
        kiln_kernel_destroy(site->kernels[i].kernel);
    memset(site->kernels, 0, sizeof site->kernels);
}

void rig_close(struct rig *rig)
{
    for (size_t i = 0; i < COUNT_OF(backends); i++) {
        drop_kernels(&rig->sites[i]);
        kiln_program_destroy(rig->sites[i].program);
        kiln_stream_destroy(rig->sites[i].stream);
        kiln_device_close(rig->sites[i].device);
    }
    free(rig);
}

const char *define_type(const char *name, enum type type)
{
    return test_format("define=%s=%s", name, type_name(type));
}

struct rig *rig_open_pair(const char *program, const struct pair *pairs, int index)
{
    const char *element = define_type("ELEMENT", pairs[index].element);
    const char *accumulator = define_type("ACCUMULATOR", pairs[index].accumulator);
    return rig_open(program, index == 0 ? NULL : OPTIONS(element, accumulator));
}

void rig_set_params(struct rig *rig, const kiln_param *params, size_t count)
{
    ck_assert_uint_le(count, MAX_PARAMS);
    memcpy(rig->params, params, count * sizeof *params);
    rig->param_count = count;
    for (size_t i = 0; i < COUNT_OF(backends); i++)
        drop_kernels(&rig->sites[i]);
}

static void download(struct rig *rig, void *dst, const void *src, size_t bytes)
{
    OK(kiln_copy_to_host(rig_stream(rig), dst, src, bytes));
    OK(kiln_stream_sync(rig_stream(rig)));
}

static void free_buffers(struct rig *rig)
{
    unsigned char intact[2 * MARGIN], margins[2 * MARGIN];
    memset(intact, RUBBISH, sizeof intact);
    for (size_t i = 0; i < rig->buffer_count; i++) {
        unsigned char *start = rig->buffers[i].start;
        download(rig, margins, start, MARGIN);
        download(rig, margins + MARGIN, start + MARGIN + rig->buffers[i].bytes, MARGIN);
        if (memcmp(margins, intact, sizeof intact) != 0)
            ck_abort_msg("%s: a write outside buffer %zu", describe(rig), i);
        OK(kiln_free(site_of(rig)->device, start));
    }
    rig->buffer_count = 0;
}

void rig_run_once(struct rig *rig)
{
    rig->first_round = rig->next_round = rig->end_round - ROUNDS_PER_TIER;
    rig->end_round = rig->first_round + 1;
}

bool rig_next(struct rig *rig)
{
    free_buffers(rig);
    if (rig->next_round == rig->end_round) {
        rig->next_round = rig->first_round;
        return false;
    }
    const size_t round = rig->next_round++;
    rig->grid = round % COUNT_OF(grids);
    rig->backend = round / COUNT_OF(grids) % COUNT_OF(backends);
    rig->tier = round / ROUNDS_PER_TIER;
    OK(kiln_device_set(site_of(rig)->device, tiers[rig->tier].option));
    return true;
}

static void *upload(struct rig *rig, const void *data, size_t bytes)
{
    ck_assert_uint_lt(rig->buffer_count, MAX_BUFFERS);
    const size_t total = MARGIN + bytes + MARGIN;
    void *start = NULL;
    OK(kiln_malloc(site_of(rig)->device, total, &start));
    rig->buffers[rig->buffer_count].start = start;
    rig->buffers[rig->buffer_count++].bytes = bytes;

    unsigned char *image = malloc(total);
    ck_assert_ptr_nonnull(image);
    memset(image, RUBBISH, total);
    if (data)
        memcpy(image + MARGIN, data, bytes);
    OK(kiln_copy_to_device(rig_stream(rig), start, image, total));
    OK(kiln_stream_sync(rig_stream(rig)));
    free(image);
    return (char *)start + MARGIN;
}

void *rig_input(struct rig *rig, struct array array)
{
    return upload(rig, array.data, array_bytes(array));
}

void *rig_output(struct rig *rig, enum type type, int64_t count)
{
    return upload(rig, NULL, (size_t)count * type_size(type));
}

kiln_stream *rig_stream(struct rig *rig)
{
    return site_of(rig)->stream;
}

kiln_kernel *rig_kernel(struct rig *rig, const char *name)
{
    struct site *site = site_of(rig);
    size_t i = 0;
    while (site->kernels[i].name && strcmp(site->kernels[i].name, name) != 0)
        ck_assert_uint_lt(++i, MAX_KERNELS);
    if (!site->kernels[i].name) {
        site->kernels[i].name = name;
        OK(kiln_specialize(site->program, name, rig->params, rig->param_count,
                           &site->kernels[i].kernel));
    }
    OK(kiln_kernel_wait(site->kernels[i].kernel));
    ck_assert_int_eq(kiln_kernel_tier(site->kernels[i].kernel), tiers[rig->tier].tier);
    return site->kernels[i].kernel;
}

kiln_grid rig_grid(struct rig *rig)
{
    return grids[rig->grid] ? kiln_grid_blocks(grids[rig->grid]) : kiln_grid_auto();
}

struct array rig_read(struct rig *rig, const void *buffer, enum type type, int64_t count)
{
    const struct array array = array_create(type, count);
    download(rig, array.data, buffer, array_bytes(array));
    return array;
}

void rig_expect(struct rig *rig, const void *buffer, struct array expected)
{
    const struct array actual = {expected.type, expected.count, malloc(array_bytes(expected) + 1)};
    ck_assert_ptr_nonnull(actual.data);
    download(rig, actual.data, buffer, array_bytes(actual));
    const bool same = memcmp(actual.data, expected.data, array_bytes(actual)) == 0;
    for (int64_t i = 0; i < expected.count && !same; i++) {
        const number a = array_get(actual, i), e = array_get(expected, i);
        if (isnan(e) ? !isnan(a) : a != e || !signbit(a) != !signbit(e))
            ck_abort_msg("%s: %s element %lld of %lld is %.20Lg, not %.20Lg", describe(rig),
                         type_name(expected.type), (long long)i, (long long)expected.count, a, e);
    }
    free(actual.data);
}

void rig_expect_raise(struct rig *rig, int64_t code, int64_t a, int64_t b, int64_t c)
{
    int64_t raised[4];
    FAILS(kiln_stream_sync(rig_stream(rig)), KILN_ERR_KERNEL, "");
    OK(kiln_last_raise(raised));
    ck_assert_int_eq(raised[0], code);
    ck_assert_int_eq(raised[1], a);
    ck_assert_int_eq(raised[2], b);
    ck_assert_int_eq(raised[3], c);
}
