/* The order of the layers, which docs/architecture.md gives. */
#include "base/common.h"
#include "base/text.h"
#include "tests/support/test.h"

#define BELOW_BACK_ENDS "base/ cache/ rtc/ src/backend.h src/fault.h src/regions.h "

/* A file belongs to the first row whose folder holds it. Besides that folder, the public headers
 * and the files beside it, it may include the paths that start with one of the row's words. */
static const struct layer {
    const char *folder, *may_include;
} layers[] = {
    {"include/", ""},
    {"kernels-src/", ""},
    {"examples/", ""},
    {"apps/", "kernels-src/"},
    {"base/", ""},
    {"cache/", "base/"},
    {"rtc/guard/", "base/"},
    {"rtc/", "base/ cache/"},
    {"src/cpu/", BELOW_BACK_ENDS},
    {"src/cuda/", BELOW_BACK_ENDS},
    {"src/check/", BELOW_BACK_ENDS},
    {"src/device/", BELOW_BACK_ENDS},
    {"src/chain/", "base/"},
    {"tools/kiln/", BELOW_BACK_ENDS "src/device/"},
    {"src/backend.", BELOW_BACK_ENDS},
    {"src/fault.", BELOW_BACK_ENDS},
    {"src/regions.", BELOW_BACK_ENDS},
};

static bool may_include(const char *file, const char *header)
{
    const struct layer *layer = layers;
    while (!starts_with(file, layer->folder))
        ck_assert_msg(++layer < layers + COUNT_OF(layers), "%s is in no layer", file);
    char *words = test_format("%s %s", layer->folder, layer->may_include);
    for (const char *word; (word = strsep(&words, " "));)
        if (*word && starts_with(header, word))
            return true;
    return !strchr(header, '/');
}

/* A line of "FILE HEADER" for each #include in quotes, outside the tests and the benchmarks. */
static char *list_imports(void)
{
    const char *script =
        "cd \"$0\" && grep -r --include='*.[ch]' '^#include \"' include kernels-src "
        "examples base cache rtc src tools apps | sed 's/:#include \"/ /; s/\".*//'";
    const struct test_run run = RUN("sh", "-c", script, test_source_path("."));
    ASSERT_CONTAINS(run.out, "tools/kiln/main.c tools/kiln/command.h\n");
    return test_format("%s", run.out);
}

START_TEST(imports_point_one_way)
{
    char *rest = list_imports();
    while (*rest) {
        const char *file = strsep(&rest, " "), *header = strsep(&rest, "\n");
        ck_assert_msg(may_include(file, header), "%s may not include %s", file, header);
    }
}
END_TEST

START_TEST(no_headers_include_each_other)
{
    test_write("imports", list_imports());
    ck_assert_str_eq(RUN("tsort", "imports").err, "");
}
END_TEST

TEST_GROUP(imports)
{
    tcase_add_test(group, imports_point_one_way);
    tcase_add_test(group, no_headers_include_each_other);
}
