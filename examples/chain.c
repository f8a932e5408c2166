/* A chain of one step, which squares each event's numbers. It prints 100, 400, 900 and 1600.
 * Its arguments are the pipeline's options: try `depth=3 debug=1` or `place=square=host`. */
#include "must.h"

#include <kiln/chain.h>

struct squarer {
    int64_t count;
    int32_t *values, *squares;
};

static const char source[] =
    "#include <kiln/kernel.h>\n"
    "struct squarer { int64_t count; int32_t *values, *squares; };\n"
    "KILN_KERNEL(square) {\n"
    "    const struct squarer *s = KILN_CONSTANT(struct squarer);\n"
    "    KILN_FOR(i, s->count) { s->squares[i] = s->values[i] * s->values[i]; }\n"
    "}\n";

static kiln_processor *squarer;
static kiln_resource *values, *squares;
static kiln_kernel *kernel;

static void lay_out_values(kiln_layout *layout, void *instance, void *user)
{
    struct squarer *s = (struct squarer *)instance;
    KILN_ARRAY(layout, s->values, s->count);
    (void)user;
}

static void lay_out_squares(kiln_layout *layout, void *instance, void *user)
{
    struct squarer *s = (struct squarer *)instance;
    KILN_ARRAY(layout, s->squares, s->count);
    (void)user;
}

static kiln_status square(kiln_job *job, void *user)
{
    (void)user;
    return KILN_JOB_LAUNCH(job, kernel, kiln_grid_auto());
}

static void declare(kiln_pipeline *pipeline)
{
    const char *input[] = {"kind=input", NULL}, *output[] = {"kind=output", NULL};
    must(kiln_processor_create(pipeline, "squarer", KILN_TYPE(struct squarer), 1, 0, &squarer));
    must(kiln_resource_create(squarer, "values", lay_out_values, NULL, input, &values));
    must(kiln_resource_create(squarer, "squares", lay_out_squares, NULL, output, &squares));

    kiln_chain *chain;
    kiln_step *step;
    kiln_program *program;
    must(kiln_chain_create(pipeline, "main", &chain));
    must(kiln_step_create(chain, "square", square, NULL, NULL, &step));
    must(kiln_step_use(step, values, KILN_READ));
    must(kiln_step_use(step, squares, KILN_WRITE));
    must(kiln_program_from_source(kiln_step_device(step), NULL, source, NULL, &program));
    must(kiln_step_specialize(step, program, "square", NULL, 0, &kernel));
    kiln_program_destroy(program);
}

static void submit(kiln_pipeline *pipeline, int32_t count)
{
    kiln_job *job;
    must(kiln_job_begin(pipeline, NULL, &job));
    struct squarer *s = (struct squarer *)kiln_job_instance(job, squarer, 0);
    s->count = count;
    must(kiln_job_map(job, values, 0, KILN_WRITE));
    for (int32_t i = 0; i < count; i++)
        s->values[i] = i + 1;
    must(kiln_job_submit(job, NULL));
}

static void collect(kiln_job *job)
{
    must(kiln_job_collect(job));
    const struct squarer *s = (const struct squarer *)kiln_job_instance(job, squarer, 0);
    printf("%d\n", s->squares[s->count - 1]);
    kiln_job_release(job);
}

int main(int argc, char **argv)
{
    kiln_pipeline *pipeline;
    must(kiln_pipeline_open(NULL, (const char *const *)argv + (argc > 0), &pipeline));
    declare(pipeline);
    for (int32_t event = 1; event <= 4; event++) {
        if (kiln_pipeline_is_full(pipeline))
            collect(kiln_pipeline_oldest(pipeline));
        submit(pipeline, 10 * event);
    }
    while (kiln_pipeline_oldest(pipeline))
        collect(kiln_pipeline_oldest(pipeline));
    kiln_pipeline_close(pipeline);
    return 0;
}
