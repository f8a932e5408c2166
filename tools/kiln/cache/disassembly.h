/* Machine code as text, from objdump. */
#ifndef KILN_TOOLS_KILN_CACHE_DISASSEMBLY_H
#define KILN_TOOLS_KILN_CACHE_DISASSEMBLY_H

#include "base/text.h"

/* `code` is a shared object, of which objdump gets a copy in memory. */
kiln_status disassembly_make(const char *code, size_t length, struct text *out);

#endif
