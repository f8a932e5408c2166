#include "tests/tools/kiln/command.h"

#include <sys/stat.h>
#include <unistd.h>

#define KEEP "\"$0\" run k.c keep -DT=int "

static void start_with_an_old_file(void)
{
    write_generic_kernels();
    test_write("old.npy", "precious");
}

static void assert_nothing_changed(void)
{
    ck_assert_str_eq(test_read("old.npy", NULL), "precious");
    ck_assert_str_eq(OUTPUT(RUN("ls", "-A")), "k.c\nold.npy\n");
}

static const struct {
    const char *script, *message;
} failures[] = {
    {KEEP "x=1.5 --save x=old.npy", "whole number"},
    {KEEP "x=1 --save x=old.npy --save x=absent/new.npy", "cannot write absent/new.npy: No such"},
    {KEEP "x=1 --save x=old.npy --save x=/dev/full", "cannot write /dev/full: No space"},
    {KEEP "x=1 --save x=old.npy --save x=./old.npy", "written twice"},
    {KEEP "x=1 --save x=.", "directory"},
    {KEEP "x=1 --save x=k.c", "the kernel's source"},
    {KEEP "x=1 --save x=old.npy >/dev/full", "standard output: No space"},
    {KEEP "x=iota:100000 --save x=old.npy --print x >/dev/full", "standard output: No space"},
    {KEEP "x=1 --save x=old.npy --json >/dev/full", "standard output: No space"},
    {KEEP "x=1 --save x=old.npy --print x >&-", "standard output"},
    {"ulimit -f 100; " KEEP "x=zeros:1000000 --save x=old.npy",
     "cannot write old.npy: File too large"},
    {"\"$0\" embed k.c -o old.npy --name n", "k.c:3"},
    {"\"$0\" embed k.c -DT=int -o ./k.c --name n", "the kernel's source"},
    {"\"$0\" embed k.c -DT=int -o - --name n >/dev/full", "standard output"},
    {"\"$0\" --help >/dev/full", "standard output"},
};

START_TEST(a_failure_leaves_every_file_as_it_was)
{
    start_with_an_old_file();
    REFUSED(SHELL(failures[_i].script), failures[_i].message);
    assert_nothing_changed();
}
END_TEST

START_TEST(a_reader_that_stops_early_leaves_no_partial_file)
{
    start_with_an_old_file();
    ck_assert_str_eq(OUTPUT(SHELL(KEEP "x=iota:1000000 --save x=old.npy --print x | head -c 5")),
                     "0 1 2");
    assert_nothing_changed();
}
END_TEST

START_TEST(saving_follows_links_and_keeps_permissions)
{
    struct stat info;
    start_with_an_old_file();
    umask(027);
    ck_assert_int_eq(chmod("old.npy", 0604), 0);
    ck_assert_int_eq(symlink("old.npy", "link") | symlink("new.npy", "dangling"), 0);
    OUTPUT(SHELL(KEEP "x=4,5 --save x=link --save x=dangling"));
    ck_assert(lstat("link", &info) == 0 && S_ISLNK(info.st_mode));
    ck_assert(stat("old.npy", &info) == 0 && (info.st_mode & 0777) == 0604);
    ck_assert(stat("new.npy", &info) == 0 && (info.st_mode & 0777) == 0640);
    ck_assert_str_eq(OUTPUT(keep("int", "old.npy")), "4 5\n");
    assert_same_file("new.npy", "old.npy");
}
END_TEST

START_TEST(a_file_may_be_both_input_and_output)
{
    write_kernel("KILN_KERNEL(k, KILN_INOUT(int, x)) { KILN_FOR(i, 2) x[i] *= 3; }");
    OUTPUT(KILN("run", "k.c", "k", "x=1,2", "--save", "x=a=b.npy"));
    OUTPUT(KILN("run", "k.c", "k", "x=a=b.npy", "--save", "x=a=b.npy"));
    ck_assert_str_eq(OUTPUT(keep("int", "a=b.npy")), "9 18\n");
}
END_TEST

TEST_GROUP(output)
{
    tcase_add_loop_test(group, a_failure_leaves_every_file_as_it_was, 0, COUNT_OF(failures));
    tcase_add_test(group, a_reader_that_stops_early_leaves_no_partial_file);
    tcase_add_test(group, saving_follows_links_and_keeps_permissions);
    tcase_add_test(group, a_file_may_be_both_input_and_output);
}
