/* The functions that libtcc's code calls, for which it needs no file on the machine. */
#ifndef KILN_RTC_COMPILERS_TCC_LIBRARY_H
#define KILN_RTC_COMPILERS_TCC_LIBRARY_H

/* The address of one of the front end's imports, or null. */
const void *tcc_library_find(const char *name);

#endif
