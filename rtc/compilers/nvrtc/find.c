/* Choosing among the installed versions of NVRTC. */
#include "base/common.h"
#include "rtc/compilers/nvrtc/nvrtc.h"
#include "rtc/compilers/nvrtc/signals.h"

#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
#include <string.h>

#define OLDEST_MAJOR 12
#define NEWEST_MAJOR 13
#define MAX_ARCHITECTURES 256

/* How a version serves a GPU, from worst to best. A cubin also runs on later GPUs of its major
 * version, and PTX on all later ones. */
enum fit { FIT_NONE, FIT_PTX, FIT_SAME_MAJOR, FIT_EXACT };

static void *open_library(int major)
{
    /* NVIDIA's installers do not always tell the loader of the toolkit's folder. */
    char versioned[48];
    snprintf(versioned, sizeof versioned, "/usr/local/cuda-%d/lib64/", major);
    const char *const folders[] = {"", "/usr/local/cuda/lib64/", versioned};
    void *library = NULL;
    for (size_t i = 0; i < COUNT_OF(folders) && !library; i++) {
        char name[96];
        snprintf(name, sizeof name, "%slibnvrtc.so.%d", folders[i], major);
        library = dlopen(name, RTLD_NOW | RTLD_LOCAL);
    }
    return library;
}

/* Sets the architecture. Adds a sentence on those that this version knows to `known_to_all`. */
static enum fit aim(struct nvrtc *nvrtc, int wanted, struct text *known_to_all)
{
    int count = 0;
    int known[MAX_ARCHITECTURES];
    if (nvrtc->call.nvrtcGetNumSupportedArchs(&count) != 0 || count > MAX_ARCHITECTURES ||
        nvrtc->call.nvrtcGetSupportedArchs(known) != 0)
        count = 0;
    text_format(known_to_all, "; NVRTC %d.%d knows", nvrtc->major, nvrtc->minor);
    for (int i = 0; i < count; i++) {
        text_format(known_to_all, " sm_%d", known[i]);
        if (known[i] <= wanted)
            nvrtc->architecture = MAX(nvrtc->architecture, known[i]);
    }
    nvrtc->makes_ptx = nvrtc->architecture / 10 != wanted / 10;
    if (nvrtc->architecture == 0)
        return FIT_NONE;
    return nvrtc->makes_ptx ? FIT_PTX : nvrtc->architecture == wanted ? FIT_EXACT : FIT_SAME_MAJOR;
}

/* Fills in the version that fits best, or the latest of several that do. */
static kiln_status choose(struct nvrtc *nvrtc, const struct target *target, void **chosen)
{
    static const char *const names[] = {NVRTC_FUNCTIONS(SYMBOL_NAME) NULL};
    const int newest = target->cuda_major > 0 ? target->cuda_major : NEWEST_MAJOR;
    struct text known = {0};
    enum fit best = FIT_NONE;
    bool found_any = false;
    for (int major = newest; major >= OLDEST_MAJOR && best != FIT_EXACT; major--) {
        struct nvrtc candidate = {0};
        void *library = open_library(major);
        found_any |= library != NULL;
        if (!library)
            continue;
        if (symbols_find(library, names, &candidate.call) != KILN_OK) {
            text_format(&known, "; %s", kiln_last_error());
            continue;
        }
        candidate.call.nvrtcVersion(&candidate.major, &candidate.minor);
        const enum fit fit = aim(&candidate, target->architecture, &known);
        if (fit > best) {
            best = fit;
            *nvrtc = candidate;
            *chosen = library;
        }
    }
    if (!found_any)
        error_describe("no NVRTC: no libnvrtc.so.N with N from %d to %d could be loaded; install "
                       "the CUDA toolkit's, or add its folder to LD_LIBRARY_PATH (%s)",
                       OLDEST_MAJOR, newest, dlerror());
    else if (best == FIT_NONE)
        error_describe("no installed NVRTC can compile for sm_%d%s", target->architecture,
                       text_string(&known));
    text_free(&known);
    return best == FIT_NONE ? KILN_ERR_UNAVAILABLE : KILN_OK;
}

kiln_status nvrtc_init(struct nvrtc *nvrtc, const struct target *target)
{
    void *library = NULL;
    struct link_map *map = NULL;
    *nvrtc = (struct nvrtc){0};
    TRY(choose(nvrtc, target, &library));
    if (dlinfo(library, RTLD_DI_LINKMAP, &map) != 0)
        return FAIL(KILN_ERR_UNAVAILABLE, "no usable NVRTC: %s", dlerror());
    TRY(nvrtc_signals_intercept(map));

    struct compiler *compiler = &nvrtc->compiler;
    *compiler = (struct compiler){.calls = &nvrtc_calls,
                                  .name = "NVRTC",
                                  .path = strdup(map->l_name),
                                  .real_path = strdup(map->l_name)};
    snprintf(compiler->machine, sizeof compiler->machine, "sm_%d", target->architecture);
    text_format(&compiler->identity, "NVRTC %d.%d", nvrtc->major, nvrtc->minor);
    return compiler->path && compiler->real_path ? text_check(&compiler->identity)
                                                 : FAIL_NO_MEMORY();
}
