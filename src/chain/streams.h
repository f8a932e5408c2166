/* The streams on which steps queue their work. */
#ifndef KILN_CHAIN_STREAMS_H
#define KILN_CHAIN_STREAMS_H

#include "src/chain/failure.h"

#define MAX_STREAMS 16

/* The streams of the running step. The host's calls are synchronous, so it needs only one. */
struct streams {
    kiln_stream *host, *device[MAX_STREAMS];
    kiln_event *prepared; /* what streams other than 0 start behind */
    unsigned busy;        /* a bit for each stream, and above them the host's */
    unsigned joined;      /* streams that wait for the latest `prepared` */
    int current;
    bool stale;      /* the host has touched resources since the step's were made ready */
    int64_t traffic; /* for the next launch, or negative */
};

kiln_status streams_get(kiln_pipeline *pipeline, kiln_side side, int number, kiln_stream **out);

/* What is queued on stream 0 so far comes before later work on every stream. */
kiln_status streams_fork(kiln_pipeline *pipeline);

/* Waits for the busy streams, and keeps their first error in `failure` unless that holds one. */
void streams_sync(kiln_pipeline *pipeline, struct failure *failure);

void streams_destroy(struct streams *streams);

#endif
