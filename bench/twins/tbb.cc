/* A twin's parallel_for, by TBB. */
#include "call.h"

#include <memory>
#include <tbb/global_control.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

static void share(const call *call, int64_t count, range_function *range, int uneven)
{
    const tbb::blocked_range<int64_t> all(0, count);
    const auto body = [=](const tbb::blocked_range<int64_t> &part) {
        range(call, part.begin(), part.end());
    };
    if (uneven)
        tbb::parallel_for(all, body);
    else
        tbb::parallel_for(all, body, tbb::static_partitioner());
}

extern "C" void tbb_parallel_for(const call *call, int64_t count, range_function *range, int uneven)
{
    /* Entering an arena takes time, so the default one serves where it has the right size. */
    static const int usual = tbb::this_task_arena::max_concurrency();
    if (call->threads == usual) {
        share(call, count, range, uneven);
        return;
    }
    static std::unique_ptr<tbb::global_control> limit;
    static std::unique_ptr<tbb::task_arena> arena;
    if (!arena || arena->max_concurrency() != call->threads) {
        limit.reset();
        limit.reset(new tbb::global_control(tbb::global_control::max_allowed_parallelism,
                                            static_cast<size_t>(std::max(usual, call->threads))));
        arena.reset(new tbb::task_arena(call->threads));
    }
    arena->execute([=] { share(call, count, range, uneven); });
}
