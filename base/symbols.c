#include "base/symbols.h"

#include "base/error.h"

#include <dlfcn.h>
#include <string.h>

kiln_status symbols_find(void *library, const char *const *names, void *table)
{
    for (size_t i = 0; names[i]; i++) {
        void *address = dlsym(library, names[i]);
        if (!address)
            return FAIL(KILN_ERR_UNAVAILABLE, "%s", dlerror());
        memcpy((char *)table + i * sizeof address, &address, sizeof address);
    }
    return KILN_OK;
}
