#include "cache/folder.h"

#include "base/error.h"
#include "base/file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <unistd.h>

/* An entry is FOLDER_FORMAT/RR/RRRRRRRRRRRRRRRR-KEY.kiln, where R is the start of its request. So
 * the builds of one request are found in one small folder, whatever compiler made them. */
#define HEX "0123456789abcdef"
#define SUFFIX ".kiln"
#define TEMPORARY_SUFFIX ".tmp"
#define STEM_LENGTH (16 + 1 + 32)
#define ROOM_FOR_NAMES 128

static const char *absolute_variable(const char *name)
{
    const char *value = secure_getenv(name);
    return value && *value == '/' ? value : NULL;
}

static kiln_status spell_location(const char *option, bool named, struct text *path)
{
    const char *home = absolute_variable("HOME");
    const char *caches = absolute_variable("XDG_CACHE_HOME");
    const bool in_home = named ? starts_with(option, "~/") : !caches;
    if (in_home && !home)
        return FAIL(KILN_ERR_UNAVAILABLE, "HOME is not set: name a folder with KILN_CACHE_DIR");
    if (!named) {
        text_format(path, caches ? "%s/kiln" : "%s/.cache/kiln", caches ? caches : home);
    } else if (in_home) { /* no shell expands it in an option, or after "cache_dir=" */
        text_format(path, "%s%s", home, option + 1);
    } else if (*option == '/') {
        text_add(path, option);
    } else {
        char *here = getcwd(NULL, 0);
        if (!here)
            return FAIL(KILN_ERR_UNAVAILABLE, "cannot tell where %s is: %m", option);
        text_format(path, "%s/%s", here, option);
        free(here);
    }
    return text_check(path);
}

kiln_status folder_locate(struct folder *folder, const char *option)
{
    *folder = (struct folder){.named = strcmp(option, "auto") != 0};
    if (strcmp(option, "off") == 0)
        return FAIL(KILN_ERR_UNAVAILABLE, "cache_dir is off");
    struct text path = {0};
    TRY(spell_location(option, folder->named, &path));
    if (path.length > PATH_MAX - ROOM_FOR_NAMES) {
        text_free(&path);
        return FAIL(KILN_ERR_UNAVAILABLE, "the cache's path is longer than %d bytes",
                    PATH_MAX - ROOM_FOR_NAMES);
    }
    folder->path = path.data;
    return KILN_OK;
}

void folder_free(struct folder *folder)
{
    free(folder->path);
    folder->path = NULL;
}

bool folder_trusts_file(const struct folder *folder, const struct stat *info)
{
    return folder->named || (info->st_uid == geteuid() && !(info->st_mode & (S_IWGRP | S_IWOTH)));
}

/* Under sudo, HOME may be the caller's, where a folder of root's would lock that user out. */
static kiln_status check_not_a_guest(const struct folder *folder)
{
    struct path path = folder_path_of(folder, "");
    struct stat info = {0};
    for (char *slash; (slash = strrchr(path.text, '/')) && stat(path.text, &info) != 0;)
        *slash = '\0';
    return info.st_uid == 0
               ? KILN_OK
               : FAIL(KILN_ERR_UNAVAILABLE,
                      "%s belongs to another user; name a folder with KILN_CACHE_DIR", path.text);
}

kiln_status folder_check_trust(const struct folder *folder)
{
    const struct path inner = folder_path_of(folder, "");
    const char *const paths[] = {folder->path, inner.text};
    struct stat info;
    for (size_t i = 0; i < 2 && !folder->named && stat(paths[i], &info) == 0; i++)
        if (!folder_trusts_file(folder, &info))
            return FAIL(KILN_ERR_UNAVAILABLE,
                        "%s %s; to share a cache on purpose, name it with KILN_CACHE_DIR", paths[i],
                        info.st_uid != geteuid()
                            ? "belongs to another user"
                            : "can be written by others (chmod go-w mends it)");
    return !folder->named && geteuid() == 0 ? check_not_a_guest(folder) : KILN_OK;
}

struct path folder_path_of(const struct folder *folder, const char *name)
{
    struct path path;
    snprintf(path.text, sizeof path.text, "%s/" FOLDER_FORMAT "/%s", folder->path, name);
    return path;
}

static struct path path_with_suffix(const struct folder *folder, struct entry_id id,
                                    const char *suffix)
{
    const struct key_text request = key_format(id.request);
    char name[ROOM_FOR_NAMES];
    snprintf(name, sizeof name, "%.2s/%.16s-%s%s", request.text, request.text,
             key_format(id.key).text, suffix);
    return folder_path_of(folder, name);
}

struct path folder_path_of_entry(const struct folder *folder, struct entry_id id)
{
    return path_with_suffix(folder, id, SUFFIX);
}

/* True cuts the path off after the link. */
static bool find_link(const struct folder *folder, struct path *path)
{
    char *slash = path->text + strlen(folder->path);
    for (struct stat info; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        if (lstat(path->text, &info) == 0 && S_ISLNK(info.st_mode))
            return true;
    }
    return false;
}

kiln_status folder_check_way(const struct folder *folder, struct path path)
{
    return find_link(folder, &path)
               ? FAIL(KILN_ERR_IO, "%s is a link, which would lead out of the cache", path.text)
               : KILN_OK;
}

int folder_open(const struct folder *folder, struct path path, int flags)
{
    if (find_link(folder, &path)) {
        errno = ELOOP;
        return -1;
    }
    const unsigned mode = folder->named ? 0777 : 0700;
    flags |= O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK;
    int descriptor = open(path.text, flags, mode & 0666);
    /* More than once, since another process may remove an empty subfolder in between. */
    for (int i = 0; i < 3 && descriptor < 0 && errno == ENOENT && flags & O_CREAT; i++)
        if (file_make_parents(path.text, mode))
            descriptor = open(path.text, flags, mode & 0666);
    return file_keep_clear(descriptor);
}

int folder_open_temporary(const struct folder *folder, struct entry_id id, struct path *path)
{
    /* Process ids repeat among the machines that share a folder. */
    char suffix[32];
    uint64_t unique = 0;
    if (getentropy(&unique, sizeof unique) != 0)
        return -1;
    snprintf(suffix, sizeof suffix, ".%016" PRIx64 TEMPORARY_SUFFIX, unique);
    *path = path_with_suffix(folder, id, suffix);
    return folder_open(folder, *path, O_WRONLY | O_CREAT | O_EXCL);
}

static uint64_t read_hex(const char *digits)
{
    char word[17] = "";
    memcpy(word, digits, 16);
    return strtoull(word, NULL, 16);
}

static bool parse_name(const char *name, struct folder_file *file)
{
    if (strspn(name, HEX) != 16 || name[16] != '-' || strspn(name + 17, HEX) != 32)
        return false;
    const char *suffix = name + STEM_LENGTH;
    file->request_high = read_hex(name);
    file->key = (struct key){.high = read_hex(name + 17), .low = read_hex(name + 33)};
    file->temporary = *suffix == '.' && strspn(suffix + 1, HEX) == 16 &&
                      strcmp(suffix + 17, TEMPORARY_SUFFIX) == 0;
    return file->temporary || strcmp(suffix, SUFFIX) == 0;
}

/* Visits the files of one subfolder whose names start with `prefix`, of which it is the start. */
static kiln_status walk_shard(const struct folder *folder, const char *prefix,
                              folder_visitor *visit, void *context)
{
    char name[ROOM_FOR_NAMES];
    snprintf(name, sizeof name, "%.2s", prefix);
    struct path path = folder_path_of(folder, name);
    const int descriptor = folder_open(folder, path, O_RDONLY | O_DIRECTORY);
    if (descriptor < 0 && (errno == ENOENT || errno == ENOTDIR || errno == ELOOP))
        return KILN_OK;
    DIR *shard = descriptor < 0 ? NULL : fdopendir(descriptor);
    if (!shard) {
        error_describe("cannot read %s: %m", path.text);
        if (descriptor >= 0)
            close(descriptor);
        return KILN_ERR_IO;
    }
    kiln_status status = KILN_OK;
    for (const struct dirent *item; status == KILN_OK && (item = readdir(shard));) {
        struct folder_file file = {.path = path.text};
        if (!starts_with(item->d_name, prefix) || !parse_name(item->d_name, &file) ||
            fstatat(descriptor, item->d_name, &file.info, AT_SYMLINK_NOFOLLOW) != 0 ||
            !S_ISREG(file.info.st_mode))
            continue;
        snprintf(name, sizeof name, "%.2s/%.100s", prefix, item->d_name);
        path = folder_path_of(folder, name);
        status = visit(&file, context);
    }
    closedir(shard);
    return status;
}

kiln_status folder_walk(const struct folder *folder, folder_visitor *visit, void *context)
{
    for (int shard = 0; shard < 256; shard++)
        TRY(walk_shard(folder, (const char[]){HEX[shard >> 4], HEX[shard & 15], 0}, visit,
                       context));
    return KILN_OK;
}

kiln_status folder_walk_request(const struct folder *folder, struct key request,
                                folder_visitor *visit, void *context)
{
    struct key_text prefix = key_format(request);
    prefix.text[16] = '\0';
    return walk_shard(folder, prefix.text, visit, context);
}

bool folder_remove(const char *path)
{
    if (unlink(path) != 0 && errno != ENOENT)
        return false;
    struct path shard;
    snprintf(shard.text, sizeof shard.text, "%.*s", (int)(strrchr(path, '/') - path), path);
    rmdir(shard.text);
    return true;
}
