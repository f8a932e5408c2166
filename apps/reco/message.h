/* Messages on standard error. Whatever returns false in this program has already said why. */
#ifndef KILN_APPS_RECO_MESSAGE_H
#define KILN_APPS_RECO_MESSAGE_H

#include <kiln.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

/* Prints one line, with control characters written as in a C string. */
__attribute__((format(printf, 1, 2))) void say(const char *format, ...);
#define FAIL(...) (say(__VA_ARGS__), false)

/* FAIL() serves for this result too. */
enum reading { READ_FAILED = false, READ_END, READ_ONE };

/* Gives Kiln's message if the call failed. */
bool succeeded(kiln_status status);

/* Returns `array`, moved if need be, with room for `count` elements. Or frees it and returns null.
 */
void *array_reserve(void *array, size_t *capacity, size_t count, size_t element);

/* Whether all that was printed so far could be written. */
bool output_check(void);

#endif
