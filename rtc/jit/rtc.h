/* What one device needs to compile at run time.
 *
 * A module is a source and what it declares. A variant is one of its kernels with one set of baked
 * values, on each tier. Both are shared through the cache. A routine is what a kernel handle runs:
 * it picks the variant and the tier for each launch.
 *
 * Lock order: routine, then module or variant, then libtcc's, the cache's or the builder's. */
#ifndef KILN_RTC_RTC_H
#define KILN_RTC_RTC_H

#include "base/options.h"
#include "cache/live.h"
#include "rtc/jit/builder.h"

struct rtc {
    const struct log *log;
    atomic_int mode; /* an rtc_mode */
    atomic_bool bake;
    bool checked; /* a checking back end sets it, before the first module is made */
    struct memory_cache cache;
    struct native_compiler compiler;
    struct nvrtc nvrtc; /* a GPU's back end loads it, before the first module is made */
    struct store store;
    struct builder builder;
    struct live live;
    /* Statistics, of kernels alone: reading a module's declarations is not counted. */
    atomic_int_least64_t tcc_compiles, native_compiles, hits, disk_hits, misses;
};

/* A module's declarations then still come from a CPU's build, but kernels' code from NVRTC alone.
 */
static inline bool rtc_is_for_gpu(const struct rtc *rtc)
{
    return rtc->nvrtc.architecture != 0;
}

/* The caller then applies the settable options. Call rtc_destroy() even if this fails. */
kiln_status rtc_init(struct rtc *rtc, const struct options *options, const struct log *log,
                     int cpus);

/* Stops builds and empties the cache. Modules and routines stay safe to use and to release. */
void rtc_close(struct rtc *rtc);
void rtc_destroy(struct rtc *rtc);

/* Compiles a unit with libtcc. */
kiln_status rtc_compile_with_tcc(const struct rtc *rtc, const struct unit *unit,
                                 struct image **out);

/* Reports that neither libtcc, for `refusal`, nor the native compiler, whose `status` and message
 * are this thread's last, took a source. */
kiln_status rtc_report_both(const struct outcome *refusal, kiln_status status);

#endif
