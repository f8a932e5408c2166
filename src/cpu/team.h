/* A leader's helpers: taking them on, waiting for them, and counting what they did. */
#ifndef KILN_CPU_TEAM_H
#define KILN_CPU_TEAM_H

#include "src/cpu/pool.h"

struct team {
    uint64_t ticket; /* in its members' mailboxes */
    int end;         /* its members are among the workers below this; 0 if it has none */
};

/* Posts the stream's deal to `count` spinning workers. */
struct team team_gather(struct cpu_stream *stream, int count, enum thieving thieving);

/* Without the lock. Whether every member has answered. */
bool team_is_done(const struct executor *executor, struct team team);

/* Without the lock. Takes the mail back from members that have not accepted it. */
void team_withdraw(const struct executor *executor, struct team team);

/* Counts the members that have answered, and leaves the others to leave the op by themselves.
 * Returns whether all had come. */
bool team_disband(struct executor *executor, struct team team);

/* Counts a worker's effort, if it has answered its leader; and the same for every worker. That
 * never finishes an op, since the leader is still at it. */
void team_count_answer(struct executor *executor, int index);
void team_count_answers(struct executor *executor);

/* Counts a runner in, and out with its effort. */
void runner_enter(struct cpu_stream *stream);
void runner_leave(struct cpu_stream *stream, const struct effort *effort);

#endif
