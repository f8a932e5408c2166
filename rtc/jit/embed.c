#include "rtc/jit/embed.h"

#include "base/float_mode.h"
#include "lang/embed.h"

#include <math.h>
#include <string.h>

static kiln_status list_options(const char *key, const struct string_list *values,
                                struct string_list *out)
{
    kiln_status status = KILN_OK;
    for (size_t i = 0; i < values->count && status == KILN_OK; i++) {
        struct text option = {0};
        text_format(&option, "%s=%s", key, values->items[i]);
        status = option.failed ? FAIL_NO_MEMORY() : string_list_add(out, option.data);
        text_free(&option);
    }
    return status;
}

static kiln_status list_all_options(const struct source *source, struct string_list *out)
{
    const struct source_options *options = &source->options;
    if (options->language != LANGUAGE_BY_NAME)
        TRY(string_list_add(out, source_is_cuda(source) ? "language=cuda" : "language=kiln"));
    TRY(list_options("kernel", &options->kernels, out));
    TRY(string_list_add(out, options->fast_math ? "math=fast" : "math=strict"));
    TRY(list_options("define", &options->defines, out));
    TRY(list_options("cflag", &options->cflags, out));
    return list_options("bounds", &options->bounds, out);
}

kiln_status embed_write(const struct source *source, const kiln_declarations *declarations,
                        const char *symbol, struct text *out)
{
    const struct lang_source text = source_for_lang(source);
    struct string_list options = {0};
    kiln_status status = list_all_options(source, &options);
    if (status == KILN_OK)
        status = lang_embed(&text, declarations, symbol, string_list_array(&options), out);
    string_list_free(&options);
    return status;
}

static bool computes_strictly(const kiln_embedded *embedded)
{
    static const double probe[] = {1 + 0x1p-30, 1 - 0x1p-30, -1, 0x1p60, NAN};
    femode_t mode;
    float_mode_enter(&mode);
    const bool strict = embedded->is_strict(probe);
    float_mode_leave(&mode);
    return strict;
}

static struct embedded_build judge(const kiln_embedded *embedded,
                                   const struct source_options *built,
                                   const struct source_options *wanted)
{
    const char *absence = NULL;
    if (embedded->abi_version != KILN_ABI_VERSION_ || !embedded->kernels)
        absence = "its ahead-of-time build is from another version of Kiln: run `kiln embed` again";
    else if (!source_options_agree(built, wanted))
        absence = "its ahead-of-time build has other defines or another `math`";
    else if (!built->fast_math && !computes_strictly(embedded))
        absence = "its ahead-of-time build was compiled with flags that change floating-point "
                  "results, such as -ffast-math or -ffp-contract=fast";
    return (struct embedded_build){absence ? NULL : embedded->kernels, absence};
}

kiln_status embed_open(const kiln_embedded *embedded, const char *const *given,
                       struct source *source, struct embedded_build *build)
{
    TRY(source_options_add(&source->options, embedded->options));
    TRY(source_options_add(&source->options, given));
    source->name = strdup(embedded->name);
    if (!source->name)
        return FAIL_NO_MEMORY();
    TRY(lang_unpack(embedded, &source->snapshot));

    struct source_options built = {0};
    const kiln_status status = source_options_add(&built, embedded->options);
    if (status == KILN_OK)
        *build = judge(embedded, &built, &source->options);
    source_options_free(&built);
    return status;
}
