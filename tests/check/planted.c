#include "tests/check/planted.h"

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

void planted_expect(const char *finding, const char *file, const char *source, const char *start,
                    const char *end)
{
    ck_assert_msg(strncmp(kiln_last_error(), finding, strlen(finding)) == 0,
                  "\"%s\" does not start:\n%.1500s", finding, kiln_last_error());
    char *copy = test_format("%s", source), *rest = copy;
    for (int number = 1; rest && rest - copy < end - source; number++) {
        const char *line = strsep(&rest, "\n");
        if (line - copy >= start - source && strstr(line, "//!"))
            ASSERT_CONTAINS(kiln_last_error(),
                            test_format("%s:%d: %s", file, number, line + strspn(line, " ")));
    }
}

const char *planted_compiler(int index, int round)
{
    const char *compiler = index / 4 % 2 ? "clang" : "gcc";
    if (round == 0)
        return "rtc=tcc";
    return round == 1 && index % 4 == 0 && test_has_program(compiler)
               ? test_format("cc=%s", compiler)
               : NULL;
}

void planted_run(const struct planted *table, int index)
{
    const struct planted *planted = &table[index];
    const char *source =
        test_format("%s\nKILN_KERNEL(k, KILN_IN(int32_t, x), KILN_INOUT(int32_t, y), "
                    "KILN_OUT(int32_t, z), KILN_VAL(int, bug))\n{\n%s\n}\n",
                    planted->preamble ? planted->preamble : "", planted->body);
    int32_t expected[COUNT], actual[COUNT];
    struct trial trial = prepare(source, OPTIONS("check=off", "threads=1", "rtc=tcc"));
    ASSERT_CONTAINS(source, "//!");
    OK(launch(trial, site_allocate(), 0));
    site_fetch(expected, trial.y);
    site_close();

    for (int round = 0; planted_compiler(index, round); round++) {
        trial = prepare(source, OPTIONS(planted_compiler(index, round)));
        int32_t *z = site_allocate();
        OK(launch(trial, site_allocate(), 0));
        site_fetch(actual, trial.y);
        ck_assert_mem_eq(actual, expected, BYTES);

        FINDS(launch(trial, z, 1), "by kernel `k` on stream 1, block ");
        planted_expect(planted->finding, "k.c", source, source, source + strlen(source));
        site_close();
    }
}
