/* Events a second through the demo's chain, from pixels on the host to fitted tracks on the host.
 * The events are simulated beforehand, and compilation is not timed. The rivals take turns, and the
 * best round of each counts, so that a busy machine slows them alike. */
#include "apps/reco/reco.h"
#include "apps/reco/score.h"
#include "base/clock.h"
#include "bench/reco/serial.h"
#include "bench/report.h"

#include <stdio.h>
#include <stdlib.h>

#define METHOD                                                                                     \
    "The demo's chain on 5,120 events, the best of 7 turns. Serial C has the same arithmetic, at " \
    "`-O3 -march=native`."

enum { BATCH = 256, BATCHES = 20, EVENTS = BATCH * BATCHES, ROUNDS = 7, TRACKS = 8, PLANES = 9 };
enum { OFF, TCC, NATIVE, MODE_COUNT, SETUP_COUNT = 3 };

static const char *const modes[MODE_COUNT] = {"--rtc=off", "--rtc=tcc", "--rtc=native"};

/* The first does what the serial version does: one thread, and no copies. */
static const struct setup {
    const char *title, *flags[3]; /* the last may be null */
} setups[SETUP_COUNT] = {
    {"host, 1 thread", {"--device=host", "--depth=1", "--threads=1"}},
    {"host, all cores", {"--device=host", "--depth=1"}},
    {"cpu, all cores", {"--device=cpu", "--depth=3"}},
};

static struct {
    struct settings settings;
    struct telescope telescope;
    struct frames frames[BATCHES];
    struct particle particles[BATCHES][BATCH][TRACKS];
} scene;

/* A timed round only counts the tracks. One more, with `scored` set, checks all their bits. */
struct round {
    bool scored;
    int filled, taken;
    int64_t tracks;
    struct score score;
};

/* CPU time, which is that of all threads, says more than wall time on a busy machine. */
enum { WALL, CPU, CLOCK_COUNT };

struct rival {
    struct settings settings;
    struct reco reco;
    double seconds[CLOCK_COUNT];
};

static bool settings_make(struct settings *settings, const struct setup *setup, const char *mode)
{
    const char *words[] = {"kiln-reco",     "demo",          "--timing=off",
                           "--tracks=8",    "--planes=9",    mode,
                           setup->flags[0], setup->flags[1], setup->flags[2]};
    int status = 0;
    return settings_parse(settings, (int)COUNT_OF(words) - !setup->flags[2], (char **)words,
                          &status);
}

static bool scene_simulate(void)
{
    if (!settings_make(&scene.settings, setups, modes[OFF]))
        return false;
    simulation_telescope(&scene.telescope, &scene.settings);
    for (int i = 0; i < EVENTS; i++)
        if (!simulation_event(&scene.settings, &scene.telescope, i, &scene.frames[i / BATCH],
                              scene.particles[i / BATCH][i % BATCH]))
            return false;
    return true;
}

static void round_take(struct round *round, const struct fitted *fitted)
{
    for (int i = 0; round->scored && i < BATCH; i++)
        score_event(&round->score, &scene.settings, scene.particles[round->taken][i],
                    fitted->states, fitted->quality, fitted->first_track[i],
                    fitted->first_track[i + 1]);
    round->tracks += fitted->first_track[BATCH];
    round->taken++;
}

static enum reading batch_fill(struct reco *reco, kiln_job *job, void *user)
{
    struct round *round = user;
    if (round->filled == BATCHES)
        return READ_END;
    return reco_put_frames(reco, job, &scene.frames[round->filled++]) ? READ_ONE : READ_FAILED;
}

static bool batch_take(struct reco *reco, kiln_job *job, void *user)
{
    const struct follower *follower = kiln_job_instance(job, reco->follower, 0);
    const struct fitter *fitter = kiln_job_instance(job, reco->fitter, 0);
    round_take(user, &(struct fitted){follower->first_track, fitter->states, fitter->quality});
    return true;
}

static bool serial_run(struct round *round)
{
    enum { TILES = 2 * BATCH * TRACKS / TILE };
    static int32_t first_track[BATCH + 1];
    static struct state_tile states[TILES * PLANES];
    static struct quality_tile quality[TILES];
    const struct fitted fitted = {first_track, states, quality};
    for (int i = 0; i < BATCHES; i++) {
        if (!serial_reconstruct(&scene.settings, &scene.telescope, &scene.frames[i], &fitted,
                                TILES * TILE))
            return FAIL("the events are too large for the serial version");
        round_take(round, &fitted);
    }
    return true;
}

/* A rival with no pipeline is the serial version. */
static bool rival_run(struct rival *rival, bool scored, struct round *round)
{
    static const struct batch_calls calls = {batch_fill, batch_take};
    *round = (struct round){.scored = scored};
    const int64_t start = clock_now();
    const clock_t cpu_start = clock();
    const bool ok =
        rival->reco.pipeline ? reco_run(&rival->reco, &calls, round) : serial_run(round);
    const double seconds[CLOCK_COUNT] = {(double)(clock_now() - start) / SECOND,
                                         (double)(clock() - cpu_start) / CLOCKS_PER_SEC};
    for (int i = 0; !scored && i < CLOCK_COUNT; i++)
        if (rival->seconds[i] == 0 || seconds[i] < rival->seconds[i])
            rival->seconds[i] = seconds[i];
    return ok;
}

static bool rival_check(struct rival *rival, bool scored, const struct round *expected)
{
    struct round round;
    return rival_run(rival, scored, &round) &&
           ((round.tracks == expected->tracks &&
             (!scored || round.score.checksum == expected->score.checksum)) ||
            FAIL("a chain's tracks differ from the serial version's"));
}

static struct rival serial, rivals[SETUP_COUNT][MODE_COUNT];

static bool race(struct round *expected)
{
    if (!scene_simulate() || !rival_run(&serial, true, expected))
        return false;
    for (int s = 0; s < SETUP_COUNT; s++)
        for (int m = 0; m < MODE_COUNT; m++) {
            struct rival *rival = &rivals[s][m];
            if (!settings_make(&rival->settings, &setups[s], modes[m]) ||
                reco_open(&rival->reco, &rival->settings, &scene.telescope) != EXIT_SUCCESS ||
                !rival_check(rival, true, expected))
                return false;
        }
    for (int round = 0; round < ROUNDS; round++) {
        if (!rival_check(&serial, false, expected))
            return false;
        for (int s = 0; s < SETUP_COUNT; s++)
            for (int m = 0; m < MODE_COUNT; m++)
                if (!rival_check(&rivals[s][m], false, expected))
                    return false;
    }
    return true;
}

static void report_rates(const char *key, const char *title, int by)
{
    report_row(key, title, "events/s");
    for (int s = 0; s < SETUP_COUNT; s++) {
        report_case("%s", setups[s].title);
        report_value("native", "native", EVENTS / rivals[s][NATIVE].seconds[by]);
        report_value("off", "rtc=off", EVENTS / rivals[s][OFF].seconds[by]);
        report_value("tcc", "rtc=tcc", EVENTS / rivals[s][TCC].seconds[by]);
        if (s == 0)
            report_value("serial", "serial C", EVENTS / serial.seconds[by]);
        report_case_end();
    }
}

static bool report_results(const struct score *score, const char *json)
{
    printf("%d events of %d particles in %d planes, %.2f%% of them found.\n", EVENTS, TRACKS,
           PLANES, 100 * (double)score->matched / (double)score->particles);
    report_rates("reco", "Native", WALL);
    report_rates("reco-cpu-time", "By CPU time", CPU);
    return report_close(json);
}

int main(int count, char **arguments)
{
    struct round expected;
    if (count != 2)
        stop("usage: reco RESULTS.json");
    report_open(usable_threads(), false);
    report_method("Reconstruction", "make bench-reco", METHOD);
    const bool ok = race(&expected) && report_results(&expected.score, arguments[1]);
    for (int s = 0; s < SETUP_COUNT; s++)
        for (int m = 0; m < MODE_COUNT; m++)
            reco_close(&rivals[s][m].reco);
    for (int i = 0; i < BATCHES; i++)
        frames_free(&scene.frames[i]);
    return ok && output_check() ? EXIT_SUCCESS : EXIT_FAILURE;
}
