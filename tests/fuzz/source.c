/* C source, through the front end for each tier, and libtcc. It gets its text or a message. */
#include "lang/lang.h"
#include "rtc/compilers/tcc/compiler.h"
#include "tests/fuzz/target.h"

/* libtcc must take all that the front end writes for it. */
static void build(const struct lang_source *source, const struct lang_build *wanted)
{
    struct lang_output output;
    const kiln_status status = lang_emit(source, wanted, &output);
    assert(status == KILN_OK ? output.text.length > 0 : *kiln_last_error());
    if (status == KILN_OK && wanted->tier == TIER_TCC) {
        struct compilation job;
        const struct compile_request request = {
            .text = &output.text, .file = "k.c", .imports = &output.imports};
        const kiln_status compiled = compilation_start(&job, &tcc_compiler, request);
        assert(compiled == KILN_OK);
        image_destroy(job.image);
        job.image = NULL;
        compilation_end(&job);
    }
    lang_output_free(&output);
}

/* No header is searched for, so it opens no file. */
void fuzz_source(struct text *input)
{
    static char *const none[] = {NULL};
    struct snapshot snapshot = {0};
    struct declarations declared = {0};
    struct outcome refusal = {0};
    const struct lang_source source = {&snapshot, none, none};
    if (snapshot_load_file(&snapshot, "k.c", input->data) == KILN_OK &&
        lang_declare(&source, TIER_TCC, &declared, &refusal, NULL) == KILN_OK &&
        declared.all.kernel_count > 0)
        for (int tier = 0; tier < TIER_COUNT; tier++)
            build(&source, &(struct lang_build){
                               .tier = (enum tier)tier,
                               .expected = &declared.all,
                               .kernel = declared.all.kernels[0].name,
                               .values = tier == TIER_AHEAD ? NULL : declared.all.defaults});
    outcome_clear(&refusal);
    declarations_free(&declared);
    snapshot_free(&snapshot);
}
