/* What this process holds. */
#ifndef KILN_TESTS_SUPPORT_USAGE_H
#define KILN_TESTS_SUPPORT_USAGE_H

struct usage {
    long descriptors, threads, mappings, resident_bytes, mapped_bytes;
};

struct usage usage_now(void);

#endif
