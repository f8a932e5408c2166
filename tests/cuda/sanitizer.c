/* The shipped kernels under compute-sanitizer, on buffers of exactly their size. */
#include "tests/cuda/probe.h"

#include <stdlib.h>

#define N "20011" /* three parts, and no whole tile at the end */
#define IN " in=random:" N " n=" N
#define REDUCE(op)                                                                                 \
    "kiln run kiln:reduce " op "_parts parts=zeros:1024" IN,                                       \
        "kiln run kiln:reduce " op " parts=random:1024 out=zeros:1" IN,                            \
        "kiln run kiln:reduce " op " parts=null out=zeros:1" IN
#define SCAN(type)                                                                                 \
    "kiln run kiln:scan scan_parts -DELEMENT=" type " parts=zeros:1024" IN,                        \
        "kiln run kiln:scan exclusive_scan -DELEMENT=" type " parts=random:1024 out=zeros:" N IN,  \
        "kiln run kiln:scan inclusive_scan -DELEMENT=" type " parts=null out=zeros:" N IN

/* NOLINTBEGIN(bugprone-suspicious-missing-comma): the commands are put together from parts */
static const char *const commands[] = {
    REDUCE("sum"),
    REDUCE("min"),
    REDUCE("max"),
    SCAN("int32_t"),
    SCAN("float"),
    "kiln run kiln:zero zero out=zeros:" N " bytes=" N,
    "kiln run kiln:sequence sequence out=zeros:" N " n=" N " start=1 step=2",
    "kiln run kiln:compact compact_parts flags=iota:" N " n=" N " parts=zeros:1024 -DFLAG=int32_t",
    "kiln run kiln:compact compact flags=iota:" N " parts=8191,8192,3627 out=zeros:20010 "
    "count=zeros:1 -DFLAG=int32_t" IN,
    "kiln run kiln:histogram histogram counts=zeros:256 outside=zeros:3" IN,
    "kiln run kiln:histogram histogram bins=9000 counts=zeros:9000 outside=zeros:3" IN,
    "kiln run kiln:convolution convolve radius=2 width=301 taps=random:25 src=random:23x301 "
    "dst=zeros:23x301 rows=23",
    "kiln run kiln:spmv spmv offsets=0,0,3,20 indices=iota:20 values=random:20 x=random:20 "
    "y=zeros:3 rows=3 columns=20 entries=20",
    "kiln-reco demo --events 60 --field 2",
};
/* NOLINTEND(bugprone-suspicious-missing-comma) */

static const char *const tools[] = {"memcheck", "racecheck"};

static struct test_run sanitize(const char *tool, const char *command)
{
    const char *script = test_format(
        "compute-sanitizer --tool %s --error-exitcode 9 \"$0\"/%s --device cuda", tool, command);
    return RUN("sh", "-c", script, test_build_path("."));
}

START_TEST(a_shipped_kernel_is_clean)
{
    const struct test_run run = sanitize(tools[_i % 2], commands[_i / 2]);
    ck_assert_msg(run.status == 0, "%s:\n%.900s%.900s", commands[_i / 2], run.out, run.err);
    ASSERT_CONTAINS(run.out, _i % 2 ? "0 hazards displayed" : "SUMMARY: 0 errors");
}
END_TEST

START_TEST(a_planted_fault_is_found)
{
    test_write("k.c", "#include <kiln/kernel.h>\nKILN_KERNEL(k, KILN_OUT(int, out))\n"
                      "{ KILN_SHARED int a[256]; a[kiln_thread_id()] = 1;\n"
                      "  out[kiln_thread_id()] = a[255 - kiln_thread_id()]; }\n");
    const struct test_run run =
        sanitize(tools[_i], _i ? "kiln run k.c k out=zeros:256" : "kiln run k.c k out=zeros:255");
    ck_assert_int_ne(run.status, 0);
    ASSERT_CONTAINS(run.out, _i ? "Race reported" : "Invalid __global__ write");
}
END_TEST

static const char *sanitizer_absence(void)
{
    if (gpu_absence())
        return gpu_absence();
    return test_has_program("compute-sanitizer") ? NULL : "there is no compute-sanitizer";
}

enum { COMMANDS = sizeof commands / sizeof *commands };

static void add_tool(TCase *group, int tool)
{
    if (sanitizer_absence()) {
        test_skip(tools[tool], sanitizer_absence());
        return;
    }
    tcase_add_loop_test(group, a_planted_fault_is_found, tool, tool + 1);
    for (int i = 0; i < COMMANDS; i++)
        tcase_add_loop_test(group, a_shipped_kernel_is_clean, 2 * i + tool, 2 * i + tool + 1);
}

TEST_GROUP(memcheck)
{
    add_tool(group, 0);
}

TEST_GROUP(racecheck)
{
    add_tool(group, 1);
}
