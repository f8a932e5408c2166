/* What the `kiln` command may know beyond the public API. Results live as long as their handle. */
#ifndef KILN_DEVICE_INSPECT_H
#define KILN_DEVICE_INSPECT_H

#include "base/document.h"
#include "base/named.h"
#include "base/options.h"
#include "base/text.h"
#include "cache/key.h"
#include "lang/declarations.h"
#include "rtc/compilers/image.h"
#include "rtc/compilers/target.h"

/* The back ends, the statistics and the library's programs; null past the last. */
const struct named *backend_at(size_t index);
const struct named *statistic_at(size_t index);
const struct named *library_program_at(size_t index);

const char *device_name(const kiln_device *device);

/* The options as they were when the device was opened. */
const struct options *device_options(const kiln_device *device);

/* The path of the native compiler, or why there is none. */
kiln_status device_compiler(kiln_device *device, const char **path);
struct key device_compiler_identity(const kiln_device *device);

/* Opens a device that builds its kernels for a GPU, such as "sm_90", which need not be there. They
 * must not be launched. */
kiln_status device_open_to_build_for_gpu(const char *architecture, const char *const *options,
                                         kiln_device **out);

/* The same for whatever another device builds for, so that both have the same builds. */
struct target device_target(const kiln_device *device);
kiln_status device_open_to_build_for(struct target target, const char *const *options,
                                     kiln_device **out);

/* A GPU's name and architecture; null on a CPU. */
const char *device_hardware(const kiln_device *device);

/* Adds what a tuned file calls the device: the model of its CPU, or device_hardware(). */
kiln_status device_describe(const kiln_device *device, struct text *out);

/* Of its blocks; 0 if the grid leaves that open. */
block_shape grid_shape(const kiln_grid *grid);

/* Adds the C that the native compiler, or NVRTC, would get for a kernel. `shape` may be 0. */
kiln_status program_emit(kiln_program *program, const char *kernel, const kiln_param *params,
                         size_t count, block_shape shape, struct text *out);

/* kiln_kernel_grid() for a launch with these arguments, which a tuned grid may depend on. */
kiln_status kernel_grid_for(kiln_kernel *kernel, kiln_grid wanted, const kiln_arg *args,
                            size_t count, kiln_grid *actual);

/* Waits for the kernel's build, and gives its key in the disk cache, or says why it is not there.
 */
kiln_status kernel_confirm_stored(kiln_kernel *kernel, struct key *key);

/* The native build that the kernel would run, or null if there is none yet. */
const struct image *kernel_native_image(const kiln_kernel *kernel);

/* What report_lanes() says of the kernel's native build. */
kiln_status kernel_report_lanes(kiln_kernel *kernel, json_t **out);

/* Writes the C file that defines `const kiln_embedded symbol`. */
kiln_status program_embed(kiln_program *program, const char *symbol, struct text *out);

#endif
