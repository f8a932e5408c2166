#include "src/check/sharing.h"

#include "lang/limits.h"
#include "src/check/code.h"
#include "src/check/report.h"

/* The first, and the first by another thread. A stamp whose epoch is 0 is none. */
struct pair {
    struct stamp first, other;
};

struct threads {
    uint64_t bits[BLOCK_MAX_THREADS / 64];
};

/* The latest of some accesses in a loop. */
struct turn {
    unsigned thread;
    int64_t round;
};

struct element {
    int variable;
    int64_t offset;
    struct pair sets, uses;
    struct stamp use_once, handing;
    struct stamp use_unset; /* as the block's, by a thread that has not set it */
    struct threads setters, handers;
    bool is_picked;   /* data may say whose value is handed on */
    bool is_sum;      /* each thread has added its part */
    bool is_repeated; /* a thread has set it in two iterations */
    struct turn last_set, last_use;
};

static void add_thread(struct threads *threads, unsigned thread)
{
    threads->bits[thread / 64] |= (uint64_t)1 << thread % 64;
}

static bool has_thread(const struct threads *threads, unsigned thread)
{
    return threads->bits[thread / 64] >> thread % 64 & 1;
}

/* Returns whether the thread has had a turn in an earlier iteration. */
static bool take_turn(struct turn *last, unsigned thread, int64_t round)
{
    const bool is_again = last->thread == thread && last->round > 0 && round > last->round;
    *last = (struct turn){thread, round};
    return is_again;
}

static void add_to_pair(struct pair *pair, struct stamp stamp)
{
    if (pair->first.epoch == 0)
        pair->first = stamp;
    else if (pair->other.epoch == 0 && stamp.thread != pair->first.thread)
        pair->other = stamp;
}

static struct stamp other_than(const struct pair *pair, unsigned thread)
{
    return pair->first.thread != thread ? pair->first : pair->other;
}

static struct element *obtain(struct sharing *sharing, int variable, int64_t offset)
{
    uint64_t *index = map_put(&sharing->by_place, (uint64_t)variable << 40 ^ (uint64_t)offset);
    if (index && *index)
        return (struct element *)sharing->elements.items + *index - 1;
    struct element *element = index ? list_add(&sharing->elements, sizeof *element) : NULL;
    if (!element)
        return NULL;
    *index = sharing->elements.count;
    *element = (struct element){.variable = variable, .offset = offset};
    return element;
}

/* A value that serves several iterations is taken for the block's, whatever they do with it. */
static void note_use(struct element *element, struct stamp stamp, enum check_sharing what,
                     int64_t round)
{
    const bool is_blocks =
        take_turn(&element->last_use, stamp.thread, round) || what == CHECK_STEERS;
    if (is_blocks || what == CHECK_USED)
        add_to_pair(&element->uses, stamp);
    if (is_blocks && !element->use_unset.epoch && !has_thread(&element->setters, stamp.thread))
        element->use_unset = stamp;
    if (what == CHECK_HANDED || what == CHECK_HANDED_BY_ALL)
        add_thread(&element->handers, stamp.thread);
    if (what == CHECK_HANDED_BY_ALL && !element->handing.epoch)
        element->handing = stamp;
    element->is_picked |= what == CHECK_HANDED;
}

void sharing_note(struct sharing *sharing, struct run *run, enum check_sharing what, int variable,
                  int64_t offset, int64_t round)
{
    struct element *element = obtain(sharing, variable, offset);
    if (!element) {
        run->findings->starved = true;
    } else if (what == CHECK_USED_ONCE) {
        element->use_once = element->use_once.epoch ? element->use_once : run->stamp;
    } else if (what > CHECK_USED_ONCE) {
        note_use(element, run->stamp, what, round);
    } else {
        add_to_pair(&element->sets, run->stamp);
        element->is_sum = what == CHECK_SUMMED;
        element->is_repeated |= take_turn(&element->last_set, run->stamp.thread, round);
        add_thread(&element->setters, run->stamp.thread);
    }
}

static void report(struct run *run, const struct element *element, struct stamp set,
                   struct stamp use, const char *what, const char *cure)
{
    if (set.epoch == 0 || use.epoch == 0)
        return;
    struct hazard *hazard = report_add(run, HAZARD_UNSHARED, (struct side){run->deed, ACT_SET, set},
                                       (struct side){run->deed, ACT_USE, use});
    const struct element_words name = report_element(
        run, hazard, code_variable(run->deed->table, element->variable), element->offset, 1);
    report_words(hazard, cure, "each thread has its own `%s`, and %s", name.text, what);
}

/* Whether any but thread 0 is among those, and not among the others. */
static bool has_more(const struct threads *those, const struct threads *others)
{
    uint64_t more = 0;
    for (size_t i = 0; i < COUNT_OF(those->bits); i++)
        more |= those->bits[i] & ~others->bits[i] & (i == 0 ? ~(uint64_t)1 : UINT64_MAX);
    return more != 0;
}

static void judge(struct run *run, const struct element *element)
{
    const struct pair *sets = &element->sets;
    const bool has_many = sets->other.epoch != 0;
    const char *const share = "declare it KILN_SHARED and add a kiln_barrier(), or use "
                              "kiln_block_broadcast";
    const char *const pool = "take kiln_block_sum, _min or _max of it first, or declare it "
                             "KILN_SHARED and use atomics";
    const bool is_gathered = has_more(&element->handers, &(struct threads){0});
    if (!is_gathered)
        report(run, element, other_than(sets, 0), element->use_once,
               "KILN_ONCE sees only thread 0's", has_many ? pool : share);
    if (!element->is_picked && !element->uses.first.epoch &&
        has_more(&element->setters, &element->handers) && (element->is_sum || element->is_repeated))
        report(run, element, other_than(sets, 0), element->handing,
               is_gathered ? "only some threads' parts are used" : "only thread 0's is used", pool);
    if (!has_many)
        report(run, element, sets->first, other_than(&element->uses, sets->first.thread),
               "only one has set it", share);
    else if (element->is_sum)
        report(run, element, sets->other, element->uses.first,
               "that holds only its own part of the loop", pool);
    else if (element->is_repeated)
        report(run, element, sets->other, element->uses.first, "has set that in several iterations",
               "for a value of the block's, take kiln_block_sum, _min or _max of it first; for one "
               "of each iteration's, use KILN_PRIVATE");
    else
        report(run, element, sets->first, element->use_unset, "only some have set it", pool);
}

void sharing_judge(struct sharing *sharing, struct run *run)
{
    for (size_t i = 0; i < sharing->elements.count; i++)
        judge(run, (const struct element *)sharing->elements.items + i);
    sharing->elements.count = 0;
    map_clear(&sharing->by_place);
}

void sharing_free(struct sharing *sharing)
{
    free(sharing->elements.items);
    map_free(&sharing->by_place);
}
