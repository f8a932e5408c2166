/* A kernel that plays seeded random accesses, against a model that compares every pair of them. */
#include "tests/check/site.h"

enum { BLOCKS = 2, LOOPS = 3, THREADS = 4, TURNS = 2, CELLS = 3, SCRIPTS = 20000 };
enum { PER_LOOP = THREADS * TURNS, PER_BLOCK = LOOPS * PER_LOOP, STEPS = BLOCKS * PER_BLOCK };
enum meeting { NONE, WARP_CALL, BARRIER };
enum way { IDLE, READ, WRITE, ATOMIC };

struct script {
    struct step {
        char way, is_shared, cell;
    } steps[STEPS];
    char after[LOOPS]; /* an enum meeting */
};

/* Two threads of each of two warps play. Threads that store one value would not race. */
static const char source[] =
    "struct script { struct step { char way, is_shared, cell; } steps[2][3][4][2]; char after[3]; "
    "};\n"
    "KILN_BOUNDS(k, 34, 0, 0)\n"
    "KILN_KERNEL(k, KILN_INOUT(int, y), KILN_VAL(struct script, script))\n"
    "{\n"
    "    KILN_SHARED int tile[3];\n"
    "    KILN_FOR_THREADS(i, 3) tile[i] = 0;\n"
    "    kiln_barrier();\n"
    "    for (int loop = 0; loop < 3; loop++) {\n"
    "        KILN_FOR_THREADS(i, 34) for (int turn = 0; turn < 2 && i % 32 < 2; turn++) {\n"
    "            const struct step s = script.steps[kiln_block_id()][loop][i % 30][turn];\n"
    "            int *p = (s.is_shared ? tile : y) + s.cell;\n"
    "            if (s.way == 1 && *p < 0) kiln_raise(1, 0, 0, 0);\n"
    "            if (s.way == 2) *p = (int)i + 1000;\n"
    "            if (s.way == 3 && s.is_shared) kiln_shared_atomic_add(p, 1);\n"
    "            if (s.way == 3 && !s.is_shared) kiln_atomic_add(p, 1);\n"
    "        }\n"
    "        if (script.after[loop] == 1) kiln_warp_any(1);\n"
    "        if (script.after[loop] == 2) kiln_barrier();\n"
    "    }\n"
    "}";

/* Many reads, or many atomics, and few others: so that a race, if any, hides among them. */
static struct script make_script(uint64_t seed)
{
    struct script script;
    const enum way usual = test_random(&seed) % 3 ? READ : ATOMIC;
    const uint64_t sparseness = 1 + test_random(&seed) % 8, sharing = test_random(&seed) % 3;
    for (struct step *step = script.steps; step < script.steps + STEPS; step++) {
        const enum way way = test_random(&seed) % 24 ? usual : 1 + test_random(&seed) % 3;
        step->way = (char)(test_random(&seed) % sparseness ? IDLE : way);
        step->is_shared = (char)(test_random(&seed) % 2 < sharing);
        step->cell = (char)(test_random(&seed) % CELLS);
    }
    for (int loop = 0; loop < LOOPS; loop++)
        script.after[loop] = (char)(test_random(&seed) % 3);
    return script;
}

static bool race(const struct script *script, int first, int second)
{
    const struct step a = script->steps[first], b = script->steps[second];
    const int earlier = first / TURNS % THREADS, later = second / TURNS % THREADS;
    if (a.way == IDLE || b.way == IDLE || (a.way == b.way && a.way != WRITE) || a.cell != b.cell ||
        a.is_shared != b.is_shared)
        return false;
    if (first / PER_BLOCK != second / PER_BLOCK)
        return !a.is_shared;
    for (int loop = first / PER_LOOP; loop < second / PER_LOOP; loop++)
        if (script->after[loop % LOOPS] >= (earlier / 2 == later / 2 ? WARP_CALL : BARRIER))
            return false;
    return earlier != later;
}

START_TEST(a_launch_reports_a_race_exactly_when_the_model_has_one)
{
    int racy = 0;
    site_open("cpu", NULL);
    kiln_kernel *kernel = site_kernel(source);
    int32_t *y = site_iota();
    for (int seed = 0; seed < SCRIPTS; seed++) {
        const struct script script = make_script((uint64_t)seed);
        bool races = false;
        for (int second = 0; second < STEPS; second++)
            for (int first = 0; first < second; first++)
                races |= race(&script, first, second);
        OK(KILN_LAUNCH(one, kernel, kiln_grid_blocks(BLOCKS), y,
                       kiln_arg_bytes(&script, sizeof script)));
        const kiln_status status = kiln_stream_sync(one);
        if (status != (races ? KILN_ERR_HAZARD : KILN_OK))
            ck_abort_msg("script %d: %.1500s", seed,
                         races ? "a race was missed" : kiln_last_error());
        racy += races;
    }
    ck_assert(racy > SCRIPTS / 5 && racy < SCRIPTS * 4 / 5);
    site_close();
}
END_TEST

TEST_GROUP(random_kernels)
{
    tcase_add_test(group, a_launch_reports_a_race_exactly_when_the_model_has_one);
}
