/* All that ships is clean, and computes what it does unchecked. tests/install has the examples. */
#include "tests/check/site.h"

#include <stdlib.h>

/* Three parts of the library's reductions, the last of them short. */
#define INPUT "in=random:16500 n=16500 "
#define FLAGS "flags=random:16500 n=16500 "

/* Arguments of `kiln run`, each with an array to compare. A later one may read what one has saved.
 */
static const char *const library[][5] = {
    {"zero zero out=random:1001 bytes=999 --print out"},
    {"sequence sequence out=zeros:1001 n=1001 start=5 step=3 --print out"},
    {"reduce sum_parts " INPUT "parts=zeros:3 --save parts=parts.npy --print parts",
     "reduce sum " INPUT "parts=parts.npy out=zeros:1 --print out",
     "reduce sum " INPUT "parts=null out=zeros:1 --print out"},
    {"reduce min_parts " INPUT "parts=zeros:3 --save parts=parts.npy --print parts",
     "reduce min " INPUT "parts=parts.npy out=zeros:1 --print out",
     "reduce max_parts " INPUT "parts=zeros:3 --save parts=parts.npy --print parts",
     "reduce max " INPUT "parts=parts.npy out=zeros:1 --print out"},
    {"scan scan_parts " INPUT "parts=zeros:3 --save parts=parts.npy --print parts",
     "scan exclusive_scan " INPUT "parts=parts.npy out=zeros:16500 --print out",
     "scan inclusive_scan -D ELEMENT=float " INPUT "parts=null out=zeros:16500 --print out"},
    {"compact compact_parts " FLAGS "parts=zeros:3 --save parts=parts.npy --print parts",
     "compact compact in=iota:16500 " FLAGS
     "parts=parts.npy out=zeros:16500 count=zeros:1 --print out"},
    {"histogram histogram in=random:70000 n=70000 bins=8 high=0.9 counts=zeros:8 outside=0,0,0 "
     "--print counts",
     "histogram histogram " INPUT "bins=9000 counts=zeros:9000 outside=null --print counts"},
    {"convolution convolve src=random:20x30 dst=zeros:20x30 rows=20 width=30 radius=2 "
     "taps=random:25 --print dst"},
    {"spmv spmv offsets=0,2,2,3 indices=0,3,1 values=1,2,3 x=4,5,6,7 y=zeros:3 rows=3 columns=4 "
     "entries=3 --print y"},
};

/* The same, of files in bench/kernels. */
static const char *const benchmarks[] = {
    "explog.c explog x=random:99 y=zeros:99 n=99 --print y",
    "matmul.c matmul a=random:1024 b=random:1024 c=zeros:1024 --print c",
    "nbody.c nbody bodies=random:512 out=zeros:384 softening=0.01 n=128 --print out",
    "polynomial.c polynomial degree=2 coefficients=1,2,3 x=random:99 y=zeros:99 n=99 --print y",
    "stencil.c stencil width=8 weights=1,2 src=random:320 dst=zeros:320 depth=5 --print dst",
    "triad.c triad b=random:99 c=random:99 a=zeros:99 factor=3 n=99 --print a",
    "uneven.c uneven steps=random:9 out=zeros:9 n=9 --print out",
};

static const char *output_of(const char *program, const char *arguments, const char *variables)
{
    test_share_cache();
    const struct test_run run = RUN("sh", "-c", test_format("%s \"$0\" %s", variables, arguments),
                                    test_build_path(program));
    ck_assert_msg(run.status == 0 && *run.out && !strstr(run.err, "warning"),
                  "%s:\n%.500s\n%.1500s", arguments, run.out, run.err);
    return run.out;
}

static const char *checking_with(int compiler)
{
    return compiler && test_has_program("clang") ? "KILN_CHECK=on KILN_CC=clang" : "KILN_CHECK=on";
}

static void expect_clean_run(const char *folder, const char *run, int compiler)
{
    const char *arguments = test_format("run '%s'%s --blocks %d", folder, run, 2 + compiler);
    ck_assert_msg(strcmp(output_of("kiln", arguments, checking_with(compiler)),
                         output_of("kiln", arguments, "KILN_RTC=tcc")) == 0,
                  "%s differs", arguments);
}

START_TEST(the_library_is_clean)
{
    for (const char *const *run = library[_i / 2]; *run; run++)
        expect_clean_run("kiln:", *run, _i % 2);
}
END_TEST

/* Those of `compact` are a GPU's alone. A scan takes another way in a block of 128. */
static const char *const with_barriers[][3] = {
    {"reduce", "sum " INPUT "parts=null out=zeros:1", "fold.h"},
    {"scan", "inclusive_scan " INPUT "parts=null out=zeros:16500", "parts.h"},
    {"histogram", "histogram " INPUT "bins=8 counts=zeros:8 outside=0,0,0", "tally.h"}};

/* A program's source, with one of its headers written out. */
static const char *with_header(const char *folder, const char *program, const char *header)
{
    const char *source = test_read(test_format("%s/%s.c", folder, program), NULL);
    const char *line = test_format("#include \"%s\"", header), *at = strstr(source, line);
    ck_assert_ptr_nonnull(at);
    return test_format("%.*s%s%s", (int)(at - source), source,
                       test_read(test_format("%s/%s", folder, header), NULL), at + strlen(line));
}

START_TEST(each_barrier_of_the_library_is_missed)
{
    const char *folder = test_source_path("kernels-src"), *barrier = "kiln_barrier();";
    const char *source = with_header(folder, with_barriers[_i][0], with_barriers[_i][2]);
    int count = 0;
    for (const char *at = source; (at = strstr(at, barrier)); at++, count++) {
        test_write("k.c", test_format("%.*s;%s", (int)(at - source), source, at + strlen(barrier)));
        const struct test_run run = RUN(
            "sh", "-c",
            test_format("for n in 128 256; do KILN_RTC=tcc \"$0\" run k.c %s --check --blocks 2 "
                        "--block-size $n -I \"$1\"; done",
                        with_barriers[_i][1]),
            test_build_path("kiln"), folder);
        ck_assert_msg(strstr(run.err, "race between threads"), "barrier %d of %s: %.900s", count,
                      with_barriers[_i][0], run.err);
    }
    ck_assert_int_ge(count, 2);
}
END_TEST

START_TEST(the_benchmarks_kernels_are_clean)
{
    expect_clean_run(test_source_path("bench/kernels/"), benchmarks[_i], _i % 2);
}
END_TEST

/* All but the timers, which come last. */
static const char *summary_of(const char *arguments, const char *variables)
{
    const char *out =
        output_of("kiln-reco", test_format("demo --events=60 %s", arguments), variables);
    ASSERT_CONTAINS(out, "checksum");
    return test_format("%.*s", (int)(strchr(strstr(out, "checksum"), '\n') - out), out);
}

/* The third way overflows, and retries. */
START_TEST(the_reconstruction_is_clean)
{
    static const char *const ways[] = {
        "--batch=7 --depth=3", "--batch=16 --place=follow=host",
        "--planes=3 --tracks=1 --noise=100 --sensor=48x48 --min-size=2 --option pool=off"};
    for (size_t i = 0; i < (_i ? 1 : COUNT_OF(ways)); i++)
        ck_assert_str_eq(summary_of(ways[i], checking_with(_i)),
                         summary_of(ways[i], "KILN_RTC=off"));
}
END_TEST

START_TEST(the_manuals_chain_is_clean)
{
    ck_assert_str_eq(output_of("tests/chain/example", "depth=3", "KILN_CHECK=on"),
                     "100\n400\n900\n1600\n");
}
END_TEST

/* The other groups hold kernels up until others run, or count what the compilers do. */
START_TEST(the_tests_of_chains_pass_on_the_checking_device)
{
    static const char *const groups[] = {"processors", "resources", "retries"};
    const char *variables = test_format("KILN_TEST_CHECK=1 CK_RUN_CASE=%s", groups[_i]);
    const char *out = output_of("tests/chain/chain", "", variables);
    ck_assert_ptr_null(strstr(out, "Checks: 0,"));
}
END_TEST

TEST_GROUP(shipped)
{
    tcase_add_loop_test(group, the_library_is_clean, 0, 2 * COUNT_OF(library));
    tcase_add_loop_test(group, each_barrier_of_the_library_is_missed, 0, COUNT_OF(with_barriers));
    tcase_add_loop_test(group, the_benchmarks_kernels_are_clean, 0, COUNT_OF(benchmarks));
    tcase_add_loop_test(group, the_reconstruction_is_clean, 0, 2);
    tcase_add_test(group, the_manuals_chain_is_clean);
    tcase_add_loop_test(group, the_tests_of_chains_pass_on_the_checking_device, 0, 3);
}
