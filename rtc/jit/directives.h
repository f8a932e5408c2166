/* Finds the preprocessor lines that matter to a snapshot, in one file's text. */
#ifndef KILN_RTC_JIT_DIRECTIVES_H
#define KILN_RTC_JIT_DIRECTIVES_H

#include "base/text.h"

/* Each takes some 100 bytes, however short its line is. */
#define DIRECTIVES_MAX ((size_t)1 << 20)

enum directive_kind {
    DIRECTIVE_IF,      /* #if, #ifdef, #ifndef */
    DIRECTIVE_ELSE,    /* #else, #elif */
    DIRECTIVE_ENDIF,   /* #endif */
    DIRECTIVE_INCLUDE, /* the operand is the name with its opening " or < */
    DIRECTIVE_ONCE,    /* #pragma once */
    DIRECTIVE_UNDEF,   /* the operand is the macro */
    DIRECTIVE_LINE,    /* the operand is the rest of the line */
    DIRECTIVE_REFUSED  /* a snapshot cannot follow it; the operand says why */
};

struct directive {
    enum directive_kind kind;
    size_t start, end;    /* in the text, with continuations, comments and the last newline */
    long line, next_line; /* of its first line, and of the line after it */
    char *operand;
    bool conditional; /* within, or part of, an #if other than the include guard */
};

struct directives {
    struct directive *items;
    size_t count;
    char *guard; /* the macro of an include guard round the whole file, or null */
};

/* Rewrites the text as every compiler reads it alike: no byte-order mark, LF line ends, nothing
 * between a backslash and its newline, and a newline at the end. `name` is for messages. */
kiln_status directives_normalize(struct text *text, const char *name);

/* The text must be normalised. Refuses a file that ends inside a comment or an #if. `earlier` is
 * the number of directives in the program's other files. */
kiln_status directives_find(struct directives *out, const struct text *text, const char *name,
                            size_t earlier);
void directives_free(struct directives *directives);

/* The length of the C identifier that `text` starts with. */
size_t identifier_length(const char *text);

#endif
