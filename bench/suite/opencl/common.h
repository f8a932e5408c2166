/* The twins keep Kiln's strict arithmetic, and tell the compiler the size of a work-group. */
#pragma OPENCL FP_CONTRACT OFF

#define BLOCK 256
#define KERNEL(x, y) kernel __attribute__((reqd_work_group_size(x, y, 1))) void

#define IN(type, name) global const type *restrict name
#define OUT(type, name) global type *restrict name

#define BARRIER() barrier(CLK_LOCAL_MEM_FENCE)
