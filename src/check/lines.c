/* From a site to a line of the source, by addr2line, which comes with the compiler's linker. */
#include "src/check/code.h"

#include "base/file.h"

#include <inttypes.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define LONGEST_QUOTE 120

static kiln_status run_addr2line(const struct code *code, uint32_t site, int input, int output)
{
    char address[16];
    snprintf(address, sizeof address, "%" PRIx32, site - 1); /* within the call */
    const char *argv[] = {"/usr/bin/env", "addr2line", "-e", "/proc/self/fd/0", address, NULL};
    struct process process;
    TRY(process_start(&process, (char *const *)argv, code->module->rtc->cc.environment.items, input,
                      output));
    while (!process_collect(&process))
        poll(&(struct pollfd){process.diagnostics, POLLIN, 0}, 1, -1);
    process_finish(&process);
    text_free(&process.log);
    return KILN_OK;
}

/* Gives "/folder/file.c:12", or nothing. */
static void ask(const struct code *code, uint32_t site, struct text *answer)
{
    const int input = file_create_in_memory("kiln-kernel");
    const int output = file_create_in_memory("kiln-line");
    if (input >= 0 && output >= 0 &&
        file_write_at(input, code->build->file, code->build->file_bytes, 0) &&
        run_addr2line(code, site, input, output) == KILN_OK && lseek(output, 0, SEEK_SET) == 0)
        text_read(answer, output, "a line", MIB);
    if (input >= 0)
        close(input);
    if (output >= 0)
        close(output);
}

/* The text of a line, or null. */
static const char *find_line(const struct source_file *file, long number)
{
    const char *line = file->text.data;
    for (; line && number > 1; number--)
        line = (line = strchr(line, '\n')) ? line + 1 : NULL;
    return line && number == 1 ? line + strspn(line, " \t") : NULL;
}

/* The compiler puts its folder in front of a relative path. So this looks for the longest of the
 * program's paths that `path` ends in. */
static void quote(const struct source *source, const char *path, long number, struct text *out)
{
    size_t longest = 0;
    const char *text = NULL;
    for (size_t i = 0; i < source->snapshot.file_count; i++) {
        const struct source_file *file = source->snapshot.files[i];
        const size_t length = strlen(file->path);
        if (length > longest && length <= strlen(path) &&
            strcmp(path + strlen(path) - length, file->path) == 0 && find_line(file, number)) {
            longest = length;
            text = find_line(file, number);
        }
    }
    text_format(out, "%s:%ld", text ? path + strlen(path) - longest : path, number);
    if (text)
        text_format(out, ": %.*s", (int)MIN(strcspn(text, "\n"), LONGEST_QUOTE), text);
}

static char *look_up(const struct code *code, uint32_t site)
{
    struct text answer = {0}, out = {0};
    ask(code, site, &answer);
    char *colon = answer.data ? strrchr(answer.data, ':') : NULL;
    if (colon) {
        *colon = '\0';
        quote(&code->module->source, answer.data, strtol(colon + 1, NULL, 10), &out);
    } else {
        text_format(&out, "%s+0x%" PRIx32 " (addr2line, from binutils, would give the line)",
                    code->module->source.name, site);
    }
    text_free(&answer);
    return text_check(&out) == KILN_OK ? out.data : NULL;
}

const char *code_line(struct code *code, uint32_t site)
{
    for (const struct line *line = code->lines; line; line = line->next)
        if (line->site == site)
            return line->text;
    struct line *line = malloc(sizeof *line);
    char *text = line ? look_up(code, site) : NULL;
    if (!text) {
        free(line);
        return code->module->source.name;
    }
    *line = (struct line){code->lines, site, text};
    code->lines = line;
    return text;
}
