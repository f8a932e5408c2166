#include "tests/cache/job.h"

#include <errno.h>
#include <grp.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>

pid_t child_start(void)
{
    const pid_t child = fork();
    if (child < 0)
        ck_abort_msg("cannot fork");
    return child;
}

void child_finish(pid_t child)
{
    int status = 0;
    ck_assert_int_eq(TEMP_FAILURE_RETRY(waitpid(child, &status, 0)), child);
    ck_assert_msg(status == 0, "a child ended with the wait status %#x", (unsigned)status);
}

static kiln_status run_variant(const struct job *job, const struct rig *rig, kiln_program *program,
                               int p, struct result *result)
{
    const kiln_param param = kiln_param_int("p", p);
    kiln_kernel *kernel = NULL;
    kiln_status status = kiln_specialize(program, "k", &param, 1, &kernel);
    if (status == KILN_OK && job->builds)
        status = kiln_kernel_wait(kernel);
    if (status == KILN_OK) {
        result->value = job->idles ? 0 : rig_run(rig, kernel);
        result->native = job->idles ? kiln_kernel_tier(kernel) == KILN_TIER_NATIVE : rig->out[1];
        result->natives += result->native;
    }
    kiln_kernel_destroy(kernel);
    return status;
}

static void become(uid_t user)
{
    /* A process that has changed its user is not dumpable, which a leak checker needs. */
    if (setgroups(0, NULL) != 0 || setgid(user) != 0 || setuid(user) != 0 ||
        prctl(PR_SET_DUMPABLE, 1) != 0)
        ck_abort_msg("cannot become user %u", user);
}

static void run(const struct job *job, struct result *result)
{
    static struct rig rig; /* where a leak checker finds a device that is left open */
    if (job->prepare)
        job->prepare();
    if (job->user)
        become(job->user);
    rig = rig_open(job->options);
    kiln_program *program = NULL;
    result->status = kiln_program_from_file(rig.device, job->file ? job->file : "k.c",
                                            job->source_options, &program);
    for (int i = 0; i <= job->further_variants && result->status == KILN_OK; i++)
        result->status = run_variant(job, &rig, program, job->p + i, result);
    snprintf(result->error, sizeof result->error, "%.1000s", kiln_last_error());
    kiln_program_destroy(program);
    result->disk_hits = rig_stat(&rig, "cache.disk.hits");
    result->builds = rig_stat(&rig, "compiles.native");
    if (!job->leaves_open)
        rig_close(&rig);
    result->warnings = rig_warnings;
    snprintf(result->warning, sizeof result->warning, "%.1000s", rig_last_warning);
}

struct result *job_start(struct job job)
{
    struct result *result =
        mmap(NULL, sizeof *result, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    ck_assert(result != MAP_FAILED);
    const pid_t process = child_start();
    if (process == 0) {
        run(&job, result);
        exit(EXIT_SUCCESS);
    }
    result->process = process;
    return result;
}

struct result *job_finish(struct result *result)
{
    child_finish(result->process);
    return result;
}

struct result *job_expect(struct result *result, int64_t value, kiln_tier tier, int warnings,
                          const char *file, int line)
{
    const bool native = tier == KILN_TIER_NATIVE;
    ck_assert_msg(result->status == KILN_OK, "%s:%d: %s", file, line, result->error);
    ck_assert_msg(result->value == value && result->native == native,
                  "%s:%d: gave %lld with native=%d, not %lld with native=%d", file, line,
                  (long long)result->value, result->native, (long long)value, native);
    ck_assert_msg(result->warnings <= warnings, "%s:%d: %d warnings, the last: %s", file, line,
                  result->warnings, result->warning);
    return result;
}

void job_set_up(const char *script)
{
    test_write("k.c", SOURCE_OF("42"));
    setenv("KILN_CC", strchr(rig_write_compiler(script), '=') + 1, 1);
    setenv("KILN_CACHE_DIR", "cache", 1);
    setenv("KILN_THREADS", "1", 1);
}

bool exists(const char *path)
{
    return access(path, F_OK) == 0;
}

struct disk_cache cache_at(const char *folder, uint64_t limit)
{
    return (struct disk_cache){{test_format("%s", folder), true}, limit};
}

static kiln_status list_file(const struct folder_file *file, void *context)
{
    struct listing *listing = context;
    ++*(file->temporary ? &listing->temporaries : &listing->entries);
    if (!file->temporary)
        listing->path = test_format("%s", file->path);
    return KILN_OK;
}

struct listing cache_list(const char *folder)
{
    const struct disk_cache cache = cache_at(folder, 0);
    struct listing listing = {0};
    OK(folder_walk(&cache.folder, list_file, &listing));
    return listing;
}

struct journal cache_journal(void)
{
    const struct disk_cache cache = cache_at("cache", 0);
    struct journal journal;
    ck_assert(journal_open(&journal, &cache.folder, false));
    ck_assert(!journal.damaged);
    journal_close(&journal, false);
    return journal;
}
