/* Reads of what nothing wrote. */
#include "tests/check/planted.h"

static const struct planted mistakes[] = {
    {"uninitialised read: 4 bytes at offset 1020 of allocation 3 (1024 bytes), in `z[255]`",
     "KILN_FOR(i, 256) {\n"
     "    if (i < 256 - bug) z[i] = x[i];\n"
     "    y[i] = z[i]; //!\n"
     "}",
     NULL},
    {"uninitialised read: 4 bytes at offset 0 of allocation 3",
     "KILN_FOR(i, 256) {\n"
     "    if (!bug) z[i] = 0;\n"
     "    z[i] += x[i]; //!\n"
     "}",
     NULL},
    {"uninitialised read: 4 bytes at offset 0 of allocation 3",
     "KILN_FOR(i, 256) {\n"
     "    if (!bug) kiln_atomic_exchange(&z[i], 0);\n"
     "    kiln_atomic_add(&z[i], 1); //!\n"
     "}",
     NULL},
    {"uninitialised read: 4 bytes at offset 0 of shared `total` (4 bytes)\n"
     "  read by kernel `k` on stream 1, block 1",
     "KILN_SHARED int total;\n"
     "KILN_ONCE { if (kiln_block_id() == 0 || !bug) total = 3; }\n"
     "kiln_barrier();\n"
     "KILN_FOR(i, 256)\n"
     "    y[i] = total; //!",
     NULL},
    {"uninitialised read: 8 bytes at offset 16 of allocation 3",
     "struct padded *p = (struct padded *)z;\n"
     "KILN_FOR(i, 8) {\n"
     "    p[i].tag = 1, p[i].first = 2;\n"
     "    if (!bug) p[i].second = 3;\n"
     "    const struct padded copy = p[i]; //!\n"
     "    y[i] = copy.tag + (int)copy.first;\n"
     "}",
     "struct padded { char tag; double first, second; };"},
    {"uninitialised read: 4 bytes at offset 4 of allocation 3",
     "KILN_FOR(i, 1) {\n"
     "    snprintf((char *)z, 4, \"%d\", 123);\n"
     "    if (!bug) frexpf(0.25f, &z[1]);\n"
     "    y[0] = z[0];\n"
     "    y[1] = z[1]; //!\n"
     "}",
     NULL},
    {"uninitialised read: ",
     "struct bits *p = (struct bits *)z;\n"
     "KILN_FOR(i, 8) {\n"
     "    if (!bug) p[i].low = 1, p[i].high = 2;\n"
     "    y[i] = p[i].low; //!\n"
     "}",
     "struct bits { unsigned low : 5, high : 20; };"},
    {"uninitialised read: 1 byte at offset 16 of local `items`",
     "KILN_FOR(i, 1) {\n"
     "    struct item items[2];\n"
     "    items[0].key = 2, items[1].key = 1, items[1].tag = 3;\n"
     "    qsort(items, 2, sizeof *items, compare);\n"
     "    y[0] = items[bug].tag; //!\n"
     "}",
     "#include <stdlib.h>\n"
     "struct item { char tag; long key; };\n"
     "static int compare(const void *a, const void *b)\n"
     "{ return (int)(((const struct item *)a)->key - ((const struct item *)b)->key); }"},
};

START_TEST(an_unwritten_read_is_found_and_its_twin_is_clean)
{
    planted_run(mistakes, _i);
}
END_TEST

START_TEST(copies_carry_what_is_written_and_what_is_not)
{
    int32_t values[COUNT];
    site_open("cpu", NULL);
    kiln_kernel *read = site_kernel("KILN_KERNEL(k, KILN_INOUT(int32_t, y), KILN_VAL(int, n))\n"
                                    "{ KILN_FOR(i, n) y[i]++; }");
    int32_t *half = site_allocate(), *copy = site_iota();
    OK(kiln_zero(one, half, BYTES / 2));
    OK(kiln_copy_on_device(one, copy, half, BYTES));
    OK(KILN_LAUNCH(one, read, kiln_grid_blocks(1), copy, COUNT / 2));
    site_fetch(values, copy);
    ck_assert_int_eq(values[COUNT / 2 - 1], 1);
    ck_assert_int_eq(values[COUNT / 2], -1);
    OK(KILN_LAUNCH(one, read, kiln_grid_blocks(1), copy, COUNT));
    FINDS(kiln_stream_sync(one), "uninitialised read: 4 bytes at offset 512 of allocation 2",
          "and 127 more like it");
    site_close();
}
END_TEST

TEST_GROUP(reads)
{
    tcase_add_loop_test(group, an_unwritten_read_is_found_and_its_twin_is_clean, 0,
                        COUNT_OF(mistakes));
    tcase_add_test(group, copies_carry_what_is_written_and_what_is_not);
}
