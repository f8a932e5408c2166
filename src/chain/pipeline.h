/* A pipeline. Only one step runs at a time, so the streams, constant memory and permanent resources
 * need no lock. */
#ifndef KILN_CHAIN_PIPELINE_H
#define KILN_CHAIN_PIPELINE_H

#include "base/common.h"
#include "base/log.h"
#include "base/string_list.h"
#include "base/text.h"
#include "src/chain/job.h"
#include "src/chain/streams.h"

#define MAX_DEPTH 16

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
    char *poison, *audited_piece;
    struct streams streams;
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

#endif
