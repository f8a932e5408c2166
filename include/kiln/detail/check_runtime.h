/* The functions that a build for `check=on` calls. Not for users.
 *
 * Such a build has -fsanitize=thread, under which gcc and clang call a function before every load
 * and store; under -fsanitize=address, gcc leaves out a store that follows a load. The functions
 * are defined here and hidden, so no sanitizer runtime is needed, and the application's is not met.
 */
#ifndef KILN_DETAIL_CHECK_RUNTIME_H
#define KILN_DETAIL_CHECK_RUNTIME_H

/* clang-format off */
/* NOLINTBEGIN(bugprone-macro-parentheses, bugprone-reserved-identifier) */

#ifdef __clang__
#define KILN_UNSEEN_ __attribute__((__disable_sanitizer_instrumentation__))
#else
#define KILN_UNSEEN_ __attribute__((__no_sanitize_thread__))
#endif
#define KILN_INLINE_ KILN_UNSEEN_ __attribute__((__unused__)) static inline

/* Never inlined, so that the return address is a place in the kernel. */
#define KILN_HOOK_ KILN_UNSEEN_ __attribute__((__noinline__, __used__))
#define KILN_SITE_ ((uintptr_t)__builtin_return_address(0))

/* Null while the build is loaded, which runs its constructors. */
__attribute__((visibility("default"))) struct kiln_hooks_ *kiln_hooks_;

#define KILN_TOUCH_(p, bytes, how) \
    (kiln_hooks_ ? kiln_hooks_->touch(kiln_hooks_, (uintptr_t)(p), bytes, how, KILN_SITE_) \
                 : (void)0)

KILN_HOOK_ static int kiln_note_(int what, int64_t value)
{
    kiln_hooks_->note(kiln_hooks_, what, value, KILN_SITE_);
    return 1;
}

KILN_HOOK_ static int kiln_is_silent_(void)
{
    return kiln_hooks_->silent;
}

/* ---- Loads and stores ---- */

/* For those that a function without hooks is about to make. */
KILN_HOOK_ static void *kiln_touch_(const volatile void *p, size_t bytes, int how)
{
    KILN_TOUCH_(p, bytes, how);
    return (void *)p;
}

#define KILN_ACCESS_(name, bytes, how) \
    KILN_HOOK_ void __tsan_##name(void *p) { KILN_TOUCH_(p, bytes, how); }
#define KILN_ACCESSES_(n) \
    KILN_ACCESS_(read##n, n, KILN_TOUCH_READ_) \
    KILN_ACCESS_(write##n, n, KILN_TOUCH_WRITE_) \
    KILN_ACCESS_(unaligned_read##n, n, KILN_TOUCH_READ_) \
    KILN_ACCESS_(unaligned_write##n, n, KILN_TOUCH_WRITE_)
KILN_ACCESSES_(1) KILN_ACCESSES_(2) KILN_ACCESSES_(4) KILN_ACCESSES_(8) KILN_ACCESSES_(16)

KILN_HOOK_ void __tsan_read_range(void *p, long n) { KILN_TOUCH_(p, n, KILN_TOUCH_READ_); }
KILN_HOOK_ void __tsan_write_range(void *p, long n) { KILN_TOUCH_(p, n, KILN_TOUCH_WRITE_); }
KILN_HOOK_ void __tsan_init(void) {}

/* The linker sends the compiler's own calls of memcpy, memmove and memset here too. */
void *__real_memmove(void *, const void *, size_t);
void *__real_memset(void *, int, size_t);
int __real_memcmp(const void *, const void *, size_t);

KILN_HOOK_ void *__wrap_memmove(void *dst, const void *src, size_t n)
{
    KILN_TOUCH_(src, n, KILN_TOUCH_READ_);
    KILN_TOUCH_(dst, n, KILN_TOUCH_WRITE_);
    return __real_memmove(dst, src, n);
}

KILN_HOOK_ void *__wrap_memset(void *dst, int value, size_t n)
{
    KILN_TOUCH_(dst, n, KILN_TOUCH_WRITE_);
    return __real_memset(dst, value, n);
}

KILN_HOOK_ int __wrap_memcmp(const void *left, const void *right, size_t n)
{
    KILN_TOUCH_(left, n, KILN_TOUCH_READ_);
    KILN_TOUCH_(right, n, KILN_TOUCH_READ_);
    return __real_memcmp(left, right, n);
}

void *__wrap_memcpy(void *, const void *, size_t) __attribute__((__alias__("__wrap_memmove")));
void *__tsan_memcpy(void *, const void *, size_t) __attribute__((__alias__("__wrap_memmove")));
void *__tsan_memmove(void *, const void *, size_t) __attribute__((__alias__("__wrap_memmove")));
void *__tsan_memset(void *, int, size_t) __attribute__((__alias__("__wrap_memset")));

/* ---- The compilers' atomic builtins ---- */

#define KILN_BUILTIN_(bits, result, name, how, value, ...) \
    KILN_HOOK_ result kiln_atomic##bits##_##name(uint##bits##_t *p, ##__VA_ARGS__) \
        __asm__("__tsan_atomic" #bits "_" #name); \
    result kiln_atomic##bits##_##name(uint##bits##_t *p, ##__VA_ARGS__) \
    { \
        KILN_TOUCH_(p, bits / 8, KILN_TOUCH_##how##_); \
        return value; \
    }
#define KILN_FETCH_(bits, name, how) \
    KILN_BUILTIN_(bits, uint##bits##_t, fetch_##name, how, \
                  __atomic_fetch_##name(p, v, __ATOMIC_SEQ_CST), uint##bits##_t v, int order)
#define KILN_COMPARE_(bits, name) \
    KILN_BUILTIN_(bits, int, compare_exchange_##name, UPDATE, \
                  __atomic_compare_exchange_n(p, old, v, 0, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST), \
                  uint##bits##_t *old, uint##bits##_t v, int order, int otherwise)
#define KILN_BUILTINS_(bits) \
    KILN_FETCH_(bits, add, ADD) KILN_FETCH_(bits, sub, ADD) KILN_FETCH_(bits, and, UPDATE) \
    KILN_FETCH_(bits, or, UPDATE) KILN_FETCH_(bits, xor, UPDATE) KILN_FETCH_(bits, nand, UPDATE) \
    KILN_COMPARE_(bits, strong) KILN_COMPARE_(bits, weak) \
    KILN_BUILTIN_(bits, uint##bits##_t, compare_exchange_val, UPDATE, \
                  __sync_val_compare_and_swap(p, old, v), \
                  uint##bits##_t old, uint##bits##_t v, int order, int otherwise) \
    KILN_BUILTIN_(bits, uint##bits##_t, load, ADD, __atomic_load_n(p, __ATOMIC_SEQ_CST), int order) \
    KILN_BUILTIN_(bits, void, store, EXCHANGE, __atomic_store_n(p, v, __ATOMIC_SEQ_CST), \
                  uint##bits##_t v, int order) \
    KILN_BUILTIN_(bits, uint##bits##_t, exchange, EXCHANGE, \
                  __atomic_exchange_n(p, v, __ATOMIC_SEQ_CST), uint##bits##_t v, int order)
KILN_BUILTINS_(8) KILN_BUILTINS_(16) KILN_BUILTINS_(32) KILN_BUILTINS_(64)

KILN_HOOK_ void __tsan_atomic_thread_fence(int order) { kiln_note_(KILN_NOTE_FENCE_, order); }
KILN_HOOK_ void __tsan_atomic_signal_fence(int order) {}

/* ---- Indices, from -fsanitize=bounds ---- */

struct kiln_type_ {
    uint16_t kind, info; /* of an integer: twice the logarithm of its bits, plus 1 if signed */
    char name[];
};

struct kiln_stray_ {
    const char *file;
    uint32_t line, column;
    const struct kiln_type_ *array, *index;
};

KILN_HOOK_ void kiln_stray_(const struct kiln_stray_ *stray, uint64_t bits)
    __asm__("__ubsan_handle_out_of_bounds");
void kiln_stray_(const struct kiln_stray_ *stray, uint64_t bits)
{
    const int info = stray->index->info, spare = info >> 1 < 6 ? 64 - (1 << (info >> 1)) : 0;
    const int64_t index = info & 1 ? (int64_t)(bits << spare) >> spare : (int64_t)bits;
    kiln_hooks_->stray(kiln_hooks_, stray->array->name, index, KILN_SITE_);
}

/* NOLINTEND(bugprone-macro-parentheses, bugprone-reserved-identifier) */
/* clang-format on */

#endif
