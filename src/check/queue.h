/* The queue of ops, and what passes along streams and events: order, and findings. These need the
 * checker's lock. */
#ifndef KILN_CHECK_QUEUE_H
#define KILN_CHECK_QUEUE_H

#include "src/check/checker.h"

kiln_status checker_add_stream(struct checker *checker, struct check_stream **out);
void checker_release_stream(struct checker *checker, struct check_stream *stream);

/* Gives an op, whose kind and stream are set, its place. It is freed on failure. */
kiln_status checker_push(struct checker *checker, struct op *op);

/* Removes an op, which has run and found `findings`. */
void checker_pop(struct checker *checker, struct op *op, struct findings *findings);

/* The op whose turn comes next, or null. */
struct op *checker_next(const struct checker *checker);

/* Whether the ops of a slot, or of ALL_SLOTS, have ended up to `serial`. */
bool checker_has_done(const struct checker *checker, size_t slot, uint64_t serial);

#endif
