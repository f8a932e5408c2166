#include "src/check/fiber.h"

#include "base/pages.h"

#include <stdint.h>
#include <sys/mman.h>
#include <ucontext.h>

#define GUARD_BYTES (64 * KIB)
#define STAGGERS 53

static void free_first(struct fiber **spares)
{
    struct fiber *fiber = *spares;
    *spares = fiber->next;
    pages_unmap(fiber->mapping, GUARD_BYTES + fiber->bytes);
}

struct fiber *fiber_take(struct fiber **spares, size_t bytes)
{
    while (*spares && (*spares)->bytes < bytes)
        free_first(spares);
    struct fiber *fiber = *spares;
    if (fiber) {
        *spares = fiber->next;
        return fiber;
    }
    bytes = roundup(bytes, GUARD_BYTES);
    char *mapping = pages_map(GUARD_BYTES + bytes, MAP_NORESERVE | MAP_STACK);
    if (!mapping)
        return NULL;
    mprotect(mapping, GUARD_BYTES, PROT_NONE);
    madvise(mapping, GUARD_BYTES + bytes, MADV_NOHUGEPAGE);
    /* Or the tops of all stacks would fall into a few sets of the cache. */
    const size_t stagger = ((uintptr_t)mapping / GUARD_BYTES * 7 % STAGGERS + 1) * CACHE_LINE;
    fiber = (struct fiber *)(void *)(mapping + GUARD_BYTES + bytes - stagger);
    *fiber = (struct fiber){.mapping = mapping, .bytes = bytes};
    return fiber;
}

void fiber_give(struct fiber **spares, struct fiber *fiber)
{
    fiber->next = *spares;
    *spares = fiber;
}

void fibers_free(struct fiber **spares)
{
    while (*spares)
        free_first(spares);
}

/* clang-format off */
#define FUNCTION(name) \
    ".globl " #name "\n.hidden " #name "\n.type " #name ", %function\n.p2align 4\n" #name ":\n"

#if defined(__x86_64__)

#define SAVE "push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15; mov %rsp, (%rdi)\n"
__asm__(".pushsection .text\n"
        FUNCTION(fiber_start) ".cfi_startproc\n.cfi_undefined rip\n" SAVE
        "mov %rdi, %rbx; mov %rsi, %rsp; mov %rcx, %rdi; xor %ebp, %ebp; call *%rdx\n"
        "mov (%rbx), %rsi; jmp 1f\n.cfi_endproc\n"
        FUNCTION(fiber_switch) SAVE
        "1: mov %rsi, %rsp; pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp; ret\n"
        ".popsection\n");

#elif defined(__aarch64__)

#define PAIRS(op) \
    op " x19, x20, [sp]\n" op " x21, x22, [sp, 16]\n" op " x23, x24, [sp, 32]\n" \
    op " x25, x26, [sp, 48]\n" op " x27, x28, [sp, 64]\n" op " x29, x30, [sp, 80]\n" \
    op " d8, d9, [sp, 96]\n" op " d10, d11, [sp, 112]\n" op " d12, d13, [sp, 128]\n" \
    op " d14, d15, [sp, 144]\n"
#define SAVE "sub sp, sp, 160\n" PAIRS("stp") "mov x9, sp\nstr x9, [x0]\n"
__asm__(".pushsection .text\n"
        FUNCTION(fiber_start) ".cfi_startproc\n.cfi_undefined x30\n" SAVE
        "mov x19, x0\nmov sp, x1\nmov x0, x3\nmov x29, 0\nblr x2\n"
        "ldr x1, [x19]\nb 1f\n.cfi_endproc\n"
        FUNCTION(fiber_switch) SAVE
        "1: mov sp, x1\n" PAIRS("ldp") "add sp, sp, 160\nret\n"
        ".popsection\n");
/* clang-format on */

#else

/* makecontext() cannot pass a pointer. */
static _Thread_local struct start {
    void **save;
    void (*run)(void *);
    void *argument;
} starting;

static void perform(void)
{
    const struct start start = starting;
    start.run(start.argument);
    setcontext(*start.save);
}

void fiber_start(void **save, struct fiber *fiber, void (*run)(void *), void *argument)
{
    ucontext_t context;
    getcontext(&context);
    char *bottom = fiber->mapping + GUARD_BYTES;
    context.uc_stack = (stack_t){.ss_sp = bottom, .ss_size = (size_t)((char *)fiber - bottom)};
    makecontext(&context, perform, 0);
    starting = (struct start){save, run, argument};
    fiber_switch(save, &context);
}

void fiber_switch(void **save, void *to)
{
    ucontext_t here;
    *save = &here;
    swapcontext(&here, to);
}

#endif
