/* What a host program does with CUDA source. */
#include "base/common.h"
#include "tests/cuda/probe.h"
#include "tests/threads/tiers.h"

#define ROW(blocks, threads)                                                                       \
    kiln_grid_dims((kiln_dim3){blocks, 1, 1}, (kiln_dim3){threads, 1, 1}, 0)

static const int tiers[] = {ON_TCC, AHEAD_OF_TIME, FIRST_NATIVE, FIRST_NATIVE + 1, ON_GPU};

static kiln_kernel *kernel_of(const struct trial *trial, const char *name)
{
    kiln_kernel *kernel;
    OK(kiln_specialize(trial->program, name, NULL, 0, &kernel));
    return kernel;
}

static void finish(struct trial *trial, kiln_kernel *kernel)
{
    kiln_kernel_destroy(kernel);
    trial_close(trial);
}

START_TEST(the_host_writes_and_reads_variables_by_name)
{
    struct trial t = trial_open(tiers[_i], "k.cu",
                                "__constant__ int weights[3] = {1, 2, 3};\n"
                                "namespace a { __device__ long total = 100; }\n"
                                "__global__ void k() { atomicAdd((unsigned long long *)&a::total, "
                                "weights[threadIdx.x]); }\n");
    kiln_kernel *kernel = kernel_of(&t, "k");
    const int forty = 40;
    int64_t total = 0;
    size_t bytes;
    OK(kiln_launch(t.rig.stream, kernel, ROW(1, 3), NULL, 0));
    OK(kiln_write_variable(t.rig.stream, t.program, "weights", 4, &forty, sizeof forty));
    OK(kiln_launch(t.rig.stream, kernel, ROW(2, 2), NULL, 0));
    OK(kiln_read_variable(t.rig.stream, t.program, "a::total", 0, &total, sizeof total));
    OK(kiln_stream_sync(t.rig.stream));
    ck_assert_int_eq(total, 100 + 6 + 2 * 41);
    OK(kiln_program_variable(t.program, "weights", NULL, &bytes));
    ck_assert_uint_eq(bytes, 12);
    FAILS(kiln_write_variable(t.rig.stream, t.program, "weights", 10, &forty, 4), KILN_ERR_INVALID,
          "out of bounds");
    FAILS(kiln_program_variable(t.program, "weight", NULL, NULL), KILN_ERR_NOT_FOUND, "weight");
    finish(&t, kernel);
}
END_TEST

START_TEST(programs_of_one_source_have_their_own_variables)
{
    static const char source[] =
        "__device__ long count; __global__ void k(long *out) { *out = ++count; }";
    struct trial t = trial_open(tiers[_i], "k.cu", source);
    for (int round = 0; round < 2; round++) {
        kiln_kernel *kernel = kernel_of(&t, "k");
        kiln_program_destroy(t.program);
        for (int count = 1; count <= 2; count++) {
            OK(KILN_LAUNCH(t.rig.stream, kernel, ROW(1, 1), t.rig.out));
            OK(kiln_stream_sync(t.rig.stream));
            ck_assert_int_eq(*t.rig.out, count);
        }
        kiln_kernel_destroy(kernel);
        OK(kiln_program_from_source(t.rig.device, "k.cu", source, NULL, &t.program));
    }
    trial_close(&t);
}
END_TEST

/* Each thread adds its row of `in` to the row's last element, which it reads in the last round. */
START_TEST(pointers_may_alias)
{
    enum { ROWS = 128, WIDTH = 40 };
    struct trial t =
        trial_open(tiers[_i], "k.cu",
                   "__global__ void k(const int *in, int *out, int *echo, int n) {\n"
                   "  const int row = (blockIdx.x * blockDim.x + threadIdx.x) * n;\n"
                   "  for (int j = 0; j < n; j++) out[row] += in[row + j];\n"
                   "  for (int j = 0; j < n; j++) { out[row] += 1; echo[row] *= 1 + (j == 2); } }");
    kiln_kernel *kernel = kernel_of(&t, "k");
    int *cells = trial_buffer(&t, sizeof(int) * ROWS * WIDTH), *last = cells + WIDTH - 1;
    for (int i = 0; i < ROWS * WIDTH; i++)
        cells[i] = i / WIDTH;
    OK(KILN_LAUNCH(t.rig.stream, kernel, ROW(2, ROWS / 2), cells, last, last, WIDTH));
    OK(kiln_stream_sync(t.rig.stream));
    for (long row = 0; row < ROWS; row++)
        ck_assert_int_eq(last[row * WIDTH], (2 * row * WIDTH + 3) * 2 + WIDTH - 3);
    finish(&t, kernel);
}
END_TEST

START_TEST(one_kernel_runs_on_any_grid)
{
    enum { COUNT = 70001 };
    struct trial t = trial_open(tiers[_i], "k.cu",
                                "__global__ void k(int *x, int n) {\n"
                                "  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; "
                                "i += blockDim.x * gridDim.x) x[i] += i; }");
    const kiln_grid grids[] = {ROW(1, 1), ROW(7, 100), ROW(900, 100), kiln_grid_items(COUNT),
                               kiln_grid_blocks(3)};
    kiln_kernel *kernel = kernel_of(&t, "k");
    int *x = trial_buffer(&t, sizeof(int) * COUNT), wrong = 0;
    for (size_t i = 0; i < COUNT_OF(grids); i++)
        OK(KILN_LAUNCH(t.rig.stream, kernel, grids[i], x, COUNT));
    OK(kiln_stream_sync(t.rig.stream));
    for (int i = 0; i < COUNT; i++)
        wrong += x[i] != i * (int)COUNT_OF(grids);
    ck_assert_int_eq(wrong, 0);
    finish(&t, kernel);
}
END_TEST

START_TEST(a_failed_assertion_is_an_error_with_its_line)
{
    struct trial t =
        trial_open(tiers[_i], "k.cu", "__global__ void k() {\nassert(threadIdx.x != 40); }");
    kiln_kernel *kernel = kernel_of(&t, "k");
    OK(kiln_launch(t.rig.stream, kernel, ROW(2, 64), NULL, 0));
    FAILS(kiln_stream_sync(t.rig.stream), KILN_ERR_KERNEL, "k.cu:2");
    OK(kiln_launch(t.rig.stream, kernel, ROW(2, 40), NULL, 0));
    OK(kiln_stream_sync(t.rig.stream));
    finish(&t, kernel);
}
END_TEST

START_TEST(the_dialect_has_vector_types)
{
    struct trial t = trial_open(tiers[_i], "k.c",
                                "KILN_KERNEL(k, KILN_INOUT(float4, x)) { KILN_FOR(i, 100) {\n"
                                "  const int2 p = {_Alignof(float4), sizeof(uchar3)};\n"
                                "  x[i] = make_float4(x[i].w + i, p.x, p.y, 1); } }");
    kiln_kernel *kernel = kernel_of(&t, "k");
    float *x = trial_buffer(&t, sizeof(float[100][4]));
    x[399] = 5;
    OK(KILN_LAUNCH(t.rig.stream, kernel, kiln_grid_auto(), x));
    OK(kiln_stream_sync(t.rig.stream));
    ck_assert_mem_eq(x + 396, ((float[]){104, 16, 3, 1}), 16);
    finish(&t, kernel);
}
END_TEST

static const char summing[] =
    "struct pair { short a; double b; };\n"
    "template <class T, int N> __global__ void __launch_bounds__(512)\n"
    "sum(T *out, int n, pair p) { __shared__ T s[N]; s[0] = n; *out = s[0] + N + p.a + p.b; }\n";

START_TEST(any_argument_is_baked_by_name)
{
    const struct {
        short a;
        double b;
    } pair = {20, 300};
    const kiln_param baked[] = {kiln_param_int("n", 5000),
                                kiln_param_table("p", &pair, sizeof pair)};
    struct trial t = trial_open(tiers[_i], "k.cu", summing);
    kiln_kernel *kernel;
    OK(kiln_specialize(t.program, "sum<long, 1 + 1>", baked, 2, &kernel));
    OK(KILN_LAUNCH(t.rig.stream, kernel, ROW(1, 1), t.rig.out));
    OK(kiln_stream_sync(t.rig.stream));
    ck_assert_int_eq(*t.rig.out, 5322);
    kiln_kernel_destroy(kernel);

    OK(kiln_specialize(t.program, "sum<long, 3>", baked + 1, 1, &kernel));
    OK(KILN_LAUNCH(t.rig.stream, kernel, ROW(1, 1), t.rig.out, 7000));
    OK(kiln_stream_sync(t.rig.stream));
    ck_assert_int_eq(*t.rig.out, 7323);
    kiln_kernel_destroy(kernel);

    kiln_arg all[] = {kiln_arg_pointer(t.rig.out), kiln_arg_int(5000),
                      kiln_arg_bytes(&pair, sizeof pair)};
    OK(kiln_specialize(t.program, "sum<long, 3>", baked, 1, &kernel));
    OK(kiln_launch(t.rig.stream, kernel, ROW(1, 1), all, 3));
    OK(kiln_stream_sync(t.rig.stream));
    all[1] = kiln_arg_int(5001);
    FAILS(kiln_launch(t.rig.stream, kernel, ROW(1, 1), all, 3), KILN_ERR_INVALID,
          "`int n`, was baked");
    kiln_kernel_destroy(kernel);

    unsigned char padded[sizeof pair];
    memcpy(padded, &pair, sizeof pair);
    padded[sizeof pair.a] ^= 1;
    all[2] = kiln_arg_bytes(padded, sizeof padded);
    OK(kiln_specialize(t.program, "sum<long, 3>", baked + 1, 1, &kernel));
    OK(kiln_launch(t.rig.stream, kernel, ROW(1, 1), all, 3));
    padded[0] ^= 1;
    FAILS(kiln_launch(t.rig.stream, kernel, ROW(1, 1), all, 3), KILN_ERR_INVALID, "p`, was baked");
    finish(&t, kernel);
}
END_TEST

START_TEST(a_launch_that_cuda_would_refuse_is_refused)
{
    static const struct {
        kiln_dim3 blocks, threads;
        size_t shared_bytes;
        const char *cause;
    } bad[] = {{{0, 1, 1}, {1, 1, 1}, 0, "at least 1"},
               {{1, 1, 1}, {1, 0, 1}, 0, "at least 1"},
               {{1, 65536, 1}, {1, 1, 1}, 0, "at most 65535"},
               {{1U << 31, 1, 1}, {1, 1, 1}, 0, "blocks"},
               {{1, 1, 1}, {1, 1, 65}, 0, "at most 64"},
               {{1, 1, 1}, {32, 33, 1}, 0, "1 to 1024 threads"},
               {{1, 1, 1}, {65536, 65536, 1}, 0, "1 to 1024 threads"},
               {{1, 1, 1}, {513, 1, 1}, 0, "__launch_bounds__"},
               {{1, 1, 1}, {1, 1, 1}, 49152 - 399, "shared memory"},
               {{1, 1, 1}, {1, 1, 1}, (size_t)1 << 32, "shared memory"}};
    struct trial t = trial_open(tiers[_i], "k.cu", summing);
    kiln_kernel *kernel = kernel_of(&t, "sum<int, 100>");
    kiln_grid grid;
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        FAILS(kiln_kernel_grid(kernel,
                               kiln_grid_dims(bad[i].blocks, bad[i].threads, bad[i].shared_bytes),
                               &grid),
              KILN_ERR_INVALID, bad[i].cause);
    FAILS(kiln_kernel_grid(kernel, kiln_grid_auto(), &grid), KILN_ERR_INVALID, "kiln_grid_dims");
    OK(kiln_kernel_grid(
        kernel, kiln_grid_dims((kiln_dim3){2, 65535, 3}, (kiln_dim3){2, 4, 64}, 49152 - 400),
        &grid));
    ck_assert_int_eq(grid.blocks, 6L * 65535);
    finish(&t, kernel);
}
END_TEST

START_TEST(kernels_are_listed_and_an_instance_has_a_signature)
{
    struct trial t = trial_open(
        ON_TCC, "k.cu", test_format("%s__global__ void plain(const float4 *in) {}", summing));
    const kiln_declarations *declared;
    const kiln_signature *sum;
    OK(kiln_program_declarations(t.program, &declared));
    ck_assert_uint_eq(declared->kernel_count, 1);
    ck_assert_int_eq(declared->kernels->arguments.fields->role, KILN_ROLE_IN);
    ck_assert_uint_eq(declared->kernels->arguments.fields->type->length, 4);
    ck_assert_str_eq(declared->others[0], "sum<...>");
    OK(kiln_program_signature(t.program, "sum<double, 9>", &sum));
    ck_assert_uint_eq(sum->shared_bytes, 72);
    ck_assert_int_eq(sum->bounds.threads, 512);
    ck_assert_int_eq(sum->arguments.fields[0].type->kind, KILN_TYPE_REAL);
    ck_assert_str_eq(sum->arguments.fields[2].type->members.fields[1].name, "b");
    FAILS(kiln_program_signature(t.program, "plane", &sum), KILN_ERR_NOT_FOUND, "plain");
    trial_close(&t);
}
END_TEST

START_TEST(a_second_run_finds_its_build_in_the_cache)
{
    const char *compiler = rig_write_compiler("");
    int runs[3];
    for (int round = 0; round < 3; round++) {
        struct trial t = {rig_open(OPTIONS("rtc=native", "cache_dir=cache", compiler)), NULL, ""};
        OK(kiln_program_from_source(
            t.rig.device, "text",
            "template <int N> __global__ void k(long *out) { *out = N + blockDim.y; }",
            OPTIONS("language=cuda"), &t.program));
        kiln_kernel *kernel = kernel_of(&t, "k<10>");
        const uint32_t rows = round < 2 ? 1 : 2;
        OK(KILN_LAUNCH(t.rig.stream, kernel,
                       kiln_grid_dims((kiln_dim3){1, 1, 1}, (kiln_dim3){2 / rows, rows, 1}, 0),
                       t.rig.out));
        OK(kiln_stream_sync(t.rig.stream));
        ck_assert_int_eq(*t.rig.out, 10 + rows);
        finish(&t, kernel);
        runs[round] = rig_compiler_runs();
    }
    ck_assert_int_eq(runs[1], runs[0]);
    ck_assert_int_gt(runs[2], runs[1]);
}
END_TEST

static void add_tests(TCase *group, int first, int end)
{
    tcase_add_loop_test(group, the_host_writes_and_reads_variables_by_name, first, end);
    tcase_add_loop_test(group, pointers_may_alias, first, end);
    tcase_add_loop_test(group, one_kernel_runs_on_any_grid, first, end);
    tcase_add_loop_test(group, a_failed_assertion_is_an_error_with_its_line, first, end);
    tcase_add_loop_test(group, the_dialect_has_vector_types, first, end);
    tcase_add_loop_test(group, programs_of_one_source_have_their_own_variables, first, first + 1);
    tcase_add_loop_test(group, any_argument_is_baked_by_name, first, first + 1);
    tcase_add_loop_test(group, a_launch_that_cuda_would_refuse_is_refused, first, first + 1);
}

TEST_GROUP(host)
{
    add_tests(group, 0, COUNT_OF(tiers) - 1);
    tcase_add_loop_test(group, any_argument_is_baked_by_name, 2, 3);
    tcase_add_test(group, kernels_are_listed_and_an_instance_has_a_signature);
    tcase_add_test(group, a_second_run_finds_its_build_in_the_cache);
}

TEST_GROUP(host_on_gpu)
{
    if (gpu_absence())
        test_skip("host_on_gpu", gpu_absence());
    else
        add_tests(group, COUNT_OF(tiers) - 1, COUNT_OF(tiers));
}
