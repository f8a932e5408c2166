#include "tests/threads/oracle.h"

#include "base/text.h"
#include "tests/threads/tiers.h"

static const char oracle[] =
    "static struct kiln_block_ block; static u32 in[%1$d], *own, *items; static int n;\n"
    "static void (*kernel)(kiln_context, const u32 *, u32 *, u32 *, int);\n"
    "static void body(void) { kernel(&block, in, own, items, n); }\n"
    "static void run(__typeof__(kernel) which, int blocks, int threads, int count) {\n"
    "    const int words = %2$d * blocks * threads;\n"
    "    kernel = which, n = count, own = calloc(words + n, 4), items = own + words;\n"
    "    block = (struct kiln_block_){0, blocks, (uint64_t)INT64_MAX / blocks + 1};\n"
    "    for (; block.kiln_id < blocks; block.kiln_id++) fibers_run_block(threads, body);\n"
    "    fwrite(own, 4, words + n, stdout); }\n"
    "int main(void) { fread(in, 4, %1$d, fopen(\"in\", \"r\")); freopen(\"expected\", \"w\", "
    "stdout);\n";

static const uint32_t *predict(const struct batch *batch, const uint32_t *in)
{
    struct text text = {0};
    text_format(&text, "#include \"tests/threads/fibers.h\"\n%s", batch->source);
    text_format(&text, oracle, IN_WORDS, OWN_WORDS);
    for (const struct launch *at = batch->launches; at < batch->launches + batch->count; at++)
        text_format(&text, "run(kiln_body_%s, %d, %d, %d);\n", at->name, at->blocks, at->threads,
                    at->n);
    text_add(&text, "}\n");
    test_write("oracle.c", text.data);
    test_write_bytes("in", in, IN_WORDS * sizeof *in);
    text_free(&text);
    const struct test_run build =
        RUN("cc", "-w", "-fwrapv", "-ffp-contract=off", "-U_FORTIFY_SOURCE", "-I",
            test_source_path("."), "-I", test_source_path("include"), "oracle.c", "-o", "oracle",
            "-lm");
    ck_assert_msg(build.status == 0, "%.2000s", build.err);
    ck_assert_int_eq(RUN("./oracle").status, 0);
    return (const uint32_t *)test_read("expected", NULL);
}

static void compare(const struct trial *trial, const struct launch *launch, const char *name,
                    const uint32_t *actual, const uint32_t *expected, int count)
{
    const int all = launch->blocks * launch->threads;
    for (int i = 0; i < count; i++)
        if (actual[i] != expected[i])
            ck_abort_msg("with %s, %d blocks of %d and n = %d, %s[%d * ALL + %d] is %#x, not %#x, "
                         "in\n%.3500s",
                         trial->name, launch->blocks, launch->threads, launch->n, name, i / all,
                         i % all, actual[i], expected[i], launch->text);
}

static void try_on(int tier, const struct batch *batch, const uint32_t *given,
                   const uint32_t *expected)
{
    struct trial trial = trial_open(tier, "k.c", batch->source);
    uint32_t *in =
        memcpy(trial_buffer(&trial, IN_WORDS * sizeof *in), given, IN_WORDS * sizeof *in);
    for (int k = 0; k < batch->count; k++) {
        const struct launch *launch = &batch->launches[k];
        const int words = OWN_WORDS * launch->blocks * launch->threads;
        uint32_t *own = trial_buffer(&trial, (size_t)words * 4),
                 *items = trial_buffer(&trial, (size_t)launch->n * 4);
        kiln_kernel *kernel = NULL;
        OK(kiln_specialize(trial.program, launch->name, NULL, 0, &kernel));
        OK(KILN_LAUNCH(trial.rig.stream, kernel,
                       ((kiln_grid){.blocks = launch->blocks, .threads = launch->threads}), in, own,
                       items, launch->n));
        OK(kiln_stream_sync(trial.rig.stream));
        compare(&trial, launch, "own", own, expected, words);
        compare(&trial, launch, "items", items, expected + words, launch->n);
        expected += words + launch->n;
        kiln_kernel_destroy(kernel);
    }
    trial_close(&trial);
}

void compare_with_fibers(const struct batch *batch, int tier, uint64_t seed)
{
    uint32_t in[IN_WORDS];
    for (int i = 0; i < IN_WORDS; i++)
        in[i] = (uint32_t)test_random(&seed);
    const uint32_t *expected = predict(batch, in);
    try_on(ON_TCC, batch, in, expected);
    if (tier != ON_TCC)
        try_on(tier, batch, in, expected);
}
