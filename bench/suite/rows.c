/* The rows of the suite: kernels without barriers beside ISPC, and with them beside OpenCL. A wrong
 * result is reported, and the run goes on without counting that contestant's time. */
#include "bench/heat.h"
#include "bench/report.h"
#include "bench/suite/on_ispc.h"
#include "bench/suite/table.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define QUICK_SCALE 0.07

/* The contestants of one case, ready to run. Kiln is the first. */
struct field {
    const struct problem *problem;
    char *name;
    struct entrant entrants[MAX_ENTRANTS];
    void *entries[MAX_ENTRANTS];
    bool is_right[MAX_ENTRANTS];
    int count;
};

struct scores {
    struct tally cases;   /* Kiln's lead in each */
    struct tally kernel;  /* in those of the present kernel */
    struct tally kernels; /* in each kernel, so that one with several cases counts once */
    struct tally builds;  /* seconds */
};

/* Leaves the contestant's outputs in the problem. */
static void run_once(const struct problem *problem, const struct contestant *contestant,
                     void *entry)
{
    problem_spoil(problem);
    if (contestant->upload)
        contestant->upload(entry);
    entry_run(contestant, entry, 1);
    if (contestant->download)
        contestant->download(entry);
}

/* With no serial form, the `tcc` tier gives the expected outputs. It has no vector code, and ISPC's
 * outputs then check it in turn. */
static struct problem *pose_case(const struct plan *plan, const struct suite_case *of)
{
    struct problem *problem = problem_create(&of->workload, plan->quick ? QUICK_SCALE : 1);
    if (of->solve) {
        of->solve(problem);
    } else {
        void *entry =
            on_kiln.open(problem, &(struct setting){.threads = plan->threads, .rtc = "tcc"});
        run_once(problem, &on_kiln, entry);
        on_kiln.close(entry);
    }
    problem_expect(problem);
    return problem;
}

static const char *label_of(const struct entrant *entrant)
{
    return entrant->setting.target ? entrant->setting.target : entrant->contestant->label;
}

static void admit(struct field *field, struct entrant entrant, bool exact)
{
    void *entry = entrant.contestant->open(field->problem, &entrant.setting);
    if (!entry) {
        char *reason = format_text("it cannot build %s", field->name);
        report_missing(label_of(&entrant), reason);
        free(reason);
        return;
    }
    run_once(field->problem, entrant.contestant, entry);
    field->is_right[field->count] = problem_is_solved(field->problem, exact);
    if (!field->is_right[field->count])
        report_wrong(label_of(&entrant), field->name);
    field->entrants[field->count] = entrant;
    field->entries[field->count++] = entry;
}

static void admit_for_one_core(struct field *field, const struct plan *plan)
{
    admit(field, (struct entrant){&on_kiln, .setting = {.threads = 1}}, true);
    if (plan_includes(plan, &on_ispc))
        for (const char *const *target = ispc_targets(); *target; target++)
            admit(field, (struct entrant){&on_ispc, .setting = {.target = *target}}, false);
}

static void admit_for_all_cores(struct field *field, const struct plan *plan)
{
    for (const struct contestant *const *each = FIELD(&on_intel, &on_pocl); *each; each++)
        if (plan_includes(plan, *each))
            admit(field,
                  (struct entrant){*each, .setting = {.threads = plan->threads, .optional = true}},
                  false);
}

/* Null if no peer was right. */
static const struct entrant *fastest_peer(const struct field *field)
{
    const struct entrant *best = NULL;
    for (int i = 1; i < field->count; i++)
        if (field->is_right[i] && (!best || field->entrants[i].time.median < best->time.median))
            best = &field->entrants[i];
    return best;
}

static void report_field(const struct field *field, struct scores *scores)
{
    const struct entrant *kiln = &field->entrants[0], *peer = fastest_peer(field);
    const double build = ((const struct kiln_entry *)field->entries[0])->build_time / 1000;
    report_case("%s", field->name);
    report_figure(on_kiln.key, on_kiln.label, kiln->time);
    if (peer)
        report_figure(peer->contestant->key, peer->setting.target ? "ISPC" : "the better OpenCL",
                      peer->time);
    report_note("%-16s  built in %.2f s%s", peer ? label_of(peer) : "no peer", build,
                field->is_right[0] ? "" : ", WRONG");
    report_case_end();
    tally_add(&scores->builds, build, field->name);
    if (peer && field->is_right[0]) {
        tally_add(&scores->cases, peer->time.median / kiln->time.median, field->name);
        tally_add(&scores->kernel, peer->time.median / kiln->time.median, field->name);
    }
}

static char *name_case(const struct suite_case *of)
{
    if (!of->scalar.name)
        return format_text("%s", of->workload.name);
    return format_text("%s, %s %d", of->workload.name, of->scalar.name, of->scalar.value);
}

static void race_case(const struct plan *plan, const struct suite_case *of, struct scores *scores)
{
    struct problem *problem = pose_case(plan, of);
    struct field field = {problem, .name = name_case(of)};
    (of->group_width ? admit_for_all_cores : admit_for_one_core)(&field, plan);
    if (!plan->quick) {
        race_fastest(plan->rounds, field.entrants, field.entries, field.count);
        report_field(&field, scores);
    }
    for (int i = 0; i < field.count; i++)
        field.entrants[i].contestant->close(field.entries[i]);
    free(field.name);
    problem_destroy(problem);
}

static void end_kernel(struct scores *scores, const char *name)
{
    tally_add(&scores->kernels, tally_mean(&scores->kernel), name);
    free(scores->kernel.worst);
    scores->kernel = (struct tally){0};
}

/* `what` is such as "speed over ISPC". Returns the seconds for a native build. */
static double race_cases(const struct plan *plan, const struct suite_case *cases, const char *what,
                         double mean, double worst)
{
    struct scores scores = {0};
    for (const struct suite_case *each = cases; each->workload.name; each++) {
        const char *name = each->workload.name, *next = each[1].workload.name;
        if (is_listed(plan->kernels, name))
            race_case(plan, each, &scores);
        if (!next || strcmp(next, name) != 0)
            end_kernel(&scores, name);
    }
    report_target(tally_mean(&scores.kernels), AT_LEAST, mean, "%s, geometric mean of %d kernels",
                  what, scores.kernels.count);
    report_least(&scores.cases, worst, what);
    free(scores.kernels.worst);
    free(scores.builds.worst);
    return tally_mean(&scores.builds);
}

static void report_builds(const char *key, double seconds)
{
    if (isnan(seconds))
        return;
    report_row(key, "Building one, geometric mean", "s");
    report_case("native");
    report_value(on_kiln.key, on_kiln.label, seconds);
    report_case_end();
    report_target(seconds, BELOW, 0.5, "seconds for a native build of those, geometric mean");
}

void row_untuned(const struct plan *plan)
{
    report_row("untuned", "Untuned kernels, one core", "ms");
    report_builds("untuned-builds",
                  race_cases(plan, untuned_cases, "untuned kernels, speed over ISPC", 1.2, 0.7));
}

void row_barriers(const struct plan *plan)
{
    report_row("barriers", "Untuned kernels with barriers", "ms");
    report_builds(
        "barriers-builds",
        race_cases(plan, barrier_cases, "kernels with barriers, speed over OpenCL", 1.3, 0.8));
}
