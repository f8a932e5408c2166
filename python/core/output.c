#include "python/core/output.h"

#include <pthread.h>
#include <stdio_ext.h>
#include <unistd.h>

static FILE *collector, *original;
static int users;
static bool is_terminal;

/* Under the collector's lock. */
static char *text;
static volatile size_t length;
static size_t capacity;

static ssize_t collect(void *unused, const char *bytes, size_t count)
{
    (void)unused;
    if (length + count > capacity) {
        char *larger = realloc(text, 2 * (length + count));
        if (!larger)
            return 0;
        text = larger;
        capacity = 2 * (length + count);
    }
    memcpy(text + length, bytes, count);
    length += count;
    return (ssize_t)count;
}

static void start_again(void)
{
    if (users > 0)
        stdout = original;
    users = 0;
    text = NULL;
    length = capacity = 0;
}

bool output_prepare(void)
{
    collector = fopencookie(NULL, "w", (cookie_io_functions_t){.write = collect});
    is_terminal = isatty(STDOUT_FILENO);
    return collector && setvbuf(collector, NULL, _IONBF, 0) == 0 &&
           pthread_atfork(NULL, NULL, start_again) == 0;
}

/* A terminal gets the text directly, so that none is lost if the kernel crashes. */
bool output_begin(void)
{
    if (is_terminal && PySys_GetObject("stdout") == PySys_GetObject("__stdout__"))
        return false;
    if (users++ == 0) {
        original = stdout;
        stdout = collector;
    }
    return true;
}

void output_end(bool began)
{
    if (began && users > 0 && --users == 0) {
        stdout = original;
        if (__fpending(original) > 0) /* from launches that nobody was waiting for */
            fflush(original);
    }
}

bool output_forward(void)
{
    if (length == 0)
        return true;
    flockfile(collector);
    char *taken = text;
    const size_t count = length;
    text = NULL;
    length = capacity = 0;
    funlockfile(collector);
    PyObject *string = PyUnicode_DecodeUTF8(taken, (Py_ssize_t)count, "replace");
    PyObject *file = PySys_GetObject("stdout");
    const bool is_written =
        string && (!file || file == Py_None || PyFile_WriteObject(string, file, Py_PRINT_RAW) == 0);
    Py_XDECREF(string);
    free(taken);
    return is_written;
}
