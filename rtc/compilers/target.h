/* What kernels are compiled for. A back end hands one to rtc as its device opens. */
#ifndef KILN_RTC_COMPILERS_TARGET_H
#define KILN_RTC_COMPILERS_TARGET_H

#include <stdbool.h>

enum processor { PROCESSOR_CPU, PROCESSOR_GPU };

/* Zeroed, it is this machine's CPU. */
struct target {
    enum processor processor;
    bool checked;     /* a CPU's code reports each access, for check=on */
    int architecture; /* a GPU's: 90 is sm_90 */
    int cuda_major;   /* the latest CUDA whose code the GPU's driver runs; 0 where any will do */
};

#endif
