#include "src/cpu/estimate.h"

/* A change of width moves data between caches, so the work must change by this much first. */
#define INERTIA 1.4F

#define TINY_TIME (4.0F * MICROSECOND)
#define MEMORY_BLOCK_TIME (10.0F * MICROSECOND)

static int magnitude_of(const struct op *op)
{
    return 64 - __builtin_clzll((uint64_t)op->blocks);
}

static size_t slot_of(const struct op *op)
{
    const uint64_t key = (uintptr_t)op->launch.routine + (uint64_t)magnitude_of(op);
    return (key * UINT64_C(0x9e3779b97f4a7c15) >> 32) % ESTIMATES;
}

static bool is_of(const struct estimate *estimate, const struct op *op)
{
    return estimate->routine == op->launch.routine && estimate->magnitude == magnitude_of(op);
}

struct estimate estimate_find(const struct estimate *table, const struct op *op, int cores)
{
    if (op->kind != OP_LAUNCH)
        return (struct estimate){.width = cores,
                                 .block_time = MEMORY_BLOCK_TIME,
                                 .slowest_block_time = MEMORY_BLOCK_TIME};
    const struct estimate *known = &table[slot_of(op)];
    return is_of(known, op) ? *known : (struct estimate){.width = cores};
}

struct estimate *estimate_if_tiny(struct estimate *table, const struct op *op)
{
    if (op->kind != OP_LAUNCH)
        return NULL;
    struct estimate *known = &table[slot_of(op)];
    return is_of(known, op) && (known->width == 1 || op->blocks == 1) &&
                   known->block_time * (float)op->blocks < TINY_TIME
               ? known
               : NULL;
}

/* Twice the runners must save more time than a handover takes. */
static int width_for(float work, int cores)
{
    int width = 1;
    while (width < cores && work > (float)(2 * width * HANDOVER_TIME))
        width *= 2;
    return MIN(width, cores);
}

void estimate_update(struct estimate *table, const struct op *op, int64_t time,
                     float slowest_block_time, int cores)
{
    if (op->kind != OP_LAUNCH)
        return;
    struct estimate *estimate = &table[slot_of(op)];
    const float measured = (float)MAX(time, 1) / (float)op->blocks;
    if (!is_of(estimate, op))
        *estimate = (struct estimate){.routine = op->launch.routine,
                                      .magnitude = magnitude_of(op),
                                      .width = cores,
                                      .block_time = measured};
    /* Noise only ever adds time, so a rise is believed more slowly than a fall. */
    const float rise = measured - estimate->block_time;
    estimate->block_time += rise > 0 ? rise / 4 : rise;
    estimate->slowest_block_time = slowest_block_time;
    const float work = estimate->block_time * (float)op->blocks;
    const int least = width_for(work / INERTIA, cores), most = width_for(work * INERTIA, cores);
    estimate->width = MAX(least, MIN(estimate->width, most));
}

void estimate_forget(struct estimate *table, const struct op *op)
{
    table[slot_of(op)] = (struct estimate){0};
}
