/* What decides a native build's code besides its unit: the compiler, and files that it may read. */
#include "base/common.h"
#include "rtc/native.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define LARGEST_WRAPPER (64 * KIB)

/* Starting the compiler to ask for its version would cost more than all the rest of a warm start.
 * A package keeps its size and time on every machine; a wrapper script is known by its text too. */
kiln_status native_compiler_identify(struct native_compiler *compiler)
{
    struct stat info;
    compiler->real_path = realpath(compiler->path, NULL);
    if (!compiler->real_path || stat(compiler->real_path, &info) != 0)
        return FAIL(KILN_ERR_IO, "cannot examine %s: %m", compiler->path);
    key_add_string(&compiler->identity, compiler->real_path);
    key_add(&compiler->identity, (const int64_t[]){info.st_size, info.st_mtime},
            sizeof(int64_t[2]));
    /* ccache and its like are one program under many names, which pick the compiler. */
    const char *name = strrchr(compiler->path, '/') + 1;
    if (!strstr(compiler->real_path, "gcc") && !strstr(compiler->real_path, "clang"))
        key_add_string(&compiler->identity, name);
    struct text wrapper = {0};
    if ((size_t)info.st_size <= LARGEST_WRAPPER && access(compiler->real_path, R_OK) == 0) {
        TRY(text_read_file(&wrapper, compiler->real_path, LARGEST_WRAPPER));
        key_add(&compiler->identity, wrapper.data, wrapper.length);
        text_free(&wrapper);
    }
    return KILN_OK;
}

static bool starts_with_any(const char *flag, const char *const *prefixes)
{
    for (; *prefixes; prefixes++)
        if (strncmp(flag, *prefixes, strlen(*prefixes)) == 0)
            return true;
    return false;
}

static bool may_name_a_file(const char *flag)
{
    static const char *const plain[] = {"-D", "-U", "-O", "-m",   "-f",       "-g",
                                        "-W", "-w", "-l", "-std", "--param=", NULL};
    static const char *const exceptions[] = {"-Wa,",      "-Wl,",           "-Wp,", "-fplugin",
                                             "-fprofile", "-fauto-profile", "-l:",  NULL};
    return !starts_with_any(flag, plain) || starts_with_any(flag, exceptions);
}

/* Whether one of the colon-separated `folders` holds the header. An empty one is ".". */
static bool is_in_any(const char *folders, const char *name, int length)
{
    for (bool more = *folders != '\0'; more; folders++) {
        const int size = (int)strcspn(folders, ":");
        struct text path = {0};
        text_format(&path, "%.*s%s/%.*s", size, folders, size ? "" : ".", length, name);
        const bool found = path.failed || access(path.data, F_OK) == 0;
        text_free(&path);
        if (found)
            return true;
        folders += size;
        more = *folders == ':';
    }
    return false;
}

static bool includes_from(const char *folders, const char *snapshot)
{
    static const char directive[] = "\n#include <";
    for (const char *name = snapshot; (name = strstr(name, directive));) {
        name += sizeof directive - 1;
        if (is_in_any(folders, name, (int)strcspn(name, ">\n")))
            return true;
    }
    return false;
}

bool native_reads_other_files(const struct native_compiler *compiler, const struct source *source)
{
    static const char *const searches[] = {"CPATH=", "C_INCLUDE_PATH=", NULL};
    for (char *const *flag = string_list_array(&source->options.cflags); *flag; flag++)
        if (may_name_a_file(*flag))
            return true;
    for (char *const *variable = string_list_array(&compiler->environment); *variable; variable++)
        if (starts_with_any(*variable, searches) &&
            includes_from(strchr(*variable, '=') + 1, source->snapshot.data))
            return true;
    return false;
}
