/* Names code that has no file, in the map that perf looks for: /tmp/perf-PID.map. */
#ifndef KILN_RTC_JIT_PERF_MAP_H
#define KILN_RTC_JIT_PERF_MAP_H

#include "base/log.h"
#include "rtc/compilers/image.h"

/* Gives all of an image by libtcc the kernel's name. A failure is logged. */
void perf_map_add(struct image *image, const char *kernel, const struct log *log);

#endif
