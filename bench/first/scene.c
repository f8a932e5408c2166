#include "bench/first/scene.h"

#include "base/clock.h"
#include "base/common.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

EMBED_FILE(kernel_source, "bench/first/convolve_kernel.c");

void stop(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
    exit(EXIT_FAILURE);
}

void must(kiln_status status, const char *call)
{
    if (status != KILN_OK)
        stop("%s: %s", call, kiln_last_error());
}

double now(void)
{
    return (double)clock_now() / (double)MILLISECOND;
}

static int compare(const void *left, const void *right)
{
    const double a = *(const double *)left;
    const double b = *(const double *)right;
    return (a > b) - (a < b);
}

double median(double *samples, int count)
{
    qsort(samples, (size_t)count, sizeof *samples, compare);
    return samples[count / 2];
}

/* As well placed as device memory is, so that a peer is not beaten by its allocator. */
static float *allocate(size_t bytes)
{
    float *image = aligned_alloc(bytes < 2 * MIB ? CACHE_LINE : 2 * MIB, bytes);
    if (!image)
        stop("out of memory");
    if (bytes >= 2 * MIB)
        madvise(image, bytes, MADV_HUGEPAGE);
    return memset(image, 0, bytes);
}

struct images images_create(int side)
{
    const size_t bytes = (size_t)side * (size_t)side * sizeof(float);
    const struct images images = {side, bytes, allocate(bytes), allocate(bytes), allocate(bytes)};
    uint32_t state = 1;
    for (int i = 0; i < side * side; i++) {
        state = state * 1664525 + 1013904223;
        images.input[i] = (float)(state >> 8) * 0x1p-24F;
    }
    for (int y = 0; y < side - 4; y++)
        for (int x = 0; x < side - 4; x++)
            for (int tap = 0; tap < 25; tap++)
                images.expected[y * side + x] +=
                    images.input[(y + tap / 5) * side + x + tap % 5] * peer_taps[tap];
    return images;
}

void images_free(struct images *images)
{
    free(images->input);
    free(images->expected);
    free(images->result);
}

void images_check(const struct images *images, const char *contestant)
{
    if (memcmp((void *)images->result, (void *)images->expected, images->bytes) != 0)
        stop("%s gave a wrong result", contestant);
    memset(images->result, 0, images->bytes);
}

struct scene scene_open(const struct images *images, const char *const *device_options,
                        const char *const *program_options, const char *kernel)
{
    struct scene scene = {.images = images};
    const kiln_param params[] = {kiln_param_int("radius", 2), kiln_param_int("width", images->side),
                                 kiln_param_table("taps", peer_taps, sizeof peer_taps)};
    kiln_program *program = NULL;
    MUST(kiln_device_open("cpu", device_options, &scene.device));
    MUST(kiln_stream_create(scene.device, &scene.stream));
    MUST(kiln_program_from_source(scene.device, "convolve_kernel.c", kernel_source, program_options,
                                  &program));
    MUST(kiln_specialize(program, kernel, params, COUNT_OF(params), &scene.kernel));
    kiln_program_destroy(program);
    MUST(kiln_malloc(scene.device, images->bytes, &scene.src));
    MUST(kiln_malloc(scene.device, images->bytes, &scene.dst));
    MUST(kiln_copy_to_device(scene.stream, scene.src, images->input, images->bytes));
    MUST(kiln_zero(scene.stream, scene.dst, images->bytes));
    return scene;
}

void scene_convolve(const struct scene *scene)
{
    MUST(KILN_LAUNCH(scene->stream, scene->kernel, kiln_grid_auto(), scene->src, scene->dst,
                     scene->images->side));
    MUST(kiln_stream_sync(scene->stream));
}

void scene_download(const struct scene *scene)
{
    MUST(kiln_copy_to_host(scene->stream, scene->images->result, scene->dst, scene->images->bytes));
    MUST(kiln_stream_sync(scene->stream));
}

void scene_close(struct scene *scene)
{
    kiln_kernel_destroy(scene->kernel);
    kiln_stream_destroy(scene->stream);
    kiln_device_close(scene->device);
}
