/* Kinds of resource and their transfers, lifetimes, and where memory comes from. */
#include "tests/chain/rig.h"

#define BLOCK 448 /* N_BYTES, in lines of 64 bytes */

static int layouts;

static void lay_out_three(kiln_layout *layout, void *instance, void *user)
{
    struct unit *unit = instance;
    (void)user;
    layouts++;
    KILN_ARRAY(layout, unit->slot[IN], unit->n);
    KILN_ARRAY(layout, unit->slot[EXTRA], 0);
    KILN_ARRAY(layout, unit->slot[SPARE], 3);
}

START_TEST(one_layout_call_sizes_and_places_a_resource_on_both_sides)
{
    rig_open("cpu", 1, "");
    OK(kiln_resource_create(rig.units, "in", lay_out_three, NULL, OPTIONS("kind=input"),
                            &rig.slots[IN]));
    rig_add_slot(OUT, "kind=output");
    rig_add_stage("only", "affine", IN, OUT);
    kiln_job *job = rig_begin(0);
    const struct unit *unit = unit_of(job, 0);
    ck_assert_uint_eq((uintptr_t)unit->slot[IN] % 64, 0);
    ck_assert_ptr_eq(unit->slot[EXTRA], (char *)unit->slot[IN] + BLOCK);
    ck_assert_ptr_eq(unit->slot[SPARE], unit->slot[EXTRA]);
    OK(rig_run(job));
    assert_ramp(unit->slot[OUT], N, 0, 2, 1);
    ck_assert_int_eq(layouts, 1);
    ASSERT_STAT("upload.in.bytes", BLOCK + 12);
    rig_close();
}
END_TEST

/* ---- Bulk transfers ---- */

START_TEST(keeping_all_memory_brings_scratch_to_the_host)
{
    rig_open(DEVICE(_i), 1, _i / DEVICES ? "keep=all" : "");
    rig_add_line();
    kiln_job *job = rig_begin(0);
    OK(rig_run(job));
    if (_i / DEVICES)
        assert_ramp(unit_of(job, 0)->slot[MID], N, 0, 2, 1);
    else
        ck_assert_ptr_null(unit_of(job, 0)->slot[MID]);
    static const char *const expected[] = {"upload.in*1 download.out*1", "",
                                           "upload.in*1 download.mid*1 download.out*1", ""};
    ck_assert_str_eq(rig_transfers(), expected[_i]);
    rig_close();
}
END_TEST

static void remember(void *list, kiln_log_level level, const char *message)
{
    const char **text = list;
    (void)level;
    if (strstr(message, "load"))
        *text = test_format("%s%s; ", *text, strchr(message, ':') + 2);
}

START_TEST(a_bulk_transfer_moves_what_its_direction_needs_for_one_processor_or_all)
{
    const char *log = "";
    rig_open("cpu", 1, _i ? "debug=1 keep=all" : "debug=1");
    kiln_log_set_callback(remember, &log);
    rig_add_line();
    kiln_resource *filled[] = {rig_add_slot(EXTRA, "kind=host"), rig_add_slot(SPARE, "kind=custom"),
                               rig.slots[OUT], NULL};
    kiln_processor *first = rig.units;
    OK(kiln_processor_create(rig.pipeline, "second", KILN_TYPE(struct unit), 1, 1024, &rig.units));
    ((struct unit *)kiln_processor_instance(rig.units, 0))->n = 2;
    filled[3] = rig_add_slot(SLOTS - 1, "kind=input");
    OK(kiln_step_use(rig.stages[1].step, filled[3], KILN_READ));
    kiln_processor *second = rig.units;
    rig.units = first;

    kiln_job *job = rig_begin(0);
    for (int i = 0; i < 4; i++)
        OK(kiln_job_map(job, filled[i], 0, KILN_WRITE));
    OK(kiln_job_transfer(job, NULL, KILN_SIDE_HOST));
    ck_assert_str_eq(log, "");
    OK(kiln_job_transfer(job, second, KILN_SIDE_DEVICE));
    ck_assert_str_eq(log, "upload `last`, 8 bytes; ");
    log = "";
    OK(kiln_job_transfer(job, NULL, KILN_SIDE_DEVICE));
    ck_assert_str_eq(log, _i ? "upload `in`, 400 bytes; upload `out`, 400 bytes; "
                             : "upload `in`, 400 bytes; ");
    log = "";
    OK(kiln_job_submit(job, NULL));
    rig_finish(job, 0);
    ck_assert_str_eq(log, _i ? "download `mid`, 400 bytes; download `out`, 400 bytes; "
                             : "download `out`, 400 bytes; ");
    ASSERT_STAT("memory.device.extra.peak", 0);
    rig_close();
}
END_TEST

static kiln_status download_early(kiln_job *job, void *stage)
{
    RETURN_IF(kiln_job_stream(job, 1, NULL));
    RETURN_IF(stage_launch(job, stage, IN, OUT));
    RETURN_IF(kiln_job_transfer(job, rig.units, KILN_SIDE_HOST));
    return kiln_job_user(job) ? stage_launch(job, stage, IN, OUT) : KILN_OK;
}

START_TEST(an_early_download_is_repeated_only_if_a_launch_follows_it)
{
    rig_open("cpu", 1, "");
    kiln_step *step = rig_add_function("early", download_early, "add", "")->step;
    OK(kiln_step_use(step, rig_add_slot(IN, "kind=input"), KILN_READ));
    OK(kiln_step_use(step, rig_add_slot(OUT, "kind=output zero=on"), KILN_READ_WRITE));
    kiln_job *job = rig_begin(_i);
    OK(rig_run(job));
    assert_ramp(unit_of(job, 0)->slot[OUT], N, _i, 1 + _i, 0);
    ASSERT_STAT("download.out.count", 1 + _i);
    rig_close();
}
END_TEST

/* ---- External and custom resources ---- */

START_TEST(external_memory_on_either_side_is_read_and_written_in_place)
{
    static const char *const expected[] = {"upload.in*1 download.out*1", "", "",
                                           "upload.out*1 download.in*1"};
    const bool on_host = _i & 2;
    const kiln_side side = _i & 1 ? KILN_SIDE_DEVICE : KILN_SIDE_HOST;
    rig_open(DEVICE(_i / 4), 1, on_host ? "place=host" : "");
    rig_add_slot(IN, "kind=external");
    rig_add_slot(OUT, "kind=external");
    rig_add_stage("only", "affine", IN, OUT);
    int32_t values[2 * N] = {0};
    for (int i = 0; i < N; i++)
        values[i] = i;
    void *memory = values;
    kiln_stream *stream = NULL;
    OK(kiln_stream_create(kiln_pipeline_device(rig.pipeline), &stream));
    if (side == KILN_SIDE_DEVICE) {
        OK(kiln_malloc(kiln_pipeline_device(rig.pipeline), sizeof values, &memory));
        OK(kiln_copy_to_device(stream, memory, values, sizeof values));
        OK(kiln_stream_sync(stream));
    }
    kiln_job *job = NULL;
    OK(kiln_job_begin(rig.pipeline, NULL, &job));
    FAILS(kiln_job_attach(job, rig.slots[IN], 0, side, memory, N_BYTES - 1), KILN_ERR_INVALID,
          "needs 400 bytes, and the attached memory has 399");
    OK(kiln_job_attach(job, rig.slots[IN], 0, side, memory, N_BYTES));
    OK(kiln_job_attach(job, rig.slots[OUT], 0, side, (char *)memory + N_BYTES, N_BYTES));
    OK(rig_run(job));
    if (side == KILN_SIDE_DEVICE)
        OK(kiln_copy_to_host(stream, values, memory, sizeof values));
    OK(kiln_stream_sync(stream));
    assert_ramp(values + N, N, 0, 2, 1);
    ck_assert_str_eq(rig_transfers(), _i / 4 ? "" : expected[_i]);
    ASSERT_STAT(side == KILN_SIDE_HOST ? "memory.host.peak" : "memory.device.peak", 0);
    kiln_job_release(job);

    OK(kiln_job_begin(rig.pipeline, NULL, &job));
    FAILS(rig_run(job), KILN_ERR_INVALID, "kiln_job_attach() gave it no memory");
    kiln_stream_destroy(stream);
    rig_close();
}
END_TEST

static kiln_status fetch_five(kiln_job *job, void *stage)
{
    struct unit *unit = unit_of(job, 0);
    unit->n = 5;
    RETURN_IF(kiln_job_update(job, &unit->n, sizeof unit->n));
    RETURN_IF(kiln_job_fetch(job, rig.slots[MID], 0, &unit->slot[MID], 0, 20));
    return stage_launch(job, stage, MID, OUT);
}

START_TEST(a_custom_resource_moves_only_the_ranges_that_are_fetched)
{
    static const struct {
        const char *options;
        double mid_up, mid_down, out_down;
    } cases[] = {{"debug=3", 0, 0, 8},
                 {"debug=3 place=first=host keep=all", 20, 0, 8},
                 {"debug=3 place=second=host", 0, 20, 0},
                 {"debug=3 place=host", 0, 0, 0}};
    rig_open("cpu", 1, cases[_i].options);
    rig_add_slot(IN, "kind=input");
    rig_add_slot(MID, "kind=custom");
    rig_add_stage("first", "affine", IN, MID);
    kiln_step *step = rig_add_function("second", fetch_five, "affine", "")->step;
    OK(kiln_step_use(step, rig.slots[MID], KILN_READ));
    OK(kiln_step_use(step, rig_add_slot(OUT, "kind=custom"), KILN_WRITE));
    kiln_job *job = rig_begin(0);
    OK(rig_run(job));
    int32_t *const *field = &unit_of(job, 0)->slot[OUT];
    OK(kiln_job_fetch(job, rig.slots[OUT], 0, field, 12, 8));
    assert_ramp(*field + 3, 2, 3, 4, 3);
    ASSERT_STAT("upload.mid.bytes", cases[_i].mid_up);
    ASSERT_STAT("download.mid.bytes", cases[_i].mid_down);
    ASSERT_STAT("download.out.bytes", cases[_i].out_down);
    FAILS(kiln_job_fetch(job, rig.slots[OUT], 0, field, 4, N_BYTES), KILN_ERR_INVALID,
          "400 bytes at offset 4 of an array of 400");
    FAILS(kiln_job_fetch(job, rig.slots[OUT], 0, *field, 0, 4), KILN_ERR_INVALID, "`field`");
    FAILS(kiln_job_fetch(job, rig.slots[IN], 0, field, 0, 4), KILN_ERR_INVALID, "only a custom");
    rig_close();
}
END_TEST

/* ---- Lifetimes ---- */

START_TEST(a_permanent_resource_starts_as_zeros_and_stays_where_it_is_used)
{
    rig_open(DEVICE(_i), 1, "depth=2 debug=3");
    rig_add_slot(IN, "kind=input");
    rig_add_slot(OUT, "kind=output lifetime=permanent");
    rig_add_stage("total", "add", IN, OUT);
    for (int event = 0; event < 5; event++) {
        kiln_job *job = rig_submit(10);
        kiln_job *next = rig_begin(0);
        FAILS(kiln_job_map(next, rig.slots[OUT], 0, KILN_READ), KILN_ERR_INVALID, "in flight");
        kiln_job_release(next);
        OK(kiln_job_collect(job));
        if (event == 4) {
            OK(kiln_job_map(job, rig.slots[OUT], 0, KILN_READ));
            assert_ramp(unit_of(job, 0)->slot[OUT], N, 10, 5, 0);
        }
        kiln_job_release(job);
    }
    ck_assert_str_eq(rig_transfers(), _i ? "" : "upload.in*5 download.out*1");
    ASSERT_STAT("memory.host.used", BLOCK);
    rig_close();
}
END_TEST

START_TEST(a_permanent_table_is_uploaded_again_only_after_it_changes)
{
    rig_open("cpu", 1, "");
    rig_add_slot(IN, _i ? "kind=external lifetime=permanent" : "kind=input lifetime=permanent");
    rig_add_slot(OUT, "kind=output");
    rig_add_stage("only", "affine", IN, OUT);
    int32_t table[N];
    kiln_job *job = NULL;
    OK(kiln_job_begin(rig.pipeline, NULL, &job));
    if (_i)
        OK(kiln_job_attach(job, rig.slots[IN], 0, KILN_SIDE_HOST, table, sizeof table));
    kiln_job_release(job);
    for (int event = 0; event < 6; event++) {
        if (event % 3 == 0)
            job = rig_begin(event);
        else
            OK(kiln_job_begin(rig.pipeline, NULL, &job));
        OK(rig_run(job));
        assert_ramp(unit_of(job, 0)->slot[OUT], N, event / 3 * 3, 2, 1);
        kiln_job_release(job);
    }
    ck_assert_str_eq(rig_transfers(), "upload.in*2 download.out*6");
    rig_close();
}
END_TEST

/* in -> mid -> extra -> out, then out -> spare and out += spare. With a stack, `extra` is in a
 * scope within that of `mid`, and `spare` in a later one. */
static void add_scoped_steps(const char *options)
{
    rig_add_slot(IN, "kind=input");
    rig_add_slot(OUT, "kind=output");
    rig_add_slot(MID, options);
    rig_add_slot(EXTRA, *options == 'r' ? "" : options);
    rig_add_slot(SPARE, options);
    OK(kiln_chain_push(rig.chain, "outer"));
    rig_add_stage("a", "affine", IN, MID);
    OK(kiln_chain_push(rig.chain, "inner"));
    rig_add_stage("b", "affine", MID, EXTRA);
    rig_add_stage("c", "affine", EXTRA, OUT);
    OK(kiln_chain_pop(rig.chain, "inner"));
    rig_add_stage("d", "add", MID, OUT);
    OK(kiln_chain_pop(rig.chain, "outer"));
    OK(kiln_chain_push(rig.chain, "later"));
    rig_add_stage("e", "affine", OUT, SPARE);
    rig_add_stage("f", "add", SPARE, OUT);
    OK(kiln_chain_pop(rig.chain, "later"));
}

START_TEST(stacks_and_groups_lower_the_peak_unless_all_is_kept)
{
    static const struct {
        const char *resource, *pipeline;
        double peak, left;
    } cases[] = {{"", "", 5, 5},
                 {"lifetime=stack", "", 4, 2},
                 {"lifetime=stack", "pool=off", 4, 2},
                 {"lifetime=stack", "keep=all", 5, 5},
                 {"reuse=work", "", 4, 4},
                 {"reuse=work", "keep=all", 5, 5}};
    const int row = _i / DEVICES;
    const char *side = _i % DEVICES ? "host" : "device";
    rig_open(DEVICE(_i), 1, cases[row].pipeline);
    add_scoped_steps(cases[row].resource);
    kiln_job *job = rig_begin(0);
    OK(rig_run(job));
    assert_ramp(unit_of(job, 0)->slot[OUT], N, 0, 30, 25);
    if (*cases[row].pipeline == 'k')
        assert_ramp(unit_of(job, 0)->slot[MID], N, 0, 2, 1);
    ASSERT_STAT(test_format("memory.%s.peak", side), cases[row].peak * BLOCK);
    ASSERT_STAT(test_format("memory.%s.used", side), cases[row].left * BLOCK);
    rig_close();
}
END_TEST

START_TEST(members_of_a_group_get_the_same_buffer)
{
    rig_open(DEVICE(_i), 1, "pool=off");
    rig_add_slot(IN, "reuse=work");
    rig_add_slot(MID, "reuse=work");
    kiln_job *job = rig_begin(0);
    const int32_t *buffer = unit_of(job, 0)->slot[IN];
    OK(kiln_job_map(job, rig.slots[MID], 0, KILN_WRITE));
    ck_assert_ptr_eq(unit_of(job, 0)->slot[MID], buffer);
    ck_assert_ptr_null(unit_of(job, 0)->slot[IN]);
    ASSERT_STAT("memory.host.allocations", 1);
    unit_of(job, 0)->n = 1600;
    OK(kiln_job_map(job, rig.slots[IN], 0, KILN_WRITE));
    ASSERT_STAT("memory.host.used", 6400);
    rig_close();
}
END_TEST

START_TEST(reading_a_resource_after_its_end_fails_even_if_all_is_kept)
{
    rig_open("cpu", 1, _i & 1 ? "keep=all" : "");
    add_scoped_steps(_i & 2 ? "reuse=work" : "lifetime=stack");
    OK(kiln_chain_push(rig.chain, "last"));
    rig_add_stage("late", "add", MID, OUT);
    OK(kiln_chain_pop(rig.chain, "last"));
    FAILS(rig_run(rig_begin(0)), KILN_ERR_INVALID,
          "step `late`: resource `mid` of unit[0]: it is read, but its scope or its turn");
    rig_close();
}
END_TEST

/* ---- Pools ---- */

START_TEST(memory_comes_from_one_pool_or_from_single_allocations)
{
    static const struct {
        const char *options;
        double allocations, reserved;
    } cases[] = {{"pool=auto", 1, 1 << 20}, {"pool=4K", 1, 4096}, {"pool=off", 3 * UNITS * 4, 0}};
    const char *side = _i % DEVICES ? "host" : "device";
    rig_open(DEVICE(_i), UNITS, cases[_i / DEVICES].options);
    rig_add_line();
    for (int event = 0; event < 4; event++)
        rig_finish(rig_submit(event), event);
    ASSERT_STAT(test_format("memory.%s.allocations", side), cases[_i / DEVICES].allocations);
    ASSERT_STAT(test_format("memory.%s.reserved", side), cases[_i / DEVICES].reserved);
    ASSERT_STAT(test_format("memory.%s.peak", side), 3 * UNITS * BLOCK);
    ASSERT_STAT(test_format("memory.%s.mid.peak", side), UNITS * BLOCK);
    rig_close();
}
END_TEST

START_TEST(an_event_that_does_not_fit_fails_and_the_next_one_works)
{
    static const char *const limits[][2] = {{"pool=2K", "no room for 1024 bytes in a pool of 2048"},
                                            {"memory_limit=2K", "memory_limit is 2048"},
                                            {"memory_limit=2K pool=off", "memory_limit is 2048"}};
    rig_open("cpu", 1, limits[_i][0]);
    rig_add_line();
    struct unit *built_in = kiln_processor_instance(rig.units, 0);
    built_in->n = 256;
    kiln_job *job = rig_begin(0);
    FAILS(rig_run(job), KILN_ERR_NO_MEMORY, "step `second`: resource `out` of unit[0]: ");
    ASSERT_CONTAINS(kiln_last_error(), limits[_i][1]);
    kiln_job_release(job);
    built_in->n = N;
    rig_finish(rig_submit(0), 0);
    rig_close();
}
END_TEST

TEST_GROUP(resources)
{
    tcase_add_test(group, one_layout_call_sizes_and_places_a_resource_on_both_sides);
    tcase_add_loop_test(group, keeping_all_memory_brings_scratch_to_the_host, 0, 4);
    tcase_add_loop_test(
        group, a_bulk_transfer_moves_what_its_direction_needs_for_one_processor_or_all, 0, 2);
    tcase_add_loop_test(group, an_early_download_is_repeated_only_if_a_launch_follows_it, 0, 2);
    tcase_add_loop_test(group, external_memory_on_either_side_is_read_and_written_in_place, 0, 8);
    tcase_add_loop_test(group, a_custom_resource_moves_only_the_ranges_that_are_fetched, 0, 4);
    tcase_add_loop_test(group, a_permanent_resource_starts_as_zeros_and_stays_where_it_is_used, 0,
                        2);
    tcase_add_loop_test(group, a_permanent_table_is_uploaded_again_only_after_it_changes, 0, 2);
    tcase_add_loop_test(group, stacks_and_groups_lower_the_peak_unless_all_is_kept, 0, 12);
    tcase_add_loop_test(group, members_of_a_group_get_the_same_buffer, 0, 2);
    tcase_add_loop_test(group, reading_a_resource_after_its_end_fails_even_if_all_is_kept, 0, 4);
    tcase_add_loop_test(group, memory_comes_from_one_pool_or_from_single_allocations, 0, 6);
    tcase_add_loop_test(group, an_event_that_does_not_fit_fails_and_the_next_one_works, 0, 3);
}
