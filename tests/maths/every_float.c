/* every_float [FUNCTION]... runs each function of one argument, or those named, on all 2^32 floats
 * in a native kernel, and prints its worst error. KILN_CC and KILN_THREADS count.
 *
 * The platform's double functions judge every result, and the oracle looks again at the worst. */
#include "base/common.h"
#include "tests/maths/oracle.h"
#include "tests/support/test.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { SPAN = 1024, SPANS = 128, BATCH = SPAN * SPANS };

static kiln_device *device;
static kiln_stream *stream;

static void must(kiln_status status)
{
    if (status != KILN_OK) {
        fprintf(stderr, "%s\n", kiln_last_error());
        exit(EXIT_FAILURE);
    }
}

static kiln_kernel *build(const char *name, const char *const *options)
{
    kiln_program *program = NULL;
    kiln_kernel *kernel = NULL;
    must(kiln_program_from_file(device, KILN_SOURCE_DIR "/tests/maths/sweep.c", options, &program));
    must(kiln_specialize(program, name, NULL, 0, &kernel));
    kiln_program_destroy(program);
    return kernel;
}

static bool sweep(const struct function *function)
{
    static union {
        uint32_t bits[BATCH];
        float values[BATCH];
    } x;
    static float results[BATCH];
    static union {
        int64_t bits[SPANS];
        double values[SPANS];
    } errors;
    char define[64];
    snprintf(define, sizeof define, "define=FUNCTION=%s", function->name);
    kiln_kernel *compute = build("compute", OPTIONS(define, "define=COMPUTE"));
    kiln_kernel *judge = build("judge", OPTIONS(define, "math=fast", "cflag=-UCOMPUTE"));
    double worst = 0, where = 0;
    for (uint64_t first = 0; first <= UINT32_MAX; first += BATCH) {
        for (uint32_t i = 0; i < BATCH; i++)
            x.bits[i] = (uint32_t)first + i;
        must(KILN_LAUNCH(stream, compute, kiln_grid_items(BATCH), results, x.values, BATCH));
        must(KILN_LAUNCH(stream, judge, kiln_grid_blocks(SPANS), errors.bits, results, x.values,
                         SPANS, SPAN));
        for (int k = 0; k < SPANS; k++) {
            for (int i = k * SPAN; i < (k + 1) * SPAN && !(errors.values[k] <= worst + 1e-4); i++) {
                const struct arguments at = {x.values[i], 0};
                const double error = oracle_error(function, true, at, results[i]);
                where = error > worst ? at.x : where;
                worst = fmax(error, worst);
            }
        }
    }
    printf("%sf: %.3f ulp at %a\n", function->name, worst, where);
    fflush(stdout);
    kiln_kernel_destroy(compute);
    kiln_kernel_destroy(judge);
    return worst <= 2;
}

int main(int argc, char **argv)
{
    int swept = 0, passed = 0;
    must(kiln_device_open("host", OPTIONS("rtc=native"), &device));
    must(kiln_stream_create(device, &stream));
    for (const struct function *f = functions; f < functions + DISTINCT_FUNCTIONS; f++) {
        bool is_wanted = argc == 1;
        for (int i = 1; i < argc; i++)
            is_wanted |= strcmp(argv[i], f->name) == 0;
        if (is_wanted && f->unary) {
            swept++;
            passed += sweep(f);
        }
    }
    kiln_stream_destroy(stream);
    kiln_device_close(device);
    printf("%d of %d functions are within 2 ulp\n", passed, swept);
    return passed == swept && swept >= argc - 1 ? EXIT_SUCCESS : EXIT_FAILURE;
}
