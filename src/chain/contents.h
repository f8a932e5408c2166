/* A holding's memory on each side, and which side's contents are current. */
#ifndef KILN_CHAIN_CONTENTS_H
#define KILN_CHAIN_CONTENTS_H

#include "src/chain/holding.h"

/* Lays the holding out if it is not, and gives it memory on `side`. */
kiln_status holding_place(kiln_job *job, struct holding *holding, kiln_side side);

/* Places it for `access`, and zeroes it if that is due. Refuses to read what is not written. */
kiln_status holding_ready(kiln_job *job, struct holding *holding, kiln_side side, unsigned access);

/* Queues a copy of all of it, if only the other side is current. */
kiln_status holding_move(kiln_job *job, struct holding *holding, kiln_side to);

/* Queues a copy of a part. */
kiln_status holding_copy(kiln_job *job, struct holding *holding, kiln_side to, kiln_stream *stream,
                         size_t offset, size_t bytes);

#endif
