/* .npy files. One that is read is written as a file that gives the same array. */
#include "tools/kiln/npy.h"
#include "tests/fuzz/target.h"

#include <string.h>

static void write_and_compare(const struct array *array)
{
    struct text file = {0};
    struct array again = {0};
    kiln_status status = npy_write_header(array, &file);
    text_append(&file, array->data, array->bytes);
    if (status == KILN_OK)
        status = npy_read(fuzz_path(fuzz_file(file.data, file.length)), &again);
    assert(status == KILN_OK && element_equal(again.type, array->type));
    assert(memcmp(&again.shape, &array->shape, sizeof again.shape) == 0);
    assert(memcmp(again.data, array->data, array->bytes) == 0);
    array_free(&again);
    text_free(&file);
}

void fuzz_npy(struct text *input)
{
    struct array array = {0};
    if (npy_read(fuzz_path(fuzz_file(input->data, input->length)), &array) == KILN_OK) {
        assert(array.bytes < input->length);
        if (array.type.kind != KILN_TYPE_REAL || array.type.size != 2) /* no kernel takes float16 */
            write_and_compare(&array);
        if (array.type.kind != KILN_TYPE_STRUCT)
            array_convert(&array, (struct element){KILN_TYPE_SIGNED, sizeof(int32_t), NULL});
    }
    array_free(&array);
}
