/* A text file, line by line, with no allocation. It may be UTF-8 or the like, or UTF-16 with a
 * byte-order mark, and its lines may end in LF, CRLF or CR. */
#ifndef KILN_APPS_RECO_LINES_H
#define KILN_APPS_RECO_LINES_H

#include "apps/reco/message.h"

#include <inttypes.h>

enum { MAX_LINE = 65535 };

struct lines {
    const char *name;
    int64_t number; /* of the line in `text`, from 1 */
    size_t length;
    char text[MAX_LINE + 1];

    int descriptor;
    enum { BYTES, UTF16_LITTLE, UTF16_BIG } encoding;
    bool is_regular, after_return;
    size_t next, end;
    unsigned char buffer[65536];
};

#define FAIL_AT(name, line, format, ...) FAIL("%s:%" PRId64 ": " format, name, line, ##__VA_ARGS__)
#define FAIL_HERE(lines, ...) FAIL_AT((lines)->name, (lines)->number, __VA_ARGS__)

/* "-" is standard input. Only a file that `is_regular` can be opened a second time. */
bool lines_open(struct lines *lines, const char *path);
enum reading lines_next(struct lines *lines);
void lines_close(struct lines *lines);

#endif
