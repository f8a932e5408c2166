#include "tests/maths/copies.h"

#include "tests/support/test.h"

#define KILN_UNIT_ /* for the plain forms of the C library's functions */
#include "kernels-src/maths/maths.h"

/* No multiple of a vector's length, and more than there are pairs of special values. */
enum { EACH = 2999, ALL = FUNCTION_COUNT * EACH };

#define ONE(name) {kiln_##name##_, kiln_##name##f_, NULL, NULL},
#define TWO(name) {NULL, NULL, kiln_##name##_, kiln_##name##f_},

static const struct {
    double (*unary)(double);
    float (*unaryf)(float);
    double (*binary)(double, double);
    float (*binaryf)(float, float);
} copies[FUNCTION_COUNT] = {KILN_MATHS_UNARY(ONE) KILN_MATHS_BINARY(TWO) ONE(sin) ONE(cos)};

double copies_call(const struct function *function, bool is_float, struct arguments at)
{
    const ptrdiff_t i = function - functions;
    if (function->unary)
        return is_float ? copies[i].unaryf((float)at.x) : copies[i].unary(at.x);
    return is_float ? copies[i].binaryf((float)at.x, (float)at.y) : copies[i].binary(at.x, at.y);
}

/* x or the results, and then y. */
static union {
    float floats[2 * ALL];
    double doubles[2 * ALL];
} numbers;

static void run(kiln_device *device, kiln_program *program, bool is_float)
{
    const size_t bytes = ALL * (is_float ? sizeof(float) : sizeof(double));
    kiln_stream *stream = NULL;
    kiln_kernel *kernel = NULL;
    void *memory = NULL;
    OK(kiln_stream_create(device, &stream));
    OK(kiln_specialize(program, is_float ? "floats" : "doubles", NULL, 0, &kernel));
    OK(kiln_malloc(device, 2 * bytes, &memory));
    OK(kiln_copy_to_device(stream, memory, &numbers, 2 * bytes));
    OK(KILN_LAUNCH(stream, kernel, kiln_grid_items(EACH), memory, EACH));
    OK(kiln_copy_to_host(stream, &numbers, memory, bytes));
    OK(kiln_stream_sync(stream));
    OK(kiln_free(device, memory));
    kiln_kernel_destroy(kernel);
    kiln_stream_destroy(stream);
}

static void put(bool is_float, size_t index, double value)
{
    if (is_float)
        numbers.floats[index] = (float)value;
    else
        numbers.doubles[index] = value;
}

void copies_compare(kiln_device *device, kiln_program *program, bool is_float)
{
    static struct arguments at[ALL];
    for (size_t k = 0; k < FUNCTION_COUNT; k++)
        oracle_draw(&functions[k], is_float, k, at + k * EACH, EACH);
    for (size_t i = 0; i < ALL; i++) {
        put(is_float, i, at[i].x);
        put(is_float, ALL + i, at[i].y);
    }
    run(device, program, is_float);
    for (size_t i = 0; i < ALL; i++) {
        const struct function *function = &functions[i / EACH];
        const double got = is_float ? numbers.floats[i] : numbers.doubles[i];
        const double wanted = copies_call(function, is_float, at[i]);
        if (isnan(wanted) ? !isnan(got) : kiln_f64_bits_(got) != kiln_f64_bits_(wanted))
            ck_abort_msg("%s%s of %a, %a is %a, not %a", function->name, is_float ? "f" : "",
                         at[i].x, at[i].y, got, wanted);
    }
}
