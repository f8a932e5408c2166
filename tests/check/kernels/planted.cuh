/* Kernels with a mistake that `bug` turns on; without it, each is its own mended twin. The comment
 * before one gives the start of its report, which must quote each line that ends in //!.
 *
 * There are 4 blocks of 64 threads, with 256 bytes of dynamic shared memory. Each buffer has 256
 * integers: `x` and `y` count from 0, and nothing has written `z`. */
#include <cooperative_groups.h>

#define PLANTED(name) extern "C" __global__ void name(const int *x, int *y, int *z, int bug)
#define T int(threadIdx.x)
#define B int(blockIdx.x)
#define I (B * 64 + T)
#define LANE (T % 32)
#define ALL 0xffffffffu

namespace cg = cooperative_groups;
