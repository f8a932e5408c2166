/* Entries of the disk cache: as files, and as the metadata behind a checksum that is right. */
#include "cache/entry.h"
#include "base/cpu_features.h"
#include "tests/fuzz/target.h"
#include "tools/kiln/cache/catalog.h"
#include "tools/kiln/cache/difference.h"

#include <string.h>

#define HITS_OFFSET 96 /* the 16 bytes that an entry's checksum leaves out */
#define PARTS_OFFSET 112

/* A file that is accepted is the one that would be written for its contents. */
static void try_as_file(const struct text *input)
{
    struct disk_entry entry;
    const int descriptor = fuzz_file(input->data, input->length);
    if (entry_peek(descriptor, &entry) == KILN_OK)
        assert(entry_file_bytes(&entry) == input->length);
    entry_free(&entry);
    if (entry_read(descriptor, &entry) != KILN_OK)
        return;
    struct text copy = {0};
    const int output = fuzz_file("", 0);
    const bool copied =
        entry_write(output, &entry) && text_read(&copy, output, "copy", ENTRY_MAX_BYTES) == KILN_OK;
    assert(copied && copy.length == input->length);
    assert(memcmp(copy.data, input->data, HITS_OFFSET) == 0);
    assert(
        !memcmp(copy.data + PARTS_OFFSET, input->data + PARTS_OFFSET, copy.length - PARTS_OFFSET));
    text_free(&copy);
    entry_free(&entry);
}

/* An array of two objects is compared, as `kiln cache why` compares entries. */
static void try_as_metadata(const struct text *input)
{
    json_auto_t *pair = json_loadb(input->data, input->length, 0, NULL);
    const json_t *before = json_array_get(pair, 0), *after = json_array_get(pair, 1);
    if (!json_is_object(before) || !json_is_object(after))
        return;
    SCOPED(text) values = {0};
    facts_add_values(after, &values);
    cpu_features_cover(report_text_at(before, "cpu"), report_text_at(after, "cpu"));
    difference_is_meaningful(before, after);
    json_auto_t *phrases = difference_describe(before, after);
    assert(json_array_size(phrases) >= MAX(1, difference_count(before, after)));
}

void fuzz_entry(struct text *input)
{
    try_as_file(input);
    try_as_metadata(input);
}
