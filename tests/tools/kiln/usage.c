#include "tests/tools/kiln/command.h"

#include <ctype.h>
#include <stdlib.h>

static const char *const subcommands[] = {
    "run",         "tune",        "build",        "embed",       "info",
    "cache ls",    "cache show",  "cache stats",  "cache why",   "cache verify",
    "cache prune", "cache clear", "cache export", "cache import"};

static const char *help_of(const char *name, size_t length)
{
    return OUTPUT(SHELL(test_format("\"$0\" %.*s --help", (int)length, name)));
}

START_TEST(every_subcommand_is_listed_and_has_help_with_examples)
{
    const char *name = subcommands[_i];
    const char *last = strchr(name, ' ') ? strchr(name, ' ') + 1 : name;
    const char *overview = help_of(name, (size_t)(last - name));
    ASSERT_CONTAINS(overview, test_format("\n  %s ", last));
    const char *help = help_of(name, strlen(name));
    ASSERT_CONTAINS(help, test_format("Usage: kiln %s ", name));
    ASSERT_CONTAINS(help, test_format("Examples:\n  kiln %s", name));
}
END_TEST

START_TEST(the_manual_names_only_flags_that_exist)
{
    const char *help = "";
    for (size_t i = 0; i < COUNT_OF(subcommands); i++)
        help = test_format("%s%s", help, help_of(subcommands[i], strlen(subcommands[i])));
    const char *manual = test_read(test_source_path("docs/command.md"), NULL);
    ck_assert_ptr_nonnull(strstr(manual, "--"));
    for (const char *flag = manual; (flag = strstr(flag, "--")); flag += strspn(flag, "-"))
        if (isalpha(flag[2]))
            ASSERT_CONTAINS(help, test_format(" %.*s ", (int)strcspn(flag, " `"), flag));
}
END_TEST

START_TEST(the_version_is_the_headers)
{
    ck_assert_str_eq(
        OUTPUT(KILN("--version")),
        test_format("kiln %d.%d.%d\n", KILN_VERSION_MAJOR, KILN_VERSION_MINOR, KILN_VERSION_PATCH));
}
END_TEST

static const struct {
    const char *words, *message;
} misuses[] = {
    {"", "Usage: kiln COMMAND"},
    {"bake", "unknown command `bake`"},
    {"run", "FILE and KERNEL are missing"},
    {"run k.c k --fast", "unknown or ambiguous flag --fast"},
    {"run k.c k -z", "unknown flag -z"},
    {"run k.c k --name n", "flag --name"},
    {"run k.c k --repeat", "--repeat needs N"},
    {"run k.c k -I", "needs DIR"},
    {"run k.c k --verify=yes", "--verify takes no value"},
    {"run k.c k --repeat 0", "from 1 to"},
    {"run k.c k --repeat 2.5", "not `2.5`"},
    {"run k.c k --blocks -1", "from 0 to"},
    {"run k.c k --blocks 1 --items 1", "not both"},
    {"run k.c k --rtc gcc", "native"},
    {"run k.c k --option colour=red", "threads"},
    {"run k.c k --math loose", "strict or fast"},
    {"run k.c k data.npy", "`data.npy` is not NAME=VALUE"},
    {"run k.c k --save out.npy", "NAME=FILE"},
    {"run k.c k --save x=", "NAME=FILE"},
    {"run k.c k --print x=1", "takes a NAME"},
    {"run k.c k --print x --save x=-", "standard output"},
    {"build", "FILE is missing"},
    {"embed", "one FILE"},
    {"embed k.c --name n", "-o OUT.c is missing"},
    {"embed k.c -o out.c", "--name N is missing"},
    {"embed k.c -o out.c --name my-kernel", "C identifier"},
    {"embed k.c -o out.c --name 3d", "C identifier"},
    {"embed k.c -o out.c --name int", "keyword"},
    {"embed k.c -o out.c --name _Bool", "keyword"},
    {"cache", "Usage: kiln cache COMMAND"},
    {"cache list", "unknown command `list`"},
    {"cache --json ls", "flags come after the command"},
    {"cache ls blur", "`blur` is not expected"},
    {"cache ls --sort launches", "one of used, hits,"},
    {"cache ls --value radius", "NAME=VALUE"},
    {"cache ls --pid 0", "from 1 to"},
    {"cache ls --pid 1 --older-than 1d", "with --pid"},
    {"cache show", "KEY is missing"},
    {"cache show ''", "KEY is missing"},
    {"cache export", "DIR is missing"},
    {"cache clear here", "`here` is not expected"},
    {"cache prune --older-than 30", "such as 90s"},
    {"cache prune --older-than 1M", "not `1M`"},
    {"cache prune --older-than 5ms", "not `5ms`"},
    {"cache prune --older-than -1d", "not `-1d`"},
    {"cache prune --max-size 1,5G", "not `1,5G`"},
    {"info cpu", "`cpu` is not expected"},
};

START_TEST(wrong_usage_has_status_2_and_says_what_is_wrong)
{
    const char *script = test_format("\"$0\" %s", misuses[_i].words);
    ck_assert_str_eq(MISUSED(SHELL(script), misuses[_i].message).out, "");
}
END_TEST

START_TEST(without_a_kernel_the_files_kernels_are_listed)
{
    write_kernel("KILN_PARAMS(KILN_TABLE(float, taps, 9))\n"
                 "KILN_KERNEL(blur, KILN_IN(float, src), KILN_VAL(int32_t, n)) {}");
    MISUSED(KILN("run", "k.c"), "blur(const float *src, int32_t n)\n  parameters: float taps[9]");
    MISUSED(KILN("run", "k.c", "n=1"), "KERNEL is missing");
}
END_TEST

START_TEST(flags_may_stand_anywhere)
{
    setenv("POSIXLY_CORRECT", "1", 1);
    test_write("-k.c", "#include <kiln/kernel.h>\nKILN_KERNEL(k, KILN_IN(int, x)) {}\n");
    ck_assert_str_eq(OUTPUT(KILN("run", "./-k.c", "--print", "x", "k", "x=4")), "4\n");
    ck_assert_str_eq(OUTPUT(KILN("run", "--print=x", "--", "-k.c", "k", "x=4")), "4\n");
}
END_TEST

TEST_GROUP(usage)
{
    tcase_add_loop_test(group, every_subcommand_is_listed_and_has_help_with_examples, 0,
                        COUNT_OF(subcommands));
    tcase_add_test(group, the_manual_names_only_flags_that_exist);
    tcase_add_test(group, the_version_is_the_headers);
    tcase_add_loop_test(group, wrong_usage_has_status_2_and_says_what_is_wrong, 0,
                        COUNT_OF(misuses));
    tcase_add_test(group, without_a_kernel_the_files_kernels_are_listed);
    tcase_add_test(group, flags_may_stand_anywhere);
}
