/* Seeded random graphs of streams and events, against a model that knows no clocks: it keeps, for
 * each op, the set of all that come before it, and compares every pair byte by byte. */
#include "tests/check/site.h"

#include <stdlib.h>

enum { STREAMS = 4, EVENTS = 3, MAX_OPS = 64, GRAPHS = 1500, AREA_BYTES = 3 * 4096 };
enum space { DEVICE, CONSTANT, HOST };
enum way { READ, WRITE, ATOMIC };

struct access {
    enum space space;
    enum way way;
    int start, bytes, stride; /* a stride of 2 skips every other byte */
};

/* Sets of ops are bits. */
struct model {
    uint64_t random;
    struct access accesses[MAX_OPS][2];
    int count;
    uint64_t by_stream[STREAMS], by_event[EVENTS], by_host; /* what each comes after */
    uint64_t racy;                                          /* ops that race with an earlier one */
    uint64_t unreported[STREAMS], in_event[EVENTS], orphaned;
    kiln_stream *streams[STREAMS];
    kiln_event *events[EVENTS];
};

static const char source[] =
    "KILN_KERNEL(k, KILN_INOUT(char, p), KILN_VAL(int, at), KILN_VAL(int, n), KILN_VAL(int, "
    "step),\n"
    "            KILN_VAL(int, way))\n"
    "{ KILN_FOR(i, (n + step - 1) / step) {\n"
    "    if (way == 0 && (p ? p : KILN_CONSTANT(char))[at + i * step] == 99) kiln_fence();\n"
    "    if (way == 1) p[at + i * step] = 1;\n"
    "    if (way == 2) kiln_atomic_or((int *)(p + at) + i / 4, 0);\n"
    "} }";

static kiln_kernel *kernel;
static char *memory[3];
static int clean_syncs, racy_syncs;

static int pick(struct model *model, int count)
{
    return (int)(test_random(&model->random) % (uint64_t)count);
}

/* Mostly short, and near where two pages meet. */
static struct access pick_access(struct model *model, enum space space, enum way way, int bytes)
{
    const int start = 4096 * (1 + pick(model, 2)) - 24 + pick(model, 48);
    return (struct access){space, way, MIN(start, AREA_BYTES - bytes), bytes, 1};
}

static bool touches(const struct access *access, int at)
{
    return at >= access->start && at < access->start + access->bytes &&
           (at - access->start) % access->stride == 0;
}

static bool conflict(const struct access *a, const struct access *b)
{
    if (a->space != b->space || (a->way == b->way && a->way != WRITE))
        return false;
    for (int at = a->start; at < a->start + a->bytes; at++)
        if (touches(a, at) && touches(b, at))
            return true;
    return false;
}

static void add_op(struct model *model, int s, struct access first, struct access second)
{
    const int op = model->count++;
    const uint64_t before = model->by_stream[s] | model->by_host, bit = UINT64_C(1) << op;
    model->accesses[op][0] = first;
    model->accesses[op][1] = second;
    for (int other = 0; other < op; other++)
        for (int i = 0; i < 4 && !(before >> other & 1); i++)
            if (conflict(&model->accesses[op][i / 2], &model->accesses[other][i % 2]))
                model->racy |= bit;
    model->by_stream[s] = before | bit;
    model->unreported[s] |= model->racy & bit;
}

static char *address_of(struct access access)
{
    return memory[access.space] + access.start;
}

static void queue_launch(struct model *model, int s, int bytes)
{
    const enum way way = (enum way)pick(model, 3);
    struct access a = pick_access(model, (enum space)pick(model, 3), way, MIN(bytes, 40));
    if (a.space == CONSTANT)
        a.way = READ;
    if (a.way == ATOMIC)
        a.start &= ~3, a.bytes = (a.bytes + 3) & ~3;
    else
        a.stride = 1 + pick(model, 2);
    OK(KILN_LAUNCH(model->streams[s], kernel, kiln_grid_blocks(1 + pick(model, 3)), memory[a.space],
                   a.start, a.bytes, a.stride, (int)a.way));
    add_op(model, s, a, (struct access){.stride = 1});
}

static void queue_copy(struct model *model, int s, int bytes)
{
    static const char zeros[AREA_BYTES];
    kiln_stream *stream = model->streams[s];
    const struct access to = pick_access(model, (enum space)pick(model, 3), WRITE, bytes);
    struct access from = pick_access(model, to.space == HOST ? DEVICE : HOST, READ, bytes);
    const size_t size = (size_t)bytes;
    if (to.space == HOST) {
        OK(kiln_copy_to_host(stream, address_of(to), address_of(from), size));
    } else if (to.space == DEVICE && pick(model, 3) == 0) {
        OK(kiln_copy_to_device(stream, address_of(to), address_of(from), size));
    } else if (to.space == DEVICE && abs(to.start - from.start) >= bytes) {
        from.space = DEVICE;
        OK(kiln_copy_on_device(stream, address_of(to), address_of(from), size));
    } else {
        from.bytes = 0;
        OK(to.space == DEVICE ? kiln_zero(stream, address_of(to), size)
                              : kiln_write_constant(stream, (size_t)to.start, zeros, size));
    }
    add_op(model, s, to, from);
}

static void expect(kiln_status status, uint64_t racy, int seed)
{
    ck_assert_msg(status == (racy ? KILN_ERR_HAZARD : KILN_OK), "graph %d: %.1500s", seed,
                  status == KILN_OK ? "a race was missed" : kiln_last_error());
    if (racy)
        ck_assert_msg(!strstr(kiln_last_error(), "missing sync") &&
                          strncmp(kiln_last_error(), "race between streams", 20) == 0,
                      "graph %d: %.1500s", seed, kiln_last_error());
    *(racy ? &racy_syncs : &clean_syncs) += 1;
}

static void sync_device(struct model *model, int seed)
{
    uint64_t racy = model->orphaned;
    for (int s = 0; s < STREAMS; s++)
        racy |= model->unreported[s], model->unreported[s] = 0;
    expect(kiln_device_sync(device), racy, seed);
    model->orphaned = 0;
    model->by_host = (UINT64_C(1) << model->count) - 1;
}

static void take_step(struct model *model, int seed)
{
    const int s = pick(model, STREAMS), e = pick(model, EVENTS), choice = pick(model, 40);
    const int bytes = pick(model, 30) == 0 ? 4096 + pick(model, 100) : 1 + pick(model, 12);
    if (choice < 8) {
        queue_launch(model, s, bytes);
    } else if (choice < 16) {
        queue_copy(model, s, bytes);
    } else if (choice < 24) {
        OK(kiln_event_record(model->events[e], model->streams[s]));
        model->by_event[e] = model->by_stream[s];
        model->in_event[e] = model->unreported[s];
    } else if (choice < 33) {
        OK(kiln_stream_wait(model->streams[s], &model->events[e], 1));
        model->by_stream[s] |= model->by_event[e];
        model->unreported[s] |= model->in_event[e];
    } else if (choice < 36) {
        expect(kiln_stream_sync(model->streams[s]), model->unreported[s], seed);
        model->by_host |= model->by_stream[s];
        model->unreported[s] = 0;
    } else if (choice < 38) {
        expect(kiln_event_sync(model->events[e]), model->in_event[e], seed);
        model->by_host |= model->by_event[e];
    } else if (choice < 39) {
        kiln_stream_destroy(model->streams[s]);
        OK(kiln_stream_create(device, &model->streams[s]));
        model->orphaned |= model->unreported[s];
        model->by_stream[s] = model->unreported[s] = 0;
    } else {
        sync_device(model, seed);
    }
}

static void run_graph(int seed)
{
    struct model model = {.random = (uint64_t)seed};
    for (int s = 0; s < STREAMS; s++)
        OK(kiln_stream_create(device, &model.streams[s]));
    for (int e = 0; e < EVENTS; e++)
        OK(kiln_event_create(device, &model.events[e]));
    for (int steps = 10 + pick(&model, 90); steps > 0 && model.count < MAX_OPS - 1; steps--)
        take_step(&model, seed);
    sync_device(&model, seed);
    for (int s = 0; s < STREAMS; s++)
        kiln_stream_destroy(model.streams[s]);
    for (int e = 0; e < EVENTS; e++)
        kiln_event_destroy(model.events[e]);
}

START_TEST(each_sync_reports_a_race_exactly_when_the_model_has_one)
{
    static _Alignas(4096) char host[AREA_BYTES];
    site_open("cpu", NULL);
    kernel = site_kernel(source);
    OK(kiln_malloc(device, AREA_BYTES, (void **)&memory[DEVICE]));
    OK(kiln_zero(one, memory[DEVICE], AREA_BYTES));
    OK(kiln_stream_sync(one));
    OK(kiln_host_register(device, memory[HOST] = host, sizeof host));
    for (int seed = 0; seed < GRAPHS; seed++)
        run_graph(seed);
    ck_assert_int_gt(racy_syncs, GRAPHS / 2);
    ck_assert_int_gt(clean_syncs, GRAPHS / 2);
    OK(kiln_free(device, memory[DEVICE]));
    site_close();
}
END_TEST

TEST_GROUP(random_graphs)
{
    tcase_add_test(group, each_sync_reports_a_race_exactly_when_the_model_has_one);
}
