/* The scan for includes. Nulls divide the input into a source and its headers a.h and b.h. */
#include "rtc/jit/describe.h"
#include "rtc/jit/directives.h"
#include "rtc/jit/snapshot.h"
#include "tests/fuzz/target.h"

#include <stdio.h>
#include <string.h>

/* An input may name no file outside the working folder. */
static bool stays_here(const char *source)
{
    struct text text = {0};
    struct directives found = {0};
    bool stays = true;
    text_add(&text, source);
    if (directives_normalize(&text, "input") == KILN_OK)
        directives_find(&found, &text, "input", 0);
    for (size_t i = 0; i < found.count; i++)
        stays &= found.items[i].kind != DIRECTIVE_INCLUDE || !strchr(found.items[i].operand, '/');
    directives_free(&found);
    text_free(&text);
    return stays;
}

static void write_header(const char *name, const char *text)
{
    FILE *file = fopen(name, "we");
    assert(file);
    fputs(text, file);
    fclose(file);
}

/* A snapshot is its pieces, and what describes it is JSON. */
static void check_snapshot(const struct source *source)
{
    struct snapshot_piece piece = {.end = source->snapshot.data};
    while (snapshot_next_piece(&piece))
        assert(piece.start < piece.end && piece.text <= piece.end);
    assert(piece.end == source->snapshot.data + source->snapshot.length);
    json_auto_t *description = describe_unit(&(struct unit){.source = source, .kernel = "k"});
    assert(description);
}

void fuzz_includes(struct text *input)
{
    const char *files[3], *end = input->data + input->length, *rest = input->data;
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        files[i] = rest;
        rest = MIN(rest + strlen(rest) + 1, end);
        if (!stays_here(files[i]))
            return;
    }
    write_header("a.h", files[1]);
    write_header("b.h", files[2]);
    char name[] = "k.c", folder[] = ".";
    struct source source = {.name = name};
    if (snapshot_take(&source.snapshot, name, files[0], (char *[]){folder, NULL}) == KILN_OK)
        check_snapshot(&source);
    text_free(&source.snapshot);
}
