/* The code and the links in README.md and docs/. docs/architecture.md has the convention. */
#include "tests/support/test.h"

#include <glob.h>
#include <stdlib.h>
#include <unistd.h>

#define GIVEN "<!-- given: "

static const char fragment_head[] = "#include <kiln/chain.h>\n#include <kiln/kernel.h>\n"
                                    "#include <stdio.h>\n#include <stdlib.h>\n"
                                    "kiln_device *device; kiln_stream *stream; kiln_job *job;\n"
                                    "kiln_program *program; kiln_kernel *kernel;\n";

struct block {
    const char *page, *given, *code;
    int line;
};

static void for_each_page(void (*visit)(const char *path))
{
    glob_t pages;
    ck_assert_int_eq(glob(test_source_path("docs/*.md"), 0, NULL, &pages), 0);
    visit(test_source_path("README.md"));
    for (size_t i = 0; i < pages.gl_pathc; i++)
        visit(pages.gl_pathv[i]);
    globfree(&pages);
}

static void for_each_block(const char *page, const char *fence, void (*visit)(struct block))
{
    char *rest = test_read(page, NULL);
    const char *given = "";
    for (int number = 1; rest; number++) {
        const char *line = strsep(&rest, "\n");
        if (strcmp(line, fence) == 0) {
            const char *end = rest ? strstr(rest, "\n```") : NULL;
            ck_assert_msg(end, "%s:%d: the block has no end", page, number);
            visit((struct block){page, given, test_format("%.*s\n", (int)(end - rest), rest),
                                 number + 1});
        }
        if (strncmp(line, GIVEN, strlen(GIVEN)) == 0)
            given = test_format("%.*s", (int)(strlen(line) - strlen(GIVEN "-->")),
                                line + strlen(GIVEN));
        else if (*line)
            given = "";
    }
}

static const char *placed(struct block block)
{
    return test_format("#line %d \"%s\"\n%s", block.line, basename(block.page), block.code);
}

static void assert_accepted(struct block block, struct test_run run)
{
    ck_assert_msg(run.status == 0, "%s:%d does not compile (see docs/architecture.md):\n%.1500s",
                  basename(block.page), block.line, run.err);
}

static void compile_c(struct block block)
{
    const bool is_file = strncmp(block.code, "#include", 8) == 0;
    test_write("block.c", is_file ? test_format("%s\n%s", block.given, placed(block))
                                  : test_format("%s%s\nvoid fragment(kiln_context kiln) {\n%s}\n",
                                                fragment_head, block.given, placed(block)));
    assert_accepted(block, RUN("cc", "-std=gnu11", "-fsyntax-only", "-Wall", "-Wno-unused",
                               "-Werror", "-I", test_source_path("include"), "block.c"));
    if (is_file && strstr(block.code, "\nKILN_KERNEL("))
        assert_accepted(block, RUN(test_build_path("kiln"), "embed", "block.c", "-o", "-", "--name",
                                   "block_of_the_manual"));
}

static void compile_cuda(struct block block)
{
    test_write("block.cu", placed(block));
    assert_accepted(block, RUN("nvcc", "-ptx", "block.cu"));
}

static void compile_c_blocks(const char *page)
{
    for_each_block(page, "```c", compile_c);
}

static void compile_cuda_blocks(const char *page)
{
    for_each_block(page, "```cuda", compile_cuda);
}

START_TEST(every_c_block_compiles)
{
    for_each_page(compile_c_blocks);
    ck_assert_msg(access("block.c", F_OK) == 0, "no block was found");
}
END_TEST

START_TEST(every_cuda_block_compiles)
{
    for_each_page(compile_cuda_blocks);
    ck_assert_msg(access("block.cu", F_OK) == 0, "no block was found");
}
END_TEST

static void find_in_readme(const char *page)
{
    if (strcmp(basename(page), "README.md") != 0)
        ASSERT_CONTAINS(test_read(test_source_path("README.md"), NULL),
                        test_format("](docs/%s)", basename(page)));
}

START_TEST(the_readme_links_to_every_page)
{
    for_each_page(find_in_readme);
}
END_TEST

START_TEST(the_readme_shows_the_first_kernel_as_it_is)
{
    const char *readme = test_read(test_source_path("README.md"), NULL);
    ASSERT_CONTAINS(readme, test_read(test_source_path("examples/axpy.c"), NULL));
}
END_TEST

TEST_GROUP(manual)
{
    tcase_add_test(group, every_c_block_compiles);
    if (test_has_program("nvcc"))
        tcase_add_test(group, every_cuda_block_compiles);
    else
        test_skip("every_cuda_block_compiles", "there is no nvcc");
    tcase_add_test(group, the_readme_links_to_every_page);
    tcase_add_test(group, the_readme_shows_the_first_kernel_as_it_is);
}
