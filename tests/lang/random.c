/* Random kernels must give the oracle's bits under libtcc, gcc and clang, and on a GPU.
 * KILN_TEST_SEEDS=FIRST,COUNT runs that many batches in place of the usual few. */
#include "base/common.h"
#include "tests/cuda/probe.h"
#include "tests/lang/invent.h"
#include "tests/support/rig.h"

#include <math.h>
#include <stdlib.h>

/* A batch's first kernels run their rows as lanes: under a mask, and as a whole gang. */
enum { KERNELS = 100, LOOPED = 12, ROWS = 16, BATCHES = 3 };

union cell {
    uint64_t whole;
    double real;
};
typedef union cell table[KERNELS][SLOTS][ROWS];

static uint64_t seed_of(int batch, int kernel)
{
    return test_random(&(uint64_t){(uint64_t)batch * KERNELS + (uint64_t)kernel});
}

static void write_access(struct text *out, bool loads)
{
    text_format(out, "\n#define %s", loads ? "LOAD struct s s;" : "STORE");
    for (int slot = 0; slot < SLOTS; slot++) {
        const char *member = slot_kind(slot) < F32 ? "whole" : "real", *name = slot_names[slot];
        if (loads)
            text_format(out, " %s %s = c[%d * %d + row].%s;", slot < KINDS ? kind_names[slot] : "",
                        name, slot, ROWS, member);
        else
            text_format(out, " c[%d * %d + row].%s = %s;", slot, ROWS, member, name);
    }
}

static void write_source(struct text *out, int batch)
{
    text_format(out, "%sunion cell { uint64_t whole; double real; };", invent_prelude);
    write_access(out, true);
    write_access(out, false);
    for (int k = 0; k < KERNELS; k++) {
        struct number slots[SLOTS];
        for (int slot = 0; slot < SLOTS; slot++)
            slots[slot] = (struct number){.kind = slot_kind(slot)};
        text_format(out,
                    "\n__attribute__((noinline)) static void k%d(kiln_context kiln, union cell *c, "
                    "int row) { %s { LOAD ",
                    k,
                    k >= LOOPED ? ""
                    : k % 2     ? "KILN_FOR(row, 16)"
                                : "KILN_FOR_THREADS(row, 16)");
        invent_statements(seed_of(batch, k), slots, out);
        text_add(out, " STORE } }");
    }
    text_add(out, "\nKILN_KERNEL(k, KILN_INOUT(union cell, c)) {");
    for (int k = 0; k < KERNELS; k++)
        text_format(out, "%s k%d(kiln, c + %d, %s);",
                    k == LOOPED ? " for (int row = 0; row < 16; row++) {" : "", k, k * SLOTS * ROWS,
                    k < LOOPED ? "0" : "row");
    text_add(out, " } }\n");
}

static union cell cell_of(struct number value)
{
    return value.kind < F32 ? (union cell){.whole = value.whole} : (union cell){.real = value.real};
}

static void predict(int batch, table inputs, table expected)
{
    uint64_t state = (uint64_t)batch;
    for (int i = 0; i < KERNELS * ROWS; i++) {
        const int k = i / ROWS, row = i % ROWS;
        struct number slots[SLOTS];
        for (int slot = 0; slot < SLOTS; slot++)
            inputs[k][slot][row] = cell_of(slots[slot] = invent_value(&state, slot));
        invent_statements(seed_of(batch, k), slots, NULL);
        for (int slot = 0; slot < SLOTS; slot++)
            expected[k][slot][row] = cell_of(slots[slot]);
    }
}

static void compare(const char *compiler, const char *source, table actual, table expected)
{
    for (int i = 0; i < KERNELS * SLOTS * ROWS; i++) {
        const int k = i / ROWS / SLOTS, slot = i / ROWS % SLOTS, row = i % ROWS;
        const union cell a = actual[k][slot][row], b = expected[k][slot][row];
        if (a.whole == b.whole || (slot_kind(slot) >= F32 && isnan(a.real) && isnan(b.real)))
            continue;
        const char *line = strstr(source, test_format("void k%d(", k));
        ck_abort_msg("with %s, %s is %#jx, not %#jx, in row %d of %.*s", compiler, slot_names[slot],
                     a.whole, b.whole, row, (int)MIN(strcspn(line, "\n"), 3000), line);
    }
}

static void try_batch(int batch, const char *device, const char *const *options, int32_t threads)
{
    static table expected, actual;
    struct text source = {0};
    write_source(&source, batch);
    predict(batch, actual, expected);
    struct rig rig = rig_open_on(device, options);
    kiln_kernel *kernel = rig_kernel(&rig, source.data, -1);
    OK(kiln_host_register(rig.device, actual, sizeof actual));
    OK(KILN_LAUNCH(rig.stream, kernel, ((kiln_grid){.blocks = 1, .threads = threads}),
                   (void *)actual));
    OK(kiln_stream_sync(rig.stream));
    compare(options ? options[1] : device, source.data, actual, expected);
    kiln_kernel_destroy(kernel);
    rig_close(&rig);
    text_free(&source);
}

START_TEST(every_tier_agrees_with_the_oracle)
{
    try_batch(_i, "cpu", OPTIONS("rtc=tcc", "cc=none"), 0);
    if (test_has_program("gcc"))
        try_batch(_i, "cpu", OPTIONS("rtc=native", "cc=gcc"), 0);
    if (test_has_program("clang"))
        try_batch(_i, "cpu", OPTIONS("rtc=native", "cc=clang"), 0);
}
END_TEST

START_TEST(a_gpu_agrees_with_the_oracle)
{
    try_batch(_i, "cuda", NULL, 1);
}
END_TEST

TEST_GROUP(random)
{
    int first = 0, count = BATCHES;
    test_choose_seeds(&first, &count);
    tcase_add_loop_test(group, every_tier_agrees_with_the_oracle, first, first + count);
}

TEST_GROUP(gpu)
{
    int first = 0, count = BATCHES;
    test_choose_seeds(&first, &count);
    if (gpu_absence())
        test_skip("a_gpu_agrees_with_the_oracle", gpu_absence());
    else
        tcase_add_loop_test(group, a_gpu_agrees_with_the_oracle, first, first + count);
}
