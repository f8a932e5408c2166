#include "rtc/guard/place.h"

#include <string.h>

static bool is_digit_below(char c, int base)
{
    return c >= '0' && c < '0' + base;
}

static void place_add_file(struct text *place, const char *at, const char *end)
{
    while (at < end && *at != '"') {
        char byte = *at++;
        if (byte == '\\' && at < end && is_digit_below(*at, 8)) {
            byte = 0;
            for (int i = 0; i < 3 && at < end && is_digit_below(*at, 8); i++)
                byte = (char)(byte * 8 + *at++ - '0');
        } else if (byte == '\\' && at < end) {
            byte = (char)(*at == 'n' ? '\n' : *at);
            at++;
        }
        text_append(place, &byte, 1);
    }
}

void place_describe(struct text *place, const char *text, size_t length, size_t offset)
{
    const char *file = "<source>", *file_end = strchr(file, 0);
    int64_t line = 1;
    for (const char *at = text, *end;
         (end = memchr(at, '\n', length - (size_t)(at - text))) && end < text + offset;
         at = end + 1) {
        line++;
        if (at[0] != '#' || at[1] != ' ' || !is_digit_below(at[2], 10))
            continue;
        for (line = 0, at += 2; is_digit_below(*at, 10) && line < INT32_MAX; at++)
            line = line * 10 + (*at - '0');
        if (at[0] == ' ' && at[1] == '"') {
            file = at + 2;
            file_end = end;
        }
    }
    place_add_file(place, file, file_end);
    text_format(place, ":%lld", (long long)line);
}
