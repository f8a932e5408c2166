/* maths RESULTS.json [FUNCTION]... times each maths function in a plain kernel on one core, beside
 * SLEEF's forms that are more accurate than Kiln's 2 ulp and less so. KILN_CC counts. */
#include "bench/maths/sleef.h"
#include "bench/report.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { COUNT = 16384, REPEATS = 8, ROUNDS = 31 };
enum contestant { KILN, FINER, COARSER, CONTESTANTS };

/* x is drawn from `low` to `high`, and y from -4 to 4. */
static const struct function {
    const char *name;
    enum shape shape;
    double low, high;
} functions[] = {
    {"exp", UNARY, -20, 20},     {"exp2", UNARY, -20, 20},   {"expm1", UNARY, -20, 20},
    {"log", UNARY, 1e-3, 100},   {"log2", UNARY, 1e-3, 100}, {"log10", UNARY, 1e-3, 100},
    {"log1p", UNARY, -0.9, 100}, {"pow", BINARY, 1e-3, 100}, {"sin", UNARY, -10, 10},
    {"cos", UNARY, -10, 10},     {"tan", UNARY, -10, 10},    {"sincos", TWO_RESULTS, -10, 10},
    {"asin", UNARY, -1, 1},      {"acos", UNARY, -1, 1},     {"atan", UNARY, -10, 10},
    {"atan2", BINARY, -4, 4},    {"sinh", UNARY, -10, 10},   {"cosh", UNARY, -10, 10},
    {"tanh", UNARY, -5, 5},      {"erf", UNARY, -4, 4},      {"erfc", UNARY, -4, 8},
    {"cbrt", UNARY, -100, 100},  {"hypot", BINARY, -4, 4},   {"rsqrt", UNARY, 1e-3, 100},
};

struct race {
    const struct function *function;
    bool is_float;
    struct arrays arrays;
    kiln_kernel *kernel;
    void *peers[CONTESTANTS];
    struct spread times[CONTESTANTS];
};

static kiln_device *device;
static kiln_stream *stream;

static kiln_kernel *build(const struct function *function, bool is_float)
{
    static const char *const calls[][2] = {[UNARY] = {"out[i] = ", "(x[i])"},
                                           [BINARY] = {"out[i] = ", "(x[i], y[i])"},
                                           [TWO_RESULTS] = {"", "(x[i], &out[i], &more[i])"}};
    char *call = format_text("define=CALL=%s%s%s%s", calls[function->shape][0], function->name,
                             is_float ? "f" : "", calls[function->shape][1]);
    const char *real = is_float ? "define=REAL=float" : "define=REAL=double";
    kiln_program *program = NULL;
    kiln_kernel *kernel = NULL;
    MUST(kiln_program_from_file(device, KILN_SOURCE_DIR "/bench/maths/kernel.c",
                                OPTIONS(real, call), &program));
    MUST(kiln_specialize(program, "apply", NULL, 0, &kernel));
    kiln_program_destroy(program);
    free(call);
    return kernel;
}

static void fill(void *array, bool is_float, double low, double high)
{
    for (int i = 0; i < COUNT; i++) {
        const double value = low + (high - low) * drand48();
        if (is_float)
            ((float *)array)[i] = (float)value;
        else
            ((double *)array)[i] = value;
    }
}

/* In nanoseconds for each element. */
static double time_once(const struct race *race, enum contestant who)
{
    const struct arrays *a = &race->arrays;
    const double start = now();
    for (int i = 0; i < REPEATS; i++) {
        if (who == KILN)
            MUST(KILN_LAUNCH(stream, race->kernel, kiln_grid_blocks(1), a->out, a->more, a->x, a->y,
                             COUNT));
        else
            sleef_apply(race->peers[who], race->function->shape, a);
    }
    return (now() - start) * 1e6 / (REPEATS * COUNT);
}

static void assert_agreement(const struct race *race, enum contestant peer)
{
    static double own[COUNT];
    const void *out = race->arrays.out;
    time_once(race, KILN);
    for (int i = 0; i < COUNT; i++)
        own[i] = race->is_float ? ((const float *)out)[i] : ((const double *)out)[i];
    time_once(race, peer);
    for (int i = 0; i < COUNT; i++) {
        const double other = race->is_float ? ((const float *)out)[i] : ((const double *)out)[i];
        if (!(fabs(own[i] - other) <= fabs(other) * (race->is_float ? 0x1p-20 : 0x1p-49)))
            stop("%s gives %a in Kiln and %a in SLEEF", race->function->name, own[i], other);
    }
}

static void run(struct race *race)
{
    static const char *const finer[] = {"u10", "u15", "u05"};
    const char *name = race->function->name;
    for (size_t i = 0; i < COUNT_OF(finer) && !race->peers[FINER]; i++)
        race->peers[FINER] = sleef_find(name, race->is_float, finer[i]);
    race->peers[COARSER] = sleef_find(name, race->is_float, "u35");
    race->kernel = build(race->function, race->is_float);
    fill(race->arrays.x, race->is_float, race->function->low, race->function->high);
    fill(race->arrays.y, race->is_float, -4, 4);

    double times[CONTESTANTS][ROUNDS] = {{0}};
    for (int round = 0; round < ROUNDS; round++)
        for (enum contestant who = KILN; who < CONTESTANTS; who++)
            if (who == KILN || race->peers[who])
                times[who][round] = time_once(race, who);
    for (enum contestant who = KILN; who < CONTESTANTS; who++) {
        race->times[who] = spread_of(times[who], ROUNDS);
        if (race->peers[who])
            assert_agreement(race, who);
    }
    kiln_kernel_destroy(race->kernel);
}

/* The finer peer's row also has the functions that SLEEF lacks. */
static void report_beside(enum contestant peer, const struct race *races, size_t count)
{
    if (peer == FINER)
        report_row("maths-finer", "Beside forms within 1.5 ulp", "ns");
    else
        report_row("maths-coarser", "Beside forms within 3.5 ulp", "ns");
    for (const struct race *race = races; race < races + count; race++) {
        if (peer == COARSER && !race->peers[peer])
            continue;
        report_case("%s%s", race->function->name, race->is_float ? "f" : "");
        report_figure("kiln", "Kiln", race->times[KILN]);
        if (race->peers[peer])
            report_figure("sleef", "SLEEF", race->times[peer]);
        report_case_end();
    }
}

int main(int argc, char **argv)
{
    static struct race races[2 * COUNT_OF(functions)];
    size_t count = 0;
    if (argc < 2)
        stop("usage: maths RESULTS.json [FUNCTION]...");
    report_open(1, false);
    report_method("Maths functions", "make bench-maths",
                  "Medians of 31 turns in a plain `KILN_FOR`.");
    MUST(kiln_device_open("host", OPTIONS("rtc=native", "threads=1"), &device));
    MUST(kiln_stream_create(device, &stream));
    void *memory[4];
    for (size_t i = 0; i < COUNT_OF(memory); i++)
        MUST(kiln_malloc(device, COUNT * sizeof(double), &memory[i]));
    if (!sleef_find("exp", true, "u10"))
        report_missing("SLEEF", "its package is libsleef3");
    for (size_t k = 0; k < 2 * COUNT_OF(functions); k++) {
        const bool is_float = k < COUNT_OF(functions);
        const struct function *function = &functions[k % COUNT_OF(functions)];
        const struct arrays arrays = {memory[0], memory[1], memory[2], memory[3],
                                      COUNT * (is_float ? sizeof(float) : sizeof(double))};
        bool is_wanted = argc == 2;
        for (int i = 2; i < argc; i++)
            is_wanted |= strcmp(argv[i], function->name) == 0;
        if (!is_wanted)
            continue;
        races[count] = (struct race){.function = function, .is_float = is_float, .arrays = arrays};
        run(&races[count++]);
    }
    report_beside(FINER, races, count);
    report_beside(COARSER, races, count);
    kiln_stream_destroy(stream);
    kiln_device_close(device);
    return report_close(argv[1]) ? EXIT_SUCCESS : EXIT_FAILURE;
}
