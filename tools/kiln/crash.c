#include "tools/kiln/crash.h"

#include "base/common.h"
#include "tools/kiln/value.h"

#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define STRAY "it used memory that is not its own. A buffer may be too small"

static const struct {
    int number;
    const char *cause;
} faults[] = {
    {SIGSEGV, "SIGSEGV: " STRAY},
    {SIGBUS, "SIGBUS: " STRAY},
    {SIGABRT, "SIGABRT: it may have overwritten the heap. A buffer may be too small"},
    {SIGFPE, "SIGFPE: it divided an integer by zero, or the lowest one by -1"},
    {SIGILL, "SIGILL: the compiler put a trap where C leaves the result undefined"},
};

/* Written beforehand, since a handler may not format; and static, since the heap may be lost. */
static struct {
    char kernel[128];
    struct {
        struct fence fence;
        char line[256];
    } arguments[LAYOUT_MAX_ARGUMENTS];
} scene;
static struct sigaction previous[COUNT_OF(faults)];

static void say(const char *text)
{
    if (write(STDERR_FILENO, text, strlen(text)) < 0)
        _exit(EXIT_FAILURE);
}

static void explain_and_exit(int number, siginfo_t *info, void *context)
{
    (void)context;
    static atomic_flag taken = ATOMIC_FLAG_INIT;
    while (atomic_flag_test_and_set(&taken)) /* several workers may fault at once */
        pause();
    say("kiln: ");
    say(scene.kernel);
    say(" crashed with ");
    for (size_t i = 0; i < COUNT_OF(faults); i++)
        if (faults[i].number == number)
            say(faults[i].cause);
    for (size_t i = 0; i < LAYOUT_MAX_ARGUMENTS; i++) {
        const struct fence *fence = &scene.arguments[i].fence;
        const uintptr_t beyond = (uintptr_t)info->si_addr - (uintptr_t)fence->wall;
        say(scene.arguments[i].line);
        if (number == SIGSEGV && beyond < (uintptr_t)fence->end - (uintptr_t)fence->wall)
            say("  <- it went past the end of this one");
    }
    say("\n");
    _exit(EXIT_FAILURE);
}

void crash_expect(const struct bindings *bindings)
{
    snprintf(scene.kernel, sizeof scene.kernel, "%s", bindings->kernel);
    for (size_t i = 0; i < bindings->argument_count; i++) {
        const struct binding *binding = &bindings->items[i];
        struct text value = {0};
        if (binding_has_buffer(binding))
            array_describe(&binding->input, &value);
        scene.arguments[i].fence = binding->fence;
        snprintf(scene.arguments[i].line, sizeof scene.arguments[i].line, "\n  %s: %s",
                 binding->field->name, value.data ? value.data : binding->text);
        text_free(&value);
    }
    const struct sigaction action = {.sa_sigaction = explain_and_exit, .sa_flags = SA_SIGINFO};
    for (size_t i = 0; i < COUNT_OF(faults); i++)
        sigaction(faults[i].number, &action, &previous[i]);
}

void crash_forget(void)
{
    for (size_t i = 0; i < COUNT_OF(faults); i++)
        sigaction(faults[i].number, &previous[i], NULL);
}
