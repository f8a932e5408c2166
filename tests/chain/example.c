#include <kiln/chain.h>
#include <stdio.h>
#include <stdlib.h>

#define CHECK(call) ((call) == KILN_OK ? (void)0 : (puts(kiln_last_error()), exit(1)))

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
    CHECK(kiln_processor_create(pipeline, "squarer", KILN_TYPE(struct squarer), 1, 0, &squarer));
    CHECK(kiln_resource_create(squarer, "values", lay_out_values, NULL, input, &values));
    CHECK(kiln_resource_create(squarer, "squares", lay_out_squares, NULL, output, &squares));

    kiln_chain *chain;
    kiln_step *step;
    kiln_program *program;
    CHECK(kiln_chain_create(pipeline, "main", &chain));
    CHECK(kiln_step_create(chain, "square", square, NULL, NULL, &step));
    CHECK(kiln_step_use(step, values, KILN_READ));
    CHECK(kiln_step_use(step, squares, KILN_WRITE));
    CHECK(kiln_program_from_source(kiln_step_device(step), NULL, source, NULL, &program));
    CHECK(kiln_step_specialize(step, program, "square", NULL, 0, &kernel));
    kiln_program_destroy(program);
}

static void submit(kiln_pipeline *pipeline, int32_t count)
{
    kiln_job *job;
    CHECK(kiln_job_begin(pipeline, NULL, &job));
    struct squarer *s = (struct squarer *)kiln_job_instance(job, squarer, 0);
    s->count = count;
    CHECK(kiln_job_map(job, values, 0, KILN_WRITE));
    for (int32_t i = 0; i < count; i++)
        s->values[i] = i + 1;
    CHECK(kiln_job_submit(job, NULL));
}

static void collect(kiln_job *job)
{
    CHECK(kiln_job_collect(job));
    const struct squarer *s = (const struct squarer *)kiln_job_instance(job, squarer, 0);
    printf("%d\n", s->squares[s->count - 1]);
    kiln_job_release(job);
}

int main(int argc, char **argv)
{
    kiln_pipeline *pipeline;
    CHECK(kiln_pipeline_open(NULL, (const char *const *)argv + (argc > 0), &pipeline));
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
