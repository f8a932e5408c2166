#include "src/check/exchange.h"

#include "lang/tree/builtin.h"
#include "src/check/hooks.h"

#include <kiln/detail/cpu_ops.h>
#include <kiln/detail/cpu_threads.h>

/* `op` is an enum kiln_meeting_. */
static void join(struct thread *const *threads, int count, const int *takes_part, int op, int kind)
{
    const size_t bytes = kind >= KILN_KIND_I64_ ? 8 : 4;
    _Alignas(8) char values[8 * BLOCK_MAX_THREADS], result[8];
    for (int i = 0; i < count; i++)
        if (takes_part[i])
            memcpy(values + (size_t)i * bytes, threads[i]->port.bytes, bytes);
    kiln_meet_(op, kind, values, result, takes_part, 1, count);
    for (int i = 0; i < count; i++)
        if (takes_part[i])
            memcpy(threads[i]->port.bytes,
                   op < KILN_MEET_SCAN_ ? result : values + (size_t)i * bytes, bytes);
}

static void vote(struct thread *const *threads, int count, const int *takes_part, int builtin)
{
    uint32_t ayes = 0, present = 0;
    for (int lane = 0; lane < count; lane++) {
        uint32_t holds = 0;
        if (takes_part[lane])
            memcpy(&holds, threads[lane]->port.bytes, sizeof holds);
        ayes |= (uint32_t)(holds != 0) << lane;
        present |= (uint32_t)takes_part[lane] << lane;
    }
    const uint32_t result = builtin == BUILTIN_WARP_ANY   ? ayes != 0
                            : builtin == BUILTIN_WARP_ALL ? ayes == present
                                                          : ayes;
    for (int lane = 0; lane < count; lane++)
        if (takes_part[lane])
            memcpy(threads[lane]->port.bytes, &result, sizeof result);
}

static int source_of(const struct call *call, int own, int count)
{
    const uint32_t given = (uint32_t)call->source;
    uint32_t source = given % WARP_LANES;
    /* clang-format off */
    switch (call->builtin) {
    case BUILTIN_EXCHANGE: return (int)source;
    case BUILTIN_BLOCK_BROADCAST: return given < (uint32_t)count ? (int)given : 0;
    case BUILTIN_WARP_UP: source = (uint32_t)own - given; break;
    case BUILTIN_WARP_DOWN: source = (uint32_t)own + given; break;
    case BUILTIN_WARP_XOR: source = (uint32_t)own ^ given; break;
    default: break;
    }
    /* clang-format on */
    return source < (uint32_t)count ? (int)source : own;
}

/* In the dialect, a thread that has returned gives 0. */
static void take(struct thread *const *threads, int count, const int *takes_part)
{
    int64_t values[BLOCK_MAX_THREADS];
    int32_t doubts[BLOCK_MAX_THREADS];
    for (int i = 0; i < count; i++) {
        values[i] = takes_part[i] ? threads[i]->port.value : 0;
        doubts[i] = takes_part[i] ? threads[i]->port.doubt : 0;
    }
    for (int i = 0; i < count; i++) {
        if (!takes_part[i])
            continue;
        const struct call *call = &threads[i]->call;
        const int source = source_of(call, i, count);
        const bool is_there = source < count && takes_part[source];
        threads[i]->port.value = is_there ? values[source] : 0;
        threads[i]->port.doubt = is_there ? doubts[source]
                                 : call->builtin == BUILTIN_EXCHANGE
                                     ? doubt_of_shuffle(call->site, source)
                                     : 0;
    }
}

void exchange_values(struct thread *const *threads, int count, const int *takes_part,
                     const struct call *call)
{
    const int builtin = call->builtin;
    const bool is_exchange = builtin == BUILTIN_EXCHANGE;
    if (builtin == BUILTIN_BARRIER || (is_exchange && call->source == KILN_EXCHANGE_NOTHING_))
        return;
    if (builtin >= BUILTIN_BLOCK_SUM && builtin <= BUILTIN_BLOCK_SCAN)
        join(threads, count, takes_part, KILN_MEET_SUM_ + builtin - BUILTIN_BLOCK_SUM, call->kind);
    else if (builtin >= BUILTIN_WARP_SUM && builtin <= BUILTIN_WARP_SCAN)
        join(threads, count, takes_part,
             KILN_MEET_WARP_ + KILN_MEET_SUM_ + builtin - BUILTIN_WARP_SUM, call->kind);
    else if (is_exchange ? call->source < 0 : builtin >= BUILTIN_WARP_BALLOT)
        vote(threads, count, takes_part, builtin);
    else
        take(threads, count, takes_part);
}
