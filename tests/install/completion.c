/* What bash offers at the end of a command line. */
#include "base/common.h"
#include "tests/install/installed.h"

/* The words as bash splits them, and the offers. */
static const char *const cases[][2] = {
    {"kiln b", "build"},
    {"kiln --v", "--version"},
    {"kiln cache p", "prune"},
    {"kiln cache ls --re", "--reverse"},
    {"kiln run axpy.c --inc", "--include"},
    {"kiln run axpy.c ''", "axpy"},
    {"kiln run axpy.c axpy --rtc ''", "auto tcc native off"},
    {"kiln run axpy.c axpy --rtc = n", "native"},
    {"kiln run ax", ""},
    {"kiln nonsense --", ""},
    {"kiln-reco t", "tracks"},
    {"kiln-reco demo --max-c", "--max-chi2"},
};

START_TEST(bash_completes_commands_flags_and_kernels)
{
    const struct test_run run = as_user(
        test_format("set +eu; COMP_WORDS=(%s); COMP_CWORD=$((${#COMP_WORDS[@]} - 1))\n"
                    ". \"$prefix/share/bash-completion/completions/$COMP_WORDS\"\n"
                    "function=$(complete -p $COMP_WORDS | sed 's/.*-F //; s/ .*//')\n"
                    "$function $COMP_WORDS \"${COMP_WORDS[-1]}\"; printf %%s \"${COMPREPLY[*]}\"",
                    cases[_i][0]));
    ck_assert_str_eq(run.err, "");
    ck_assert_str_eq(run.out, cases[_i][1]);
}
END_TEST

TEST_GROUP(completion)
{
    tcase_add_loop_test(group, bash_completes_commands_flags_and_kernels, 0, COUNT_OF(cases));
}
