/* Descriptors, and reads and writes at an offset. They return false or -1 with errno set. */
#ifndef KILN_BASE_FILE_H
#define KILN_BASE_FILE_H

#include <fcntl.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Takes a new descriptor, or -1, and moves it above 2. In an application that has closed its
 * standard streams, what it prints would otherwise land in Kiln's files. */
int file_keep_clear(int descriptor);

/* `name` shows in /proc. */
int file_create_in_memory(const char *name);

/* Whether a file may grow to `size`. Going past RLIMIT_FSIZE would end the process with SIGXFSZ. */
bool file_may_reach(uint64_t size);

/* All the bytes, or failure. */
bool file_write_at(int descriptor, const void *bytes, size_t length, uint64_t offset);
bool file_read_at(int descriptor, void *bytes, size_t length, uint64_t offset);

/* Locks or unlocks a range for this opening of the file. False if others hold it for longer than
 * `patience`, in nanoseconds. On a file system without locks it does nothing, and is true. */
bool file_lock(int descriptor, struct flock range, int64_t patience);

/* False on a file system without locks. It takes a read lock on the byte at `spare`. */
bool file_has_locks(int descriptor, off_t spare);

/* Makes the folders that lead to `path`, which is changed meanwhile, with the permissions `mode`.
 */
bool file_make_parents(char *path, unsigned mode);

#endif
