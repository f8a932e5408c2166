/* The types that defines choose. A program with another default sets it ahead of this file. */
#ifndef KILN_LIBRARY_TYPES_H
#define KILN_LIBRARY_TYPES_H

#ifndef ELEMENT
#define ELEMENT float
#endif
#ifndef ACCUMULATOR
#define ACCUMULATOR ELEMENT
#endif

#define IS_REAL(type) ((type)1 / 2 > 0)

#endif
