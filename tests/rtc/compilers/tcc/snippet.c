#include "tests/rtc/compilers/tcc/snippet.h"

#include <stdlib.h>

static const char *header(const char *name)
{
    return test_read(test_source_path(test_format("include/kiln/%s.h", name)), NULL);
}

const char *snippet_unit(const char *source)
{
    return test_format("#define KILN_UNIT_\n%s%s%s%s%s#line 1 \"user.c\"\n%s", header("detail/abi"),
                       header("detail/each"), header("detail/declare"), header("detail/cpu_ops"),
                       header("kernel"), source);
}

const char *snippet_kernel(const char *top, const char *body)
{
    return test_format("%s\nKILN_KERNEL(run, KILN_OUT(long, out)) { %s }\n", top, body);
}

const char *snippet_repeat(const char *piece, int count)
{
    struct text text = {0};
    for (int i = 0; i < count; i++) {
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wformat-nonliteral"
        text_format(&text, piece, i, i + 1);
#pragma GCC diagnostic pop
    }
    const char *result = test_format("%s", text_string(&text));
    text_free(&text);
    return result;
}

kiln_status snippet_build(const char *source)
{
    struct image *image;
    const kiln_status status = tcc_compiler_build(snippet_unit(source), &image);
    ck_assert((image != NULL) == (status == KILN_OK));
    image_destroy(image);
    return status;
}

void snippet_launch(const struct image *image, void *out)
{
    const struct kiln_record_ *record = image->records;
    while (record->kind != KILN_RECORD_KERNEL_ || strcmp(record->name, "run") != 0)
        record = record->kiln_next;
    const struct kiln_block_ launch = {
        .kiln_count = 1, .kiln_step = UINT64_C(1) << 63, .kiln_threads = 1};
    record->entry(&launch, &out, 0, 1);
}

int64_t snippet_run(const char *top, const char *body)
{
    struct image *image;
    OK(tcc_compiler_build(snippet_unit(snippet_kernel(top, body)), &image));
    int64_t result = -999;
    snippet_launch(image, &result);
    image_destroy(image);
    return result;
}

int64_t snippet_bits(const char *expression)
{
    return snippet_run("", test_format("*(double *)out = %s;", expression));
}

int64_t bits_of(double value)
{
    int64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}
