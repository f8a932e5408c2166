/* `SCOPED(text) line = {0};` is a `struct text` that text_free() gets at the end of its block. */
#ifndef KILN_TOOLS_KILN_SCOPED_H
#define KILN_TOOLS_KILN_SCOPED_H

#define SCOPED(type) __attribute__((cleanup(type##_free))) struct type

#endif
