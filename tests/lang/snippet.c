#include "tests/lang/snippet.h"

#include "lang/lang.h"
#include "lang/read/snapshot.h"
#include "tests/support/rig.h"

kiln_status snippet_compile(const char *source, struct image **out)
{
    static char *const none[] = {NULL};
    struct snapshot snapshot;
    struct declarations declared = {0};
    struct outcome refusal = {0};
    struct lang_output output = {0};
    const struct lang_source input = {&snapshot, none, none, none, false, false};
    *out = NULL;
    kiln_status status = snapshot_take(&snapshot, "user.c", source, none, none, false);
    if (status == KILN_OK)
        status = lang_declare(&input, TIER_TCC, &declared, &refusal, NULL);
    if (status == KILN_OK)
        status = outcome_report(&refusal);
    if (status == KILN_OK && declared.all.kernel_count > 0) {
        const struct lang_build build = {.tier = TIER_TCC,
                                         .expected = &declared.all,
                                         .kernel = declared.all.kernels[0].name,
                                         .values = declared.all.defaults,
                                         .shape = 1};
        status = lang_emit(&input, &build, &output);
    }
    if (status == KILN_OK && output.text.length > 0) {
        struct compilation job;
        const struct compile_request request = {
            .text = &output.text, .file = "user.c", .imports = &output.imports};
        status = compilation_start(&job, &tcc_compiler, request);
        *out = job.image;
        job.image = NULL;
        compilation_end(&job);
    }
    lang_output_free(&output);
    outcome_clear(&refusal);
    declarations_free(&declared);
    snapshot_free(&snapshot);
    return status;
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
    const kiln_status status = snippet_compile(source, &image);
    image_destroy(image);
    return status;
}

void snippet_launch(const struct image *image, void *out)
{
    const struct kiln_block_ launch = {.kiln_count = 1, .kiln_step = UINT64_C(1) << 63};
    ck_assert_ptr_nonnull(image);
    image->entry(&launch, &out, 0, 1);
}

int64_t snippet_run(const char *top, const char *body)
{
    struct image *image;
    OK(snippet_compile(snippet_kernel(top, body), &image));
    int64_t result = -999;
    snippet_launch(image, &result);
    image_destroy(image);
    return result;
}

void snippet_expect(const char *top, const char *body, int64_t expected)
{
    static const char *const tiers[][3] = {
        {"rtc=tcc", "cc=none"}, {"rtc=native", "cc=gcc"}, {"rtc=native", "cc=clang"}};
    test_share_cache();
    for (size_t i = 0; i < COUNT_OF(tiers); i++) {
        if (i > 0 && !test_has_program(tiers[i][1] + strlen("cc=")))
            continue;
        struct rig rig = rig_open(tiers[i]);
        kiln_kernel *kernel = rig_kernel(
            &rig, test_format("%s\nKILN_KERNEL(k, KILN_OUT(long, out)) { %s }\n", top, body), -1);
        const int64_t actual = rig_run(&rig, kernel);
        ck_assert_msg(actual == expected, "%s gives %jd, not %jd, for: %.500s", tiers[i][1], actual,
                      expected, body);
        kiln_kernel_destroy(kernel);
        rig_close(&rig);
    }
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
