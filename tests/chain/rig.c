#include "tests/chain/rig.h"

#include <stdlib.h>
#include <unistd.h>

struct rig rig;

static const char *const slot_names[SLOTS] = {"in", "mid", "out", "extra", "spare", "last"};

static const char *const *split(const char *options)
{
    static const char *words[16];
    size_t count = 0;
    char *rest = test_format("%s", options);
    for (const char *word; (word = strsep(&rest, " "));)
        if (*word)
            words[count++] = word;
    words[count] = NULL;
    return words;
}

static void discard(void *user, kiln_log_level level, const char *message)
{
    (void)user, (void)level, (void)message;
}

void rig_open(const char *device, size_t units, const char *options)
{
    rig = (struct rig){.count = units};
    kiln_log_set_callback(discard, NULL);
    /* KILN_TEST_DEVICE=cuda runs the tests for `cpu` there. */
    const char *other = device && strcmp(device, "cpu") == 0 ? getenv("KILN_TEST_DEVICE") : NULL;
    OK(kiln_pipeline_open(
        other ? other : device,
        split(test_format("rtc=%s threads=4 %s", other ? "auto" : "tcc", options)), &rig.pipeline));
    OK(kiln_chain_create(rig.pipeline, "main", &rig.chain));
    OK(kiln_processor_create(rig.pipeline, "unit", KILN_TYPE(struct unit), units,
                             offsetof(struct constants, units), &rig.units));
    for (size_t i = 0; i < units; i++)
        *(struct unit *)kiln_processor_instance(rig.units, i) =
            (struct unit){.n = N, .gain = 2, .bias = 1};
    OK(kiln_host_register(kiln_pipeline_device(rig.pipeline), rig.gates, sizeof rig.gates));
}

void rig_close(void)
{
    kiln_pipeline_close(rig.pipeline);
}

static void lay_out(kiln_layout *layout, void *instance, void *slot)
{
    struct unit *unit = instance;
    KILN_ARRAY(layout, unit->slot[(intptr_t)slot], unit->n);
}

static void lay_out_scaled(kiln_layout *layout, void *instance, void *slot)
{
    struct unit *unit = instance;
    unit->capacity = kiln_layout_scale(layout, unit->n);
    KILN_ARRAY(layout, unit->slot[(intptr_t)slot], unit->capacity);
}

static kiln_resource *add_slot(int slot, kiln_layout_function layout, const char *options)
{
    OK(kiln_resource_create(rig.units, slot_names[slot], layout, (void *)(intptr_t)slot,
                            split(options), &rig.slots[slot]));
    return rig.slots[slot];
}

kiln_resource *rig_add_slot(int slot, const char *options)
{
    return add_slot(slot, lay_out, options);
}

kiln_resource *rig_add_scaled_slot(int slot, const char *options)
{
    return add_slot(slot, lay_out_scaled, options);
}

struct stage *rig_add_function(const char *name, kiln_step_function function, const char *kernel,
                               const char *options)
{
    struct stage *stage = &rig.stages[rig.stage_count++];
    OK(kiln_step_create(rig.chain, name, function, stage, split(options), &stage->step));
    if (!kernel)
        return stage;
    kiln_program *program = NULL;
    OK(kiln_program_from_file(kiln_step_device(stage->step),
                              test_source_path("tests/chain/kernels.c"), NULL, &program));
    OK(kiln_step_specialize(stage->step, program, kernel, NULL, 0, &stage->kernel));
    kiln_program_destroy(program);
    return stage;
}

kiln_status stage_launch(kiln_job *job, const struct stage *stage, int from, int to)
{
    kiln_grid grid = kiln_grid_blocks(3);
    for (; (size_t)grid.index < rig.count; grid.index++)
        RETURN_IF(KILN_JOB_LAUNCH(job, stage->kernel, grid, from, to));
    return KILN_OK;
}

static kiln_status run_stage(kiln_job *job, void *user)
{
    struct stage *stage = user;
    stage->calls++;
    return stage_launch(job, stage, stage->from, stage->to);
}

struct stage *rig_add_stage(const char *name, const char *kernel, int from, int to)
{
    struct stage *stage = rig_add_function(name, run_stage, kernel, "");
    const bool adds = strcmp(kernel, "add") == 0 || strcmp(kernel, "sum") == 0;
    stage->from = from;
    stage->to = to;
    OK(kiln_step_use(stage->step, rig.slots[from], KILN_READ));
    OK(kiln_step_use(stage->step, rig.slots[to], adds ? KILN_READ_WRITE : KILN_WRITE));
    if (strcmp(kernel, "sum") == 0)
        OK(kiln_step_use(stage->step, rig.slots[IN], KILN_READ));
    return stage;
}

void rig_add_line(void)
{
    rig_add_slot(IN, "kind=input");
    rig_add_slot(MID, "");
    rig_add_slot(OUT, "kind=output");
    rig_add_stage("first", "affine", IN, MID);
    rig_add_stage("second", "affine", MID, OUT);
}

struct unit *unit_of(kiln_job *job, size_t index)
{
    return kiln_job_instance(job, rig.units, index);
}

kiln_job *rig_begin(int32_t first)
{
    kiln_job *job = NULL;
    OK(kiln_job_begin(rig.pipeline, (void *)(intptr_t)first, &job));
    for (size_t index = 0; index < rig.count; index++, first += 1000) {
        OK(kiln_job_map(job, rig.slots[IN], index, KILN_WRITE));
        struct unit *unit = unit_of(job, index);
        for (int32_t i = 0; i < unit->n; i++)
            unit->slot[IN][i] = first + i;
    }
    return job;
}

kiln_job *rig_submit(int32_t first)
{
    kiln_job *job = rig_begin(first);
    OK(kiln_job_submit(job, NULL));
    return job;
}

kiln_status rig_run(kiln_job *job)
{
    OK(kiln_job_submit(job, NULL));
    return kiln_job_collect(job);
}

void assert_ramp(const int32_t *values, int count, int32_t first, int32_t gain, int32_t bias)
{
    ck_assert_ptr_nonnull(values);
    for (int i = 0; i < count; i++)
        if (values[i] != gain * (first + i) + bias)
            ck_abort_msg("value %d is %d, not %d", i, values[i], gain * (first + i) + bias);
}

void rig_finish(kiln_job *job, int32_t first)
{
    OK(kiln_job_collect(job));
    for (size_t index = 0; index < rig.count; index++, first += 1000)
        assert_ramp(unit_of(job, index)->slot[OUT], N, first, 4, 3);
    kiln_job_release(job);
}

double rig_stat(const char *name)
{
    double value = -1;
    OK(kiln_pipeline_stat(rig.pipeline, name, &value));
    return value;
}

const char *rig_transfers(void)
{
    const char *list = "";
    for (int i = 0; i < 2 * SLOTS; i++) {
        const char *row =
            test_format("%s.%s", i < SLOTS ? "upload" : "download", slot_names[i % SLOTS]);
        const double count = rig.slots[i % SLOTS] ? rig_stat(test_format("%s.count", row)) : 0;
        if (count > 0)
            list = test_format("%s%s%s*%.0f", list, *list ? " " : "", row, count);
    }
    return list;
}

void gate_await(struct gate *gate, int32_t arrivals)
{
    while (__atomic_load_n(&gate->arrived, __ATOMIC_SEQ_CST) < arrivals)
        usleep(100);
}

void gate_open(struct gate *gate)
{
    __atomic_store_n(&gate->open, 1, __ATOMIC_SEQ_CST);
}
