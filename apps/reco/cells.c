#include "apps/reco/cells.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static void cell_add(void *bytes, size_t length, void *user)
{
    struct cells *cells = user;
    const char *text = bytes;
    for (; length > 0 && *text == ' '; length--)
        text++;
    while (length > 0 && text[length - 1] == ' ')
        length--;
    const bool by_spaces = csv_get_delim(&cells->parser) == ' ';
    if (length == 0 && by_spaces)
        return;
    char *cell = cells->storage + cells->used;
    if (by_spaces && strchr("([", *text) && cells->count > 0 && cells->count <= MAX_CELLS)
        cell[-1] = ' '; /* a unit belongs to the name before it */
    else if (cells->count++ < MAX_CELLS)
        cells->items[cells->count - 1] = cell;
    else
        return;
    if (length > 0)
        memcpy(cell, text, length);
    cell[length] = '\0';
    cells->used += length + 1;
}

void cells_split(struct cells *cells, char *text, char separator)
{
    if (separator == ' ')
        for (char *tab = strchr(text, '\t'); tab; tab = strchr(tab, '\t'))
            *tab = ' ';
    cells->count = 0;
    cells->used = 0;
    csv_set_delim(&cells->parser, (unsigned char)separator);
    csv_parse(&cells->parser, text, strlen(text), cell_add, NULL, cells);
    csv_fini(&cells->parser, cell_add, NULL, cells);
    while (cells->count > 0 && cells->count <= MAX_CELLS && !*cells->items[cells->count - 1])
        cells->count--;
}

/* A comma may be decimal, so it separates only where nothing else does. Tabs next to a separator
 * are padding. */
char separator_find(const char *text)
{
    bool quoted = false, tab = false, semicolon = false, comma = false;
    char before = ',';
    for (const char *at = text; *at; at++) {
        quoted ^= *at == '"';
        semicolon |= !quoted && *at == ';';
        comma |= !quoted && *at == ',';
        if (!quoted && *at == '\t' && before != ',' && !strchr(",", at[strspn(at, " \t")]))
            tab = true;
        if (*at != ' ' && *at != '\t')
            before = *at;
    }
    text += strspn(text, " ");
    const size_t digits = strspn(text, "0123456789");
    const bool spaced =
        text[digits] == ' ' && isdigit((unsigned char)text[digits + strspn(text + digits, " ")]);
    return (char)(semicolon ? ';' : tab ? '\t' : comma && !spaced ? ',' : ' ');
}

bool number_parse(const char *cell, double *value)
{
    static const char minus[] = "\u2212";
    char text[64] = "", *end = NULL;
    for (size_t i = 0; *cell && i < sizeof text - 1; i++) {
        const bool is_minus = strncmp(cell, minus, sizeof minus - 1) == 0;
        text[i] = (char)(is_minus ? '-' : *cell);
        cell += is_minus ? sizeof minus - 1 : 1;
    }
    if (!*text || *cell || text[strspn(text, "0123456789+-.,eE")])
        return false;
    char *comma = strchr(text, ',');
    if (comma)
        *comma = '.';
    *value = strtod(text, &end);
    return !*end;
}
