/* The radix sort: a pass of kernels-src/calls/sort.c for each byte of a key, from the lowest. The
 * passes write the scratch and the output by turns. */
#include "src/algorithms/call.h"

#include "kernels-src/calls/tiles.h"

extern const kiln_embedded library_sort;

/* A part is long enough to pay for its counts, and short enough that none holds up the others. */
#define LEAST_SERIAL_TILE 16384
#define SERIAL_PARTS_PER_THREAD 4
#define WIDE_PARTS_PER_MULTIPROCESSOR 32
#define MAX_PART_SIZE (1 << 30) /* for counts of 32 bits */

struct sort {
    struct operand keys, values, keys_out, values_out;
    kiln_order order;
    bool has_values;

    kiln_kernel *count, *place, *scatter;
    int32_t threads;
    int64_t tile_size, tiles, part_tiles, parts;
    size_t offset_bytes;
    kiln_arg by_tile, by_part, totals;
};

struct pairs {
    kiln_arg keys, values;
};

static kiln_status check(kiln_stream *stream, struct sort *sort)
{
    sort->keys_out.may_be = &sort->keys;
    sort->values_out.may_be = &sort->values;
    TRY(operands_check(stream, (struct operand *[]){&sort->keys, &sort->keys_out,
                                                    sort->has_values ? &sort->values : NULL,
                                                    &sort->values_out, NULL}));
    TRY(operand_number(&sort->keys, &(const char *){NULL}));
    TRY(operand_same_type(&sort->keys_out, &sort->keys));
    TRY(operand_same_count(&sort->keys_out, &sort->keys));
    if (sort->order != KILN_ASCENDING && sort->order != KILN_DESCENDING)
        return FAIL(KILN_ERR_INVALID, "`order` is neither KILN_ASCENDING nor KILN_DESCENDING");
    if (!sort->has_values)
        return KILN_OK;
    TRY(operand_same_count(&sort->values, &sort->keys));
    TRY(operand_same_type(&sort->values_out, &sort->values));
    return operand_same_count(&sort->values_out, &sort->values);
}

static size_t word_bytes(const struct sort *sort)
{
    return sort->has_values ? span_word_bytes(sort->values.span, sort->values_out.span)
                            : sizeof(uint32_t);
}

static void choose_parts(const kiln_device *device, struct sort *sort)
{
    const kiln_span keys = sort->keys.span;
    const bool is_wide = has_wide_blocks(device);
    const int64_t most = (int64_t)device->engine->threads *
                         (is_wide ? WIDE_PARTS_PER_MULTIPROCESSOR : SERIAL_PARTS_PER_THREAD);
    const int64_t part_size = MIN((keys.count - 1) / most + 1, MAX_PART_SIZE);
    sort->threads = is_wide ? SORT_THREADS : 1;
    sort->tile_size = is_wide ? SORT_TILE(keys.element_bytes, word_bytes(sort))
                              : MAX(part_size, LEAST_SERIAL_TILE);
    sort->tiles = (keys.count - 1) / sort->tile_size + 1;
    sort->part_tiles = (part_size - 1) / sort->tile_size + 1;
    sort->parts = (sort->tiles - 1) / sort->part_tiles + 1;
    sort->offset_bytes = keys.count > UINT32_MAX ? sizeof(uint64_t) : sizeof(uint32_t);
}

static kiln_status find_kernels(kiln_device *device, struct sort *sort)
{
    const kiln_span keys = sort->keys.span;
    struct blueprint blueprint = {.program = &library_sort, .kernel = "place"};
    blueprint_type(&blueprint, "OFFSET", number_name(KILN_TYPE_UNSIGNED, sort->offset_bytes),
                   "uint32_t");
    TRY(stock_kernel(device, &blueprint, &sort->place));
    blueprint.kernel = "count";
    blueprint_type(&blueprint, "KEY", number_name(KILN_TYPE_UNSIGNED, keys.element_bytes),
                   "uint32_t");
    if (keys.kind == KILN_TYPE_REAL)
        blueprint_number(&blueprint, "IS_FLOAT", 1);
    TRY(stock_kernel(device, &blueprint, &sort->count));
    blueprint.kernel = "scatter";
    if (sort->has_values) {
        const size_t word = word_bytes(sort);
        blueprint_type(&blueprint, "WORD", number_name(KILN_TYPE_UNSIGNED, word), "uint32_t");
        blueprint_number(&blueprint, "WORDS", (int64_t)(sort->values.span.element_bytes / word));
    }
    return stock_kernel(device, &blueprint, &sort->scatter);
}

/* The bits to turn over so that keys compare as unsigned integers. */
static uint64_t flip_of(const struct sort *sort)
{
    const kiln_span keys = sort->keys.span;
    const uint64_t ones = UINT64_MAX >> (64 - 8 * keys.element_bytes);
    return (sort->order == KILN_DESCENDING ? ones : 0) ^
           (keys.kind == KILN_TYPE_SIGNED ? ones - ones / 2 : 0);
}

static kiln_status queue_pass(struct call *call, const struct sort *sort, int shift,
                              struct pairs from, struct pairs to)
{
    const int64_t n = sort->keys.span.count;
    const kiln_grid parts = {.blocks = sort->parts, .threads = sort->threads};
    const kiln_grid rows = {.blocks = sort->threads > 1 ? DIGITS : 1, .threads = sort->threads};
    const kiln_grid tiles = {.blocks = sort->tiles, .threads = sort->threads};
    TRY(CALL_LAUNCH(call, sort->count, parts, from.keys, sort->by_tile, sort->by_part, n,
                    sort->tile_size, sort->part_tiles, flip_of(sort), shift));
    TRY(CALL_LAUNCH(call, sort->place, rows, sort->by_part, sort->totals, sort->parts));
    return CALL_LAUNCH(call, sort->scatter, tiles, from.keys, from.values, sort->by_tile,
                       sort->by_part, sort->totals, to.keys, to.values, n, sort->tile_size,
                       sort->part_tiles, flip_of(sort), shift);
}

static kiln_status queue_passes(struct call *call, const struct sort *sort, struct pairs spare)
{
    const struct pairs out = {span_arg(sort->keys_out.span), span_arg(sort->values_out.span)};
    struct pairs from = {span_arg(sort->keys.span), span_arg(sort->values.span)};
    int passes = (int)sort->keys.span.element_bytes;
    /* A byte's second pass finds all digits equal, and only copies. */
    if (passes == 1 && (from.keys.bits == out.keys.bits ||
                        (sort->has_values && from.values.bits == out.values.bits)))
        passes++;
    for (int pass = 0; pass < passes; pass++) {
        const struct pairs to = (passes - pass) % 2 ? out : spare;
        TRY(queue_pass(call, sort, 8 * pass, from, to));
        from = to;
    }
    return KILN_OK;
}

static kiln_status run(kiln_stream *stream, struct sort *sort)
{
    TRY(check(stream, sort));
    if (sort->keys.span.count == 0)
        return KILN_OK;
    choose_parts(stream->device, sort);
    TRY(find_kernels(stream->device, sort));
    const size_t keys = span_bytes(sort->keys.span), values = span_bytes(sort->values.span);
    const size_t totals = DIGITS * sort->offset_bytes, by_part = totals * (size_t)sort->parts;
    const size_t by_tile = DIGITS * sizeof(uint32_t) * (size_t)sort->tiles;
    struct call call;
    TRY(call_begin(&call, stream,
                   totals + by_part + by_tile + scratch_size(keys) + scratch_size(values), NULL));
    sort->totals = call_take(&call, totals);
    sort->by_part = call_take(&call, by_part);
    sort->by_tile = call_take(&call, by_tile);
    struct pairs spare = {.keys = call_take(&call, keys)};
    spare.values = call_take(&call, values);
    return call_end(&call, queue_passes(&call, sort, spare));
}

kiln_status kiln_sort(kiln_stream *stream, kiln_span keys, kiln_span keys_out, kiln_order order)
{
    struct sort sort = {.keys = operand_of("keys", keys, INPUT),
                        .keys_out = operand_of("keys_out", keys_out, OUTPUT),
                        .order = order};
    return call_report(__func__, run(stream, &sort));
}

kiln_status kiln_sort_pairs(kiln_stream *stream, kiln_span keys, kiln_span values,
                            kiln_span keys_out, kiln_span values_out, kiln_order order)
{
    struct sort sort = {.keys = operand_of("keys", keys, INPUT),
                        .values = operand_of("values", values, INPUT),
                        .keys_out = operand_of("keys_out", keys_out, OUTPUT),
                        .values_out = operand_of("values_out", values_out, OUTPUT),
                        .order = order,
                        .has_values = true};
    return call_report(__func__, run(stream, &sort));
}
