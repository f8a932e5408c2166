/* A CUDA kernel as a step of a chain. */
#include "tests/support/test.h"

#include <kiln/chain.h>

struct squarer {
    int32_t count, *values;
};

struct parts {
    kiln_processor *squarer;
    kiln_kernel *kernel;
};

static void lay_out(kiln_layout *layout, void *instance, void *user)
{
    struct squarer *s = instance;
    KILN_ARRAY(layout, s->values, s->count);
    (void)user;
}

static kiln_status square(kiln_job *job, void *user)
{
    const struct parts *parts = user;
    const struct squarer *s = kiln_job_view(job, parts->squarer, 0);
    return KILN_JOB_LAUNCH(job, parts->kernel, kiln_grid_items(s->count), s->values, s->count);
}

START_TEST(a_step_launches_a_template_on_its_resources)
{
    static const char source[] = "template <class T> __global__ void square(T *x, int n) {\n"
                                 "  const int i = blockIdx.x * blockDim.x + threadIdx.x;\n"
                                 "  if (i < n) x[i] = i * i; }";
    struct parts parts;
    kiln_pipeline *pipeline;
    kiln_resource *values;
    kiln_chain *chain;
    kiln_step *step;
    kiln_program *program;
    OK(kiln_pipeline_open(NULL, NULL, &pipeline));
    OK(kiln_processor_create(pipeline, "squarer", KILN_TYPE(struct squarer), 1, 0, &parts.squarer));
    OK(kiln_resource_create(parts.squarer, "values", lay_out, NULL, OPTIONS("kind=output"),
                            &values));
    OK(kiln_chain_create(pipeline, "main", &chain));
    OK(kiln_step_create(chain, "square", square, &parts, NULL, &step));
    OK(kiln_step_use(step, values, KILN_WRITE));
    OK(kiln_program_from_source(kiln_step_device(step), "square.cu", source, NULL, &program));
    OK(kiln_step_specialize(step, program, "square<int>", NULL, 0, &parts.kernel));
    kiln_program_destroy(program);
    for (int32_t count = 3; count < 10000; count *= 10) {
        kiln_job *job;
        OK(kiln_job_begin(pipeline, NULL, &job));
        struct squarer *s = kiln_job_instance(job, parts.squarer, 0);
        s->count = count;
        OK(kiln_job_submit(job, NULL));
        OK(kiln_job_collect(job));
        const int32_t last = count - 1, expected = last * last;
        ck_assert_int_eq(s->values[last], expected);
        kiln_job_release(job);
    }
    kiln_pipeline_close(pipeline);
}
END_TEST

TEST_GROUP(chains)
{
    tcase_add_test(group, a_step_launches_a_template_on_its_resources);
}
