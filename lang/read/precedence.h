/* How tightly C's binary operators bind, in #if and in code. */
#ifndef KILN_LANG_READ_PRECEDENCE_H
#define KILN_LANG_READ_PRECEDENCE_H

#include "lang/read/lexer.h"

/* From 1 for || to 10 for *; 0 for any other kind of token. */
static inline int precedence_of(int kind)
{
    /* clang-format off */
    switch (kind) {
    case '*': case '/': case '%': return 10;
    case '+': case '-': return 9;
    case PAIR('<', '<'): case PAIR('>', '>'): return 8;
    case '<': case '>': case PAIR('<', '='): case PAIR('>', '='): return 7;
    case PAIR('=', '='): case PAIR('!', '='): return 6;
    case '&': return 5;
    case '^': return 4;
    case '|': return 3;
    case PAIR('&', '&'): return 2;
    case PAIR('|', '|'): return 1;
    default: return 0;
    }
    /* clang-format on */
}

#endif
