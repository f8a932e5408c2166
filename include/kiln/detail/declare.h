/* What the dialect's declarations are to a C compiler that reads a source as it was written. Part
 * of <kiln/kernel.h>; not for users.
 *
 * Under KILN_AS_WRITTEN_, Kiln has read the declarations, and defines KILN_VALUES_ as the address
 * of the parameters, KILN_OFFSET_<name> for each, and KILN_EXTENT_OF_<name> for each size. Without
 * it, as in an editor, each parameter has its default. */
#ifndef KILN_DETAIL_DECLARE_H
#define KILN_DETAIL_DECLARE_H

/* clang-format off */
/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and declarators */

#define KILN_PASTE_(a, b) a##b
#define KILN_JOIN_(a, b) KILN_PASTE_(a, b)

#ifndef __CUDACC_RTC__
#define KILN_TYPE_(...) __typeof__(__VA_ARGS__)
#define KILN_ALIGNED_(bytes) __attribute__((__aligned__(bytes)))
/* Inlining the body would lose `restrict` for helpers that are inlined into it later. */
#define KILN_BODY_ __attribute__((__noinline__, __unused__)) static

/* What the library looks up in a native build. */
#ifdef __clang__
#define KILN_COMPILER_ "clang " __clang_version__
#else
#define KILN_COMPILER_ "gcc " __VERSION__
#endif
#define KILN_EXPORT_(entry) \
    __attribute__((visibility("default"))) kiln_entry_ *const kiln_entry_point_ = entry; \
    __attribute__((visibility("default"))) const char kiln_compiler_[] = KILN_COMPILER_;
#endif

#define KILN_SIZE_IS_(bytes, ...) \
    _Static_assert(sizeof(__VA_ARGS__) == bytes, "the layout of " #__VA_ARGS__ " differs between " \
                   "builds; declarations must not depend on the tier, the compiler or its flags");

/* KILN_PARAMS opens an enum, so that the commas between its items have a place. Each item closes it,
 * declares what it has to, and opens another. */
#if defined(KILN_AS_WRITTEN_)
#define KILN_DEFAULT_(name, ...)
#define KILN_PARAM_(name) \
    (*(const kiln_type_of_##name *)((const char *)KILN_VALUES_ + KILN_OFFSET_##name))
#define KILN_EXTENT_(name) KILN_EXTENT_OF_##name
#else
#define KILN_DEFAULT_(name, ...) \
    __attribute__((__unused__)) static const kiln_type_of_##name kiln_param_##name __VA_ARGS__;
#define KILN_PARAM_(name) (*((void)kiln, &kiln_param_##name))
#define KILN_EXTENT_(name) kiln_most_##name
#endif
#define KILN_ITEM_(type, name, brackets, most, ...) \
    kiln_before_##name}; \
    typedef KILN_TYPE_(type) kiln_type_of_##name brackets; \
    KILN_DEFAULT_(name, __VA_ARGS__) \
    enum { kiln_most_##name = most

/* NOLINTEND(bugprone-macro-parentheses) */
/* clang-format on */

#endif
