/* Turns run-time compilation on and off between launches of one kernel. `kiln embed` has built
 * axpy.c into this program, so it reads no file, and needs a compiler for rtc=native only. */
#include "must.h"

extern const kiln_embedded axpy_program;

int main(void)
{
    static const char *const modes[] = {"rtc=off", "rtc=tcc", "rtc=native", "rtc=off"};
    static const char *const tiers[] = {
        [KILN_TIER_AOT] = "aot", [KILN_TIER_TCC] = "tcc", [KILN_TIER_NATIVE] = "native"};
    const kiln_param a = kiln_param_float("a", 0.5);
    kiln_device *device;
    kiln_stream *stream;
    kiln_program *program;
    kiln_kernel *axpy;

    /* On `host`, kernels take the program's own memory. */
    must(kiln_device_open("host", (const char *[]){modes[0], NULL}, &device));
    must(kiln_stream_create(device, &stream));
    must(kiln_program_from_embedded(device, &axpy_program, NULL, &program));
    must(kiln_specialize(program, "axpy", &a, 1, &axpy));

    for (size_t i = 0; i < sizeof modes / sizeof *modes; i++) {
        float x[] = {1, 2, 3, 4}, y[] = {10, 20, 30, 40};
        must(kiln_device_set(device, modes[i]));
        must(KILN_LAUNCH(stream, axpy, kiln_grid_items(4), x, y, 4));
        must(kiln_stream_sync(stream));
        printf("%s ran on %s: %g %g %g %g\n", modes[i], tiers[kiln_kernel_tier(axpy)], y[0], y[1],
               y[2], y[3]);
    }

    kiln_kernel_destroy(axpy);
    kiln_program_destroy(program);
    kiln_stream_destroy(stream);
    kiln_device_close(device);
    return 0;
}
