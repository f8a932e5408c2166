/* soak OPERATIONS [SEED]: eight host threads share one device, and do random things to it.
 *
 * Each thread's kernels fold values into one cell of device memory, and a serial model says what
 * the cell must hold. Between rounds all threads rest, and what the process holds is measured. */
#include "base/common.h"
#include "tests/support/test.h"
#include "tests/support/usage.h"

#include <err.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#define THREADS 8
#define ROUNDS 10
#define KERNELS 4   /* that a thread holds */
#define VARIANTS 24 /* more than either cache has room for */

/* Shorter runs end before the caches, the heap and the queues have filled. */
#define OPERATIONS_TO_LEVEL_OFF 500000
/* How far a later round may pass the peak of the first half. A leak of 64 bytes an operation, or of
 * a mapping in 2,500, goes further. */
#define SPARE_BYTES (16 << 20)
#define SPARE_MAPPINGS 100
#define SPARE_DESCRIPTORS 8 /* of builds that happen to run */

extern const kiln_embedded soak_fold;

static kiln_device *device;
static long operations_a_turn;

static struct actor {
    pthread_t thread;
    uint64_t seed, model, *cell;
    kiln_stream *stream;
    kiln_kernel *kernels[KERNELS];
    uint64_t factors[KERNELS];
    long checks, tiers[KILN_TIER_NATIVE + 1];
} actors[THREADS];

#define MUST(call)                                                                                 \
    if ((call) != KILN_OK)                                                                         \
    errx(EXIT_FAILURE, "line %d: %s", __LINE__, kiln_last_error())

static size_t pick(struct actor *actor, size_t count)
{
    return test_random(&actor->seed) % count;
}

static void make_kernel(struct actor *actor, size_t slot)
{
    kiln_program *program = NULL;
    actor->factors[slot] = 3 + 2 * pick(actor, VARIANTS);
    const kiln_param factor = kiln_param_uint("factor", actor->factors[slot]);
    kiln_kernel_destroy(actor->kernels[slot]);
    MUST(kiln_program_from_embedded(device, &soak_fold, NULL, &program));
    MUST(kiln_specialize(program, "fold", &factor, 1, &actor->kernels[slot]));
    kiln_program_destroy(program);
}

static void replace_kernel(struct actor *actor)
{
    make_kernel(actor, pick(actor, KERNELS));
}

static void launch(struct actor *actor)
{
    const size_t slot = pick(actor, KERNELS);
    const uint64_t value = test_random(&actor->seed);
    const kiln_grid grid = kiln_grid_blocks(1 + (int64_t)pick(actor, 16));
    MUST(KILN_LAUNCH(actor->stream, actor->kernels[slot], grid, actor->cell, value));
    actor->model = actor->model * actor->factors[slot] + value;
    actor->tiers[kiln_kernel_tier(actor->kernels[slot])]++;
}

static void check(struct actor *actor)
{
    uint64_t value = 0;
    MUST(kiln_copy_to_host(actor->stream, &value, actor->cell, sizeof value));
    MUST(pick(actor, 16) ? kiln_stream_sync(actor->stream) : kiln_device_sync(device));
    if (value != actor->model)
        errx(EXIT_FAILURE, "a cell holds %" PRIx64 ", not %" PRIx64, value, actor->model);
    actor->checks++;
}

/* The old buffer, stream or event goes while queued work still uses it. */
static void move_cell(struct actor *actor)
{
    void *cell = NULL;
    MUST(kiln_malloc(device, sizeof *actor->cell << pick(actor, 20), &cell));
    MUST(actor->cell ? kiln_copy_on_device(actor->stream, cell, actor->cell, sizeof *actor->cell)
                     : kiln_zero(actor->stream, cell, sizeof *actor->cell));
    MUST(kiln_free(device, actor->cell));
    actor->cell = cell;
}

static void move_stream(struct actor *actor)
{
    kiln_event *event = NULL;
    MUST(kiln_event_create(device, &event));
    MUST(kiln_event_record(event, actor->stream));
    kiln_stream_destroy(actor->stream);
    MUST(kiln_stream_create(device, &actor->stream));
    MUST(kiln_stream_wait(actor->stream, &event, 1));
    kiln_event_destroy(event);
}

static void change_option(struct actor *actor)
{
    static const char *const options[] = {"rtc=auto",
                                          "rtc=auto",
                                          "rtc=tcc",
                                          "rtc=off",
                                          "bake=on",
                                          "bake=on",
                                          "bake=off",
                                          "memory_cache_size=0",
                                          "memory_cache_size=512K"};
    MUST(kiln_device_set(device, options[pick(actor, COUNT_OF(options))]));
}

static void await_native(struct actor *actor)
{
    MUST(kiln_kernel_wait(actor->kernels[pick(actor, KERNELS)]));
}

static void insist_on_native(struct actor *actor)
{
    MUST(kiln_device_set(device, "rtc=native"));
    launch(actor);
    MUST(kiln_device_set(device, "rtc=auto"));
}

static void list_kernels(struct actor *actor)
{
    char *list = NULL;
    (void)actor;
    MUST(kiln_device_list_cache(device, &list));
    free(list);
}

static const struct operation {
    void (*run)(struct actor *actor);
    size_t weight; /* of 10,000 */
} operations[] = {{launch, 7000},     {check, 800},          {move_cell, 800},
                  {move_stream, 700}, {replace_kernel, 500}, {change_option, 170},
                  {list_kernels, 10}, {await_native, 18},    {insist_on_native, 2}};

static void *take_turn(void *context)
{
    struct actor *actor = context;
    MUST(kiln_stream_create(device, &actor->stream));
    move_cell(actor);
    for (size_t slot = 0; slot < KERNELS; slot++)
        make_kernel(actor, slot);
    for (long i = 0; i < operations_a_turn; i++) {
        const struct operation *operation = operations;
        for (size_t lot = pick(actor, 10000); lot >= operation->weight; operation++)
            lot -= operation->weight;
        operation->run(actor);
    }
    check(actor);
    kiln_stream_destroy(actor->stream);
    for (size_t slot = 0; slot < KERNELS; slot++) {
        kiln_kernel_destroy(actor->kernels[slot]);
        actor->kernels[slot] = NULL;
    }
    return NULL;
}

static struct usage run_round(void)
{
    for (int i = 0; i < THREADS; i++)
        if (pthread_create(&actors[i].thread, NULL, take_turn, &actors[i]) != 0)
            errx(EXIT_FAILURE, "cannot start a thread");
    for (int i = 0; i < THREADS; i++)
        pthread_join(actors[i].thread, NULL);
    MUST(kiln_device_set(device, "memory_cache_size=0"));
    return usage_now();
}

static void report(void)
{
    struct actor all = {0};
    for (const struct actor *actor = actors; actor < actors + THREADS; actor++) {
        all.checks += actor->checks;
        for (size_t tier = 0; tier < COUNT_OF(all.tiers); tier++)
            all.tiers[tier] += actor->tiers[tier];
    }
    printf("%ld results were right; launches: %ld aot, %ld tcc, %ld native\n", all.checks,
           all.tiers[KILN_TIER_AOT], all.tiers[KILN_TIER_TCC], all.tiers[KILN_TIER_NATIVE]);
    static const char *const names[] = {"compiles.tcc", "compiles.native", "cache.memory.hits",
                                        "cache.disk.hits"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        int64_t value = 0;
        MUST(kiln_device_stat(device, names[i], &value));
        printf("%s: %" PRId64 "\n", names[i], value);
    }
}

int main(int argc, char **argv)
{
    const long total = argc > 1 ? strtol(argv[1], NULL, 10) : 0;
    operations_a_turn = total / THREADS / ROUNDS;
    char folder[] = "soak-XXXXXX";
    if (operations_a_turn <= 0 || argc > 3)
        errx(2, "usage: soak OPERATIONS [SEED]");
    if (!mkdtemp(folder))
        err(EXIT_FAILURE, "%s", folder);
    for (int i = 0; i < THREADS; i++)
        actors[i].seed = (argc > 2 ? strtoull(argv[2], NULL, 10) : 0) * THREADS + (unsigned)i;
    MUST(kiln_device_open(
        NULL, OPTIONS("threads=4", "cache_size=640K", test_format("cache_dir=%s", folder)),
        &device));

    struct usage peak = {0};
    bool grew = false;
    puts("round  resident KiB  descriptors  mappings");
    for (int round = 1; round <= ROUNDS; round++) {
        const struct usage now = run_round();
        printf("%5d  %12ld  %11ld  %8ld\n", round, now.resident_bytes / 1024, now.descriptors,
               now.mappings);
        fflush(stdout);
        if (round <= ROUNDS / 2) {
            peak.resident_bytes = MAX(peak.resident_bytes, now.resident_bytes);
            peak.descriptors = MAX(peak.descriptors, now.descriptors);
            peak.mappings = MAX(peak.mappings, now.mappings);
        }
        grew |= now.resident_bytes > peak.resident_bytes + SPARE_BYTES ||
                now.descriptors > peak.descriptors + SPARE_DESCRIPTORS ||
                now.mappings > peak.mappings + SPARE_MAPPINGS;
    }
    report();
    kiln_device_close(device);
    test_remove(folder);
    if (grew && total >= OPERATIONS_TO_LEVEL_OFF)
        errx(EXIT_FAILURE, "the process grew in the second half");
    return EXIT_SUCCESS;
}
