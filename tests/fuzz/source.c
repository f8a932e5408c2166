/* C source, through the listing, the guard and libtcc. It gets an image or a message. */
#include "rtc/compilers/tcc/compiler.h"
#include "rtc/jit/directives.h"
#include "tests/fuzz/target.h"

void fuzz_source(struct text *input)
{
    /* libtcc is given only what the scan for includes has passed. It can open no file. */
    struct directives found;
    if (directives_normalize(input, "input") != KILN_OK ||
        directives_find(&found, input, "input", 0) != KILN_OK)
        return;
    bool refused = false;
    for (size_t i = 0; i < found.count; i++)
        refused |= found.items[i].kind == DIRECTIVE_REFUSED;
    directives_free(&found);
    if (refused)
        return;
    struct image *image = NULL;
    const kiln_status status = tcc_compiler_build(input->data, &image);
    assert(status == KILN_OK ? image != NULL : !image && *kiln_last_error());
    image_destroy(image);
}
