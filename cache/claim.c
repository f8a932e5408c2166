#include "cache/claim.h"

#include "base/clock.h"
#include "base/file.h"

#include <unistd.h>

#define RANGE_BITS 24              /* room for more renewals than any build lasts */
#define SILENCE_LIMIT (3 * SECOND) /* after which a holder counts as stopped */

static struct flock range_of(const struct claim *claim, int64_t length)
{
    return (struct flock){.l_type = F_WRLCK,
                          .l_start = (off_t)(claim->key.low >> (RANGE_BITS + 2) << RANGE_BITS),
                          .l_len = length};
}

void claim_open(struct claim *claim, const struct folder *folder, struct key key)
{
    *claim = (struct claim){.descriptor = -1, .key = key, .seen = clock_now()};
    if (folder)
        claim->descriptor = folder_open(folder, folder_path_of(folder, "claims"), O_RDWR | O_CREAT);
}

bool claim_try(struct claim *claim)
{
    struct flock range = range_of(claim, 1);
    if (claim->descriptor < 0 || file_lock(claim->descriptor, range, 0)) {
        claim->length = 1;
        return true;
    }
    const int64_t now = clock_now();
    if (fcntl(claim->descriptor, F_OFD_GETLK, &range) == 0 && range.l_len != claim->length) {
        claim->length = range.l_len;
        claim->seen = now;
    } else if (now - claim->seen > SILENCE_LIMIT) {
        /* All waiters derive the same successor, so still only one of them builds. */
        key_add_string(&claim->key, "next");
        claim->seen = now;
    }
    return false;
}

void claim_renew(struct claim *claim)
{
    claim->length = MIN(claim->length + 1, (INT64_C(1) << RANGE_BITS) - 1);
    struct flock range = range_of(claim, claim->length);
    if (claim->descriptor >= 0)
        fcntl(claim->descriptor, F_OFD_SETLK, &range);
}

void claim_close(struct claim *claim)
{
    if (claim->descriptor < 0)
        return;
    /* Closing is not enough if a child that was forked meanwhile shares the descriptor. */
    fcntl(claim->descriptor, F_OFD_SETLK, &(struct flock){.l_type = F_UNLCK});
    close(claim->descriptor);
    claim->descriptor = -1;
}
