/* The man pages and the manual. */
#include "tests/install/installed.h"

#define PAGE(name) "groff -man -Tascii -ww -rHY=0 -P-cbou \"$prefix/share/man/" name "\""

/* Prints the words of a command's help that its page lacks. */
static const char *words_missing(const char *page, const char *command)
{
    const struct test_run run =
        as_user(test_format("words() { tr -d '`' | tr -cs 'A-Za-z0-9_=.:/-' '\\n' | sort -u; }\n"
                            "%s | words >page; %s --help | sed 1s/^Usage:.// | words >help\n"
                            "comm -13 page help",
                            page, command));
    ck_assert_str_eq(run.err, "");
    return run.out;
}

START_TEST(the_pages_hold_the_help_of_the_commands)
{
    for (const char *const *command =
             OPTIONS("kiln", "kiln run", "kiln cache", "kiln cache import", "kiln info");
         *command; command++)
        ck_assert_str_eq(words_missing(PAGE("man1/kiln.1"), *command), "");
    for (const char *const *command = OPTIONS("kiln-reco", "kiln-reco tracks", "kiln-reco demo");
         *command; command++)
        ck_assert_str_eq(words_missing(PAGE("man1/kiln-reco.1"), *command), "");
}
END_TEST

START_TEST(the_overview_names_only_functions_that_exist)
{
    const struct test_run run = as_user(
        PAGE("man3/kiln.3") " | grep -o 'kiln_[a-z_]*' | sort -u >named\n"
                            "nm -D --format=just-symbols \"$libdir/libkiln.so\" | sort >exported\n"
                            "comm -23 named exported");
    ck_assert_str_eq(run.err, "");
    ck_assert_str_eq(run.out, "");
}
END_TEST

START_TEST(every_link_of_the_installed_manual_leads_to_a_file)
{
    const struct test_run run =
        as_user("cd \"$prefix/share/doc/kiln\"\n"
                "grep -oP '\\]\\(\\K[\\w./-]+(?=[)#])' *.md docs/*.md docs/*/*.md |\n"
                "    while IFS=: read -r page link; do ls -d \"$(dirname $page)/$link\"; done");
    ASSERT_CONTAINS(run.out, "docs/internals/../cache.md");
    ASSERT_CONTAINS(run.out, "examples/toggle.c");
}
END_TEST

TEST_GROUP(pages)
{
    add_test_needing("groff", group, the_pages_hold_the_help_of_the_commands);
    add_test_needing("groff", group, the_overview_names_only_functions_that_exist);
    tcase_add_test(group, every_link_of_the_installed_manual_leads_to_a_file);
}
