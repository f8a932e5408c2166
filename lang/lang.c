#include "lang/lang.h"

#include "lang/check/check.h"
#include "lang/diagnostic.h"
#include "lang/emit/emit.h"
#include "lang/emit/entry.h"
#include "lang/lanes/lanes.h"
#include "lang/lower/bake.h"
#include "lang/names.h"
#include "lang/parse/parse.h"
#include "lang/read/snapshot.h"
#include "lang/threads/threads.h"

#define LARGEST_KEPT (4 * MIB)

/* One job. */
struct pass {
    const struct lang_source *source;
    enum tier tier;
    bool reads_outline;
    const struct lang_build *build; /* with `output`; or null, and perhaps with `declarations` */
    struct lang_output *output;
    struct declarations *declarations;
    const char *kernel; /* of CUDA, if just that one is wanted */
    struct job *job;    /* of the last run, or one that has read the source already */

    /* In place of the build: looks at the one kernel, and may end the job. */
    void (*examine)(struct job *job, struct pass *pass, struct kernel *kernel);

    bool has_leavers;
    bool was_foreign, tested_tier, tested_cpu_tier, has_undefined;
};

static const char *flag_for_preprocessor(char *const *flags)
{
    static const char *const starts[] = {
        "-D", "-U", "-I", "-i", "-Wp,", "--include", "--pre-include", "--define", "-fopenmp"};
    for (; *flags; flags++)
        for (size_t i = 0; i < COUNT_OF(starts); i++)
            if (starts_with(*flags, starts[i]))
                return *flags;
    return NULL;
}

static void plan_lanes(struct lowering *l, struct lang_remarks remarks)
{
    static const char *const kinds[] = {"vectorised", "scalar",   "uniform",      "contiguous",
                                        "strided",    "gathered", "lane by lane", "masked"};
    lane_notes notes = {0};
    lanes_plan(l, remarks.take ? &notes : NULL);
    for (size_t i = 0; i < notes.count && remarks.take; i++) {
        const struct place place = place_in_file(notes.items[i].place);
        if (place.origin)
            remarks.take(remarks.context,
                         &(struct lang_remark){place.origin->path, place.line,
                                               kinds[notes.items[i].fate], notes.items[i].text});
    }
}

static void lower(struct emission *emission, const struct lang_build *build)
{
    const bool is_for_cpu = build->tier != TIER_GPU;
    const int threads = shape_threads(build->shape);
    struct normal_form form = {.is_flat = build->tier == TIER_TCC || emission->job->is_checked,
                               .has_lanes = build->tier == TIER_NATIVE &&
                                            !emission->job->is_checked && threads >= WIDEST_VECTOR,
                               .checks_stack = is_for_cpu,
                               .threads = threads > 0 ? threads : THREADS_FROM_GRID,
                               .shape = build->shape,
                               .values = build->values};
    if (emission->job->is_cuda && build->values)
        bake_arguments(emission->job, emission->program, emission->kernels[0],
                       &build->expected->params, build->values);
    if (!is_for_cpu)
        form.threads = THREADS_LEFT_OPEN;
    emission->reach =
        reach_find(emission->job, emission->program, emission->kernels, emission->kernel_count);
    struct lowering *l = normalise(emission->job, emission->program, emission->reach, form);
    if (emission->job->is_checked) {
        check_apply(l, emission->kernels[0],
                    kernel_has_other_pointers(emission, emission->kernels[0]));
        return;
    }
    if (is_for_cpu) {
        threads_apply(l);
        if (build->tier == TIER_NATIVE)
            plan_lanes(l, build->remarks);
        threads_finish(l);
    }
    emission->array_bytes = measure_stacks(l);
}

static void emit(struct job *job, const struct pass *pass, struct program *program,
                 struct reading reading)
{
    const struct lang_build *build = pass->build;
    struct lang_output *output = pass->output;
    struct emission emission = {.job = job,
                                .program = program,
                                .kernels = program->kernels.items,
                                .kernel_count = program->kernels.count,
                                .tier = build->tier,
                                .out = &output->text};
    if (build->expected)
        declarations_match(job, program, build->expected, build->kernel);
    if (build->kernel) {
        while (strcmp((*emission.kernels)->name->text, build->kernel) != 0)
            emission.kernels++;
        emission.kernel_count = 1;
    }
    for (size_t i = 0; i < emission.kernel_count; i++) {
        struct text *symbol = job_text(job);
        name_mangle(emission.kernels[i]->name->text, symbol);
        emission.kernels[i]->symbol = text_string(symbol);
        job_try(job, string_list_add(&output->kernels, emission.kernels[i]->name->text));
    }
    if (pass->reads_outline) {
        emit_as_written(&emission, reading, build->values);
    } else {
        lower(&emission, build);
        output->has_lanes = emission.kernel_count > 0 && emission.kernels[0]->has_lanes;
        if (build->tier == TIER_TCC)
            emit_flat(&emission, &output->imports);
        else
            emit_typed(&emission);
    }
    job_try(job, text_check(&output->text));
}

static void choose_kernels(struct job *job, const struct pass *pass)
{
    const kiln_declarations *expected = pass->build && !pass->kernel ? pass->build->expected : NULL;
    const char **names =
        job_allocate(job, ((expected ? expected->kernel_count : 0) + 2) * sizeof(char *));
    names[0] = pass->kernel;
    for (size_t i = 0; expected && i < expected->kernel_count; i++)
        names[i] = expected->kernels[i].name;
    if (*names || *pass->source->kernels)
        parse_chosen_kernels(job->program, *names ? (char *const *)names : pass->source->kernels);
}

static void run(struct job *job, void *context)
{
    struct pass *pass = context;
    const struct lang_build *build = pass->build;
    const struct reading reading = {pass->source->snapshot, pass->source->defines, pass->tier};
    const char *flag = flag_for_preprocessor(pass->source->cflags);
    struct baking baking = {0};
    if (build)
        baking = (struct baking){build->values, build->values ? build->expected->params.bytes : 0,
                                 build->tier == TIER_GPU ? build->shape : 0};
    job->reads_outline = pass->reads_outline;
    job->was_foreign = &pass->was_foreign;
    job->tested_tier = &pass->tested_tier;
    job->tested_cpu_tier = &pass->tested_cpu_tier;
    job->is_checked = build && pass->source->is_checked;
    job->is_cuda = pass->source->is_cuda;
    if (flag && job->is_cuda)
        job_end(job, FAIL(KILN_ERR_INVALID,
                          "cflag=%.100s cannot reach CUDA source, which Kiln reads itself: use "
                          "define= or include=",
                          flag));
    if (flag && build && build->tier >= TIER_NATIVE)
        report_foreign(job, (struct place){0}, "cflag=%.100s is for the compiler's preprocessor",
                       flag);
    struct program *program = job->program =
        job->program ? job->program : parse_program(job, reading, baking);
    if (job->is_cuda && !program->has_chosen)
        choose_kernels(job, pass);
    struct variable *namesake =
        build && build->symbol ? name_of(job, build->symbol)->external : NULL;
    if (namesake)
        namesake->shadows = true;
    pass->has_undefined = program->has_undefined;
    if (pass->examine) {
        for (size_t i = 0; i < program->kernels.count; i++)
            if (strcmp(program->kernels.items[i]->name->text, pass->kernel) == 0)
                pass->examine(job, pass, program->kernels.items[i]);
    } else if (build)
        emit(job, pass, program, reading);
    else if (pass->declarations)
        declarations_export(job, program, !pass->kernel, pass->declarations);
    else
        reach_find(job, program, program->kernels.items, program->kernels.count);
}

/* The values of KILN_SIZE parameters shape the tree. */
static bool is_worth_keeping(const struct job *job)
{
    const struct field_list *params = &job->program->params;
    for (size_t i = 0; i < params->list.count; i++)
        if (params->list.items[i].role == KILN_ROLE_SIZE)
            return false;
    return job->memory.bytes <= LARGEST_KEPT;
}

static kiln_status perform(struct pass *pass)
{
    if (pass->declarations)
        declarations_free(pass->declarations);
    pass->was_foreign = false;
    const struct program *read = pass->job ? pass->job->program : NULL;
    if (read && read->has_chosen &&
        (read->kernels.count > 1 ||
         strcmp(read->kernels.items[0]->name->text, pass->kernel) != 0)) {
        job_destroy(pass->job);
        pass->job = NULL;
    }
    if (!pass->job)
        TRY(job_create(pass->source->snapshot->files[0]->path, &pass->job));
    const kiln_status status = job_continue(pass->job, run, pass);
    if (status != KILN_OK || !pass->declarations || pass->tier != TIER_TCC ||
        !is_worth_keeping(pass->job)) {
        job_destroy(pass->job);
        pass->job = NULL;
    }
    return status;
}

void lang_free_reading(struct job *reading)
{
    job_destroy(reading);
}

/* A mistake may lie in a tier's own branch, or be none to a compiler that has other flags. */
static bool may_suit_a_compiler(const struct pass *pass)
{
    return !pass->source->is_cuda &&
           (pass->was_foreign || pass->tested_tier || flag_for_preprocessor(pass->source->cflags));
}

static kiln_status declare(struct pass *pass, enum tier tier, struct outcome *refusal)
{
    kiln_status status = perform(pass);
    if (status != KILN_ERR_COMPILE || !may_suit_a_compiler(pass))
        return status;
    outcome_keep(refusal, status);
    pass->tier = tier == TIER_GPU ? TIER_GPU : TIER_NATIVE;
    if (!pass->was_foreign && !flag_for_preprocessor(pass->source->cflags)) {
        status = perform(pass);
        if (status == KILN_ERR_COMPILE && !pass->was_foreign)
            return outcome_report(refusal);
        if (status != KILN_ERR_COMPILE)
            return status;
    }
    pass->reads_outline = true;
    status = perform(pass);
    if (status == KILN_ERR_COMPILE && refusal->message)
        return FAIL(status, "%s\n%s", refusal->message, kiln_last_error());
    return status;
}

kiln_status lang_declare(const struct lang_source *source, enum tier tier, struct declarations *out,
                         struct outcome *refusal, struct job **reading)
{
    /* A GPU's code is then checked against what the host sees. */
    struct pass pass = {
        .source = source, .tier = tier == TIER_GPU ? TIER_AHEAD : tier, .declarations = out};
    TRY(declare(&pass, tier, refusal));
    if (reading)
        *reading = pass.job;
    else
        job_destroy(pass.job);
    out->has_one_thread = pass.reads_outline || flag_for_preprocessor(source->cflags);
    if (tier == TIER_GPU || source->is_cuda || source->is_checked || out->has_one_thread ||
        !(pass.tested_cpu_tier || pass.has_undefined))
        return KILN_OK;
    const kiln_status status = perform(&(struct pass){.source = source, .tier = TIER_NATIVE});
    out->has_one_thread = status == KILN_ERR_COMPILE;
    return out->has_one_thread ? KILN_OK : status;
}

kiln_status lang_declare_kernel(const struct lang_source *source, enum tier tier,
                                const char *kernel, struct declarations *out, struct job **reading)
{
    struct pass pass = {.source = source,
                        .tier = tier == TIER_GPU ? TIER_AHEAD : tier,
                        .declarations = out,
                        .kernel = kernel,
                        .job = *reading};
    const kiln_status status = perform(&pass);
    *reading = pass.job;
    return status;
}

static bool assumes_many_threads(unsigned habits)
{
    if (habits & HABIT_MISSES_WORK)
        return true;
    if (!(habits & HABIT_COUNTS_THREADS))
        return habits & HABIT_INDEXES_BY_THREAD ||
               (habits & HABIT_NUMBERS_THREADS && !(habits & HABIT_SHARES_LOOPS));
    return habits & HABIT_NUMBERS_THREADS &&
           !(habits & (HABIT_SHARES_LOOPS | HABIT_STRIDES | HABIT_COUNTS_BLOCKS));
}

static void refuse_many_threads(struct job *job, struct pass *pass, struct kernel *kernel)
{
    const unsigned habits = kernel->function->habits;
    if (habits & HABIT_SHUFFLES || assumes_many_threads(habits))
        refuse_limit(
            job, kernel->function->place,
            "kernel `%s` %s, but a CPU gives its blocks one thread, since the file goes to "
            "the compiler as it was written. Move the kernel away from the code that Kiln "
            "does not read, or use KILN_FOR; if one thread will do, say so with KILN_BOUNDS",
            pass->kernel,
            habits & HABIT_SHUFFLES ? "shuffles between threads"
                                    : "picks its work by a thread's number");
}

kiln_status lang_check_one_thread(const struct lang_source *source, const char *kernel)
{
    const kiln_status status = perform(&(struct pass){.source = source,
                                                      .tier = TIER_NATIVE,
                                                      .reads_outline = true,
                                                      .kernel = kernel,
                                                      .examine = refuse_many_threads});
    return status == KILN_ERR_COMPILE ? KILN_OK : status; /* which the build will report */
}

static void find_leavers(struct job *job, struct pass *pass, struct kernel *kernel)
{
    const struct normal_form form = {.threads = shape_threads(pass->build->shape),
                                     .values = pass->build->values};
    struct reach *reach = reach_find(job, job->program, &kernel, 1);
    pass->has_leavers =
        threads_may_leave(normalise(job, job->program, reach, form), kernel->function);
}

/* The passes that a CPU's build has can tell, and they change the tree, so they get their own. */
static kiln_status look_for_leavers(struct pass pass, bool *out)
{
    pass.examine = find_leavers;
    pass.job = NULL;
    const kiln_status status = perform(&pass);
    *out = pass.has_leavers;
    return status == KILN_ERR_NO_MEMORY ? status : KILN_OK;
}

kiln_status lang_emit(const struct lang_source *source, const struct lang_build *build,
                      struct lang_output *out)
{
    /* What KILN_ON_NATIVE guards, such as intrinsics, the checker's hooks may not see. */
    struct pass pass = {.source = source,
                        .tier = source->is_checked && build->tier == TIER_NATIVE ? TIER_AHEAD
                                                                                 : build->tier,
                        .build = build,
                        .output = out,
                        .kernel = build->kernel,
                        .job = source->is_checked ? NULL : build->reading};
    if (source->is_checked) /* CUDA's library differs */
        job_destroy(build->reading);
    *out = (struct lang_output){0};
    const kiln_status status = perform(&pass);
    if (status == KILN_OK && build->tier == TIER_GPU && !source->is_cuda)
        return look_for_leavers(pass, &out->has_leavers);
    if (status != KILN_ERR_COMPILE || build->tier == TIER_TCC || !may_suit_a_compiler(&pass))
        return status;
    lang_output_free(out);
    outcome_keep(&out->foreign, status);
    pass.reads_outline = true;
    return perform(&pass);
}

void lang_output_free(struct lang_output *output)
{
    text_free(&output->text);
    string_list_free(&output->imports);
    string_list_free(&output->kernels);
    outcome_clear(&output->foreign);
}
