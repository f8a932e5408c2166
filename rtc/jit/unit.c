#include "rtc/jit/unit.h"

#include "base/common.h"
#include "base/trace.h"
#include "lang/names.h"
#include "lang/read/headers.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

EMBED_FILE(dialect_abi, "include/kiln/detail/abi.h");
EMBED_FILE(dialect_meanings, "include/kiln/detail/meanings.h");
EMBED_FILE(dialect_declare, "include/kiln/detail/declare.h");
EMBED_FILE(dialect_ops, "include/kiln/detail/cpu_ops.h");
EMBED_FILE(dialect_threads, "include/kiln/detail/cpu_threads.h");
EMBED_FILE(dialect_lane_targets, "include/kiln/detail/lane_targets.h");
EMBED_FILE(dialect_lane_rows, "include/kiln/detail/lane_rows.h");
EMBED_FILE(dialect_lanes, "include/kiln/detail/lanes.h");
EMBED_FILE(dialect_unfused, "include/kiln/detail/unfused.h");
EMBED_FILE(dialect_libc, "include/kiln/detail/cpu_libc.h");
EMBED_FILE(dialect_kernel, "include/kiln/kernel.h");
EMBED_FILE(dialect_gpu_abi, "include/kiln/detail/gpu_abi.h");
EMBED_FILE(dialect_gpu_libc, "include/kiln/detail/gpu_libc.h");
EMBED_FILE(dialect_gpu_ops, "include/kiln/detail/gpu_ops.h");
EMBED_FILE(dialect_gpu, "include/kiln/detail/gpu_dialect.h");
EMBED_FILE(dialect_gpu_leavers, "include/kiln/detail/gpu_leavers.h");
EMBED_FILE(dialect_gpu_cuda, "include/kiln/detail/gpu_cuda.h");

enum {
    NATIVE = 1 << DIALECT_GNU,
    GPU = 1 << DIALECT_CUDA,
    ALL = NATIVE | GPU,
    LANES = 2 * GPU,
    CUDA_ON_GPU = 4 * GPU,
    LEAVERS = 8 * GPU
};

static const struct {
    const char *name, *text;
    int compilers;
} headers[] = {
    {"detail/unfused.h", dialect_unfused, NATIVE},
    {"detail/gpu_libc.h", dialect_gpu_libc, GPU},
    {"detail/abi.h", dialect_abi, ALL},
    {"detail/gpu_abi.h", dialect_gpu_abi, GPU},
    {"detail/declare.h", dialect_declare, ALL},
    {"detail/cpu_ops.h", dialect_ops, ALL},
    {"detail/gpu_ops.h", dialect_gpu_ops, GPU},
    {"detail/cpu_libc.h", dialect_libc, NATIVE},
    {"kernel.h", dialect_kernel, ALL},
    {"detail/gpu_dialect.h", dialect_gpu, GPU},
    {"detail/gpu_leavers.h", dialect_gpu_leavers, LEAVERS},
    {"detail/gpu_cuda.h", dialect_gpu_cuda, CUDA_ON_GPU},
    {"detail/cpu_threads.h", dialect_threads, NATIVE},
    {"detail/meanings.h", dialect_meanings, ALL},
    {"detail/lane_targets.h", dialect_lane_targets, LANES},
    {"detail/lanes.h", dialect_lanes, LANES},
    {"detail/lane_rows.h", dialect_lane_rows, LANES},
};

/* NVRTC has no standard headers, so it gets the front end's <limits.h>, <stdint.h> and <float.h>.
 */
static void open_gpu_unit(const struct unit *unit, struct text *out)
{
    const char *limits = strstr(headers_prelude(), "/* <limits.h> */");
    text_format(out,
                "#define KILN_THREADS_ %" PRId32 "\n#define KILN_MIN_BLOCKS_ %" PRId32
                "\nnamespace kiln_unit_ {\n",
                shape_threads(unit->shape), unit->gpu.min_blocks);
    text_format(out, "#define KILN_BLOCK_X_ %" PRId32 "\n#define KILN_BLOCK_Y_ %" PRId32 "\n",
                shape_axis(unit->shape, 0), shape_axis(unit->shape, 1));
    text_append(out, limits, (size_t)(strstr(limits, "/* <math.h> */") - limits));
}

static kiln_status emit(const struct unit *unit, enum dialect dialect, struct lang_output *out)
{
    static const enum tier tiers[] = {
        [DIALECT_TCC] = TIER_TCC, [DIALECT_GNU] = TIER_NATIVE, [DIALECT_CUDA] = TIER_GPU};
    const struct lang_source source = source_for_lang(unit->source);
    return lang_emit(&source,
                     &(struct lang_build){.tier = tiers[dialect],
                                          .expected = unit->declarations,
                                          .kernel = unit->kernel,
                                          .values = unit->params ? unit->values : NULL,
                                          .shape = unit->shape,
                                          .remarks = unit->remarks,
                                          .reading = unit->reading},
                     out);
}

void unit_add_baked_names(const kiln_declarations *declarations, const void *values,
                          struct key *key)
{
    for (size_t i = 0; declarations->is_cuda && values && i < declarations->params.count; i++)
        key_add_string(key, declarations->params.fields[i].name);
}

static void put_switches(const struct unit *unit, const struct lang_output *code, struct text *out)
{
    text_add(out, unit->source->options.fast_math ? "#define KILN_FAST_\n" : "");
    text_add(out, code->foreign.status != KILN_OK ? "#define KILN_AS_WRITTEN_\n" : "");
}

kiln_status unit_write(const struct unit *unit, enum dialect dialect, struct lang_output *out)
{
    TRY(emit(unit, dialect, out));
    if (dialect == DIALECT_TCC)
        return KILN_OK;
    struct text text = {0};
    text_add(&text, "#define KILN_UNIT_\n");
    put_switches(unit, out, &text);
    if (dialect == DIALECT_CUDA)
        open_gpu_unit(unit, &text);
    for (size_t i = 0; i < COUNT_OF(headers); i++) {
        if (!(headers[i].compilers &
              (1 << dialect | (out->has_lanes ? LANES : 0) | (out->has_leavers ? LEAVERS : 0) |
               (dialect == DIALECT_CUDA && unit->declarations->is_cuda ? CUDA_ON_GPU : 0))))
            continue;
        text_format(&text, "#line 1 \"<kiln/%s>\"\n", headers[i].name);
        text_add(&text, headers[i].text);
    }
    text_append(&text, out->text.data, out->text.length);
    text_add(&text, dialect == DIALECT_CUDA ? "}\n" : "KILN_EXPORT_(kiln_entry_");
    name_mangle(dialect == DIALECT_CUDA ? "" : unit->kernel, &text);
    text_add(&text, dialect == DIALECT_CUDA ? "" : ")\n");
    text_free(&out->text);
    out->text = text;
    return text_check(&out->text);
}

kiln_status unit_write_for_readers(const struct unit *unit, struct text *out)
{
    struct lang_output code;
    const kiln_status status =
        emit(unit, unit->gpu.architecture > 0 ? DIALECT_CUDA : DIALECT_GNU, &code);
    if (status == KILN_OK) {
        put_switches(unit, &code, out);
        text_format(out, "#include <kiln/kernel.h>\n%s#include <kiln/detail/meanings.h>\n%s%s",
                    code.has_leavers             ? "#include <kiln/detail/gpu_leavers.h>\n"
                    : unit->gpu.architecture > 0 ? ""
                                                 : "#include <kiln/detail/cpu_threads.h>\n",
                    code.has_lanes
                        ? "#include <kiln/detail/lane_targets.h>\n#include <kiln/detail/lanes.h>\n"
                          "#include <kiln/detail/lane_rows.h>\n"
                        : "",
                    code.text.data);
    }
    lang_output_free(&code);
    return status == KILN_OK ? text_check(out) : status;
}

struct compile_request unit_request(const struct unit *unit, const struct lang_output *text)
{
    const struct source_options *options = &unit->source->options;
    return (struct compile_request){.text = &text->text,
                                    .imports = &text->imports,
                                    .file = unit->source->name,
                                    .flags = &options->cflags,
                                    .is_as_written = text->foreign.status != KILN_OK,
                                    .fast_math = options->fast_math,
                                    .checked = options->checked};
}

void unit_trace(const struct unit *unit, const struct log *log, const char *work, int64_t start,
                int track)
{
    if (!log->trace)
        return;
    char name[128];
    snprintf(name, sizeof name, "%s %s", work, unit->kernel);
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
        if (headers[i].compilers &
            (dialect == DIALECT_GNU ? NATIVE | LANES : 1 << dialect | CUDA_ON_GPU | LEAVERS))
            key_add_string(&toolchain->recipe, headers[i].text);
    key_add_string(&toolchain->recipe, headers_prelude());
    key_add(&toolchain->recipe, &(const uint8_t){LANG_VERSION}, 1);
    struct text flags = {0};
    compiler->calls->list_flags(&flags);
    TRY(text_check(&flags));
    key_add_string(&toolchain->recipe, flags.data);
    text_free(&flags);
    return KILN_OK;
}
