#include "src/cpu/team.h"

void runner_enter(struct cpu_stream *stream)
{
    stream->runners++;
    executor_of(stream)->pool.running++;
}

void runner_leave(struct cpu_stream *stream, const struct effort *effort)
{
    stream->runners--;
    executor_of(stream)->pool.running--;
    stream->head->blocks_done += effort->blocks;
    effort_add(&stream->effort, effort);
}

static void post(struct cpu_stream *stream, struct team *team, int index, int share,
                 enum thieving thieving)
{
    struct executor *executor = executor_of(stream);
    struct pool *pool = &executor->pool;
    struct mailbox *mailbox = &executor->mailboxes[index];
    mailbox->deal = stream->deal;
    mailbox->deal.share = (int16_t)share;
    mailbox->deal.thieving = (uint8_t)(share == NO_SHARE ? STEAL_ALL : thieving);
    mailbox->payload = stream->head->payload;
    mailbox_write(mailbox, team->ticket, MAIL_POSTED);
    pool_set_state(pool, &pool->workers[index], WORKER_HELPING);
    pool->workers[index].stream = stream;
    runner_enter(stream);
    team->end = MAX(team->end, index + 1);
}

struct team team_gather(struct cpu_stream *stream, int count, enum thieving thieving)
{
    struct executor *executor = executor_of(stream);
    struct pool *pool = &executor->pool;
    struct team team = {count > 0 ? ++pool->tickets : 0, 0};
    /* Each line is in its worker's cache. Asked for together, they arrive together. */
    for (int i = 0; i < count; i++)
        prefetch_to_write(&executor->mailboxes[i]);
    for (int pass = 0; pass < 2; pass++) {
        const int end = pass == 0 ? MIN(stream->deal.width, pool->size) : executor->pool.size;
        for (int i = 0; i < end && count > 0; i++) {
            if (pool->workers[i].state != WORKER_SPINNING)
                continue;
            const int share = stream_give_share(stream, pool_usual_share(executor, i), pass > 0);
            if (share != NO_SHARE || pass > 0) {
                post(stream, &team, i, share, thieving);
                count--;
            }
        }
    }
    return team;
}

/* It reads on past a member that is not done, so that the misses overlap. */
bool team_is_done(const struct executor *executor, struct team team)
{
    bool done = true;
    for (int i = 0; i < team.end; i++) {
        const uint64_t word = mailbox_read(&executor->mailboxes[i]);
        done &= mail_ticket(word) != team.ticket || mail_state(word) == MAIL_DONE ||
                mail_state(word) == MAIL_WITHDRAWN;
    }
    return done;
}

void team_withdraw(const struct executor *executor, struct team team)
{
    for (int i = 0; i < team.end; i++)
        if (mailbox_read(&executor->mailboxes[i]) == mail_word(team.ticket, MAIL_POSTED))
            mailbox_change(&executor->mailboxes[i], team.ticket, MAIL_POSTED, MAIL_WITHDRAWN);
}

void team_count_answer(struct executor *executor, int index)
{
    struct pool *pool = &executor->pool;
    struct worker *worker = &pool->workers[index];
    if (worker->state != WORKER_HELPING)
        return;
    const enum mail_state state = mail_state(mailbox_read(&executor->mailboxes[index]));
    if (state != MAIL_DONE && state != MAIL_WITHDRAWN)
        return;
    runner_leave(worker->stream,
                 state == MAIL_DONE ? &executor->mailboxes[index].effort : &(struct effort){0});
    pool_set_state(pool, worker, WORKER_SPINNING);
}

void team_count_answers(struct executor *executor)
{
    for (int i = 0; i < executor->pool.size; i++)
        team_count_answer(executor, i);
}

bool team_disband(struct executor *executor, struct team team)
{
    bool all_came = true;
    team_withdraw(executor, team);
    for (int i = 0; i < team.end; i++) {
        struct mailbox *mailbox = &executor->mailboxes[i];
        all_came &= mailbox_read(mailbox) != mail_word(team.ticket, MAIL_WITHDRAWN);
        if (mailbox_read(mailbox) == mail_word(team.ticket, MAIL_ACCEPTED))
            mailbox_change(mailbox, team.ticket, MAIL_ACCEPTED, MAIL_ABANDONED);
        team_count_answer(executor, i);
    }
    return all_came;
}
