#include "tools/kiln/tune/crew.h"

#include "base/clock.h"
#include "tools/kiln/report.h"
#include "tools/kiln/scoped.h"

#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#define TICK_MILLISECONDS 100

static volatile sig_atomic_t interruption;

static void note_signal(int number)
{
    interruption = number;
}

void crew_catch_signals(void)
{
    const struct sigaction action = {.sa_handler = note_signal, .sa_flags = SA_RESTART};
    struct sigaction hangup;
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    if (sigaction(SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler != SIG_IGN) /* as by nohup */
        sigaction(SIGHUP, &action, NULL);
}

int crew_interruption(void)
{
    return interruption;
}

/* ---- In the children ---- */

struct finding {
    struct answer answer;
    struct device_facts facts;
};

static kiln_status open_device(struct crew *crew)
{
    struct space *space = crew->watch.space;
    return kiln_device_open(space->request->values[FLAG_DEVICE], crew->options.items,
                            &space->job.device);
}

static kiln_status gather_facts(const struct crew *crew, struct device_facts *facts)
{
    kiln_device *device = crew->watch.space->job.device;
    SCOPED(text) name = {0};
    TRY(outcome_report(&crew->opening));
    TRY(device_describe(device, &name));
    snprintf(facts->name, sizeof facts->name, "%s", name.data);
    facts->target = device_target(device);
    facts->compiler = device_compiler_identity(device);
    facts->rtc = device_options(device)->values[OPTION_RTC].number;
    facts->bake = device_options(device)->values[OPTION_BAKE].number;
    return kiln_device_stat(device, "threads", &facts->threads);
}

static void begin_finding(void *context)
{
    struct crew *crew = context;
    outcome_keep(&crew->opening, open_device(crew));
}

static void serve_finding(void *context, const void *task, void *answer)
{
    struct finding *finding = answer;
    (void)task;
    answer_set_status(&finding->answer, gather_facts(context, &finding->facts));
}

static void begin_building(void *context)
{
    struct crew *crew = context;
    kiln_status status = words_add(&crew->options, "threads=1", "", "");
    if (status == KILN_OK)
        status = words_add(&crew->options, "memory_cache_size=0", "", "");
    if (status == KILN_OK)
        status = device_open_to_build_for(crew->device.target, crew->options.items,
                                          &crew->watch.space->job.device);
    outcome_keep(&crew->opening, status);
}

/* A device that does not open is no setting's fault. */
static bool has_opened(const struct crew *crew, struct answer *answer)
{
    answer_set_status(answer, outcome_report(&crew->opening));
    answer->needs_restart = answer->status != KILN_OK;
    answer->fate = FATE_UNLUCKY;
    return answer->status == KILN_OK;
}

static void serve_building(void *context, const void *bytes, void *answer)
{
    const struct crew *crew = context;
    const struct task *task = bytes;
    worker_allow(task->build_limit);
    if (has_opened(crew, answer))
        answer_set_status(answer, setting_prepare(crew->watch.space, &task->setting));
}

static void begin_running(void *context)
{
    struct crew *crew = context;
    const kiln_status status = open_device(crew);
    outcome_keep(&crew->opening, status == KILN_OK ? stopwatch_load(&crew->watch) : status);
}

static void serve_running(void *context, const void *task, void *answer)
{
    struct crew *crew = context;
    if (has_opened(crew, answer))
        stopwatch_run(&crew->watch, task, answer);
}

/* ---- In the parent ---- */

kiln_status crew_find_device(struct crew *crew)
{
    struct finding finding;
    const struct worker_role role = {begin_finding, serve_finding, crew, 1, sizeof finding};
    signal(SIGCHLD, SIG_DFL); /* or how a child has ended cannot be known */
    TRY(worker_start(&crew->runner, &role));
    worker_send(&crew->runner, "", 1);
    const kiln_status status = worker_receive(&crew->runner, &finding, sizeof finding);
    worker_stop(&crew->runner);
    if (status != KILN_OK)
        return FAIL(status, "cannot open the device: %s", kiln_last_error());
    if (finding.answer.status != KILN_OK)
        return FAIL(finding.answer.status, "%s", finding.answer.reason);
    crew->device = finding.facts;
    crew->watch.is_gpu = finding.facts.target.processor == PROCESSOR_GPU;
    return KILN_OK;
}

kiln_status crew_start_runner(struct crew *crew)
{
    const struct worker_role role = {begin_running, serve_running, crew, sizeof(struct task),
                                     sizeof(struct answer)};
    return crew->runner.id ? KILN_OK : worker_start(&crew->runner, &role);
}

/* False after an interruption. */
static bool await(const struct crew *crew, struct pollfd *sockets, size_t count)
{
    do {
        struct pollfd reader = {STDOUT_FILENO, 0, 0};
        if (poll(&reader, 1, 0) > 0 && reader.revents & POLLERR) /* whoever started this has gone */
            interruption = SIGPIPE;
        crew->tick(crew->context);
    } while (!interruption && poll(sockets, count, TICK_MILLISECONDS) <= 0);
    return !interruption;
}

static void receive(struct worker *worker, const char *activity, int64_t limit, struct trial *trial,
                    struct answer *answer)
{
    kiln_status status = worker_receive(worker, answer, sizeof *answer);
    if (status == KILN_ERR_TIMEOUT)
        error_describe("%s took more than %s", activity, report_duration(limit).text);
    if (status != KILN_OK) {
        answer_set_status(answer, status);
        answer->fate = status == KILN_ERR_TIMEOUT  ? FATE_HUNG
                       : status == KILN_ERR_KERNEL ? FATE_CRASHED
                                                   : FATE_UNLUCKY;
    } else if (answer->needs_restart) {
        worker_stop(worker);
    }
    if (answer->fate != FATE_OK)
        trial_fail(trial, answer->fate, answer->reason);
    trial->status = answer->status;
}

static kiln_status start_build(struct crew *crew, struct worker *builder, const struct trial *trial)
{
    const struct task task = {.setting = trial->setting, .build_limit = crew->build_limit};
    const struct worker_role role = {begin_building, serve_building, crew, sizeof task,
                                     sizeof(struct answer)};
    if (!builder->id)
        TRY(worker_start(builder, &role));
    worker_send(builder, &task, sizeof task);
    return KILN_OK;
}

kiln_status crew_build(struct crew *crew, struct trial *const *trials, size_t count,
                       int64_t deadline)
{
    struct trial *building[MAX_JOBS] = {0};
    struct pollfd sockets[MAX_JOBS];
    for (size_t next = 0;;) {
        size_t busy = 0;
        for (size_t i = 0; i < crew->jobs; i++) {
            while (next < count && trials[next]->is_built)
                next++;
            if (!building[i] && next < count && clock_now() < deadline && !interruption)
                TRY(start_build(crew, &crew->builders[i], building[i] = trials[next++]));
            sockets[i] = (struct pollfd){building[i] ? crew->builders[i].socket : -1, POLLIN, 0};
            busy += building[i] != NULL;
        }
        if (busy == 0 || !await(crew, sockets, crew->jobs))
            return KILN_OK;
        for (size_t i = 0; i < crew->jobs; i++) {
            struct answer answer;
            if (!building[i] || !sockets[i].revents)
                continue;
            receive(&crew->builders[i], "its build", crew->build_limit, building[i], &answer);
            building[i]->is_built = answer.fate == FATE_OK;
            building[i] = NULL;
        }
    }
}

kiln_status crew_run(struct crew *crew, struct trial *trial, struct task task,
                     struct answer *answer)
{
    *answer = (struct answer){.fate = FATE_PENDING};
    if (interruption)
        return KILN_OK;
    task.setting = trial->setting;
    task.build_limit = crew->build_limit;
    task.launch_limit = crew->launch_limit;
    task.uses_junk = crew->uses_junk;
    TRY(crew_start_runner(crew));
    worker_send(&crew->runner, &task, sizeof task);
    if (await(crew, &(struct pollfd){crew->runner.socket, POLLIN, 0}, 1))
        receive(&crew->runner, "a launch", crew->launch_limit, trial, answer);
    trial->launches += answer->fate == FATE_OK ? answer->launches : 0;
    return KILN_OK;
}

void crew_stop(struct crew *crew)
{
    worker_dismiss(&crew->runner);
    for (size_t i = 0; i < crew->jobs; i++)
        worker_dismiss(&crew->builders[i]);
    worker_stop(&crew->runner);
    for (size_t i = 0; i < crew->jobs; i++)
        worker_stop(&crew->builders[i]);
}
