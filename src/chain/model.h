/* What a pipeline is made of, and the calls between the files of the chain layer.
 *
 * Declarations are fixed once the first job begins. A job belongs to the caller's thread, except
 * from submit until it is DONE, when it belongs to the thread that runs steps. Only one step runs
 * at a time, so the lanes, constant memory and permanent resources need no lock. */
#ifndef KILN_CHAIN_MODEL_H
#define KILN_CHAIN_MODEL_H

#include "base/common.h"
#include "base/error.h"
#include "base/log.h"
#include "base/string_list.h"
#include "base/text.h"
#include "src/chain/pool.h"
#include "src/chain/words.h"

#define HOST KILN_SIDE_HOST
#define DEVICE KILN_SIDE_DEVICE
#define SIDES 2
#define ON(side) (1u << (side))
#define OTHER(side) ((side) == HOST ? DEVICE : HOST)

#define MAX_DEPTH 16
#define MAX_LANES 16
#define MAX_ARRAYS 64

static inline const char *side_name(kiln_side side)
{
    return side == HOST ? "host" : "device";
}

/* ---- Declarations ---- */

struct kiln_processor {
    char name[NAME_BYTES];
    kiln_pipeline *pipeline;
    char *type, *built_in;
    size_t bytes, count, offset;
    size_t first; /* among a job's instances */
    size_t start; /* in an image: a buffer that holds every instance of every processor */
    size_t row;
};

/* In the order of their options' choices. */
enum kind { KIND_SCRATCH, KIND_INPUT, KIND_OUTPUT, KIND_HOST, KIND_EXTERNAL, KIND_CUSTOM };
enum lifetime { LIFETIME_EVENT, LIFETIME_PERMANENT, LIFETIME_STACK };
#define KINDS "scratch|input|output|host|external|custom"
#define LIFETIMES "event|permanent|stack"

struct kiln_resource {
    char name[NAME_BYTES], group[NAME_BYTES];
    kiln_processor *processor;
    kiln_layout_function layout;
    void *user;
    int kind, lifetime, zero;
    size_t first;              /* among a job's holdings or, if permanent, the pipeline's */
    size_t rows[SIDES];        /* for transfers to each side */
    struct usage usage[SIDES]; /* guarded by that side's pool */
};

struct kiln_chain {
    char name[NAME_BYTES];
    kiln_pipeline *pipeline;
    struct roster steps, tags; /* the tags that are open */
    size_t first;              /* in the pipeline's order */
};

struct use {
    kiln_resource *resource;
    unsigned access;
};

struct step_kernel {
    kiln_kernel *kernel;
    char *name;
    size_t row; /* shared by the step's kernels of one name */
};

struct kiln_step {
    char name[NAME_BYTES];
    kiln_pipeline *pipeline;
    kiln_step_function function;
    void *user;
    kiln_side place;           /* what was asked for */
    kiln_side side;            /* where it runs: on a `host` device there is only the host */
    size_t scope, scope_after; /* tags open during the step, and those of them that outlast it */
    struct roster uses, kernels;
    size_t row;
};

/* ---- Timers ---- */

struct tally {
    uint64_t count, bytes;
    double seconds, cpu_seconds;
};

struct row {
    const char *kind, *name, *member; /* "kernel", a step, a kernel; the last two may be null */
    struct tally tally;
};

#define ROW_TOTAL 0

struct moment {
    int64_t wall, cpu;
};

/* Pairs of events round queued work. The first `pending` are not read yet, the others spare. */
struct laps {
    struct lap *items;
    size_t pending, count;
};

/* A launch or a transfer. */
struct work {
    size_t row, bytes;
    kiln_side side; /* whose stream it is */
    kiln_stream *stream;
};

/* ---- Jobs ---- */

struct array {
    size_t field;         /* of its pointer, in the instance */
    size_t offset, bytes; /* in the resource */
};

/* One instance's share of a resource. */
struct holding {
    kiln_resource *resource;
    size_t index;
    struct array *arrays; /* still known after the holding has ended, to clear their pointers */
    size_t array_count, array_capacity, bytes;
    bool laid_out;
    bool scaled;  /* its layout asked for the scale */
    bool ended;   /* popped or replaced, and only kept for debugging */
    size_t scope; /* tags that were open when it was laid out */
    char *memory[SIDES];
    struct block blocks[SIDES];
    unsigned valid;  /* the sides whose contents are current */
    unsigned source; /* `valid` as the running step found it */
    struct {
        char *memory;
        size_t bytes;
        kiln_side side;
    } attached;
    /* What an attachment outside a step takes up. Only the caller's thread touches this. */
    struct claim {
        uintptr_t start, end;
        kiln_side side;
    } claim;
    /* For a retry: the caller filled it; a step read that; a step changed or ended it. */
    bool given, consumed, written;
};

enum phase { PHASE_FREE, PHASE_OPEN, PHASE_FLYING, PHASE_COLLECTED };

/* STUCK: the result is a timeout, and the work behind it goes on. */
enum progress { PROGRESS_DONE, PROGRESS_STUCK, PROGRESS_QUEUED, PROGRESS_RUNNING };

struct failure {
    struct outcome outcome;
    bool raised;
    int64_t values[4];
};

struct kiln_job {
    kiln_pipeline *pipeline;
    void *user;
    enum phase phase;        /* written only by the caller's thread, while no step can read it */
    uint64_t number, serial; /* in the order of beginning, for the log, and of submission */
    uint32_t events;
    bool counted; /* its events are in the timers' total */
    double lasting_scale, scale;
    size_t first_step, next_step, end_step; /* in the pipeline's order */
    kiln_step *step;                        /* null between steps */
    struct failure failure;

    /* Under the pipeline's lock. */
    enum progress progress;
    bool blocking; /* it failed, and later jobs wait for the caller's decision */

    char **instances;
    char *copies, *submitted; /* images: the host copies, and their values for a retry */
    struct holding *holdings;

    /* The latest transfer to each side outside a step, unless it has been waited for. */
    kiln_event *moved[SIDES];
    bool moving[SIDES];

    struct tally *tallies; /* by row; added to the pipeline's once the job is collected */
    struct laps laps[SIDES];
};

/* The streams of the running step. The host's calls are synchronous, so it needs only one. */
struct lanes {
    kiln_stream *host, *device[MAX_LANES];
    kiln_event *prepared; /* what lanes other than 0 start behind */
    unsigned busy;        /* a bit for each lane, and above them the host's */
    unsigned joined;      /* lanes that wait for the latest `prepared` */
    int current;
    bool stale;      /* the host has touched resources since the step's were made ready */
    int64_t traffic; /* for the next launch, or negative */
};

struct named_place {
    char step[NAME_BYTES];
    kiln_side place;
};

struct kiln_pipeline {
    kiln_device *devices[SIDES]; /* the host's is opened for the first step there */
    bool unified;                /* the device is `host`, and serves both sides */
    struct string_list device_options;
    int depth, keep_all, timed, debug;
    kiln_side place;
    struct roster places;
    struct log log;
    double scale;

    struct roster processors, resources, chains;
    bool sealed;
    kiln_step **order; /* chain by chain */
    size_t step_count, instance_count, image_bytes, holding_count, permanent_count;
    struct holding *permanent;

    struct pool pools[SIDES];
    kiln_stream *movers[SIDES]; /* for transfers to each side outside a step */
    char *poison;
    struct lanes lanes;
    char *view, *constant[SIDES]; /* images: what the step is to see, and what each side holds */

    kiln_job jobs[MAX_DEPTH];
    uint64_t jobs_begun, jobs_submitted;
    pthread_mutex_t lock;
    pthread_cond_t queued, finished;
    pthread_t thread;
    bool threaded, closing;

    struct roster rows;
    struct moment busy_since;
    struct text report;
};

enum { DEBUG_LOG = 1, DEBUG_SYNC, DEBUG_POISON };
#define POISON_BYTE 0xff
#define POISON_BYTES (256 * KIB)

/* pipeline.c */
kiln_status pipeline_open_side(kiln_pipeline *pipeline, kiln_side side);

/* Refuses a call from one of the pipeline's own steps, or from a forked child. */
kiln_status pipeline_check(const kiln_pipeline *pipeline, const char *call);

/* declare.c */
kiln_step *step_find(const kiln_pipeline *pipeline, const char *name);
unsigned step_access(const kiln_step *step, const kiln_resource *resource);
kiln_status access_check(kiln_access access);
void declarations_free(kiln_pipeline *pipeline);

/* seal.c: fixes the declarations, and makes all that jobs need. */
kiln_status pipeline_seal(kiln_pipeline *pipeline);
void pipeline_unseal(kiln_pipeline *pipeline);

/* layout.c. Without a job, it is for a permanent resource. */
kiln_status holding_lay_out(kiln_job *job, struct holding *holding);
kiln_status scale_check(double factor);

/* holding.c */
struct holding *holding_of(kiln_job *job, const kiln_resource *resource, size_t index);

/* Lays the holding out if it is not, and gives it memory on `side`. */
kiln_status holding_place(kiln_job *job, struct holding *holding, kiln_side side);

/* Places it for `access`, and zeroes it if that is due. Refuses to read what is not written. */
kiln_status holding_ready(kiln_job *job, struct holding *holding, kiln_side side, unsigned access);

/* Queues a copy of all of it, if only the other side is current. */
kiln_status holding_move(kiln_job *job, struct holding *holding, kiln_side to);
void holding_mark_written(const kiln_job *job, struct holding *holding, kiln_side side);
kiln_status holding_copy(kiln_job *job, struct holding *holding, kiln_side to, kiln_stream *stream,
                         size_t offset, size_t bytes);

/* Sets the holding's pointers in `instance` to the arrays at `memory`, or to null. */
void holding_point(const struct holding *holding, char *instance, char *memory);
char *holding_instance(const kiln_job *job, const struct holding *holding);

/* Ends its life, and releases it unless all memory is kept. */
void holding_end(kiln_job *job, struct holding *holding);

/* Returns its memory to the pool, and forgets its layout and contents. */
void holding_release(struct holding *holding);

/* Puts the holding's name in front of this thread's last error. */
kiln_status holding_blame(const struct holding *holding, kiln_status status);

/* transfer.c */

/* The stream for a transfer: lane 0 in a step, else the mover. */
kiln_status transfer_stream(kiln_job *job, kiln_side to, kiln_stream **out);

/* Notes that work was queued on transfer_stream(). */
kiln_status transfer_queued(kiln_job *job, kiln_side to);
kiln_status transfer_in_bulk(kiln_job *job, const kiln_processor *processor, kiln_side to);

/* After the last step: outputs to the host, and external resources to their own side. */
kiln_status transfer_results(kiln_job *job);

/* Waits for all that the job has queued, in a step or outside one. */
kiln_status job_wait(kiln_job *job);

/* lanes.c */
kiln_status lanes_stream(kiln_pipeline *pipeline, kiln_side side, int lane, kiln_stream **out);

/* What is queued on lane 0 so far comes before later work on every lane. */
kiln_status lanes_fork(kiln_pipeline *pipeline);

/* Waits for the busy lanes, and keeps their first error in `failure` unless that holds one. */
void lanes_sync(kiln_pipeline *pipeline, struct failure *failure);
void lanes_destroy(struct lanes *lanes);

/* constant.c */
char *image_instance(char *image, const kiln_processor *processor, size_t index);

/* Copies the host copies into an image. */
void image_save(const kiln_job *job, char *image);

/* Sets every pointer for the running step, and writes what has changed to constant memory. */
kiln_status constant_publish(kiln_job *job);

/* step.c */
extern _Thread_local kiln_job *running_job;
kiln_status step_check(const kiln_job *job, const char *call);

/* The current stream, with the step's resources ready for work on it. */
kiln_status step_stream(kiln_job *job, kiln_stream **out);
void job_run(kiln_job *job);

/* failure.c */

/* Keeps this thread's last error, unless `status` is KILN_OK or a failure is kept already. */
void failure_keep(struct failure *failure, kiln_status status);
kiln_status failure_report(const struct failure *failure);

/* Puts the step's name in front of the message. */
void failure_blame(struct failure *failure, const kiln_step *step);

/* access.c */

/* Refuses an instance that the pipeline does not have. */
kiln_status instance_check(const kiln_pipeline *pipeline, const kiln_processor *processor,
                           size_t index, const char *call);

/* job.c */

/* Refuses a job that is released or, but for its own step, in flight. */
kiln_status job_check(kiln_job *job, const char *call);

/* Sets the pointers of all resources to null in the host copies. */
void job_clear_pointers(kiln_job *job);

/* rewind.c */
kiln_status job_check_rewind(const kiln_job *job);

/* Puts a job that is at rest back to how it was submitted, at its present scale. */
kiln_status job_rewind(kiln_job *job);

/* queue.c */
kiln_status queue_start(kiln_pipeline *pipeline);
void queue_stop(kiln_pipeline *pipeline);

/* Queues the job by its serial or, at depth 1, runs it. */
void queue_submit(kiln_job *job);

/* Lifts the block of every collected job, and waits until this one's result is known. */
void queue_await_result(kiln_job *job);

/* Takes the job out of the queue, or waits until none of its steps' work is left. */
void queue_withdraw(kiln_job *job);
void queue_unblock(kiln_job *job);

/* timer.c */
struct moment moment_now(const kiln_pipeline *pipeline);

/* Adds the time since `*since` to the tally, and moves `*since` on. */
void tally_add_time(struct tally *tally, const kiln_pipeline *pipeline, struct moment *since);

/* These go round the call that queues the work, and count, time and log it. */
kiln_status work_begin(kiln_job *job, const struct work *work);
kiln_status work_end(kiln_job *job, const struct work *work);

/* Reads the laps, whose work must be done. */
void timers_read(kiln_job *job);

/* Empties the job's tallies, into the pipeline's if it is collected. */
void timers_flush(kiln_job *job);
void laps_destroy(struct laps *laps);

#endif
