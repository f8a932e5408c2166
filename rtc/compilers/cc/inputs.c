#include "rtc/compilers/cc/inputs.h"

#include "base/common.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define LARGEST_WRAPPER (64 * KIB)

static void add_string(struct text *identity, const char *string)
{
    text_append(identity, string, strlen(string) + 1);
}

/* A package keeps its size and time on every machine. */
static void add_program(struct text *identity, const struct stat *info)
{
    text_format(identity, "%lld %lld;", (long long)info->st_size, (long long)info->st_mtime);
}

/* ccache, mpicc and a site's script hand the work to a compiler on the PATH. */
static void add_compilers_behind(struct text *identity, const struct stat *wrapper,
                                 const char *own_name)
{
    const char *const names[] = {own_name, "cc", "gcc", "clang"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const char *folder = secure_getenv("PATH");
        for (bool found = false; folder && *folder && !found;) {
            const int length = (int)strcspn(folder, ":");
            char path[PATH_MAX];
            struct stat info;
            snprintf(path, sizeof path, "%.*s/%s", length, folder, names[i]);
            found = stat(path, &info) == 0 &&
                    (info.st_ino != wrapper->st_ino || info.st_dev != wrapper->st_dev);
            if (found)
                add_program(identity, &info);
            folder += length + (folder[length] == ':');
        }
    }
}

/* These replace parts of the compiler, or edit its command. */
static void add_variables(struct text *identity)
{
    static const char *const names[] = {"GCC_EXEC_PREFIX", "COMPILER_PATH", "CCC_OVERRIDE_OPTIONS"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const char *value = getenv(names[i]);
        add_string(identity, value ? value : "");
    }
}

/* Starting the compiler to ask for its version would cost more than all the rest of a warm start.
 */
kiln_status cc_identify(struct compiler *compiler)
{
    struct stat info;
    compiler->real_path = realpath(compiler->path, NULL);
    if (!compiler->real_path || stat(compiler->real_path, &info) != 0)
        return FAIL_SYSTEM("cannot examine %s: %m", compiler->path);
    add_string(&compiler->identity, compiler->real_path);
    add_program(&compiler->identity, &info);
    add_variables(&compiler->identity);
    const char *real_name = strrchr(compiler->real_path, '/');
    const bool small = (size_t)info.st_size <= LARGEST_WRAPPER;
    if (!small && (strstr(real_name, "gcc") || strstr(real_name, "clang")))
        return text_check(&compiler->identity);
    /* ccache and its like are one program under many names, which pick the compiler. */
    const char *name = strrchr(compiler->path, '/') + 1;
    add_string(&compiler->identity, name);
    add_compilers_behind(&compiler->identity, &info, name);
    struct text wrapper = {0};
    if (small && access(compiler->real_path, R_OK) == 0) {
        TRY(text_read_file(&wrapper, compiler->real_path, LARGEST_WRAPPER));
        text_append(&compiler->identity, wrapper.data, wrapper.length);
        text_free(&wrapper);
    }
    return text_check(&compiler->identity);
}

static bool starts_with_any(const char *flag, const char *const *prefixes)
{
    for (; *prefixes; prefixes++)
        if (starts_with(flag, *prefixes))
            return true;
    return false;
}

static bool may_name_a_file(const char *flag)
{
    static const char *const plain[] = {"-D", "-U", "-O", "-m",   "-f",       "-g",
                                        "-W", "-w", "-l", "-std", "--param=", NULL};
    static const char *const exceptions[] = {"-Wa,",          "-Wl,",      "-Wp,",
                                             "-fplugin",      "-fprofile", "-fauto-profile",
                                             "-fpass-plugin", "-l:",       NULL};
    return !starts_with_any(flag, plain) || starts_with_any(flag, exceptions);
}

/* Whether one of the colon-separated `folders` holds the header. An empty one is ".". */
static bool is_in_any(const char *folders, const char *name)
{
    for (bool more = *folders != '\0'; more; folders++) {
        const int size = (int)strcspn(folders, ":");
        struct text path = {0};
        text_format(&path, "%.*s%s/%s", size, folders, size ? "" : ".", name);
        const bool found = path.failed || access(path.data, F_OK) == 0;
        text_free(&path);
        if (found)
            return true;
        folders += size;
        more = *folders == ':';
    }
    return false;
}

static bool includes_from(const char *folders, const struct string_list *headers)
{
    for (char *const *name = string_list_array(headers); *name; name++)
        if (is_in_any(folders, *name))
            return true;
    return false;
}

bool cc_reads_other_files(const struct cc *cc, const struct string_list *flags,
                          const struct string_list *headers)
{
    static const char *const searches[] = {"CPATH=", "C_INCLUDE_PATH=", NULL};
    bool links = false;
    for (char *const *flag = string_list_array(flags); *flag; flag++) {
        if (may_name_a_file(*flag))
            return true;
        links |= starts_with(*flag, "-l") && strcmp(*flag, "-lm") != 0;
    }
    for (char *const *variable = string_list_array(&cc->environment); *variable; variable++)
        if (starts_with_any(*variable, searches)
                ? includes_from(strchr(*variable, '=') + 1, headers)
                : links && starts_with(*variable, "LIBRARY_PATH="))
            return true;
    return false;
}
