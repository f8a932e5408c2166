#include "src/device/inspect.h"
#include "tools/kiln/command.h"
#include "tools/kiln/output.h"

#include <string.h>

/* Up to C23, and GNU C's. */
static bool is_keyword(const char *name)
{
    static const char keywords[] =
        " alignas alignof asm auto bool break case char const constexpr continue default do double"
        " else enum extern false float for goto if inline int long nullptr register restrict return"
        " short signed sizeof static static_assert struct switch thread_local true typedef typeof"
        " typeof_unqual union unsigned void volatile while _Alignas _Alignof _Atomic _BitInt _Bool"
        " _Complex _Decimal128 _Decimal32 _Decimal64 _Generic _Imaginary _Noreturn _Static_assert"
        " _Thread_local ";
    for (const char *at = keywords; (at = strstr(at + 1, name));)
        if (at[-1] == ' ' && at[strlen(name)] == ' ')
            return true;
    return false;
}

static kiln_status translate(struct request *request, kiln_program *program)
{
    const kiln_declarations *all = NULL;
    TRY(kiln_program_declarations(program, &all));
    if (!all->is_cuda && request->operands.count > 1)
        return MISUSE(request, "give one FILE, not %zu", request->operands.count);
    struct text source = {0};
    kiln_status status = program_embed(program, request->values[FLAG_NAME], &source);
    if (status == KILN_OK)
        status = output_stage(request->values[FLAG_OUTPUT], &source, "", 0);
    text_free(&source);
    return status;
}

static kiln_status embed(struct request *request)
{
    const char *name = request->values[FLAG_NAME], *path = request->values[FLAG_OUTPUT];
    if (request->operands.count == 0)
        return MISUSE(request, "give one FILE, not 0");
    for (size_t i = 1; i < request->operands.count; i++)
        TRY(words_add(&request->program_options, "kernel=", request->operands.items[i], ""));
    if (!path || !name)
        return MISUSE(request, "%s is missing", path ? "--name N" : "-o OUT.c");
    if (name[identifier_length(name)])
        return MISUSE(request, "--name takes a C identifier, not `%s`", name);
    if (is_keyword(name))
        return MISUSE(request, "--name cannot be `%s`, which is a keyword of C", name);
    TRY(output_reserve(path, request->operands.items[0]));

    /* KILN_RTC=off in a build's environment is meant for the application, not for this check. */
    static const char *const options[] = {"rtc=auto", NULL};
    kiln_device *device = NULL;
    kiln_program *program = NULL;
    TRY(kiln_device_open("host", options, &device));
    kiln_status status = request_program(request, device, &program);
    if (status == KILN_OK)
        status = translate(request, program);
    kiln_program_destroy(program);
    kiln_device_close(device);
    return status;
}

const struct command embed_command = {
    .name = "embed",
    .summary = "turn a kernel file into C that is built into an application",
    .synopsis = "FILE [KERNEL]... -o OUT.c --name N [FLAG]...",
    .details =
        "Checks that FILE compiles, and writes a C file that defines `const kiln_embedded N`. It\n"
        "holds the source with its headers, and an ahead-of-time build, which rtc=off runs. Build\n"
        "it with gcc or clang into your application, and pass &N to "
        "kiln_program_from_embedded().\n"
        "Of a CUDA file that build has the KERNELs, or else all that are not templates.\n",
    .examples = "  kiln embed blur.c -o blur_embedded.c --name blur_program\n"
                "  kiln embed fit.c -I include -D ORDER=3 --math fast -o fit3.c --name fit3\n",
    .notes =
        "N may be a kernel's name, but nothing else that C or the source defines. Under rtc=off,\n"
        "spell a template's instance as it was given here, but for spaces.\n",
    .flags = FLAG(OUTPUT) | FLAG(NAME) | PROGRAM_FLAGS,
    .run = embed,
};
