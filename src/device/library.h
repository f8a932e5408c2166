/* The programs of kernels-src/, which are embedded in the library. */
#ifndef KILN_DEVICE_LIBRARY_H
#define KILN_DEVICE_LIBRARY_H

#include <kiln.h>

kiln_status library_find(const char *name, const kiln_embedded **out);

#endif
