/* What libtcc gets wrong or refuses if it reads the source for itself. */
#include "tests/lang/snippet.h"

#define RETURNS(type, count)                                                                       \
    "struct s { " type " v[" count "]; };"                                                         \
    "static struct s get(void) { struct s s = {{7}}; return s; }",                                 \
        "char kept[4] = {30}; *out = get().v[0]; *out += kept[0];", 37

#define BITS "struct s { unsigned a : 3, b : 3; char c; };"

static const struct {
    const char *top, *body;
    int64_t expected;
} traps[] = {
    {RETURNS("float", "3")},
    {RETURNS("char", "3")},
    {RETURNS("short", "3")},
    {RETURNS("char", "5")},
    {RETURNS("char", "15")},
    {"int z = 1;", "*out = 1; if ((z ? 0 : 0) ? 8 : 9) *out = 2;", 2},
    {"enum { ON = 1 }; int z = 5;", "*out = ((z ? ON : 3 > 2) || z) + z;", 6},
    {"int x = 1;", "*out = (x || 1) || ((x && 1) || 1);", 1},
    {"int x = 1;", "*out = x * 0 && ((x || 0) && x); *out += 4;", 4},
    {"int x = 1;", "*out = sizeof((x ? 0 : 1) ? 2 : 3);", 4},
    {"int x; static int two(void) { return 2; }", "*out = (x < 1) + ({ if (x) two(); 2; });", 3},
    {"int t = 1;", "*out = (unsigned)(t && 1) - 2;", UINT32_MAX},
    {"int t = 1;", "*out = (t ? 0U : 0U) - 1 > 0;", 1},
    {"int t = 1; unsigned u;", "*out = -(u = t && t) / 2;", INT32_MAX},
    {"int t = 1;", "*out = !(unsigned)(t < 2) - 1;", -1},
    {"int t;", "*out = t ? (unsigned)(t < 2) : -1;", UINT32_MAX},
    {BITS "struct s s = {1};", "*out = s.a++ - 2;", -1},
    {"int n = 3;", "char a[n]; *out = sizeof a - 4;", -1},
    {"int n = -1;", "*out = __builtin_expect(n, 0) < 1U;", 1},
    {"char a[3];", "*out = sizeof(0, a);", 8},
    {"signed char c = -1;", "*out = (unsigned short)c;", 65535},
    {"unsigned char c = 255;", "switch (++c) { case 0: *out = 1; }", 1},
    {"unsigned u = -1;", "switch (u) { case -1: *out = 1; }", 1},
    {"int n = 3; float m[6] = {0, 1, 2, 3, 4, 5};", "float (*a)[n] = (void *)m; *out = a[1][1];",
     4},
    {"int n = 3;", "typedef char row[n]; row r; *out = (char *)(&r + 1) - r;", 3},
    {BITS, "struct s s = {.b = 1}; *out = s.a + s.b + s.c;", 1},
    {BITS, "struct s s[2] = {0}; *out = s[0].b;", 0},
    {BITS, "*out = (struct s){1, 2}.c;", 0},
    {"", "struct { unsigned long a : 40; } s; s.a = 3; *out = s.a - 4 > 0;", 1},
    {"", "static int a[4] = {[0 ... 3] = 1, [2] = 2}; *out = a[2];", 2},
    {"union u { struct { char a, b; } s; char v[2]; };",
     "union u u = {.s.a = 1, .v[1] = 2}; *out = u.s.a;", 0},
    {"", "int a[2][2] = {[0][0] = 1, 2}; *out = a[0][1];", 2},
    {"", "int a[2][2] = {1, [1] = 2}; *out = a[1][0];", 2},
    {"int n;", "static int *p[2] = {[0 ... 1] = &n}; *out = p[1] == &n;", 1},
    {"", "enum { A = 0x80000000, B = A >> 31 }; *out = B;", 1},
    {"", "*out = sizeof \"\\u00e9\";", 3},
    {"", "*out = (float)0x8000008000000001 > 0x1p63f;", 1},
    {"struct s { long v[4]; }; static struct s get(int n) { struct s a[n]; a[n - 1].v[3] = 7;"
     " return a[n - 1]; }",
     "*out = get(1).v[3];", 7},
    {"int n = 2;", "if (n) { char a[n]; a[0] = 1; } { char b[n + 1]; b[2] = 5; *out = b[2]; }", 5},
    {"int n = 3, *p = &n;", "char a[*p]; *out = sizeof a + sizeof(char[n][2]);", 9},
    {"",
     "_Alignas(32) float a[8]; struct __attribute__((aligned(64))) { char c; } b[2]; *out = "
     "(long)a % 32 + (long)b % 64;",
     0},
    {"struct s { char a __attribute__((aligned(8))), b; };", "*out = offsetof(struct s, b);", 1},
    {"struct __attribute__((packed)) s { char c; int a : 9, b : 30; };",
     "struct s s = {1, -3, 77}; *out = s.a + s.b + sizeof s;", 80},
    {"#pragma pack(1)\nstruct s { char c; int a : 3 __attribute__((aligned(16))); };",
     "*out = sizeof(struct s);", 2},
    {"enum __attribute__((packed)) e { A }; enum { B = 1L << 40 };",
     "*out = sizeof(enum e) + (B >> 39);", 3},
    {"signed char c = -1;", "*out = (unsigned short)__builtin_expect(c, 1);", 65535},
    {"int n = 7;", "long double x = n * 0.5L; *out = x * 4;", 14},
    {"int n;", "*out = (n ?: 2) + L'a';", 99},
    {"struct none {}; static int take(struct none x, int n) { return n; }",
     "*out = take((struct none){}, 4);", 4},
    {"struct s { long n; double x; }; static struct s make(void) { return (struct s){3, 0.5}; }",
     "struct s (*get)(void) = make; *out = get().n + get().x * 2;", 4},
    {"", "static struct { int n, v[]; } s = {1, {2, 3}}; *out = s.v[1];", 3},
    {"enum { A = 5 };", "*out = 0; if (sizeof(enum { A = 1 })) *out += A; *out += A;", 6},
    {"unsigned long n = 1UL << 62;",
     "switch (n) { case 1 ... -9UL: *out = 1; break; case -8UL ... -1UL: *out = 2; }", 1},
    {"#if 0x80000000 > -1\n#define A 1\n#endif", "*out = A;", 1},
    {"_Pragma(\"pack(1)\") struct tight { char c; int i; };", "*out = sizeof(struct tight);", 5},
};

START_TEST(a_trap_has_the_right_value_on_every_tier)
{
    snippet_expect(traps[_i].top, traps[_i].body, traps[_i].expected);
}
END_TEST

TEST_GROUP(traps)
{
    tcase_add_loop_test(group, a_trap_has_the_right_value_on_every_tier, 0, COUNT_OF(traps));
}
