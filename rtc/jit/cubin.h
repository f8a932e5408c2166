/* A GPU's code: from the disk cache, or else from NVRTC, in the caller's time. */
#ifndef KILN_RTC_CUBIN_H
#define KILN_RTC_CUBIN_H

#include "rtc/jit/store.h"

#define CUBIN_MAX_THREADS 1024
#define CUBIN_USUAL_THREADS 256

/* It has no records: its compile has checked the layout. */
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

/* Compiles and stores a unit for a GPU, unless another process is found to do so. */
kiln_status cubin_build(struct store *store, const struct unit *unit, struct image **out);

#endif
