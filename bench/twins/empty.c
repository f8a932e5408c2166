/* COUNT iterations that do nothing, and that the compiler may not remove. */
#include "twin.h"

static inline void nothing(void)
{
    __asm__ volatile("");
}

TWIN(static, COUNT, nothing())
