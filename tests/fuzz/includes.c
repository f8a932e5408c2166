/* The search for headers. Nulls divide the input into a source and its headers a.h and b.h. */
#include "lang/read/snapshot.h"
#include "rtc/jit/describe.h"
#include "tests/fuzz/target.h"

#include <stdio.h>
#include <string.h>

static void write_header(const char *name, const char *text)
{
    FILE *file = fopen(name, "we");
    assert(file);
    fputs(text, file);
    fclose(file);
}

static void paste(struct job *job, void *snapshot)
{
    snapshot_paste(job, snapshot, job_text(job));
}

/* A snapshot can be made one text, and what describes it is JSON. */
static void check_snapshot(struct source *source)
{
    const kiln_status status = job_perform(source->name, paste, &source->snapshot);
    assert(status == KILN_OK || *kiln_last_error());
    json_auto_t *description = describe_unit(&(struct unit){.source = source, .kernel = "k"});
    assert(description);
}

void fuzz_includes(struct text *input)
{
    const char *files[3], *end = input->data + input->length, *rest = input->data;
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        files[i] = rest;
        rest = MIN(rest + strlen(rest) + 1, end);
        if (strchr(files[i], '/')) /* an input may name no file outside the working folder */
            return;
    }
    write_header("a.h", files[1]);
    write_header("b.h", files[2]);
    char name[] = "k.c", folder[] = ".";
    struct source source = {.name = name};
    if (snapshot_take(&source.snapshot, name, files[0], (char *[]){folder, NULL}, (char *[]){NULL},
                      false) == KILN_OK)
        check_snapshot(&source);
    snapshot_free(&source.snapshot);
}
