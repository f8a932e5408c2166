#include "lang/read/snapshot.h"

#include "lang/diagnostic.h"
#include "lang/read/headers.h"
#include "lang/read/preprocessor.h"

#define MAX_PASTED_BYTES (4 * SNAPSHOT_MAX_BYTES)

/* A file with no guard may include itself, to use its text twice. Each level that is pasted can
 * double the text, whether or not a compiler will reach it. */
#define MAX_REENTRY 8

static struct lexer lexer_for(struct job *job, const struct source_file *file)
{
    return lexer_start(job, NEW(job, struct origin, .file = file, .path = file->path));
}

/* Finds the next directive that has a name, in any branch. Returns its `#`, or null at the end. */
static const char *next_directive(struct lexer *lexer, token_list *line, size_t *tokens_passed)
{
    struct token token;
    for (lexer_next(lexer, &token); token.kind != TOKEN_END; lexer_next(lexer, &token)) {
        if (token.kind == '#' && token.starts_line) {
            lexer_rest_of_line(lexer, line);
            if (line->count > 0 && line->items->name)
                return token.text;
        }
        ++*tokens_passed;
    }
    return NULL;
}

/* ---- Taking one ---- */

struct taking {
    struct snapshot *snapshot;
    char *const *folders, *const *defines;
    size_t scanned;    /* how many files have been */
    bool needs_macros; /* some header's name comes from one */
    bool is_cuda;
    enum tier tier;
};

static void note_header(struct job *job, struct taking *taking, const struct source_file *from,
                        const struct token *tokens, size_t count)
{
    const char *name = tokens_header_name(job, tokens, count, &(size_t){0});
    taking->needs_macros |= !name;
    if (name && !headers_is_fixed(name, job->is_cuda))
        job_try(job, snapshot_search(taking->snapshot, from, name, taking->folders));
}

static void scan(struct job *job, void *context)
{
    struct taking *taking = context;
    token_list line = {0};
    job->is_cuda = taking->is_cuda;
    for (; taking->scanned < taking->snapshot->file_count; taking->scanned++) {
        const struct source_file *file = taking->snapshot->files[taking->scanned];
        struct lexer lexer = lexer_for(job, file);
        while (next_directive(&lexer, &line, &(size_t){0})) {
            if (token_is(line.items, "include"))
                note_header(job, taking, file, line.items + 1, line.count - 1);
            for (size_t i = 1; i + 2 < line.count; i++)
                if (token_is(&line.items[i], "__has_include") && line.items[i + 1].kind == '(')
                    note_header(job, taking, file, line.items + i + 2, line.count - i - 2);
        }
    }
}

/* Mistakes wait for the reading that counts. The last two are null unless headers may be added. */
static void read_through(struct job *job, struct preprocessor *pp, struct reading reading,
                         struct snapshot *growing, char *const *folders)
{
    struct token token;
    job->reads_outline = true;
    preprocessor_start(pp, job, reading);
    pp->growing = growing;
    pp->folders = folders;
    do
        preprocessor_next(pp, &token);
    while (token.kind != TOKEN_END);
}

static void preprocess(struct job *job, void *context)
{
    struct taking *taking = context;
    struct preprocessor pp;
    job->is_cuda = taking->is_cuda;
    read_through(job, &pp, (struct reading){taking->snapshot, taking->defines, taking->tier},
                 taking->snapshot, taking->folders);
}

/* Whether all that the file includes is <kiln/kernel.h>, which spares most sources the scan. */
static bool is_alone(const struct source_file *file)
{
    const char *first = strstr(file->text.data, "include");
    return !first ||
           (starts_with(first, "include <kiln/kernel.h>") && !strstr(first + 1, "include"));
}

kiln_status snapshot_take(struct snapshot *out, const char *path, const char *text,
                          char *const *folders, char *const *defines, bool is_cuda)
{
    struct taking taking = {
        .snapshot = out, .folders = folders, .defines = defines, .is_cuda = is_cuda};
    *out = (struct snapshot){0};
    TRY(snapshot_load_file(out, path, text));
    if (is_alone(out->files[0]))
        return KILN_OK;
    TRY(job_perform(path, scan, &taking));
    for (; taking.needs_macros && taking.tier < TIER_COUNT; taking.tier++) {
        const kiln_status status = job_perform(path, preprocess, &taking);
        if (status != KILN_ERR_COMPILE)
            TRY(status);
    }
    return taking.scanned < out->file_count ? job_perform(path, scan, &taking) : KILN_OK;
}

/* ---- Asking for a macro ---- */

struct question {
    struct reading reading;
    bool is_cuda;
    const char *name;
    struct text *answer;
};

static void spell_macro(struct job *job, void *context)
{
    const struct question *question = context;
    struct preprocessor pp;
    job->is_cuda = question->is_cuda;
    read_through(job, &pp, question->reading, NULL, NULL);
    const struct macro *macro = name_of(job, question->name)->macro;
    if (macro && macro->parameters < 0)
        text_add(question->answer, tokens_spell(job, macro->body, macro->length));
}

kiln_status snapshot_spell_macro(const struct snapshot *snapshot, char *const *defines,
                                 bool is_cuda, bool is_for_gpu, const char *name, struct text *out)
{
    struct question question = {
        {snapshot, defines, is_for_gpu ? TIER_GPU : TIER_NATIVE}, is_cuda, name, out};
    const kiln_status status = job_perform(snapshot->files[0]->path, spell_macro, &question);
    return status == KILN_ERR_COMPILE ? KILN_OK : status;
}

/* ---- Pasting ---- */

struct pasted {
    bool is_known, has_once;
    const struct name *guard; /* or the name of #pragma once, if that is in no branch */
    int open;                 /* how many times it is being pasted now */

    /* The branch where it was last pasted. While that is open, a guarded file need not be pasted
     * again; without this, headers that include each other would grow exponentially. */
    size_t depth, branch;
};

struct pasting {
    struct job *job;
    const struct snapshot *snapshot;
    struct text *out;
    struct pasted *files;
    LIST_OF(size_t) branches; /* a number for each that is open */
    size_t last_branch, depth;
};

static bool opens_branch(const struct token *directive)
{
    return starts_with(directive->text, "if");
}

static bool is_once(const token_list *line)
{
    return line->count > 1 && token_is(line->items, "pragma") && token_is(line->items + 1, "once");
}

static void find_guard(struct job *job, const struct source_file *file, struct pasted *pasted)
{
    struct lexer lexer = lexer_for(job, file);
    token_list line = {0};
    const struct name *guard = NULL;
    size_t depth = 0, passed = 0, outside = 0;
    for (bool more = true; more; passed = 0) {
        more = next_directive(&lexer, &line, &passed) != NULL;
        outside += depth == 0 ? passed + more : 0;
        if (!more)
            break;
        if (outside == 1 && depth == 0 && token_is(line.items, "ifndef") && line.count > 1)
            guard = line.items[1].name;
        outside += depth == 1 && starts_with(line.items->text, "el");
        pasted->has_once |= is_once(&line);
        if (is_once(&line) && depth == 0)
            pasted->guard = line.items[1].name;
        depth += opens_branch(line.items);
        depth -= depth > 0 && token_is(line.items, "endif");
    }
    pasted->guard = outside == 1 && guard ? guard : pasted->guard;
    pasted->is_known = true;
}

static void mark_line(struct pasting *pasting, const struct source_file *file, uint32_t line)
{
    text_format(pasting->out, "\n#line %u ", line);
    text_add_literal(pasting->out, file->path, strlen(file->path));
    text_add(pasting->out, "\n");
}

static void paste(struct pasting *pasting, const struct source_file *file);

static void paste_header(struct pasting *pasting, const struct source_file *from,
                         const token_list *line)
{
    const char *name =
        tokens_header_name(pasting->job, line->items + 1, line->count - 1, &(size_t){0});
    const struct inclusion *inclusion = name ? snapshot_find(pasting->snapshot, from, name) : NULL;
    if (!name) /* the compiler sees no folder of the user's, so only a system header is found */
        text_format(pasting->out, "#%s", tokens_spell(pasting->job, line->items, line->count));
    else if (inclusion && inclusion->found)
        paste(pasting, inclusion->found);
    else if (starts_with(name + 1, "kiln/") && headers_find(name + 1))
        text_format(pasting->out, "#line 1 \"<%s>\"\n%s", name + 1, headers_find(name + 1));
    else /* as <...>, to keep out of the working folder */
        text_format(pasting->out, "#include <%s>", name + 1);
}

static void follow_branches(struct pasting *pasting, const token_list *line)
{
    const bool switches = starts_with(line->items->text, "el");
    if ((switches || token_is(line->items, "endif")) && pasting->branches.count > 1)
        pasting->branches.count--;
    if (switches || opens_branch(line->items))
        LIST_ADD(pasting->job, &pasting->branches, ++pasting->last_branch);
    for (size_t i = 0;
         token_is(line->items, "undef") && line->count > 1 && i < pasting->snapshot->file_count;
         i++)
        if (pasting->files[i].guard == line->items[1].name)
            pasting->files[i].branch = 0;
}

static void paste_lines(struct pasting *pasting, const struct source_file *file)
{
    const struct name *guard = pasting->files[file->number].guard;
    struct lexer lexer = lexer_for(pasting->job, file);
    token_list line = {0};
    const char *copied = file->text.data;
    size_t depth = 0;
    mark_line(pasting, file, 1);
    for (const char *start; (start = next_directive(&lexer, &line, &(size_t){0}));) {
        const bool is_replaced = token_is(line.items, "include") || is_once(&line);
        const bool ends = token_is(line.items, "endif");
        text_append(pasting->out, copied, (size_t)((is_replaced ? start : lexer.at) - copied));
        copied = lexer.at + (*lexer.at == '\n');
        depth -= ends && depth > 0;
        /* What stands inside a guard is as sure to be read as the file is. */
        if (!guard || depth > 0 || strcmp(guard->text, "once") == 0)
            follow_branches(pasting, &line);
        depth += opens_branch(line.items);
        if (is_once(&line))
            text_format(pasting->out, "#define KILN_ONCE_%zu_", file->number);
        else if (is_replaced)
            paste_header(pasting, file, &line);
        /* A compiler counts the pasted lines of a branch that it skips. */
        if (is_replaced || ends || starts_with(line.items->text, "el"))
            mark_line(pasting, file, lexer.line + 1);
        else
            text_add(pasting->out, "\n");
    }
    text_format(pasting->out, "%s\n\n", copied);
}

static void paste(struct pasting *pasting, const struct source_file *file)
{
    struct pasted *pasted = &pasting->files[file->number];
    if (!pasted->is_known)
        find_guard(pasting->job, file, pasted);
    if (pasted->guard && pasted->depth < pasting->branches.count &&
        pasting->branches.items[pasted->depth] == pasted->branch)
        return;
    if (pasted->open == MAX_REENTRY || pasting->depth > MAX_INCLUDE_DEPTH) {
        text_format(pasting->out,
                    "#error includes are nested past the limit of %d, or %d of one file",
                    MAX_INCLUDE_DEPTH, MAX_REENTRY);
        return;
    }
    job_try(pasting->job, text_check(pasting->out));
    if (pasting->out->length > MAX_PASTED_BYTES)
        refuse_limit(pasting->job, (struct place){0},
                     "with its headers in place, the source is past the limit of %zu MiB",
                     MAX_PASTED_BYTES / MIB);
    pasted->depth = pasting->branches.count - 1;
    pasted->branch = pasting->branches.items[pasted->depth];
    pasted->open++;
    pasting->depth++;
    if (pasted->has_once)
        text_format(pasting->out, "#ifndef KILN_ONCE_%zu_", file->number);
    paste_lines(pasting, file);
    if (pasted->has_once)
        text_add(pasting->out, "#endif\n");
    pasting->depth--;
    pasted->open--;
}

void snapshot_paste(struct job *job, const struct snapshot *snapshot, struct text *out)
{
    struct pasting pasting = {.job = job, .snapshot = snapshot, .out = out, .last_branch = 1};
    pasting.files = job_allocate(job, snapshot->file_count * sizeof *pasting.files);
    LIST_ADD(job, &pasting.branches, 1);
    paste(&pasting, snapshot->files[0]);
}

void snapshot_clear_macros(struct job *job, const struct snapshot *snapshot, struct text *out)
{
    token_list line = {0};
    for (size_t i = 0; i < snapshot->file_count; i++) {
        struct lexer lexer = lexer_for(job, snapshot->files[i]);
        while (next_directive(&lexer, &line, &(size_t){0})) {
            for (const struct token *word = line.items + 1; word < line.items + line.count;
                 word++) {
                if (!word->name || word->name->is_cleared || word->text[0] == '_' ||
                    starts_with(word->text, "KILN_") || token_is(word, "defined"))
                    continue;
                word->name->is_cleared = true;
                text_format(out, "#undef %s\n", word->name->text);
            }
        }
    }
}
