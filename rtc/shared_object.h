/* Loads a native build from a file in memory. */
#ifndef KILN_RTC_SHARED_OBJECT_H
#define KILN_RTC_SHARED_OBJECT_H

#include "rtc/image.h"

#include <kiln.h>

/* Whether the file is a whole ELF object. Loading a cut-off one would fault. */
bool shared_object_is_whole(int descriptor);

/* `descriptor` is a memfd that nothing writes any more. It may be closed afterwards. */
kiln_status shared_object_load(int descriptor, struct image **out);

/* Loads a private copy of the bytes, so that nothing that happens to their file can reach it. */
kiln_status shared_object_load_copy(const void *bytes, size_t length, struct image **out);

#endif
