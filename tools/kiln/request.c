#include "tools/kiln/request.h"

#include "base/clock.h"
#include "base/common.h"
#include "base/element.h"
#include "base/options.h"
#include "lang/limits.h"
#include "tools/kiln/scoped.h"

#include <getopt.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define LIBRARY_PREFIX "kiln:"
#define OPERAND 1      /* what getopt_long returns for one */
#define FIRST_LONG 256 /* above every letter */
#define DAY 86400.0
#define LONGEST_AGE (200 * 365 * DAY) /* older than any file, and within 63 bits of nanoseconds */

static const struct flag {
    char letter;
    const char *name, *value, *help;
} flag_table[FLAG_COUNT] = {
    [FLAG_OVER] = {0, "over", "NAME=LIST", "an axis, and the values to try on it"},
    [FLAG_WHERE] = {0, "where", "FORMULA", "try only the settings for which this holds"},
    [FLAG_RTOL] = {0, "rtol", "R", "let a float differ by R times the default's value"},
    [FLAG_ATOL] = {0, "atol", "A", "and by A more; without both, the bits must agree"},
    [FLAG_IGNORE] = {0, "ignore", "NAME", "do not compare this output, such as scratch memory"},
    [FLAG_BUDGET] = {0, "budget", "SECONDS", "how long to go on; 60 if left out"},
    [FLAG_TIMEOUT] = {0, "timeout", "SECONDS", "a launch that takes longer has hung"},
    [FLAG_JOBS] = {'j', "jobs", "N", "how many builds run at once; one for each CPU"},
    [FLAG_FRESH] = {0, "fresh", NULL, "do not resume an unfinished search"},
    [FLAG_SAVE] = {0, "save", "NAME=FILE", "write NAME as a .npy file after the run"},
    [FLAG_PRINT] = {0, "print", "NAME", "print NAME's values after the run, a row a line"},
    [FLAG_OUTPUT] = {'o', "output", "FILE", "the file to write; - is standard output"},
    [FLAG_NAME] = {0, "name", "N", "the C name that it defines"},
    [FLAG_INCLUDE] = {'I', "include", "DIR", "look for headers in DIR too"},
    [FLAG_DEFINE] = {'D', "define", "NAME[=VALUE]", "define a macro; VALUE is 1 if left out"},
    [FLAG_MATH] = {0, "math", "strict|fast", "fast lets tiers differ in their last bits"},
    [FLAG_LANGUAGE] = {0, "language", "kiln|cuda",
                       "without it, files that end in .cu or .cuh are CUDA"},
    [FLAG_TUNED] = {0, "tuned", "FILE", "take what is left open from a result of `kiln tune`"},
    [FLAG_CFLAG] = {0, "cflag", "FLAG", "pass FLAG to the native compiler"},
    [FLAG_DEVICE] = {0, "device", "D", "one of the devices that `kiln info` lists"},
    [FLAG_ARCH] = {0, "arch", "sm_NN", "with --device cuda: the GPU to build for, present or not"},
    [FLAG_RTC] = {0, "rtc", "MODE", "auto, tcc, native or off"},
    [FLAG_PID] = {0, "pid", "PID", "list a running program's kernels, not the disk cache"},
    [FLAG_KERNEL] = {0, "kernel", "PATTERN", "only these kernels; * and ? are as in a shell"},
    [FLAG_FILE] = {0, "file", "PATTERN", "only these files, by path or by name"},
    [FLAG_VALUE] = {0, "value", "NAME=VALUE", "only entries with this baked value"},
    [FLAG_MAX_SIZE] = {0, "max-size", "SIZE", "keep no more than SIZE, such as 500M or 1.5G"},
    [FLAG_OLDER_THAN] = {0, "older-than", "AGE", "entries not used for AGE, such as 12h or 30d"},
    [FLAG_NEWER_THAN] = {0, "newer-than", "AGE", "entries used within AGE"},
    [FLAG_SORT] = {0, "sort", "COLUMN", "the column to sort by"},
    [FLAG_REVERSE] = {0, "reverse", NULL, "sort the other way"},
    [FLAG_LIMIT] = {0, "limit", "N", "show the first N only"},
    [FLAG_SOURCE] = {0, "source", NULL, "print the specialised source, with its headers"},
    [FLAG_DISASSEMBLE] = {0, "disassemble", NULL, "print the machine code; needs objdump"},
    [FLAG_REPORT] = {0, "report", NULL, "show, by line, what runs in vectors and why"},
    [FLAG_EMIT] = {0, "emit", NULL, "build nothing, and print the C that the compiler would get"},
    [FLAG_REPAIR] = {0, "repair", NULL, "remove or reset what is damaged"},
    [FLAG_CACHE_DIR] = {0, "cache-dir", "DIR", "the disk cache, in place of KILN_CACHE_DIR"},
    [FLAG_OPTION] = {0, "option", "KEY=VALUE", "any device option, such as threads=4"},
    [FLAG_GRID] = {0, "grid", "X,Y,Z", "CUDA's grid of blocks; sizes left out are 1"},
    [FLAG_BLOCK] = {0, "block", "X,Y,Z", "CUDA's block of threads, likewise"},
    [FLAG_SHARED] = {0, "shared", "SIZE", "the bytes of CUDA's extern __shared__ memory"},
    [FLAG_BAKE] = {0, "bake", "NAME", "compile a CUDA kernel's argument in as a constant"},
    [FLAG_BLOCKS] = {0, "blocks", "N", "run exactly N blocks"},
    [FLAG_ITEMS] = {0, "items", "N", "the size of the work; small work stays on few threads"},
    [FLAG_BLOCK_SIZE] = {0, "block-size", "N", "give a block N threads"},
    [FLAG_REPEAT] = {0, "repeat", "N", "run N times on the same inputs, and show the median"},
    [FLAG_VERIFY] = {0, "verify", NULL, "run every tier too, and compare their bits"},
    [FLAG_CHECK] = {0, "check", NULL, "run on the checking device (check=on)"},
    [FLAG_JSON] = {0, "json", NULL, "report as one JSON object"},
    [FLAG_HELP] = {'h', "help", NULL, "show this help"},
};

kiln_status words_add(struct words *words, const char *start, const char *middle, const char *end)
{
    const char **items = reallocarray(words->items, words->count + 2, sizeof *items);
    if (!items)
        return FAIL_NO_MEMORY();
    words->items = items;
    items[words->count] = items[words->count + 1] = NULL;
    char *word = NULL;
    if (asprintf(&word, "%s%s%s", start, middle, end) < 0)
        return FAIL_NO_MEMORY();
    items[words->count++] = word;
    return KILN_OK;
}

kiln_status words_add_all(struct words *words, const struct words *more)
{
    for (size_t i = 0; i < more->count; i++)
        TRY(words_add(words, more->items[i], "", ""));
    return KILN_OK;
}

void words_free(struct words *words)
{
    for (size_t i = 0; i < words->count; i++)
        free((char *)words->items[i]);
    free(words->items);
}

static kiln_status add_device_option(struct request *request, const char *key, const char *value)
{
    struct words *options = &request->device_options;
    TRY(words_add(options, key, value, ""));
    enum option_id id;
    struct option_value parsed;
    if (option_parse(options->items[options->count - 1], &id, &parsed) != KILN_OK)
        return MISUSE(request, "%s", kiln_last_error());
    free(parsed.text);
    return KILN_OK;
}

static kiln_status take_flag(struct request *request, enum flag_id id, const char *value)
{
    if (flag_table[id].value && !*value)
        return MISUSE(request, "--%s needs %s", flag_table[id].name, flag_table[id].value);
    request->values[id] = value;
    const char *equals = strchr(value, '=');
    switch (id) {
    case FLAG_SAVE:
    case FLAG_VALUE:
    case FLAG_OVER:
        if (!equals || equals == value || !equals[1])
            return MISUSE(request, "--%s takes %s, not `%s`", flag_table[id].name,
                          flag_table[id].value, value);
        return words_add(id == FLAG_SAVE   ? &request->saves
                         : id == FLAG_OVER ? &request->overs
                                           : &request->baked,
                         "", value, "");
    case FLAG_WHERE:
        return words_add(&request->wheres, "", value, "");
    case FLAG_IGNORE:
        return words_add(&request->ignores, "", value, "");
    case FLAG_TUNED:
        return words_add(&request->program_options, "tuned=", value, "");
    case FLAG_PRINT:
        return words_add(&request->prints, "", value, "");
    case FLAG_INCLUDE:
        return words_add(&request->program_options, "include=", value, "");
    case FLAG_DEFINE:
        return words_add(&request->program_options, "define=", value, equals ? "" : "=1");
    case FLAG_MATH:
        if (strcmp(value, "strict") != 0 && strcmp(value, "fast") != 0)
            return MISUSE(request, "--math takes strict or fast, not `%s`", value);
        return words_add(&request->program_options, "math=", value, "");
    case FLAG_LANGUAGE:
        if (strcmp(value, "kiln") != 0 && strcmp(value, "cuda") != 0)
            return MISUSE(request, "--language takes kiln or cuda, not `%s`", value);
        return words_add(&request->program_options, "language=", value, "");
    case FLAG_BAKE:
        return words_add(&request->bakes, "", value, "");
    case FLAG_CFLAG:
        return words_add(&request->program_options, "cflag=", value, "");
    case FLAG_KERNEL:
        return words_add(&request->kernels, "", value, "");
    case FLAG_FILE:
        return words_add(&request->files, "", value, "");
    case FLAG_CACHE_DIR:
        return add_device_option(request, "cache_dir=", value);
    case FLAG_RTC:
        return add_device_option(request, "rtc=", value);
    case FLAG_OPTION:
        return add_device_option(request, "", value);
    case FLAG_CHECK:
        return add_device_option(request, "check=", "on");
    default:
        return KILN_OK;
    }
}

static enum flag_id find_flag(int code)
{
    if (code >= FIRST_LONG)
        return (enum flag_id)(code - FIRST_LONG);
    enum flag_id id = 0;
    while (flag_table[id].letter != code)
        id++;
    return id;
}

static kiln_status refuse_flag(struct request *request, int code, const char *word)
{
    if (code == ':')
        return take_flag(request, find_flag(optopt), "");
    if (optopt >= FIRST_LONG)
        return MISUSE(request, "--%s takes no value", flag_table[find_flag(optopt)].name);
    if (optopt)
        return MISUSE(request, "unknown flag -%c", optopt);
    return MISUSE(request, "unknown or ambiguous flag %s", word);
}

kiln_status request_parse(struct request *request, uint64_t flags, int argc, char **argv)
{
    struct option names[FLAG_COUNT + 1] = {0}, *name = names;
    /* With "-", operands come in order among the flags, whatever POSIXLY_CORRECT says. */
    char letters[2 * FLAG_COUNT + 3] = "-:", *letter = letters + 2;
    for (int id = 0; id < FLAG_COUNT; id++) {
        const struct flag *flag = &flag_table[id];
        if (!(flags >> id & 1))
            continue;
        *name++ = (struct option){flag->name, flag->value != NULL, NULL, FIRST_LONG + id};
        if (flag->letter)
            letter += sprintf(letter, "%c%s", flag->letter, flag->value ? ":" : "");
    }
    for (int code; (code = getopt_long(argc, argv, letters, names, NULL)) != -1;) {
        if (code == '?' || code == ':')
            return refuse_flag(request, code, argv[optind - 1]);
        TRY(code == OPERAND ? words_add(&request->operands, "", optarg, "")
                            : take_flag(request, find_flag(code), optarg ? optarg : ""));
    }
    for (int i = optind; i < argc; i++)
        TRY(words_add(&request->operands, "", argv[i], ""));
    return KILN_OK;
}

void request_free(struct request *request)
{
    words_free(&request->operands);
    words_free(&request->saves);
    words_free(&request->prints);
    words_free(&request->bakes);
    words_free(&request->kernels);
    words_free(&request->files);
    words_free(&request->baked);
    words_free(&request->overs);
    words_free(&request->wheres);
    words_free(&request->ignores);
    words_free(&request->program_options);
    words_free(&request->device_options);
}

kiln_status request_number(struct request *request, enum flag_id flag, int64_t minimum,
                           int64_t maximum, int64_t *out)
{
    const char *text = request->values[flag];
    if (text && (element_parse((struct element){.kind = KILN_TYPE_SIGNED, .size = sizeof *out}, out,
                               text) != KILN_OK ||
                 *out < minimum || *out > maximum))
        return MISUSE(request, "--%s takes a whole number from %jd to %jd, not `%s`",
                      flag_table[flag].name, (intmax_t)minimum, (intmax_t)maximum, text);
    return KILN_OK;
}

kiln_status request_real(struct request *request, enum flag_id flag, double *out)
{
    const char *text = request->values[flag];
    if (text && (element_parse((struct element){.kind = KILN_TYPE_REAL, .size = sizeof *out}, out,
                               text) != KILN_OK ||
                 !isfinite(*out) || *out < 0))
        return MISUSE(request, "--%s takes a number from 0 on, such as 2.5 or 1e-6, not `%s`",
                      flag_table[flag].name, text);
    return KILN_OK;
}

kiln_status request_size(struct request *request, enum flag_id flag, int64_t *out)
{
    const char *text = request->values[flag];
    if (!text)
        return KILN_OK;
    const size_t digits = strspn(text, "0123456789.");
    SCOPED(text) joined = {0};
    text_format(&joined, "%.*s%s", (int)digits, text, text + digits + (text[digits] == ' '));
    TRY(text_check(&joined));
    if (option_read(&option_specs[OPTION_CACHE_SIZE], "", joined.data, out) != KILN_OK)
        return MISUSE(request, "--%s takes a size such as 4096, 500M or 1.5G, not `%s`",
                      flag_table[flag].name, text);
    return KILN_OK;
}

kiln_status request_sizes(struct request *request, enum flag_id flag, kiln_dim3 *out)
{
    uint32_t *const sizes[] = {&out->x, &out->y, &out->z};
    const char *text = request->values[flag];
    for (size_t i = 0; text; i++) {
        char *end = NULL;
        const unsigned long size = strtoul(text, &end, 10);
        if (i == COUNT_OF(sizes) || end == text || strchr(text, '-') || size > UINT32_MAX ||
            (*end && *end != ',' && *end != 'x'))
            return MISUSE(request, "--%s takes up to three whole numbers, such as 16,16, not `%s`",
                          flag_table[flag].name, request->values[flag]);
        *sizes[i] = (uint32_t)size;
        text = *end ? end + 1 : NULL;
    }
    return KILN_OK;
}

kiln_status request_grid(struct request *request, bool is_cuda, kiln_grid *out)
{
    const char *const *given = request->values;
    int64_t blocks = -1, items = -1, shared = 0, threads = 0;
    TRY(request_number(request, FLAG_BLOCKS, 0, INT64_MAX, &blocks));
    TRY(request_number(request, FLAG_ITEMS, 0, INT64_MAX, &items));
    TRY(request_number(request, FLAG_BLOCK_SIZE, 1, BLOCK_MAX_THREADS, &threads));
    TRY(request_size(request, FLAG_SHARED, &shared));
    kiln_dim3 grid = {1, 1, 1}, block = {threads > 0 ? (uint32_t)threads : 1, 1, 1};
    TRY(request_sizes(request, FLAG_GRID, &grid));
    TRY(request_sizes(request, FLAG_BLOCK, &block));
    if (!!given[FLAG_BLOCKS] + !!given[FLAG_ITEMS] + !!given[FLAG_GRID] > 1)
        return MISUSE(request, given[FLAG_GRID] ? "--grid goes with neither --blocks nor --items"
                                                : "give --blocks or --items, not both");
    const bool has_block = given[FLAG_BLOCK] || (is_cuda && threads > 0);
    if (blocks >= 0 || items >= 0 || (!is_cuda && !given[FLAG_GRID])) {
        *out = blocks >= 0  ? kiln_grid_blocks(blocks)
               : items >= 0 ? kiln_grid_items(items)
                            : kiln_grid_auto();
        out->threads = has_block ? (int32_t)MIN(block.x, INT32_MAX) : 0;
        return shared > 0 || block.y != 1 || block.z != 1 || block.x == 0
                   ? MISUSE(request, "that --block or --shared needs --grid")
                   : KILN_OK;
    }
    *out = kiln_grid_dims(grid, block, (size_t)shared);
    if (!is_cuda && !has_block && shared == 0)
        *out = kiln_grid_blocks(out->blocks);
    return KILN_OK;
}

/* In seconds, or 0 for what is no unit. M would be a month to some and a minute to others. */
static double age_unit(const char *word)
{
    static const struct {
        const char *name;
        double seconds;
    } units[] = {{"seconds", 1},       {"secs", 1},         {"minutes", 60}, {"mins", 60},
                 {"hours", 3600},      {"hrs", 3600},       {"days", DAY},   {"weeks", 7 * DAY},
                 {"months", 30 * DAY}, {"years", 365 * DAY}};
    for (size_t i = 0; i < COUNT_OF(units) && *word && strcmp(word, "M") != 0; i++)
        if (strncasecmp(word, units[i].name, strlen(word)) == 0)
            return units[i].seconds;
    return 0;
}

kiln_status request_age(struct request *request, enum flag_id flag, int64_t *out)
{
    const char *text = request->values[flag];
    if (!text)
        return KILN_OK;
    char *end = NULL;
    const double number = strtod(text, &end), unit = age_unit(end + (*end == ' '));
    if (end == text || end != text + strspn(text, "0123456789.") ||
        (unit == 0 && strcmp(text, "0") != 0))
        return MISUSE(request, "--%s takes an age such as 90s, 15min, 12h, 30d or 2w, not `%s`",
                      flag_table[flag].name, text);
    *out = (int64_t)(MIN(number * unit, LONGEST_AGE) * SECOND);
    return KILN_OK;
}

kiln_status request_expect_operand(struct request *request, const char *name)
{
    const struct words *operands = &request->operands;
    const size_t wanted = name != NULL;
    if (operands->count > wanted)
        return MISUSE(request, "`%s` is not expected here", operands->items[wanted]);
    if (name && (operands->count == 0 || !*operands->items[0]))
        return MISUSE(request, "%s is missing", name);
    return KILN_OK;
}

kiln_status request_expect_values(struct request *request)
{
    if (request->operands.count == 0)
        return MISUSE(request, "FILE and KERNEL are missing");
    for (size_t i = 2; i < request->operands.count; i++)
        if (!strchr(request->operands.items[i], '='))
            return MISUSE(request, "`%s` is not NAME=VALUE", request->operands.items[i]);
    return KILN_OK;
}

bool request_names_kernel(const struct request *request)
{
    return request->operands.count > 1 && !strchr(request->operands.items[1], '=');
}

const char *request_value_of(const struct request *request, const char *name)
{
    for (size_t i = 2; i < request->operands.count; i++) {
        const char *value = assigned_value(request->operands.items[i], name);
        if (value)
            return value;
    }
    return NULL;
}

const char *request_library_name(const struct request *request)
{
    const char *file = request->operands.items[0];
    const size_t length = strlen(LIBRARY_PREFIX);
    return strncmp(file, LIBRARY_PREFIX, length) == 0 ? file + length : NULL;
}

static kiln_status open_program(const struct request *request, kiln_device *device,
                                kiln_program **out)
{
    const char *name = request_library_name(request);
    const char *const *options = request->program_options.items;
    return name ? kiln_program_from_library(device, name, options, out)
                : kiln_program_from_file(device, request->operands.items[0], options, out);
}

/* Each kernel keeps its other bounds. */
static kiln_status add_bounds(struct words *options, const kiln_declarations *all, int threads)
{
    for (const kiln_signature *kernel = all->kernels; kernel < all->kernels + all->kernel_count;
         kernel++) {
        char numbers[sizeof "=1024,2147483647,2147483647"];
        snprintf(numbers, sizeof numbers, "=%d,%d,%d", threads, kernel->bounds.min_blocks,
                 kernel->bounds.forced_blocks);
        TRY(words_add(options, "bounds=", kernel->name, numbers));
    }
    return KILN_OK;
}

kiln_status request_program(struct request *request, kiln_device *device, kiln_program **out)
{
    int64_t threads = 0;
    TRY(request_number(request, FLAG_BLOCK_SIZE, 1, BLOCK_MAX_THREADS, &threads));
    TRY(open_program(request, device, out));
    const kiln_declarations *all = NULL;
    TRY(kiln_program_declarations(*out, &all));
    if (threads == 0 || all->is_cuda) /* whose grid says it */
        return KILN_OK;
    TRY(add_bounds(&request->program_options, all, (int)threads));
    kiln_program_destroy(*out);
    *out = NULL;
    return open_program(request, device, out);
}

const char *request_flag_name(enum flag_id flag)
{
    return flag_table[flag].name;
}

void request_print_flags(uint64_t flags)
{
    for (int id = 0; id < FLAG_COUNT; id++) {
        const struct flag *flag = &flag_table[id];
        if (!(flags >> id & 1))
            continue;
        const int width = flag->letter ? printf("  -%c, ", flag->letter) : printf("      ");
        printf("--%s %-*s%s\n", flag->name, 27 - width - (int)strlen(flag->name),
               flag->value ? flag->value : "", flag->help);
    }
}
