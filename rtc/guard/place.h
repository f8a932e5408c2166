/* From an offset in preprocessed text to the user's file and line. */
#ifndef KILN_RTC_GUARD_PLACE_H
#define KILN_RTC_GUARD_PLACE_H

#include "base/text.h"

/* Adds "file:line". A line marker is `# 12 "name"`, where the name is a C string literal. */
void place_describe(struct text *place, const char *text, size_t length, size_t offset);

#endif
