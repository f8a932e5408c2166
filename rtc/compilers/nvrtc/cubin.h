/* The image that NVRTC makes: a cubin, or PTX for a GPU that is newer than NVRTC. */
#ifndef KILN_RTC_COMPILERS_NVRTC_CUBIN_H
#define KILN_RTC_COMPILERS_NVRTC_CUBIN_H

#include "rtc/compilers/nvrtc/nvrtc.h"

struct cubin {
    struct image image;
    struct image *loaded; /* the back end's copy on the GPU, or null; destroyed with the cubin */
    char compiler[32];
    size_t length;
    _Alignas(16) char code[];
};

/* Copies `length` bytes of code. */
kiln_status cubin_create(const struct nvrtc *nvrtc, const char *code, size_t length,
                         struct image **out);

#endif
