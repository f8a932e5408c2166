#include "bench/suite/prepare.h"

#include "bench/suite/table.h"

#include <math.h>
#include <xxhash.h>

#define GOLDEN_RATIO 2654435761U /* the multiplier of kernels/probe.c */

static const struct {
    enum role role;
    size_t bytes;
} elements[] = {[FLOATS] = {INPUT, 4},
                [DOUBLES] = {INPUT, 8},
                [INTEGERS] = {INPUT, 4},
                [ASCENDING] = {INPUT, 4},
                [INDICES] = {INPUT, 4},
                [BYTES] = {INPUT, 1},
                [KEYS] = {INPUT, 4},
                [HASH_TABLE] = {INPUT, 4},
                [FLOAT_RESULTS] = {FLOAT_OUTPUT, 4},
                [DOUBLE_RESULTS] = {DOUBLE_OUTPUT, 8},
                [INTEGER_RESULTS] = {INTEGER_OUTPUT, 4},
                [BYTE_RESULTS] = {INTEGER_OUTPUT, 1}};

static int size_at(struct size size, int n)
{
    return size.times * n + size.plus;
}

/* Never 0, which marks an empty slot. */
static uint32_t key_number(int number)
{
    return XXH32(&number, sizeof number, 0) | 1;
}

/* `size` is a power of two. */
static void fill_hash_table(uint32_t *slots, uint32_t size, int keys)
{
    for (int number = 0; number < keys; number++) {
        const uint32_t key = key_number(number);
        uint32_t slot = key * GOLDEN_RATIO >> (32 - __builtin_ctz(size));
        while (slots[slot])
            slot = (slot + 1) % size;
        slots[slot] = key;
    }
}

static void fill_randomly(struct problem *problem, const struct suite_buffer *buffer, void *data,
                          int n)
{
    int32_t *integers = data;
    for (int i = 0; i < size_at(buffer->count, n); i++) {
        const double unit = problem_random(problem);
        const double value = buffer->low + (buffer->high - buffer->low) * unit;
        /* clang-format off */
        switch (buffer->content) {
        case FLOATS: ((float *)data)[i] = (float)value; break;
        case DOUBLES: ((double *)data)[i] = value; break;
        case INTEGERS: integers[i] = (int32_t)value; break;
        case ASCENDING: integers[i] = i ? integers[i - 1] + (int32_t)value : 0; break;
        case INDICES: integers[i] = (int32_t)(unit * n); break;
        case BYTES: ((uint8_t *)data)[i] = (uint8_t)(unit * 256); break;
        case KEYS: ((uint32_t *)data)[i] = key_number((int)value); break;
        default: return;
        }
        /* clang-format on */
    }
}

static void add_buffer(struct problem *problem, const struct suite_buffer *buffer, int n)
{
    const int count = size_at(buffer->count, n);
    void *data = problem_add(problem, elements[buffer->content].role, count,
                             elements[buffer->content].bytes);
    if (buffer->content == HASH_TABLE)
        fill_hash_table(data, (uint32_t)count, (int)buffer->high);
    else
        fill_randomly(problem, buffer, data, n);
}

static void add_constants(struct problem *problem, struct suite_constant scalar,
                          struct suite_constant table)
{
    if (scalar.name)
        problem_add_param(problem, kiln_param_int(scalar.name, scalar.value));
    for (int i = 0; i < table.value; i++)
        problem->table[i] = (float)(problem_random(problem) + 0.5) / (float)table.value;
    if (table.name)
        problem_add_param(problem, kiln_param_table(table.name, problem->table,
                                                    (size_t)table.value * sizeof(float)));
}

/* OpenCL's work-groups stand in one row, whatever their shape. */
static void set_blocks(struct problem *problem, int blocks, size_t width)
{
    const size_t height = BLOCK_THREADS / width;
    problem->grid = kiln_grid_blocks(blocks);
    problem->grid.threads = BLOCK_THREADS;
    problem->ranges[0] = (struct range){{(size_t)blocks * width, height}, {width, height}};
}

void suite_prepare(struct problem *problem, double scale)
{
    const struct suite_case *of = (const struct suite_case *)problem->workload;
    const int n = (int)ceil(of->n * scale);
    for (int i = 0; i < MAX_BUFFERS && of->buffers[i].content != NO_BUFFER; i++)
        add_buffer(problem, &of->buffers[i], n);
    for (int i = 0; i < MAX_NUMBERS && size_at(of->numbers[i], n) != 0; i++)
        problem->numbers[problem->number_count++] = size_at(of->numbers[i], n);
    add_constants(problem, of->scalar, of->table);
    if (of->group_width)
        set_blocks(problem, size_at(of->grid, n), (size_t)of->group_width);
    else
        problem->grid = kiln_grid_items(size_at(of->grid, n));
}
