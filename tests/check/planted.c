#include "tests/check/planted.h"

static const char *const compilers[] = {"gcc", "clang"};

struct trial {
    kiln_kernel *kernel;
    int32_t *x, *y;
};

static struct trial prepare(const char *source, const char *const *options)
{
    site_open("cpu", options);
    struct trial trial = {site_kernel(source), site_iota(), NULL};
    trial.y = site_iota();
    return trial;
}

static kiln_status launch(struct trial trial, int32_t *z, int bug)
{
    OK(KILN_LAUNCH(one, trial.kernel, kiln_grid_blocks(4), trial.x, trial.y, z, bug));
    return kiln_stream_sync(one);
}

static void expect_lines(const char *source)
{
    char *rest = test_format("%s", source);
    ASSERT_CONTAINS(source, "//!");
    for (int number = 1; rest; number++) {
        const char *line = strsep(&rest, "\n");
        if (strstr(line, "//!"))
            ASSERT_CONTAINS(kiln_last_error(),
                            test_format("k.c:%d: %s", number, line + strspn(line, " ")));
    }
}

void planted_run(const struct planted *table, int index)
{
    const struct planted *planted = &table[index / 2];
    const char *source =
        test_format("%s\nKILN_KERNEL(k, KILN_IN(int32_t, x), KILN_INOUT(int32_t, y), "
                    "KILN_OUT(int32_t, z), KILN_VAL(int, bug))\n{\n%s\n}\n",
                    planted->preamble ? planted->preamble : "", planted->body);
    int32_t expected[COUNT], actual[COUNT];
    struct trial trial = prepare(source, OPTIONS("check=off", "threads=1"));
    OK(launch(trial, site_allocate(), 0));
    site_fetch(expected, trial.y);
    site_close();

    trial = prepare(source, OPTIONS(test_format("cc=%s", compilers[index % 2])));
    int32_t *z = site_allocate();
    OK(launch(trial, site_allocate(), 0));
    site_fetch(actual, trial.y);
    ck_assert_mem_eq(actual, expected, BYTES);

    FINDS(launch(trial, z, 1), "by kernel `k` on stream 1, block ");
    ck_assert_msg(strncmp(kiln_last_error(), planted->finding, strlen(planted->finding)) == 0,
                  "\"%s\" does not start:\n%.1500s", planted->finding, kiln_last_error());
    expect_lines(source);
    site_close();
}

void planted_add(TCase *group, const TTest *test, size_t count)
{
    for (int i = 0; i < 2 * (int)count; i++) {
        if (test_has_program(compilers[i % 2]))
            tcase_add_loop_test(group, test, i, i + 1);
        else
            test_skip(test->name, test_format("there is no %s", compilers[i % 2]));
    }
}
