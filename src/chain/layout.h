/* Running a layout function: one call gives both a resource's size and where its arrays lie. */
#ifndef KILN_CHAIN_LAYOUT_H
#define KILN_CHAIN_LAYOUT_H

#include "src/chain/holding.h"

/* Without a job, it is for a permanent resource. */
kiln_status holding_lay_out(kiln_job *job, struct holding *holding);

#endif
