/* The values of numbers, characters and strings. Each function reports its own errors. */
#ifndef KILN_LANG_READ_LITERAL_H
#define KILN_LANG_READ_LITERAL_H

#include "lang/read/lexer.h"

struct number {
    bool is_real, is_decimal, is_unsigned;
    bool is_imaginary; /* or it has another suffix that only gcc knows */
    int longs;         /* how many L it has; -1 for F */
    uint64_t integer;
    long double real; /* rounded once, to its own type */
};

struct number literal_number(struct job *job, const struct token *token);

/* The bytes of each element: 2 after u, 4 after U or L, and else 1. */
int literal_width(const struct token *token);

typedef LIST_OF(uint32_t) unit_list;

/* Adds what stands between the quotes, as elements of `width` bytes. */
void literal_decode(struct job *job, const struct token *token, int width, unit_list *out);

int64_t literal_character(struct job *job, const struct token *token);

/* A string's bytes, with a null after them. */
char *literal_text(struct job *job, const struct token *token);

#endif
