/* Loads a native build from a file in memory. */
#ifndef KILN_RTC_SHARED_OBJECT_H
#define KILN_RTC_SHARED_OBJECT_H

#include "rtc/image.h"

#include <kiln.h>

/* Whether the file is a whole ELF object. Loading a cut-off one would fault. */
bool shared_object_is_whole(int descriptor);

/* `descriptor` is a memfd that nothing writes any more. It may be closed afterwards. */
kiln_status shared_object_load(int descriptor, struct image **out);

#endif
