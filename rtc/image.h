/* Loaded machine code, from any compiler. */
#ifndef KILN_RTC_IMAGE_H
#define KILN_RTC_IMAGE_H

#include <kiln/detail/abi.h>

/* A compiler embeds this in a struct of its own. */
struct image {
    const struct kiln_record_ *records; /* in no order; valid until the image is destroyed */
    size_t bytes;                       /* the memory that it holds */
    void (*destroy)(struct image *image);
};

static inline void image_destroy(struct image *image)
{
    if (image)
        image->destroy(image);
}

#endif
