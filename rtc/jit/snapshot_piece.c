/* Reads a finished snapshot back as the pieces of its files. */
#include "rtc/jit/snapshot.h"

#include <string.h>

/* The quoted path of a line that is exactly `#line N "path"`, or null. */
static const char *marked_path(const char *line)
{
    if (!starts_with(line, "#line "))
        return NULL;
    const char *path = line + 6 + strspn(line + 6, "0123456789");
    if (strncmp(path, " \"", 2) != 0)
        return NULL;
    const char *end = path + 2;
    while (*end && *end != '"' && *end != '\n')
        end += end[0] == '\\' && end[1] && end[1] != '\n' ? 2 : 1;
    return strncmp(end, "\"\n", 2) == 0 ? path + 1 : NULL;
}

bool snapshot_next_piece(struct snapshot_piece *piece)
{
    const char *line = piece->end;
    if (*line == '\0')
        return false;
    piece->start = line;
    piece->path = marked_path(line);
    piece->text = piece->path ? strchr(line, '\n') + 1 : line;
    bool continued = false;
    for (line = piece->text; *line && (continued || !marked_path(line));) {
        const char *end = strchrnul(line, '\n');
        continued = end > line && end[-1] == '\\';
        line = end + (*end == '\n');
    }
    piece->end = line;
    return true;
}
