/* Users' text on a terminal. It is taken for UTF-8, whatever the locale. What a terminal would act
 * on, or cannot show, is written as in a C string: \n, \033. */
#ifndef KILN_TOOLS_KILN_DISPLAY_H
#define KILN_TOOLS_KILN_DISPLAY_H

#include "base/text.h"

#include <stdarg.h>
#include <stdio.h>

/* Adds formatted text, as one line. */
__attribute__((format(printf, 2, 0))) void display_add(struct text *out, const char *format,
                                                       va_list arguments);

/* Prints whole lines: tabs and line ends stay, and a last one is added if it is missing. */
void display_print(const char *bytes, size_t length, FILE *out);

/* Prints one line to standard output. */
__attribute__((format(printf, 1, 2))) kiln_status display_print_line(const char *format, ...);

/* The columns that a result of display_add() takes, and its longest end that fits in `width`. */
size_t display_width(const char *shown);
const char *display_tail(const char *shown, size_t width);

#endif
