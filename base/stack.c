#include "base/stack.h"

#include "base/common.h"
#include "base/error.h"
#include "base/pages.h"

#include <fenv.h>
#include <locale.h>
#include <signal.h>
#include <sys/mman.h>
#include <ucontext.h>

#define GUARD_BYTES MIB

/* AddressSanitizer has to be told of a switch. These are null unless its run time is loaded. */
/* NOLINTBEGIN(bugprone-reserved-identifier) */
__attribute__((weak)) void __sanitizer_start_switch_fiber(void **, const void *, size_t);
__attribute__((weak)) void __sanitizer_finish_switch_fiber(void *, const void **, size_t *);
/* NOLINTEND(bugprone-reserved-identifier) */

/* It lies above the stack, in the same mapping: the contexts are large for a small caller's. */
struct stack {
    char *bottom;
    size_t bytes;
    ucontext_t caller, callee;
    kiln_status (*run)(void *context);
    void *context;
    kiln_status status;
};

/* makecontext() cannot pass a pointer. */
static _Thread_local struct stack *entered;

kiln_status stack_create(size_t bytes, struct stack **out)
{
    const size_t usable = bytes + sizeof **out;
    char *mapping = mmap(NULL, GUARD_BYTES + usable, PROT_NONE,
                         MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
    if (mapping == MAP_FAILED)
        return FAIL_NO_MEMORY();
    if (mprotect(mapping + GUARD_BYTES, usable, PROT_READ | PROT_WRITE) != 0) {
        pages_unmap(mapping, GUARD_BYTES + usable);
        return FAIL_NO_MEMORY();
    }
    *out = (void *)(mapping + GUARD_BYTES + bytes);
    (*out)->bottom = mapping + GUARD_BYTES;
    (*out)->bytes = bytes;
    return KILN_OK;
}

void stack_destroy(struct stack *stack)
{
    pages_unmap(stack->bottom - GUARD_BYTES, GUARD_BYTES + stack->bytes + sizeof *stack);
}

static void perform(void)
{
    struct stack *stack = entered;
    const void *caller_stack = NULL;
    size_t caller_bytes = 0;
    if (__sanitizer_finish_switch_fiber)
        __sanitizer_finish_switch_fiber(NULL, &caller_stack, &caller_bytes);

    fenv_t environment;
    fegetenv(&environment);
    fesetenv(FE_DFL_ENV);
    const locale_t plain = newlocale(LC_ALL_MASK, "C", NULL);
    if (plain) {
        const locale_t previous = uselocale(plain);
        stack->status = stack->run(stack->context);
        uselocale(previous);
        freelocale(plain);
    } else {
        stack->status = FAIL_NO_MEMORY();
    }
    fesetenv(&environment);

    if (__sanitizer_start_switch_fiber)
        __sanitizer_start_switch_fiber(NULL, caller_stack, caller_bytes);
}

/* `mask` comes in as the thread's own. */
static void block_signals(sigset_t *mask, bool interruptible)
{
    static const int stopping[] = {SIGINT, SIGTERM, SIGQUIT, SIGHUP, SIGTSTP};
    const sigset_t own = *mask;
    sigfillset(mask);
    sigdelset(mask, SIGSEGV);
    sigdelset(mask, SIGSYS);
    for (size_t i = 0; interruptible && i < COUNT_OF(stopping); i++)
        if (!sigismember(&own, stopping[i]))
            sigdelset(mask, stopping[i]);
}

kiln_status stack_call(struct stack *stack, bool interruptible, kiln_status (*run)(void *context),
                       void *context)
{
    entered = stack;
    stack->run = run;
    stack->context = context;
    getcontext(&stack->callee);
    stack->callee.uc_stack = (stack_t){.ss_sp = stack->bottom, .ss_size = stack->bytes};
    stack->callee.uc_link = &stack->caller;
    block_signals(&stack->callee.uc_sigmask, interruptible);
    makecontext(&stack->callee, perform, 0);

    /* Not swapcontext(), at which AddressSanitizer prints a warning. */
    void *fake_stack = NULL;
    volatile bool performed = false;
    getcontext(&stack->caller);
    if (!performed) {
        performed = true;
        if (__sanitizer_start_switch_fiber)
            __sanitizer_start_switch_fiber(&fake_stack, stack->bottom, stack->bytes);
        setcontext(&stack->callee);
    }
    if (__sanitizer_finish_switch_fiber)
        __sanitizer_finish_switch_fiber(fake_stack, NULL, NULL);
    return stack->status;
}
