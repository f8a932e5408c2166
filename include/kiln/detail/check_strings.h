/* The C library's string functions under `check=on`. It follows <kiln/kernel.h> in a unit. Not for
 * users.
 *
 * The library has no hooks. So each of these first tells of the bytes that the call may touch. */
#ifndef KILN_DETAIL_CHECK_STRINGS_H
#define KILN_DETAIL_CHECK_STRINGS_H

/* clang-format off */
/* NOLINTBEGIN(bugprone-macro-parentheses) */

#define KILN_STAND_IN_ KILN_UNSEEN_ __attribute__((__noinline__, __unused__)) static

/* Reads at most `most` bytes, up to the first that is `one` or `other`, and returns its index. */
KILN_STAND_IN_ size_t kiln_read_until_(const void *p, size_t most, char one, char other,
                                       uintptr_t site)
{
    const char *bytes = p;
    for (size_t at = 0; at < most; at++) {
        kiln_hooks_->touch(kiln_hooks_, (uintptr_t)p + at, 1, KILN_TOUCH_READ_, site);
        if (bytes[at] == one || bytes[at] == other)
            return at;
    }
    return most;
}
#define KILN_READ_UNTIL_(p, most, one, other) kiln_read_until_(p, most, one, other, KILN_SITE_)
#define KILN_READ_TEXT_(p) KILN_READ_UNTIL_(p, SIZE_MAX, 0, 0)

#define KILN_READ_PAIR_(a, b, most) \
    for (size_t at = 0; at < most; at++) { \
        KILN_TOUCH_(a + at, 1, KILN_TOUCH_READ_); \
        KILN_TOUCH_(b + at, 1, KILN_TOUCH_READ_); \
        if (a[at] != b[at] || !a[at]) \
            break; \
    }
#define KILN_WRITE_TEXT_(p, bytes) \
    char *to = p; \
    const size_t count = bytes; \
    KILN_TOUCH_(to, count, KILN_TOUCH_WRITE_)

#define KILN_STRING_(result, name, formals, actuals, touches) \
    KILN_STAND_IN_ result kiln_##name##_ formals \
    { \
        touches; \
        return name actuals; \
    }
#define KILN_TWO_TEXTS_(result, name) \
    KILN_STRING_(result, name, (const char *a, const char *b), (a, b), \
                 (KILN_READ_TEXT_(a), KILN_READ_TEXT_(b)))

KILN_STRING_(void *, memchr, (const void *p, int c, size_t n), (p, c, n),
             KILN_READ_UNTIL_(p, n, (char)c, (char)c))
KILN_STRING_(size_t, strlen, (const char *p), (p), KILN_READ_TEXT_(p))
KILN_STRING_(char *, strchr, (const char *p, int c), (p, c),
             KILN_READ_UNTIL_(p, SIZE_MAX, (char)c, 0))
KILN_STRING_(char *, strrchr, (const char *p, int c), (p, c), KILN_READ_TEXT_(p))
KILN_STRING_(int, strcmp, (const char *a, const char *b), (a, b), KILN_READ_PAIR_(a, b, SIZE_MAX))
KILN_STRING_(int, strncmp, (const char *a, const char *b, size_t n), (a, b, n),
             KILN_READ_PAIR_(a, b, n))
KILN_STRING_(char *, strcpy, (char *a, const char *b), (a, b),
             KILN_WRITE_TEXT_(a, KILN_READ_TEXT_(b) + 1))
KILN_STRING_(char *, strncpy, (char *a, const char *b, size_t n), (a, b, n),
             KILN_WRITE_TEXT_(a, (KILN_READ_UNTIL_(b, n, 0, 0), n)))
KILN_STRING_(char *, strcat, (char *a, const char *b), (a, b),
             KILN_WRITE_TEXT_(a + KILN_READ_TEXT_(a), KILN_READ_TEXT_(b) + 1))
KILN_STRING_(char *, strncat, (char *a, const char *b, size_t n), (a, b, n),
             KILN_WRITE_TEXT_(a + KILN_READ_TEXT_(a), KILN_READ_UNTIL_(b, n, 0, 0) + 1))
KILN_TWO_TEXTS_(char *, strstr)
KILN_TWO_TEXTS_(char *, strpbrk)
KILN_TWO_TEXTS_(size_t, strspn)
KILN_TWO_TEXTS_(size_t, strcspn)

__attribute__((__format__(__printf__, 3, 4)))
KILN_STAND_IN_ int kiln_snprintf_(char *p, size_t room, const char *format, ...)
{
    __builtin_va_list values;
    __builtin_va_start(values, format);
    const size_t length = (size_t)vsnprintf(0, 0, format, values);
    __builtin_va_end(values);
    KILN_TOUCH_(p, length < room ? length + 1 : room, KILN_TOUCH_WRITE_);
    __builtin_va_start(values, format);
    const int result = vsnprintf(p, room, format, values);
    __builtin_va_end(values);
    return result;
}

#undef memchr
#undef strlen
#undef strchr
#undef strrchr
#undef strcmp
#undef strncmp
#undef strcpy
#undef strncpy
#undef strcat
#undef strncat
#undef strstr
#undef strpbrk
#undef strspn
#undef strcspn
#undef snprintf
#define memchr(...) kiln_memchr_(__VA_ARGS__)
#define strlen(...) kiln_strlen_(__VA_ARGS__)
#define strchr(...) kiln_strchr_(__VA_ARGS__)
#define strrchr(...) kiln_strrchr_(__VA_ARGS__)
#define strcmp(...) kiln_strcmp_(__VA_ARGS__)
#define strncmp(...) kiln_strncmp_(__VA_ARGS__)
#define strcpy(...) kiln_strcpy_(__VA_ARGS__)
#define strncpy(...) kiln_strncpy_(__VA_ARGS__)
#define strcat(...) kiln_strcat_(__VA_ARGS__)
#define strncat(...) kiln_strncat_(__VA_ARGS__)
#define strstr(...) kiln_strstr_(__VA_ARGS__)
#define strpbrk(...) kiln_strpbrk_(__VA_ARGS__)
#define strspn(...) kiln_strspn_(__VA_ARGS__)
#define strcspn(...) kiln_strcspn_(__VA_ARGS__)
#define snprintf(...) kiln_snprintf_(__VA_ARGS__)

/* NOLINTEND(bugprone-macro-parentheses) */
/* clang-format on */

#endif
