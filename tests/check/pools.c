/* The arrays of a chain, which lie side by side in a pool and are used again. */
#include "tests/check/site.h"

#include <kiln/chain.h>

struct pair {
    int64_t first_written, end_written, reads;
    int32_t *left, *right;
};

static const char source[] = "struct pair { int64_t first, end, reads; int32_t *left, *right; };\n"
                             "KILN_KERNEL(k) {\n"
                             "    const struct pair *p = KILN_CONSTANT(struct pair);\n"
                             "    KILN_FOR(i, p->end - p->first) p->left[p->first + i] = 1;\n"
                             "    KILN_FOR(i, 16) p->right[i] = p->reads ? p->right[i] + 1 : 2;\n"
                             "}\n";

static void lay_out(kiln_layout *layout, void *instance, void *user)
{
    struct pair *pair = instance;
    KILN_ARRAY(layout, pair->left, 16);
    KILN_ARRAY(layout, pair->right, 16);
    (void)user;
}

static kiln_status launch(kiln_job *job, void *kernel)
{
    return KILN_JOB_LAUNCH(job, *(kiln_kernel **)kernel, kiln_grid_blocks(1));
}

static kiln_status run_job(kiln_pipeline *pipeline, kiln_processor *processor, struct pair wanted)
{
    kiln_job *job = NULL;
    OK(kiln_job_begin(pipeline, NULL, &job));
    memcpy(kiln_job_instance(job, processor, 0), &wanted, offsetof(struct pair, left));
    kiln_status status = kiln_job_submit(job, NULL);
    status = status == KILN_OK ? kiln_job_collect(job) : status;
    kiln_job_release(job);
    return status;
}

START_TEST(overruns_and_stale_contents_are_found_in_a_pool)
{
    kiln_pipeline *pipeline = NULL;
    kiln_processor *processor = NULL;
    kiln_resource *arrays = NULL;
    kiln_chain *chain = NULL;
    kiln_step *step = NULL;
    kiln_program *program = NULL;
    kiln_kernel *kernel = NULL;
    OK(kiln_pipeline_open("cpu", OPTIONS("check=on", "rtc=tcc"), &pipeline));
    OK(kiln_processor_create(pipeline, "pair", KILN_TYPE(struct pair), 1, 0, &processor));
    OK(kiln_resource_create(processor, "arrays", lay_out, NULL, OPTIONS("kind=output"), &arrays));
    OK(kiln_chain_create(pipeline, "main", &chain));
    OK(kiln_step_create(chain, "k", launch, &kernel, NULL, &step));
    OK(kiln_step_use(step, arrays, KILN_WRITE));
    OK(kiln_program_from_source(kiln_step_device(step), "k.c", source, NULL, &program));
    OK(kiln_step_specialize(step, program, "k", NULL, 0, &kernel));
    kiln_program_destroy(program);

    OK(run_job(pipeline, processor, (struct pair){.end_written = 16}));
    FINDS(run_job(pipeline, processor, (struct pair){.end_written = 16, .reads = 1}),
          "uninitialised read: 4 bytes at offset 0 of a piece of allocation", "k.c:5");
    FINDS(run_job(pipeline, processor, (struct pair){.end_written = 17}),
          "out of bounds: 4 bytes at offset 64 of a piece of allocation", "k.c:4");
    ASSERT_CONTAINS(kiln_last_findings(), "\"kind\":\"out of bounds\"");
    FINDS(run_job(pipeline, processor, (struct pair){.first_written = -1}), "at offset -4 of");
    OK(run_job(pipeline, processor, (struct pair){.end_written = 16}));
    kiln_pipeline_close(pipeline);
}
END_TEST

TEST_GROUP(pools)
{
    tcase_add_test(group, overruns_and_stale_contents_are_found_in_a_pool);
}
