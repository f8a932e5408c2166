/* NVRTC, the GPU's compiler. It is loaded with dlopen(), so Kiln builds without its header;
 * tests/cuda/declarations.c holds these declarations against that. */
#ifndef KILN_RTC_COMPILERS_NVRTC_NVRTC_H
#define KILN_RTC_COMPILERS_NVRTC_NVRTC_H

#include "base/symbols.h"
#include "rtc/compilers/compiler.h"
#include "rtc/compilers/target.h"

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
    X(unsigned, nvrtcGetPTXSize, , (nvrtc_program, size_t *)) \
    X(unsigned, nvrtcGetPTX, , (nvrtc_program, char *)) \
    X(unsigned, nvrtcGetCUBINSize, , (nvrtc_program, size_t *)) \
    X(unsigned, nvrtcGetCUBIN, , (nvrtc_program, char *))
/* clang-format on */

enum { NV_RTC_ERROR_OUT_OF_MEMORY = 1, NV_RTC_ERROR_BUILTIN_OPERATION_FAILURE = 7 };

struct nvrtc {
    struct compiler compiler;
    struct {
        NVRTC_FUNCTIONS(SYMBOL_MEMBER)
    } call;
    int major, minor;
    int architecture; /* what it compiles for: the GPU's, or the latest before it that it knows */
    bool makes_ptx;   /* no cubin of that would run, so the driver finishes the compile */
};

extern const struct compiler_calls nvrtc_calls;

/* Loads the installed version that suits the target best, for the life of the process. If none can
 * serve, that is KILN_ERR_UNAVAILABLE. Call compiler_free() even if this fails. */
kiln_status nvrtc_init(struct nvrtc *nvrtc, const struct target *target);

#endif
