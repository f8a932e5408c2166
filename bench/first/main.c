/* Kiln beside `cc -O3` and OpenMP on a 5x5 convolution. Every result is checked bit for bit. */
#include "base/common.h"
#include "bench/first/cold.h"
#include "bench/first/scene.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#ifdef _OPENMP
#include <omp.h>
#endif

#define SIDE 1024
#define ROUNDS 11 /* contestants take turns, so that noise meets them all */
#define RUNS_PER_ROUND 21
#define PAUSE_MICROSECONDS 30000 /* lets the last contestant's threads stop spinning */
#define LONG_LAUNCH_MILLISECONDS 3000.0
#define LONG_LAUNCH_BLOCKS (SIDE - 4)

#define COLD_TARGET 30
#define STEADY_TARGET 0.9

static const char *verdict(double ratio, double target)
{
    return ratio >= target ? "met" : "NOT MET";
}

static void report_cold_start(void)
{
    double kiln = 0;
    double cc = 0;
    cold_measure(&kiln, &cc);
    printf("First result from a cold start (%dx%d)\n", COLD_SIDE, COLD_SIDE);
    printf("  Kiln               %8.2f ms\n", kiln);
    printf("  cc -O3 + dlopen    %8.2f ms   Kiln is %.0f times sooner (target %d: %s)\n", cc,
           cc / kiln, COLD_TARGET, verdict(cc / kiln, COLD_TARGET));
}

/* The median of one round. A null scene is the OpenMP peer. */
static double time_round(const struct scene *scene, const struct images *images, int runs)
{
    double samples[RUNS_PER_ROUND];
    usleep(PAUSE_MICROSECONDS);
    for (int i = 0; i < runs; i++) {
        const double started = now();
        if (scene)
            scene_convolve(scene);
        else
            peer_convolve(images->input, images->result);
        samples[i] = now() - started;
    }
    if (scene)
        scene_download(scene);
    images_check(images, scene ? "Kiln" : "OpenMP");
    return median(samples, runs);
}

static void report_steady_state(const struct images *images)
{
    enum { NATIVE, ONE_THREAD, SCALAR, OPENMP, CONTESTANTS };
    struct scene scenes[] = {
        [NATIVE] = scene_open(images, OPTIONS("rtc=native"), NULL, "convolve"),
        [ONE_THREAD] = scene_open(images, OPTIONS("rtc=native", "threads=1"), NULL, "convolve"),
        [SCALAR] = scene_open(images, OPTIONS("rtc=native"),
                              OPTIONS("cflag=-fno-tree-vectorize", "cflag=-fno-tree-slp-vectorize"),
                              "convolve"),
    };
    int64_t threads = 0;
    MUST(kiln_device_stat(scenes[NATIVE].device, "threads", &threads));
#ifdef _OPENMP
    omp_set_num_threads((int)threads);
#endif
    double samples[CONTESTANTS][ROUNDS];
    double times[CONTESTANTS];
    for (int round = 0; round < ROUNDS; round++)
        for (int i = 0; i < CONTESTANTS; i++)
            samples[i][round] = time_round(i == OPENMP ? NULL : &scenes[i], images, RUNS_PER_ROUND);
    for (int i = 0; i < CONTESTANTS; i++)
        times[i] = median(samples[i], ROUNDS);
    for (size_t i = 0; i < COUNT_OF(scenes); i++)
        scene_close(&scenes[i]);

    printf("Steady state (%dx%d, %" PRId64 " threads)\n", SIDE, SIDE, threads);
    printf("  Kiln, native       %8.2f ms   vectors give %.1f times, threads %.1f times\n",
           times[NATIVE], times[SCALAR] / times[NATIVE], times[ONE_THREAD] / times[NATIVE]);
#ifdef _OPENMP
    const double ratio = times[OPENMP] / times[NATIVE];
    printf("  OpenMP, constants  %8.2f ms   Kiln is %.2f times as fast (target %.1f: %s)\n",
           times[OPENMP], ratio, STEADY_TARGET, verdict(ratio, STEADY_TARGET));
#else
    printf("  OpenMP is missing\n");
#endif
}

static void report_takeover(const struct images *images)
{
    struct scene scene = scene_open(images, OPTIONS("rtc=tcc"), NULL, "convolve");
    const double once = time_round(&scene, images, 3);
    scene_close(&scene);
    const int repeats = 1 + (int)(LONG_LAUNCH_MILLISECONDS / once);

    scene = scene_open(images, OPTIONS("rtc=auto", "cache_dir=off"),
                       OPTIONS("define=WITH_LONG_LAUNCH"), "convolve_long");
    static uint8_t was_native[LONG_LAUNCH_BLOCKS];
    MUST(kiln_host_register(scene.device, was_native, sizeof was_native));
    MUST(kiln_stream_sync(scene.stream));
    const double started = now();
    MUST(KILN_LAUNCH(scene.stream, scene.kernel, kiln_grid_blocks(LONG_LAUNCH_BLOCKS), scene.src,
                     scene.dst, SIDE, repeats, was_native));
    MUST(kiln_stream_sync(scene.stream));
    const double time = now() - started;
    scene_download(&scene);
    images_check(images, "the long launch");
    scene_close(&scene);

    int native = 0;
    for (int i = 0; i < LONG_LAUNCH_BLOCKS; i++)
        native += was_native[i];
    printf("One long launch (%d convolutions, each %.0f ms on tcc)\n", repeats, once);
    printf("  Kiln               %8.2f ms   %d blocks ran on tcc, then %d on native\n", time,
           LONG_LAUNCH_BLOCKS - native, native);
}

int main(int argc, char **argv)
{
    if (argc == 3 && strcmp(argv[1], "--cold") == 0) {
        cold_sample(argv[2]);
        return EXIT_SUCCESS;
    }
    setvbuf(stdout, NULL, _IOLBF, 0);
    printf("A 5x5 convolution of floats:\n");
    report_cold_start();
    struct images images = images_create(SIDE);
    report_steady_state(&images);
    report_takeover(&images);
    images_free(&images);
    printf("Every result had the same bits as a plain serial loop's.\n");
    return EXIT_SUCCESS;
}
