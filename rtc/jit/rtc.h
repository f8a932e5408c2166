/* What one device needs to compile at run time.
 *
 * A module is a source and what it declares. A variant is one of its kernels with one set of baked
 * values, on each tier. Both are shared through the cache. A routine is what a kernel handle runs:
 * it picks the variant and the tier for each launch.
 *
 * Lock order: module or variant, then libtcc's, the cache's or the builder's. None is held while a
 * CPU's code is loaded or unloaded: see base/loader.h. */
#ifndef KILN_RTC_JIT_RTC_H
#define KILN_RTC_JIT_RTC_H

#include "base/options.h"
#include "cache/live.h"
#include "rtc/compilers/cc/cc.h"
#include "rtc/compilers/nvrtc/nvrtc.h"
#include "rtc/jit/builder.h"

struct rtc {
    const struct log *log;
    atomic_int mode; /* an rtc_mode */
    atomic_bool bake;
    struct target target;
    struct memory_cache cache;
    struct cc cc;
    struct nvrtc nvrtc;         /* zeroed unless the target is a GPU */
    struct toolchain toolchain; /* of one of those two */
    struct store store;
    struct builder builder;
    struct live live;
    atomic_int_least64_t tcc_compiles, native_compiles, hits, disk_hits, misses;
};

/* The caller then applies the settable options. Call rtc_destroy() even if this fails. */
kiln_status rtc_init(struct rtc *rtc, const struct options *options, struct target target,
                     const struct log *log, const struct cpus *cpus);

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
