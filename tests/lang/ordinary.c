/* What kernels commonly hold. */
#include "tests/lang/snippet.h"

static const char top[] =
    "#define MIN(a, b) ((a) < (b) ? (a) : (b))\n"
    "#define MAX(a, b) ((a) > (b) ? (a) : (b))\n"
    "#define CLAMP(v, low, high) MIN(MAX(v, low), high)\n"
    "#define RETURNS(n) struct s##n { int v[n]; };"
    " static struct s##n get##n(void) { struct s##n s = {{n}}; return s; }\n"
    "#define N 8\n"
    "RETURNS(1) RETURNS(2) RETURNS(4) RETURNS(5) RETURNS(6)\n"
    "typedef struct { float x, y, z; } float3;\n"
    "static float sum(float3 v) { return v.x + v.y + v.z; }\n"
    "#pragma pack(push, 1)\n struct header { char kind; int size; };\n#pragma pack(pop)\n"
    "enum mode { OFF, ON, HIGH = 1u << 31 };\n"
    "KILN_PARAMS(KILN_SCALAR(int, on, 1), KILN_SIZE(n, 4, 16), KILN_TABLE(float, taps, 3))";

static const struct {
    const char *body;
    int64_t expected;
} bodies[] = {
    {"*out = (x ? 1 : 0) + (zero ? 0 : 1) + (x > 2 ? true : false);", 3},
    {"*out = (x && zero) + (x || zero) + !(x && x);", 1},
    {"while (1) if (++*out > 8) break; do { ++*out; } while (0); for (;;) break;", 10},
    {"if (N > 4 && x) *out = 1; if (N < 4 && x) *out = 2; if (x && N > 4) *out += 2;", 3},
    {"if (KILN_ON_TCC || x) *out = 1; if (KILN_ON_GPU && (x || zero)) *out = 2;", 1},
    {"*out = (N < 4 && x > 1 && x < 9) + (N > 4 || (x ? zero : x)) + (x && N > 4 ? 5 : 6);", 6},
    {"*out = (x > 0 ? 1.0f : -1.0f) * 7;", 7},
    {"*out = CLAMP(x, 0, 1) + CLAMP(x * 100, 0, 255) + CLAMP(-x, 0u, 1u) + MAX(N, 1);", 265},
    {"*out = CLAMP(x * 0.25f, 0.0f, 1.0f) * 8 + CLAMP(x > 1, 0, 1) + MIN(x ? 1 : 0, 1);", 8},
    {"uint32_t flags = 0; flags |= (x ? 1u : 0u) << 31; *out = flags + (zero ? 1u : 0u);",
     1L << 31},
    {"*out = get1().v[0] + get2().v[0] + get4().v[0] + get5().v[0] + get6().v[0];", 18},
    {"float3 a = {1, 2, 3}, b = a; b.z = x ? a.x : 0; *out = sum(b) + sum((float3){.y = 1});", 5},
    {"uint8_t c = 200; *out = (unsigned short)-x + (unsigned short)c + (uint16_t)(int8_t)-1;",
     65533 + 200 + 65535},
    {"float a[x], b[x][x + 1]; memset(a, 0, sizeof a); b[2][3] = 5;"
     "for (int i = 0; i < 2; i++) { int c[x]; c[1] = 1; a[1] += c[1]; }"
     "*out = a[1] + b[2][3] + (long)(sizeof a / sizeof *a);",
     10},
    {"float m[2][3] = {{1, 2, 3}, {4, 5, 6}}, (*row)[3] = m; *out = row[1][1];", 5},
    {"struct { unsigned a : 3; int b : 5; } s = {7, -2}; s.a++; s.b -= x; *out = s.a + s.b;", -5},
    {"struct { int a, b[2]; char s[4]; } v[] = {1, 2, 3, \"ab\", [2] = {.b[1] = 4, .a = 1}};"
     "*out = sizeof v + v[0].s[1] + v[2].b[1];",
     48 + 'b' + 4},
    {"union { struct { float r, g; }; float v[2]; } c = {.g = 2, .r = 1}; *out = c.v[1];", 2},
    {"switch (x) { case -1: case ON: *out = 1; break; case 2 ... 4: *out = 2; default: ++*out; }",
     3},
    {"*out = ({ __typeof__(x) t = x; t * t; }) + _Generic(x + 1L, long: 1, default: 2);", 10},
    {"if (__builtin_expect(x > 1, 1)) goto done; *out = 0; done: *out = HIGH >> 31;", 1},
    {"_Alignas(16) float a[4]; static _Alignas(64) const char b[3] = {1};"
     "*out = (uintptr_t)a % 16 + (uintptr_t)b % 64 + sizeof(struct header);",
     5},
    {"float (*f)(float3) = sum; *out = f((float3){1, 1, 1}) + sizeof(long double);", 19},
    {"KILN_SHARED int tile[KILN_EXTENT(n)]; KILN_PRIVATE(int, own, 4); *out = 0;"
     "KILN_FOR_THREADS_2D(i, 2, j, 2) tile[2 * i + j] = KILN_AT(own, 2 * i + j) = 1; "
     "kiln_barrier();"
     "int own_sum = 0; KILN_FOR(i, 4) own_sum += tile[i] > 0 ? 1 : 0;"
     "own_sum = kiln_block_sum(own_sum); KILN_ONCE kiln_atomic_add(out, own_sum);"
     "KILN_ONCE { if (zero && (KILN_PARAM(on) || KILN_PARAM(taps)[0])) kiln_raise(1, 2, 3, 4); }",
     4},
};

START_TEST(an_ordinary_construct_runs_on_every_tier)
{
    snippet_expect(top, test_format("int x = 3, zero = 0; %s", bodies[_i].body),
                   bodies[_i].expected);
}
END_TEST

/* A wrong size makes this array's length negative. */
#define ASSERT_SIZE(...)                                                                           \
    OK(snippet_build(                                                                              \
        test_format("char a[sizeof(%s) == %zu ? 1 : -1];", #__VA_ARGS__, sizeof(__VA_ARGS__))))

/* clang-format off */
START_TEST(types_have_the_sizes_that_the_host_compiler_gives)
{
    ASSERT_SIZE(struct { char c; double d; short s; });
    ASSERT_SIZE(struct { char c; int a : 20, b : 20; short : 0; char d; });
    ASSERT_SIZE(struct { char c; int : 9; });
    ASSERT_SIZE(struct __attribute__((packed)) { char c; long n; });
    ASSERT_SIZE(struct { char c; _Alignas(16) char d; int rest[]; });
    ASSERT_SIZE(union { char c[5]; struct { short a, b; }; });
    ASSERT_SIZE(int (*[3])(void));
    ASSERT_SIZE(char[(int)7.5 + '\n' + 010 + (-7 / 2 + 5U) % 4 + (1L << 33 >> 32)]);
    ASSERT_SIZE("a\x41\101\n" "b");
    ASSERT_SIZE((short[]){1, [4] = 2, 3});
}
END_TEST
/* clang-format on */

TEST_GROUP(ordinary)
{
    tcase_add_loop_test(group, an_ordinary_construct_runs_on_every_tier, 0, COUNT_OF(bodies));
    tcase_add_test(group, types_have_the_sizes_that_the_host_compiler_gives);
}
