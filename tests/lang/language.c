/* What is built means what the source says. */
#include "tests/lang/snippet.h"

START_TEST(tokens_from_macros_stay_apart)
{
    const char *top = "#define LOAD *p\n#define MASK &y\n#define MINUS -";
    ck_assert_int_eq(snippet_run(top, "int x = 4, *p = &x; *out = 12/LOAD; /* */"), 3);
    ck_assert_int_eq(snippet_run(top, "int x = 4; *out = 1 MINUS-x;"), 5);
    FAILS(snippet_build(snippet_kernel(top, "int y; *out = 2 &MASK;")), KILN_ERR_COMPILE,
          "user.c:4");
}
END_TEST

START_TEST(a_line_directive_may_stand_among_macro_arguments)
{
    const char *top = "KILN_PARAMS(KILN_SCALAR(int, a, 1),\n#if 1\n KILN_SCALAR(int, b, 2),\n"
                      "#endif\n#line 5 \"user.c\"\n KILN_SCALAR(int, c, 3))";
    ck_assert_int_eq(snippet_run(top, "*out = KILN_PARAM(c) * 100 + __LINE__;"), 306);
    FAILS(snippet_build(snippet_kernel(top, "missing();")), KILN_ERR_COMPILE, "user.c:6:");
}
END_TEST

START_TEST(strings_keep_their_text)
{
    ck_assert_int_eq(snippet_run("", "*out = sizeof \"inline  \xc3\xa9 /* 0x1p0 \\\"\";"), 22);
    ck_assert_int_eq(snippet_run("\n\n", "*out = __LINE__ * 100 + sizeof __FILE__;"), 407);
    ck_assert_int_eq(snippet_run("#undef unix", "int unix = 3; *out = unix;"), 3);
}
END_TEST

START_TEST(packing_and_alignment_survive_the_headers)
{
    const char *top =
        "#include <stdint.h>\n#include <math.h>\n#include <stdalign.h>\n"
        "struct __attribute__((packed)) tight { char c; int32_t i; };\n"
        "struct wide { char c; int i __attribute__((__aligned__(sizeof(int) * 8))); };\n"
        "#pragma pack(push, 2)\nstruct even { char c; int32_t i; };\n"
        "#pragma pack(pop)\nstruct plain { char c; int32_t i; };\n"
        "static alignas(256) char line[3];";
    ck_assert_int_eq(snippet_run(top, "*out = sizeof(struct tight);"), 5);
    ck_assert_int_eq(snippet_run(top, "*out = sizeof(struct wide);"), 64);
    ck_assert_int_eq(snippet_run(top, "*out = sizeof(struct even);"), 6);
    ck_assert_int_eq(snippet_run(top, "*out = sizeof(struct plain);"), 8);
    ck_assert_int_eq(snippet_run(top, "*out = (uintptr_t)line % 256;"), 0);
}
END_TEST

START_TEST(hints_are_accepted)
{
    const char *top = "#define UNROLL _Pragma(\"GCC unroll 4\")\n#warning only a remark\n"
                      "__attribute__((always_inline, __const__)) static inline int twice(int x)\n"
                      "{ return 2 * x; }";
    const char *body = "*out = 0;\n#pragma omp simd\nfor (int i = 0; i < 2; i++)\n"
                       "UNROLL for (int j = 0; j < 3; j++) *out += twice(j);";
    ck_assert_int_eq(snippet_run(top, body), 12);
}
END_TEST

START_TEST(a_mixed_struct_crosses_by_pointer)
{
    struct mixed {
        int32_t count;
        float scale;
        double offset;
    };
    double result = 0;
    const struct {
        double *out;
        struct mixed value;
    } arguments = {&result, {3, 0.5F, 10}};
    struct image *image;
    OK(snippet_compile("struct mixed { int32_t count; float scale; double offset; };\n"
                       "KILN_KERNEL(run, KILN_OUT(double, out), KILN_VAL(struct mixed, m))\n"
                       "{ *out = m.count * m.scale + m.offset; }",
                       &image));
    image->entry(&(struct kiln_block_){.kiln_count = 1}, &arguments, 0, 1);
    ck_assert_double_eq(result, 11.5);
    image_destroy(image);
}
END_TEST

static const char *const unsupported[][2] = {
    {"typedef float four __attribute__((vector_size(16)));", "vector_size"},
    {"__attribute__((constructor)) static void early(void) {}", "constructor"},
    {"static _Thread_local int own;", "_Thread_local"},
    {"int add(int *p) { return __atomic_fetch_add(p, 1, 0); }", "__atomic_fetch_add"},
    {"int add(int *p) { return __sync_fetch_and_add(p, 1); }", "__sync_fetch_and_add"},
    {"#include <complex.h>", "complex.h"},
    {"unsigned __int128 wide;", "__int128"},
    {"void idle(void) { __asm__(\"nop\"); }", "inline assembly"},
};

START_TEST(foreign_code_is_named)
{
    FAILS(snippet_build(test_format("\n%s\n", unsupported[_i][0])), KILN_ERR_COMPILE,
          unsupported[_i][1]);
    ASSERT_CONTAINS(kiln_last_error(), "user.c:2:");
    ASSERT_CONTAINS(kiln_last_error(), "only the native compiler");
}
END_TEST

TEST_GROUP(language)
{
    tcase_add_test(group, tokens_from_macros_stay_apart);
    tcase_add_test(group, a_line_directive_may_stand_among_macro_arguments);
    tcase_add_test(group, strings_keep_their_text);
    tcase_add_test(group, packing_and_alignment_survive_the_headers);
    tcase_add_test(group, hints_are_accepted);
    tcase_add_test(group, a_mixed_struct_crosses_by_pointer);
    tcase_add_loop_test(group, foreign_code_is_named, 0, COUNT_OF(unsupported));
}
