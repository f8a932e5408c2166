/* The one table behind libtcc, gcc or clang, and NVRTC: text goes in, and an image comes out. */
#ifndef KILN_RTC_COMPILERS_COMPILER_H
#define KILN_RTC_COMPILERS_COMPILER_H

#include "base/error.h"
#include "base/process.h"
#include "base/string_list.h"
#include "rtc/compilers/image.h"

/* It borrows all that it points to, until the compilation ends. */
struct compile_request {
    const struct text *text;
    const char *file;                  /* the source's name, for messages */
    const struct string_list *flags;   /* the user's cflag= options */
    const struct string_list *imports; /* for libtcc: see lang/emit/emit.h */
    bool is_as_written;                /* the text is the user's, so warnings about it are of use */
    bool fast_math, checked;
};

/* One run of a compiler. It is over once a call on it fails or `image` is set. */
struct compilation {
    const struct compiler *compiler;
    struct compile_request request;
    struct image *image;        /* the result, which the caller takes over */
    struct text code;           /* the image as compiler_calls.load takes it; empty from libtcc */
    struct string_list command; /* how the compiler ran */

    /* Of a compiler that is a child process. */
    struct process process; /* poll its `diagnostics`; its `log` is what the compiler said */
    bool running;
    int output;       /* the file in memory that it writes, or -1 */
    unsigned repairs; /* a bit for each flaw of the compiler that an earlier run has met */
};

/* The variety of C that a compiler reads. */
enum dialect { DIALECT_TCC, DIALECT_GNU, DIALECT_CUDA };

struct compiler_calls {
    enum dialect dialect;

    /* A compiler in this process is done on return. A child process has only started. */
    kiln_status (*start)(struct compilation *compilation);

    /* Call it when a child process has diagnostics to read. Null for the other compilers. */
    kiln_status (*resume)(struct compilation *compilation);

    /* The rest is null where code cannot be stored. This loads a private copy of a `code`. */
    kiln_status (*load)(const struct compiler *compiler, const char *code, size_t length,
                        struct image **out);

    /* Whether code that was built for another `machine` runs on this compiler's. */
    bool (*runs)(const struct compiler *compiler, const char *machine);

    /* Adds every flag that Kiln itself may pass, so that a change of one changes cache keys. */
    void (*list_flags)(struct text *out);
};

/* Each kind of compiler embeds this in a struct of its own. */
struct compiler {
    const struct compiler_calls *calls;
    const char *name;       /* for traces */
    char *path;             /* absolute; null for libtcc, and where the compiler is absent */
    char *real_path;        /* the same with links followed */
    struct outcome absence; /* why it cannot compile, if so */
    struct text identity;   /* bytes that change when the compiler does */
    char machine[96];       /* what its code needs: a CPU's features, or a GPU's architecture */
};

void compiler_free(struct compiler *compiler);

/* Call compilation_end() even if this fails. */
kiln_status compilation_start(struct compilation *compilation, const struct compiler *compiler,
                              struct compile_request request);

/* Frees a compilation, and stops it if it is not over. */
void compilation_end(struct compilation *compilation);

#endif
