/* Numbers, and what the manual says of each operation on them. It shares no code with lang/. */
#ifndef KILN_TESTS_LANG_ORACLE_H
#define KILN_TESTS_LANG_ORACLE_H

#include <stdbool.h>
#include <stdint.h>

enum kind { BOOL, I8, U8, I16, U16, I32, U32, I64, U64, F32, F64, KINDS };
extern const char *const kind_names[KINDS];

struct number {
    enum kind kind;
    uint64_t whole; /* extended as the kind's sign says */
    double real;
};

struct number oracle_whole(enum kind kind, uint64_t whole);
struct number oracle_real(enum kind kind, double real);
struct number oracle_convert(struct number value, enum kind kind);
enum kind oracle_common(enum kind a, enum kind b);
bool oracle_is_true(struct number value);

/* One of + - * / % & | ^ << >> < >= == != */
struct number oracle_binary(const char *op, struct number a, struct number b);

/* One of - ~ ! */
struct number oracle_unary(char op, struct number a);

#endif
