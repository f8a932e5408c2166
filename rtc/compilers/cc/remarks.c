#include "rtc/compilers/cc/remarks.h"

#include "base/common.h"

#include <poll.h>
#include <stdlib.h>
#include <string.h>

#define LOG_BYTES (16 * MIB)

/* What follows FILE:LINE:COLUMN in gcc's and in clang's remarks. */
static const struct phrase {
    const char *text;
    enum { VECTORISED, MISSED, REASON } meaning;
} phrases[] = {
    {": optimized: loop vectorized using ", VECTORISED},
    {": missed: couldn't vectorize loop", MISSED},
    {": missed: not vectorized: ", REASON},
    {": missed: statement ", REASON}, /* "clobbers memory", and then a call */
    {": remark: vectorized loop (", VECTORISED},
    {": remark: loop not vectorized: ", MISSED},
};

static kiln_status run_to_end(struct compilation *job)
{
    while (!job->image) {
        job->process.log_limit = LOG_BYTES;
        poll(&(struct pollfd){job->process.diagnostics, POLLIN, 0}, 1, -1);
        TRY(cc_calls.resume(job));
    }
    image_destroy(job->image);
    return KILN_OK;
}

static kiln_status compile(const struct cc *cc, struct compile_request request, struct text *log)
{
    static const char *const gcc[] = {"-fopt-info-vec-optimized-missed", NULL};
    static const char *const clang[] = {"-Rpass=loop-vectorize", "-Rpass-analysis=loop-vectorize",
                                        "-fno-caret-diagnostics", NULL};
    struct string_list flags = {0};
    kiln_status status =
        string_list_add_all(&flags, (const char *const *)string_list_array(request.flags));
    if (status == KILN_OK)
        status = string_list_add_all(&flags, cc->is_clang ? clang : gcc);
    if (status == KILN_OK) {
        struct compilation job;
        request.flags = &flags;
        status = compilation_start(&job, &cc->compiler, request);
        if (status == KILN_OK)
            status = run_to_end(&job);
        text_add(log, text_string(&job.process.log));
        compilation_end(&job);
    }
    string_list_free(&flags);
    return status == KILN_OK ? text_check(log) : status;
}

/* clang places a remark at its function if the file is not one that it has opened, as none of a
 * snapshot is, and gives the true place in a note. This moves that to the front of the remark. */
static void mend_place(struct text *remark, const char *later)
{
    static const char note[] = "note: could not determine the original source location for ";
    const char *next = strstr(later, ": remark: ");
    const char *place =
        memmem(later, next ? (size_t)(next - later) : strlen(later), note, strlen(note));
    const char *rest = strstr(remark->data, ": remark: ");
    if (!place)
        return;
    place += strlen(note);
    struct text mended = {0};
    text_format(&mended, "%.*s%s", (int)strcspn(place, "\n"), place, rest);
    text_free(remark);
    *remark = mended;
}

/* A loop that was copied, by inlining or for its last few iterations, counts as vectorised if any
 * copy is. `loops` is keyed by FILE:LINE. `*latest` is the loop that a reason would be about. */
static void read_remark(char *line, json_t **loops, json_t **latest)
{
    const struct phrase *phrase = phrases;
    char *end = NULL;
    while (phrase < phrases + COUNT_OF(phrases) && !(end = strstr(line, phrase->text)))
        phrase++;
    if (!end)
        return;
    char *remark = end + strlen(phrase->text);
    remark[strcspn(remark, phrase->meaning == VECTORISED ? "[)" : "[")] = '\0';
    for (size_t length = strlen(remark); length > 0 && strchr(" .", remark[length - 1]);)
        remark[--length] = '\0';
    if (phrase->meaning == REASON) {
        json_object_set_new(*latest, "remark", document_string(remark));
        *latest = NULL;
        return;
    }
    *end = '\0';
    char *column = strrchr(line, ':');
    *(column ? column : end) = '\0';
    json_auto_t *place = document_string(line);
    const json_t *known = json_object_get(*loops, json_string_value(place));
    *latest = NULL;
    if (known && (phrase->meaning == MISSED || json_is_true(json_object_get(known, "vectorised"))))
        return;
    document_set(loops, json_string_value(place),
                 json_pack("{sb so}", "vectorised", phrase->meaning == VECTORISED, "remark",
                           document_string(remark)));
    if (phrase->meaning == MISSED)
        *latest = json_object_get(*loops, json_string_value(place));
}

kiln_status remarks_collect(const struct cc *cc, struct compile_request request, json_t **out)
{
    struct text log = {0};
    const kiln_status status = compile(cc, request, &log);
    json_auto_t *loops = json_object();
    json_t *latest = NULL;
    for (char *rest = status == KILN_OK ? log.data : NULL; rest;) {
        struct text line = {0};
        text_add(&line, strsep(&rest, "\n"));
        if (rest && strstr(text_string(&line), ": remark: "))
            mend_place(&line, rest);
        if (line.data)
            read_remark(line.data, &loops, &latest);
        text_free(&line);
    }
    text_free(&log);
    TRY(status);
    *out = json_incref(loops);
    return *out ? KILN_OK : FAIL_NO_MEMORY();
}
