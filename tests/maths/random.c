/* <kiln/random.h>: held to published vectors and to theory on the host, and to the host's bits
 * wherever a kernel runs. */
#include "base/common.h"
#include "tests/cuda/probe.h"
#include "tests/threads/tiers.h"

#include <kiln/random.h>

#define SEED 0x0123456789abcdef
#define ITEMS 333
#define DRAWS 8

/* The counter, the key and the result, from the file kat_vectors of Random123. */
static const uint32_t vectors[][10] = {
    {0, 0, 0, 0, 0, 0, 0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8},
    {~0U, ~0U, ~0U, ~0U, ~0U, ~0U, 0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd},
    {0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344, 0xa4093822, 0x299f31d0, 0xd16cfe09, 0x94fdcceb,
     0x5001e420, 0x24126ea1}};

static uint64_t joined(const uint32_t *halves)
{
    return (uint64_t)halves[1] << 32 | halves[0];
}

START_TEST(the_published_vectors_are_met)
{
    for (size_t i = 0; i < COUNT_OF(vectors); i++) {
        const uint32_t *v = vectors[i];
        const kiln_words made = kiln_philox((kiln_words){v[0], v[1], v[2], v[3]}, joined(v + 4));
        ck_assert_mem_eq(&made, v + 6, sizeof made);
    }
    /* A sequence has the counters below 2^62, and can be entered at any word. */
    const uint32_t *v = vectors[2], counter[] = {v[0], v[1] >> 2};
    const kiln_words words = kiln_philox((kiln_words){counter[0], counter[1], v[2], v[3]}, SEED);
    const uint32_t expected[] = {words.a, words.b, words.c, words.d};
    kiln_random through = kiln_random_start(SEED, joined(v + 2), 4 * joined(counter) - 1);
    kiln_random_bits(&through);
    for (uint64_t k = 0; k < 4; k++) {
        kiln_random at = kiln_random_start(SEED, joined(v + 2), 4 * joined(counter) + k);
        ck_assert_uint_eq(kiln_random_bits(&at), expected[k]);
        ck_assert_uint_eq(kiln_random_bits(&through), expected[k]);
    }
}
END_TEST

/* A state whose next words are these, of which there are three. */
static kiln_random primed(uint32_t a, uint32_t b, uint32_t c)
{
    return (kiln_random){.offset = 1, .ahead = {a, b, c, 0}};
}

START_TEST(the_extreme_words_give_draws_within_the_stated_bounds)
{
    kiln_random r = primed(0, 0, 0);
    ck_assert(kiln_random_uniformf(&r) == 0x1p-24f && kiln_random_uniform(&r) == 0x1p-53);
    r = primed(~0U, ~0U, ~0U);
    ck_assert(kiln_random_uniformf(&r) == 1 - 0x1p-24f && kiln_random_uniform(&r) == 1 - 0x1p-53);
    r = primed(~0U, ~0U, 0);
    ck_assert_uint_eq(kiln_random_below(&r, ~0U), ~0U - 1);
    r = primed(0, 0, 0);
    ck_assert_double_eq_tol(kiln_random_normalf(&r), sqrt(66 * M_LN2), 1e-6);
    r = primed(~0U, 0, 0);
    ck_assert(kiln_random_normalf(&r) == 0);
    r = primed(0, 0, 0);
    const double first = kiln_random_normal(&r);
    ck_assert_double_eq_tol(hypot(first, kiln_random_normal(&r)), sqrt(130 * M_LN2), 1e-14);
}
END_TEST

/* `u` is as the type has rounded it, and `turn` is a word at the top of 64 bits. */
static void expect_pair(long double u, uint64_t turn, long double tolerance, double first,
                        double second)
{
    const long double radius = sqrtl(-2 * logl(u)) * (turn >> 63 ? -1 : 1),
                      angle = (int64_t)(turn << 2) * 0x1p-65L * M_PIl;
    const long double x = radius * cosl(angle), y = radius * sinl(angle);
    const bool swaps = turn >> 62 & 1;
    if (!(hypotl(first - (swaps ? y : x), second - (swaps ? x : y)) <= tolerance * fabsl(radius)))
        ck_abort_msg("%.17g and %.17g, for %.17Lg and %.17Lg", first, second, x, y);
}

START_TEST(normal_draws_are_box_and_mullers_to_the_last_bits)
{
    kiln_random draws = kiln_random_start(SEED, 1, 0), words = draws;
    for (int i = 0; i < 50000; i++) {
        const float uf = (float)kiln_random_bits(&words) * 0x1p-32f + 0x1p-33f,
                    firstf = kiln_random_normalf(&draws);
        expect_pair(uf, (uint64_t)kiln_random_bits(&words) << 32, 0x1p-22L, firstf,
                    kiln_random_normalf(&draws));
        const double u = (double)kiln_random_bits64(&words) * 0x1p-64 + 0x1p-65,
                     first = kiln_random_normal(&draws);
        expect_pair(u, kiln_random_bits64(&words), 0x1p-51L, first, kiln_random_normal(&draws));
    }
}
END_TEST

static double draw_of_kind(int kind, kiln_random *r)
{
    return kind == 0   ? kiln_random_normalf(r)
           : kind == 1 ? kiln_random_normal(r)
           : kind == 2 ? kiln_random_uniformf(r)
           : kind == 3 ? kiln_random_uniform(r)
                       : (kiln_random_below(r, 3000000000) + 0.5) / 3e9;
}

/* Each sum must be within five standard errors of what theory says. Neighbours are now of one
 * sequence, and now of two. */
START_TEST(moments_tails_and_neighbours_are_as_in_theory)
{
    enum { COUNT = 1 << 21, POWERS = 4 };
    static const double normal[] = {1, 0, 1, 0, 3, 0, 15, 0, 105},
                        uniform[] = {1, 0, 1 / 12., 0, 1 / 80., 0, 1 / 448., 0, 1 / 2304.};
    const bool is_normal = _i < 2;
    const double *moments = is_normal ? normal : uniform, edge = is_normal ? 3.5 : 0.499,
                 beyond = is_normal ? erfc(edge / M_SQRT2) / 2 : 0.5 - edge;
    double sums[POWERS + 1] = {0}, tails[2] = {0}, products = 0, last = 0;
    kiln_random r = {0};
    for (uint64_t i = 0; i < COUNT; i++) {
        r = i % 4 ? r : kiln_random_start(SEED, i / 4, 0);
        const double x = draw_of_kind(_i, &r) - (is_normal ? 0 : 0.5);
        double power = 1;
        for (int k = 1; k <= POWERS; k++)
            sums[k] += power *= x;
        tails[x > 0] += fabs(x) > edge;
        products += x * last;
        last = x;
    }
    for (size_t k = 1; k <= POWERS; k++)
        ck_assert_double_eq_tol(sums[k] / COUNT, moments[k],
                                5 * sqrt((moments[2 * k] - moments[k] * moments[k]) / COUNT));
    for (int side = 0; side < 2; side++)
        ck_assert_double_eq_tol(tails[side], beyond * COUNT, 5 * sqrt(beyond * COUNT));
    ck_assert_double_eq_tol(products / COUNT, 0, 5 * moments[2] / sqrt(COUNT));
}
END_TEST

/* ---- In kernels ---- */

/* Neighbouring items part ways, and keep their states in memory between launches. */
#define DRAW                                                                                       \
    kiln_random r =                                                                                \
        is_first ? kiln_random_start(SEED, (uint64_t)i * 0x100000001, (uint64_t)i) : states[i];    \
    double *mine = out + i * DRAWS;                                                                \
    mine[0] = kiln_random_bits(&r);                                                                \
    for (int64_t k = 0; k <= i % 3; k++) {                                                         \
        mine[1] = kiln_random_normalf(&r);                                                         \
        mine[2] = kiln_random_normal(&r);                                                          \
    }                                                                                              \
    mine[3] = kiln_random_uniformf(&r);                                                            \
    mine[4] = kiln_random_uniform(&r);                                                             \
    mine[5] = kiln_random_below(&r, 1000);                                                         \
    const kiln_words counter = {0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344};                   \
    mine[6] = kiln_philox(counter, 0x299f31d0a4093822 + (uint64_t)i).a;                            \
    mine[7] = (double)r.offset;                                                                    \
    states[i] = r;
#define QUOTE(...) #__VA_ARGS__
#define TEXT_OF(...) QUOTE(__VA_ARGS__)
#define BODY "{" TEXT_OF(DRAW) "}"
#define DIALECT                                                                                    \
    "#include <kiln/kernel.h>\n#include <kiln/random.h>\n"                                         \
    "KILN_KERNEL(k, KILN_INOUT(kiln_random, states), KILN_OUT(double, out), KILN_VAL(int, n),\n"   \
    "            KILN_VAL(int, is_first)) { KILN_FOR(i, n)" BODY

static const struct {
    const char *name, *text;
} sources[] = {{"k.c", DIALECT "}\n"},
               {"k.cu",
                "#include <kiln/random.h>\n"
                "__global__ void k(kiln_random *states, double *out, int n, int is_first) {\n"
                "    const int i = blockIdx.x * blockDim.x + threadIdx.x;\n"
                "    if (i < n)" BODY "}\n"},
               {"as_written.c", DIALECT "asm(\"\"); }\n"}};

static void expect_the_hosts_bits(int tier, int source)
{
    static kiln_random states[ITEMS];
    static double expected[ITEMS * DRAWS];
    test_share_cache();
    struct trial trial = trial_open(tier, sources[source].name, sources[source].text);
    kiln_kernel *kernel = NULL;
    OK(kiln_specialize(trial.program, "k", NULL, 0, &kernel));
    void *kept = trial_buffer(&trial, sizeof states), *got = trial_buffer(&trial, sizeof expected);
    for (int is_first = 1; is_first >= 0; is_first--) {
        const kiln_grid grid = is_first ? kiln_grid_items(ITEMS) : kiln_grid_blocks(7);
        OK(KILN_LAUNCH(trial.rig.stream, kernel, grid, kept, got, ITEMS, is_first));
        OK(kiln_stream_sync(trial.rig.stream));
        for (int64_t i = 0; i < ITEMS; i++) {
            double *out = expected;
            DRAW
        }
        ck_assert_msg(expected[6] == vectors[2][6] &&
                          memcmp(got, (const char *)expected, sizeof expected) == 0,
                      "%s differs on %s", sources[source].name, trial.name);
    }
    kiln_kernel_destroy(kernel);
    trial_close(&trial);
}

static const struct {
    int tier, source;
} runs[] = {{ON_TCC, 0},       {AHEAD_OF_TIME, 0},    {ON_CHECKER, 0},
            {FIRST_NATIVE, 0}, {FIRST_NATIVE + 3, 0}, {ON_TCC, 1},
            {FIRST_NATIVE, 1}, {AHEAD_OF_TIME, 2},    {FIRST_NATIVE + 1, 2}};

START_TEST(each_tier_draws_the_hosts_bits)
{
    expect_the_hosts_bits(runs[_i].tier, runs[_i].source);
}
END_TEST

START_TEST(a_gpu_draws_the_hosts_bits)
{
    expect_the_hosts_bits(ON_GPU, _i);
}
END_TEST

START_TEST(draws_run_as_lanes)
{
    test_write("k.c", "#include <kiln/kernel.h>\n#include <kiln/random.h>\n"
                      "KILN_KERNEL(k, KILN_OUT(float, x)) { KILN_FOR(i, 1000) {\n"
                      "    kiln_random r = kiln_random_start(1, i, 0);\n"
                      "    x[i] = kiln_random_normalf(&r) + kiln_random_uniformf(&r); } }\n");
    const struct test_run run =
        RUN(test_build_path("kiln"), "build", "k.c", "--report", "--cache-dir", "cache");
    ASSERT_CONTAINS(run.out, "threads run as lanes");
    ck_assert_ptr_null(strstr(run.out, "lane by lane"));
}
END_TEST

TEST_GROUP(random)
{
    tcase_add_test(group, the_published_vectors_are_met);
    tcase_add_test(group, the_extreme_words_give_draws_within_the_stated_bounds);
    tcase_add_test(group, normal_draws_are_box_and_mullers_to_the_last_bits);
    tcase_add_loop_test(group, moments_tails_and_neighbours_are_as_in_theory, 0, 5);
    tcase_add_loop_test(group, each_tier_draws_the_hosts_bits, 0, COUNT_OF(runs));
    tcase_add_test(group, draws_run_as_lanes);
}

TEST_GROUP(gpu)
{
    ADD_UNLESS(gpu_absence(), a_gpu_draws_the_hosts_bits, COUNT_OF(sources));
}
