#include "tests/tools/kiln/command.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <unistd.h>

/* A multiply-add that fusing would change, and a text that must survive as a C literal. */
static const char kernel_source[] =
    "\xef\xbb\xbf#include <kiln/kernel.h>\r\n#include <math.h>\r\n#include \"shape.h\"\r\n"
    "/* \"caf\xc3\xa9\" \\ what?\?/ */\r\n"
    "KILN_PARAMS(KILN_SCALAR(float, gain, 1))\r\n"
    "KILN_KERNEL(k, KILN_OUT(float, y))\r\n"
    "{ KILN_FOR(i, 1000) y[i] = shape((float)i * 0.1f, KILN_PARAM(gain)) + OFFSET; }\r\n";

static const char header_source[] =
    "#pragma once\n#if defined(NDEBUG) || \\\n  LEVEL > 1\n#error a macro of the "
    "application\n#endif\n"
    "static float shape(float x, float gain) { return x * gain + sqrtf(x) / 3 * x; }\n";

/* Runs both programs with the option in argv[1], and writes the results to the file argv[2]. */
static const char application_source[] =
    "#include <kiln.h>\n#include <stdio.h>\n"
    "extern const kiln_embedded first, second;\n"
    "int main(int argc, char **argv) {\n"
    "  const char *options[] = {argv[argc - 2], NULL};\n"
    "  const kiln_embedded *embedded[] = {&first, &second};\n"
    "  const kiln_param gain = kiln_param_float(\"gain\", 1.7);\n"
    "  static float y[2][1000];\n"
    "  for (int i = 0; i < 2; i++) {\n"
    "    kiln_device *d; kiln_stream *s; kiln_program *p; kiln_kernel *k;\n"
    "    if (kiln_device_open(\"host\", options, &d) || kiln_stream_create(d, &s) ||\n"
    "        kiln_program_from_embedded(d, embedded[i], NULL, &p) ||\n"
    "        kiln_specialize(p, \"k\", &gain, 1, &k) ||\n"
    "        KILN_LAUNCH(s, k, kiln_grid_auto(), &y[i][0]) || kiln_stream_sync(s))\n"
    "      return fputs(kiln_last_error(), stderr), 1;\n"
    "    printf(\"%d %g \", (int)kiln_kernel_tier(k), y[i][0]);\n"
    "    kiln_kernel_destroy(k); kiln_program_destroy(p); kiln_stream_destroy(s);\n"
    "    kiln_device_close(d);\n"
    "  }\n"
    "  FILE *file = fopen(argv[argc - 1], \"wb\");\n"
    "  return fwrite(y, sizeof y, 1, file) != 1 || fclose(file);\n"
    "}\n";

static const char *const compilers[] = {"gcc", "clang"};
static const char *const flag_sets[][3] = {{"-O0", "-std=c11", "-pedantic"},
                                           {"-O3", "-std=gnu17", "-march=native"}};

START_TEST(two_embedded_files_run_without_rtc_and_give_tccs_bits)
{
    const char *const *flags = flag_sets[_i % 2];
    const char *libraries = test_build_path(".libs"), *path = "a \"b\" c.c";
    test_write(path, kernel_source);
    test_write("headers/shape.h", header_source);
    test_write("main.c", application_source);
    setenv("KILN_RTC", "off", 1);
    OUTPUT(
        KILN("embed", path, "-I", "headers", "-D", "OFFSET=2", "-o", "first.c", "--name", "first"));
    OUTPUT(KILN("embed", path, "-Iheaders", "-DOFFSET", "--output=second.c", "--name=second"));
    ck_assert_int_eq(unlink(path) | unlink("headers/shape.h"), 0);

    OUTPUT(RUN(compilers[_i / 2], flags[0], flags[1], flags[2], "-Wall", "-Wextra", "-Werror",
               "-DNDEBUG", "-DLEVEL=2", "-I", test_source_path("include"), "main.c", "first.c",
               "second.c", "-L", libraries, "-Xlinker", "-rpath", "-Xlinker", libraries, "-lkiln",
               "-lm", "-o", "application"));
    /* Where the library is sanitized, the sanitizer must come first in the application too. */
    Dl_info sanitizer;
    if (dladdr(dlsym(RTLD_DEFAULT, "__asan_init"), &sanitizer))
        setenv("LD_PRELOAD", sanitizer.dli_fname, 1);
    ck_assert_str_eq(OUTPUT(RUN("./application", "rtc=off", "aot.bin")), "0 2 0 1 ");
    ck_assert_str_eq(OUTPUT(RUN("./application", "rtc=tcc", "tcc.bin")), "1 2 1 1 ");
    assert_same_file("aot.bin", "tcc.bin");
}
END_TEST

START_TEST(embedding_twice_gives_the_same_text_and_keeps_the_options)
{
    write_generic_kernels();
    OUTPUT(KILN("embed", "k.c", "-DT=int", "--math", "fast", "-o", "out.c", "--name", "n"));
    const char *text =
        OUTPUT(KILN("embed", "k.c", "-DT=int", "--math", "fast", "-o", "-", "--name", "n"));
    ck_assert(strcmp(text, test_read("out.c", NULL)) == 0);
    ASSERT_CONTAINS(text, "\"math=fast\"");
}
END_TEST

START_TEST(source_that_does_not_compile_is_not_embedded)
{
    write_kernel("KILN_KERNEL(k)\n{\n    undeclared();\n}");
    REFUSED(KILN("embed", "k.c", "-o", "out.c", "--name", "n"), "k.c:4");
    ck_assert_int_ne(access("out.c", F_OK), 0);
}
END_TEST

TEST_GROUP(embed)
{
    for (int i = 0; i < (int)COUNT_OF(compilers); i++) {
        if (test_has_program(compilers[i]))
            tcase_add_loop_test(group, two_embedded_files_run_without_rtc_and_give_tccs_bits, 2 * i,
                                2 * i + 2);
        else
            test_skip(test_format("embedding with %s", compilers[i]),
                      test_format("%s is not installed", compilers[i]));
    }
    tcase_add_test(group, embedding_twice_gives_the_same_text_and_keeps_the_options);
    tcase_add_test(group, source_that_does_not_compile_is_not_embedded);
}
