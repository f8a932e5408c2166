/* Loads a native build from a file in memory. */
#ifndef KILN_RTC_COMPILERS_CC_SHARED_OBJECT_H
#define KILN_RTC_COMPILERS_CC_SHARED_OBJECT_H

#include "rtc/compilers/image.h"

#include <kiln.h>

/* Whether the file is a whole ELF object. Loading a cut-off one would fault. */
bool shared_object_is_whole(int descriptor);

/* `descriptor` is a memfd that nothing writes any more. It may be closed afterwards. With
 * `leave_file`, what is loaded is a copy in the temporary folder, which stays there for profilers
 * and debuggers to read. */
kiln_status shared_object_load(int descriptor, bool leave_file, struct image **out);

/* Loads a private copy of the bytes, so that nothing that happens to their file can reach it. */
kiln_status shared_object_load_copy(const void *bytes, size_t length, bool leave_file,
                                    struct image **out);

#endif
