/* Int indices that wrap between neighbouring threads, or along a row. The kernels get the middle of
 * 16 GiB of addresses, which have memory only at their two ends. */
#include "base/common.h"
#include "base/text.h"
#include "tests/threads/tiers.h"

#include <sys/mman.h>

#define THREADS 256
#define WINDOW ((int64_t)1 << 16) /* words of memory at each end */
#define HALF ((int64_t)1 << 31)

/* A word starts as its own index. `GET` counts those that are read as such, and `PUT` inverts one.
 * `n` is 40, and `s` so high that the accesses cross INT_MAX. */
static const struct {
    const char *body;
    int reach, reads, writes; /* the words that lie above `s`; and how many a thread takes */
} cases[] = {
    {"GET(s + T);", 100, 1, 0},
    {"PUT(s + T);", 100, 0, 1},
    {"if (s + T < 0) GET(s + T); else good++;", 1, 1, 0},
    {"if (T % 2) PUT(s + T); else PUT(s + T - 1000);", 77, 0, 1},
    {"GET(s + 3 * T); PUT(s + 3 * T + 1);", 301, 1, 1},
    {"GET(s + 100 * T); PUT(s + 100 * T + 1);", 10050, 1, 1},
    {"PUT(s + 3 * T); PUT(s + 3 * T + 1); PUT(s + 3 * T + 2);", 3 * 64 - 2, 0, 3},
    {"for (int k = 0; k < n; k++) GET(s + k * 256 + T);", 5000, 40, 0},
    {"for (int k = 0; k < n; k++) GET(s + T * n + k);", 4010, 40, 0},
    {"for (int k = 0; k < n; k++) PUT(s + T * n + k);", 4010, 0, 40},
    {"for (long k = 0; k < n; k++) GET((int)(s + T * n + k));", 17, 40, 0},
    {"int *q = p + (s + T); good += *q == s + T; *q = ~*q;", 100, 1, 1},
    {"for (int k = 0; k < n; k++) good += *at(p, s + k * 256 + T) == s + k * 256 + T;", 999, 40, 0},
    {"int *q = p + (s + T); q += s + T < 0 ? 9 : -9; good += *q == s + T + (s + T < 0 ? 9 : -9);",
     100, 1, 0},
    {"KILN_FOR(i, n + 216) { GET(s + (int)i); PUT(s + 300 + (int)i); }", 150, 1, 1},
    {"GET(s + T / 64 * 100 + T % 64);", 130, 1, 0},
    {"good += kiln_atomic_add(&p[s + T], 0) == s + T;", 100, 1, 0},
};

static const char prelude[] = "#include <kiln/kernel.h>\n"
                              "#define T kiln_thread_id()\n"
                              "#define GET(i) good += p[i] == (i)\n"
                              "#define PUT(i) p[i] = ~(i)\n"
                              "static const int *at(const int *p, int i) { return p + i; }\n";

static int32_t *map_ends(const struct trial *trial)
{
    int32_t *start = mmap(NULL, (2 * HALF + WINDOW) * sizeof *start, PROT_NONE,
                          MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    ck_assert_ptr_ne(start, MAP_FAILED);
    ck_assert_int_eq(mprotect(start, WINDOW * sizeof *start, PROT_READ | PROT_WRITE), 0);
    ck_assert_int_eq(
        mprotect(start + 2 * HALF - WINDOW, WINDOW * sizeof *start, PROT_READ | PROT_WRITE), 0);
    OK(kiln_host_register(trial->rig.device, start + HALF, sizeof *start));
    return start + HALF;
}

/* Gives each word its index, and returns how many were inverted. */
static int renew(int32_t *p)
{
    int inverted = 0;
    for (int64_t k = 0; k < 2 * WINDOW; k++) {
        const int32_t index = (int32_t)(k < WINDOW ? k - HALF : HALF - 2 * WINDOW + k);
        inverted += p[index] == ~index;
        p[index] = index;
    }
    return inverted;
}

/* A loop over threads is cut where an index wraps, unless it has a value from before a barrier.
 * Then each access tests its own. */
static const struct {
    int tier;
    const char *start;
} ways[] = {{ON_TCC, "0"},
            {FIRST_NATIVE, "0"},
            {FIRST_NATIVE, "out[T] < 0; kiln_barrier()"},
            {TIER_COUNT - 1, "0"}};

START_TEST(an_int_index_wraps_as_it_would_in_one_thread)
{
    struct text source = {0};
    text_add(&source, prelude);
    for (size_t k = 0; k < COUNT_OF(cases); k++)
        text_format(&source,
                    "KILN_KERNEL(k%zu, KILN_INOUT(int, p), KILN_OUT(int, out), KILN_VAL(int, s), "
                    "KILN_VAL(int, n)) { int good = %s; %s out[T] = good; }\n",
                    k, ways[_i].start, cases[k].body);
    struct trial trial = trial_open(ways[_i].tier, "k.c", source.data);
    int32_t *p = map_ends(&trial), *out = trial_buffer(&trial, THREADS * sizeof *out);
    renew(p);
    for (size_t k = 0; k < COUNT_OF(cases); k++) {
        kiln_kernel *kernel = NULL;
        OK(kiln_specialize(trial.program, test_format("k%zu", k), NULL, 0, &kernel));
        OK(KILN_LAUNCH(trial.rig.stream, kernel, kiln_grid_blocks(1), p, out,
                       INT32_MAX - cases[k].reach, 40));
        OK(kiln_stream_sync(trial.rig.stream));
        for (int thread = 0; thread < THREADS; thread++)
            ck_assert_msg(out[thread] == cases[k].reads, "%s: %s", trial.name, cases[k].body);
        ck_assert_msg(renew(p) == THREADS * cases[k].writes, "%s: %s", trial.name, cases[k].body);
        kiln_kernel_destroy(kernel);
    }
    text_free(&source);
    trial_close(&trial);
}
END_TEST

START_TEST(a_grid_stride_loop_whose_counter_would_wrap_fails)
{
    struct trial trial = trial_open(
        FIRST_NATIVE, "k.cu",
        "template <class I> __global__ void count(long *out, I n) {\n int own = 0;\n"
        " for (I i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)\n"
        "  own += i % 1024 == 1;\n atomicAdd((unsigned long long *)out, own); }");
    const kiln_grid grid = kiln_grid_dims((kiln_dim3){4, 1, 1}, (kiln_dim3){THREADS, 1, 1}, 0);
    const int64_t last = (HALF << _i) - 1024; /* each counter ends below 2^31, or 2^32 */
    kiln_kernel *kernel = NULL;
    OK(kiln_specialize(trial.program, _i ? "count<unsigned>" : "count<int>", NULL, 0, &kernel));
    trial.rig.out[0] = 0;
    OK(KILN_LAUNCH(trial.rig.stream, kernel, grid, trial.rig.out, last));
    OK(kiln_stream_sync(trial.rig.stream));
    ck_assert_int_eq(trial.rig.out[0], last / 1024);
    OK(KILN_LAUNCH(trial.rig.stream, kernel, grid, trial.rig.out, last + 1));
    FAILS(kiln_stream_sync(trial.rig.stream), KILN_ERR_KERNEL,
          "k.cu:3: the counter of this grid-stride loop passes");
    kiln_kernel_destroy(kernel);
    trial_close(&trial);
}
END_TEST

TEST_GROUP(wrapping)
{
    tcase_add_loop_test(group, an_int_index_wraps_as_it_would_in_one_thread, 0, COUNT_OF(ways));
    tcase_add_loop_test(group, a_grid_stride_loop_whose_counter_would_wrap_fails, 0, 2);
}
