#include "apps/reco/message.h"

#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The bytes of the control character that starts here, in ASCII or in UTF-8, or 0. */
static int control_length(const unsigned char *at)
{
    if (*at < ' ' || *at == 0x7f)
        return 1;
    return *at == 0xc2 && at[1] >= 0x80 && at[1] < 0xa0 ? 2 : 0;
}

void say(const char *format, ...)
{
    unsigned char line[2 * PATH_MAX];
    char shown[4 * sizeof line], *end = shown;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf((char *)line, sizeof line, format, arguments);
    va_end(arguments);
    for (const unsigned char *at = line; *at;) {
        const int length = control_length(at);
        for (int i = 0; i < length; i++, at++)
            end += *at == '\t' ? sprintf(end, "\\t") : sprintf(end, "\\%03o", *at);
        if (length == 0)
            *end++ = (char)*at++;
    }
    fprintf(stderr, "kiln-reco: %.*s\n", (int)(end - shown), shown);
}

bool succeeded(kiln_status status)
{
    for (const char *line = status == KILN_OK ? "" : kiln_last_error(); *line;) {
        const char *end = strchrnul(line, '\n');
        say("%.*s", (int)(end - line), line);
        line = *end ? end + 1 : end;
    }
    return status == KILN_OK;
}

void *array_reserve(void *array, size_t *capacity, size_t count, size_t element)
{
    if (array && count <= *capacity)
        return array;
    *capacity = count + count / 2 + 64;
    void *larger = reallocarray(array, *capacity, element);
    if (!larger) {
        say("there is no memory for %zu items of %zu bytes", count, element);
        free(array);
        *capacity = 0;
    }
    return larger;
}

bool output_check(void)
{
    return (fflush(stdout) == 0 && !ferror(stdout)) || FAIL("cannot write the output: %m");
}
