/* Not part of a test program: toolkit.c compiles it where the CUDA toolkit's headers are. It fails
 * if one of Kiln's own declarations differs from theirs. */
#include "rtc/compilers/nvrtc/nvrtc.h"
#include "src/cuda/driver.h"

#ifdef WITH_TOOLKIT
#include <cuda.h>
#include <nvrtc.h>

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and declarators */
#define SAME_TYPE(result, name, suffix, parameters)                                                \
    _Static_assert(__builtin_types_compatible_p(__typeof__(name), result parameters), #name);
/* NOLINTEND(bugprone-macro-parentheses) */
DRIVER_FUNCTIONS(SAME_TYPE)
NVRTC_FUNCTIONS(SAME_TYPE)

/* The header renames a function to its latest version. The first cuEventElapsedTime has the same
 * type, and every driver has it. */
#undef cuEventElapsedTime
#define SPELLING(name) #name
#define SAME_SYMBOL(result, name, suffix, parameters)                                              \
    _Static_assert(sizeof SPELLING_OF(name) == sizeof #name #suffix, #name);
#define SPELLING_OF(name) SPELLING(name)
DRIVER_FUNCTIONS(SAME_SYMBOL)

#define SAME_VALUE(prefix, name, value) _Static_assert(prefix##name == (value), #name);
DRIVER_CONSTANTS(SAME_VALUE)
SAME_VALUE(NVRTC_, ERROR_OUT_OF_MEMORY, +NV_RTC_ERROR_OUT_OF_MEMORY)
SAME_VALUE(NVRTC_, ERROR_BUILTIN_OPERATION_FAILURE, +NV_RTC_ERROR_BUILTIN_OPERATION_FAILURE)

#define SAME_PLACE(ours, theirs)                                                                   \
    _Static_assert(offsetof(struct cu_pool_properties, ours) == offsetof(CUmemPoolProps, theirs),  \
                   #ours);
SAME_PLACE(allocation_type, allocType)
SAME_PLACE(handle_types, handleTypes)
SAME_PLACE(location_type, location.type)
SAME_PLACE(location, location.id)
_Static_assert(sizeof(struct cu_pool_properties) == sizeof(CUmemPoolProps), "cu_pool_properties");
#endif
