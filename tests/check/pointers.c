/* Where a kernel may read and write. */
#include "tests/check/planted.h"

#include <stdio.h>

static const struct planted mistakes[] = {
    {"out of bounds: 4 bytes at offset 1024 of allocation 2 (1024 bytes), in `y[256]`\n"
     "  written by kernel `k` on stream 1, block 3, thread 64\n",
     "KILN_FOR(i, 256 + bug)\n"
     "    y[i] = 7; //!",
     NULL},
    {"out of bounds: 4 bytes at offset -4 of allocation 1 (1024 bytes), in `x[-1]`\n"
     "  read by kernel `k` on stream 1, block 0, thread 0\n",
     "KILN_FOR(i, 256)\n"
     "    y[i] = left_of(x, i + !bug);",
     "static int left_of(const int *p, int64_t i)\n"
     "{ return p[i - 1]; } //!"},
    {"out of bounds: 1024 bytes at offset 1 of allocation 2",
     "if (kiln_block_id() == 0) KILN_ONCE\n"
     "    memcpy((char *)y + bug, x, 1024); //!",
     NULL},
    {"out of bounds: 12 bytes at offset 1020 of allocation 1",
     "KILN_FOR(i, 85 + bug)\n"
     "    y[i] = sum(((const struct three *)x)[i]); //!",
     "struct three { int a, b, c; };\n"
     "static int sum(struct three t) { return t.a + t.b + t.c; }"},
    {"out of bounds: 4 bytes at offset 64 of shared `tile` (64 bytes)",
     "KILN_SHARED int tile[16]; KILN_SHARED int next[16];\n"
     "int *p = tile;\n"
     "KILN_FOR_THREADS(i, 16) next[i] = 1;\n"
     "KILN_FOR_THREADS(i, 16 + bug)\n"
     "    p[i] = 0; //!",
     NULL},
    {"out of bounds: 4 bytes at offset -4 of shared `tile` (64 bytes), in `tile[-1]`",
     "KILN_SHARED int tile[16];\n"
     "KILN_FOR_THREADS(i, 16)\n"
     "    tile[i - bug] = 0; //!",
     NULL},
    {"out of bounds: 4 bytes at offset 32 of KILN_PRIVATE `own` (32 bytes), in `own[8]`",
     "KILN_PRIVATE(int, own, 8);\n"
     "KILN_FOR_THREADS(i, 8 + bug)\n"
     "    KILN_AT(own, i) = x[i]; //!\n"
     "KILN_ONCE y[kiln_block_id()] = KILN_AT(own, 0);",
     NULL},
    {"out of bounds: index 4 of an array",
     "KILN_FOR(i, 5)\n"
     "    y[i] = KILN_PARAM(taps)[bug ? i : i % 4]; //!",
     "KILN_PARAMS(KILN_TABLE(int32_t, taps, 4))"},
    {"out of bounds: 4 bytes at offset 65536 of constant memory",
     "KILN_FOR(i, 1)\n"
     "    y[i] = KILN_CONSTANT(int)[16383 + bug]; //!",
     NULL},
    {"host pointer: 4 bytes at address 0x8\n",
     "const int *p = bug ? NULL : x;\n"
     "KILN_FOR(i, 1)\n"
     "    y[i] = p[2]; //!",
     NULL},
    {"write to a KILN_IN: 4 bytes at offset 0 of allocation 1 (1024 bytes), in `x[0]`",
     "int *p = bug ? (int *)x : y;\n"
     "KILN_FOR(i, 256)\n"
     "    p[i] = 1; //!",
     NULL},
    {"write to read-only memory: 4 bytes at offset 0 of constant memory",
     "int *p = bug ? (int *)KILN_CONSTANT(int) : y;\n"
     "KILN_FOR(i, 256)\n"
     "    p[i] = 1; //!",
     NULL},
    {"out of bounds: 4 bytes at offset 8 of static `totals` (8 bytes), in `totals[2]`",
     "static int totals[2];\n"
     "KILN_FOR(i, 1) y[i] = ++totals[1 + bug]; //!",
     NULL},
    {"write to read-only memory: 4 bytes at offset 0 of static `calls`",
     "static const int calls;\n"
     "KILN_FOR(i, 1) {\n"
     "    if (bug) ++*(int *)&calls; //!\n"
     "    y[i] = calls;\n"
     "}",
     NULL},
};

START_TEST(a_stray_access_is_found_and_its_twin_is_clean)
{
    planted_run(mistakes, _i);
}
END_TEST

/* The last three bytes of `y` are "abc", and the twins leave room for a terminator. */
static const char *const string_calls[] = {"strlen(p)",
                                           "memchr(p, 'x', 3 + bug) != 0",
                                           "strchr(p, 'x') != 0",
                                           "strrchr(p, 'a') - p",
                                           "strcmp(p, \"abc\") < 0",
                                           "strncmp(\"abcd\", p, 9) > 0",
                                           "strstr(p, \"b\") - p",
                                           "strpbrk(\"cb\", p)[0]",
                                           "strspn(p, \"ba\")",
                                           "strcspn(p, \"b\")",
                                           "*strcpy(p, \"xyz\" + !bug)",
                                           "*strncpy(p, \"x\", 3 + bug)",
                                           "(*p = 0, *strcat(p, \"xyz\" + !bug))",
                                           "(p[1] = 0, *strncat(p, \"xyz\", 1 + bug))",
                                           "snprintf(p, 9, \"%d\", 99 + bug)"};

START_TEST(the_string_functions_are_checked)
{
    const char *body = "switch (call) {\n";
    for (size_t i = 0; i < COUNT_OF(string_calls); i++)
        body = test_format("%scase %zu: y[call] = (int)(%s); break;\n", body, i, string_calls[i]);
    const char *source =
        test_format("KILN_KERNEL(k, KILN_INOUT(int32_t, y), KILN_VAL(int, call), KILN_VAL(int, "
                    "bug)) { KILN_ONCE {"
                    " char *p = (char *)y + 1021; memcpy(p, bug ? \"abc\" : \"ab\", 3); %s} } }",
                    body);
    int32_t results[2][COUNT];
    for (int checks = 0; checks < 2; checks++) {
        site_open("cpu", OPTIONS(checks ? "check=on" : "check=off",
                                 _i && test_has_program("clang") ? "cc=clang" : "cc=cc"));
        kiln_kernel *kernel = site_kernel(source);
        int32_t *y = site_iota();
        for (int call = 0; call < (int)COUNT_OF(string_calls); call++)
            OK(KILN_LAUNCH(one, kernel, kiln_grid_blocks(1), y, call, 0));
        site_fetch(results[checks], y);
        for (int call = 0; checks && call < (int)COUNT_OF(string_calls); call++) {
            OK(KILN_LAUNCH(one, kernel, kiln_grid_blocks(1), y, call, 1));
            FINDS(kiln_stream_sync(one), "out of bounds", string_calls[call]);
        }
        site_close();
    }
    ck_assert_mem_eq(results[0], results[1], BYTES);
}
END_TEST

static const char indirect[] = "struct box { int32_t *p; };\n"
                               "KILN_KERNEL(k, KILN_VAL(struct box, box), KILN_IN(int32_t, x))\n"
                               "{ KILN_FOR(i, 256) box.p[i] = 5; }";

static void fill_through_struct(kiln_kernel *kernel, int32_t *target, const int32_t *x)
{
    OK(KILN_LAUNCH(one, kernel, kiln_grid_blocks(2), kiln_arg_bytes(&target, sizeof target), x));
}

START_TEST(a_host_pointer_is_found_unless_it_is_registered)
{
    static int32_t values[COUNT];
    site_open("cpu", NULL);
    kiln_kernel *kernel = site_kernel(indirect);
    fill_through_struct(kernel, values, NULL);
    FINDS(kiln_stream_sync(one), test_format("host pointer: 4 bytes at address %p", (void *)values),
          "k.c:3");
    ck_assert_int_eq(values[0], 0);

    OK(kiln_host_register(device, values, BYTES - 4));
    fill_through_struct(kernel, values, NULL);
    FINDS(kiln_stream_sync(one), test_format("address %p", (void *)&values[COUNT - 1]));
    OK(kiln_host_unregister(device, values));

    OK(kiln_host_register(device, values, BYTES));
    fill_through_struct(kernel, values, NULL);
    OK(kiln_stream_sync(one));
    ck_assert_int_eq(values[COUNT - 1], 5);
    site_close();
}
END_TEST

START_TEST(freed_memory_serves_only_the_work_that_was_queued_before)
{
    void *memory = NULL;
    site_open(_i ? "host" : "cpu", NULL);
    kiln_kernel *kernel = site_kernel(indirect);
    OK(kiln_malloc(device, BYTES, &memory));
    fill_through_struct(kernel, memory, NULL);
    OK(kiln_free(device, memory));
    OK(kiln_stream_sync(one));
    site_allocate();
    fill_through_struct(kernel, memory, NULL);
    FINDS(kiln_stream_sync(one), "freed memory: 4 bytes at offset 0 of allocation 1", "k.c:3");
    site_close();
}
END_TEST

START_TEST(a_stored_pointer_may_write_beside_an_input)
{
    site_open("cpu", NULL);
    int32_t *memory = site_iota();
    fill_through_struct(site_kernel(indirect), memory, memory + COUNT);
    OK(kiln_stream_sync(one));
    int32_t *table = site_allocate();
    OK(kiln_copy_to_device(one, table, &memory, sizeof memory));
    kiln_kernel *kernel =
        site_kernel("KILN_KERNEL(k, KILN_IN(int32_t, x), KILN_IN(int32_t *, table))\n"
                    "{ KILN_FOR(i, 128) table[0][128 + i] = x[i]; }");
    OK(KILN_LAUNCH(one, kernel, kiln_grid_blocks(2), memory, table));
    site_close();
}
END_TEST

static const char strided[] =
    "KILN_KERNEL(k, KILN_IN(int32_t, x), KILN_OUT(int32_t, y), KILN_VAL(int, stride))\n"
    "{ KILN_FOR(i, 128) {\n"
    "    const int32_t value = x[i * stride];\n"
    "    y[i * stride] = value + 1000;\n"
    "} }";

START_TEST(arguments_may_overlap_unless_blocks_then_race)
{
    static int32_t registered[COUNT];
    int32_t values[COUNT];
    site_open("cpu", NULL);
    kiln_kernel *kernel = site_kernel(strided);
    int32_t *memory = site_iota();
    OK(KILN_LAUNCH(one, kernel, kiln_grid_blocks(2), memory, memory + 128, 1));
    OK(KILN_LAUNCH(one, kernel, kiln_grid_blocks(2), memory + 1, memory, 2));
    site_fetch(values, memory);
    for (int i = 0; i < COUNT; i++)
        ck_assert_int_eq(values[i], (i | 1) % 128 + 1000 * (i / 128 + (i % 2 == 0)));

    OK(KILN_LAUNCH(one, kernel, kiln_grid_blocks(2), memory, memory, 1));
    OK(kiln_stream_sync(one));
    OK(KILN_LAUNCH(one, kernel, kiln_grid_blocks(2), memory, memory + 127, 1));
    FINDS(kiln_stream_sync(one), "between blocks", "4 bytes at offset 508 of allocation 1");

    OK(kiln_host_register(device, registered, BYTES));
    OK(KILN_LAUNCH(one, kernel, kiln_grid_blocks(2), registered, registered + 128, 1));
    OK(KILN_LAUNCH(one, kernel, kiln_grid_blocks(2), registered, registered, 1));
    OK(kiln_stream_sync(one));
    site_close();
}
END_TEST

START_TEST(a_write_through_an_input_is_told_from_one_through_its_neighbour)
{
    site_open("cpu", NULL);
    kiln_kernel *kernel = site_kernel(
        "KILN_KERNEL(k, KILN_IN(int32_t, x), KILN_OUT(int32_t, y), KILN_VAL(int, bug))\n"
        "{ KILN_FOR(i, 8) (bug ? (int32_t *)x : y + 8)[i] = 1; }");
    int32_t *memory = site_iota();
    OK(KILN_LAUNCH(one, kernel, kiln_grid_blocks(2), memory + 8, memory, 0));
    OK(kiln_stream_sync(one));
    OK(KILN_LAUNCH(one, kernel, kiln_grid_blocks(2), memory + 8, memory, 1));
    FINDS(kiln_stream_sync(one), "write to a KILN_IN: 4 bytes at offset 32", "in `x[0]`");
    site_close();
}
END_TEST

START_TEST(a_write_through_an_input_is_found_in_registered_memory)
{
    static int32_t pinned[COUNT];
    site_open("cpu", NULL);
    OK(kiln_host_register(device, pinned, sizeof pinned));
    kiln_kernel *kernel = site_kernel(
        "KILN_KERNEL(k, KILN_IN(int32_t, x), KILN_OUT(int32_t, y), KILN_VAL(int, bug))\n"
        "{ KILN_FOR(i, 8) (bug ? (int32_t *)x : y)[i] = x[8] + 1; }");
    int32_t *memory = site_allocate();
    OK(KILN_LAUNCH(one, kernel, kiln_grid_blocks(2), pinned, memory, 0));
    OK(kiln_stream_sync(one));
    OK(KILN_LAUNCH(one, kernel, kiln_grid_blocks(2), pinned, memory, 1));
    FINDS(kiln_stream_sync(one), "write to a KILN_IN: 4 bytes", "in `x[0]`");
    site_close();
}
END_TEST

START_TEST(a_kernel_with_overlapping_arguments_has_its_effects_once)
{
    int32_t values[COUNT];
    ck_assert_ptr_nonnull(freopen("printed", "w", stdout));
    site_open("cpu", NULL);
    kiln_kernel *kernel = site_kernel(
        "struct box { int32_t *p; };\n"
        "KILN_KERNEL(k, KILN_IN(int32_t, x), KILN_INOUT(int32_t, y), KILN_VAL(struct box, box))\n"
        "{ KILN_FOR(i, 1) {\n"
        "    *box.p += 1; printf(\"once\\n\");\n"
        "    *y = 1 + (x == y ? *y : *x);\n"
        "} }");
    int32_t *memory = site_iota(), *other = site_iota();
    OK(KILN_LAUNCH(one, kernel, kiln_grid_blocks(1), memory, memory,
                   kiln_arg_bytes(&other, sizeof other)));
    site_fetch(values, memory);
    ck_assert_int_eq(values[0], 1);
    site_fetch(values, other);
    ck_assert_int_eq(values[0], 1);
    fflush(stdout);
    ck_assert_str_eq(test_read("printed", NULL), "once\n");
    site_close();
}
END_TEST

TEST_GROUP(pointers)
{
    tcase_add_loop_test(group, a_stray_access_is_found_and_its_twin_is_clean, 0,
                        COUNT_OF(mistakes));
    tcase_add_loop_test(group, the_string_functions_are_checked, 0, 2);
    tcase_add_test(group, a_host_pointer_is_found_unless_it_is_registered);
    tcase_add_loop_test(group, freed_memory_serves_only_the_work_that_was_queued_before, 0, 2);
    tcase_add_test(group, a_stored_pointer_may_write_beside_an_input);
    tcase_add_test(group, arguments_may_overlap_unless_blocks_then_race);
    tcase_add_test(group, a_write_through_an_input_is_told_from_one_through_its_neighbour);
    tcase_add_test(group, a_write_through_an_input_is_found_in_registered_memory);
    tcase_add_test(group, a_kernel_with_overlapping_arguments_has_its_effects_once);
}
