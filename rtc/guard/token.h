/* The tokens of preprocessed C. */
#ifndef KILN_RTC_GUARD_TOKEN_H
#define KILN_RTC_GUARD_TOKEN_H

#include <stdbool.h>
#include <stdint.h>

/* A punctuator of one character is that character. */
enum token_kind {
    TOKEN_END,
    TOKEN_NAME = 128,
    TOKEN_NUMBER,
    TOKEN_CHARACTER,
    TOKEN_STRING,
    TOKEN_STRAY,
    TOKEN_ARROW,
    TOKEN_STEP, /* ++ and -- */
    TOKEN_ELLIPSIS,
    TOKEN_SHIFT_LEFT,
    TOKEN_SHIFT_RIGHT,
    TOKEN_AT_MOST,
    TOKEN_AT_LEAST,
    TOKEN_EQUAL,
    TOKEN_UNEQUAL,
    TOKEN_AND,
    TOKEN_OR,
    TOKEN_UPDATE, /* += and its like */

    /* The keywords that can start a declaration. */
    TOKEN_VOID,
    TOKEN_BOOL,
    TOKEN_CHAR,
    TOKEN_SHORT,
    TOKEN_INT,
    TOKEN_LONG,
    TOKEN_FLOAT,
    TOKEN_DOUBLE,
    TOKEN_SIGNED,
    TOKEN_UNSIGNED,
    TOKEN_STRUCT,
    TOKEN_UNION,
    TOKEN_ENUM,
    TOKEN_TYPEOF,
    TOKEN_CONST,
    TOKEN_VOLATILE,
    TOKEN_RESTRICT,
    TOKEN_TYPEDEF,
    TOKEN_EXTERN,
    TOKEN_STATIC,
    TOKEN_HINT, /* auto, register and inline */
    TOKEN_ALIGNAS,
    TOKEN_ATTRIBUTE,

    TOKEN_IF,
    TOKEN_ELSE,
    TOKEN_WHILE,
    TOKEN_DO,
    TOKEN_FOR,
    TOKEN_SWITCH,
    TOKEN_CASE,
    TOKEN_DEFAULT,
    TOKEN_LEAVE, /* break and continue */
    TOKEN_GOTO,
    TOKEN_RETURN,
    TOKEN_SIZEOF,
    TOKEN_ALIGNOF,
    TOKEN_GENERIC,
    TOKEN_STATIC_ASSERT,
    TOKEN_FUNCTION_NAME,
    TOKEN_INFINITY,
    TOKEN_NAN,
    TOKEN_EXPECT,
    TOKEN_CHOOSE,
    TOKEN_COMPATIBLE,
    TOKEN_EXTENSION, /* never stored */
    TOKEN_FOREIGN    /* a keyword that libtcc lacks, or treats otherwise than gcc */
};

/* There is one for each spelling. */
struct name {
    struct name *next;
    const char *text;
    uint32_t length;
    uint8_t kind;
    bool is_called;                /* a function of this name is used somewhere */
    const struct finding *finding; /* in a static function, where it waits for a use */
    struct symbol *symbol, *tag;   /* the innermost of each */
};

struct token {
    uint8_t kind;
    uint8_t operation; /* of a TOKEN_UPDATE */
    uint8_t pack;      /* the `#pragma pack` in force, or 0 */
    uint32_t offset;
    union {
        struct name *name; /* of a name or a keyword */
        uint32_t length;   /* of a literal */
        uint32_t span;     /* from an opening bracket to its partner, in tokens; 0 if it has none */
    };
};

#endif
