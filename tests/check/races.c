/* Races within a launch, and barriers. */
#include "tests/check/planted.h"

#define TILE "KILN_SHARED int tile[64];\nconst int64_t b = kiln_block_id();\n"

static const struct planted between_blocks[] = {
    {"race between blocks: 4 bytes at offset 0 of allocation 2 (1024 bytes), in `y[0]`\n"
     "  written by kernel `k` on stream 1, block 0, thread 0\n",
     "KILN_ONCE {\n"
     "    if (bug) y[0] += 1; //!\n"
     "    else kiln_atomic_add(y, 1);\n"
     "}",
     NULL},
    {"race between blocks: 4 bytes at offset 12 of allocation 2",
     "KILN_ONCE {\n"
     "    z[kiln_block_id()] = y[bug ? 3 : 4]; //!\n"
     "    if (kiln_block_id() == 3)\n"
     "        y[3] = 0; //!\n"
     "}",
     NULL},
    {"race between blocks: 1 byte at offset 1 of allocation 2",
     "KILN_ONCE\n"
     "    memset((char *)y + kiln_block_id(), 9, 1 + bug); //!",
     NULL},
    {"race between blocks: ",
     "KILN_ONCE {\n"
     "    if (bug) kiln_shared_atomic_add(y, 1); //!\n"
     "    else kiln_atomic_add(y, 1);\n"
     "}",
     NULL},
    {"race between blocks: ",
     "KILN_ONCE {\n"
     "    const int slot = bug ? y[0] : (int)kiln_block_id(); //!\n"
     "    z[slot] = 1;\n"
     "    kiln_atomic_max(y, slot + 1); //!\n"
     "}",
     NULL},
    /* The twin looks at a value before an atomic tests it again. */
    {"race between blocks: ",
     "KILN_FOR(i, 256) {\n"
     "    if (x[i] > y[1]) kiln_atomic_max(&y[1], x[i]);\n"
     "    for (int old = y[0], seen; (seen = kiln_atomic_cas(y, old, old + x[i])) != old;)\n"
     "        old = seen;\n"
     "}\n"
     "if (bug && kiln_block_id() == 3) {\n"
     "    kiln_barrier();\n"
     "    KILN_ONCE z[0] = y[0]; //!\n"
     "}",
     NULL},
    /* The last block to finish sums up. */
    {"race between blocks: 4 bytes at offset 0 of allocation 3",
     "KILN_ONCE {\n"
     "    z[kiln_block_id()] = 10; //!\n"
     "    if (!bug) kiln_fence();\n"
     "    if (kiln_atomic_add(y, 1) == kiln_block_count() - 1) {\n"
     "        y[1] = z[0] + z[1] + z[2] + z[3]; //!\n"
     "        y[0] = 0;\n"
     "    }\n"
     "}",
     NULL},
};

static const struct planted between_threads[] = {
    {"race between threads: 4 bytes at offset 128 of shared `tile` (256 bytes), in `tile[32]`\n"
     "  read by kernel `k` on stream 1, block 0, thread 31\n",
     TILE "KILN_FOR_THREADS(i, 64) tile[i] = x[b * 64 + i]; //!\n"
          "if (!bug) kiln_barrier();\n"
          "KILN_FOR_THREADS(i, 64) y[b * 64 + i] = tile[63 - i]; //!",
     NULL},
    /* Each element's last reader is its next writer; its first is not. */
    {"race between threads: 4 bytes at offset 4 of shared `tile`",
     TILE "KILN_FOR_THREADS_2D(r, 8, c, 8) tile[r * 8 + c] = (int)c;\n"
          "kiln_barrier();\n"
          "KILN_FOR_THREADS(i, 63) {\n"
          "    y[b * 64 + i] = tile[i];\n"
          "    y[b * 64 + i] += tile[i + 1]; //!\n"
          "}\n"
          "if (!bug) kiln_barrier();\n"
          "KILN_FOR_THREADS(i, 64) tile[i] = 0; //!",
     NULL},
    {"race between threads: 4 bytes at offset 0 of shared `total`",
     "KILN_SHARED int total;\n"
     "KILN_ONCE { total = 0; } //!\n"
     "if (!bug) kiln_barrier();\n"
     "KILN_FOR_THREADS(i, 64) kiln_shared_atomic_add(&total, x[i]); //!\n"
     "kiln_barrier();\n"
     "KILN_ONCE y[kiln_block_id()] = total;",
     NULL},
    {"race between threads: 4 bytes at offset 0 of shared `scale`",
     "KILN_SHARED int scale;\n"
     "KILN_ONCE scale = 3; //!\n"
     "if (!bug) kiln_barrier();\n"
     "const int own = scale; //!\n"
     "KILN_FOR(i, 256) y[i] *= own;",
     NULL},
    /* Without braces; the twin's `else` leaves the loop. */
    {"race between threads: 4 bytes at offset 0 of shared `scale`",
     "KILN_SHARED int scale;\n"
     "KILN_ONCE if (x[1] > 0) { scale = 3; } else scale = 4; //!\n"
     "if (!bug) kiln_barrier();\n"
     "KILN_FOR(i, 256) y[i] *= scale; //!\n"
     "kiln_barrier();\n"
     "for (int round = 0; round < 9; round++) {\n"
     "    KILN_ONCE if (round < 2) do { scale++; } while (0); else LEAVE;\n"
     "    KILN_ONCE y[kiln_block_id() * 64]++;\n"
     "}",
     "#define LEAVE break"},
    {"race between threads: 4 bytes at offset 0 of allocation 2",
     "int sum = 0;\n"
     "KILN_FOR(i, 256) sum += x[i];\n"
     "if (bug) y[kiln_block_id()] += sum; //!\n"
     "sum = kiln_block_sum(sum);\n"
     "KILN_ONCE y[kiln_block_id()] += sum;",
     NULL},
    {"race between threads: 4 bytes at offset 4 of allocation 2",
     "KILN_FOR_THREADS(i, 63)\n"
     "    y[kiln_block_id() * 64 + i + bug] += y[kiln_block_id() * 64 + i]; //!",
     NULL},
    /* With 32 threads, iterations 32 apart are one thread's. */
    {"race between threads: ",
     TILE "KILN_FOR_THREADS(i, 64) tile[i] = (int)i; //!\n"
          "KILN_FOR_THREADS(i, 32) y[b * 64 + i] = tile[i + 32 - bug]; //!",
     "KILN_BOUNDS(k, 32, 0, 0)"},
    /* The twin keeps a sum for each thread, and all of its threads store one value. */
    {"race between threads: 4 bytes at offset 4 of shared `tile`",
     TILE "KILN_SHARED int sums[1024]; KILN_SHARED int same;\n"
          "same = 2;\n"
          "sums[kiln_thread_id()] = 0;\n"
          "KILN_FOR_THREADS(i, 64) sums[kiln_thread_id()] += same * x[i];\n"
          "KILN_FOR_THREADS(i, 64) tile[i] = sums[kiln_thread_id()]; //!\n"
          "KILN_FOR_THREADS(i, 63) y[b * 64 + i] = tile[i + bug]; //!",
     NULL},
    /* The twin has KILN_ONCE in the places where marking its end could change the meaning. */
    {"misplaced barrier: ",
     "for (int round = 0; round < 9 && kiln_block_id() == 0; round++) {\n"
     "    KILN_ONCE /* { */ y[0] = sizeof \"KILN_ONCE {\" + '\"';\n"
     "    MEET;\n"
     "    ALONE { if (round == 1) continue; }\n"
     "    KILN_ONCE STOP_AT(round, 4);\n"
     "    KILN_ONCE y[1] += round;\n"
     "}",
     "#define STOP_AT(i, n) if (i == n) break\n"
     "#define ALONE KILN_ONCE\n"
     "static void meet(kiln_context kiln);\n"
     "static void meet(kiln_context kiln) { kiln_barrier(); } //!\n"
     "#define MEET KILN_ONCE \\\n"
     "    { if (bug) meet(kiln); }"},
    {"nested loops: ",
     "if (bug) KILN_FOR(row, 16)\n"
     "    KILN_FOR_THREADS(i, 16) y[row * 16 + i] = 0; //!\n"
     "if (!bug) KILN_FOR_BLOCKS(row, 16)\n"
     "    KILN_FOR_THREADS(i, 16) y[row * 16 + i] = 0;",
     NULL},
    {"misplaced barrier: ",
     "KILN_FOR_THREADS(i, 64) {\n"
     "    if (bug) kiln_barrier(); //!\n"
     "    if (i == 9) continue;\n"
     "}\n"
     "kiln_barrier();",
     NULL},
    {"misplaced barrier: ",
     "KILN_FOR(i, 256)\n"
     "    y[i] = bug ? total(kiln, x[i]) : 0;\n"
     "total(kiln, 1);",
     "static int total(kiln_context kiln, int v)\n"
     "{ return kiln_block_sum(v); } //!"},
    {"misplaced barrier: ",
     "for (int round = 0; round < 9; round++) {\n"
     "    KILN_ONCE {\n"
     "        if (bug) kiln_barrier(); //!\n"
     "        if (round == 2) break;\n"
     "        y[kiln_block_id()]++;\n"
     "    }\n"
     "    if (round == 2 && kiln_thread_id() == 1) y[4 + kiln_block_id()] = -1;\n"
     "}\n"
     "kiln_barrier();",
     NULL},
};

START_TEST(a_race_between_blocks_is_found_and_its_twin_is_clean)
{
    planted_run(between_blocks, _i);
}
END_TEST

START_TEST(a_missing_or_misplaced_barrier_is_found_and_its_twin_is_clean)
{
    planted_run(between_threads, _i);
}
END_TEST

START_TEST(the_cure_for_a_shared_atomic_in_device_memory_is_the_other_kind)
{
    site_open("cpu", OPTIONS("rtc=tcc"));
    kiln_kernel *kernel = site_kernel(
        "KILN_KERNEL(k, KILN_INOUT(int, y)) { KILN_FOR(i, 256) kiln_shared_atomic_add(y, 1); }");
    OK(KILN_LAUNCH(one, kernel, kiln_grid_blocks(1), site_iota()));
    FINDS(kiln_stream_sync(one), "race between threads", "use kiln_atomic_add");
    site_close();
}
END_TEST

TEST_GROUP(races)
{
    tcase_add_test(group, the_cure_for_a_shared_atomic_in_device_memory_is_the_other_kind);
    tcase_add_loop_test(group, a_race_between_blocks_is_found_and_its_twin_is_clean, 0,
                        COUNT_OF(between_blocks));
    tcase_add_loop_test(group, a_missing_or_misplaced_barrier_is_found_and_its_twin_is_clean, 0,
                        COUNT_OF(between_threads));
}
