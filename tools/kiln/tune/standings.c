#include "tools/kiln/tune/standings.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define TIE 0.01
#define CONFIDENCE 2.3         /* standard deviations: a wrong verdict in 1 of 100 */
#define DEFAULT_CONFIDENCE 3.1 /* the default meets the luckiest of many, round after round */
#define DEFAULT_BONUS 1.1      /* it wins up to this far behind, unless it is shown to be slower */
#define FEW_ROUNDS ((size_t)3)

static int compare_doubles(const void *a, const void *b)
{
    const double left = *(const double *)a, right = *(const double *)b;
    return (left > right) - (left < right);
}

double median_of(double *values, size_t count)
{
    qsort(values, count, sizeof *values, compare_doubles);
    return (values[(count - 1) / 2] + values[count / 2]) / 2;
}

/* Of one's time over the other's. The true median lies between `low` and `high`. */
struct ratio {
    double least, low, median, high;
};

static struct ratio ratio_of(const struct contender *one, const struct contender *other,
                             size_t rounds)
{
    double ratios[MAX_ROUNDS] = {0};
    for (size_t i = 0; i < rounds; i++)
        ratios[i] = one->times[i] / other->times[i];
    const double median = median_of(ratios, rounds);
    const double confidence = one->is_default ? DEFAULT_CONFIDENCE : CONFIDENCE;
    const double outliers = ((double)rounds - confidence * sqrt((double)rounds)) / 2;
    if (outliers < 0)
        return (struct ratio){ratios[0], 0, median, INFINITY};
    return (struct ratio){ratios[0], ratios[(size_t)outliers], median,
                          ratios[rounds - 1 - (size_t)outliers]};
}

/* Null if none is in. `left_out` may be null. */
static const struct contender *find_leader(const struct standings *standings, size_t rounds,
                                           const struct contender *left_out)
{
    const struct contender *leader = NULL;
    for (const struct contender *at = standings->all; at < standings->all + standings->count; at++)
        if (!at->is_out && at != left_out &&
            (!leader || leader->is_barred ||
             (!at->is_barred && ratio_of(at, leader, rounds).median < 1)))
            leader = at;
    return leader;
}

/* Whether it was so much slower in every round that a few are enough. */
static bool is_outclassed(const struct contender *contender, struct ratio ratio)
{
    const double margin = contender->is_default && contender->rounds < 2 * FEW_ROUNDS ? FAR : CLOSE;
    return contender->rounds >= FEW_ROUNDS && (ratio.least > margin || contender->is_barred);
}

void standings_judge(struct standings *standings, struct race_result *result)
{
    const struct contender *leader = find_leader(standings, ++result->rounds, NULL);
    result->rivals = 0;
    result->is_settled = true;
    for (size_t i = 0; leader && i < standings->count; i++) {
        struct contender *at = &standings->all[i];
        if (at->is_out || at == leader)
            continue;
        const struct ratio ratio = ratio_of(at, leader, result->rounds);
        at->is_out = ratio.low > 1 + TIE / 2 || is_outclassed(at, ratio);
        result->rivals += !at->is_out;
        result->is_settled &= at->is_out || (ratio.low > 1 - TIE && ratio.high < 1 + TIE);
    }
}

const struct contender *standings_winner(const struct standings *standings, size_t rounds)
{
    const struct contender *usual = NULL;
    for (const struct contender *at = standings->all; at < standings->all + standings->count; at++)
        usual = at->is_default && !at->is_out ? at : usual;
    const struct contender *other = find_leader(standings, rounds, usual);
    if (!usual || !other)
        return usual ? usual : other;
    const struct ratio ratio = ratio_of(usual, other, rounds);
    const bool keeps_up = ratio.least < 1 + TIE && ratio.median < DEFAULT_BONUS;
    const bool is_far_ahead = ratio.median * CLOSE < 1; /* in a race too short to prove it */
    return !usual->is_barred && (usual->is_listed ? keeps_up : is_far_ahead) ? usual : other;
}

double standings_time(const struct contender *contender, const struct contender *winner,
                      size_t rounds)
{
    double times[MAX_ROUNDS];
    const size_t shared = contender->rounds < rounds ? contender->rounds : rounds;
    return median_of(memcpy(times, winner->times, sizeof times), rounds) *
           ratio_of(contender, winner, shared).median;
}
