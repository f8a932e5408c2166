#include "rtc/jit/unit.h"

#include "base/common.h"
#include "base/trace.h"
#include "rtc/jit/once.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

EMBED_FILE(dialect_abi, "include/kiln/detail/abi.h");
EMBED_FILE(dialect_each, "include/kiln/detail/each.h");
EMBED_FILE(dialect_declare, "include/kiln/detail/declare.h");
EMBED_FILE(dialect_ops, "include/kiln/detail/cpu_ops.h");
EMBED_FILE(dialect_unfused, "include/kiln/detail/unfused.h");
EMBED_FILE(dialect_libc, "include/kiln/detail/cpu_libc.h");
EMBED_FILE(dialect_kernel, "include/kiln/kernel.h");
EMBED_FILE(dialect_gpu_abi, "include/kiln/detail/gpu_abi.h");
EMBED_FILE(dialect_gpu_libc, "include/kiln/detail/gpu_libc.h");
EMBED_FILE(dialect_gpu_ops, "include/kiln/detail/gpu_ops.h");
EMBED_FILE(dialect_gpu, "include/kiln/detail/gpu_dialect.h");
EMBED_FILE(dialect_check_abi, "include/kiln/detail/check_abi.h");
EMBED_FILE(dialect_check_runtime, "include/kiln/detail/check_runtime.h");
EMBED_FILE(dialect_check, "include/kiln/detail/check_dialect.h");
EMBED_FILE(dialect_check_strings, "include/kiln/detail/check_strings.h");
EMBED_FILE(standard_headers, "rtc/compilers/tcc/prelude.h");

enum {
    TCC = 1 << DIALECT_TCC,
    NATIVE = 1 << DIALECT_GNU,
    GPU = 1 << DIALECT_CUDA,
    ALL = TCC | NATIVE | GPU,
    CHECKED = ALL + 1
};

static const struct {
    const char *name, *text;
    int compilers;
} headers[] = {
    {"detail/unfused.h", dialect_unfused, NATIVE},
    {"detail/gpu_libc.h", dialect_gpu_libc, GPU},
    {"detail/abi.h", dialect_abi, ALL},
    {"detail/gpu_abi.h", dialect_gpu_abi, GPU},
    {"detail/check_abi.h", dialect_check_abi, CHECKED},
    {"detail/check_runtime.h", dialect_check_runtime, CHECKED},
    {"detail/each.h", dialect_each, ALL},
    {"detail/declare.h", dialect_declare, ALL},
    {"detail/cpu_ops.h", dialect_ops, ALL},
    {"detail/gpu_ops.h", dialect_gpu_ops, GPU},
    {"detail/cpu_libc.h", dialect_libc, NATIVE},
    {"kernel.h", dialect_kernel, ALL},
    {"detail/gpu_dialect.h", dialect_gpu, GPU},
    {"detail/check_dialect.h", dialect_check, CHECKED},
    {"detail/check_strings.h", dialect_check_strings, CHECKED},
};

static void bake(const struct field_list *params, const unsigned char *values, struct text *out)
{
    size_t length = params->bytes;
    while (length > 0 && values[length - 1] == 0)
        length--; /* C fills in the zeros at the end */
    text_add(out, "#define KILN_BAKED_ ");
    text_add_literal(out, values, length);
    text_add(out, "\n");
    for (size_t i = 0; i < params->count; i++) {
        const struct kiln_field_ *field = &params->fields[i];
        if (field->role == KILN_ROLE_SIZE_) {
            int32_t size = 0;
            memcpy(&size, values + field->offset, sizeof size);
            text_format(out, "#define KILN_BAKED_%s %" PRId32 "\n", field->name, size);
        }
    }
}

/* NVRTC has no standard headers either, so it shares libtcc's <limits.h>, <stdint.h> and <float.h>,
 * and its list of the functions that are macros. */
static void open_gpu_unit(const struct unit *unit, struct text *out)
{
    const char *limits = strstr(standard_headers, "/* <limits.h> */");
    text_format(out,
                "#define KILN_ONLY_%s ~, KILN_GLOBAL_\n#define KILN_THREADS_ %" PRId32
                "\n#define KILN_MIN_BLOCKS_ %" PRId32 "\nnamespace kiln_unit_ {\n",
                unit->kernel, unit->gpu.threads, unit->gpu.min_blocks);
    text_append(out, limits, (size_t)(strstr(limits, "/* <math.h> */") - limits));
    text_add(out, strstr(limits, "/* These are macros under gcc and clang"));
}

/* `list` is the id that KILN_FIELDS_ was given, in two parts. A blank field ends it. */
static void assert_fields(const struct unit *unit, const char *prefix, const char *list,
                          const struct field_list *fields, struct text *out)
{
    for (size_t i = 0; i <= fields->count; i++) {
        const struct kiln_field_ field =
            i < fields->count ? fields->fields[i] : (struct kiln_field_){.name = ""};
        text_format(out,
                    "static_assert(kiln_same_(kiln_field_%s%s(%zu), {\"%s\", %d, %d, %" PRId64
                    ", %" PRId64 ", %" PRId64 "}),\n\"" LAYOUT_MISMATCH "\");\n",
                    prefix, list, i, field.name, field.role, field.type_class, field.size,
                    field.offset, field.limit, unit->kernel,
                    *field.name ? field.name : unit->kernel);
    }
}

static void close_gpu_unit(const struct unit *unit, struct text *out)
{
    const size_t start = out->length;
    text_add(out, "\n#line 1 \"<layout>\"\n");
    if (unit->gpu.params->count > 0)
        assert_fields(unit, "", "params", unit->gpu.params, out);
    else /* this collides with a KILN_PARAMS that only the GPU sees */
        text_add(out, "struct kiln_params_ {}; /* declarations must not depend on the tier */\n");
    assert_fields(unit, "of_", unit->kernel, unit->gpu.arguments, out);
    text_add(out, "}\n");
    for (size_t i = start; i < out->length; i++)
        if (out->data[i] == '`') /* NVRTC would print a question mark */
            out->data[i] = '\'';
}

static void select_kernel(const struct unit *unit, struct text *out)
{
    text_format(out, "#define KILN_ONLY_ \"%s\"\n", unit->kernel);
    if (unit->source->options.fast_math)
        text_add(out, "#define KILN_FAST_\n");
    if (unit->params)
        bake(unit->params, unit->values, out);
}

kiln_status unit_write(const struct unit *unit, enum dialect dialect, struct text *out)
{
    const bool checked = dialect == DIALECT_GNU && unit->source->options.checked;
    *out = (struct text){0};
    text_add(out, "#define KILN_UNIT_\n");
    select_kernel(unit, out);
    if (dialect == DIALECT_CUDA)
        open_gpu_unit(unit, out);
    for (size_t i = 0; i < COUNT_OF(headers); i++) {
        if (!(headers[i].compilers & (1 << dialect | (checked ? CHECKED : 0))))
            continue;
        text_format(out, "#line 1 \"<kiln/%s>\"\n", headers[i].name);
        text_add(out, headers[i].text);
    }
    if (checked)
        once_write_marked(unit->source, out);
    else
        source_write(unit->source, out);
    if (dialect == DIALECT_CUDA)
        close_gpu_unit(unit, out);
    return text_check(out);
}

kiln_status unit_write_for_readers(const struct unit *unit, struct text *out)
{
    *out = (struct text){0};
    select_kernel(unit, out);
    text_add(out, "#include <kiln/kernel.h>\n");
    source_write(unit->source, out);
    return text_check(out);
}

struct compile_request unit_request(const struct unit *unit, const struct text *text)
{
    const struct source_options *options = &unit->source->options;
    return (struct compile_request){.text = text,
                                    .file = unit->source->name,
                                    .flags = &options->cflags,
                                    .fast_math = options->fast_math,
                                    .checked = options->checked};
}

void unit_trace(const struct unit *unit, const struct log *log, const char *work, int64_t start,
                int track)
{
    if (!log->trace)
        return;
    char name[128];
    snprintf(name, sizeof name, "%s %s", work, *unit->kernel ? unit->kernel : "(declarations)");
    trace_add(log->trace, &(struct trace_event){.category = "compile",
                                                .name = name,
                                                .start = start,
                                                .track = track,
                                                .note_key = "file",
                                                .note = unit->source->name});
}

kiln_status toolchain_init(struct toolchain *toolchain, const struct compiler *compiler)
{
    const enum dialect dialect = compiler->calls->dialect;
    *toolchain = (struct toolchain){.compiler = compiler};
    key_add(&toolchain->identity, compiler->identity.data, compiler->identity.length);
    for (size_t i = 0; i < COUNT_OF(headers); i++)
        if (headers[i].compilers & (dialect == DIALECT_GNU ? NATIVE | CHECKED : 1 << dialect))
            key_add_string(&toolchain->recipe, headers[i].text);
    if (dialect == DIALECT_CUDA)
        key_add_string(&toolchain->recipe, standard_headers);
    struct text flags = {0};
    compiler->calls->list_flags(&flags);
    TRY(text_check(&flags));
    key_add_string(&toolchain->recipe, flags.data);
    text_free(&flags);
    return KILN_OK;
}
