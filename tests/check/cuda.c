/* The mistakes in tests/check/kernels: see planted.cuh there. */
#include "tests/check/planted.h"

#include <sys/resource.h>

static const char *const files[] = {"races.cu", "meetings.cu", "memory.cu"};

struct trial {
    const char *path, *source;
    const char *finding, *name;
    const char *start, *end; /* of the kernel */
};

/* False after the file's last. */
static bool find_next(struct trial *trial)
{
    const char *comment = strstr(trial->end, "\n// ");
    if (!comment)
        return false;
    trial->start = strchr(comment + 1, '\n') + 1;
    trial->end = strstr(trial->start, "\n}\n");
    trial->finding = test_format("%.*s", (int)(trial->start - comment - 5), comment + 4);
    const char *name = strstr(trial->start, *trial->start == 'P' ? "(" : "void ");
    name += *name == '(' ? 1 : 5;
    trial->name = test_format("%.*s", (int)strcspn(name, "()"), name);
    return true;
}

/* Returns the report, or "". */
static const char *launch(kiln_kernel *kernel, int bug, int32_t *result)
{
    int32_t values[COUNT];
    void *buffers[3];
    for (int i = 0; i < COUNT; i++)
        values[i] = i;
    for (size_t i = 0; i < COUNT_OF(buffers); i++) {
        OK(kiln_malloc(device, BYTES, &buffers[i]));
        OK(kiln_copy_to_device(one, buffers[i], values, i < 2 ? BYTES : 0));
    }
    OK(KILN_LAUNCH(one, kernel, kiln_grid_dims((kiln_dim3){4, 1, 1}, (kiln_dim3){64, 1, 1}, 256),
                   buffers[0], buffers[1], buffers[2], bug));
    OK(kiln_copy_to_host(one, result, buffers[1], BYTES));
    const kiln_status status = kiln_stream_sync(one);
    ck_assert_msg(status == KILN_OK || status == KILN_ERR_HAZARD, "%.900s", kiln_last_error());
    const char *report = test_format("%s", status == KILN_OK ? "" : kiln_last_error());
    for (size_t i = 0; i < COUNT_OF(buffers); i++)
        OK(kiln_free(device, buffers[i]));
    return report;
}

static kiln_kernel *open_kernel(const struct trial *trial, const char *const *options)
{
    kiln_program *program = NULL;
    kiln_kernel *kernel = NULL;
    site_open("cpu", options);
    OK(kiln_program_from_file(device, trial->path, NULL, &program));
    OK(kiln_specialize(program, trial->name, NULL, 0, &kernel));
    kiln_program_destroy(program);
    return kernel;
}

static void run(const struct trial *trial, const char *compiler)
{
    int32_t expected[COUNT], actual[COUNT];
    kiln_kernel *kernel = open_kernel(trial, OPTIONS("check=off", "threads=1", "rtc=tcc"));
    launch(kernel, 0, expected);
    kiln_kernel_destroy(kernel);
    site_close();

    kernel = open_kernel(trial, OPTIONS(compiler));
    ck_assert_msg(*launch(kernel, 1, actual), "%s is not found", trial->name);
    planted_expect(trial->finding, trial->path, trial->source, trial->start, trial->end);
    const char *report = launch(kernel, 0, actual);
    ck_assert_msg(!*report, "the twin of %s is reported:\n%.1500s", trial->name, report);
    ck_assert_msg(memcmp(actual, expected, BYTES) == 0, "%s computes otherwise", trial->name);
    kiln_kernel_destroy(kernel);
    site_close();
}

START_TEST(a_mistake_in_cuda_is_found_and_its_twin_is_clean)
{
    struct trial trial = {.path =
                              test_source_path(test_format("tests/check/kernels/%s", files[_i]))};
    int count = 0;
    for (trial.end = trial.source = test_read(trial.path, NULL); find_next(&trial); count++)
        for (int round = 0; planted_compiler(count, round); round++)
            run(&trial, planted_compiler(count, round));
    ck_assert_int_ge(count, 15);
}
END_TEST

START_TEST(a_finding_has_the_axes_and_is_the_same_as_json_and_each_time)
{
    const char *kiln = test_build_path("kiln"), *first = NULL;
    test_write("k.cu", "__global__ void k(int *y)\n"
                       "{\n"
                       "    __shared__ int tile[4][8]; // \"\xff\"\n"
                       "    tile[threadIdx.y][threadIdx.x] = 1; // \"\xff\"\n"
                       "    if (blockIdx.y == 1) *y = tile[3 - threadIdx.y][threadIdx.x];\n"
                       "}\n");
    for (int round = 0; round < 3; round++) {
        const struct test_run run = RUN(kiln, "run", "k.cu", "k", "y=0", "--grid", "1x2", "--block",
                                        "8x4", "--json", "--option", round ? "rtc=tcc" : "rtc=auto",
                                        "--option", round ? "check=TRUE" : "check=1");
        ck_assert_int_eq(run.status, 1);
        ck_assert_str_eq(run.out, first = first ? first : run.out);
        ASSERT_CONTAINS(run.err, "block (0, 1, 0), thread (0, 1, 0)\n    k.cu:5: if (blockIdx.y");
    }
    ASSERT_CONTAINS(
        first,
        "{\"kind\": \"race between threads\", \"what\": \"4 bytes at offset 64 of shared `tile` "
        "(128 bytes), in `tile[2][0]`\", \"variable\": \"tile\", \"index\": [2, 0], \"accesses\": "
        "[{\"action\": \"read\", \"stream\": 1, \"kernel\": \"k\", \"block\": [0, 1, 0], "
        "\"thread\": [0, 1, 0], \"file\": \"k.cu\", \"line\": 5, ");
    ASSERT_CONTAINS(first, "= 1; // \\\"\xef\xbf\xbd\\\"\"}], \"cure\": \"put a __syncthreads()");
    ASSERT_CONTAINS(first, "\"count\": 32}");
}
END_TEST

START_TEST(an_index_that_leaves_its_row_comes_with_those_of_the_row)
{
    test_write("k.cu", "__global__ void k(int i, int j)\n"
                       "{ __shared__ int cube[4][5][5]; cube[3][i][j] = 1; }\n");
    const struct test_run run = RUN(test_build_path("kiln"), "run", "k.cu", "k", _i ? "i=5" : "i=2",
                                    "j=-1", "--grid", "1", "--block", "1", "--json", "--check");
    ASSERT_CONTAINS(run.out, _i ? "\"index\": [3, 5]," : "\"index\": [3, 2, -1],");
}
END_TEST

static long peak_bytes_of(const char *rounds)
{
    struct rusage usage;
    const struct test_run run =
        RUN(test_build_path("kiln"), "run", "k.cu", "k", "y=zeros:2", rounds, "--grid", "2",
            "--block", "64", "--check", "--option", "rtc=tcc");
    ck_assert_msg(run.status == 0, "%.900s", run.err);
    ck_assert_int_eq(getrusage(RUSAGE_CHILDREN, &usage), 0);
    return usage.ru_maxrss * (long)KIB;
}

/* What is written first must still count as handed over in the end. */
START_TEST(memory_does_not_grow_with_fences_or_frees)
{
    test_write("k.cu", "__global__ void k(int *y, int n)\n"
                       "{\n"
                       "    if (blockIdx.x + threadIdx.x == 0) y[1] = 5;\n"
                       "    for (int i = 0; i < n; i++) {\n"
                       "        free(malloc(16));\n"
                       "        __threadfence();\n"
                       "        if (atomicAdd(y, 1) == 128 * n - 1) y[1]++;\n"
                       "    }\n"
                       "}\n");
    const long before = peak_bytes_of("n=4000");
    ck_assert_int_lt(peak_bytes_of("n=12000"), before + before / 2);
}
END_TEST

TEST_GROUP(cuda)
{
    tcase_add_loop_test(group, an_index_that_leaves_its_row_comes_with_those_of_the_row, 0, 2);
    tcase_add_test(group, memory_does_not_grow_with_fences_or_frees);
    tcase_add_loop_test(group, a_mistake_in_cuda_is_found_and_its_twin_is_clean, 0,
                        COUNT_OF(files));
    tcase_add_test(group, a_finding_has_the_axes_and_is_the_same_as_json_and_each_time);
}
