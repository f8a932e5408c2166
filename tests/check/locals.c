/* A thread's own variables, and its arithmetic. */
#include "tests/check/planted.h"

#define BLOCK "const int64_t b = kiln_block_id();\n"

static const struct planted unshared[] = {
    {"unshared local: each thread has its own `total`, and KILN_ONCE sees only thread 0's",
     "int total = 0;\n"
     "KILN_FOR_THREADS(i, 4) total += x[i]; //!\n"
     "int pooled = 0; KILN_FOR_THREADS(i, 4) pooled += x[i];\n"
     "pooled = kiln_block_sum(pooled);\n"
     "KILN_ONCE y[kiln_block_id()] = bug ? total : pooled; //!",
     NULL},
    {"unshared local: each thread has its own `scale`, and only one has set it",
     "int scale = 1; KILN_SHARED int common;\n"
     "KILN_ONCE scale = common = x[3]; //!\n"
     "kiln_barrier();\n"
     "KILN_FOR(i, 256) y[i] *= bug ? scale : common; //!",
     NULL},
    {"unshared local: each thread has its own `count`, and only one has set it",
     BLOCK "int count = 0;\n"
           "KILN_ONCE count = x[9]; //!\n"
           "const int all = kiln_block_broadcast(count, 0), twice = 2 * count;\n"
           "KILN_FOR_THREADS(i, bug ? twice : all) y[b * 64 + i] = 0; //!",
     NULL},
    {"unshared local: each thread has its own `sum`, and that holds only its own part",
     BLOCK "int sum = 1;\n"
           "KILN_FOR_THREADS(i, 64) sum += x[i]; //!\n"
           "KILN_FOR_THREADS(i, 64) y[b * 64 + i] = bug ? x[i] / sum : 0; //!",
     NULL},
    {"unshared local: each thread has its own `best`, and KILN_ONCE sees only",
     "int best = -1;\n"
     "KILN_FOR(i, 256) if (x[i] > best) best = x[i]; //!\n"
     "const int half = best / 2;\n"
     "KILN_ONCE if (bug) kiln_atomic_max(y, half); //!",
     NULL},
    {"unshared local: each thread has its own `found`, and KILN_ONCE sees only",
     "int found = -1;\n"
     "KILN_FOR_THREADS(i, 64) if (x[i] == 5 * bug) found = (int)i; //!\n"
     "KILN_ONCE y[kiln_block_id()] = found; //!",
     NULL},
    {"unshared local: each thread has its own `kept`, and has set that in several iterations",
     BLOCK "int kept = 0;\n"
           "KILN_FOR_THREADS(i, 32 << bug) kept = x[i]; //!\n"
           "kiln_barrier();\n"
           "KILN_FOR_THREADS(i, 32 << bug) y[b * 64 + i] = kept; //!",
     "KILN_BOUNDS(k, 32, 0, 0)"},
    {"unshared local: each thread has its own `tile[0]`, and only one has set it",
     BLOCK "int tile[64] = {0};\n"
           "KILN_FOR_THREADS(i, 64) tile[i] = x[i]; //!\n"
           "kiln_barrier();\n"
           "KILN_FOR_THREADS(i, 64) y[b * 64 + i] = tile[bug ? 63 - i : i]; //!",
     NULL},
    {"unshared local: each thread has its own `sum`, and KILN_ONCE sees only",
     "const int total = total_of(kiln, x, 1 + 9 * bug);\n"
     "KILN_ONCE y[kiln_block_id()] = total; //!",
     "static int total_of(kiln_context kiln, const int *x, int n) { int sum = 0;\n"
     "KILN_FOR_THREADS(i, n) sum += x[i]; //!\n"
     "return sum; }"},
    {"unshared local: each thread has its own `s`, and only one has set it",
     "int s = 0;\n"
     "KILN_ONCE s = x[8]; //!\n"
     "if (!bug) s = kiln_block_broadcast(s, 0);\n"
     "s /= 2;\n"
     "KILN_FOR(i, 256) y[i] -= s; //!",
     NULL},
    {"unshared local: each thread has its own `w`, and only one has set it",
     "int2 w = {0, 0};\n"
     "KILN_ONCE w = make_int2(x[1], x[2]); //!\n"
     "if (!bug) w.y = kiln_block_broadcast(w.y, 0);\n"
     "const int2 copy = w;\n"
     "KILN_FOR(i, 256) y[i] = copy.y; //!",
     NULL},
    {"unshared local: each thread has its own `p`, and only one has set it",
     "int p = 1, j = 0;\n"
     "while (j++ < 3) {\n"
     "    KILN_FOR(i, 256) y[i] += x[i] / p; //!\n"
     "    KILN_ONCE p = x[j] + 1; //!\n"
     "    if (!bug) p = kiln_block_broadcast(p, 0);\n"
     "}",
     NULL},
    {"unshared local: each thread has its own `n`, and KILN_ONCE sees only",
     BLOCK "int n = 0;\n"
           "KILN_FOR_THREADS(i, 999) kiln_shared_atomic_add(&n, 1); //!\n"
           "if (!bug) n = kiln_block_sum(n);\n"
           "KILN_ONCE y[b] = n; //!",
     NULL},
    {"unshared local: each thread has its own `s`, and that holds only its own part",
     "int s = 1;\n"
     "KILN_FOR_THREADS(i, 256) s += x[i]; //!\n"
     "const int total = kiln_block_sum(s);\n"
     "KILN_FOR(i, 256) y[i] = x[i] / (bug ? s : total); //!",
     NULL},
    {"unshared local: each thread has its own `s`, and KILN_ONCE sees only",
     BLOCK "int s = 1;\n"
           "KILN_FOR_THREADS(i, 256) s += x[i]; //!\n"
           "if (!bug) s = kiln_block_max(s);\n"
           "KILN_ONCE { s /= 2;\n"
           "    y[b] = s; } //!",
     NULL},
    {"unshared local: each thread has its own `s`, and only thread 0's is used",
     BLOCK "int s = 1;\n"
           "KILN_FOR_THREADS(i, 256) s += x[i]; //!\n"
           "const int id = kiln_thread_id();\n"
           "if (!bug) s = kiln_block_sum(s);\n"
           "if (id == 0) y[b] = s; //!",
     NULL},
    {"unshared local: each thread has its own `s`, and only some threads' parts are used",
     "int s = 1;\n"
     "KILN_FOR_THREADS(i, 256) s += x[i]; //!\n"
     "if (!bug) s = kiln_warp_sum(s);\n"
     "if (kiln_lane_id() == 0) kiln_atomic_add(y, s); //!",
     NULL},
    {"unshared local: each thread has its own `s`, and only some threads' parts are used",
     BLOCK "int s = 1;\n"
           "KILN_FOR_THREADS(i, 256) s += x[i]; //!\n"
           "if (!bug) s = kiln_block_sum(s);\n"
           "KILN_FOR_THREADS(i, 64) y[b * 64 + i] = s / 256; //!",
     NULL},
    {"unshared local: each thread has its own `f`, and only some have set it",
     "int f = 0;\n"
     "KILN_FOR_THREADS(i, 256) if (x[i] > 250) f = 1; //!\n"
     "if (!bug) f = kiln_block_max(f);\n"
     "if (f) //!\n"
     "    KILN_FOR(i, 256) y[i] = 1;",
     NULL},
    {"unshared local: each thread has its own `f`, and only some have set it",
     "int f = 0;\n"
     "KILN_FOR_THREADS(i, 256) if (x[i] > 250) f = 1; //!\n"
     "if (!bug) f = kiln_block_max(f);\n"
     "KILN_FOR_THREADS(i, 999) if (f) kiln_atomic_add(y, 1); //!",
     NULL},
    {"unshared local: each thread has its own `s`, and that holds only its own part",
     "KILN_SHARED int tile[256];\n"
     "int s = 1;\n"
     "KILN_FOR_THREADS(i, 256) s += x[i]; //!\n"
     "if (!bug) s = kiln_block_sum(s);\n"
     "KILN_FOR_THREADS(i, 256) { const int v = x[i]; tile[i] = v / s; } //!\n"
     "kiln_barrier();\n"
     "KILN_FOR(i, 256) y[i] = tile[i];",
     NULL},
    {"unshared local: each thread has its own `s`, and that holds only its own part",
     "int s = 1;\n"
     "KILN_FOR_THREADS(i, 256) s += x[i]; //!\n"
     "scale(kiln, x, y, kiln_block_sum(s));\n"
     "if (bug) scale(kiln, x, y, twice(s));",
     "static int twice(int v) { return 2 * v; }\n"
     "static void scale(kiln_context kiln, const int *x, int *y, int by) {\n"
     "KILN_FOR(i, 256) y[i] = x[i] / by; } //!"},
    {"uninitialised read: 4 bytes at offset 252 of local `tile` (256 bytes), in `tile[63]`",
     BLOCK "int tile[64];\n"
           "KILN_FOR_THREADS(i, 64) tile[i] = x[i];\n"
           "kiln_barrier();\n"
           "KILN_FOR_THREADS(i, 64) y[b * 64 + i] = tile[bug ? 63 - i : i]; //!",
     NULL},
    {"uninitialised read: local `scale` has no value",
     "int scale; //!\n"
     "KILN_ONCE scale = x[3];\n"
     "if (!bug) scale = kiln_block_broadcast(scale, 0);\n"
     "KILN_FOR(i, 256) y[i] *= scale; //!",
     NULL},
    {"another thread's value: 4 bytes at offset 252 of KILN_PRIVATE `own`",
     BLOCK "KILN_PRIVATE(int, own, 64);\n"
           "KILN_FOR_THREADS(i, 64) KILN_AT(own, i) = x[i];\n"
           "kiln_barrier();\n"
           "KILN_FOR_THREADS(i, 64) y[b * 64 + i] = KILN_AT(own, bug ? 63 - i : i); //!",
     NULL},
};

static const struct planted others[] = {
    {"uninitialised read: 4 bytes at offset 0 of local `own`",
     "KILN_FOR(i, 256) for (int round = 0; round < 2; round++) {\n"
     "    int own[2];\n"
     "    if (round == 0 || !bug) own[0] = round;\n"
     "    y[i] += own[0]; //!\n"
     "}",
     NULL},
    {"out of bounds: 4 bytes at offset 12 of local `own` (12 bytes), in `own[3]`",
     "KILN_FOR(i, 256) {\n"
     "    int own[x[3]];\n"
     "    for (int j = 0; j < 3 + bug; j++) own[j] = j; //!\n"
     "    y[i] = own[i % 3];\n"
     "}",
     NULL},
    {"out of bounds: 4 bytes at offset 4000 of static `table` (12 bytes), in `table[1000]`",
     "KILN_FOR(i, 256) y[i] = tables[0][bug ? 1000 : i % 3]; //!",
     "static const int table[] = {4, 5, 6}, *const tables[] = {table};"},
    {"host pointer: ",
     "KILN_SHARED int *published; int own = 5;\n"
     "if (kiln_thread_id() == 0) published = bug ? &own : y + 64 * kiln_block_id();\n"
     "kiln_barrier();\n"
     "if (kiln_thread_id() == 1) *published = 3; //!\n"
     "kiln_barrier();",
     NULL},
    {"freed memory: 4 bytes at offset 0 of memory from malloc (8 bytes)",
     "KILN_FOR(i, 256) {\n"
     "    int *p = calloc(1, sizeof *p);\n"
     "    p = realloc(p, 2 * sizeof *p);\n"
     "    if (bug) free(p);\n"
     "    y[i] = *p; //!\n"
     "    if (!bug) free(p);\n"
     "}",
     "#include <stdlib.h>"},
    {"out of bounds: 1 byte at offset 3 of local `word`",
     "KILN_FOR(i, 1) {\n"
     "    char word[3] = {'a', 'b', bug ? 'c' : 0}, text[20];\n"
     "    y[i] = sprintf(text, \"%*d%.3s%%%s\", 2, 1, word, word); //!\n"
     "}",
     NULL},
    {"misaligned access: 8 bytes at offset 4 of allocation 2",
     "KILN_FOR(i, 1) {\n"
     "    ((struct tight *)y)->wide = 3;\n"
     "    *(int64_t *)(y + 4 - 3 * bug) = 5; //!\n"
     "}",
     "struct __attribute__((packed)) tight { char tag; int64_t wide; };"},
    {"write to a KILN_IN: ",
     "struct view view = {bug ? (int *)x : y};\n"
     "KILN_FOR(i, 256) set(&view, i);",
     "struct view { int *data; };\n"
     "static void set(struct view *v, int64_t i) { v->data[i] = 1; } //!"},
    {"division by zero: ",
     "KILN_FOR(i, 256)\n"
     "    if (bug || KILN_PARAM(parts) > 0) y[i] = 12 / KILN_PARAM(parts); //!",
     "KILN_PARAMS(KILN_SCALAR(int, parts, 0))"},
    {"oversized shift: a number of 32 bits is shifted by 40",
     "KILN_FOR(i, 256)\n"
     "    y[i] = bug ? x[i] >> KILN_PARAM(by) : (int)((int64_t)x[i] >> KILN_PARAM(by)); //!",
     "KILN_PARAMS(KILN_SCALAR(int, by, 40))"},
    {"misplaced warp call: ",
     "int sum = 0;\n"
     "if (kiln_thread_id() < 64 - 16 * bug) sum = kiln_warp_sum(1); //!\n"
     "KILN_ONCE y[kiln_block_id()] = sum;",
     NULL},
};

START_TEST(a_local_that_is_taken_for_the_blocks_is_found_and_its_twin_is_clean)
{
    planted_run(unshared, _i);
}
END_TEST

START_TEST(a_threads_own_mistake_is_found_and_its_twin_is_clean)
{
    planted_run(others, _i);
}
END_TEST

#define PART "int s = 0; KILN_FOR_THREADS(i, 999) s += x[i % 256];"

/* Each sets a local in a loop or KILN_ONCE, and means it to be the thread's own. */
static const char *const sound[] = {
    "int s = 0; KILN_FOR(i, 256) s += x[i]; if (s) kiln_atomic_add(y, s);",
    "int s = 0; KILN_ONCE s = 9; KILN_FOR(i, 256) s += x[i]; s = kiln_block_sum(s);"
    "KILN_ONCE kiln_atomic_add(y, s);",
    "int extra = 0; KILN_ONCE extra = 9; const int v = extra + x[1];"
    "y[kiln_block_id()] = kiln_block_sum(v);",
    "int v = 0; KILN_ONCE v = x[1]; kiln_barrier(); KILN_ONCE y[kiln_block_id()] = v;",
    "KILN_SHARED int all[256]; int s = 0; KILN_FOR_THREADS(i, 999) s += x[i % 256];"
    "KILN_FOR_THREADS(t, 256) all[t] = s; kiln_barrier();"
    "KILN_ONCE { for (int t = 1; t < 256; t++) s += all[t]; y[kiln_block_id()] = s; }",
    "int s = 0; for (int k = 0; k < 3; k++) KILN_FOR_THREADS(i, 64) s += x[i + k];"
    "KILN_FOR_THREADS(i, 64) y[kiln_block_id() * 64 + i] = s;",
    "int n = 0; KILN_FOR_THREADS(i, 999) n += x[i % 256] == 7; int at = kiln_block_scan(n);"
    "KILN_FOR_THREADS(i, 999) if (x[i % 256] == 7) y[kiln_block_id() * 64 + at++] = 1;",
    "unsigned seed = 1; KILN_FOR_THREADS(i, 999) seed = seed * 5 + 1;"
    "KILN_FOR(i, 256) y[i] = (int)(seed = seed * 5 + 1);",
    "if (kiln_thread_id() > 0) return; y[kiln_block_id()] = kiln_warp_shuffle_down(x[1], 1);",
    "int bias = 0; KILN_ONCE bias = x[9]; const int v = kiln_thread_id() ? 1 : bias;"
    "KILN_FOR(i, 256) y[i] = v;",
    "int c[2] = {0}; KILN_FOR(i, 256) c[x[i] % 2]++;"
    "for (int k = 0; k < 2; k++) { const int n = kiln_block_sum(c[k]); KILN_ONCE "
    "kiln_atomic_add(y + k, n); }",
    PART "KILN_FOR_THREADS(t, kiln_thread_count()) if (kiln_block_id() == 0) y[t] = s;",
    PART "KILN_FOR_THREADS(t, kiln_thread_count()) kiln_atomic_add(y + t, s * x[t]);",
    "int v = 0; KILN_FOR(i, 256) v += x[i]; KILN_FOR(i, 256) y[i] += 2 * v;",
    "KILN_SHARED int all[256]; const int id = kiln_thread_id();"
    "int n = 0; KILN_FOR_THREADS(i, 256) if (x[i] == 7) n++;"
    "KILN_FOR_THREADS(t, 256) all[t] = n; kiln_barrier();"
    "KILN_ONCE y[kiln_block_id()] = n + all[id + 7];",
    PART "KILN_SHARED int all[256]; const int id = kiln_thread_id();"
         "if (id >= 128) all[id] = s; kiln_barrier();"
         "if (id < 128) kiln_atomic_add(y, s += all[id + 128]);",
    PART "KILN_SHARED int all[256]; const int id = kiln_thread_id();"
         "all[id] = s; kiln_barrier(); for (int t = 1; t < 256; t++) s += all[id ^ t];"
         "KILN_FOR(i, 256) y[i] = x[i] / s;",
    PART "for (int k = 16; k > 0; k /= 2) s += kiln_warp_shuffle_xor(s, k);"
         "KILN_FOR(i, 256) y[i] = x[i] / s;",
    PART "KILN_ONCE s += x[9]; s = kiln_block_sum(s);"
         "KILN_FOR(i, 256) y[i] = x[i] / s;",
    PART "const int before = kiln_block_scan(s);"
         "if (kiln_thread_id() == 255) y[kiln_block_id()] = before + s;",
    "int best = -1, at = 0; KILN_FOR_THREADS(i, 999) if (x[i % 256] - i > best) { best = x[i % "
    "256] - i + !i; at = i; }"
    "if (best == kiln_block_max(best)) y[kiln_block_id()] = at;",
    "int best = -1, at = 0; KILN_FOR_THREADS(i, 999) if (x[i % 256] - i > best) { best = x[i % "
    "256] - i + !i; at = i; }"
    "if (best != kiln_block_max(best)) return; y[kiln_block_id()] = at;",
    "int v = 0; KILN_FOR_THREADS(i, 256) v = x[i];"
    "KILN_FOR_THREADS(i, kiln_block_id() + 1) y[kiln_block_id() * 64 + i] = v;",
    "int carry = 0; KILN_ONCE carry = 9; carry += x[kiln_thread_id()];"
    "if (kiln_block_id() == 0) y[kiln_thread_id()] = carry;",
    PART "int *own = &s; *own = kiln_block_sum(s);"
         "KILN_FOR(i, 256) y[i] = x[i] / s;",
};

START_TEST(a_local_that_is_meant_for_the_thread_is_no_finding)
{
    site_open("cpu", OPTIONS("rtc=tcc"));
    const int32_t *x = site_iota();
    OK(KILN_LAUNCH(one,
                   site_kernel(test_format(
                       "KILN_KERNEL(k, KILN_IN(int, x), KILN_INOUT(int, y)) { %s }", sound[_i])),
                   kiln_grid_blocks(4), x, site_iota()));
    OK(kiln_stream_sync(one));
    site_close();
}
END_TEST

TEST_GROUP(locals)
{
    tcase_add_loop_test(group, a_local_that_is_taken_for_the_blocks_is_found_and_its_twin_is_clean,
                        0, COUNT_OF(unshared));
    tcase_add_loop_test(group, a_threads_own_mistake_is_found_and_its_twin_is_clean, 0,
                        COUNT_OF(others));
    tcase_add_loop_test(group, a_local_that_is_meant_for_the_thread_is_no_finding, 0,
                        COUNT_OF(sound));
}
