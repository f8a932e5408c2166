/* Reading a checked build's description of itself. It lives as long as the routine. */
#ifndef KILN_CHECK_CODE_H
#define KILN_CHECK_CODE_H

#include "lang/check/abi.h"

static inline const struct check_variable *code_variable(const struct check_table *table,
                                                         int number)
{
    return (const struct check_variable *)(const void *)(table + 1) + number;
}

static inline const struct check_line *code_line(const struct check_table *table, int number)
{
    return (const struct check_line *)(const void *)code_variable(table, table->variable_count) +
           number;
}

static inline const char *code_text(const struct check_table *table, int offset)
{
    return (const char *)table + table->texts + offset;
}

#endif
