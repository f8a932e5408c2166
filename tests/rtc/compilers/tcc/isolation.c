/* libtcc touches nothing of the process, and nothing of the process disturbs it. */
#include "tests/lang/snippet.h"

#include <fcntl.h>
#include <limits.h>
#include <malloc.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

/* libtcc has globals of these names. That this program links shows that they are hidden. */
int file, next, g, o, load, store;

START_TEST(libtcc_reads_no_file)
{
    struct text text = {0};
    struct compilation job;
    test_write("real.h", "void kiln_entry_point_(void) {}\n");
    text_add(&text, "#include \"real.h\"\n");
    const struct compile_request request = {
        .text = &text, .file = "user.c", .imports = &(struct string_list){0}};
    ck_assert_int_ne(compilation_start(&job, &tcc_compiler, request), KILN_OK);
    ASSERT_CONTAINS(kiln_last_error(), "real.h");
    compilation_end(&job);
    text_free(&text);
}
END_TEST

START_TEST(pragmas_give_libtcc_no_option)
{
    const char *top = "#pragma comment(option, \"-no-such-option\")\n"
                      "#pragma comment(option, \"-funsigned-char -b\")\n"
                      "#pragma comment(lib, \"missing\")";
    ck_assert_int_eq(snippet_run(top, "*out = (char)-1;"), (char)-1);
    FAILS(snippet_build("#define HASH #\nHASH define A 1\n"), KILN_ERR_COMPILE, "user.c:2:");
}
END_TEST

START_TEST(nothing_is_printed)
{
    const int log = open("log", O_WRONLY | O_CREAT, 0600);
    dup2(log, STDOUT_FILENO);
    dup2(log, STDERR_FILENO);
    OK(snippet_build(snippet_kernel("#warning a remark", "")));
    FAILS(snippet_build("#error a fault\n"), KILN_ERR_COMPILE, "a fault");
    FAILS(snippet_build("int a = ;"), KILN_ERR_COMPILE, "user.c:1");
    fflush(NULL);
    ck_assert_str_eq(test_read("log", NULL), "");
}
END_TEST

/* The permissions of the mapping that holds an address, such as "r-xp". */
static const char *permissions_at(uintptr_t address)
{
    for (char *line = test_read("/proc/self/maps", NULL); *line; line = strchr(line, '\n') + 1) {
        const uintptr_t start = strtoul(line, &line, 16);
        if (start <= address && address < strtoul(line + 1, &line, 16))
            return test_format("%.4s", line + 1);
    }
    return "none";
}

START_TEST(no_page_is_writable_and_executable)
{
    struct image *image;
    OK(snippet_compile(snippet_kernel("", "*out = sin(*out);"), &image));
    const uintptr_t code = (uintptr_t)image->entry;
    ck_assert_str_eq(permissions_at(code), "r-xp");
    ck_assert_ptr_null(strstr(test_read("/proc/self/maps", NULL), " rwx"));
    image_destroy(image);
    ck_assert_str_ne(permissions_at(code), "r-xp");
}
END_TEST

START_TEST(builds_leave_no_memory_behind)
{
    const char *units[] = {snippet_kernel("", ""), "#error\n", "int a = ;",
                           snippet_kernel("int f(void);", "f();")};
    size_t warm = 0;
    for (int i = 0; i < 600; i++) {
        struct image *image;
        ck_assert_int_eq(snippet_compile(units[i % 4], &image) == KILN_OK, i % 4 == 0);
        image_destroy(image);
        if (i == 299)
            warm = mallinfo2().uordblks;
    }
    ck_assert_uint_le(mallinfo2().uordblks, warm + 2 * KIB);
}
END_TEST

struct builder {
    pthread_t thread;
    const char *unit;
    int rounds;
    int64_t sum;
};

static void *build_and_launch(void *context)
{
    struct builder *builder = context;
    for (int i = 0; i < builder->rounds; i++) {
        struct image *image;
        if (snippet_compile(builder->unit, &image) == KILN_OK)
            snippet_launch(image, &builder->sum);
        image_destroy(image);
    }
    return NULL;
}

static struct builder adder(const char *addend, int rounds)
{
    const char *body = test_format("*out += %s;", addend);
    return (struct builder){.unit = snippet_kernel("", body), .rounds = rounds};
}

START_TEST(ten_threads_build_at_once_in_a_fresh_process)
{
    struct builder builders[10];
    for (int i = 0; i < 10; i++)
        builders[i] = adder(test_format("%d", i + 1), 3);
    for (int i = 0; i < 10; i++)
        pthread_create(&builders[i].thread, NULL, build_and_launch, &builders[i]);
    for (int i = 0; i < 10; i++) {
        pthread_join(builders[i].thread, NULL);
        ck_assert_int_eq(builders[i].sum, 3 * (i + 1));
    }
}
END_TEST

START_TEST(a_small_stack_is_enough)
{
    struct builder builder =
        adder(test_format("%s5%s", snippet_repeat("(", 200), snippet_repeat(")", 200)), 1);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, (size_t)PTHREAD_STACK_MIN);
    ck_assert_int_eq(pthread_create(&builder.thread, &attributes, build_and_launch, &builder), 0);
    pthread_join(builder.thread, NULL);
    pthread_attr_destroy(&attributes);
    ck_assert_int_eq(builder.sum, 5);
}
END_TEST

START_TEST(a_child_forked_during_a_build_can_build)
{
    struct builder busy = adder("1", 100);
    struct builder own = adder("7", 1);
    build_and_launch(&own);
    pthread_create(&busy.thread, NULL, build_and_launch, &busy);
    for (int i = 0; i < 10; i++) {
        const pid_t child = fork();
        if (child == 0) {
            build_and_launch(&own);
            _exit((int)own.sum);
        }
        int status;
        waitpid(child, &status, 0);
        ck_assert_int_eq(WEXITSTATUS(status), 14);
    }
    pthread_join(busy.thread, NULL);
    ck_assert_int_eq(busy.sum, 100);
}
END_TEST

START_TEST(the_libraries_show_nothing_of_libtcc)
{
    const char *shared = test_build_path(".libs/libkiln.so");
    const char *symbols = RUN("nm", "-g", shared, test_build_path("sealed.o")).out;
    ASSERT_CONTAINS(symbols, " T kiln_last_error");
    ck_assert_ptr_null(strstr(symbols, "tcc_"));
    ck_assert_ptr_null(strstr(symbols, " hook_"));
    const char *headers = RUN("readelf", "-dlW", shared).out;
    ASSERT_CONTAINS(headers, "GNU_STACK");
    ck_assert_ptr_null(strstr(headers, "TEXTREL"));
    ck_assert_ptr_null(strstr(headers, " RWE "));
}
END_TEST

TEST_GROUP(isolation)
{
    tcase_add_test(group, libtcc_reads_no_file);
    tcase_add_test(group, pragmas_give_libtcc_no_option);
    tcase_add_test(group, nothing_is_printed);
    tcase_add_test(group, no_page_is_writable_and_executable);
    tcase_add_test(group, builds_leave_no_memory_behind);
    tcase_add_loop_test(group, ten_threads_build_at_once_in_a_fresh_process, 0, 10);
    tcase_add_test(group, a_small_stack_is_enough);
    if (test_may_fork("a_child_forked_during"))
        tcase_add_test(group, a_child_forked_during_a_build_can_build);
    tcase_add_test(group, the_libraries_show_nothing_of_libtcc);
}
