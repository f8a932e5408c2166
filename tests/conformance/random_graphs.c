/* Random graphs of streams and events, against a model that runs each op when it is queued.
 *
 * A stream must wait for the op that last used a cell before it uses the cell itself, and the
 * order of digits in a cell shows any op that ran too early. */
#include "tests/conformance/harness.h"

enum { STREAMS = 5, CELLS = 6, OPS = 1500, SEEDS = 6 };

struct graph {
    uint64_t seed;
    kiln_stream *streams[STREAMS];
    kiln_event *last_use[CELLS]; /* recorded again at each use, while earlier waits are pending */
    int64_t *cells, model[CELLS];
    int64_t seen[OPS], expected[OPS];
};

static size_t pick(struct graph *graph, size_t count)
{
    return test_random(&graph->seed) % count;
}

static void queue_op(struct graph *graph, kiln_stream *on, size_t index)
{
    const size_t to = pick(graph, CELLS);
    const size_t from = pick(graph, CELLS);
    const size_t kind = pick(graph, 4);
    int64_t *cell = graph->cells + to;
    kiln_event *const waits[] = {graph->last_use[to], graph->last_use[from]};
    OK(kiln_stream_wait(on, waits, kind == 0 ? 2 : 1));
    if (kind == 0) {
        OK(kiln_copy_on_device(on, cell, graph->cells + from, sizeof *cell));
        OK(kiln_event_record(graph->last_use[from], on));
        graph->model[to] = graph->model[from];
    } else if (graph->model[to] > INT64_MAX / 100) {
        OK(kiln_zero(on, cell, sizeof *cell));
        graph->model[to] = 0;
    } else {
        const int digit = 1 + (int)pick(graph, 9);
        OK(KILN_LAUNCH(on, step_kernel(), kiln_grid_blocks(1 + (int64_t)pick(graph, 40)), NULL,
                       NULL, 0, 0));
        append(on, cell, digit);
        graph->model[to] = graph->model[to] * 10 + digit;
    }
    OK(kiln_copy_to_host(on, &graph->seen[index], cell, sizeof *cell));
    graph->expected[index] = graph->model[to];
    OK(kiln_event_record(graph->last_use[to], on));
}

static void run_graph(uint64_t seed)
{
    struct graph *graph = pinned_zeros(sizeof *graph);
    graph->seed = seed;
    graph->cells = device_zeros(sizeof graph->model);
    for (size_t i = 0; i < STREAMS; i++)
        OK(kiln_stream_create(device, &graph->streams[i]));
    for (size_t i = 0; i < CELLS; i++)
        graph->last_use[i] = new_event();

    /* A held stream lets work pile up behind it, so that the order is not that of queueing. */
    struct gate *gate = hold(graph->streams[0]);
    for (size_t i = 0; i < OPS; i++) {
        kiln_stream **on = &graph->streams[pick(graph, STREAMS)];
        queue_op(graph, *on, i);
        const size_t action = pick(graph, 100);
        if (action < 2) {
            release(gate);
            OK(action ? kiln_stream_sync(*on) : kiln_event_sync(record(*on)));
            ck_assert_int_eq(graph->seen[i], graph->expected[i]);
            gate = hold(*on);
        } else if (action < 5) {
            kiln_stream_destroy(*on);
            OK(kiln_stream_create(device, on));
        }
    }
    for (size_t i = 0; i < STREAMS; i++)
        kiln_stream_destroy(graph->streams[i]);
    release(gate);
    OK(kiln_device_sync(device));
    for (size_t i = 0; i < OPS; i++)
        if (graph->seen[i] != graph->expected[i])
            ck_abort_msg("seed %ju: op %zu saw %jd, not %jd", seed, i, graph->seen[i],
                         graph->expected[i]);
}

TEST(graphs_match_the_serial_model_with_one_worker, EVERYWHERE)
{
    reopen(OPTIONS("threads=1"));
    for (uint64_t seed = 0; seed < SEEDS; seed++)
        run_graph(seed);
}

TEST(graphs_match_the_serial_model_with_many_workers, EVERYWHERE)
{
    reopen(OPTIONS("threads=8"));
    for (uint64_t seed = 100; seed < 100 + SEEDS; seed++)
        run_graph(seed);
}
