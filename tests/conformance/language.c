/* The C that kernels are written in, and the options of programs. */
#include "tests/conformance/harness.h"

#include <stdio.h>

KERNEL_FILE(language);

TEST(standard_headers_helpers_and_64_parameters_work_in_a_kernel_named_memcpy, EVERYWHERE)
{
    kiln_kernel *kernel = specialize(load(language_file, NULL), "memcpy",
                                     PARAMS(kiln_param_int("p87", -2), kiln_param_int("p10", -1)));
    void *verdict = new_verdict();
    OK(KILN_LAUNCH(stream, kernel, ONE_BLOCK, verdict, 2));
    assert_verdict(verdict);
}

TEST(printf_prints_to_standard_output, EVERYWHERE)
{
    ck_assert_ptr_nonnull(freopen("printed", "w", stdout));
    OK(KILN_LAUNCH(stream, kernel_of(language_file, "printf"), ONE_BLOCK, 1.25));
    OK(kiln_stream_sync(stream));
    fflush(stdout);
    ck_assert_str_eq(test_read("printed", NULL), "block 0 -9223372036854775808 1.25 !\n");
}

static int64_t result_of(kiln_program *program)
{
    int64_t *cell = new_cell();
    OK(KILN_LAUNCH(stream, specialize(program, "k", NULL, 0), ONE_BLOCK, cell));
    return read_cell(cell);
}

/* That differs between x86-64 and Arm. */
TEST(a_struct_with_an_unnamed_bit_field_has_the_hosts_size, FROM_SOURCE | ON_CPU)
{
    const char *source =
        "#include <kiln/kernel.h>\n"
        "KILN_KERNEL(k, KILN_OUT(int64_t, out)) { *out = sizeof(struct { char c; int : 9; }); }";
    struct padded {
        char c;
        int : 9;
    };
    kiln_program *program = NULL;
    OK(kiln_program_from_source(device, "k.c", source, NULL, &program));
    ck_assert_int_eq(result_of(program), sizeof(struct padded));
    kiln_program_destroy(program);
}

TEST(a_file_as_people_save_it_works, FROM_SOURCE)
{
    const char *path = "my \"own\" kernels/it's caf\xc3\xa9 \\ $x.c";
    test_write(path,
               "\xef\xbb\xbf#include <kiln/kernel.h>\r\n/* \xe2\x88\x91 na\xc3\xafve */\r\n"
               "#define SIX \\\r\n  6\r\n"
               "KILN_KERNEL(k, KILN_OUT(int64_t, out)) { *out = SIX * 10 + __LINE__; } // \xe9");
    kiln_program *program = NULL;
    OK(kiln_program_from_file(device, path, NULL, &program));
    ck_assert_int_eq(result_of(program), 65);
    kiln_program_destroy(program);
}

TEST(defines_reach_every_tier_and_cflags_only_the_native_one, FROM_SOURCE)
{
    const char *source = "#ifndef FLAG\n#define FLAG 0\n#endif\n"
                         "KILN_KERNEL(k, KILN_OUT(int64_t, out)) { *out = VALUE + FLAG; }";
    ck_assert_int_eq(result_of(compile(source, OPTIONS("define=VALUE=sizeof \"a=b c\""))), 6);
    ck_assert_int_eq(
        result_of(compile(source, OPTIONS("define=VALUE=7", "cflag=-DFLAG=100", "math=fast"))),
        mode->first_tier == KILN_TIER_NATIVE ? 107 : 7);
}

TEST(under_auto_source_that_only_the_native_compiler_takes_waits_for_it, ONE_MODE | ON_CPU)
{
    const char *source = "KILN_KERNEL(k, KILN_OUT(int64_t, out))\n"
                         "{ *out = (int64_t)(((__int128)5 << 100) >> 100); }";
    kiln_program *program = compile(source, NULL);
    ck_assert_int_eq(result_of(program), 5);
    ck_assert_int_eq(kiln_kernel_tier(specialize(program, "k", NULL, 0)), KILN_TIER_NATIVE);
    OK(kiln_device_set(device, "rtc=tcc"));
    FAILS(kiln_specialize(program, "k", NULL, 0, &(kiln_kernel *){NULL}), KILN_ERR_COMPILE,
          "test.c:3");
}

TEST(a_layout_that_depends_on_the_tier_is_refused, ONE_MODE | ON_CPU)
{
    static const char *const declarations[] = {
        "KILN_KERNEL(k, KILN_VAL(number, odd)) {}",
        "KILN_KERNEL(k, KILN_IN(number, odd)) {}",
        "KILN_PARAMS(KILN_SCALAR(number, odd, 0)) KILN_KERNEL(k) {}",
    };
    for (size_t i = 0; i < COUNT(declarations); i++) {
        const char *source = test_format("#if KILN_ON_TCC\ntypedef int32_t number;\n#else\n"
                                         "typedef float number;\n#endif\n%s",
                                         declarations[i]);
        kiln_kernel *kernel = specialize(compile(source, NULL), "k", NULL, 0);
        OK(kiln_device_set(device, "log=off"));
        FAILS(kiln_kernel_wait(kernel), KILN_ERR_COMPILE, "`odd`");
        ck_assert_int_eq(kiln_kernel_tier(kernel), KILN_TIER_TCC);
    }
}
