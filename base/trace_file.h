/* A trace's file, which any number of devices and processes add to. Between two additions it is a
 * whole JSON array, so a process that is killed leaves one that opens. */
#ifndef KILN_BASE_TRACE_FILE_H
#define KILN_BASE_TRACE_FILE_H

#include "base/log.h"
#include "base/text.h"

/* Empties the file, unless a process that still runs has opened it: this one counts too. The
 * caller closes *out. On a file system without locks, it makes a new file beside that one. */
kiln_status trace_file_open(const char *path, const struct log *log, int *out);

/* `events` has a comma in front of each; it gains the end of the array. False sets errno, and
 * leaves the file as it was. */
bool trace_file_add(int descriptor, struct text *events);

#endif
