/* Where the disk cache is, whether it can be trusted, and which of the files there are Kiln's.
 * It holds no descriptor, so the folder may be deleted at any time. */
#ifndef KILN_CACHE_FOLDER_H
#define KILN_CACHE_FOLDER_H

#include "base/text.h"
#include "cache/entry.h"

#include <limits.h>
#include <sys/stat.h>

#define FOLDER_FORMAT "kiln-v1" /* the subfolder that holds all of this format */

struct folder {
    char *path; /* absolute, without FOLDER_FORMAT; null if there is none */
    bool named; /* on purpose, so that what others put there is trusted too */
};

struct path {
    char text[PATH_MAX];
};

/* `option` is the value of `cache_dir`. It touches no file. KILN_ERR_UNAVAILABLE says why there is
 * no folder: the option is "off", or there is no home. */
kiln_status folder_locate(struct folder *folder, const char *option);
void folder_free(struct folder *folder);

/* Fails, with the reason, if the folder is not named and belongs to another user or others can
 * write to it. One that does not exist yet is fine, unless root would make it in a user's. */
kiln_status folder_check_trust(const struct folder *folder);

/* The same for one file in it, which a swap of folders cannot get past. */
bool folder_trusts_file(const struct folder *folder, const struct stat *info);

struct path folder_path_of(const struct folder *folder, const char *name);
struct path folder_path_of_entry(const struct folder *folder, struct entry_id id);

/* Fails if the way from the folder to a file leads through a link, and so out of the cache. */
kiln_status folder_check_way(const struct folder *folder, struct path path);

/* open(), which follows no link inside the folder and never blocks. With O_CREAT it makes the
 * folders too. */
int folder_open(const struct folder *folder, struct path path, int flags);

/* Creates a file beside where the entry will be, under a name that nobody else has. */
int folder_open_temporary(const struct folder *folder, struct entry_id id, struct path *path);

struct folder_file {
    const char *path;
    struct key key;
    uint64_t request_high; /* all of the request that a file's name holds */
    bool temporary;        /* being written, or left by a writer that was killed */
    struct stat info;      /* the time of modification is that of the last use */
};

/* A visitor may remove the file. Any status but KILN_OK ends the walk, and is its result. */
typedef kiln_status folder_visitor(const struct folder_file *file, void *context);

/* Visits the regular files whose names are an entry's: all, or those that may serve one request. */
kiln_status folder_walk(const struct folder *folder, folder_visitor *visit, void *context);
kiln_status folder_walk_request(const struct folder *folder, struct key request,
                                folder_visitor *visit, void *context);

/* Removes a file that a walk found, and its subfolder if that is then empty. False sets errno. */
bool folder_remove(const char *path);

#endif
