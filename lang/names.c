#include "lang/names.h"

#include <string.h>

static bool is_in_word(char c)
{
    return c & 0x80 || c == '_' || c == '$' || c == '\\' || (c >= '0' && c <= '9') ||
           ((c | 0x20) >= 'a' && (c | 0x20) <= 'z');
}

void name_tidy(const char *name, struct text *out)
{
    text_add(out, "");
    for (char last = 0; *name; last = *name++) {
        const size_t spaces = strspn(name, " \t\n");
        if (!*(name += spaces))
            break;
        text_add(out,
                 last == ',' || (spaces > 0 && is_in_word(last) && is_in_word(*name)) ? " " : "");
        text_append(out, name, 1);
    }
}

void name_mangle(const char *name, struct text *out)
{
    for (; *name; name++)
        text_format(out, is_in_word(*name) ? "%c" : "_%02X", (unsigned char)*name);
}
