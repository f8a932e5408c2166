#include "rtc/compilers/compiler.h"

#include <stdlib.h>
#include <unistd.h>

void compiler_free(struct compiler *compiler)
{
    free(compiler->path);
    free(compiler->real_path);
    outcome_clear(&compiler->absence);
    text_free(&compiler->identity);
}

kiln_status compilation_start(struct compilation *compilation, const struct compiler *compiler,
                              struct compile_request request)
{
    *compilation = (struct compilation){.compiler = compiler, .request = request, .output = -1};
    TRY(outcome_report(&compiler->absence));
    return compiler->calls->start(compilation);
}

void compilation_end(struct compilation *compilation)
{
    if (compilation->running)
        process_finish(&compilation->process);
    if (compilation->output >= 0)
        close(compilation->output);
    text_free(&compilation->process.log);
    text_free(&compilation->code);
    string_list_free(&compilation->command);
}
