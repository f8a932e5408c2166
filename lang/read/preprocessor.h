/* A snapshot's files as one run of tokens, with directives obeyed and macros expanded. */
#ifndef KILN_LANG_READ_PREPROCESSOR_H
#define KILN_LANG_READ_PREPROCESSOR_H

#include "lang/read/macro.h"
#include "lang/tier.h"

#define MAX_INCLUDE_DEPTH 64

struct reading {
    const struct snapshot *snapshot;
    char *const *defines; /* NAME=VALUE, null-terminated */
    enum tier tier;
};

/* One #if, up to its #endif. */
struct branch {
    struct place place;
    bool was_taken, saw_else;
    bool has_doubt;     /* it has tested a macro that a compiler may define */
    bool is_about_tier; /* it, or one round it, has tested KILN_ON_* */
    bool is_doubtful;   /* likewise a macro that a missing header may define */
};

struct open_file {
    struct lexer lexer;
    size_t branches;          /* how many were open before it */
    const struct name *guard; /* of an #ifndef that has held all of the file so far */
    bool is_past_start;
};

/* What makes a second #include of a file empty. */
struct file_state {
    const struct name *guard;
    bool is_once;
};

struct saved_macro {
    struct name *name;
    struct macro *macro;
};

struct preprocessor {
    struct expander expander;
    struct reading reading;
    LIST_OF(struct open_file) files;
    LIST_OF(struct branch) branches;
    LIST_OF(struct file_state) states; /* by the files' numbers */
    LIST_OF(struct saved_macro) saved; /* by #pragma push_macro */
    LIST_OF(int) packings;             /* by #pragma pack(push) */
    int packing;                       /* the largest alignment of a member; 0 for any */
    token_list line;
    struct place end;
    const char *missing; /* the first "header" of a CUDA source that was not found */

    /* Both are null, except while a snapshot is taken: a header may then still be added to it. */
    struct snapshot *growing;
    char *const *folders;
};

/* The tokens start with the prelude's, which end in __kiln_source. `#pragma unroll N` comes as
 * __kiln_unroll(N). */
void preprocessor_start(struct preprocessor *pp, struct job *job, struct reading reading);
void preprocessor_next(struct preprocessor *pp, struct token *token);

/* Adds a #define for each. */
void preprocessor_write_defines(char *const *defines, struct text *out);

#endif
