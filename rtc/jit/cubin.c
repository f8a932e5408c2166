#include "rtc/jit/cubin.h"

#include "base/clock.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CLAIM_PAUSE (5 * MILLISECOND)

static void destroy(struct image *image)
{
    struct cubin *cubin = CONTAINER_OF(image, struct cubin, image);
    image_destroy(cubin->loaded);
    free(cubin);
}

kiln_status cubin_create(const struct nvrtc *nvrtc, const char *code, size_t length,
                         struct image **out)
{
    struct cubin *cubin = malloc(sizeof *cubin + length);
    if (!cubin)
        return FAIL_NO_MEMORY();
    /* The driver keeps about as much again. */
    *cubin = (struct cubin){
        .image = {.bytes = 2 * length, .destroy = destroy, .compiler = cubin->compiler},
        .length = length};
    snprintf(cubin->compiler, sizeof cubin->compiler, "NVRTC %d.%d", nvrtc->major, nvrtc->minor);
    memcpy(cubin->code, code, length);
    *out = &cubin->image;
    return KILN_OK;
}

/* See KILN_SHARED in <kiln/detail/gpu_dialect.h>. */
static kiln_status compile_to_fit(const struct unit *unit, const char *text,
                                  struct string_list *flags, struct text *out)
{
    const struct nvrtc *nvrtc = unit->gpu.nvrtc;
    const kiln_status status = nvrtc_compile(nvrtc, unit->source->name, text, flags, out);
    if (status != KILN_ERR_COMPILE || !strstr(kiln_last_error(), "uses too much shared data"))
        return status;
    TRY(string_list_add(flags, "-DKILN_PACKED_"));
    return nvrtc_compile(nvrtc, unit->source->name, text, flags, out);
}

static kiln_status compile(struct store *store, const struct unit *unit, struct image **out)
{
    const int64_t started = clock_now();
    const struct nvrtc *nvrtc = unit->gpu.nvrtc;
    struct text text = {0};
    struct text code = {0};
    struct string_list flags = {0};
    kiln_status status = unit_write(unit, UNIT_FOR_GPU, &text);
    if (status == KILN_OK)
        status = nvrtc_list_flags(nvrtc, unit->source, &flags);
    if (status == KILN_OK)
        status = compile_to_fit(unit, text.data, &flags, &code);
    if (status == KILN_OK)
        status = cubin_create(nvrtc, code.data, code.length, out);
    if (status == KILN_OK) {
        (*out)->compile_time = clock_now() - started;
        log_write(store->log, KILN_LOG_INFO, "built %s: %s for sm_%d in %d ms", unit->source->name,
                  unit->kernel, nvrtc->architecture, (int)((*out)->compile_time / MILLISECOND));
        store_save(store, unit, &(struct product){&flags, "", -1, &code}, *out);
    }
    unit_trace(unit, store->log, "NVRTC", started, 0);
    text_free(&text);
    text_free(&code);
    string_list_free(&flags);
    return status;
}

/* The claim comes first: a holder stores its build before it lets go. */
kiln_status cubin_build(struct store *store, const struct unit *unit, struct image **out)
{
    struct claim claim;
    store_open_claim(store, unit, &claim);
    while (!claim_try(&claim))
        nanosleep(&(struct timespec){0, CLAIM_PAUSE}, NULL);
    kiln_status status = store_load(store, unit, out);
    if (status == KILN_OK && !*out)
        status = compile(store, unit, out);
    claim_close(&claim);
    return status;
}
