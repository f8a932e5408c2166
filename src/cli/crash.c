#include "src/cli/crash.h"

#include "base/common.h"
#include "src/cli/value.h"

#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

#define BAD_ADDRESS                                                                                \
    "it used memory that is not its own. A buffer may be too small for the sizes given"

static const struct {
    int number;
    const char *cause;
} faults[] = {
    {SIGSEGV, "SIGSEGV: " BAD_ADDRESS},
    {SIGBUS, "SIGBUS: " BAD_ADDRESS},
    {SIGFPE, "SIGFPE: it divided an integer by zero, or the lowest one by -1"},
    {SIGILL, "SIGILL: the compiler put a trap where C leaves the result undefined"},
};

/* Written beforehand, since a handler may not format. */
static struct text messages[COUNT_OF(faults)];
static struct sigaction previous[COUNT_OF(faults)];

static void explain_and_exit(int number)
{
    static atomic_flag taken = ATOMIC_FLAG_INIT;
    while (atomic_flag_test_and_set(&taken)) /* several workers may fault at once */
        pause();
    for (size_t i = 0; i < COUNT_OF(faults); i++)
        if (faults[i].number == number &&
            write(STDERR_FILENO, messages[i].data, messages[i].length) < 0)
            break;
    _exit(EXIT_FAILURE);
}

static void describe_arguments(const struct bindings *bindings, struct text *out)
{
    for (size_t i = 0; i < bindings->argument_count; i++) {
        const struct binding *binding = &bindings->items[i];
        text_format(out, "  %s: ", binding->field->name);
        if (field_is_buffer(binding->field) && binding->input.data)
            array_describe(&binding->input, out);
        else
            text_add(out, binding->text);
        text_add(out, "\n");
    }
}

void crash_expect(const struct bindings *bindings)
{
    const struct sigaction action = {.sa_handler = explain_and_exit};
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        text_format(&messages[i], "kiln: %s crashed with %s\n", bindings->kernel, faults[i].cause);
        describe_arguments(bindings, &messages[i]);
        sigaction(faults[i].number, &action, &previous[i]);
    }
}

void crash_forget(void)
{
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        sigaction(faults[i].number, &previous[i], NULL);
        text_free(&messages[i]);
    }
}
