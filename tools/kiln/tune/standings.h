/* What the times of a race prove. Two contenders are compared round by round with the sign test,
 * which assumes nothing of the noise. */
#ifndef KILN_TOOLS_KILN_TUNE_STANDINGS_H
#define KILN_TOOLS_KILN_TUNE_STANDINGS_H

#include <stdbool.h>
#include <stddef.h>

#define MAX_CONTENDERS 16 /* besides the default */
#define MAX_ROUNDS 40
#define CLOSE 1.25 /* this much slower, a setting may only have been unlucky */
#define FAR 3.0    /* and this much, very unlucky */

struct contender {
    double times[MAX_ROUNDS];
    size_t rounds;
    bool is_default;
    bool is_listed; /* of the default: the axes' lists have it */
    bool is_barred; /* of the default: --where forbids it */
    bool is_out;    /* it has lost or failed, and runs no more */
};

struct standings {
    struct contender all[MAX_CONTENDERS + 1];
    size_t count;
};

struct race_result {
    size_t rounds;   /* that all who are still in have run */
    size_t rivals;   /* that were not shown to be slower than the winner */
    bool is_settled; /* those are all as fast within 1% */
};

/* Counts a round, and puts out those who are now known to be slower than the leader. */
void standings_judge(struct standings *standings, struct race_result *result);

/* Where they cannot be told apart, the default beats the others, so that noise changes nothing. It
 * loses to them if no list has it. At least one contender must be in. */
const struct contender *standings_winner(const struct standings *standings, size_t rounds);

/* The winner's median time, times the median ratio of the two. */
double standings_time(const struct contender *contender, const struct contender *winner,
                      size_t rounds);

/* It sorts them. */
double median_of(double *values, size_t count);

#endif
