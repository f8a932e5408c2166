/* Host memory that belongs to a copy, from the call that queues it to the sync that covers it.
 *
 * While a loan is *armed*, a destination holds POISON and a source's hash is known. So a host that
 * reads too early sees rubbish, and one that writes is found out, whenever the copy runs. The
 * checker's lock guards all of this. */
#ifndef KILN_CHECK_LOANS_H
#define KILN_CHECK_LOANS_H

#include "src/check/extent.h"
#include "src/check/findings.h"
#include "src/check/order.h"

#define MAX_LOANS 1024 /* further copies are not watched, which bounds the time that each takes */

struct loan {
    struct extent extent;
    bool is_destination, is_armed;
    bool is_lost; /* the host has changed or freed the destination */
    size_t slot;
    uint64_t serial, stream; /* the copy's, and its stream's number */
    struct key hash;         /* of an armed source */
    void *kept;              /* what an armed destination really holds */
};

struct loans {
    struct loan items[MAX_LOANS];
    size_t count;
    struct extent in_use; /* holds all the host memory that the running op has touched */
};

/* Each adds what it finds the host to have done to `findings`. None arms what is in use. */
void loans_add(struct loans *loans, struct loan loan, struct findings *findings);
void loans_arm(struct loans *loans, struct findings *findings);

/* Disarms those that meet a range, before an op touches it. It is then in use. False if
 * one is lost, so that the range may now hold something else, such as malloc's own lists. */
bool loans_lift(struct loans *loans, struct extent extent, struct findings *findings);

/* Ends those whose copies the host knows to be done, or all if `known` is null. */
void loans_end(struct loans *loans, const struct order *known, struct findings *findings);

#endif
