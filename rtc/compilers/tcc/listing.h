/* A unit after libtcc's preprocessor, mended so that libtcc reads it back as it was meant. */
#ifndef KILN_RTC_COMPILERS_TCC_LISTING_H
#define KILN_RTC_COMPILERS_TCC_LISTING_H

#include "base/text.h"
#include "rtc/compilers/tcc/library.h"

/* The text has a space before and after each token, and no directive but line markers and
 * `#pragma pack`. It declares the library's functions that it names. */
struct tcc_listing {
    struct text text;
    struct tcc_imports imports;
};

/* Call it on the stage. The caller frees the text, also after a failure. */
kiln_status tcc_listing_make(const char *unit, struct tcc_listing *listing);

/* Adds "file:line: " for the first use of an identifier; nothing if there is none. */
void tcc_listing_locate(const struct tcc_listing *listing, const char *name, struct text *place);

#endif
