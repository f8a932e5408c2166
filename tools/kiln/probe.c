#include "tools/kiln/probe.h"

#include "base/clock.h"
#include "src/device/inspect.h"

static const char probe_source[] = "#include <kiln/kernel.h>\n"
                                   "KILN_KERNEL(probe, KILN_OUT(int, x)) { *x = 1; }\n";

json_t *probe_compiler(kiln_device *device, const char *mode)
{
    kiln_program *program = NULL;
    kiln_kernel *kernel = NULL;
    const int64_t start = clock_now();
    const bool works =
        kiln_device_set(device, mode) == KILN_OK &&
        kiln_program_from_source(device, "probe.c", probe_source, NULL, &program) == KILN_OK &&
        kiln_specialize(program, "probe", NULL, 0, &kernel) == KILN_OK &&
        kiln_kernel_wait(kernel) == KILN_OK;
    const double seconds = (double)(clock_now() - start) / SECOND;
    const struct image *image = works ? kernel_native_image(kernel) : NULL;
    json_t *facts = json_pack("{s:b, s:o*, s:o*, s:o*}", "works", works, "version",
                              image ? document_string(image->compiler) : NULL, "compile_seconds",
                              works ? json_real(seconds) : NULL, "reason",
                              works ? NULL : document_string(kiln_last_error()));
    kiln_kernel_destroy(kernel);
    kiln_program_destroy(program);
    return facts;
}
