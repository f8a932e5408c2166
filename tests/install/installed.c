#include "tests/install/installed.h"

static const char preamble[] =
    "set -eu -o pipefail\n"
    "prefix=${KILN_TEST_PREFIX?run make installcheck} libdir=$KILN_TEST_LIBDIR\n"
    "export PATH=$prefix/bin:$PATH PKG_CONFIG_PATH=$libdir/pkgconfig\n"
    "unset LD_LIBRARY_PATH MAKEFLAGS MAKELEVEL\n"
    "[ -e Makefile ] || cp -r --no-preserve=mode \"$prefix\"/share/doc/kiln/examples/. .\n";

struct test_run as_user(const char *script)
{
    const struct test_run run = RUN("bash", "-c", test_format("%s%s", preamble, script));
    ck_assert_msg(run.status == 0, "%.300s\nended with %d:\n%.1000s\n%.1500s", script, run.status,
                  run.out, run.err);
    return run;
}

void add_test_needing(const char *program, TCase *group, const TTest *test)
{
    if (test_has_program(program))
        tcase_add_test(group, test);
    else
        test_skip(test->name, test_format("there is no %s", program));
}
