/* The limits on what a source declares, which the host's side counts on too. */
#ifndef KILN_LANG_LIMITS_H
#define KILN_LANG_LIMITS_H

#include <stddef.h>
#include <stdint.h>

#define DIALECT_MAX_ARGUMENTS 32
#define LAYOUT_MAX_ARGUMENTS 128
#define DIALECT_MAX_ARGUMENT_BYTES 4096
#define LAYOUT_MAX_ARGUMENT_BYTES 32512 /* what a GPU takes, less Kiln's own */
#define LAYOUT_MAX_PARAMETERS 64
#define LAYOUT_MAX_PARAMETER_BYTES (1 << 20)
#define LAYOUT_MAX_ALIGNMENT ((size_t)64)

#define BLOCK_MAX_THREADS 1024
#define BLOCK_USUAL_THREADS 256
#define BLOCK_MAX_SHARED_BYTES 49152 /* of CUDA, static and dynamic together */
#define PROGRAM_MAX_CONSTANT_BYTES 65536
#define VARIABLE_MAX_ALIGNMENT 1024 /* of a __device__ or __constant__ one */

/* A block's x, y and z in one number, which for a row of threads is their count. */
typedef int32_t block_shape;

static inline block_shape shape_of(uint32_t x, uint32_t y, uint32_t z)
{
    return (block_shape)(x | (y - 1) << 11 | (z - 1) << 22);
}

static inline int32_t shape_axis(block_shape shape, int axis)
{
    return (shape >> 11 * axis & 2047) + (axis > 0);
}

static inline int32_t shape_threads(block_shape shape)
{
    return shape_axis(shape, 0) * shape_axis(shape, 1) * shape_axis(shape, 2);
}

#endif
