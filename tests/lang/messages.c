/* An error names the user's file and line. */
#include "tests/lang/snippet.h"

static const char *const faults[][2] = {
    {"int a;\nint b = ;\n", "user.c:2:"},
    {"int a;\r\n\r\n/* \xc3\xa9\r\n*/ int b = ;\r\n", "user.c:4:"},
    {"#define A \\\n 1\n\n\n\n\n\n\n\n\n\n\nint b = ;\n", "user.c:13:"},
    {"#pragma unroll\n#pragma pack(1)\n#include <math.h>\nint b = ;\n", "user.c:4:"},
    {"KILN_KERNEL(k,\n KILN_IN(int, a),\n KILN_IN(int, b))\n{\n c = 1;\n}\n", "user.c:5:"},
    {"int f(int a)\n{\n a++\n\n return a;\n}\n", "user.c:3:5: error: expected ';'"},
    {"int a = missing\n\n + 1;\n", "user.c:1:9: error: use of the undeclared identifier 'missing'"},
    {"\n#error a: warning: #warning\n", "user.c:2:"},
    {"\n#error not like this\n", "user.c:2:2: error: #error not like this"},
    {"\nstatic inline int unused(void)\n{\n return missing;\n}\n", "user.c:4:"},
    {"static inline int used(void)\n{\n return missing;\n}\nint f(void) { return used(); }\n",
     "user.c:3:"},
    {"float f(void)\n{\n return sqrtt(2.0);\n}\n",
     "user.c:3:9: error: call to the undeclared function 'sqrtt'"},
    {"\nint helper(int);\nKILN_KERNEL(k) { helper(1); }\n",
     "error: 'helper' is declared, but not defined"},
    {"\nstatic int helper(int);\nKILN_KERNEL(k) { helper(1); }\n",
     "error: 'helper' is declared, but not defined"},
    {"\nextern char **environ;\nKILN_KERNEL(k) { *environ = 0; }\n",
     "error: 'environ' is declared, but not defined"},
    {"KILN_KERNEL(k, KILN_IN(int, a))\n{\n a[0] = 1;\n}\n", "user.c:3:7: error: cannot assign"},
    {"int f(int *p)\n{\n return p;\n}\n", "user.c:3:9: error: "},
    {"#define GAIN 2\n#if GAIN > 1.5\n#endif\n", "user.c:2:"},
    {"\n#if \"text\"\n#endif\n", "user.c:2:"},
    {"\n#if ({ 1; })\n#endif\n", "user.c:2:"},
    {"\n#if 1 / 0\n#endif\n", "user.c:2:"},
    {"\n#if 1 + ) + 2\n#endif\n", "user.c:2:"},
    {"\n # line 40 __FILE__\nint a = ;\n", "user.c:40:"},
    {"int a;\n# 3 \"other.h\"\nint c = ;\n", "other.h:3:"},
    {"\n#defnie A 1\n", "user.c:2:"},
    {"int c = 'a;\n", "user.c:1:9: error: "},
    {"int f(void) { goto in; return ({ in: 2; }); }", "statement expression"},
    {"void f(int n) { switch (n) { case 1: n = ({ case 3: 2; }); } }", "statement expression"},
    {"static a = 1;", "implicit int"},
    {"float *f(int *p) { return p; }", "incompatible"},
    {"KILN_PARAMS(KILN_SCALAR(int, n, 1))\nint f(void) { return KILN_PARAM(n); }",
     "kiln_context kiln"},
    {"KILN_KERNEL(k) { KILN_FOR(i, 9) if (i % 2) return; }", "use 'continue'"},
    {"KILN_KERNEL(k) { KILN_FOR_THREADS(i, 9) break; }", "use 'continue'"},
    {"KILN_KERNEL(k) { KILN_FOR_BLOCKS(i, 9) goto end; end:; }", "use 'continue'"},
    /* A #line that leads back, and one that leads just ahead, into another file. */
    {"int a;\n\n\nint b;\n#line 2 \"other.h\"\nint c = ;\n", "other.h:2:"},
    {"int a;\n#line 4 \"other.h\"\nint c = ;\n", "other.h:4:"},
    {"#line 1 \"other.h\"\nint a;\n#line 2 \"user.c\"\n\nint c = ;\n", "user.c:3:"},
    {"int a;\n#line 1\nint c = ;\n", "user.c:1:"},
};

START_TEST(a_fault_is_placed)
{
    FAILS(snippet_build(faults[_i][0]), KILN_ERR_COMPILE, faults[_i][1]);
}
END_TEST

START_TEST(errors_come_together_each_once_with_a_caret_and_their_macro)
{
    test_write("half.h", "#define HALF(x) ((x) / two)\n");
    FAILS(snippet_build("#include \"half.h\"\nint f(int a)\n{\n    a = HALF(a);\n    a += two;\n   "
                        " return a.b;\n}\n"),
          KILN_ERR_COMPILE, "    return a.b;\n");
    const char *message = kiln_last_error();
    ASSERT_CONTAINS(message, "    a = HALF(a);\n        ^\n");
    ASSERT_CONTAINS(message, "half.h:1:24: note: expanded from macro 'HALF'");
    ck_assert_ptr_null(strstr(strstr(message, "'two'") + 1, "'two'"));
}
END_TEST

START_TEST(a_path_comes_out_as_it_went_in)
{
    static const char *const sources[] = {"#error", "int a = ;", "asm(\"\");"};
    const char *path = "/my files/\"q\" back\\slash/gr\xc3\xbc\xc3\x9f ?\?/ %s\t.c";
    struct text literal = {0};
    text_add_literal(&literal, path, strlen(path));
    FAILS(snippet_build(test_format("#line 7 %s\n%s\n", literal.data, sources[_i])),
          KILN_ERR_COMPILE, test_format("%s:7:", path));
    ck_assert_int_eq(kiln_last_error()[0], '/');
    text_free(&literal);
}
END_TEST

TEST_GROUP(messages)
{
    tcase_add_loop_test(group, a_fault_is_placed, 0, COUNT_OF(faults));
    tcase_add_test(group, errors_come_together_each_once_with_a_caret_and_their_macro);
    tcase_add_loop_test(group, a_path_comes_out_as_it_went_in, 0, 3);
}
