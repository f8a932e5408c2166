#include "apps/reco/simulation.h"

#include <math.h>
#include <string.h>

#define BEAM_FILL 0.8        /* of the sensor's width and height */
#define BEAM_DIVERGENCE 1e-3 /* in each slope */
#define HIT_EFFICIENCY 0.99
#define HIT_CHARGE 100.0
#define NOISE_COUNT 10

/* The side of the square that a hit's charge covers, in pixels. It fires one or two pixels along
 * each axis, equally often, and the mean of those is within a quarter of a pixel of the hit. */
#define CLOUD 0.5

void simulation_telescope(struct telescope *telescope, const struct settings *settings)
{
    telescope_init(telescope, settings);
    telescope->hit_weight = 12 / (CLOUD * settings->pitch * CLOUD * settings->pitch);
    for (int64_t i = 1; i <= settings->planes; i++)
        telescope_add(telescope, (double)i * settings->spacing);
}

/* SplitMix64. */
static uint64_t random_bits(uint64_t *state)
{
    uint64_t z = *state += 0x9e3779b97f4a7c15U;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9U;
    z = (z ^ z >> 27) * 0x94d049bb133111ebU;
    return z ^ z >> 31;
}

static double random_uniform(uint64_t *state)
{
    return (double)(int64_t)(random_bits(state) >> 11) * 0x1p-53;
}

/* Two Gaussians, by the polar method. */
static struct point random_normal(uint64_t *state, double width)
{
    for (;;) {
        const double u = 2 * random_uniform(state) - 1, v = 2 * random_uniform(state) - 1;
        const double square = u * u + v * v;
        if (square > 0 && square < 1) {
            const double scale = width * sqrt(-2 * log(square) / square);
            return (struct point){u * scale, v * scale};
        }
    }
}

struct sensor {
    const struct settings *settings;
    struct pixel *pixels;
    size_t count;
};

/* Keeps the pixels sorted and distinct, as a readout does. */
static void pixel_fire(struct sensor *sensor, double x, double y, uint32_t count)
{
    if (!(x >= 0 && x < (double)sensor->settings->width && y >= 0 &&
          y < (double)sensor->settings->height))
        return;
    const struct pixel fired = {(uint16_t)x, (uint16_t)y, count};
    struct pixel *end = sensor->pixels + sensor->count, *at = end;
    while (at > sensor->pixels && (at[-1].y != fired.y ? at[-1].y > fired.y : at[-1].x >= fired.x))
        at--;
    if (at < end && at->x == fired.x && at->y == fired.y) {
        at->count += count;
        return;
    }
    memmove(at + 1, at, (size_t)(end - at) * sizeof *at);
    *at = fired;
    sensor->count++;
}

static void hit_deposit(struct sensor *sensor, const double *state)
{
    const double x = state[STATE_Y] / sensor->settings->pitch - CLOUD / 2, column = floor(x);
    const double y = state[STATE_Z] / sensor->settings->pitch - CLOUD / 2, row = floor(y);
    const double left = fmin(1, (column + 1 - x) / CLOUD), low = fmin(1, (row + 1 - y) / CLOUD);
    for (int j = 0; j < 2; j++)
        for (int i = 0; i < 2; i++) {
            const double share = (i ? 1 - left : left) * (j ? 1 - low : low);
            if (share > 0)
                pixel_fire(sensor, column + i, row + j, 1 + (uint32_t)(HIT_CHARGE * share));
        }
}

static void particle_start(double *state, const struct settings *settings, uint64_t *random)
{
    const double sides[] = {(double)settings->width, (double)settings->height};
    for (int i = 0; i < 2; i++)
        state[STATE_Y + i] =
            sides[i] * settings->pitch * (0.5 + BEAM_FILL * (random_uniform(random) - 0.5));
    const struct point slope = random_normal(random, BEAM_DIVERGENCE);
    state[STATE_SLOPE_Y] = slope.y;
    state[STATE_SLOPE_Z] = slope.z;
}

static void particle_move(double *state, const struct plane *plane, struct point kink)
{
    const double y = state[STATE_SLOPE_Y], z = state[STATE_SLOPE_Z];
    state[STATE_Y] += plane->along * y - plane->across * z;
    state[STATE_Z] += plane->across * y + plane->along * z;
    state[STATE_SLOPE_Y] = plane->cosine * y - plane->sine * z + kink.y;
    state[STATE_SLOPE_Z] = plane->sine * y + plane->cosine * z + kink.z;
}

bool simulation_event(const struct settings *settings, const struct telescope *telescope,
                      int64_t event, struct frames *frames, struct particle *particles)
{
    uint64_t random = (uint64_t)settings->seed;
    random = random_bits(&random) + (uint64_t)event;
    random = random_bits(&random);
    const int64_t tracks = settings->tracks;
    double states[MAX_TRACKS][STATE_SIZE];
    for (int32_t plane = 0; plane < telescope->plane_count; plane++) {
        struct sensor sensor = {settings,
                                frames_begin(frames, (size_t)(4 * tracks + settings->noise)), 0};
        if (!sensor.pixels)
            return false;
        for (int64_t i = 0; i < tracks; i++) {
            if (plane == 0) {
                particle_start(states[i], settings, &random);
                memcpy(particles[i].first, states[i], sizeof *states);
            } else {
                particle_move(states[i], &telescope->planes[plane],
                              random_normal(&random, sqrt(telescope->scatter)));
            }
            particles[i].last = (struct point){states[i][STATE_Y], states[i][STATE_Z]};
            if (random_uniform(&random) < HIT_EFFICIENCY)
                hit_deposit(&sensor, states[i]);
        }
        for (int64_t i = 0; i < settings->noise; i++) {
            const double x = random_uniform(&random) * (double)settings->width;
            pixel_fire(&sensor, x, random_uniform(&random) * (double)settings->height, NOISE_COUNT);
        }
        frames_end(frames, sensor.count);
    }
    return true;
}
