/* Loaded machine code, from any compiler. */
#ifndef KILN_RTC_COMPILERS_IMAGE_H
#define KILN_RTC_COMPILERS_IMAGE_H

#include <kiln/detail/abi.h>
#include <stdbool.h>

/* A compiler embeds this in a struct of its own. */
struct image {
    kiln_entry_ *entry;
    size_t bytes, mappings; /* what it holds of the process's */
    bool is_for_device;     /* the host cannot call it, and it has no `entry` */
    void (*destroy)(struct image *image);
    const char *compiler; /* its name and version, where it says */
    int64_t compile_time; /* these two are set by whoever asked for the image */
    bool from_disk;
    const void *code; /* a range that holds all of it, on a CPU */
    size_t code_bytes;
    /* Of libtcc's images alone. Once a profiler has a name for those addresses, no other code may
     * come to have them. */
    bool keeps_addresses;
};

static inline void image_destroy(struct image *image)
{
    if (image)
        image->destroy(image);
}

#endif
