/* maths_fused.c compiles this a second time. */
#include "rtc/compilers/tcc/maths.h"

#include "base/common.h"

#define KILN_UNIT_ /* for the plain forms of the C library's functions */
#include "kernels-src/maths/maths.h"

#ifndef FIND
#define FIND tcc_maths_find_plain
#endif

#define ONE(name) {#name, (void (*)(void))kiln_##name##_},
#define BOTH(name) ONE(name) ONE(name##f)

static const struct {
    const char *name;
    void (*address)(void);
} functions[] = {KILN_MATHS_UNARY(BOTH) KILN_MATHS_BINARY(BOTH) BOTH(sincos)};

const void *FIND(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(functions); i++)
        if (strcmp(functions[i].name, name) == 0)
            return (const void *)functions[i].address;
    return NULL;
}
