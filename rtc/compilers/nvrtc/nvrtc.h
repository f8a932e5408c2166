/* NVRTC, the GPU's compiler. It is loaded with dlopen(), so Kiln builds without its header;
 * tests/cuda/declarations.c holds these declarations against that. */
#ifndef KILN_RTC_NVRTC_H
#define KILN_RTC_NVRTC_H

#include "base/symbols.h"
#include "rtc/jit/source.h"

#define NVRTC_OLDEST_MAJOR 12
#define NVRTC_NEWEST_MAJOR 13

struct _nvrtcProgram; /* NOLINT(bugprone-reserved-identifier): NVRTC's own tag */
typedef struct _nvrtcProgram *nvrtc_program;

/* clang-format off */
#define NVRTC_FUNCTIONS(X) \
    X(unsigned, nvrtcVersion, , (int *, int *)) \
    X(const char *, nvrtcGetErrorString, , (unsigned)) \
    X(unsigned, nvrtcGetNumSupportedArchs, , (int *)) \
    X(unsigned, nvrtcGetSupportedArchs, , (int *)) \
    X(unsigned, nvrtcCreateProgram, , \
      (nvrtc_program *, const char *, const char *, int, const char *const *, const char *const *)) \
    X(unsigned, nvrtcDestroyProgram, , (nvrtc_program *)) \
    X(unsigned, nvrtcCompileProgram, , (nvrtc_program, int, const char *const *)) \
    X(unsigned, nvrtcGetProgramLogSize, , (nvrtc_program, size_t *)) \
    X(unsigned, nvrtcGetProgramLog, , (nvrtc_program, char *)) \
    X(unsigned, nvrtcGetCUBINSize, , (nvrtc_program, size_t *)) \
    X(unsigned, nvrtcGetCUBIN, , (nvrtc_program, char *))
/* clang-format on */

enum { NV_RTC_ERROR_OUT_OF_MEMORY = 1, NV_RTC_ERROR_BUILTIN_OPERATION_FAILURE = 7 };

struct nvrtc {
    struct {
        NVRTC_FUNCTIONS(SYMBOL_MEMBER)
    } call;
    int major, minor;
    const char *path;
    int architecture; /* what it compiles for: 90 is sm_90 */
};

/* Loads the newest version up to `newest_major`, since a driver runs no later one's code. It stays
 * loaded for the life of the process. */
kiln_status nvrtc_load(struct nvrtc *nvrtc, int newest_major);

/* Sets the architecture, given as "sm_90". One that this version lacks is KILN_ERR_UNAVAILABLE. */
kiln_status nvrtc_aim(struct nvrtc *nvrtc, const char *architecture);

/* The flags that a source is compiled with. */
kiln_status nvrtc_list_flags(const struct nvrtc *nvrtc, const struct source *source,
                             struct string_list *out);

/* Mixes in its version and Kiln's own flags. */
void nvrtc_add_identity(const struct nvrtc *nvrtc, struct key *key);

/* Compiles the text of a unit to a cubin. `file` is for messages. */
kiln_status nvrtc_compile(const struct nvrtc *nvrtc, const char *file, const char *unit,
                          const struct string_list *flags, struct text *out);

#endif
