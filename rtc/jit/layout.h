/* What a kernel file declares, read from the records of one of its builds. */
#ifndef KILN_RTC_JIT_LAYOUT_H
#define KILN_RTC_JIT_LAYOUT_H

#include <kiln.h>
#include <kiln/detail/abi.h>

/* <kiln/detail/declare.h> holds a source to these two. */
#define LAYOUT_MAX_ARGUMENTS 32
#define LAYOUT_MAX_PARAMETERS 64

#define LAYOUT_MAX_ARGUMENT_BYTES 4096 /* what a GPU takes */
#define LAYOUT_MAX_ALIGNMENT ((size_t)64)

/* The arguments of a kernel, or the parameters of a file. */
struct field_list {
    const struct kiln_field_ *fields;
    size_t count;
    size_t bytes; /* of the struct that holds them */
};

/* What KILN_BOUNDS gives; 0 leaves one to the device. */
struct bounds {
    int32_t threads, min_blocks, forced_blocks;
};

struct kernel_layout {
    const char *name;
    struct field_list arguments;
    struct bounds bounds;
};

/* It points into the records that it was read from. */
struct layout {
    struct kernel_layout *kernels; /* sorted by name */
    size_t kernel_count;
    struct field_list params;
    const void *defaults; /* params.bytes of them */
};

/* `file` is for messages. */
kiln_status layout_read(struct layout *layout, const struct kiln_record_ *records,
                        const char *file);
void layout_free(struct layout *layout);

/* An unknown name is KILN_ERR_NOT_FOUND, with the valid ones. */
kiln_status layout_find_kernel(const struct layout *layout, const char *name, const char *file,
                               const struct kernel_layout **out);

#define LAYOUT_MISMATCH                                                                            \
    "kernel `%s`: the layout of `%s` differs between builds; declarations must not depend on the " \
    "tier, the compiler or KILN_EXTENT"

/* The entry point of `kernel` in another build, provided that both declare the same. */
kiln_status layout_match(const struct layout *layout, const struct kernel_layout *kernel,
                         const struct kiln_record_ *records, kiln_entry_ **out);

#endif
