/* Lets one of the processes that share a disk cache build an entry while the others wait.
 *
 * A claim is a lock on a range of one empty file, so it ends with its process and leaves nothing
 * behind. Its holder keeps lengthening the range. Waiters can see that, and so tell a long build
 * from a stopped process. Where there are no locks, every process builds for itself. */
#ifndef KILN_CACHE_CLAIM_H
#define KILN_CACHE_CLAIM_H

#include "cache/folder.h"

struct claim {
    int descriptor; /* -1 where claims cannot be made */
    struct key key; /* changed to pass over a holder that has stopped */
    int64_t length; /* of the range: this claim's, or what was last seen of the holder's */
    int64_t seen;   /* when that last changed */
};

/* `folder` may be null, for a claim that always succeeds. */
void claim_open(struct claim *claim, const struct folder *folder, struct key key);

/* Never blocks. True once the caller should build. */
bool claim_try(struct claim *claim);

/* The holder calls this several times a second. */
void claim_renew(struct claim *claim);
void claim_close(struct claim *claim);

#endif
