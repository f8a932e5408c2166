/* The option tuned=, on files that `kiln tune` has written. Where the kernels write their setting
 * to `seen`, the tuner ignores that. */
#include "tests/support/rig.h"
#include "tests/tools/kiln/command.h"

#include <stdlib.h>

#define DIALECT                                                                                    \
    "#ifndef TILE\n#define TILE 1\n#endif\n"                                                       \
    "KILN_PARAMS(KILN_SCALAR(int, way, 0), KILN_SCALAR(int, other, 0))\n"                          \
    "KILN_KERNEL(k, KILN_OUT(int64_t, seen))\n"                                                    \
    "{ *seen = TILE * 100 + KILN_PARAM(way) * 10 + KILN_PARAM(other); }\n"                         \
    "KILN_KERNEL(second, KILN_OUT(int64_t, seen)) { *seen = TILE; }"

/* It counts to n only on a grid that follows EACH. */
#define CUDA                                                                                       \
    "__device__ int bias;\n"                                                                       \
    "template <typename T, int EACH> __global__ void k(T *seen, int n, int step) {\n"              \
    "    int first = (blockIdx.x * blockDim.x + threadIdx.x) * EACH;\n"                            \
    "    atomicAdd(seen, (T)max(0, min(EACH, n - first)));\n"                                      \
    "    seen[1] = WIDE * 1000000 + blockDim.x * 1000 + EACH * 10 + step + bias; }\n"
#define INSTANCE "k<unsigned long long, EACH>"

/* The default is barred, so the one other setting wins. */
static void tune(const char *words)
{
    OUTPUT(SHELL(test_format(
        "\"$0\" tune --rtc tcc --cache-dir cache --budget 0.001 --ignore seen -o t.json %s",
        words)));
}

static void tune_dialect(void)
{
    write_kernel(DIALECT);
    tune("k.c k seen=0 --over TILE=4 --over way=2 --over block=64 --over count=3 --blocks count "
         "--where 'way == 2'");
}

static void tune_cuda(const char *launch)
{
    test_write("k.cu", CUDA);
    tune(test_format("k.cu '" INSTANCE
                     "' seen=zeros:2 n=1000 step=1 --over EACH=4 --over WIDE=7 --over step=2 "
                     "--over block=32 --where 'step == 2 && n %% EACH == 0' %s",
                     launch));
}

static kiln_program *open_tuned(const struct rig *rig, const char *path, const char *option)
{
    kiln_program *program = NULL;
    OK(kiln_program_from_file(rig->device, path, OPTIONS("tuned=t.json", option), &program));
    return program;
}

/* What a kernel of k.c sees. `param` may have no name. */
static int64_t seen_with(const char *option, const char *name, kiln_param param)
{
    struct rig rig = rig_open(OPTIONS("rtc=tcc"));
    kiln_program *program = open_tuned(&rig, "k.c", option);
    kiln_kernel *kernel = NULL;
    OK(kiln_specialize(program, name, &param, param.name != NULL, &kernel));
    kiln_program_destroy(program);
    const int64_t seen = rig_run(&rig, kernel);
    kiln_kernel_destroy(kernel);
    rig_close(&rig);
    return seen;
}

#define NONE ((kiln_param){0})

START_TEST(a_setting_supplies_what_is_left_open_to_its_own_kernel)
{
    tune_dialect();
    ck_assert_int_eq(seen_with(NULL, "k", NONE), 420);
    ck_assert_int_eq(seen_with(NULL, "k", kiln_param_int("other", 5)), 425);
    ck_assert_int_eq(seen_with("define=TILE=4", "k", kiln_param_int("way", 2)), 420);
    ck_assert_int_eq(seen_with(NULL, "second", NONE), 1);
    ck_assert_int_eq(rig_warnings, 0);
    ck_assert_str_eq(OUTPUT(KILN("run", "k.c", "k", "seen=0", "--print", "seen")), "100\n");
    const struct test_run run =
        KILN("run", "k.c", "k", "seen=0", "--print", "seen", "--tuned", "t.json");
    ck_assert_str_eq(OUTPUT(run), "420\n");
    ASSERT_CONTAINS(run.err, "3 blocks");
}
END_TEST

START_TEST(the_callers_block_and_grid_hold_in_the_dialect)
{
    tune_dialect();
    struct rig rig = rig_open(OPTIONS("rtc=tcc"));
    kiln_program *program = open_tuned(&rig, "k.c", _i ? "bounds=k=32,0,0" : NULL);
    kiln_kernel *kernel = NULL;
    kiln_grid grid;
    OK(kiln_specialize(program, "k", NULL, 0, &kernel));
    OK(kiln_kernel_grid(kernel, kiln_grid_auto(), &grid));
    ck_assert(grid.threads == (_i ? 32 : 64) && grid.blocks == 3);
    OK(kiln_kernel_grid(kernel, (kiln_grid){.blocks = 5, .threads = 128}, &grid));
    ck_assert(grid.threads == 128 && grid.blocks == 5);
    kiln_kernel_destroy(kernel);
    kiln_program_destroy(program);
    rig_close(&rig);
}
END_TEST

START_TEST(a_setting_applies_whole_and_only_where_it_was_verified)
{
    tune_dialect();
    ck_assert_int_eq(seen_with(NULL, "k", kiln_param_int("way", 3)), 130);
    ASSERT_CONTAINS(rig_last_warning, "t.json has another value for `way`");
    ck_assert_int_eq(seen_with("define=TILE=2", "k", NONE), 200);
    ASSERT_CONTAINS(rig_last_warning, "another value for `TILE`");
    ck_assert_int_eq(seen_with("math=fast", "k", NONE), 100);
    ck_assert_int_eq(seen_with("define=MORE", "k", NONE), 100);
    write_kernel(DIALECT "\nKILN_KERNEL(third) {}");
    ck_assert_int_eq(seen_with(NULL, "k", NONE), 100);
    ASSERT_CONTAINS(rig_last_warning, "only for another source");
    write_kernel(DIALECT);
    OUTPUT(SHELL("sed -i '4s/\".*\"/\"Abacus\"/' t.json"));
    ck_assert_int_eq(seen_with(NULL, "k", NONE), 100);
    ASSERT_CONTAINS(rig_last_warning, "has it for Abacus, but not for ");
}
END_TEST

START_TEST(the_file_gains_devices_and_kernels_and_loses_nothing)
{
    tune_dialect();
    OUTPUT(SHELL("sed -i '4s/\".*\"/\"Abacus\"/' t.json"));
    json_t *before = NULL, *after = NULL, *devices = NULL;
    unpack_json(test_read("t.json", NULL), "{s:{s:o}}", "devices", "Abacus", &before);
    tune("k.c k seen=0 --over way=7 --where 'way == 7'");
    OUTPUT(SHELL(
        "for words in 'k --over way=3 --where way==3' 'second --over TILE=8 --where TILE==8'; do"
        "  \"$0\" tune k.c $words seen=0 --ignore seen --rtc tcc --cache-dir cache -o t.json & "
        "done; wait"));
    ck_assert_int_eq(seen_with(NULL, "k", NONE), 130);
    ck_assert_int_eq(seen_with(NULL, "second", NONE), 8);
    unpack_json(test_read("t.json", NULL), "{s:{s:o}}", "devices", "Abacus", &after);
    ck_assert(json_equal(before, after));
    unpack_json(test_read("t.json", NULL), "{s:o}", "devices", &devices);
    json_object_del(devices, "Abacus");
    ck_assert_uint_eq(json_array_size(json_object_iter_value(json_object_iter(devices))), 2);
}
END_TEST

START_TEST(files_as_windows_saves_them_still_serve)
{
    tune_dialect();
    OUTPUT(SHELL("sed -i '1s/^/\xef\xbb\xbf/; s/$/\r/' t.json k.c"));
    ck_assert_int_eq(seen_with(NULL, "k", NONE), 420);
}
END_TEST

static const struct {
    const char *damage, *message;
} damages[] = {
    {"rm t.json", "cannot open t.json"},
    {"truncate -s 100 t.json", "t.json as a result of `kiln tune`: line "},
    {"echo '[]' >t.json", "it lacks \"kiln_tuned\""},
    {"sed -i 's/tuned\": 1/tuned\": 2/' t.json", "a later version"},
    {"sed -i 's/\"defines/\"deflnes/' t.json", "entry 1 of"},
    {"sed -i 's/\"TILE\": \"4/&\\\\n#error/' t.json", "holds no newline"},
    {"sed -i 's/\"way\": 2$/\"way\": \"2\"/' t.json", "\"way\" is not a number"},
    {"sed -i 's/\"grid\": \"3/&+/' t.json", "\"3+\" is not a formula"},
    {"iconv -t UTF-16 t.json >u && mv u t.json", "save it as UTF-8"},
};

START_TEST(a_damaged_file_is_an_error)
{
    tune_dialect();
    OUTPUT(SHELL(damages[_i].damage));
    REFUSED(KILN("run", "k.c", "k", "seen=0", "--tuned", "t.json"), damages[_i].message);
}
END_TEST

START_TEST(a_source_may_need_its_tuned_defines)
{
    write_kernel(
        "KILN_KERNEL(k, KILN_OUT(int64_t, seen)) { *seen = TILE; }\nKILN_KERNEL(second) {}");
    tune("k.c k seen=0 --over TILE=6");
    ck_assert_int_eq(seen_with(NULL, "k", NONE), 6);
    REFUSED(KILN("run", "k.c", "second", "--tuned", "t.json"), "undeclared identifier 'TILE'");
    REFUSED(KILN("run", "k.c", "k", "--tuned", "t.json", "-D", "X"),
            "t.json has no setting for this source");
}
END_TEST

static kiln_status launch(const struct rig *rig, kiln_kernel *kernel, kiln_grid grid, int n)
{
    rig->out[0] = rig->out[1] = 0;
    const kiln_status status = KILN_LAUNCH(rig->stream, kernel, grid, rig->out, n);
    return status == KILN_OK ? kiln_stream_sync(rig->stream) : status;
}

static kiln_grid flat(uint32_t blocks, uint32_t threads)
{
    return kiln_grid_dims((kiln_dim3){blocks, 1, 1}, (kiln_dim3){threads, 1, 1}, 0);
}

START_TEST(a_cuda_grid_follows_the_setting_and_the_arguments)
{
    tune_cuda(_i ? "--items 'n / EACH'" : "--grid 'cdiv(n, block.x * EACH)'");
    struct rig rig = rig_open(OPTIONS("rtc=tcc"));
    kiln_program *program = open_tuned(&rig, "k.cu", NULL);
    kiln_kernel *kernel = NULL;
    char *json = NULL;
    OK(kiln_program_tuned(program, INSTANCE, NULL, 0, &json));
    ASSERT_CONTAINS(json, "\"setting\": {\"EACH\": 4, \"WIDE\": 7, \"step\": 2, \"block\": 32}");
    free(json);
    OK(kiln_specialize(program, _i ? "k<unsigned long long,4>" : INSTANCE, NULL, 0, &kernel));
    OK(kiln_write_variable(rig.stream, program, "bias", 0, &(int){5}, sizeof(int)));
    OK(launch(&rig, kernel, kiln_grid_auto(), 5000));
    ck_assert(rig.out[0] == 5000 && rig.out[1] == 7032047);
    OK(launch(&rig, kernel, flat(2, 32), 132));
    ck_assert_int_eq(rig.out[0], 132);
    OK(launch(&rig, kernel, kiln_grid_auto(), 0));
    ck_assert_int_eq(rig.out[1], 0);
    FAILS(launch(&rig, kernel, flat(1, 64), 132), KILN_ERR_INVALID,
          "its block is 32x1x1, not 64x1x1");
    FAILS(launch(&rig, kernel, kiln_grid_blocks(1), 132), KILN_ERR_INVALID, "its grid is 2x1x1");
    FAILS(launch(&rig, kernel, kiln_grid_auto(), 133), KILN_ERR_INVALID, "n % 4 == 0: tune it");
    kiln_kernel_destroy(kernel);
    kiln_program_destroy(program);
    rig_close(&rig);
}
END_TEST

static struct test_run run_cuda(const char *words)
{
    return SHELL(test_format(
        "\"$0\" run k.cu '" INSTANCE "' seen=zeros:2 --print seen --tuned t.json %s", words));
}

START_TEST(a_grid_that_names_no_argument_serves_only_the_sizes_that_were_tuned)
{
    tune_cuda("--grid 'cdiv(1000, block.x * EACH)'");
    ck_assert_str_eq(OUTPUT(run_cuda("n=1000")), "1000 7032042\n");
    REFUSED(run_cuda("n=2000"), "its grid is for n == 1000");
    REFUSED(run_cuda("n=2000 --grid 16"), "its grid is for n == 1000");
}
END_TEST

static struct test_run count_threads(const char *words)
{
    return SHELL(
        test_format("\"$0\" run k.cu k seen=0 n=640 --print seen --tuned t.json %s", words));
}

START_TEST(the_callers_launch_holds_where_the_code_does_not_depend_on_it)
{
    test_write("k.cu", "__global__ void k(int *seen, int n) { atomicAdd(seen, WAY); }");
    tune("k.cu k seen=0 n=64 --over WAY=1 --block 32 --grid 'n / 32'");
    ck_assert_str_eq(OUTPUT(count_threads("")), "640\n");
    ck_assert_str_eq(OUTPUT(count_threads("--grid 3")), "96\n");
    ck_assert_str_eq(OUTPUT(count_threads("--grid 3 --block 5")), "15\n");
    REFUSED(count_threads("--block 16"), "its grid is for another block");
    tune("k.cu k seen=0 n=64 -D WAY=1 --over block=64 --items n --where 'block != 256'");
    ck_assert_str_eq(OUTPUT(count_threads("-D WAY=1 --block 16")), "640\n");
    ck_assert_str_eq(OUTPUT(count_threads("-D WAY=1 --items 65")), "128\n");
    REFUSED(count_threads("-D WAY=1 --blocks 3"), "its grid is 10x1x1");
}
END_TEST

START_TEST(items_do_not_count_blocks_of_two_dimensions)
{
    test_write("k.cu", "__global__ void k(int *seen, int n) { atomicAdd(seen, !threadIdx.y); }");
    tune("k.cu k seen=0 n=64 --over block=8x4 --grid 'n / block.x'");
    ck_assert_str_eq(OUTPUT(count_threads("--items 640")), "640\n");
}
END_TEST

START_TEST(build_makes_what_a_tuned_program_then_finds)
{
    tune_cuda("--items 'n / EACH'");
    OUTPUT(KILN("build", "k.cu", INSTANCE, "--tuned", "t.json", "--cache-dir", "cache"));
    ck_assert_str_eq(
        OUTPUT(run_cuda("n=400 --cache-dir cache --rtc native --option cache_miss=error")),
        "400 7032042\n");
    ck_assert_str_eq(OUTPUT(KILN("build", "k.cu", INSTANCE, "--tuned", "t.json", "--emit")),
                     OUTPUT(KILN("build", "k.cu", "k<unsigned long long, 4>", "step=2", "-DWIDE=7",
                                 "--block=32", "--emit")));
}
END_TEST

START_TEST(defines_that_change_shared_variables_are_the_programs_to_give)
{
    test_write("k.cu", "#ifndef N\n#define N 1\n#endif\n__constant__ int c = N;\n"
                       "__global__ void k(int *seen) { *seen = c; }");
    tune("k.cu k seen=0 --over N=2 --where 'N == 2'");
    REFUSED(KILN("run", "k.cu", "k", "seen=0", "--tuned", "t.json"),
            "give them to the program too");
    ck_assert_str_eq(
        OUTPUT(KILN("run", "k.cu", "k", "seen=0", "--tuned", "t.json", "-DN=2", "--print", "seen")),
        "2\n");
}
END_TEST

TEST_GROUP(tuned)
{
    tcase_add_test(group, a_setting_supplies_what_is_left_open_to_its_own_kernel);
    tcase_add_loop_test(group, the_callers_block_and_grid_hold_in_the_dialect, 0, 2);
    tcase_add_test(group, a_setting_applies_whole_and_only_where_it_was_verified);
    tcase_add_test(group, the_file_gains_devices_and_kernels_and_loses_nothing);
    tcase_add_test(group, files_as_windows_saves_them_still_serve);
    tcase_add_loop_test(group, a_damaged_file_is_an_error, 0, COUNT_OF(damages));
    tcase_add_test(group, a_source_may_need_its_tuned_defines);
    tcase_add_loop_test(group, a_cuda_grid_follows_the_setting_and_the_arguments, 0, 2);
    tcase_add_test(group, a_grid_that_names_no_argument_serves_only_the_sizes_that_were_tuned);
    tcase_add_test(group, the_callers_launch_holds_where_the_code_does_not_depend_on_it);
    tcase_add_test(group, items_do_not_count_blocks_of_two_dimensions);
    tcase_add_test(group, build_makes_what_a_tuned_program_then_finds);
    tcase_add_test(group, defines_that_change_shared_variables_are_the_programs_to_give);
}
