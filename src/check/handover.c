#include "src/check/handover.h"

#include "base/common.h"

#define ADDRESSES_OF_FENCE 4
#define MOST_SEARCHED 4096
#define MOST_RECORDS 131072

struct publication {
    struct fence fence;
    uint32_t block, thread;
    size_t count;
    struct channel channels[ADDRESSES_OF_FENCE];
    uint64_t everywhere; /* the time from which it counts as made at any address, or 0 */
};

/* ---- Knowledge ---- */

static void learn(struct knowledge *knowledge, struct channel channel)
{
    struct channel *oldest = knowledge->channels;
    if (channel.time <= knowledge->everywhere)
        return;
    for (struct channel *own = oldest; own < knowledge->channels + knowledge->count; own++) {
        if (own->key == channel.key) {
            own->time = MAX(own->time, channel.time);
            return;
        }
        oldest = own->time < oldest->time ? own : oldest;
    }
    if (knowledge->count < KNOWN_ADDRESSES) {
        knowledge->channels[knowledge->count++] = channel;
        return;
    }
    knowledge->everywhere = MAX(knowledge->everywhere, MIN(oldest->time, channel.time));
    *oldest = oldest->time < channel.time ? channel : *oldest;
}

static void learn_all(struct knowledge *knowledge, const struct knowledge *other)
{
    knowledge->everywhere = MAX(knowledge->everywhere, other->everywhere);
    for (size_t i = 0; i < other->count; i++)
        learn(knowledge, other->channels[i]);
}

bool view_knows(const struct view *view, uint64_t key, uint64_t time)
{
    const struct knowledge *knowledge = &view->knowledge;
    for (size_t i = 0; i < knowledge->count; i++)
        if (knowledge->channels[i].key == key && knowledge->channels[i].time >= time)
            return true;
    return time <= knowledge->everywhere;
}

/* ---- Meetings ---- */

static void join_lanes(struct view *const *views, size_t count, uint32_t lanes, uint64_t epoch)
{
    uint64_t joined[WARP_LANES];
    for (int lane = 0; lane < WARP_LANES; lane++) {
        joined[lane] = lanes >> lane & 1 ? epoch : 0;
        for (size_t i = 0; i < count && joined[lane] != epoch; i++)
            joined[lane] = MAX(joined[lane], views[i]->lanes[lane]);
    }
    for (size_t i = 0; i < count; i++) {
        memcpy(views[i]->lanes, joined, sizeof joined);
        views[i]->met = epoch;
    }
}

/* It is usual that all threads write and pass a fence, and that one publishes once they have met.
 */
void views_join(struct view *const *views, size_t count, uint32_t lanes, uint64_t epoch)
{
    struct knowledge all = {0};
    struct fence fence = {0};
    if (lanes)
        join_lanes(views, count, lanes, epoch);
    for (size_t i = 0; i < count; i++) {
        const struct fence *own = &views[i]->fence;
        learn_all(&all, &views[i]->knowledge);
        if (own->thread <= (lanes ? own->warp : own->block))
            continue;
        fence.thread = fence.warp = epoch;
        fence.block = lanes ? MAX(fence.block, own->block) : epoch;
        fence.is_for_grid |= own->is_for_grid;
    }
    for (size_t i = 0; i < count && (all.count > 0 || all.everywhere > 0); i++)
        views[i]->knowledge = all;
    for (size_t i = 0; i < count && fence.thread; i++)
        views[i]->fence = fence;
}

/* ---- Atomics ---- */

static struct knowledge *published_at(const struct handovers *handovers, uint64_t index)
{
    return (struct knowledge *)handovers->published.items + index - 1;
}

void handovers_acquire(const struct handovers *handovers, struct view *view, uint64_t key)
{
    const uint64_t index = map_get(&handovers->addresses, key);
    view->knowledge.everywhere = MAX(view->knowledge.everywhere, handovers->everywhere);
    if (index)
        learn_all(&view->knowledge, published_at(handovers, index));
}

static void drop_older_half(struct handovers *handovers)
{
    struct publication *all = handovers->records.items;
    const size_t half = handovers->records.count / 2;
    handovers->horizon = all[half - 1].channels[0].time;
    handovers->dropped += half;
    handovers->records.count -= half;
    memmove(all, all + half, handovers->records.count * sizeof *all);
}

static struct publication *publication_of(struct handovers *handovers, struct fence *fence,
                                          struct stamp now)
{
    if (fence->record > handovers->dropped)
        return (struct publication *)handovers->records.items +
               (fence->record - handovers->dropped - 1);
    if (handovers->records.count == MOST_RECORDS)
        drop_older_half(handovers);
    struct publication *made = list_add(&handovers->records, sizeof *made);
    if (!made)
        return NULL;
    fence->record = handovers->dropped + handovers->records.count;
    *made = (struct publication){.fence = *fence, .block = now.block, .thread = now.thread};
    return made;
}

bool handovers_publish(struct handovers *handovers, struct view *view, uint64_t key,
                       struct stamp now)
{
    const struct channel channel = {key, now.epoch};
    struct publication *publication = publication_of(handovers, &view->fence, now);
    if (!publication)
        return false;
    size_t at = 0;
    while (at < publication->count && publication->channels[at].key != key)
        at++;
    if (at == ADDRESSES_OF_FENCE) {
        publication->everywhere = publication->everywhere ? publication->everywhere : now.epoch;
        view->knowledge.everywhere = handovers->everywhere = now.epoch;
        return true;
    }
    if (at == publication->count)
        publication->channels[publication->count++] = channel;
    uint64_t *index = map_put(&handovers->addresses, key);
    if (!index || (!*index && !list_add(&handovers->published, sizeof(struct knowledge))))
        return false;
    if (!*index)
        *published_at(handovers, *index = handovers->published.count) = (struct knowledge){0};
    learn(&view->knowledge, channel);
    learn_all(published_at(handovers, *index), &view->knowledge);
    return true;
}

/* ---- Asking ---- */

static bool is_known(const struct view *view, const struct publication *publication)
{
    for (size_t i = 0; i < publication->count; i++)
        if (view_knows(view, publication->channels[i].key, publication->channels[i].time))
            return true;
    return publication->everywhere && publication->everywhere <= view->knowledge.everywhere;
}

static uint64_t reach_of(const struct publication *publication, uint32_t thread)
{
    const struct fence *fence = &publication->fence;
    return thread == publication->thread ? fence->thread
           : thread / WARP_LANES == publication->thread / WARP_LANES
               ? MAX(fence->warp, fence->block)
               : fence->block;
}

/* Blocks run one after the other, so those of one block lie together. */
bool handovers_cover(const struct handovers *handovers, const struct view *view, uint32_t block,
                     struct stamp earlier)
{
    const struct publication *all = handovers->records.items;
    if (view->knowledge.count == 0 && view->knowledge.everywhere == 0)
        return false;
    if (earlier.epoch < handovers->horizon)
        return true;
    size_t first = 0;
    for (size_t end = handovers->records.count; first < end;) {
        const size_t middle = (first + end) / 2;
        if (all[middle].channels[0].time > earlier.epoch)
            end = middle;
        else
            first = middle + 1;
    }
    for (size_t i = first; i < handovers->records.count && all[i].block == earlier.block; i++)
        if (i - first == MOST_SEARCHED ||
            (earlier.epoch < reach_of(&all[i], earlier.thread) &&
             (all[i].fence.is_for_grid || block == earlier.block) && is_known(view, &all[i])))
            return true;
    return false;
}

void handovers_free(struct handovers *handovers)
{
    free(handovers->records.items);
    free(handovers->published.items);
    map_free(&handovers->addresses);
}
