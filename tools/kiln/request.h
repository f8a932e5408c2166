/* A subcommand's command line, parsed. One table of flags feeds the parser and the help. */
#ifndef KILN_TOOLS_KILN_REQUEST_H
#define KILN_TOOLS_KILN_REQUEST_H

#include "base/error.h"

enum flag_id {
    FLAG_OVER,
    FLAG_WHERE,
    FLAG_RTOL,
    FLAG_ATOL,
    FLAG_IGNORE,
    FLAG_BUDGET,
    FLAG_TIMEOUT,
    FLAG_JOBS,
    FLAG_FRESH,
    FLAG_SAVE,
    FLAG_PRINT,
    FLAG_OUTPUT,
    FLAG_NAME,
    FLAG_INCLUDE,
    FLAG_DEFINE,
    FLAG_MATH,
    FLAG_LANGUAGE,
    FLAG_TUNED,
    FLAG_CFLAG,
    FLAG_DEVICE,
    FLAG_ARCH,
    FLAG_RTC,
    FLAG_PID,
    FLAG_KERNEL,
    FLAG_FILE,
    FLAG_VALUE,
    FLAG_MAX_SIZE,
    FLAG_OLDER_THAN,
    FLAG_NEWER_THAN,
    FLAG_SORT,
    FLAG_REVERSE,
    FLAG_LIMIT,
    FLAG_SOURCE,
    FLAG_DISASSEMBLE,
    FLAG_REPORT,
    FLAG_EMIT,
    FLAG_REPAIR,
    FLAG_CACHE_DIR,
    FLAG_OPTION,
    FLAG_GRID,
    FLAG_BLOCK,
    FLAG_SHARED,
    FLAG_BAKE,
    FLAG_BLOCKS,
    FLAG_ITEMS,
    FLAG_BLOCK_SIZE,
    FLAG_REPEAT,
    FLAG_VERIFY,
    FLAG_CHECK,
    FLAG_JSON,
    FLAG_HELP,
    FLAG_COUNT
};

/* Sets of flags. */
#define FLAG(name) (UINT64_C(1) << FLAG_##name)
#define PROGRAM_FLAGS (FLAG(INCLUDE) | FLAG(DEFINE) | FLAG(MATH) | FLAG(LANGUAGE))
#define DEVICE_FLAGS (FLAG(DEVICE) | FLAG(RTC) | FLAG(CACHE_DIR) | FLAG(OPTION))

/* Owned strings; `items` is null or null-terminated, as the library takes options. */
struct words {
    const char **items;
    size_t count;
};

/* Adds one word, which is the three parts joined. */
kiln_status words_add(struct words *words, const char *start, const char *middle, const char *end);
kiln_status words_add_all(struct words *words, const struct words *more);
void words_free(struct words *words);

struct request {
    const char *values[FLAG_COUNT]; /* each flag's last value, "" if it takes none, or null */
    struct words operands, saves, prints, bakes, program_options, device_options;
    struct words kernels, files, baked; /* the filters */
    struct words overs, wheres, ignores;
    int interruption; /* a signal after which the command has wound up its work, or 0 */
    bool misused;     /* the failure is one of usage */
};

#define MISUSE(request, ...) ((request)->misused = true, FAIL(KILN_ERR_INVALID, __VA_ARGS__))

/* `argv[0]` is the subcommand's name, and `flags` the set that it takes. */
kiln_status request_parse(struct request *request, uint64_t flags, int argc, char **argv);
void request_free(struct request *request);

/* Reads a flag's number, or leaves `*out` alone if the flag was not given. */
kiln_status request_number(struct request *request, enum flag_id flag, int64_t minimum,
                           int64_t maximum, int64_t *out);

/* The same for a size such as 500M, in bytes, and an age such as 30d, in nanoseconds. */
kiln_status request_size(struct request *request, enum flag_id flag, int64_t *out);
kiln_status request_age(struct request *request, enum flag_id flag, int64_t *out);

/* The same for a number from 0 on, which need not be whole. */
kiln_status request_real(struct request *request, enum flag_id flag, double *out);

/* The same for X,Y,Z, where those that are left out are 1. */
kiln_status request_sizes(struct request *request, enum flag_id flag, kiln_dim3 *out);

/* What --grid, --block, --shared, --blocks, --items and --block-size come to. */
kiln_status request_grid(struct request *request, bool is_cuda, kiln_grid *out);

/* Checks that there is one operand, which the help calls `name`, or none if that is null. */
kiln_status request_expect_operand(struct request *request, const char *name);

/* Checks that the operands are FILE, perhaps KERNEL, and then only NAME=VALUE. */
kiln_status request_expect_values(struct request *request);
bool request_names_kernel(const struct request *request);

/* The operand NAME=VALUE for a name, from its VALUE on; or null. */
const char *request_value_of(const struct request *request, const char *name);

/* The first operand as a program: a file, or kiln:NAME. */
kiln_status request_program(struct request *request, kiln_device *device, kiln_program **out);

/* The NAME of a first operand kiln:NAME, else null. */
const char *request_library_name(const struct request *request);

const char *request_flag_name(enum flag_id flag);
void request_print_flags(uint64_t flags);

#endif
