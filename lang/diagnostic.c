#include "lang/diagnostic.h"

#include <stdio.h>

#define MAX_ERRORS 20
#define MAX_NOTES 6
#define SHOWN_BYTES 100 /* of a long line, on each side of the caret */

static bool continues_character(char byte)
{
    return (byte & 0xc0) == 0x80;
}

static void add_line_and_caret(struct text *out, const char *start, const char *at)
{
    const char *end = strchrnul(at, '\n');
    for (start = at - start > SHOWN_BYTES ? at - SHOWN_BYTES : start;
         start < at && continues_character(*start);)
        start++;
    for (end = end - at > SHOWN_BYTES ? at + SHOWN_BYTES : end;
         end > at && continues_character(*end);)
        end--;
    for (const char *c = start; c < end; c++)
        text_append(out, (unsigned char)*c < ' ' && *c != '\t' ? " " : c, 1);
    text_add(out, "\n");
    for (const char *c = start; c < at; c++)
        text_add(out, *c == '\t' ? "\t" : continues_character(*c) ? "" : " ");
    text_add(out, "^\n");
}

static void add_message(struct text *out, struct place place, const char *kind, const char *message)
{
    const char *text = place.origin->file->text.data, *at = text + place.offset;
    const char *start = memrchr(text, '\n', place.offset);
    start = start ? start + 1 : text;
    text_format(out, "%s:%u:%td: %s: %s\n", place.origin->path, place.line, at - start + 1, kind,
                message);
    add_line_and_caret(out, start, at);
}

static void add_includers(struct text *out, const struct origin *origin)
{
    if (!origin || !origin->from.origin)
        return;
    add_includers(out, origin->from.origin);
    text_format(out, "In file included from %s:%u:\n", origin->from.origin->path,
                origin->from.line);
}

/* From the outermost macro inwards. Of a long chain it shows the innermost. */
static void add_expansions(struct text *out, struct place place, int room)
{
    if (!place.origin->macro || room == 0)
        return;
    add_expansions(out, place.origin->from, room - 1);
    char note[128];
    snprintf(note, sizeof note, "expanded from macro '%.80s'", place.origin->macro->text);
    if (!place.origin->is_kilns)
        add_message(out, place, "note", note);
}

static void add_error(struct job *job, struct place place, const char *message)
{
    if (!job->errors)
        job->errors = job_text(job);
    if (!place.origin) {
        text_format(job->errors, "%s: error: %s\n", job->path, message);
        return;
    }
    add_includers(job->errors, place_in_file(place).origin);
    add_message(job->errors, place_in_file(place), "error", message);
    add_expansions(job->errors, place, MAX_NOTES);
}

static _Noreturn void stop(struct job *job, kiln_status status)
{
    job_end(job, FAIL(status, "%.*s", (int)job->errors->length - 1, text_string(job->errors)));
}

void stop_at_errors(struct job *job)
{
    if (job->errors)
        stop(job, KILN_ERR_COMPILE);
}

static bool is_same(struct place a, struct place b)
{
    return a.origin && b.origin && a.origin->file == b.origin->file && a.offset == b.offset;
}

void report_error_v(struct job *job, struct place place, const char *format, va_list arguments)
{
    const struct place spelled =
        place.origin && place.origin->is_kilns ? place_in_file(place) : place;
    for (size_t i = 0; i < job->error_places.count; i++)
        if (is_same(job->error_places.items[i], spelled))
            return;
    char message[512];
    vsnprintf(message, sizeof message, format, arguments);
    add_error(job, place, message);
    LIST_ADD(job, &job->error_places, spelled);
    if (job->error_places.count < MAX_ERRORS)
        return;
    text_format(job->errors, "%s: stopping after %d errors\n", job->path, MAX_ERRORS);
    stop(job, KILN_ERR_COMPILE);
}

void report_error(struct job *job, struct place place, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    report_error_v(job, place, format, arguments);
    va_end(arguments);
}

void refuse_limit(struct job *job, struct place place, const char *format, ...)
{
    char message[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    add_error(job, place, message);
    stop(job, KILN_ERR_INVALID);
}

void report_foreign(struct job *job, struct place place, const char *format, ...)
{
    if (job->reads_outline)
        return;
    stop_at_errors(job);
    char what[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(what, sizeof what, format, arguments);
    va_end(arguments);
    add_error(job, place,
              job->is_cuda
                  ? what
                  : job_format(job, "%s, so only the native compiler can build this", what));
    if (job->was_foreign && !job->is_cuda)
        *job->was_foreign = true;
    stop(job, KILN_ERR_COMPILE);
}
