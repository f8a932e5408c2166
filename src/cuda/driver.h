/* NVIDIA's driver, and the GPUs that it has. It is loaded with dlopen(), so Kiln builds without its
 * header; tests/cuda/declarations.c holds these declarations against that. */
#ifndef KILN_CUDA_DRIVER_H
#define KILN_CUDA_DRIVER_H

#include "base/symbols.h"

typedef unsigned cu_result;
typedef unsigned long long cu_address;
typedef struct CUctx_st *cu_context;
typedef struct CUevent_st *cu_event;
typedef struct CUfunc_st *cu_function;
typedef struct CUmod_st *cu_module;
typedef struct CUmemPoolHandle_st *cu_pool;
typedef struct CUstream_st *cu_stream;

struct CUmemPoolProps_st;
struct cu_pool_properties {
    unsigned allocation_type, handle_types, location_type;
    int location;
    uint64_t reserved[9];
};

/* clang-format off */
#define DRIVER_FUNCTIONS(X) \
    X(cu_result, cuInit, , (unsigned)) \
    X(cu_result, cuDriverGetVersion, , (int *)) \
    X(cu_result, cuGetErrorName, , (cu_result, const char **)) \
    X(cu_result, cuGetErrorString, , (cu_result, const char **)) \
    X(cu_result, cuDeviceGetCount, , (int *)) \
    X(cu_result, cuDeviceGet, , (int *, int)) \
    X(cu_result, cuDeviceGetName, , (char *, int, int)) \
    X(cu_result, cuDeviceGetAttribute, , (int *, unsigned, int)) \
    X(cu_result, cuDeviceTotalMem, _v2, (size_t *, int)) \
    X(cu_result, cuDevicePrimaryCtxRetain, , (cu_context *, int)) \
    X(cu_result, cuCtxGetCurrent, , (cu_context *)) \
    X(cu_result, cuCtxPushCurrent, _v2, (cu_context)) \
    X(cu_result, cuCtxPopCurrent, _v2, (cu_context *)) \
    X(cu_result, cuMemAlloc, _v2, (cu_address *, size_t)) \
    X(cu_result, cuMemFree, _v2, (cu_address)) \
    X(cu_result, cuMemPoolCreate, , (cu_pool *, const struct CUmemPoolProps_st *)) \
    X(cu_result, cuMemAllocFromPoolAsync, , (cu_address *, size_t, cu_pool, cu_stream)) \
    X(cu_result, cuMemFreeAsync, , (cu_address, cu_stream)) \
    X(cu_result, cuMemHostAlloc, , (void **, size_t, unsigned)) \
    X(cu_result, cuMemFreeHost, , (void *)) \
    X(cu_result, cuMemHostRegister, _v2, (void *, size_t, unsigned)) \
    X(cu_result, cuMemHostUnregister, , (void *)) \
    X(cu_result, cuPointerGetAttributes, , (unsigned, unsigned *, void **, cu_address)) \
    X(cu_result, cuMemcpyAsync, , (cu_address, cu_address, size_t, cu_stream)) \
    X(cu_result, cuMemsetD8Async, , (cu_address, unsigned char, size_t, cu_stream)) \
    X(cu_result, cuStreamCreate, , (cu_stream *, unsigned)) \
    X(cu_result, cuStreamDestroy, _v2, (cu_stream)) \
    X(cu_result, cuStreamSynchronize, , (cu_stream)) \
    X(cu_result, cuStreamWaitEvent, , (cu_stream, cu_event, unsigned)) \
    X(cu_result, cuEventCreate, , (cu_event *, unsigned)) \
    X(cu_result, cuEventDestroy, _v2, (cu_event)) \
    X(cu_result, cuEventRecord, , (cu_event, cu_stream)) \
    X(cu_result, cuEventQuery, , (cu_event)) \
    X(cu_result, cuEventSynchronize, , (cu_event)) \
    X(cu_result, cuEventElapsedTime, , (float *, cu_event, cu_event)) \
    X(cu_result, cuModuleLoadData, , (cu_module *, const void *)) \
    X(cu_result, cuModuleUnload, , (cu_module)) \
    X(cu_result, cuModuleGetFunction, , (cu_function *, cu_module, const char *)) \
    X(cu_result, cuFuncSetAttribute, , (cu_function, unsigned, int)) \
    X(cu_result, cuOccupancyMaxActiveBlocksPerMultiprocessor, , (int *, cu_function, int, size_t)) \
    X(cu_result, cuLaunchKernel, , (cu_function, unsigned, unsigned, unsigned, unsigned, unsigned, \
                                    unsigned, unsigned, cu_stream, void **, void **))

/* X(the driver's prefix, name, value) defines NV_name. */
#define DRIVER_CONSTANTS(X) \
    X(CUDA_, ERROR_INVALID_VALUE, 1) \
    X(CUDA_, ERROR_OUT_OF_MEMORY, 2) \
    X(CUDA_, ERROR_NOT_READY, 600) \
    X(CUDA_, ERROR_HOST_MEMORY_ALREADY_REGISTERED, 712) \
    X(CU_, DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 16) \
    X(CU_, DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 75) \
    X(CU_, DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 76) \
    X(CU_, DEVICE_ATTRIBUTE_CAN_USE_HOST_POINTER_FOR_REGISTERED_MEM, 91) \
    X(CU_, DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED, 115) \
    X(CU_, POINTER_ATTRIBUTE_MEMORY_TYPE, 2) \
    X(CU_, POINTER_ATTRIBUTE_IS_MANAGED, 8) \
    X(CU_, POINTER_ATTRIBUTE_DEVICE_ORDINAL, 9) \
    X(CU_, POINTER_ATTRIBUTE_RANGE_START_ADDR, 11) \
    X(CU_, POINTER_ATTRIBUTE_RANGE_SIZE, 12) \
    X(CU_, POINTER_ATTRIBUTE_MEMPOOL_HANDLE, 17) \
    X(CU_, MEMORYTYPE_HOST, 1) \
    X(CU_, MEMORYTYPE_DEVICE, 2) \
    X(CU_, MEM_ALLOCATION_TYPE_PINNED, 1) \
    X(CU_, MEM_LOCATION_TYPE_DEVICE, 1) \
    X(CU_, MEMHOSTALLOC_DEVICEMAP, 2) \
    X(CU_, MEMHOSTREGISTER_PORTABLE, 1) \
    X(CU_, MEMHOSTREGISTER_DEVICEMAP, 2) \
    X(CU_, STREAM_DEFAULT, 0) \
    X(CU_, STREAM_NON_BLOCKING, 1) \
    X(CU_, EVENT_DEFAULT, 0) \
    X(CU_, EVENT_DISABLE_TIMING, 2) \
    X(CU_, FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 8)

#define DRIVER_CONSTANT(prefix, name, value) NV_##name = (value),
enum { DRIVER_CONSTANTS(DRIVER_CONSTANT) };
/* clang-format on */

/* Valid once gpu_obtain() has succeeded. */
extern struct driver {
    DRIVER_FUNCTIONS(SYMBOL_MEMBER)
} driver;

/* What all of Kiln's devices on one GPU share. It lasts as long as the process. */
struct gpu {
    int ordinal, multiprocessors;
    int driver_version;             /* 13000 is 13.0 */
    bool reaches_registered_memory; /* by the host's own addresses */
    size_t bytes;
    int architecture; /* 90 is sm_90 */
    char name[128];
    cu_context context; /* the primary one, as CUDA's runtime uses */
    /* Unlike cuMemFree(), a pool's free does not wait for every kernel in the context. Null on a
     * GPU that has no pools, as some virtual ones. */
    cu_pool pool;
    cu_stream service; /* for the pool and for filling fresh memory; no kernel runs on it */
};

/* What is missing is KILN_ERR_UNAVAILABLE. */
kiln_status gpu_obtain(int ordinal, const struct gpu **out);

/* Makes the GPU's context this thread's for a while, and leaves the thread as it was. Driver calls
 * stand between the two. */
bool gpu_enter(const struct gpu *gpu);
void gpu_leave(bool entered);

/* Fresh memory that any stream may use at once. */
cu_result gpu_allocate(const struct gpu *gpu, size_t bytes, void **out);

/* The same, holding `data`, or zeros if that is null. */
cu_result gpu_allocate_filled(const struct gpu *gpu, const void *data, size_t bytes, void **out);

/* No queued work may use the memory. Null does nothing. */
void gpu_free(const struct gpu *gpu, void *memory);

/* Whether a fault has ended the context, after which the driver fails every call. */
bool gpu_is_lost(const struct gpu *gpu);

/* Sets this thread's message to `what`, and the driver's own for `result`. */
void driver_describe(cu_result result, const char *what);

#endif
