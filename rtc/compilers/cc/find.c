/* Finding the native compiler. */
#include "base/common.h"
#include "base/cpu_features.h"
#include "rtc/compilers/cc/inputs.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Sets compiler->path if `name` in `folder` is a program. */
static kiln_status try_path(struct compiler *compiler, const char *folder, size_t length,
                            const char *name)
{
    struct text path = {0};
    const bool relative = (length > 0 ? folder[0] : name[0]) != '/';
    char *here = relative ? getcwd(NULL, 0) : NULL;
    if (relative && !here && errno == ENOMEM)
        return FAIL_NO_MEMORY();
    if (here)
        text_format(&path, "%s/", here);
    free(here);
    text_format(&path, "%.*s%s%s", (int)length, folder, length > 0 ? "/" : "", name);
    TRY(text_check(&path));
    struct stat info;
    if (access(path.data, X_OK) == 0 && stat(path.data, &info) == 0 && S_ISREG(info.st_mode))
        compiler->path = path.data;
    else
        text_free(&path);
    return KILN_OK;
}

static kiln_status search_path(struct compiler *compiler, const char *name)
{
    if (strchr(name, '/'))
        return try_path(compiler, "", 0, name);
    const char *folders = secure_getenv("PATH");
    for (const char *folder = folders ? folders : ""; *folder && !compiler->path;) {
        const size_t length = strcspn(folder, ":");
        if (length > 0)
            TRY(try_path(compiler, folder, length, name));
        folder += length + (folder[length] == ':');
    }
    return KILN_OK;
}

static kiln_status find(struct compiler *compiler, const char *name)
{
    static const char *const usual[] = {"cc", "gcc", "clang"};
    const bool any = strcmp(name, "auto") == 0;
    for (size_t i = 0; i < (any ? COUNT_OF(usual) : 1) && !compiler->path; i++)
        TRY(search_path(compiler, any ? usual[i] : name));
    if (compiler->path)
        return cc_identify(compiler);
    struct text reason = {0};
    if (any)
        text_add(&reason, "no native compiler: none of cc, gcc and clang is on the PATH");
    else
        text_format(&reason, "no native compiler: the program \"%s\" (option cc) was not found",
                    name);
    TRY(text_check(&reason));
    compiler->absence = (struct outcome){.status = KILN_ERR_UNAVAILABLE, .message = reason.data};
    return KILN_OK;
}

kiln_status cc_init(struct cc *cc, const char *name, bool leaves_files)
{
    *cc = (struct cc){.compiler = {.calls = &cc_calls, .name = "build"},
                      .leaves_files = leaves_files};
    struct compiler *compiler = &cc->compiler;
    snprintf(compiler->machine, sizeof compiler->machine, "%s", cpu_features_here().text);
    TRY(find(compiler, name));
    cc->is_clang = compiler->path && (strstr(strrchr(compiler->path, '/'), "clang") ||
                                      strstr(strrchr(compiler->real_path, '/'), "clang"));
    TRY(string_list_add(&cc->environment, "LC_ALL=C"));
    for (char **variable = environ; variable && *variable; variable++)
        if (!starts_with(*variable, "LC_ALL="))
            TRY(string_list_add(&cc->environment, *variable));
    return KILN_OK;
}

void cc_free(struct cc *cc)
{
    compiler_free(&cc->compiler);
    string_list_free(&cc->environment);
}
