/* Every kernel of a file takes all of its problem's buffers. The values come by -D, as a twin's do.
 */
#ifndef FAST
#pragma OPENCL FP_CONTRACT OFF
#endif

constant float floats[] = {FLOATS};
constant double doubles[] = {DOUBLES};

#define IN(type, name) global const type *restrict name
#define OUT(type, name) global type *restrict name

/* Where work-item `i` starts, among those that share COUNT elements in long runs. */
#define PART_START(i) (COUNT / 64 * (long)(i) / (long)get_global_size(0) * 64)
