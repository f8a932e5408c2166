#include "cache/entry.h"

#include "base/error.h"
#include "base/file.h"

#include <endian.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define MAGIC "KILNCODE"

/* All numbers are little-endian. */
struct header {
    char magic[8];
    uint64_t version;
    uint64_t key[2], request[2];
    uint64_t compile_time;
    uint64_t lengths[ENTRY_PARTS];
    uint64_t checksum[2]; /* of all above, and the parts */
    uint64_t hits[2];     /* the count and its complement: the one thing that is ever rewritten */
};

_Static_assert(sizeof(struct header) == 112, "the format is fixed");

static void store_key(uint64_t words[2], struct key key)
{
    words[0] = htole64(key.low);
    words[1] = htole64(key.high);
}

static struct key load_key(const uint64_t words[2])
{
    return (struct key){le64toh(words[0]), le64toh(words[1])};
}

static void store_hits(uint64_t words[2], int64_t hits)
{
    words[0] = htole64((uint64_t)MAX(hits, 0));
    words[1] = ~words[0];
}

static int64_t load_hits(const uint64_t words[2])
{
    return words[0] == ~words[1] ? (int64_t)le64toh(words[0]) : -1;
}

static struct key checksum(const struct header *header, const struct disk_entry *entry)
{
    struct key sum = {0};
    key_add(&sum, header, offsetof(struct header, checksum));
    for (int i = 0; i < ENTRY_PARTS; i++)
        key_add(&sum, entry->parts[i].data, entry->parts[i].length);
    return sum;
}

uint64_t entry_file_bytes(const struct disk_entry *entry)
{
    uint64_t bytes = sizeof(struct header);
    for (int i = 0; i < ENTRY_PARTS; i++)
        bytes += entry->parts[i].length;
    return bytes;
}

bool entry_write(int descriptor, const struct disk_entry *entry)
{
    struct header header = {.version = htole64(ENTRY_FORMAT_VERSION),
                            .compile_time = htole64((uint64_t)entry->compile_time)};
    memcpy(header.magic, MAGIC, sizeof header.magic);
    store_key(header.key, entry->id.key);
    store_key(header.request, entry->id.request);
    for (int i = 0; i < ENTRY_PARTS; i++)
        header.lengths[i] = htole64(entry->parts[i].length);
    store_key(header.checksum, checksum(&header, entry));
    store_hits(header.hits, entry->hits);

    bool written = file_write_at(descriptor, &header, sizeof header, 0);
    uint64_t offset = sizeof header;
    for (int i = 0; i < ENTRY_PARTS && written; i++) {
        written = file_write_at(descriptor, entry->parts[i].data, entry->parts[i].length, offset);
        offset += entry->parts[i].length;
    }
    return written;
}

bool entry_write_hits(int descriptor, int64_t hits)
{
    uint64_t words[2];
    store_hits(words, hits);
    return file_write_at(descriptor, words, sizeof words, offsetof(struct header, hits));
}

bool entry_count_hit(int descriptor)
{
    uint64_t words[2];
    if (!file_read_at(descriptor, words, sizeof words, offsetof(struct header, hits)))
        return false;
    const int64_t hits = load_hits(words);
    return entry_write_hits(descriptor, MAX(hits, 0) + (hits < INT64_MAX));
}

static kiln_status read_header(int descriptor, struct header *header, struct disk_entry *out)
{
    struct stat info;
    if (fstat(descriptor, &info) != 0)
        return FAIL_SYSTEM("it cannot be read: %m");
    if (!S_ISREG(info.st_mode) || (size_t)info.st_size < sizeof *header)
        return FAIL(KILN_ERR_INVALID, "it is %s", info.st_size > 0 ? "cut off" : "empty");
    if (!file_read_at(descriptor, header, sizeof *header, 0))
        return FAIL_SYSTEM("it cannot be read: %m");
    if (memcmp(header->magic, MAGIC, sizeof header->magic) != 0 ||
        le64toh(header->version) != ENTRY_FORMAT_VERSION)
        return FAIL(KILN_ERR_INVALID, "it does not start as an entry of format %d does",
                    ENTRY_FORMAT_VERSION);
    out->id = (struct entry_id){load_key(header->request), load_key(header->key)};
    out->compile_time = (int64_t)le64toh(header->compile_time);
    out->hits = load_hits(header->hits);
    for (int i = 0; i < ENTRY_PARTS; i++)
        out->parts[i].length = MIN(le64toh(header->lengths[i]), ENTRY_MAX_BYTES);
    const uint64_t bytes = entry_file_bytes(out);
    if (bytes > ENTRY_MAX_BYTES || bytes != (uint64_t)info.st_size)
        return FAIL(KILN_ERR_INVALID, "it is cut off, or its length is wrong");
    return KILN_OK;
}

static kiln_status read_parts(int descriptor, int count, struct disk_entry *out)
{
    struct header header;
    TRY(read_header(descriptor, &header, out));
    size_t length = 0;
    for (int i = 0; i < count; i++)
        length += out->parts[i].length;
    out->storage = malloc(length + 1);
    if (!out->storage)
        return FAIL_NO_MEMORY();
    if (!file_read_at(descriptor, out->storage, length, sizeof header))
        return FAIL_SYSTEM("it cannot be read: %m");
    const char *data = out->storage;
    for (int i = 0; i < count; data += out->parts[i++].length)
        out->parts[i].data = data;
    if (count == ENTRY_PARTS && !key_equal(checksum(&header, out), load_key(header.checksum)))
        return FAIL(KILN_ERR_INVALID, "its checksum is wrong");
    return KILN_OK;
}

static kiln_status read_or_free(int descriptor, int count, struct disk_entry *out)
{
    *out = (struct disk_entry){0};
    const kiln_status status = read_parts(descriptor, count, out);
    if (status != KILN_OK)
        entry_free(out);
    return status;
}

kiln_status entry_read(int descriptor, struct disk_entry *out)
{
    return read_or_free(descriptor, ENTRY_PARTS, out);
}

kiln_status entry_peek(int descriptor, struct disk_entry *out)
{
    return read_or_free(descriptor, ENTRY_METADATA + 1, out);
}

void entry_free(struct disk_entry *entry)
{
    free(entry->storage);
    *entry = (struct disk_entry){0};
}
