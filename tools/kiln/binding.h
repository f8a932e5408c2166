/* The values that a command line gives to a kernel's arguments and its file's parameters. */
#ifndef KILN_TOOLS_KILN_BINDING_H
#define KILN_TOOLS_KILN_BINDING_H

#include "lang/declarations.h"
#include "tools/kiln/array.h"
#include "tools/kiln/fence.h"
#include "tools/kiln/request.h"

struct binding {
    const kiln_field *field;
    const char *text;    /* the VALUE, or null if none was given */
    struct array input;  /* its data is null for `null` too */
    struct array result; /* of a buffer that the kernel may write */
    void *on_device;
    struct fence fence;
    bool is_baked; /* a parameter that has a value, or an argument in --bake */
};

struct bindings {
    const char *kernel;
    const kiln_declarations *layout;
    /* The arguments; up to `held_count` the variables that the command names; the parameters. */
    struct binding items[LAYOUT_MAX_ARGUMENTS + LAYOUT_MAX_PARAMETERS];
    size_t argument_count, held_count, count;
};

/* Checks the names in `assignments`, --save and --print, and only then reads the values. The
 * caller frees `bindings`, after a failure too. */
kiln_status bindings_read(struct bindings *bindings, const kiln_declarations *layout,
                          const kiln_signature *kernel, const char *const *assignments,
                          const struct request *request);
void bindings_free(struct bindings *bindings);

/* The parameters that were given a value, which they borrow. Returns how many. */
size_t bindings_as_params(const struct bindings *bindings, kiln_param params[LAYOUT_MAX_ARGUMENTS]);

/* The binding of a name, which ends at any "="; or null. */
const struct binding *bindings_find(const struct bindings *bindings, const char *name);

/* What a name in --save or --print holds after the run. */
const struct array *bindings_final(const struct bindings *bindings, const char *name);

static inline bool bindings_is_variable(const struct bindings *bindings, size_t index)
{
    return index >= bindings->argument_count && index < bindings->held_count;
}

bool binding_is_written(const struct binding *binding);
bool binding_has_buffer(const struct binding *binding); /* that is not null */

/* Adds "const float *src, int32_t rows". */
void fields_describe(const kiln_field_list *fields, struct text *out);

#endif
