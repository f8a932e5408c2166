/* Kiln and its peers, behind one interface. */
#ifndef KILN_BENCH_CONTESTANT_H
#define KILN_BENCH_CONTESTANT_H

#include "bench/problem.h"

struct setting {
    bool fast;
    int threads;
    const char *cache;  /* the folder of Kiln's disk cache; null for none */
    const char *rtc;    /* Kiln's option; null for `native` */
    const char *target; /* ISPC's */
    bool optional; /* OpenCL's `open` gives null, and does not stop, if it cannot build the twin */
};

/* An entry is a contestant made ready for one problem. */
struct contestant {
    const char *key, *label;
    const char *(*absence)(void); /* why it cannot run, or null */
    void *(*open)(const struct problem *problem, const struct setting *setting);
    void (*enqueue)(void *entry);
    void (*close)(void *entry);
    /* These are null where the contestant works at once, in the problem's own buffers. */
    void (*finish)(void *entry);
    void (*upload)(void *entry);   /* takes over the outputs as they are in the problem */
    void (*download)(void *entry); /* puts its outputs there */
    /* Called before and after each turn, unless null. */
    void (*enter)(void *entry);
    void (*leave)(void *entry);
};

extern const struct contestant on_kiln, on_openmp, on_tbb, on_pocl, on_intel, on_cc;

/* The -D options that write a problem's values in. Each is for free(). */
enum { DEFINES = 5 };
void defines_format(const struct values *values, char *defines[DEFINES]);

/* Sets the expected outputs: those of the twin on one thread, with strict maths and no constants.
 */
void twin_solve(struct problem *problem);

struct kiln_entry {
    const struct problem *problem;
    kiln_device *device;
    struct launcher launcher;
    double build_time; /* milliseconds from the source to its kernels */
};

#endif
