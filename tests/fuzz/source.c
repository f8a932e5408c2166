/* C or CUDA source, through the front end for each tier, and libtcc. It gets its text or a message.
 */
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

static void build_first(const struct lang_source *source, const kiln_declarations *declared)
{
    for (int tier = 0; tier < TIER_COUNT && declared->kernel_count > 0; tier++)
        build(source,
              &(struct lang_build){
                  .tier = (enum tier)tier,
                  .expected = source->is_cuda ? NULL : declared,
                  .kernel = declared->kernels[0].name,
                  .values = tier == TIER_AHEAD || source->is_cuda ? NULL : declared->defaults,
                  .shape = source->is_cuda && tier != TIER_AHEAD ? shape_of(16, 3, 1) : 0});
    struct lang_source checked = *source;
    checked.is_checked = true;
    if (declared->kernel_count > 0)
        build(&checked, &(struct lang_build){.tier = TIER_TCC,
                                             .kernel = declared->kernels[0].name,
                                             .shape = shape_of(48, 1, 1)});
}

/* No header is searched for, so it opens no file. */
static void try_source(const struct text *input, bool is_cuda)
{
    static char *const none[] = {NULL};
    struct snapshot snapshot = {0};
    struct declarations declared = {0};
    struct outcome refusal = {0};
    const struct lang_source source = {&snapshot, none, none, none, is_cuda, false};
    if (snapshot_load_file(&snapshot, "k.c", input->data) == KILN_OK &&
        lang_declare(&source, TIER_TCC, &declared, &refusal, NULL) == KILN_OK)
        build_first(&source, &declared.all);
    outcome_clear(&refusal);
    declarations_free(&declared);
    snapshot_free(&snapshot);
}

void fuzz_source(struct text *input)
{
    try_source(input, false);
}

void fuzz_cuda(struct text *input)
{
    try_source(input, true);
}
