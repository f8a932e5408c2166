#include "rtc/compilers/tcc/loader.h"

#include "base/error.h"
#include "base/mappings.h"
#include "base/pages.h"
#include "base/text.h"
#include "rtc/compilers/tcc/library.h"
#include "rtc/compilers/tcc/sandbox.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define MAPPINGS 2 /* code, and data */

struct tcc_image {
    struct image image;
    char *mapping;
    size_t mapped_bytes;
};

struct load {
    const char *source;
    const struct string_list *imports;
    struct tcc_image *image;
    bool relocating;
    char *code, *code_end;
};

static void destroy_image(struct image *image)
{
    struct tcc_image *loaded = CONTAINER_OF(image, struct tcc_image, image);
    if (image->keeps_addresses)
        (void)mmap(loaded->mapping, loaded->mapped_bytes, PROT_NONE,
                   MAP_FIXED | MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    else
        pages_unmap(loaded->mapping, loaded->mapped_bytes);
    mappings_give_back(image->mappings);
    free(loaded);
}

/* While it relocates, libtcc allocates one block, for the code and the data. */
static void *place_block(void *context, size_t bytes)
{
    struct load *load = context;
    if (!load->relocating)
        return NULL;
    load->relocating = false;
    void *mapping = pages_map(bytes, 0);
    if (!mapping)
        tcc_sandbox_leave(FAIL_NO_MEMORY());
    load->image->mapping = mapping;
    load->image->mapped_bytes = bytes;
    load->image->image.bytes = sizeof *load->image + pages_round_up(bytes);
    return mapping;
}

static void take_code(void *context, char *start, size_t bytes)
{
    struct load *load = context;
    load->code = load->code ? MIN(load->code, start) : start;
    load->code_end = MAX(load->code_end, start + bytes);
}

static void relocate(TCCState *state, struct load *load)
{
    load->relocating = true;
#ifdef TCC_RELOCATE_AUTO
    tcc_relocate(state, TCC_RELOCATE_AUTO);
#else
    tcc_relocate(state);
#endif
    if (!load->code || load->code != load->image->mapping)
        tcc_sandbox_leave(FAIL(KILN_ERR_COMPILE, "this libtcc maps its code by itself, as it does "
                                                 "when it is configured --with-selinux"));
    load->image->image.code = load->code;
    load->image->image.code_bytes = (size_t)(load->code_end - load->code);
    if (mprotect(load->code, load->image->image.code_bytes, PROT_READ | PROT_EXEC) != 0)
        tcc_sandbox_leave(FAIL(KILN_ERR_COMPILE, "cannot make libtcc's code executable: %m"));
}

/* An error never returns here: the sandbox ends the job. */
static void compile(TCCState *state, void *context)
{
    struct load *load = context;
    tcc_compile_string(state, load->source);
    for (char *const *name = string_list_array(load->imports); *name; name++) {
        char symbol[64];
        snprintf(symbol, sizeof symbol, "c_%s", *name);
        if (tcc_library_find(*name))
            tcc_add_symbol(state, symbol, tcc_library_find(*name));
    }
    relocate(state, load);
    load->image->image.entry = (kiln_entry_ *)tcc_get_symbol(state, "kiln_entry_point_");
}

kiln_status tcc_loader_load(const struct compile_request *request, struct image **out)
{
    /* libtcc lays the data out after the code, so this variable starts it on a page of its own. */
    struct text source = {0};
    text_format(&source, "static char kiln_data_ __attribute__((aligned(%ld))) = 1;\n",
                sysconf(_SC_PAGESIZE));
    text_append(&source, request->text->data, request->text->length);
    TRY(text_check(&source));

    struct load load = {.source = source.data, .imports = request->imports};
    const struct tcc_job job = {
        .run = compile, .context = &load, .place_block = place_block, .take_code = take_code};
    load.image = calloc(1, sizeof *load.image);
    kiln_status status = load.image ? mappings_take(MAPPINGS) : FAIL_NO_MEMORY();
    if (status == KILN_OK) {
        load.image->image.mappings = MAPPINGS;
        status = tcc_sandbox_run(&job);
    }
    text_free(&source);
    if (status != KILN_OK) {
        if (load.image)
            destroy_image(&load.image->image);
        return status;
    }
    load.image->image.destroy = destroy_image;
    *out = &load.image->image;
    return KILN_OK;
}
