/* What decides a native build's code besides its unit: the compiler, and files that it may read. */
#include "base/common.h"
#include "rtc/compilers/cc/native.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define LARGEST_WRAPPER (64 * KIB)

/* A package keeps its size and time on every machine. */
static void add_program(struct key *key, const struct stat *info)
{
    key_add(key, (const int64_t[]){info->st_size, info->st_mtime}, sizeof(int64_t[2]));
}

/* ccache, mpicc and a site's script hand the work to a compiler on the PATH. */
static void add_compilers_behind(struct key *key, const struct stat *wrapper, const char *own_name)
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
                add_program(key, &info);
            folder += length + (folder[length] == ':');
        }
    }
}

/* These replace parts of the compiler, or edit its command. */
static void add_variables(struct key *key)
{
    static const char *const names[] = {"GCC_EXEC_PREFIX", "COMPILER_PATH", "CCC_OVERRIDE_OPTIONS"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const char *value = getenv(names[i]);
        key_add_string(key, value ? value : "");
    }
}

/* Starting the compiler to ask for its version would cost more than all the rest of a warm start.
 */
kiln_status native_compiler_identify(struct native_compiler *compiler)
{
    struct stat info;
    compiler->real_path = realpath(compiler->path, NULL);
    if (!compiler->real_path || stat(compiler->real_path, &info) != 0)
        return FAIL_SYSTEM("cannot examine %s: %m", compiler->path);
    key_add_string(&compiler->identity, compiler->real_path);
    add_program(&compiler->identity, &info);
    add_variables(&compiler->identity);
    const char *real_name = strrchr(compiler->real_path, '/');
    const bool small = (size_t)info.st_size <= LARGEST_WRAPPER;
    if (!small && (strstr(real_name, "gcc") || strstr(real_name, "clang")))
        return KILN_OK;
    /* ccache and its like are one program under many names, which pick the compiler. */
    const char *name = strrchr(compiler->path, '/') + 1;
    key_add_string(&compiler->identity, name);
    add_compilers_behind(&compiler->identity, &info, name);
    struct text wrapper = {0};
    if (small && access(compiler->real_path, R_OK) == 0) {
        TRY(text_read_file(&wrapper, compiler->real_path, LARGEST_WRAPPER));
        key_add(&compiler->identity, wrapper.data, wrapper.length);
        text_free(&wrapper);
    }
    return KILN_OK;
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
    bool links = false;
    for (char *const *flag = string_list_array(&source->options.cflags); *flag; flag++) {
        if (may_name_a_file(*flag))
            return true;
        links |= starts_with(*flag, "-l") && strcmp(*flag, "-lm") != 0;
    }
    for (char *const *variable = string_list_array(&compiler->environment); *variable; variable++)
        if (starts_with_any(*variable, searches)
                ? includes_from(strchr(*variable, '=') + 1, source->snapshot.data)
                : links && starts_with(*variable, "LIBRARY_PATH="))
            return true;
    return strstr(source->snapshot.data, ".incbin") != NULL;
}
