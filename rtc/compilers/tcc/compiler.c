#include "rtc/compilers/tcc/compiler.h"

#include "rtc/compilers/tcc/loader.h"
#include "rtc/compilers/tcc/stage.h"

static kiln_status compile(void *context)
{
    struct compilation *compilation = context;
    return tcc_loader_load(&compilation->request, &compilation->image);
}

static kiln_status start(struct compilation *compilation)
{
    return tcc_stage_run(compile, compilation);
}

static const struct compiler_calls calls = {.dialect = DIALECT_TCC, .start = start};
const struct compiler tcc_compiler = {.calls = &calls, .name = "libtcc"};
