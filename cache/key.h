/* A 128-bit XXH3 hash of all that can change a piece of code. */
#ifndef KILN_CACHE_KEY_H
#define KILN_CACHE_KEY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Start from a zeroed one. */
struct key {
    uint64_t low, high;
};

/* Mixes in one part. The order and the bounds of the parts count: "ab", "c" is not "a", "bc". */
void key_add(struct key *key, const void *bytes, size_t length);
void key_add_string(struct key *key, const char *string);

static inline bool key_equal(struct key left, struct key right)
{
    return left.low == right.low && left.high == right.high;
}

/* 32 hexadecimal digits, `high` first. */
struct key_text {
    char text[33];
};
struct key_text key_format(struct key key);

#endif
