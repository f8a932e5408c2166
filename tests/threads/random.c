/* Random kernels must give the bits that they give as fibers. Each batch runs on libtcc, and on one
 * other tier in turn. KILN_TEST_SEEDS=FIRST,COUNT runs that many batches in place of the usual few.
 */
#include "base/common.h"
#include "tests/threads/invent.h"
#include "tests/threads/tiers.h"

enum { KERNELS = 4, BATCHES = TIER_COUNT };

struct launch {
    int blocks, threads, n;
    const char *kernel; /* its text */
};

static const char oracle[] =
    "static struct kiln_block_ block; static u32 in[%1$d], *own, *items; static int n;\n"
    "static void (*kernel)(kiln_context, const u32 *, u32 *, u32 *, int);\n"
    "static void body(void) { kernel(&block, in, own, items, n); }\n"
    "static void run(__typeof__(kernel) which, int blocks, int threads, int count) {\n"
    "    const int words = %2$d * blocks * threads;\n"
    "    kernel = which, n = count, own = calloc(words + n, 4), items = own + words;\n"
    "    block = (struct kiln_block_){0, blocks, (uint64_t)INT64_MAX / blocks + 1};\n"
    "    for (; block.kiln_id < blocks; block.kiln_id++) fibers_run_block(threads, body);\n"
    "    fwrite(own, 4, words + n, stdout); }\n"
    "int main(void) { fread(in, 4, %1$d, fopen(\"in\", \"r\")); freopen(\"expected\", \"w\", "
    "stdout);\n";

static const uint32_t *predict(const char *source, const struct launch *launches,
                               const uint32_t *in)
{
    struct text text = {0};
    text_format(&text, "#include \"tests/threads/fibers.h\"\n%s", source);
    text_format(&text, oracle, IN_WORDS, OWN_WORDS);
    for (int k = 0; k < KERNELS; k++)
        text_format(&text, "run(kiln_body_k%d, %d, %d, %d);\n", k, launches[k].blocks,
                    launches[k].threads, launches[k].n);
    text_add(&text, "}\n");
    test_write("oracle.c", text.data);
    test_write_bytes("in", in, IN_WORDS * sizeof *in);
    text_free(&text);
    const struct test_run build =
        RUN("cc", "-w", "-fwrapv", "-ffp-contract=off", "-U_FORTIFY_SOURCE", "-I",
            test_source_path("."), "-I", test_source_path("include"), "oracle.c", "-o", "oracle",
            "-lm");
    ck_assert_msg(build.status == 0, "%.2000s", build.err);
    ck_assert_int_eq(RUN("./oracle").status, 0);
    return (const uint32_t *)test_read("expected", NULL);
}

static void compare(const struct trial *trial, const struct launch *launch, const char *name,
                    const uint32_t *actual, const uint32_t *expected, int count)
{
    const int all = launch->blocks * launch->threads;
    for (int i = 0; i < count; i++)
        if (actual[i] != expected[i])
            ck_abort_msg("with %s, %d blocks of %d and n = %d, %s[%d * ALL + %d] is %#x, not %#x, "
                         "in\n%.3500s",
                         trial->name, launch->blocks, launch->threads, launch->n, name, i / all,
                         i % all, actual[i], expected[i], launch->kernel);
}

static void try_on(int tier, const char *source, const struct launch *launches,
                   const uint32_t *given, const uint32_t *expected)
{
    struct trial trial = trial_open(tier, source);
    uint32_t *in =
        memcpy(trial_buffer(&trial, IN_WORDS * sizeof *in), given, IN_WORDS * sizeof *in);
    for (int k = 0; k < KERNELS; k++) {
        const struct launch *launch = &launches[k];
        const int words = OWN_WORDS * launch->blocks * launch->threads;
        uint32_t *own = trial_buffer(&trial, (size_t)words * 4),
                 *items = trial_buffer(&trial, (size_t)launch->n * 4);
        kiln_kernel *kernel = NULL;
        OK(kiln_specialize(trial.program, test_format("k%d", k), NULL, 0, &kernel));
        OK(KILN_LAUNCH(trial.rig.stream, kernel,
                       ((kiln_grid){.blocks = launch->blocks, .threads = launch->threads}), in, own,
                       items, launch->n));
        OK(kiln_stream_sync(trial.rig.stream));
        compare(&trial, launch, "own", own, expected, words);
        compare(&trial, launch, "items", items, expected + words, launch->n);
        expected += words + launch->n;
        kiln_kernel_destroy(kernel);
    }
    trial_close(&trial);
}

START_TEST(every_tier_agrees_with_fibers)
{
    static const int sizes[] = {256, 256, 256, 128, 64, 32, 48, 100, 1, 7, 16, 33, 1024};
    uint64_t state = (uint64_t)_i;
    struct launch launches[KERNELS];
    struct text source = {0};
    uint32_t in[IN_WORDS];
    for (int i = 0; i < IN_WORDS; i++)
        in[i] = (uint32_t)test_random(&state);
    text_add(&source, invented_prelude);
    for (int k = 0; k < KERNELS; k++) {
        const size_t start = source.length;
        launches[k].blocks = 1 + (int)(test_random(&state) % 3);
        launches[k].threads = sizes[test_random(&state) % COUNT_OF(sizes)];
        launches[k].n = ROWS * (1 + (int)(test_random(&state) % 200));
        invent_kernel(test_random(&state), test_format("k%d", k), &source);
        launches[k].kernel = test_format("%s", source.data + start);
        text_format(&source, "KILN_BOUNDS(k%d, %d, 0, 0)\n", k, launches[k].threads);
    }
    const uint32_t *expected = predict(source.data, launches, in);
    try_on(ON_TCC, source.data, launches, in, expected);
    try_on(_i % TIER_COUNT == ON_TCC ? FIRST_NATIVE : _i % TIER_COUNT, source.data, launches, in,
           expected);
    text_free(&source);
}
END_TEST

TEST_GROUP(random)
{
    int first = 0, count = BATCHES;
    test_choose_seeds(&first, &count);
    tcase_add_loop_test(group, every_tier_agrees_with_fibers, first, first + count);
}
