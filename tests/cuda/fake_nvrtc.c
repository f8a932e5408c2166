/* An NVRTC of version MAJOR.MINOR that knows the list ARCHITECTURES. It compiles nothing, and its
 * log tells which version was given which options. */
#include <stdio.h>
#include <string.h>

#ifndef MAJOR
#define MAJOR 12
#define MINOR 0
#define ARCHITECTURES 90
#endif

static const int architectures[] = {ARCHITECTURES};
static char told[1024];

unsigned nvrtcVersion(int *major, int *minor)
{
    *major = MAJOR;
    *minor = MINOR;
    return 0;
}

unsigned nvrtcGetNumSupportedArchs(int *count)
{
    *count = sizeof architectures / sizeof *architectures;
    return 0;
}

unsigned nvrtcGetSupportedArchs(int *out)
{
    memcpy(out, architectures, sizeof architectures);
    return 0;
}

unsigned nvrtcCompileProgram(void *program, int count, const char *const *options)
{
    (void)program;
    snprintf(told, sizeof told, "version %d: %s", MAJOR, count > 0 ? options[0] : "");
    return 6;
}

unsigned nvrtcGetProgramLogSize(void *program, size_t *size)
{
    (void)program;
    *size = strlen(told) + 1;
    return 0;
}

unsigned nvrtcGetProgramLog(void *program, char *out)
{
    (void)program;
    memcpy(out, told, strlen(told) + 1);
    return 0;
}

#define DOES_NOTHING(name)                                                                         \
    unsigned name(void)                                                                            \
    {                                                                                              \
        return 0;                                                                                  \
    }

DOES_NOTHING(nvrtcGetErrorString)
DOES_NOTHING(nvrtcCreateProgram)
DOES_NOTHING(nvrtcDestroyProgram)
DOES_NOTHING(nvrtcGetPTXSize)
DOES_NOTHING(nvrtcGetPTX)
DOES_NOTHING(nvrtcGetCUBINSize)
DOES_NOTHING(nvrtcGetCUBIN)
