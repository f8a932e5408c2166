/* The code, the commands and the links in the manual: see docs/internals/testing.md. */
#include "tests/cuda/probe.h"
#include "tests/support/test.h"

#include <ctype.h>
#include <fnmatch.h>
#include <glob.h>
#include <stdlib.h>
#include <unistd.h>

/* ---- Pages and their blocks ---- */

struct block {
    const char *page, *language, *code;
    const char *above; /* the line before its fence */
    int line;
};

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

/* The paths are relative to the top of the source. */
static void for_each_page(void (*visit)(const char *page))
{
    glob_t pages;
    const char *pattern = test_source_path("{CHANGELOG.md,README.md,docs/*.md,docs/*/*.md}");
    ck_assert_int_eq(glob(pattern, GLOB_BRACE, NULL, &pages), 0);
    for (size_t i = 0; i < pages.gl_pathc; i++)
        visit(pages.gl_pathv[i] + strlen(test_source_path("")));
    globfree(&pages);
}

static char *read_source(const char *path)
{
    return test_read(test_source_path(path), NULL);
}

static void for_each_block(const char *page, void (*visit)(struct block))
{
    char *rest = read_source(page);
    const char *above = "";
    for (int number = 1; rest; number++) {
        const char *line = strsep(&rest, "\n");
        if (starts_with(line, "```") && line[3]) {
            const char *end = rest ? strstr(rest, "\n```") : NULL;
            ck_assert_msg(end, "%s:%d: the block has no end", page, number);
            visit((struct block){page, line + 3, test_format("%.*s\n", (int)(end - rest), rest),
                                 above, number + 1});
        }
        above = line;
    }
}

/* The VALUE of <!-- key: VALUE --> above the block, or "". */
static const char *note(struct block block, const char *key)
{
    const char *start = test_format("<!-- %s: ", key);
    if (!starts_with(block.above, start))
        return "";
    const char *value = block.above + strlen(start);
    return test_format("%.*s", (int)(strlen(value) - strlen(" -->")), value);
}

/* ---- Code ---- */

static const char fragment_head[] = "#include <kiln/chain.h>\n#include <kiln/kernel.h>\n"
                                    "#include <stdio.h>\n#include <stdlib.h>\n"
                                    "kiln_device *device; kiln_stream *stream; kiln_job *job;\n"
                                    "kiln_program *program; kiln_kernel *kernel;\n";

static const char *placed(struct block block)
{
    return test_format("#line %d \"%s\"\n%s", block.line, block.page, block.code);
}

static void assert_accepted(struct block block, struct test_run run)
{
    ck_assert_msg(run.status == 0, "%s:%d fails (see docs/internals/testing.md):\n%.1000s%.1000s",
                  block.page, block.line, run.out, run.err);
}

static void compile_c(struct block block)
{
    if (strcmp(block.language, "c") != 0)
        return;
    const bool is_file = starts_with(block.code, "#include");
    const char *given = note(block, "given");
    test_write("block.c", is_file ? test_format("%s\n%s", given, placed(block))
                                  : test_format("%s%s\nvoid fragment(kiln_context kiln) {\n%s}\n",
                                                fragment_head, given, placed(block)));
    assert_accepted(block, RUN("cc", "-std=gnu11", "-fsyntax-only", "-Wall", "-Wno-unused",
                               "-Werror", "-I", test_source_path("include"), "block.c"));
    if (is_file && strstr(block.code, "\nKILN_KERNEL("))
        assert_accepted(block, RUN(test_build_path("kiln"), "embed", "block.c", "-o", "block.out",
                                   "--name", "block_of_the_manual"));
}

static void compile_cuda(struct block block)
{
    if (strcmp(block.language, "cuda") != 0)
        return;
    test_write("block.cu", placed(block));
    assert_accepted(block, RUN("nvcc", "-ptx", "block.cu"));
}

static void compile_c_blocks(const char *page)
{
    for_each_block(page, compile_c);
}

static void compile_cuda_blocks(const char *page)
{
    for_each_block(page, compile_cuda);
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

START_TEST(the_readme_shows_its_kernels_as_they_are)
{
    const char *readme = read_source("README.md");
    ASSERT_CONTAINS(readme, read_source("examples/axpy.c"));
    ASSERT_CONTAINS(readme, strstr(read_source("examples/sum.cu"), "\ntemplate"));
}
END_TEST

/* ---- Commands ---- */

static int blocks_run;
static bool has_gpu;

/* A line of shown output as a pattern for fnmatch(), in which only ... is special. */
static const char *as_pattern(const char *line)
{
    if (strcmp(line, "...") == 0)
        return "*";
    const char *pattern = "";
    for (; *line; line += starts_with(line, "...") ? 3 : 1)
        pattern = starts_with(line, "...") ? test_format("%s*", pattern)
                                           : test_format("%s\\%c", pattern, *line);
    return test_format("%s\n", pattern);
}

static void follow(struct block block)
{
    if (*note(block, "file"))
        test_write(note(block, "file"), block.code);
    if (strcmp(block.language, "console") != 0 || (*note(block, "needs") && !has_gpu))
        return;
    const char *script = "exec 2>&1\n", *pattern = "";
    for (char *rest = test_format("%s", block.code); rest && *rest;) {
        const char *line = strsep(&rest, "\n");
        if (starts_with(line, "$ "))
            script = test_format("%s%s\n", script, line + 2);
        else
            pattern = test_format("%s%s", pattern, as_pattern(line));
    }
    const struct test_run run = RUN("sh", "-ec", script);
    assert_accepted(block, run);
    ck_assert_msg(fnmatch(pattern, run.out, 0) == 0, "%s:%d prints instead:\n%.1500s", block.page,
                  block.line, run.out);
    blocks_run++;
}

/* The test's folder stands for a built clone, and for a home that Kiln is installed in. */
static void follow_page(const char *page)
{
    ck_assert_int_eq(symlink(test_build_path("kiln"), "kiln"), 0);
    ck_assert_int_eq(symlink(test_source_path("examples"), "examples"), 0);
    test_write(".local/lib/pkgconfig/kiln.pc",
               test_format("Name: kiln\nDescription: the build\nVersion: 0\nCflags: -I%s\n"
                           "libdir=%s\nLibs: -L${libdir} -Wl,-rpath,${libdir} -lkiln\n",
                           test_source_path("include"), test_build_path(".libs")));
    setenv("HOME", ".", 1);
    setenv("PATH", test_format("%s:%s", test_build_path(""), getenv("PATH")), 1);
    unsetenv("KILN_CACHE_DIR");
    for_each_block(page, follow);
    ck_assert_int_gt(blocks_run, 1);
}

START_TEST(the_readmes_commands_print_what_it_shows)
{
    follow_page("README.md");
}
END_TEST

START_TEST(the_tutorials_commands_print_what_it_shows)
{
    follow_page("docs/tutorial.md");
}
END_TEST

/* ---- Links ---- */

/* As forges name them: in lower case, with hyphens for blanks and no punctuation. */
static const char *anchor_of(const char *heading)
{
    const char *anchor = "";
    for (const char *c = heading + strspn(heading, "# "); *c; c++)
        if (isalnum((unsigned char)*c) || strchr(" -_", *c))
            anchor = test_format("%s%c", anchor, *c == ' ' ? '-' : tolower(*c));
    return anchor;
}

static bool has_anchor(const char *page, const char *anchor)
{
    for (char *rest = read_source(page); rest;) {
        const char *line = strsep(&rest, "\n");
        if (*line == '#' && strcmp(anchor_of(line), anchor) == 0)
            return true;
    }
    return false;
}

static void follow_links(const char *page)
{
    const int folder = (int)(basename(page) - page);
    for (const char *link = read_source(page); (link = strstr(link, "]("));) {
        link += 2;
        char *anchor = test_format("%.*s", (int)strcspn(link, ")"), link);
        const char *file = strsep(&anchor, "#");
        if (starts_with(file, "https:"))
            continue;
        const char *target = *file ? test_format("%.*s%s", folder, page, file) : page;
        ck_assert_msg(access(test_source_path(target), F_OK) == 0, "%s links to %s", page, file);
        ck_assert_msg(!anchor || has_anchor(target, anchor), "%s links to %s#%s", page, file,
                      anchor);
    }
}

START_TEST(every_link_leads_to_its_file_and_heading)
{
    for_each_page(follow_links);
}
END_TEST

static void find_in_readme(const char *page)
{
    if (strcmp(page, "README.md") != 0)
        ASSERT_CONTAINS(read_source("README.md"), test_format("](%s)", page));
}

START_TEST(the_readme_links_to_every_page)
{
    for_each_page(find_in_readme);
}
END_TEST

TEST_GROUP(manual)
{
    tcase_add_test(group, every_c_block_compiles);
    if (test_has_program("nvcc"))
        tcase_add_test(group, every_cuda_block_compiles);
    else
        test_skip("every_cuda_block_compiles", "there is no nvcc");
    tcase_add_test(group, the_readme_shows_its_kernels_as_they_are);
    tcase_add_test(group, the_readmes_commands_print_what_it_shows);
    tcase_add_test(group, the_tutorials_commands_print_what_it_shows);
    has_gpu = !gpu_absence();
    if (!has_gpu)
        test_skip("the tutorial's step on a GPU", gpu_absence());
    tcase_add_test(group, every_link_leads_to_its_file_and_heading);
    tcase_add_test(group, the_readme_links_to_every_page);
}
