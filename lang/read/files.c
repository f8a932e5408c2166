#include "lang/read/files.h"

#include "base/error.h"

#include <search.h>
#include <stdlib.h>
#include <sys/stat.h>

/* Makes room for one more pointer. The capacity is the next power of two. */
static bool grow(void *array, size_t count)
{
    if (count & (count - 1))
        return true;
    void *grown = reallocarray(*(void **)array, count ? 2 * count : 1, sizeof(void *));
    if (grown)
        *(void **)array = grown;
    return grown != NULL;
}

static kiln_status add_empty_file(struct snapshot *snapshot, const char *path,
                                  struct source_file **out)
{
    if (snapshot->file_count == SNAPSHOT_MAX_FILES)
        return FAIL(KILN_ERR_INVALID, "%s: past the limit of %d files", path, SNAPSHOT_MAX_FILES);
    *out = grow(&snapshot->files, snapshot->file_count) ? malloc(sizeof **out) : NULL;
    if (!*out)
        return FAIL_NO_MEMORY();
    **out = (struct source_file){.path = strdup(path), .number = snapshot->file_count};
    snapshot->files[snapshot->file_count++] = *out;
    return (*out)->path ? KILN_OK : FAIL_NO_MEMORY();
}

static kiln_status count_bytes(struct snapshot *snapshot, struct source_file *file)
{
    TRY(text_check(&file->text));
    snapshot->bytes += file->text.length;
    if (snapshot->bytes <= SNAPSHOT_MAX_BYTES)
        return KILN_OK;
    return FAIL(KILN_ERR_INVALID, "%s: the source with its headers is past the limit of %zu MiB",
                file->path, SNAPSHOT_MAX_BYTES / MIB);
}

kiln_status snapshot_add_file(struct snapshot *snapshot, const char *path, const char *text)
{
    struct source_file *file = NULL;
    TRY(add_empty_file(snapshot, path, &file));
    text_append(&file->text, text, strnlen(text, SNAPSHOT_MAX_BYTES + 1));
    return count_bytes(snapshot, file);
}

/* Drops a byte-order mark, and blanks between a backslash and its line end. Line ends become LF. */
static void unify_line_ends(struct text *text)
{
    const char *in = text->data + (starts_with(text->data, "\xef\xbb\xbf") ? 3 : 0);
    char *out = text->data;
    while (*in) {
        const char c = *in++;
        if (c == '\r') {
            in += in[0] == '\r' && in[1] == '\n'; /* CRLF that was converted twice */
            in += *in == '\n';
        } else if (c == '\\') {
            const char *after = in + strspn(in, " \t\f\v");
            in = *after == '\n' || *after == '\r' ? after : in;
        }
        *out++ = (char)(c == '\r' ? '\n' : c);
    }
    *out = '\0';
    text->length = (size_t)(out - text->data);
}

/* Joins the lines round a continuation that may cut a token, and gives the newline back where the
 * logical line ends. The others stay, so that an error in a long macro has its own line. */
static void join_cut_tokens(struct text *text)
{
    char *out = strstr(text->data, "\\\n");
    if (!out)
        return;
    size_t owed = 0;
    for (const char *in = out; *in; in++) {
        const bool continues = in[0] == '\\' && in[1] == '\n';
        if (continues && out > text->data && !strchr(" \t\n", out[-1]) &&
            (!strchr(" \t", in[2]) || out[-1] == '\\')) {
            owed++;
            in++;
            continue;
        }
        if (continues)
            *out++ = *in++;
        for (; !continues && *in == '\n' && owed > 0; owed--)
            *out++ = '\n';
        *out++ = *in;
    }
    *out = '\0';
    text->length = (size_t)(out - text->data);
}

kiln_status snapshot_load_file(struct snapshot *snapshot, const char *path, const char *text)
{
    struct source_file *file = NULL;
    struct stat info;
    TRY(add_empty_file(snapshot, path, &file));
    if (text)
        text_append(&file->text, text, strnlen(text, SNAPSHOT_MAX_BYTES + 1));
    else
        TRY(text_read_file(&file->text, path, SNAPSHOT_MAX_BYTES));
    TRY(count_bytes(snapshot, file));
    if (!text && stat(path, &info) == 0) {
        file->device = info.st_dev;
        file->inode = info.st_ino;
    }
    const char *data = file->text.data;
    const bool utf16 = starts_with(data, "\xff\xfe") || starts_with(data, "\xfe\xff");
    if (utf16 || memchr(data, '\0', file->text.length))
        return FAIL(KILN_ERR_INVALID, "%s is %s: save it as UTF-8", path,
                    utf16 ? "UTF-16" : "not text, or is UTF-16");
    unify_line_ends(&file->text);
    join_cut_tokens(&file->text);
    return KILN_OK;
}

static int compare_inclusions(const void *left, const void *right)
{
    const struct inclusion *a = left, *b = right;
    return a->from != b->from ? (a->from->number < b->from->number ? -1 : 1)
                              : strcmp(a->name, b->name);
}

kiln_status snapshot_add_inclusion(struct snapshot *snapshot, const struct source_file *from,
                                   const char *name, const struct source_file *found)
{
    const size_t bytes = strlen(name) + 1;
    struct inclusion *inclusion = grow(&snapshot->inclusions, snapshot->inclusion_count)
                                      ? malloc(sizeof *inclusion + bytes)
                                      : NULL;
    if (!inclusion)
        return FAIL_NO_MEMORY();
    *inclusion = (struct inclusion){from, memcpy(inclusion + 1, name, bytes), found};
    snapshot->inclusions[snapshot->inclusion_count++] = inclusion;
    return tsearch(inclusion, &snapshot->index, compare_inclusions) ? KILN_OK : FAIL_NO_MEMORY();
}

const struct inclusion *snapshot_find(const struct snapshot *snapshot,
                                      const struct source_file *from, const char *name)
{
    const struct inclusion wanted = {from, (char *)name, NULL};
    struct inclusion **node = tfind(&wanted, &snapshot->index, compare_inclusions);
    return node ? *node : NULL;
}

/* Leaves *out null if there is no such file. */
static kiln_status look_in(struct snapshot *snapshot, const char *folder, size_t length,
                           const char *name, const struct source_file **out)
{
    struct text path = {0};
    if (name[0] != '/' && length > 0)
        text_format(&path, "%.*s%s", (int)length, folder, folder[length - 1] == '/' ? "" : "/");
    text_add(&path, name);
    kiln_status status = text_check(&path);
    struct stat info;
    if (status == KILN_OK && stat(path.data, &info) == 0 && !S_ISDIR(info.st_mode)) {
        size_t at = 0;
        while (at < snapshot->file_count && (snapshot->files[at]->device != info.st_dev ||
                                             snapshot->files[at]->inode != info.st_ino))
            at++;
        if (at == snapshot->file_count)
            status = snapshot_load_file(snapshot, path.data, NULL);
        *out = status == KILN_OK ? snapshot->files[at] : NULL;
    }
    text_free(&path);
    return status;
}

kiln_status snapshot_search(struct snapshot *snapshot, const struct source_file *from,
                            const char *name, char *const *folders)
{
    if (snapshot_find(snapshot, from, name))
        return KILN_OK;
    const struct source_file *found = NULL;
    const char *slash = strrchr(from->path, '/');
    if (name[0] == '"' || name[1] == '/')
        TRY(look_in(snapshot, from->path, slash ? (size_t)(slash - from->path) + 1 : 0, name + 1,
                    &found));
    for (; *folders && !found; folders++)
        TRY(look_in(snapshot, *folders, strlen(*folders), name + 1, &found));
    return snapshot_add_inclusion(snapshot, from, name, found);
}

static void keep(void *inclusion)
{
    (void)inclusion;
}

void snapshot_free(struct snapshot *snapshot)
{
    tdestroy(snapshot->index, keep);
    for (size_t i = 0; i < snapshot->inclusion_count; i++)
        free(snapshot->inclusions[i]);
    for (size_t i = 0; i < snapshot->file_count; i++) {
        text_free(&snapshot->files[i]->text);
        free(snapshot->files[i]->path);
        free(snapshot->files[i]);
    }
    free(snapshot->inclusions);
    free(snapshot->files);
    *snapshot = (struct snapshot){0};
}
