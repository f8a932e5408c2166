/* The 5x5 convolution of a square image on a Kiln device, and what its measurements share. Any
 * failure ends the benchmark with a message. */
#ifndef KILN_BENCH_SCENE_H
#define KILN_BENCH_SCENE_H

#include <kiln.h>

#define MUST(call) must(call, #call)
#define OPTIONS(...) ((const char *const[]){__VA_ARGS__, NULL})

extern const float peer_taps[25];
void peer_convolve(const float *restrict src, float *restrict dst);

/* An input, the right result by a plain serial loop, and room for a contestant's. */
struct images {
    int side;
    size_t bytes;
    float *input, *expected, *result;
};

struct scene {
    const struct images *images;
    kiln_device *device;
    kiln_stream *stream;
    kiln_kernel *kernel;
    void *src, *dst;
};

void must(kiln_status status, const char *call);
__attribute__((noreturn, format(printf, 1, 2))) void stop(const char *format, ...);

/* In milliseconds. */
double now(void);

/* Sorts the samples. */
double median(double *samples, int count);

struct images images_create(int side);
void images_free(struct images *images);

/* Stops unless the result has exactly the expected bits; then clears it for the next contestant. */
void images_check(const struct images *images, const char *contestant);

/* Opens a device, compiles `kernel` of convolve_kernel.c, and queues the upload. */
struct scene scene_open(const struct images *images, const char *const *device_options,
                        const char *const *program_options, const char *kernel);
void scene_convolve(const struct scene *scene);
void scene_download(const struct scene *scene);
void scene_close(struct scene *scene);

#endif
