/* Kernels that the random ones are not like, which must also give the bits that they give as
 * fibers. */
#include "base/common.h"
#include "base/text.h"
#include "tests/threads/oracle.h"
#include "tests/threads/tiers.h"

static const char prelude[] =
    "#include <kiln/kernel.h>\n#include <stdarg.h>\n#include <stdio.h>\n#include <stdlib.h>\n"
    "typedef uint32_t u32;\n"
    "#define T kiln_thread_id()\n"
    "#define MINE own[kiln_block_id() * 256 + T]\n"
    "#define STIR_4 a = a * a + (a >> 3); a = a * a + (a >> 5); a ^= a * a >> 7; a += a * a >> 9;\n"
    "#define STIR STIR_4 STIR_4 STIR_4 STIR_4 STIR_4 STIR_4 /* so that lanes pay */\n"
    "static int cell(const int *p, int row, int k) { return p[row * 40 + k]; }\n"
    "static const u32 table[2] = {7, 8};\n"
    "static u32 get(const u32 *p) { return *p; }\n"
    "__attribute__((noinline)) static u32 next(const u32 *p) { return *p + 1; }\n"
    "struct four { u32 a[4]; };\n"
    "static struct four from(u32 x) { return (struct four){{x, x + 1, x + 2, x + 3}}; }\n"
    "static int sum(int n, ...) { va_list a; va_start(a, n); n += va_arg(a, double); va_end(a); "
    "return n; }\n";

static const struct {
    const char *name, *body;
} corners[] = {
    {"difference_of_indices_bounds_a_barriers_loop",
     "KILN_SHARED u32 s[256]; for (int i = T; i - T < n; i += 256) { s[T] = in[i % 256] + i; "
     "kiln_barrier(); MINE += s[255 - T]; kiln_barrier(); }"},
    {"difference_of_pointers_bounds_a_barriers_loop",
     "KILN_SHARED u32 s[256]; u32 *row = own + 512 + T * 4; for (u32 *p = row; p - row < 4; p++) { "
     "s[T] = p - own; kiln_barrier(); MINE += s[255 - T]; kiln_barrier(); }"},
    {"index_times_zero_outlives_a_barrier",
     "int i = T; i += n; kiln_barrier(); const int zero = i * 0, step = i - T; kiln_barrier(); "
     "MINE = zero + step;"},
    {"uniform_is_set_before_a_region_and_changed_in_it",
     "u32 step = kiln_block_count() * 64, total = 0; { u32 i = T; step <<= 1; for (; i < n; i += "
     "step) total += i; } MINE = total;"},
    {"bits_of_a_uniform_float_are_changed", "const float s = sinf(n); KILN_FOR(i, n) { u32 a = i + "
                                            "(s > 0); STIR items[i] = a + (powf(n, i % 2) > 5); }"},
    {"call_reads_what_the_thread_wrote",
     "u32 (*f)(const u32 *) = n ? get : next; if (T != 3 || kiln_block_id()) return; "
     "kiln_barrier(); own[T - 3] = 5; const u32 y = f(own), z = next(own); kiln_barrier(); own[1] "
     "= y + z + T;"},
    {"table_is_read_behind_a_return",
     "const long b = kiln_block_id(); if (b * 256 + T >= 200) return; const u32 y = table[b << "
     "33]; kiln_barrier(); MINE = y + 1;"},
    {"null_pointer_in_lanes_that_are_off", "KILN_FOR(i, n) { const u32 *p = i & 1 ? in + i % 255 : "
                                           "0; items[i] = (p && *p > 5) + (p ? p[1] : 3); }"},
    {"each_lane_has_a_pointer_of_its_own",
     "KILN_FOR(i, n) { u32 a = 1, b = 2, *p = in[i % 256] & 1 ? &a : i & 2 ? &b : items + i; *p += "
     "i; items[i] += a * 100 + b; }"},
    {"rows_that_overlap_within_a_thread",
     "KILN_FOR(i, 300) { u32 *from = own + i * 100, *to = from + i % 64 * (i > 99); for (int k = "
     "0; k < 36; k++) from[k] = in[k + i % 200]; for (int k = 0; k < n / 30; k++) to[k + 1] = "
     "from[k] * 3 + to[0]; }"},
    {"rows_end_with_the_buffer",
     "KILN_FOR(i, 40) { u32 s = i; for (int k = 0; k < n / 10; k++) ((uint8_t *)items)[i * 100 + "
     "k] = s += ((const uint8_t *)in)[924 - i * 9 + k]; }"},
    {"bit_fields_and_unions",
     "KILN_FOR(i, n) { struct { unsigned a : 3; int b : 5; } s = {i, i}; union { float f; u32 u; "
     "unsigned char c[4]; } u = {i * 0.37f}; if (i & 4) s.b += 7; u.c[i & 3] ^= 1; items[i] = s.a "
     "+ s.b * 8 + u.u; }"},
    {"calls_that_run_lane_by_lane",
     "KILN_FOR(i, n) { char b[20]; snprintf(b, sizeof b, \"%d\", (int)i * 7); items[i] = atoi(b) + "
     "sum(i, 2.5 * i) + (i % 3 ? get : next)(in + i % 256); }"},
    {"variable_length_arrays_across_barriers",
     "int v[n % 7 + 2]; for (int k = 0; k < n % 7 + 2; k++) v[k] = T + k; kiln_barrier(); if (T > "
     "200) return; int w[T % 3 + 1]; w[T % 3] = 4; kiln_barrier(); MINE = v[T % 2] + sizeof w + "
     "w[T % 3];"},
    {"pointers_to_locals_across_barriers",
     "u32 a = T, b = 2 * T, *p = T & 1 ? &a : &b, *q = (u32[]){T, 2}; *p += 3; kiln_barrier(); "
     "KILN_FOR_THREADS(i, 700) *p += in[i % 256]; MINE = a * 1000 + b + q[T & 1];"},
    {"row_starts_where_a_guarded_load_says",
     "const u32 *p = T & 1 ? in + T : 0; u32 a = 0; for (int k = 0; k < n / 50; k++) { int j; if "
     "(p) j = *p & 15; a += in[T * 7 % 200 + k + (p ? j : 0)]; STIR } MINE = a;"},
    {"inner_row_starts_where_the_outer_one_says",
     "KILN_SHARED int s[256 * 40]; u32 a = 0; for (int k = 0; k < 40; k++) s[T * 40 + k] = 0; "
     "kiln_barrier(); for (int k = 0; k < n / 50; k++) { s[T * 40 + k] = T * k % 200; for (int j = "
     "0; j < n / 50; j++) { a += in[cell(s, T, k) + j]; STIR } } MINE = a;"},
    {"grid_stride_loop_keeps_its_index",
     "const int all = kiln_block_count() * 256; int i = kiln_block_id() * 256 + T; for (; i < n; i "
     "+= all) items[i] += in[i % 256] + i; MINE = i;"},
    {"switch_into_a_loop",
     "KILN_FOR(i, n) { int m = i % 5 + 1; switch (i % 3) { case 0: do { items[i] += 1; case 2: "
     "items[i] += 20; case 1: items[i] += 300; } while (--m > 0); } }"},
    {"goto_round_a_collective",
     "int k = 0; again: MINE += kiln_block_sum(T + k); if (++k < 3) goto again;"},
    {"arrays_in_returned_structs",
     "KILN_FOR(i, n) items[i] = from(i).a[i & 3] + next((i & 1 ? from(i) : from(2 * i)).a);"},
    {"arguments_that_are_assigned", "n -= T; own += kiln_block_id() * 256 + T; kiln_barrier(); "
                                    "const u32 **p = &in; *p += T & 1; *own = in[T / 2] + n;"},
};

START_TEST(odd_kernels_agree_with_fibers)
{
    struct launch launches[COUNT_OF(corners)];
    struct text source = {0};
    text_add(&source, prelude);
    for (size_t k = 0; k < COUNT_OF(corners); k++) {
        launches[k] = (struct launch){corners[k].name, 2, 256, 1000, corners[k].name};
        text_format(&source,
                    "KILN_KERNEL(%s, KILN_IN(u32, in), KILN_INOUT(u32, own), KILN_INOUT(u32, "
                    "items), KILN_VAL(int, n)) { %s }\n",
                    corners[k].name, corners[k].body);
    }
    compare_with_fibers(&(struct batch){source.data, launches, COUNT_OF(corners)}, _i, 0);
    text_free(&source);
}
END_TEST

TEST_GROUP(corners)
{
    tcase_add_loop_test(group, odd_kernels_agree_with_fibers, FIRST_NATIVE, FIRST_NATIVE + 1);
    tcase_add_loop_test(group, odd_kernels_agree_with_fibers, TIER_COUNT - 1, TIER_COUNT);
}
