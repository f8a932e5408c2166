#include "lang/read/preprocessor.h"

#include "lang/diagnostic.h"
#include "lang/read/condition.h"
#include "lang/read/headers.h"
#include "lang/read/literal.h"

static struct open_file *current(const struct preprocessor *pp)
{
    return &pp->files.items[pp->files.count - 1];
}

static void open_file(struct preprocessor *pp, const struct origin *origin)
{
    struct job *job = pp->expander.job;
    LIST_ADD(job, &pp->files,
             (struct open_file){.lexer = lexer_start(job, origin), .branches = pp->branches.count});
}

static struct file_state *state_of(struct preprocessor *pp, const struct source_file *file)
{
    while (pp->states.count <= file->number)
        LIST_ADD(pp->expander.job, &pp->states, (struct file_state){0});
    return &pp->states.items[file->number];
}

/* ---- #include ---- */

static const struct source_file *find_header(struct preprocessor *pp, const char *name)
{
    const struct origin *origin = current(pp)->lexer.origin;
    if (origin->is_kilns || headers_is_fixed(name, pp->expander.job->is_cuda))
        return NULL;
    if (pp->growing)
        job_try(pp->expander.job, snapshot_search(pp->growing, origin->file, name, pp->folders));
    const struct inclusion *inclusion = snapshot_find(pp->reading.snapshot, origin->file, name);
    return inclusion ? inclusion->found : NULL;
}

static bool has_header(struct expander *expander, const char *name)
{
    return find_header(CONTAINER_OF(expander, struct preprocessor, expander), name) ||
           headers_find(name + 1) || (expander->job->is_cuda && headers_is_cudas(name + 1));
}

static void include_system_header(struct preprocessor *pp, const char *name, struct place place)
{
    struct job *job = pp->expander.job;
    const char *text = headers_find(name + 1);
    if (!text && job->is_cuda) {
        if (name[0] == '"' && !pp->missing && !headers_is_cudas(name + 1))
            pp->missing = name + 1;
        text = headers_for_cuda(name + 1);
    } else if (!text) {
        report_foreign(job, place, "'%s' is not %samong the include= folders or Kiln's own headers",
                       name + 1, name[0] == '"' ? "beside this file, or " : "");
        text = headers_sketch(name + 1);
    }
    if (*text)
        open_file(pp, origin_of_text(job, name + 1, text));
}

static void include(struct preprocessor *pp, struct place place)
{
    struct job *job = pp->expander.job;
    size_t used = 0;
    const char *name = tokens_header_name(job, pp->line.items, pp->line.count, &used);
    place = pp->line.count > 0 ? pp->line.items->place : place;
    if (!name) {
        token_list expanded = {0};
        expander_expand(&pp->expander, pp->line.items, pp->line.count, &expanded);
        name = tokens_header_name(job, expanded.items, expanded.count, &used);
    }
    if (!name) {
        report_error(job, place, "expected \"FILE\" or <FILE>");
        return;
    }
    const struct source_file *file = find_header(pp, name);
    if (!file) {
        include_system_header(pp, name, place);
        return;
    }
    const struct file_state *state = state_of(pp, file);
    if (state->is_once || (state->guard && state->guard->macro))
        return;
    if (pp->files.count > MAX_INCLUDE_DEPTH)
        refuse_limit(job, place, "includes are nested past the limit of %d", MAX_INCLUDE_DEPTH);
    expander_spend(&pp->expander, 4 + file->text.length / 16, place);
    open_file(pp, NEW(job, struct origin, .file = file, .path = file->path, .from = place));
}

/* ---- #if ---- */

static bool is_guard(const struct preprocessor *pp, const char *kind)
{
    return strcmp(kind, "ndef") == 0 && current(pp)->guard &&
           pp->branches.count == current(pp)->branches + 1;
}

static bool is_in_doubt(const struct preprocessor *pp)
{
    return pp->branches.count > 0 && pp->branches.items[pp->branches.count - 1].is_doubtful;
}

/* `kind` is what follows "if" or "elif" in the directive's name. */
static bool test(struct preprocessor *pp, const char *kind, struct place place)
{
    struct condition condition = {.expander = &pp->expander, .has_header = has_header};
    const size_t tier_tests = pp->expander.tier_tests;
    bool holds = false;
    if (!*kind)
        holds = condition_holds(&condition, &pp->line, place);
    else if (pp->line.count > 0 && pp->line.items->kind == TOKEN_NAME)
        holds = condition_is_defined(&condition, pp->line.items) == (*kind == 'd');
    else
        report_error(pp->expander.job, place, "expected a macro's name");
    struct branch *branch = &pp->branches.items[pp->branches.count - 1];
    branch->is_about_tier |= pp->expander.tier_tests != tier_tests;
    branch->has_doubt |= condition.doubt.name != NULL;
    branch->is_doubtful |= pp->missing && condition.lacks_macro && !is_guard(pp, kind);
    pp->expander.has_passed_doubt |= branch->is_doubtful;
    if (condition.doubt.name && !pp->expander.job->is_cuda && branch->is_about_tier &&
        pp->reading.tier >= TIER_NATIVE)
        report_foreign(pp->expander.job, condition.doubt.place, "'%s' is the compiler's to answer",
                       condition.doubt.name->text);
    return holds;
}

/* What follows `start` in the name of an #if or #elif directive; else null. */
static const char *condition_kind(const char *directive, const char *start)
{
    const char *kind = starts_with(directive, start) ? directive + strlen(start) : NULL;
    return kind && (!*kind || strcmp(kind, "def") == 0 || strcmp(kind, "ndef") == 0) ? kind : NULL;
}

static bool ends_branch(const char *directive)
{
    return strcmp(directive, "endif") == 0 || strcmp(directive, "else") == 0 ||
           condition_kind(directive, "elif");
}

/* After a `#`. The name is "" if the directive has none, and "line" for `# 12 "file"`. */
static const char *read_directive(struct preprocessor *pp, struct place *place)
{
    struct lexer *lexer = &current(pp)->lexer;
    const struct lexer start = *lexer;
    struct token name;
    lexer->in_directive = true;
    lexer_next(lexer, &name);
    if (name.kind == TOKEN_NUMBER)
        *lexer = start;
    lexer_rest_of_line(lexer, &pp->line);
    expander_spend(&pp->expander, 1 + pp->line.count, name.place);
    *place = name.place;
    return name.name                   ? name.name->text
           : name.kind == TOKEN_NUMBER ? "line"
           : name.kind == TOKEN_END    ? ""
                                       : "?";
}

/* Returns the #elif, #else or #endif that ends the branch, or null at the end of the file. */
static const char *skip_branch(struct preprocessor *pp, struct place *place)
{
    struct token token;
    for (size_t depth = 0;;) {
        lexer_next(&current(pp)->lexer, &token);
        expander_spend(&pp->expander, 1, token.place);
        if (token.kind == TOKEN_END)
            return NULL;
        if (token.kind != '#' || !token.starts_line)
            continue;
        const char *directive = read_directive(pp, place);
        if (depth == 0 && ends_branch(directive))
            return directive;
        depth += condition_kind(directive, "if") != NULL;
        depth -= strcmp(directive, "endif") == 0;
    }
}

/* Goes from an #elif, #else or #endif to the next lines that count. */
static void leave_branch(struct preprocessor *pp, const char *directive, struct place place)
{
    if (pp->branches.count == current(pp)->branches) {
        report_error(pp->expander.job, place, "#%s without #if", directive);
        return;
    }
    for (; directive; directive = skip_branch(pp, &place)) {
        struct branch *branch = &pp->branches.items[pp->branches.count - 1];
        if (strcmp(directive, "endif") == 0) {
            pp->branches.count--;
            return;
        }
        if (pp->branches.count == current(pp)->branches + 1)
            current(pp)->guard = NULL;
        if (branch->saw_else)
            report_error(pp->expander.job, place, "#%s after #else", directive);
        const char *kind = condition_kind(directive, "elif");
        branch->saw_else = !kind;
        if (!branch->was_taken && (!kind || test(pp, kind, place))) {
            branch->was_taken = true;
            return;
        }
    }
}

static void enter_branch(struct preprocessor *pp, const char *kind, struct place place)
{
    const bool is_about_tier =
        pp->branches.count > 0 && pp->branches.items[pp->branches.count - 1].is_about_tier;
    LIST_ADD(pp->expander.job, &pp->branches,
             (struct branch){
                 .place = place, .is_about_tier = is_about_tier, .is_doubtful = is_in_doubt(pp)});
    const bool holds = test(pp, kind, place);
    pp->branches.items[pp->branches.count - 1].was_taken = holds;
    const char *directive = holds ? NULL : skip_branch(pp, &place);
    if (directive)
        leave_branch(pp, directive, place);
}

/* ---- #pragma and #line ---- */

static void set_packing(struct preprocessor *pp, const token_list *line)
{
    struct job *job = pp->expander.job;
    token_list words = {0};
    expander_expand(&pp->expander, line->items + 1, line->count - 1, &words);
    if (words.count == 2)
        pp->packing = 0;
    for (const struct token *word = words.items; word < words.items + words.count; word++) {
        const uint64_t bytes = word->kind == TOKEN_NUMBER ? literal_number(job, word).integer : 0;
        if (token_is(word, "push"))
            LIST_ADD(job, &pp->packings, pp->packing);
        else if (token_is(word, "pop"))
            pp->packing = pp->packings.count > 0 ? pp->packings.items[--pp->packings.count] : 0;
        else if (bytes > 16 || bytes & (bytes - 1))
            report_error(job, word->place, "#pragma pack takes 1, 2, 4, 8 or 16");
        else if (word->kind == TOKEN_NUMBER)
            pp->packing = (int)bytes;
    }
}

static void push_or_pop_macro(struct preprocessor *pp, const token_list *line)
{
    struct job *job = pp->expander.job;
    if (line->count < 3 || line->items[2].kind != TOKEN_STRING)
        return;
    struct name *name = name_of(job, literal_text(job, &line->items[2]));
    if (token_is(line->items, "push_macro")) {
        LIST_ADD(job, &pp->saved, (struct saved_macro){name, name->macro});
        return;
    }
    expander_spend(&pp->expander, pp->saved.count / 16, line->items->place);
    for (size_t i = pp->saved.count; i-- > 0;) {
        if (pp->saved.items[i].name == name) {
            name->macro = pp->saved.items[i].macro;
            pp->saved.items[i].name = NULL;
            return;
        }
    }
}

static void pass_on_unroll(struct preprocessor *pp, const struct token *word, size_t rest,
                           const char *count)
{
    struct job *job = pp->expander.job;
    struct token made = {.kind = ')', .text = ")", .length = 1, .place = word->place};
    expander_push(&pp->expander, &made, 1, false);
    expander_push(&pp->expander, word + 1, rest, false);
    made.kind = TOKEN_NUMBER;
    made.text = count;
    expander_push(&pp->expander, &made, count != NULL, false);
    made.kind = '(';
    made.text = "(";
    expander_push(&pp->expander, &made, 1, false);
    made.kind = TOKEN_NAME;
    made.name = name_of(job, "__kiln_unroll");
    expander_push(&pp->expander, &made, 1, false);
}

/* Any other is passed over: none may change what a kernel computes. */
static void obey_pragma(struct preprocessor *pp, const token_list *line)
{
    if (line->count == 0)
        return;
    const struct origin *origin = current(pp)->lexer.origin;
    const size_t skipped = line->count > 1 && token_is(line->items, "GCC");
    const struct token *word = line->items + skipped;
    if (token_is(word, "once") && !origin->is_kilns)
        state_of(pp, origin->file)->is_once = true;
    else if (token_is(word, "pack"))
        set_packing(pp, line);
    else if (token_is(word, "push_macro") || token_is(word, "pop_macro"))
        push_or_pop_macro(pp, line);
    else if (token_is(word, "unroll"))
        pass_on_unroll(pp, word, line->count - skipped - 1, NULL);
    else if (token_is(word, "nounroll"))
        pass_on_unroll(pp, word, 0, "1");
    else if (skipped && token_is(word, "error"))
        report_error(pp->expander.job, word->place, "%s",
                     tokens_spell(pp->expander.job, word + 1, line->count - 2));
}

static void set_line(struct preprocessor *pp, struct place place)
{
    struct job *job = pp->expander.job;
    token_list words = {0};
    expander_expand(&pp->expander, pp->line.items, pp->line.count, &words);
    const bool has_number = words.count > 0 && words.items->kind == TOKEN_NUMBER;
    const uint64_t line = has_number ? literal_number(job, words.items).integer : UINT64_MAX;
    struct lexer *lexer = &current(pp)->lexer;
    if (line > INT32_MAX || (words.count > 1 && words.items[1].kind != TOKEN_STRING)) {
        report_error(job, place, "expected a line's number, and perhaps a file's name in quotes");
        return;
    }
    lexer->line = (uint32_t)line - 1;
    if (words.count > 1)
        lexer->origin =
            NEW(job, struct origin, .file = lexer->origin->file,
                .path = literal_text(job, &words.items[1]), .from = lexer->origin->from);
    job_recycle(job, words.items, words.capacity * sizeof *words.items);
}

/* One such as `#ifndef __AVX2__` `#error` is for the native compiler to judge. */
static void obey_error(struct preprocessor *pp, struct place place)
{
    struct job *job = pp->expander.job;
    const char *text = tokens_spell(job, pp->line.items, pp->line.count);
    if (pp->branches.count > 0 && pp->branches.items[pp->branches.count - 1].has_doubt)
        report_foreign(job, place, "#error %.100s: this depends on a compiler's macro", text);
    else if (!job->reads_outline)
        report_error(job, place, "#error %s", text);
}

/* ---- Files ---- */

static void define(struct preprocessor *pp, struct place place)
{
    macro_define(pp->expander.job, &pp->line, place);
    if (is_in_doubt(pp) && pp->line.count > 0 && pp->line.items->name &&
        pp->line.items->name->macro)
        pp->line.items->name->macro->is_doubtful = true;
}

static void obey(struct preprocessor *pp, const char *directive, struct place place)
{
    struct job *job = pp->expander.job;
    const char *kind = condition_kind(directive, "if");
    const token_list *line = &pp->line;
    if (strcmp(directive, "define") == 0)
        define(pp, place);
    else if (kind)
        enter_branch(pp, kind, place);
    else if (ends_branch(directive))
        leave_branch(pp, directive, place);
    else if (strcmp(directive, "include") == 0)
        include(pp, place);
    else if (strcmp(directive, "undef") == 0 && line->count > 0 && line->items->name)
        line->items->name->macro = NULL;
    else if (strcmp(directive, "pragma") == 0)
        obey_pragma(pp, line);
    else if (strcmp(directive, "line") == 0)
        set_line(pp, place);
    else if (strcmp(directive, "error") == 0)
        obey_error(pp, place);
    else if (strcmp(directive, "include_next") == 0)
        report_error(job, place, "#include_next is not supported: use #include");
    else if (*directive && strcmp(directive, "warning") != 0 && strcmp(directive, "ident") != 0 &&
             !job->reads_outline)
        report_error(job, place, "invalid preprocessing directive");
}

/* A guard holds only if its #ifndef is the first thing in the file, and its #endif the last. */
static void track_guard(struct preprocessor *pp, const char *directive)
{
    struct open_file *file = current(pp);
    if (pp->branches.count == file->branches)
        file->guard = !file->is_past_start && strcmp(directive, "ifndef") == 0 && pp->line.count > 0
                          ? pp->line.items->name
                          : NULL;
    file->is_past_start = true;
}

static void close_file(struct preprocessor *pp)
{
    const struct open_file *file = current(pp);
    if (pp->branches.count > file->branches)
        report_error(pp->expander.job, pp->branches.items[pp->branches.count - 1].place,
                     "this #if has no #endif");
    pp->branches.count = file->branches;
    if (!file->lexer.origin->is_kilns)
        state_of(pp, file->lexer.origin->file)->guard = file->guard;
    pp->files.count--;
}

static void read_from_files(struct expander *expander, struct token *token)
{
    struct preprocessor *pp = CONTAINER_OF(expander, struct preprocessor, expander);
    while (pp->files.count > 0) {
        lexer_next(&current(pp)->lexer, token);
        if (token->kind == '#' && token->starts_line) {
            struct place place;
            const char *directive = read_directive(pp, &place);
            track_guard(pp, directive);
            obey(pp, directive, place);
            if (expander->stack.count == 0)
                continue;
            expander_next_unexpanded(expander, token); /* a pragma's */
            return;
        }
        if (token->kind != TOKEN_END) {
            track_guard(pp, "");
            expander_spend(expander, 1, token->place);
            pp->end = token->place;
            expander->is_in_doubt |= is_in_doubt(pp);
            return;
        }
        close_file(pp);
    }
    *token = (struct token){.text = "", .place = pp->end};
}

static void define_special(struct job *job, const char *name, enum macro_kind kind,
                           const char *body)
{
    struct token *token = job_allocate(job, sizeof *token);
    struct lexer lexer = lexer_start(job, origin_of_text(job, "<kiln>", body));
    lexer_next(&lexer, token);
    name_of(job, name)->macro =
        NEW(job, struct macro, .kind = kind, .parameters = -1, .body = token, .length = 1);
}

void preprocessor_write_defines(char *const *defines, struct text *out)
{
    for (; *defines; defines++) {
        const char *equals = strchr(*defines, '=');
        text_format(out, "#define %.*s %s\n", (int)(equals - *defines), *defines, equals + 1);
    }
}

void preprocessor_start(struct preprocessor *pp, struct job *job, struct reading reading)
{
    *pp = (struct preprocessor){.expander = {.job = job, .read = read_from_files},
                                .reading = reading};
    define_special(job, "__FILE__", MACRO_FILE, "");
    define_special(job, "__BASE_FILE__", MACRO_FILE, "");
    define_special(job, "__FILE_NAME__", MACRO_FILE_NAME, "");
    define_special(job, "__LINE__", MACRO_LINE, "");
    define_special(job, "__COUNTER__", MACRO_COUNTER, "");
    define_special(job, "KILN_ON_TCC", MACRO_TIER, reading.tier == TIER_TCC ? "1" : "0");
    define_special(job, "KILN_ON_NATIVE", MACRO_TIER, reading.tier == TIER_NATIVE ? "1" : "0");
    define_special(job, "KILN_ON_GPU", MACRO_TIER, reading.tier == TIER_GPU ? "1" : "0");

    struct text *defines = job_text(job);
    preprocessor_write_defines(reading.defines, defines);
    const struct source_file *source = reading.snapshot->files[0];
    open_file(pp, NEW(job, struct origin, .file = source, .path = source->path));
    if (job->is_cuda)
        open_file(pp, origin_of_text(job, "<kiln>", headers_cuda_prelude()));
    open_file(pp, origin_of_text(job, "<defines>", text_string(defines)));
    open_file(pp, origin_of_text(job, "<kiln>", headers_prelude()));
}

/* _Pragma("text") is #pragma text. */
static void obey_pragma_operator(struct preprocessor *pp, struct place place)
{
    struct job *job = pp->expander.job;
    struct token tokens[3];
    for (size_t i = 0; i < COUNT_OF(tokens); i++)
        expander_next(&pp->expander, &tokens[i]);
    if (tokens[0].kind != '(' || tokens[1].kind != TOKEN_STRING || tokens[2].kind != ')') {
        report_error(job, place, "_Pragma takes one string in brackets");
        return;
    }
    token_list line = {0};
    struct lexer lexer =
        lexer_start(job, origin_of_text(job, "_Pragma", literal_text(job, &tokens[1])));
    lexer_rest_of_line(&lexer, &line);
    for (size_t i = 0; i < line.count; i++)
        line.items[i].place = place;
    if (pp->files.count > 0)
        obey_pragma(pp, &line);
    job_recycle(job, line.items, line.capacity * sizeof *line.items);
}

void preprocessor_next(struct preprocessor *pp, struct token *token)
{
    for (expander_next(&pp->expander, token); token->text[0] == '_' && token_is(token, "_Pragma");
         expander_next(&pp->expander, token))
        obey_pragma_operator(pp, token->place);
    token->is_doubtful = pp->expander.is_in_doubt;
    token->follows_doubt = pp->expander.has_passed_doubt;
    pp->expander.is_in_doubt = pp->expander.has_passed_doubt = false;
}
