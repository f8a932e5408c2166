/* The order of the layers, which docs/internals/architecture.md gives. A file uses another if it
 * includes it, or if its object needs a symbol that the other's defines. */
#include "base/common.h"
#include "base/text.h"
#include "tests/support/test.h"

#define FOLDERS "include kernels-src examples base cache lang rtc src tools apps"

/* Stands for whichever file defines a public function. */
#define API "api"

#define BELOW_BACK_ENDS                                                                            \
    "base/ cache/ lang/declarations. lang/limits. rtc/jit/ rtc/compilers/compiler. "               \
    "rtc/compilers/image. rtc/compilers/target. "                                                  \
    "src/backend. src/events. src/fault. src/grid. src/poll. src/regions. "

#define BELOW_PASSES "base/ lang/job. lang/diagnostic. lang/limits. lang/tier. "

/* A file belongs to the first row whose folder holds it. Besides that folder and the public
 * headers, it may use the paths that start with one of the row's words. */
static const struct layer {
    const char *folder, *may_use;
} layers[] = {
    {"include/", ""},
    {"kernels-src/", "../fold.h ../parts.h ../tally.h ../types.h"},
    {"examples/", API},
    {"apps/", API " kernels-src/"},
    {"base/", ""},
    {"cache/", "base/"},
    {"lang/read/", BELOW_PASSES},
    {"lang/tree/", BELOW_PASSES "lang/read/lexer."},
    {"lang/parse/", BELOW_PASSES "lang/names. lang/read/ lang/tree/"},
    {"lang/lower/", BELOW_PASSES "lang/tree/"},
    {"lang/flow/", BELOW_PASSES "lang/tree/ lang/lower/reach."},
    {"lang/threads/", BELOW_PASSES "lang/tree/ lang/lower/ lang/flow/"},
    {"lang/lanes/", BELOW_PASSES "lang/tree/ lang/lower/ lang/flow/ lang/threads/"},
    {"lang/check/", BELOW_PASSES "lang/tree/ lang/lower/ lang/flow/ lang/threads/"},
    {"lang/emit/", BELOW_PASSES "lang/read/ lang/tree/ lang/lower/ lang/flow/ lang/lanes/"},
    {"lang/", "base/"},
    {"rtc/compilers/tcc/", "base/ kernels-src/maths/ rtc/compilers/compiler. rtc/compilers/image."},
    {"rtc/compilers/cc/", "base/ rtc/compilers/compiler. rtc/compilers/image."},
    {"rtc/compilers/nvrtc/",
     "base/ rtc/compilers/compiler. rtc/compilers/image. rtc/compilers/target."},
    {"rtc/compilers/", "base/"},
    {"rtc/jit/", "base/ cache/ lang/ rtc/compilers/"},
    {"src/cpu/", BELOW_BACK_ENDS},
    {"src/cuda/", BELOW_BACK_ENDS "lang/names. rtc/compilers/nvrtc/cubin.h"},
    {"src/check/", BELOW_BACK_ENDS "lang/check/abi.h lang/tree/builtin.h"},
    {"src/device/", BELOW_BACK_ENDS API " kernels-src/calls/strided.h lang/read/ src/cpu/backend.c "
                                        "src/cuda/backend.c src/check/backend.c"},
    {"src/algorithms/",
     BELOW_BACK_ENDS API " kernels-src/calls/tiles.h kernels-src/parts.h src/device/"},
    {"src/chain/", API " base/"},
    {"src/backend.", BELOW_BACK_ENDS},
    {"src/events.", BELOW_BACK_ENDS},
    {"src/fault.", BELOW_BACK_ENDS},
    {"src/grid.", BELOW_BACK_ENDS},
    {"src/poll.", BELOW_BACK_ENDS},
    {"src/regions.", BELOW_BACK_ENDS},
    {"tools/kiln/", API " base/ cache/ lang/declarations. lang/limits. src/device/"},
};

static bool may_use(const char *file, const char *used)
{
    const struct layer *layer = layers;
    while (!starts_with(file, layer->folder))
        ck_assert_msg(++layer < layers + COUNT_OF(layers), "%s is in no layer", file);
    char *words = test_format("%s %s", layer->folder, layer->may_use);
    for (const char *word; (word = strsep(&words, " "));)
        if (*word && starts_with(used, word))
            return true;
    return !strchr(used, '/') && strcmp(used, API) != 0; /* a header beside the file */
}

/* This and the next give a line of "FILE USED" for each use. */
static char *list_includes(void)
{
    const char *script = "cd \"$0\" && grep -r --include='*.[ch]' '^#include \"' " FOLDERS
                         " | sed 's/:#include \"/ /; s/\".*//'";
    const struct test_run run = RUN("sh", "-c", script, test_source_path("."));
    ASSERT_CONTAINS(run.out, "tools/kiln/main.c tools/kiln/command.h\n");
    return test_format("%s", run.out);
}

/* The library's symbols count for all, and a program's only for that program. The few public
 * functions of base/ are there for the layers above it too. */
static char *list_calls(bool hide_api)
{
    const char *script =
        "cd \"$0\" && objects=$(find base cache lang rtc src tools apps -name '*.c' ! -name "
        "embedder.c | sed 's/c$/o/') &&"
        "cd \"$1\" && nm -APg $objects | awk -v api=\"$2\" '"
        "{ sub(/o:$/, \"c\", $1); program = $1 ~ /^(tools|apps)/ ? substr($1, 1, 4) : \"\" }"
        "$3 == \"U\" { user[++n] = $1; symbol[n] = $2; within[n] = program; next }"
        "{ home[program, $2] = api && $2 ~ /^kiln_/ ? api : $1; real[$2] = $1 }"
        "END { for (i = 1; i <= n; i++) {"
        "    used = home[within[i], symbol[i]];"
        "    if (!used) used = home[\"\", symbol[i]];"
        "    if (used == api && !within[i] && real[symbol[i]] ~ /^base/) used = real[symbol[i]];"
        "    if (used) print user[i], used } }' | sort -u";
    const struct test_run run =
        RUN("sh", "-c", script, test_source_path("."), test_build_path("."), hide_api ? API : "");
    ck_assert_str_eq(run.err, "");
    ASSERT_CONTAINS(run.out, "src/device/device.c src/cpu/backend.c\n");
    return test_format("%s", run.out);
}

START_TEST(folders_use_only_the_layers_below_them)
{
    for (char *rest = _i ? list_calls(true) : list_includes(); *rest;) {
        const char *file = strsep(&rest, " "), *used = strsep(&rest, "\n");
        ck_assert_msg(may_use(file, used), "%s may not use %s", file, used);
    }
}
END_TEST

/* The files of a pass over the tree call each other as the rules of C's grammar do. */
START_TEST(no_files_use_each_other)
{
    test_write("uses", _i ? list_calls(false) : list_includes());
    ck_assert_str_eq(
        RUN("sh", "-c", "grep -Ev '^(lang/(parse|lower|emit)/).* \\1.*c$' uses | tsort").err, "");
}
END_TEST

TEST_GROUP(imports)
{
    tcase_add_loop_test(group, folders_use_only_the_layers_below_them, 0, 2);
    tcase_add_loop_test(group, no_files_use_each_other, 0, 2);
}
