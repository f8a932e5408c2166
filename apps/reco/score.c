#include "apps/reco/score.h"

#include <math.h>
#include <string.h>

static uint64_t checksum_add(uint64_t sum, double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return ((sum << 23 | sum >> 41) ^ bits) * 0x9e3779b97f4a7c15U;
}

/* The values and the errors go into separate sums, which a CPU overlaps. */
static uint64_t track_checksum(uint64_t sum, const struct state_tile *states, int64_t planes,
                               int lane)
{
    uint64_t errors = 0;
    for (int64_t plane = 0; plane < planes; plane++)
        for (int i = 0; i < STATE_SIZE; i++) {
            sum = checksum_add(sum, states[plane].value[i][lane]);
            errors = checksum_add(errors, states[plane].error[i][lane]);
        }
    return sum + errors;
}

static bool state_is_near(const struct state_tile *state, int lane, double y, double z,
                          double reach)
{
    return fabs(state->value[STATE_Y][lane] - y) <= reach &&
           fabs(state->value[STATE_Z][lane] - z) <= reach;
}

static void track_match(struct score *score, const struct settings *settings,
                        const struct particle *particles, bool *taken,
                        const struct state_tile *first, int lane)
{
    const struct state_tile *last = first + settings->planes - 1;
    for (int64_t i = 0; i < settings->tracks; i++) {
        const double *truth = particles[i].first;
        if (taken[i] ||
            !state_is_near(first, lane, truth[STATE_Y], truth[STATE_Z], settings->pitch) ||
            !state_is_near(last, lane, particles[i].last.y, particles[i].last.z, settings->pitch))
            continue;
        taken[i] = true;
        score->matched++;
        for (int j = 0; j < STATE_SIZE; j++) {
            const double pull = (first->value[j][lane] - truth[j]) / first->error[j][lane];
            score->pull_sum[j] += pull;
            score->pull_squares[j] += pull * pull;
        }
        return;
    }
}

void score_event(struct score *score, const struct settings *settings,
                 const struct particle *particles, const struct state_tile *states,
                 const struct quality_tile *quality, int32_t first, int32_t end)
{
    bool taken[MAX_TRACKS] = {false};
    score->events++;
    score->particles += settings->tracks;
    for (int32_t track = first; track < end; track++) {
        const struct state_tile *own = states + track / TILE * settings->planes;
        const struct quality_tile *fit = &quality[track / TILE];
        const int lane = track % TILE;
        score->checksum = checksum_add(score->checksum, fit->chi2[lane]);
        score->checksum = track_checksum(score->checksum, own, settings->planes, lane);
        if (!fit->accepted[lane])
            continue;
        score->tracks++;
        score->chi2 += fit->chi2[lane];
        score->ndf += fit->ndf[lane];
        track_match(score, settings, particles, taken, own, lane);
    }
}
