#include "tools/kiln/npy.h"

#include "base/common.h"
#include "base/error.h"
#include "tools/kiln/dtype.h"
#include "tools/kiln/literal.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define MAGIC "\x93NUMPY"
#define MAGIC_BYTES 6
#define MAX_HEADER_BYTES MIB /* NumPy itself stops at 10,000 */
#define ALIGNMENT 64
#define GROWTH_DIGITS 21 /* NumPy leaves room for the first extent to grow in place */

/* How the data lies in a file. */
struct storage {
    bool swapped, fortran;
};

static kiln_status refuse_short(size_t got, size_t wanted, const char *part)
{
    return FAIL(KILN_ERR_INVALID, "the file is cut off: it has %zu of the %zu bytes of its %s", got,
                wanted, part);
}

static kiln_status read_part(FILE *file, void *place, size_t bytes, const char *part)
{
    const size_t got = fread(place, 1, bytes, file);
    if (ferror(file))
        return FAIL(KILN_ERR_IO, "cannot read it: %m");
    return got == bytes ? KILN_OK : refuse_short(got, bytes, part);
}

static kiln_status read_version(FILE *file, int *version)
{
    unsigned char start[MAGIC_BYTES + 2] = {0};
    const kiln_status status = read_part(file, start, sizeof start, "signature");
    if (status == KILN_ERR_IO)
        return status;
    if (memcmp(start, "PK", 2) == 0)
        return FAIL(KILN_ERR_INVALID, "it is a .npz or other zip archive, not a .npy file: unzip "
                                      "it, and give one of the .npy files in it");
    if (memcmp(start, MAGIC, strnlen((char *)start, MAGIC_BYTES)) != 0 ||
        (status == KILN_OK && memcmp(start, MAGIC, MAGIC_BYTES) != 0))
        return FAIL(KILN_ERR_INVALID, "it is not a .npy file, as numpy.save writes them");
    TRY(status);
    *version = start[MAGIC_BYTES];
    if (*version < 1 || *version > 3 || start[MAGIC_BYTES + 1] != 0)
        return FAIL(KILN_ERR_INVALID, "it has .npy format version %d.%d, not 1.0, 2.0 or 3.0",
                    *version, start[MAGIC_BYTES + 1]);
    return KILN_OK;
}

static kiln_status read_shape(const json_t *extents, struct shape *shape)
{
    if (!json_is_array(extents))
        return FAIL(KILN_ERR_INVALID, "its `shape` is not a tuple");
    if (json_array_size(extents) > ARRAY_MAX_RANK)
        return FAIL(KILN_ERR_INVALID, "its `shape` has more than %d axes", ARRAY_MAX_RANK);
    for (; shape->rank < json_array_size(extents); shape->rank++) {
        const json_t *extent = json_array_get(extents, shape->rank);
        if (!json_is_integer(extent) || json_integer_value(extent) < 0)
            return FAIL(KILN_ERR_INVALID, "its `shape` has an extent that is not 0 or more");
        shape->extents[shape->rank] = (size_t)json_integer_value(extent);
    }
    return KILN_OK;
}

static bool is_ascii(const char *text)
{
    while (*text && (unsigned char)*text < 0x80)
        text++;
    return !*text;
}

static kiln_status parse_header(const char *text, size_t length, int version, struct array *array,
                                struct storage *storage)
{
    const char *stop = NULL, *source = NULL;
    json_auto_t *header = literal_read_dictionary(text, &stop);
    if (!header || stop != text + length)
        return FAIL(KILN_ERR_INVALID, "its header is damaged at byte %td of %zu", stop - text,
                    length);
    json_t *descr = NULL, *shape = NULL;
    int fortran = 0;
    if (json_unpack(header, "{s:{s:o, s:s}, s:{s:b}, s:{s:o} !}", "descr", "value", &descr,
                    "source", &source, "fortran_order", "value", &fortran, "shape", "value",
                    &shape) != 0)
        return FAIL(KILN_ERR_INVALID, "its header must hold `descr`, `shape`, a `fortran_order` "
                                      "of True or False, and nothing else");
    storage->fortran = fortran;
    TRY(dtype_read(descr, &array->type, &storage->swapped));
    TRY(read_shape(shape, &array->shape));
    if (json_is_array(descr) && !(array->descr = strdup(source)))
        return FAIL_NO_MEMORY();
    array->fields = json_is_array(descr) ? json_incref(descr) : NULL;
    array->descr_utf8 = version == 3 && !is_ascii(source);
    return array_measure(array);
}

static kiln_status read_header(FILE *file, struct array *array, struct storage *storage)
{
    int version = 0;
    uint32_t length = 0;
    TRY(read_version(file, &version));
    TRY(read_part(file, &length, version == 1 ? 2 : 4, "header's length"));
    length = le32toh(length);
    if (length > MAX_HEADER_BYTES)
        return FAIL(KILN_ERR_INVALID, "its header of %u bytes is past the limit of %zu", length,
                    MAX_HEADER_BYTES);
    char *text = calloc(length + 1, 1);
    if (!text)
        return FAIL_NO_MEMORY();
    kiln_status status = read_part(file, text, length, "header");
    if (status == KILN_OK)
        status = parse_header(text, length, version, array, storage);
    free(text);
    return status;
}

/* A header that promises more than a pipe brings costs nothing: untouched pages are not backed. */
static kiln_status read_data(FILE *file, struct array *array)
{
    struct stat info;
    if (fstat(fileno(file), &info) == 0 && S_ISREG(info.st_mode)) {
        const size_t left = (size_t)(info.st_size - ftello(file));
        if (left < array->bytes)
            return refuse_short(left, array->bytes, "data");
    }
    TRY(array_allocate(array));
    TRY(read_part(file, array->data, array->bytes, "data"));
    if (getc(file) != EOF)
        return FAIL(KILN_ERR_INVALID,
                    "more follows the %zu bytes of data that its header announces: the file is "
                    "damaged, or holds several arrays",
                    array->bytes);
    return KILN_OK;
}

static void swap_bytes(struct array *array)
{
    for (size_t i = 0; i < array->count; i++) {
        char *low = array_at(array, i);
        for (char *high = low + array->type.size - 1; low < high; low++, high--) {
            const char kept = *low;
            *low = *high;
            *high = kept;
        }
    }
}

static kiln_status reorder_from_fortran(struct array *array)
{
    const struct shape *shape = &array->shape;
    struct array ordered = {.type = array->type, .shape = *shape};
    TRY(array_allocate(&ordered));
    size_t strides[ARRAY_MAX_RANK] = {0}, position[ARRAY_MAX_RANK] = {0}, from = 0;
    for (size_t axis = 0; axis < shape->rank; axis++)
        strides[axis] = axis ? strides[axis - 1] * shape->extents[axis - 1] : 1;
    for (size_t to = 0; to < array->count; to++) {
        memcpy(array_at(&ordered, to), array_at(array, from), array->type.size);
        for (size_t axis = shape->rank; axis-- > 0; position[axis] = 0) {
            from += strides[axis];
            if (++position[axis] < shape->extents[axis])
                break;
            from -= strides[axis] * shape->extents[axis];
        }
    }
    free(array->data);
    array->data = ordered.data;
    return KILN_OK;
}

static kiln_status read_array(FILE *file, struct array *array)
{
    struct storage storage = {0};
    TRY(read_header(file, array, &storage));
    if (array->type.size == 0)
        return FAIL(KILN_ERR_INVALID, "its elements have no bytes");
    TRY(read_data(file, array));
    if (storage.swapped)
        swap_bytes(array);
    return storage.fortran ? reorder_from_fortran(array) : KILN_OK;
}

kiln_status npy_read(const char *path, struct array *array)
{
    if (strcmp(path, "-") == 0)
        return read_array(stdin, array);
    FILE *file = fopen(path, "rbe");
    if (!file)
        return FAIL(errno == ENOENT ? KILN_ERR_NOT_FOUND : KILN_ERR_IO, "cannot open it: %m");
    const kiln_status status = read_array(file, array);
    fclose(file);
    return status;
}

static void write_dictionary(const struct array *array, struct text *out)
{
    const struct shape *shape = &array->shape;
    text_add(out, "{'descr': ");
    if (array->descr)
        text_add(out, array->descr);
    else
        dtype_write(array->type, out);
    text_add(out, ", 'fortran_order': False, 'shape': (");
    for (size_t axis = 0; axis < shape->rank; axis++)
        text_format(out, "%s%zu", axis ? ", " : "", shape->extents[axis]);
    text_add(out, shape->rank == 1 ? ",), }" : "), }");
    if (shape->rank > 0)
        text_format(out, "%*s", GROWTH_DIGITS - snprintf(NULL, 0, "%zu", shape->extents[0]), "");
}

/* The header's length with its padding, which is at least a space and a newline. */
static size_t padded_length(size_t length, size_t length_bytes)
{
    const size_t prefix = MAGIC_BYTES + 2 + length_bytes;
    return roundup(prefix + length + 2, (size_t)ALIGNMENT) - prefix;
}

kiln_status npy_write_header(const struct array *array, struct text *out)
{
    struct text dictionary = {0};
    write_dictionary(array, &dictionary);
    TRY(text_check(&dictionary));
    const int version = array->descr_utf8                                  ? 3
                        : padded_length(dictionary.length, 2) > UINT16_MAX ? 2
                                                                           : 1;
    const size_t length_bytes = version == 1 ? 2 : 4;
    const size_t length = padded_length(dictionary.length, length_bytes);
    const uint32_t little_endian = htole32((uint32_t)length);
    text_add(out, MAGIC);
    text_append(out, (const char[]){(char)version, 0}, 2);
    text_append(out, (const char *)&little_endian, length_bytes);
    text_format(out, "%-*s\n", (int)length - 1, dictionary.data);
    text_free(&dictionary);
    return text_check(out);
}
