/* Every half and bfloat16, and the floats round the middle of each two neighbours. */
#include "base/common.h"
#include "tests/cuda/probe.h"
#include "tests/threads/tiers.h"

#include <math.h>

enum { COUNT = 1 << 16 };

struct result {
    float value;
    uint16_t exact, below, middle, above;
};

static const char source[] =
    "struct result { float value; T exact, below, middle, above; };\n"
    "__global__ void k(const T *in, result *out) {\n"
    "  const int i = blockIdx.x * blockDim.x + threadIdx.x;\n"
    "  const float x = in[i], middle = x + (float(in[(i + 1) % 65536]) - x) / 2;\n"
    "  const int bits = __float_as_int(middle);\n"
    "  out[i] = {x, T(x), T(__int_as_float(bits - 1)), T(middle), T(__int_as_float(bits + 1))}; "
    "}\n";

static void try_all(int tier, const char *type, int fraction_bits)
{
    struct trial t = trial_open(tier, "k.cu", test_format("using T = %s;\n%s", type, source));
    uint16_t *in = trial_buffer(&t, COUNT * sizeof *in);
    struct result *out = trial_buffer(&t, COUNT * sizeof *out);
    kiln_kernel *kernel;
    for (int i = 0; i < COUNT; i++)
        in[i] = (uint16_t)i;
    OK(kiln_specialize(t.program, "k", NULL, 0, &kernel));
    OK(KILN_LAUNCH(t.rig.stream, kernel, kiln_grid_items(COUNT), (void *)in, (void *)out));
    OK(kiln_stream_sync(t.rig.stream));

    const int unit = 1 << fraction_bits, top = 0x7fff / unit, infinity = top * unit;
    for (int i = 0; i < COUNT; i++) {
        const int size = i & 0x7fff, exponent = size / unit;
        const struct result *r = &out[i];
        const double finite =
            ldexp(size % unit + (exponent ? unit : 0), MAX(exponent, 1) - top / 2 - fraction_bits);
        const double value = copysign(size == infinity ? INFINITY : finite, i == size ? 1 : -1);
        bool is_right = size > infinity ? isnan(r->value) && (r->exact & 0x7fff) > infinity
                                        : r->value == value && r->exact == i;
        if (size < infinity - 1)
            is_right &= r->below == i && r->middle == i + i % 2 && r->above == i + 1;
        if (!is_right)
            ck_abort_msg("%s %#x is wrong on %s", type, i, t.name);
    }
    kiln_kernel_destroy(kernel);
    trial_close(&t);
}

START_TEST(conversions_are_exact_or_round_to_even)
{
    static const int tiers[] = {ON_TCC, FIRST_NATIVE, TIER_COUNT - 1, ON_GPU};
    try_all(tiers[_i], "half", 10);
    try_all(tiers[_i], "__nv_bfloat16", 7);
}
END_TEST

TEST_GROUP(halves)
{
    tcase_add_loop_test(group, conversions_are_exact_or_round_to_even, 0, gpu_absence() ? 3 : 4);
}
