#include "tests/kernels/rig.h"

static const struct pair pairs[] = {{F32, F32}, {U8, F32}, {I16, I32}};

static const struct {
    int pair;
    int64_t radius, width;
} cases[] = {{0, 2, 1024}, {0, 0, 1}, {0, 15, 70}, {0, 3, 6}, {1, 3, 1301}, {2, 1, 33}};

static struct array serial_convolution(struct array image, struct array taps, int64_t span,
                                       int64_t width)
{
    const enum type type = taps.type;
    const struct array result = array_create(type, image.count);
    for (int64_t y = 0; y + span <= image.count / width; y++) {
        for (int64_t x = 0; x + span <= width; x++) {
            number sum = 0;
            for (int64_t t = 0; t < span * span; t++) {
                const number pixel = array_get(image, (y + t / span) * width + x + t % span);
                sum = number_add(type, sum, number_multiply(type, pixel, array_get(taps, t)));
            }
            array_set(result, y * width + x, sum);
        }
    }
    return result;
}

START_TEST(convolve_matches_the_serial_loop_bit_for_bit)
{
    uint64_t seed = 8;
    const struct pair pair = pairs[cases[_i].pair];
    const int64_t span = 2 * cases[_i].radius + 1, width = cases[_i].width;
    const int64_t heights[] = {0, span - 1, span, span + 10};
    const struct array taps = array_random(pair.accumulator, span * span, &seed);
    struct rig *rig = rig_open_pair("convolution", pairs, cases[_i].pair);
    RIG_PARAMS(rig, kiln_param_int("radius", cases[_i].radius), kiln_param_int("width", width),
               kiln_param_table("taps", taps.data, array_bytes(taps)));
    for (size_t h = 0; h < COUNT_OF(heights); h++) {
        const struct array image = array_random(pair.element, heights[h] * width, &seed);
        const struct array expected = serial_convolution(image, taps, span, width);
        while (rig_next(rig)) {
            void *dst = rig_output(rig, expected.type, expected.count);
            RIG_LAUNCH(rig, "convolve", rig_input(rig, image), dst, heights[h]);
            rig_expect(rig, dst, expected);
        }
    }
    rig_close(rig);
}
END_TEST

START_TEST(a_radius_outside_the_table_raises)
{
    const int64_t radius = _i ? 16 : -1;
    struct rig *rig = rig_open("convolution", NULL);
    RIG_PARAMS(rig, kiln_param_int("radius", radius));
    while (rig_next(rig)) {
        RIG_LAUNCH(rig, "convolve", NULL, NULL, 100);
        rig_expect_raise(rig, RAISED_RANGE, radius, 0, 15);
    }
    rig_close(rig);
}
END_TEST

TEST_GROUP(convolution)
{
    tcase_add_loop_test(group, convolve_matches_the_serial_loop_bit_for_bit, 0, COUNT_OF(cases));
    tcase_add_loop_test(group, a_radius_outside_the_table_raises, 0, 2);
}
