#include "examples/reco/message.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

void say(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fputs("kiln-reco: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
}

bool succeeded(kiln_status status)
{
    return status == KILN_OK || FAIL("%s", kiln_last_error());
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
