#include "bench/first/cold.h"

#include "base/common.h"
#include "bench/first/scene.h"

#include <dlfcn.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define SAMPLES 11
#define DEFINE(name, value) DEFINE_EXPANDED(name, value)
#define DEFINE_EXPANDED(name, value) ("-D" #name "=" #value)

EMBED_FILE(peer_source, "bench/first/convolve_peer.c");

/* Runs a program on `input`, and returns a file in memory with its output. */
static int run(const char *const *argv, const char *input)
{
    const int in = memfd_create("input", MFD_CLOEXEC);
    const int out = memfd_create("output", MFD_CLOEXEC);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, in, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, out, STDOUT_FILENO);
    pid_t child = 0;
    int status = 0;
    if (pwrite(in, input, strlen(input), 0) < 0 ||
        posix_spawnp(&child, argv[0], &actions, NULL, (char *const *)argv, environ) != 0 ||
        waitpid(child, &status, 0) != child || status != 0)
        stop("%s failed", argv[0]);
    posix_spawn_file_actions_destroy(&actions);
    close(in);
    return out;
}

static double time_cc(const struct images *images)
{
    const double started = now();
    const int library =
        run(OPTIONS("cc", "-O3", "-march=native", "-ffp-contract=off", "-fPIC", "-shared", "-pipe",
                    DEFINE(SIDE, COLD_SIDE), "-xc", "-", "-o", "/proc/self/fd/1"),
            peer_source);
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", library);
    void *handle = dlopen(path, RTLD_NOW);
    __typeof__(&peer_convolve) convolve = handle ? dlsym(handle, "peer_convolve") : NULL;
    if (!convolve)
        stop("%s", dlerror());
    convolve(images->input, images->result);
    return now() - started;
}

static double time_kiln(const struct images *images)
{
    const double started = now();
    struct scene scene = scene_open(images, OPTIONS("rtc=auto", "cache_dir=off"), NULL, "convolve");
    scene_convolve(&scene);
    scene_download(&scene);
    const double time = now() - started;
    scene_close(&scene);
    return time;
}

void cold_sample(const char *contestant)
{
    struct images images = images_create(COLD_SIDE);
    const double time = strcmp(contestant, "cc") == 0 ? time_cc(&images) : time_kiln(&images);
    images_check(&images, contestant);
    images_free(&images);
    printf("%f\n", time);
}

static double sample_in_child(const char *contestant)
{
    const int output = run(OPTIONS("/proc/self/exe", "--cold", contestant), "");
    char text[64] = "";
    if (pread(output, text, sizeof text - 1, 0) <= 0)
        stop("%s gave no time", contestant);
    close(output);
    return strtod(text, NULL);
}

void cold_measure(double *kiln, double *cc)
{
    double samples[2][SAMPLES];
    for (int i = 0; i < SAMPLES; i++) {
        samples[0][i] = sample_in_child("kiln");
        samples[1][i] = sample_in_child("cc");
    }
    *kiln = median(samples[0], SAMPLES);
    *cc = median(samples[1], SAMPLES);
}
