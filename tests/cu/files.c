/* The kernels in tests/cu/kernels, which assert what CUDA means. g++ and nvcc vouch for them. */
#include "base/common.h"
#include "base/text.h"
#include "tests/cuda/probe.h"
#include "tests/threads/tiers.h"

static const struct file {
    const char *name;
    kiln_dim3 blocks, threads;
    size_t shared_bytes;
} files[] = {{"language.cu", {1, 1, 1}, {1, 1, 1}, 0},
             {"numbers.cu", {1, 1, 1}, {1, 1, 1}, 0},
             {"blocks.cu", {3, 2, 2}, {8, 4, 3}, 768},
             {"warps.cu", {2, 1, 1}, {16, 5, 1}, 0}};

static const int tiers[] = {ON_TCC, AHEAD_OF_TIME, FIRST_NATIVE, TIER_COUNT - 1};

static const char *path_of(const struct file *file)
{
    return test_source_path(test_format("tests/cu/kernels/%s", file->name));
}

static const kiln_declarations *open_file(const struct file *file, int tier, struct trial *trial)
{
    const kiln_declarations *declared;
    *trial = trial_open(tier, file->name, test_read(path_of(file), NULL));
    OK(kiln_program_declarations(trial->program, &declared));
    ck_assert_uint_ge(declared->kernel_count, 3);
    ck_assert_ptr_null(declared->others[0]);
    return declared;
}

static void run_all(const struct file *file, int tier, int one, kiln_status expected)
{
    struct trial trial;
    const kiln_declarations *declared = open_file(file, tier, &trial);
    for (size_t i = 0; i < declared->kernel_count; i++) {
        kiln_kernel *kernel;
        OK(kiln_specialize(trial.program, declared->kernels[i].name, NULL, 0, &kernel));
        OK(KILN_LAUNCH(trial.rig.stream, kernel,
                       kiln_grid_dims(file->blocks, file->threads, file->shared_bytes), one));
        const kiln_status status = kiln_stream_sync(trial.rig.stream);
        ck_assert_msg(status == expected, "%s on %s: %s", declared->kernels[i].name, trial.name,
                      status == KILN_OK ? "no assertion fails" : kiln_last_error());
        kiln_kernel_destroy(kernel);
    }
    trial_close(&trial);
}

START_TEST(every_tier_keeps_the_assertions)
{
    test_share_cache();
    run_all(&files[(size_t)_i % COUNT_OF(files)], tiers[(size_t)_i / COUNT_OF(files)], 1, KILN_OK);
}
END_TEST

START_TEST(each_kernel_fails_on_a_wrong_value)
{
    run_all(&files[_i], ON_TCC, 3, KILN_ERR_KERNEL);
}
END_TEST

/* Writes ./main.cu: the file, and a program that has `call` after the name of each kernel. */
static void write_program(const struct file *file, const char *call, const char *result)
{
    struct trial trial;
    struct text text = {0};
    const kiln_declarations *declared = open_file(file, ON_TCC, &trial);
    text_format(&text, "%s\nint main() {", test_read(path_of(file), NULL));
    for (size_t i = 0; i < declared->kernel_count; i++)
        text_format(&text, " %s%s;", declared->kernels[i].name, call);
    text_format(&text, " return %s; }\n", result);
    test_write("main.cu", text.data);
    text_free(&text);
    trial_close(&trial);
}

static void assert_success(struct test_run run)
{
    ck_assert_msg(run.status == 0, "%.2000s", run.err);
}

START_TEST(gxx_agrees_on_the_language)
{
    write_program(&files[0], "(1)", "0");
    assert_success(RUN("g++", "-std=c++17", "-D__device__=", "-D__host__=", "-D__global__=",
                       "-D__forceinline__=", "-x", "c++", "main.cu"));
    assert_success(RUN("./a.out"));
}
END_TEST

START_TEST(nvrtc_takes_what_is_written_for_it)
{
    assert_success(RUN("env", "KILN_CACHE_DIR=cache", test_build_path("kiln"), "build",
                       path_of(&files[_i]), "--device=cuda", "--arch=sm_90"));
}
END_TEST

TEST_GROUP(files)
{
    tcase_add_loop_test(group, every_tier_keeps_the_assertions, 0,
                        COUNT_OF(files) * COUNT_OF(tiers));
    tcase_add_loop_test(group, each_kernel_fails_on_a_wrong_value, 0, COUNT_OF(files));
    tcase_add_test(group, gxx_agrees_on_the_language);
    ADD_UNLESS(TEST_IS_SANITIZED ? "LeakSanitizer may crash once NVRTC is loaded" : nvrtc_absence(),
               nvrtc_takes_what_is_written_for_it, COUNT_OF(files));
}

START_TEST(a_gpu_keeps_the_assertions)
{
    run_all(&files[_i], ON_GPU, 1, KILN_OK);
}
END_TEST

START_TEST(nvcc_agrees)
{
    const struct file *f = &files[_i];
    write_program(f,
                  test_format("<<<dim3(%u, %u, %u), dim3(%u, %u, %u), %zu>>>(1)", f->blocks.x,
                              f->blocks.y, f->blocks.z, f->threads.x, f->threads.y, f->threads.z,
                              f->shared_bytes),
                  "cudaDeviceSynchronize() || cudaGetLastError()");
    assert_success(RUN("nvcc", "-std=c++17", "-arch=native", "--fmad=false", "main.cu"));
    assert_success(RUN("./a.out"));
}
END_TEST

TEST_GROUP(gpu)
{
    ADD_UNLESS(gpu_absence(), a_gpu_keeps_the_assertions, COUNT_OF(files));
    ADD_UNLESS(test_has_program("nvcc") ? gpu_absence() : "there is no nvcc", nvcc_agrees,
               COUNT_OF(files));
}
