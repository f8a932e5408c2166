#include "rtc/unit.h"

#include "base/common.h"

#include <inttypes.h>
#include <string.h>

EMBED_FILE(dialect_abi, "include/kiln/detail/abi.h");
EMBED_FILE(dialect_each, "include/kiln/detail/each.h");
EMBED_FILE(dialect_declare, "include/kiln/detail/declare.h");
EMBED_FILE(dialect_ops, "include/kiln/detail/cpu_ops.h");
EMBED_FILE(dialect_unfused, "include/kiln/detail/unfused.h");
EMBED_FILE(dialect_libc, "include/kiln/detail/cpu_libc.h");
EMBED_FILE(dialect_kernel, "include/kiln/kernel.h");

static const struct {
    const char *name, *text;
    bool native_only;
} headers[] = {
    {"detail/unfused.h", dialect_unfused, true}, {"detail/abi.h", dialect_abi, false},
    {"detail/each.h", dialect_each, false},      {"detail/declare.h", dialect_declare, false},
    {"detail/cpu_ops.h", dialect_ops, false},    {"detail/cpu_libc.h", dialect_libc, true},
    {"kernel.h", dialect_kernel, false},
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

kiln_status unit_write(const struct unit *unit, enum unit_target target, struct text *out)
{
    *out = (struct text){0};
    if (target != UNIT_FOR_READERS)
        text_add(out, "#define KILN_UNIT_\n");
    text_format(out, "#define KILN_ONLY_ \"%s\"\n", unit->kernel);
    if (unit->source->options.fast_math)
        text_add(out, "#define KILN_FAST_\n");
    if (target == UNIT_FOR_NATIVE_UNFUSED)
        text_add(out, "#define KILN_UNFUSED_\n");
    if (unit->params)
        bake(unit->params, unit->values, out);
    if (target == UNIT_FOR_READERS)
        text_add(out, "#include <kiln/kernel.h>\n");
    for (size_t i = 0; i < COUNT_OF(headers) && target != UNIT_FOR_READERS; i++) {
        if (target == UNIT_FOR_TCC && headers[i].native_only)
            continue;
        text_format(out, "#line 1 \"<kiln/%s>\"\n", headers[i].name);
        text_add(out, headers[i].text);
    }
    source_write(unit->source, out);
    return text_check(out);
}

void unit_add_dialect(struct key *key)
{
    for (size_t i = 0; i < COUNT_OF(headers); i++)
        key_add_string(key, headers[i].text);
}
