/* Source that is refused: the error names the cause, and the device goes on. */
#include "tests/conformance/harness.h"

/* The first failure on the way from source to the kernel `k`. The source starts on line 2. */
static kiln_status try_source(const char *source, const char *const *options)
{
    kiln_program *program = NULL;
    kiln_kernel *kernel = NULL;
    const char *text = test_format("#include <kiln/kernel.h>\n%s\n", source);
    kiln_status status = kiln_program_from_source(device, "my file.c", text, options, &program);
    if (status == KILN_OK)
        status = kiln_specialize(program, "k", NULL, 0, &kernel);
    kiln_kernel_destroy(kernel);
    kiln_program_destroy(program);
    return status;
}

static void assert_device_works(void)
{
    int64_t *cell = new_cell();
    append(stream, cell, 3);
    ck_assert_int_eq(read_cell(cell), 3);
}

static const char *repeat(const char *format, int count)
{
    char *text = host_zeros((size_t)count * (strlen(format) + 8));
    char *end = text;
    for (int i = 0; i < count; i++)
        for (const char *c = format; *c; c++)
            end = *c == '@' ? stpcpy(end, test_format("%d", i)) : mempcpy(end, c, 1);
    return text;
}

TEST(a_mistake_is_reported_with_its_file_and_line, FROM_SOURCE)
{
    FAILS(try_source("KILN_KERNEL(k)\n{\n    int a = ;\n}", NULL), KILN_ERR_COMPILE, "my file.c:4");
    FAILS(try_source("KILN_KERNEL(k)\n{ sqroot(2); }", NULL), KILN_ERR_COMPILE, "sqroot");
    ASSERT_CONTAINS(kiln_last_error(), "my file.c:3");
    FAILS(try_source("int absent(void);\nKILN_KERNEL(k) { absent(); }", NULL), KILN_ERR_COMPILE,
          "absent");
    FAILS(try_source("KILN_PARAMS(KILN_SCALAR(int, a, 1))\nKILN_KERNEL(k) { KILN_PARAM(typo); }",
                     NULL),
          KILN_ERR_COMPILE, "typo");
    FAILS(try_source("", NULL), KILN_ERR_NOT_FOUND, "none");
    assert_device_works();
}

TEST(a_mistake_that_only_the_native_tier_sees_has_its_line_too, ONE_MODE | ON_CPU)
{
    OK(kiln_device_set(device, "rtc=native"));
    FAILS(try_source("KILN_KERNEL(k) {\n#if KILN_ON_NATIVE\nint a = ;\n#endif\n}", NULL),
          KILN_ERR_COMPILE, "my file.c:4");
    assert_device_works();
}

TEST(a_parameter_is_never_a_constant_expression, FROM_SOURCE)
{
    static const char *const uses[] = {"enum { N = GET(n) };", "switch (1) { case GET(n):; }",
                                       "static const int s = GET(n); (void)s;"};
    for (size_t i = 0; i < COUNT(uses); i++) {
        const char *source = test_format("KILN_PARAMS(KILN_SIZE(n, 1, 2))\n"
                                         "KILN_KERNEL(k) { %s }",
                                         uses[i]);
        FAILS(try_source(source, OPTIONS("define=GET=KILN_PARAM")), KILN_ERR_COMPILE,
              "my file.c:3");
        if (mode->first_tier == KILN_TIER_TCC)
            OK(try_source(source, OPTIONS("define=GET=KILN_EXTENT")));
    }
}

TEST(declarations_past_a_limit_are_refused, FROM_SOURCE)
{
    FAILS(try_source(test_format("KILN_KERNEL(k%s) {}", repeat(", KILN_VAL(int, a@)", 33)), NULL),
          KILN_ERR_COMPILE, "32 arguments");
    FAILS(try_source(test_format("KILN_PARAMS(%s) KILN_KERNEL(k) {}",
                                 repeat(",KILN_SCALAR(int, p@, 0)", 65) + 1),
                     NULL),
          KILN_ERR_COMPILE, "64 parameters");
    FAILS(try_source("struct s { char c[4097]; }; KILN_KERNEL(k, KILN_VAL(struct s, v)) {}", NULL),
          KILN_ERR_INVALID, "4096");
    FAILS(try_source("KILN_PARAMS(KILN_TABLE(char, t, (1 << 20) + 1)) KILN_KERNEL(k) {}", NULL),
          KILN_ERR_COMPILE, "1 MiB");
    FAILS(try_source("KILN_PARAMS(KILN_SIZE(n, 9, 8)) KILN_KERNEL(k) {}", NULL), KILN_ERR_INVALID,
          "`n`");
    FAILS(try_source("KILN_KERNEL(k) {} KILN_BOUNDS(other, 0, 0, 1)", NULL), KILN_ERR_COMPILE,
          "`other`");
    assert_device_works();
}

TEST(a_declaration_without_its_tag_is_told_the_tags, FROM_SOURCE)
{
    static const char *const sources[][2] = {
        {"KILN_KERNEL(k, float *x) {}", "write each argument of a kernel as KILN_IN"},
        {"KILN_KERNEL(k, KILN_OUT(int, x), int n) {}", "write each argument"},
        {"KILN_KERNEL(k, KILN_OUT(int, x),) {}", "write each argument"},
        {"KILN_KERNEL(k, KILN_SCALAR(int, n, 1)) {}", "write each argument"},
        {"KILN_PARAMS() KILN_KERNEL(k) {}", "KILN_PARAMS takes one or more of KILN_SCALAR"},
        {"KILN_PARAMS(int n) KILN_KERNEL(k) {}", "KILN_PARAMS takes one or more"},
        {"KILN_PARAMS(KILN_VAL(int, n)) KILN_KERNEL(k) {}", "KILN_PARAMS takes one or more"},
    };
    for (size_t i = 0; i < COUNT(sources); i++) {
        FAILS(try_source(sources[i][0], NULL), KILN_ERR_COMPILE, sources[i][1]);
        ck_assert_ptr_null(strstr(kiln_last_error(), "KILN_MEMBER_"));
        ASSERT_CONTAINS(kiln_last_error(), "my file.c:2");
    }
}

TEST(an_argument_declared_with_brackets_is_refused, FROM_SOURCE)
{
    FAILS(try_source("KILN_KERNEL(k, KILN_IN(double, m[4])) {}", NULL), KILN_ERR_COMPILE, "m[4]");
    assert_device_works();
}

TEST(source_past_the_size_or_nesting_limit_is_refused, FROM_SOURCE)
{
    if (backend->traits & ON_CPU) /* a GPU's driver maps far more */
        test_cap_resources();
    FAILS(try_source(repeat("/* a comment. */\n", 1 << 20), NULL), KILN_ERR_INVALID, "limit");
    FAILS(try_source(test_format("KILN_KERNEL(k) { (void)%s1%s; }", repeat("(", 200000),
                                 repeat(")", 200000)),
                     NULL),
          KILN_ERR_INVALID, "my file.c:2");
    assert_device_works();
}

TEST(a_wrong_program_option_or_path_is_refused, ONE_MODE)
{
    static const char *const options[] = {"speed=high",  "math=quick",   "math",
                                          "define=1X=2", "bounds=k=1,2", "bounds=k=0,0,-1"};
    for (size_t i = 0; i < COUNT(options); i++)
        FAILS(try_source("KILN_KERNEL(k) {}", OPTIONS(options[i])), KILN_ERR_INVALID, options[i]);
    FAILS(try_source("", OPTIONS("speed=high")), KILN_ERR_INVALID, "math=strict");
    FAILS(try_source("KILN_KERNEL(k) {}", OPTIONS("bounds=j=0,0,1")), KILN_ERR_NOT_FOUND, "\"j\"");
    kiln_program *program = NULL;
    FAILS(kiln_program_from_file(device, "absent.c", NULL, &program), KILN_ERR_NOT_FOUND,
          "absent.c");
    FAILS(kiln_program_from_file(device, ".", NULL, &program), KILN_ERR_IO, "directory");
    assert_device_works();
}
