/* The host code for axpy.c. Run it in the folder that holds that file. */
#include <kiln.h>
#include <stdio.h>

int main(void)
{
    float x[] = {1, 2, 3, 4};
    float y[] = {10, 20, 30, 40};
    const kiln_param a = kiln_param_float("a", 0.5);
    kiln_device *device = NULL;
    kiln_stream *stream = NULL;
    kiln_program *program = NULL;
    kiln_kernel *axpy = NULL;
    void *device_x = NULL;
    void *device_y = NULL;

    /* KILN_OK is 0, so this stops at the first failure. */
    const bool failed =
        kiln_device_open(NULL, NULL, &device) || kiln_stream_create(device, &stream) ||
        kiln_program_from_file(device, "axpy.c", NULL, &program) ||
        kiln_specialize(program, "axpy", &a, 1, &axpy) ||
        kiln_malloc(device, sizeof x, &device_x) || kiln_malloc(device, sizeof y, &device_y) ||
        kiln_copy_to_device(stream, device_x, x, sizeof x) ||
        kiln_copy_to_device(stream, device_y, y, sizeof y) ||
        KILN_LAUNCH(stream, axpy, kiln_grid_items(4), device_x, device_y, 4) ||
        kiln_copy_to_host(stream, y, device_y, sizeof y) || kiln_stream_sync(stream);
    if (failed)
        fprintf(stderr, "%s\n", kiln_last_error());
    else
        printf("%g %g %g %g\n", y[0], y[1], y[2], y[3]);

    kiln_free(device, device_x);
    kiln_free(device, device_y);
    kiln_kernel_destroy(axpy);
    kiln_program_destroy(program);
    kiln_stream_destroy(stream);
    kiln_device_close(device);
    return failed;
}
