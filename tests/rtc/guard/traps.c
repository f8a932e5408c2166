/* Each construct that libtcc gets wrong, beside a twin that means the same and that it gets right.
 */
#include "tests/rtc/guard/wary.h"

struct trap {
    const char *message, *top, *wrong, *twin;
    int64_t expected;
};

#define RETURNS(type, count)                                                                       \
    "struct s { " type " v[" count "]; };"                                                         \
    "static struct s get(void) { struct s s = {{7}}; return s; }"                                  \
    "static void put(struct s *s) { s->v[0] = 7; }",                                               \
        "char kept[4] = {30}; *out = get().v[0]; *out += kept[0];",                                \
        "struct s s; put(&s); *out = s.v[0] + 30;", 37

#define BITS "struct s { unsigned a : 3, b : 3; char c; };"

/* A probe decides on these. */
static const struct trap bugs[] = {
    {"returns a 12-byte struct", RETURNS("float", "3")},
    {"returns a 3-byte struct", RETURNS("char", "3")},
    {"returns a 6-byte struct", RETURNS("short", "3")},
    {"returns a 5-byte struct", RETURNS("char", "5")},
    {"returns a 15-byte struct", RETURNS("char", "15")},
    {"both 0 or both 1", "int z = 1;", "*out = 1; if ((z ? 0 : 0) ? 8 : 9) *out = 2;",
     "*out = 1; if ((z ? 0 : 1) ? 8 : 9) *out = 2;", 2},
    {"both 0 or both 1", "enum { ON = 1 }; int z = 5;", "*out = ((z ? ON : 3 > 2) || z) + z;",
     "int on = z ? ON : 3 > 2; *out = (on || z) + z;", 6},
    {"drops the code", "int x = 1;", "*out = (x || 1) || ((x && 1) || 1);",
     "int one = 1; *out = (x || one) || ((x && one) || one);", 1},
    {"drops the code", "int x = 1;", "*out = x * 0 && ((x || 0) && x); *out += 4;",
     "*out = x * 0 && x; *out += 4;", 4},
    {"drops the code", "int x = 1;", "*out = sizeof((x ? 0 : 1) ? 2 : 3);",
     "*out = sizeof(x ? 3 : 2);", 4},
    {"before a statement expression", "int x; static int two(void) { return 2; }",
     "*out = (x < 1) + ({ if (x) two(); 2; });",
     "int less = x < 1; *out = less + ({ if (x) two(); 2; });", 3},
    {"is unsigned", "int t = 1;", "*out = (unsigned)(t && 1) - 2;",
     "unsigned u = t && 1; *out = u - 2;", UINT32_MAX},
    {"is unsigned", "int t = 1;", "*out = (t ? 0U : 0U) - 1 > 0;",
     "unsigned u = t ? 0U : 0U; *out = u - 1 > 0;", 1},
    {"is unsigned", "int t = 1; unsigned u;", "*out = -(u = t && t) / 2;",
     "u = t && t; *out = -u / 2;", INT32_MAX},
    {"is unsigned", "int t = 1;", "*out = !(unsigned)(t < 2) - 1;", "*out = !(t < 2) - 1;", -1},
    {"is unsigned", "int t;", "*out = t ? (unsigned)(t < 2) : -1;", "*out = t ? t < 2 : -1U;",
     UINT32_MAX},
    {"after ++ or --", BITS "struct s s = {1};", "*out = s.a++ - 2;", "*out = s.a - 2; s.a++;", -1},
    {"sizeof a variable-length", "int n = 3;", "char a[n]; *out = sizeof a - 4;",
     "char a[n]; *out = (long)sizeof a - 4;", -1},
    {"__builtin_expect", "int n = -1;", "*out = __builtin_expect(n, 0) < 1U;",
     "*out = (long)__builtin_expect(n, 0) < 1U;", 1},
    {"wrong type for this expression", "char a[3];", "*out = sizeof(0, a);",
     "*out = sizeof(0, &a[0]);", 8},
    {"to unsigned short", "signed char c = -1;", "*out = (unsigned short)c;",
     "*out = (unsigned short)(int)c;", 65535},
    {"switch on an assignment", "unsigned char c = 255;", "switch (++c) { case 0: *out = 1; }",
     "++c; switch (c) { case 0: *out = 1; }", 1},
    {"case outside the range", "unsigned u = -1;", "switch (u) { case -1: *out = 1; }",
     "switch (u) { case -1U: *out = 1; }", 1},
    {"pointer to a variable-length", "int n = 3; float m[6] = {0, 1, 2, 3, 4, 5};",
     "float (*a)[n] = (void *)m; *out = a[1][1];", "*out = m[1 * n + 1];", 4},
    {"pointer to a variable-length", "int n = 3;",
     "typedef char row[n]; row r; *out = (char *)(&r + 1) - r;",
     "typedef char row[n]; row r; *out = r + n - r;", 3},
    {"does not clear", BITS, "struct s s = {.b = 1}; *out = s.a + s.b + s.c;",
     "struct s s = {.b = 1, .a = 0, .c = 0}; *out = s.a + s.b + s.c;", 1},
    {"does not clear", BITS, "struct s s[2] = {0}; *out = s[0].b;",
     "struct s s[2] = {}; *out = s[0].b;", 0},
    {"does not clear", BITS, "*out = (struct s){1, 2}.c;",
     "static const struct s s = {1, 2}; *out = s.c;", 0},
    {"bit-fields of 64-bit types", "",
     "struct { unsigned long a : 40; } s; s.a = 3; *out = s.a - 4 > 0;",
     "struct { unsigned long a; } s; s.a = 3; *out = s.a - 4 > 0;", 1},
    {"sets something twice", "", "static int a[4] = {[0 ... 3] = 1, [2] = 2}; *out = a[2];",
     "static int a[4] = {[3] = 1, [0 ... 1] = 1, [2] = 2}; *out = a[2];", 2},
    {"sets something twice", "union u { struct { char a, b; } s; char v[2]; };",
     "union u u = {.s.a = 1, .v[1] = 2}; *out = u.s.a;", "union u u = {.v[1] = 2}; *out = u.s.a;",
     0},
    {"misplaces values", "", "int a[2][2] = {[0][0] = 1, 2}; *out = a[0][1];",
     "int a[2][2] = {[0] = {1, 2}}; *out = a[0][1];", 2},
    {"misplaces values", "", "int a[2][2] = {1, [1] = 2}; *out = a[1][0];",
     "int a[2][2] = {{1}, [1] = 2}; *out = a[1][0];", 2},
    {"range of initialisers", "int n;", "static int *p[2] = {[0 ... 1] = &n}; *out = p[1] == &n;",
     "static int *p[2] = {&n, &n}; *out = p[1] == &n;", 1},
    {"above INT_MAX", "", "enum { A = 0x80000000, B = A >> 31 }; *out = B;",
     "enum { A = 0x80000000 }; *out = A >> 31;", 1},
    {"misreads \\u", "", "*out = sizeof \"\\u00e9\";", "*out = sizeof \"\xc3\xa9\";", 3},
    {"rounds this integer twice", "", "*out = (float)0x8000008000000001 > 0x1p63f;",
     "*out = 9223372586610589697.0f > 0x1p63f;", 1},
    {"before it copies the struct",
     "struct s { long v[4]; }; static struct s get(int n) { struct s a[n]; a[n - 1].v[3] = 7;\n"
     "# 2 \"user.c\"\n return a[n - 1]; }\n# 1 \"user.c\"\nstatic struct s fixed(void)"
     "{ struct s a[1]; a[0].v[3] = 7; return a[0]; }",
     "*out = get(1).v[3];", "*out = fixed().v[3];", 7},
};

/* No libtcc is trusted with these: a message, and a function's body. */
static const char *const refusals[][2] = {
    {"corrupts the stack", "if (*out) { char a[out[0]]; } { char b[out[1]]; }"},
    {"corrupts the stack", "switch (*out) { case 0: { char a[out[0]]; } case 1:; }"},
    {"starts with '*'", "char a[*out];"},
    {"inside an expression", "*out = sizeof(char[out[0]]);"},
    {"vector_size", "typedef float four __attribute__((vector_size(16)));"},
    {"mode", "typedef int word __attribute__((__mode__(__word__)));"},
    {"cleanup", "int n __attribute__((cleanup(run)));"},
    {"align a local", "_Alignas(32) float a[8];"},
    {"align a local", "struct __attribute__((aligned(64))) line { char c; } a[2];"},
    {"typedef's alignment", "typedef float wide __attribute__((aligned(16)));"},
    {"to the next one", "struct s { char a __attribute__((aligned(8))), b; };"},
    {"mix of packing", "struct s { char c; int a __attribute__((aligned(2))); };"},
    {"mix of packing", "struct __attribute__((packed)) s { char c; int a : 9; };"},
    {"unnamed bit-field", "struct s { char c; int : 32; };"},
    {"of an enum", "enum __attribute__((packed)) e { A };"},
    {"64-bit enum", "enum { A = 1L << 40 };"},
    {"64-bit enum", "enum { A = -1UL };"},
    {"another one's type", "void f(char out, char a[][sizeof out]);"},
    {"crashes on &", "*out = (long)&((int *)0)[*out < 4];"},
    {"__builtin_expect", "*out = (unsigned short)__builtin_expect(*(signed char *)out, 1);"},
    {"long double", "*out = *out * 0.5L;"},
    {"long double", "long double x; x = *out;"},
    {"'_Complex'", "float _Complex z;"},
    {"'__int128'", "*out = (unsigned __int128)*out >> 64;"},
    {"'__asm__'", "__asm__(\"nop\");"},
    {"'__builtin_constant_p'", "*out = __builtin_constant_p(*out);"},
    {"too large for int64_t", "*out = -9223372036854775808 < 0;"},
    {"several bytes", "*out = 'a\\xff';"},
    {"'L' before a literal", "*out = L'a';"},
    {"without its middle", "*out = *out ?: 2;"},
    {"empty struct", "struct none {} x; void take(struct none); take(x);"},
    {"function pointer", "struct s { long n; double x; } (*get)(void); get();"},
    {"static integer", "static long n = (long)\"text\";"},
    {"flexible array", "static struct { int n, v[]; } s = {1, {2}};"},
    {"defined in a condition", "if (sizeof(enum { A })) *out = A;"},
    {"returns a condition", "return (void)(*out && out[1]);"},
};

START_TEST(a_live_bug_is_refused_with_its_line)
{
    const struct trap *bug = &bugs[_i];
    FAILS(wary_check(plain_function(bug->top, bug->wrong)), KILN_ERR_COMPILE, bug->message);
    ASSERT_CONTAINS(kiln_last_error(), "user.c:2: libtcc ");
}
END_TEST

START_TEST(its_twin_passes_and_is_right)
{
    const struct trap *bug = &bugs[_i];
    OK(wary_check(plain_function(bug->top, bug->twin)));
    ck_assert_int_eq(snippet_run(bug->top, bug->twin), bug->expected);
}
END_TEST

START_TEST(the_linked_libtcc_is_kept_from_it_or_gets_it_right)
{
    const struct trap *bug = &bugs[_i];
    if (snippet_build(snippet_kernel(bug->top, bug->wrong)) == KILN_OK)
        ck_assert_int_eq(snippet_run(bug->top, bug->wrong), bug->expected);
    else
        ASSERT_CONTAINS(kiln_last_error(), bug->message);
}
END_TEST

/* Builds the text with gcc, and returns the exit status of `main`. */
static int gcc_run(const char *text, const char *main_body)
{
    test_write("main.c", test_format("%s\nint main(void) { %s }\n", text, main_body));
    const struct test_run build = RUN("gcc", "-w", "main.c", "-o", "main");
    ck_assert_msg(build.status == 0, "%s", build.err);
    return RUN("./main").status;
}

static kiln_status probe_gcc(const char *source, int *result)
{
    *result = gcc_run(source, "return probe();");
    return KILN_OK;
}

START_TEST(a_compiler_without_the_bug_is_not_guarded)
{
    const struct trap *bug = &bugs[_i];
    const char *text = plain_function(bug->top, bug->wrong);
    OK(check_with(probe_gcc, text));
    ck_assert_int_eq(
        gcc_run(text, test_format("long n = 0; run(&n); return n == %ld;", (long)bug->expected)),
        1);
}
END_TEST

START_TEST(what_libtcc_treats_otherwise_than_gcc_is_refused)
{
    FAILS(wary_check(plain_function("", refusals[_i][1])), KILN_ERR_COMPILE, refusals[_i][0]);
    ASSERT_CONTAINS(kiln_last_error(), "user.c:2: ");
}
END_TEST

static int probes_run;
static kiln_status probe_status;

static kiln_status probe_counting(const char *source, int *result)
{
    (void)source;
    probes_run++;
    *result = 1;
    return probe_status;
}

START_TEST(a_probe_runs_when_first_needed_and_once)
{
    OK(check_with(probe_counting, plain_function(bugs[0].top, bugs[0].twin)));
    ck_assert_int_eq(probes_run, 0);
    for (int i = 0; i < 3; i++)
        OK(check_with(probe_counting, plain_function(bugs[i].top, bugs[i].wrong)));
    ck_assert_int_eq(probes_run, 1);
}
END_TEST

START_TEST(a_bug_is_live_for_as_long_as_its_probe_cannot_run)
{
    const char *text = plain_function(bugs[0].top, bugs[0].wrong);
    probe_status = KILN_ERR_NO_MEMORY;
    FAILS(check_with(probe_counting, text), KILN_ERR_COMPILE, "12-byte");
    probe_status = KILN_OK;
    OK(check_with(probe_counting, text));
}
END_TEST

START_TEST(a_static_function_counts_only_once_it_is_used)
{
    const char *top = "static int wide(signed char c) { return (unsigned short)c; }"
                      "static int outer(void) { return wide(-1); }";
    OK(wary_check(plain_function(top, "*out = 1;")));
    FAILS(wary_check(plain_function(top, "*out = outer();")), KILN_ERR_COMPILE, "user.c:1: ");
    FAILS(wary_check(test_format("static int outer(void); int (*f)(void) = outer; %s", top)),
          KILN_ERR_COMPILE, "unsigned short");
}
END_TEST

TEST_GROUP(traps)
{
    tcase_add_loop_test(group, a_live_bug_is_refused_with_its_line, 0, COUNT_OF(bugs));
    tcase_add_loop_test(group, its_twin_passes_and_is_right, 0, COUNT_OF(bugs));
    tcase_add_loop_test(group, the_linked_libtcc_is_kept_from_it_or_gets_it_right, 0,
                        COUNT_OF(bugs));
    if (test_has_program("gcc"))
        tcase_add_loop_test(group, a_compiler_without_the_bug_is_not_guarded, 0, COUNT_OF(bugs));
    else
        test_skip("a_compiler_without_the_bug_is_not_guarded", "it needs gcc");
    tcase_add_loop_test(group, what_libtcc_treats_otherwise_than_gcc_is_refused, 0,
                        COUNT_OF(refusals));
    tcase_add_test(group, a_probe_runs_when_first_needed_and_once);
    tcase_add_test(group, a_bug_is_live_for_as_long_as_its_probe_cannot_run);
    tcase_add_test(group, a_static_function_counts_only_once_it_is_used);
}
