/* Small macros that every layer uses. */
#ifndef KILN_BASE_COMMON_H
#define KILN_BASE_COMMON_H

#include <stddef.h>
#include <sys/param.h> /* MIN and MAX */

#define COUNT_OF(array) (sizeof(array) / sizeof *(array)) /* NOLINT(*-sizeof-expression) */
#define CONTAINER_OF(pointer, type, member)                                                        \
    ((type *)(void *)((char *)(pointer)-offsetof(type, member)))

#define KIB ((size_t)1 << 10)
#define MIB ((size_t)1 << 20)
#define CACHE_LINE ((size_t)64)

/* Defines `const char symbol[]` as a file of the source tree, with a null after it. The object
 * must name that file as a prerequisite in the makefile. */
#define EMBED_FILE(symbol, path)                                                                   \
    __asm__(".pushsection .rodata\n" #symbol ":\n"                                                 \
            ".incbin \"" KILN_SOURCE_DIR "/" path "\"\n"                                           \
            ".byte 0\n"                                                                            \
            ".popsection\n");                                                                      \
    extern const char symbol[] __attribute__((visibility("hidden"))) /* NOLINT(*-parentheses) */

#endif
