#include "tools/kiln/tune/search.h"

#include "base/clock.h"
#include "base/common.h"

#include <math.h>
#include <xxhash.h>

#define MAX_WALK 0x1p62
#define GOLDEN_CUT 0.6180339887498949
#define LONGEST_LOOK (100 * MILLISECOND)
#define MAX_MUTATIONS 64 /* that may all be known or forbidden, before the walk takes over */
#define FIRST_SAMPLE 16  /* how many settings are tried before the best are trusted */

static uint64_t common_factor(uint64_t a, uint64_t b)
{
    return b == 0 ? a : common_factor(b, a % b);
}

struct search search_begin(struct trials *trials)
{
    const struct space *space = trials->space;
    struct search search = {.trials = trials, .size = space_size(space) < MAX_WALK};
    for (size_t i = 0; i < space->axis_count; i++)
        search.size *= space->axes[i].count;
    search.stride = (uint64_t)((double)search.size * GOLDEN_CUT);
    while (search.size > 0 && common_factor(search.size, search.stride) != 1)
        search.stride++;
    return search;
}

/* Below `bound`. The same search makes the same draws. */
static uint32_t draw(struct search *search, uint64_t bound)
{
    return (uint32_t)(XXH64("", 0, search->draws++) % MAX(bound, 1));
}

static struct setting walk_on(struct search *search)
{
    const struct space *space = search->trials->space;
    struct setting setting = {0};
    uint64_t rest = search->place;
    for (size_t i = 0; i < space->axis_count; i++) {
        const uint32_t count = space->axes[i].count;
        setting.at[i] = search->size > 0 ? (uint32_t)(rest % count) : draw(search, count);
        rest /= count;
    }
    search->steps++;
    search->place = search->size > 0 ? (search->place + search->stride) % search->size : 0;
    return setting;
}

/* Steps of each order of magnitude are as likely, so that long lists are both crossed and combed.
 */
static uint32_t move(struct search *search, uint32_t index, uint32_t count)
{
    const int64_t step = (int64_t)pow(count, draw(search, 1024) / 1024.0);
    const int64_t moved = draw(search, 2) ? index + step : index - step;
    return (uint32_t)MAX(0, MIN(moved, (int64_t)count - 1));
}

/* Each of the ranked is half as likely as the one before. */
static const struct setting *draw_parent(struct search *search, size_t ranked)
{
    size_t rank = 0;
    while (rank + 1 < ranked && draw(search, 2))
        rank++;
    return &search->trials->items[rank]->setting;
}

/* One axis or more of a good setting moves, or takes another good setting's value. */
static struct setting mutate(struct search *search, size_t ranked)
{
    const struct space *space = search->trials->space;
    struct setting setting = *draw_parent(search, ranked);
    do {
        const size_t i = draw(search, space->axis_count);
        setting.at[i] = draw(search, 4) ? move(search, setting.at[i], space->axes[i].count)
                                        : draw_parent(search, MIN(ranked, 64))->at[i];
    } while (draw(search, 3) == 0);
    for (size_t i = 0; i < space->axis_count; i++)
        if (setting.at[i] == space->axes[i].count)
            setting.at[i] = draw(search, space->axes[i].count);
    return setting;
}

static kiln_status offer(struct search *search, struct setting setting, struct trial **out)
{
    return setting_is_allowed(search->trials->space, &setting)
               ? trials_add(search->trials, &setting, out)
               : KILN_OK;
}

kiln_status search_propose(struct search *search, struct trial **out, size_t wanted, size_t *count)
{
    const size_t ranked = trials_rank(search->trials);
    const bool trusts = ranked > 0 && search->trials->count >= FIRST_SAMPLE;
    const int64_t end = clock_now() + LONGEST_LOOK;
    for (*count = 0; *count < wanted; ++*count) {
        struct trial **next = &out[*count];
        *next = NULL;
        const int mutations = trusts && draw(search, 4) ? MAX_MUTATIONS : 0;
        for (int i = 0; i < mutations && !*next; i++)
            TRY(offer(search, mutate(search, ranked), next));
        while (!*next) {
            if (search_is_exhausted(search) || clock_now() > end)
                return KILN_OK;
            TRY(offer(search, walk_on(search), next));
        }
    }
    return KILN_OK;
}
