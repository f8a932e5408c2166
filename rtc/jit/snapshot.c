#include "rtc/jit/snapshot.h"

#include "base/error.h"
#include "rtc/jit/directives.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <xxhash.h>

/* A file without a guard may include itself, to use its text twice. Each level that is pasted here
 * can double the snapshot, whether or not a compiler will reach it. */
#define MAX_REENTRY 8

/* Each #include looks a file up by its inode, and each #undef by its guard. */
#define BUCKETS 256

/* One branch of an #if. */
struct branch {
    size_t depth, id;
};

struct file {
    struct file *next, *next_by_inode, *next_by_guard;
    char *path;
    dev_t device;
    ino_t inode;
    size_t number;
    struct text text;
    struct directives directives;
    bool has_once;  /* a #pragma once, in any branch */
    bool is_single; /* a second inclusion is certain to be empty */
    int open;       /* how many times it is being pasted now */
    /* Where it was last pasted. While that branch is open, a single file need not be pasted again;
     * without this, headers that include each other would grow exponentially. */
    struct branch pasted_in;
};

struct snapshot {
    struct text *out;
    char *const *folders;
    struct file *files, *by_inode[BUCKETS], *by_guard[BUCKETS];
    size_t file_count, bytes_read, directive_count;
    int include_depth;
    /* The ids of the open branches; 0 is no branch's, and the first is the whole program's. */
    size_t *branches, depth, capacity, last_id;
};

/* A position in a file that is being pasted. */
struct cursor {
    struct file *file;
    size_t copied;
    long line_shift;  /* from the file's own #line */
    const char *name; /* likewise: a literal with its quotes, or null */
};

static kiln_status enter_branch(struct snapshot *snapshot)
{
    if (snapshot->depth == snapshot->capacity) {
        snapshot->capacity = 2 * snapshot->capacity + 16;
        size_t *ids = reallocarray(snapshot->branches, snapshot->capacity, sizeof *ids);
        if (!ids)
            return FAIL_NO_MEMORY();
        snapshot->branches = ids;
    }
    snapshot->branches[snapshot->depth++] = ++snapshot->last_id;
    return KILN_OK;
}

static bool is_open(const struct snapshot *snapshot, struct branch branch)
{
    return branch.depth < snapshot->depth && snapshot->branches[branch.depth] == branch.id;
}

static kiln_status refuse_size(const char *name)
{
    return FAIL(KILN_ERR_INVALID, "%s: the source with its headers is past the limit of %zu MiB",
                name, SNAPSHOT_MAX_BYTES / MIB);
}

static size_t bucket_of(const void *bytes, size_t length)
{
    return XXH3_64bits(bytes, length) % BUCKETS;
}

static void index_file(struct snapshot *snapshot, struct file *file)
{
    struct file **bucket = &snapshot->by_inode[bucket_of(&file->inode, sizeof file->inode)];
    file->next_by_inode = *bucket;
    *bucket = file;
    const char *guard = file->directives.guard;
    if (guard) {
        bucket = &snapshot->by_guard[bucket_of(guard, strlen(guard))];
        file->next_by_guard = *bucket;
        *bucket = file;
    }
}

static kiln_status load(struct snapshot *snapshot, const char *path, const char *source,
                        struct file **out)
{
    if (snapshot->file_count == SNAPSHOT_MAX_FILES)
        return FAIL(KILN_ERR_INVALID, "%s: past the limit of %d files", path, SNAPSHOT_MAX_FILES);
    struct file *file = *out = calloc(1, sizeof *file);
    if (!file)
        return FAIL_NO_MEMORY();
    *file = (struct file){
        .next = snapshot->files, .path = strdup(path), .number = snapshot->file_count++};
    snapshot->files = file;
    if (!file->path)
        return FAIL_NO_MEMORY();
    if (source)
        text_append(&file->text, source, strnlen(source, SNAPSHOT_MAX_BYTES + 1));
    else
        TRY(text_read_file(&file->text, path, SNAPSHOT_MAX_BYTES));
    TRY(text_check(&file->text));
    snapshot->bytes_read += file->text.length;
    if (snapshot->bytes_read > SNAPSHOT_MAX_BYTES)
        return refuse_size(path);
    TRY(directives_normalize(&file->text, path));
    TRY(directives_find(&file->directives, &file->text, path, snapshot->directive_count));
    snapshot->directive_count += file->directives.count;

    file->is_single = file->directives.guard != NULL;
    for (size_t i = 0; i < file->directives.count; i++) {
        const struct directive *directive = &file->directives.items[i];
        file->has_once |= directive->kind == DIRECTIVE_ONCE;
        file->is_single |= directive->kind == DIRECTIVE_ONCE && !directive->conditional;
    }
    struct stat info;
    if (!source && stat(path, &info) == 0) {
        file->device = info.st_dev;
        file->inode = info.st_ino;
    }
    index_file(snapshot, file);
    return KILN_OK;
}

/* Leaves *out null if there is no such file. */
static kiln_status look_in(struct snapshot *snapshot, const char *folder, size_t length,
                           const char *name, struct file **out)
{
    struct text path = {0};
    if (name[0] != '/' && length > 0)
        text_format(&path, "%.*s%s", (int)length, folder, folder[length - 1] == '/' ? "" : "/");
    text_add(&path, name);
    kiln_status status = text_check(&path);
    struct stat info;
    if (status == KILN_OK && stat(path.data, &info) == 0 && !S_ISDIR(info.st_mode)) {
        *out = snapshot->by_inode[bucket_of(&info.st_ino, sizeof info.st_ino)];
        while (*out && ((*out)->device != info.st_dev || (*out)->inode != info.st_ino))
            *out = (*out)->next_by_inode;
        if (!*out)
            status = load(snapshot, path.data, NULL, out);
    }
    text_free(&path);
    return status;
}

static bool is_standard(const char *operand)
{
    static const char *const names[] = {"<float.h",  "<limits.h", "<math.h",  "<stdbool.h",
                                        "<stddef.h", "<stdint.h", "<stdio.h", "<string.h"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (strcmp(operand, names[i]) == 0)
            return true;
    return false;
}

/* Searches as compilers do: beside the including file for "name", then in the given folders. */
static kiln_status resolve(struct snapshot *snapshot, const struct file *from, const char *operand,
                           struct file **out)
{
    const char *name = operand + 1;
    const char *slash = strrchr(from->path, '/');
    *out = NULL;
    if (is_standard(operand))
        return KILN_OK;
    if (operand[0] == '"' || name[0] == '/')
        TRY(look_in(snapshot, from->path, slash ? (size_t)(slash - from->path) + 1 : 0, name, out));
    for (char *const *folder = snapshot->folders; *folder && !*out; folder++)
        TRY(look_in(snapshot, *folder, strlen(*folder), name, out));
    return KILN_OK;
}

static void mark_line(struct snapshot *snapshot, const struct cursor *cursor, long line)
{
    text_format(snapshot->out, "#line %ld ", line + cursor->line_shift);
    if (cursor->name)
        text_add(snapshot->out, cursor->name);
    else
        text_add_literal(snapshot->out, cursor->file->path, strlen(cursor->file->path));
    text_add(snapshot->out, "\n");
}

static void copy_up_to(struct snapshot *snapshot, struct cursor *cursor, size_t end)
{
    text_append(snapshot->out, cursor->file->text.data + cursor->copied, end - cursor->copied);
    cursor->copied = end;
}

/* Stands for a file that was pasted before. Only a guard that something else defined can have kept
 * a compiler from reading it there; that must not pass in silence. */
static void skip(struct snapshot *snapshot, const struct cursor *from, long line,
                 const struct file *file)
{
    if (file->open > 0)
        return;
    if (file->directives.guard)
        text_format(snapshot->out, "#ifndef %s\n", file->directives.guard);
    else
        text_format(snapshot->out, "#ifndef KILN_ONCE_%zu_\n", file->number);
    mark_line(snapshot, from, line);
    text_add(snapshot->out, "#error this header was first included by one whose include guard was "
                            "already defined: give each header a guard of its own\n#endif\n");
}

static kiln_status paste(struct snapshot *snapshot, struct file *file);

static kiln_status include(struct snapshot *snapshot, const struct cursor *from,
                           const struct directive *directive)
{
    struct file *file = NULL;
    if (strcmp(directive->operand + 1, "kiln/kernel.h") == 0)
        return KILN_OK; /* every unit starts with it */
    TRY(resolve(snapshot, from->file, directive->operand, &file));
    if (!file) /* as <...>, so that a compiler does not look in its own working folder */
        text_format(snapshot->out, "#include <%s>\n", directive->operand + 1);
    else if (file->is_single && is_open(snapshot, file->pasted_in))
        skip(snapshot, from, directive->line, file);
    else if (file->open == MAX_REENTRY || snapshot->include_depth == SNAPSHOT_MAX_DEPTH)
        text_format(snapshot->out,
                    "#error includes are nested past the limit of %d, or %d of one file\n",
                    SNAPSHOT_MAX_DEPTH, MAX_REENTRY);
    else
        return paste(snapshot, file);
    return KILN_OK;
}

/* A header whose guard is undone will be read again. */
static void note_undef(struct snapshot *snapshot, const char *macro)
{
    struct file *file = snapshot->by_guard[bucket_of(macro, strlen(macro))];
    for (; file; file = file->next_by_guard)
        if (strcmp(file->directives.guard, macro) == 0)
            file->pasted_in.id = 0;
}

static void note_line(struct cursor *cursor, const struct directive *directive)
{
    char *rest = NULL;
    const long line = strtol(directive->operand, &rest, 10);
    if (line > 0 && line <= INT32_MAX && !directive->conditional) {
        cursor->line_shift = line - directive->next_line;
        cursor->name = strchr(rest, '"') ? strchr(rest, '"') : cursor->name;
    }
}

static kiln_status follow(struct snapshot *snapshot, struct cursor *cursor,
                          const struct directive *directive)
{
    const enum directive_kind kind = directive->kind;
    const bool replaced =
        kind == DIRECTIVE_INCLUDE || kind == DIRECTIVE_ONCE || kind == DIRECTIVE_REFUSED;
    copy_up_to(snapshot, cursor, replaced ? directive->start : directive->end);
    cursor->copied = directive->end;

    if (directive->conditional && (kind == DIRECTIVE_ELSE || kind == DIRECTIVE_ENDIF))
        snapshot->depth--;
    if (directive->conditional && (kind == DIRECTIVE_ELSE || kind == DIRECTIVE_IF))
        TRY(enter_branch(snapshot));
    if (kind == DIRECTIVE_INCLUDE)
        TRY(include(snapshot, cursor, directive));
    else if (kind == DIRECTIVE_ONCE)
        text_format(snapshot->out, "#define KILN_ONCE_%zu_\n", cursor->file->number);
    else if (kind == DIRECTIVE_REFUSED)
        text_format(snapshot->out, "#error %s\n", directive->operand);
    else if (kind == DIRECTIVE_UNDEF)
        note_undef(snapshot, directive->operand);
    else if (kind == DIRECTIVE_LINE)
        note_line(cursor, directive);

    /* A compiler counts the pasted lines of a branch that it skips, but heeds no #line in it. */
    if (replaced || kind == DIRECTIVE_ELSE || kind == DIRECTIVE_ENDIF)
        mark_line(snapshot, cursor, directive->next_line);
    return KILN_OK;
}

static kiln_status paste(struct snapshot *snapshot, struct file *file)
{
    struct cursor cursor = {.file = file};
    file->pasted_in = (struct branch){snapshot->depth - 1, snapshot->branches[snapshot->depth - 1]};
    file->open++;
    snapshot->include_depth++;
    if (file->has_once)
        text_format(snapshot->out, "#ifndef KILN_ONCE_%zu_\n", file->number);
    mark_line(snapshot, &cursor, 1);
    for (size_t i = 0; i <= file->directives.count; i++) {
        if (i < file->directives.count)
            TRY(follow(snapshot, &cursor, &file->directives.items[i]));
        else
            copy_up_to(snapshot, &cursor, file->text.length);
        TRY(text_check(snapshot->out));
        if (snapshot->out->length > SNAPSHOT_MAX_BYTES)
            return refuse_size(file->path);
    }
    if (file->has_once)
        text_add(snapshot->out, "#endif\n");
    snapshot->include_depth--;
    file->open--;
    return text_check(snapshot->out);
}

kiln_status snapshot_take(struct text *out, const char *name, const char *source,
                          char *const *folders)
{
    *out = (struct text){0};
    struct snapshot snapshot = {.out = out, .folders = folders};
    struct file *top = NULL;
    kiln_status status = enter_branch(&snapshot);
    if (status == KILN_OK)
        status = load(&snapshot, name, source, &top);
    if (status == KILN_OK)
        status = paste(&snapshot, top);

    while (snapshot.files) {
        struct file *file = snapshot.files;
        snapshot.files = file->next;
        directives_free(&file->directives);
        text_free(&file->text);
        free(file->path);
        free(file);
    }
    free(snapshot.branches);
    if (status != KILN_OK)
        text_free(out);
    return status;
}
