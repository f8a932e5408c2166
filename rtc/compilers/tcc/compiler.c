#include "rtc/compilers/tcc/compiler.h"

#include "base/error.h"
#include "rtc/compilers/tcc/listing.h"
#include "rtc/compilers/tcc/loader.h"
#include "rtc/compilers/tcc/stage.h"
#include "rtc/guard/guard.h"

#include <stdio.h>

struct build {
    const char *unit;
    struct image **out;
};

/* libtcc finds an undefined symbol when it links, and no longer knows where it was used. */
static void place_undefined_symbol(const struct tcc_listing *listing)
{
    char name[256];
    if (sscanf(kiln_last_error(), "tcc: error: undefined symbol '%255[^']", name) != 1)
        return;
    struct text place = {0};
    tcc_listing_locate(listing, name, &place);
    error_describe("%serror: '%s' is declared, but not defined", text_string(&place), name);
    text_free(&place);
}

static kiln_status load_listing(struct tcc_listing *listing, struct image **out)
{
    tcc_imports_add_implicit(&listing->imports);
    const kiln_status status = tcc_loader_load(listing->text.data, &listing->imports, NULL, out);
    if (status != KILN_OK)
        place_undefined_symbol(listing);
    return status;
}

static kiln_status run_probe(const char *source, int *result)
{
    struct tcc_imports imports = {0};
    tcc_imports_add_implicit(&imports);
    int (*probe)(void);
    struct image *image;
    TRY(tcc_loader_load(source, &imports, &probe, &image));
    if (probe)
        *result = probe();
    image_destroy(image);
    return probe ? KILN_OK : FAIL(KILN_ERR_COMPILE, "a probe of libtcc defines no probe()");
}

static kiln_status check_and_load(struct tcc_listing *listing, struct image **out)
{
    bool understood;
    TRY(guard_check(listing->text.data, listing->text.length, run_probe, &understood));
    if (understood)
        return load_listing(listing, out);

    /* libtcc words a syntax error best; but if it finds none, its code has not been checked. */
    struct outcome doubt = {0};
    outcome_keep(&doubt, KILN_ERR_COMPILE);
    struct image *unchecked = NULL;
    kiln_status status = load_listing(listing, &unchecked);
    if (status == KILN_OK)
        status = outcome_report(&doubt);
    image_destroy(unchecked);
    outcome_clear(&doubt);
    return status;
}

static kiln_status build_unit(void *context)
{
    const struct build *build = context;
    struct tcc_listing listing = {0};
    kiln_status status = tcc_listing_make(build->unit, &listing);
    if (status == KILN_OK)
        status = check_and_load(&listing, build->out);
    text_free(&listing.text);
    return status;
}

kiln_status tcc_compiler_build(const char *unit, struct image **out)
{
    *out = NULL;
    return tcc_stage_run(build_unit, &(struct build){unit, out});
}

static kiln_status start(struct compilation *compilation)
{
    return tcc_compiler_build(compilation->request.text->data, &compilation->image);
}

static const struct compiler_calls calls = {.dialect = DIALECT_TCC, .start = start};
const struct compiler tcc_compiler = {.calls = &calls, .name = "libtcc"};
