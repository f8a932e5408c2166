#include "rtc/compilers/cc/shared_object.h"

#include "base/common.h"
#include "base/error.h"
#include "base/file.h"
#include "base/loader.h"
#include "base/text.h"

#include <errno.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

/* Each takes several pages, and more in the loader, however small its file is. */
#define LEAST_BYTES (64 * KIB)

enum { SYMBOL_ENTRY, SYMBOL_COMPILER };
static const char *const symbol_names[] = {"kiln_entry_point_", "kiln_compiler_", NULL};

struct shared_object {
    struct image image;
    struct library *library;
};

bool shared_object_is_whole(int descriptor)
{
    /* A linker writes the headers last, and puts the table of sections at the end. */
    ElfW(Ehdr) header;
    struct stat info;
    return fstat(descriptor, &info) == 0 &&
           pread(descriptor, &header, sizeof header, 0) == sizeof header &&
           memcmp(header.e_ident, ELFMAG, SELFMAG) == 0 && header.e_shnum > 0 &&
           header.e_shoff + (uint64_t)header.e_shnum * header.e_shentsize <= (uint64_t)info.st_size;
}

static void unload(struct image *image)
{
    struct shared_object *object = CONTAINER_OF(image, struct shared_object, image);
    loader_close(object->library);
    free(object);
}

static kiln_status copy_to_file(int descriptor, off_t bytes, struct text *path)
{
    const char *folder = secure_getenv("TMPDIR");
    text_format(path, "%s/kiln-%d-XXXXXX.so", folder && *folder == '/' ? folder : "/tmp",
                (int)getpid());
    TRY(text_check(path));
    const int copy = file_keep_clear(mkostemps(path->data, strlen(".so"), O_CLOEXEC));
    off_t done = 0;
    while (copy >= 0 && done < bytes && file_may_reach((uint64_t)bytes) &&
           TEMP_FAILURE_RETRY(sendfile(copy, descriptor, &done, (size_t)(bytes - done))) > 0) {
    }
    if (copy >= 0 && close(copy) == 0 && done == bytes)
        return KILN_OK;
    error_describe("symbols=on: cannot write %s: %m", path->data);
    if (copy >= 0)
        unlink(path->data);
    text_free(path);
    return KILN_ERR_UNAVAILABLE;
}

kiln_status shared_object_load(int descriptor, bool leave_file, struct image **out)
{
    struct stat info;
    if (fstat(descriptor, &info) != 0)
        return FAIL_SYSTEM("cannot examine a native build: %m");
    struct text path = {0};
    if (leave_file)
        TRY(copy_to_file(descriptor, info.st_size, &path));
    struct library *library = NULL;
    const kiln_status opened = loader_open(path.data, descriptor, symbol_names, &library);
    text_free(&path);
    if (opened != KILN_OK)
        return FAIL(opened, "cannot load a native build: %s", kiln_last_error());
    kiln_entry_ *const *entry = library->symbols[SYMBOL_ENTRY];
    struct shared_object *object = entry ? malloc(sizeof *object) : NULL;
    if (!object) {
        loader_close(library);
        return entry ? FAIL_NO_MEMORY()
                     : FAIL(KILN_ERR_UNAVAILABLE, "cannot load a native build: it lacks %s",
                            symbol_names[SYMBOL_ENTRY]);
    }
    *object = (struct shared_object){{.entry = *entry,
                                      .code = library->code,
                                      .code_bytes = library->code_bytes,
                                      .bytes = MAX((size_t)info.st_size, LEAST_BYTES),
                                      .mappings = LIBRARY_MAPPINGS,
                                      .destroy = unload,
                                      .compiler = library->symbols[SYMBOL_COMPILER]},
                                     library};
    *out = &object->image;
    return KILN_OK;
}

kiln_status shared_object_load_copy(const void *bytes, size_t length, bool leave_file,
                                    struct image **out)
{
    const int descriptor = file_create_in_memory("kiln-kernel");
    const kiln_status status = descriptor >= 0 && file_write_at(descriptor, bytes, length, 0)
                                   ? shared_object_load(descriptor, leave_file, out)
                                   : FAIL_SYSTEM("cannot make a file in memory: %m");
    if (descriptor >= 0)
        close(descriptor);
    return status;
}
