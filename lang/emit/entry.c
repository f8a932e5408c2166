#include "lang/emit/entry.h"

bool kernel_has_other_pointers(const struct emission *emission, const struct kernel *kernel)
{
    const struct type *params = emission->program->params_type;
    bool has = kernel->function->makes_pointers || (params && type_holds_pointer(params));
    for (size_t i = 0; i < kernel->arguments.list.count; i++)
        has |= type_holds_pointer(kernel->arguments.list.items[i].type);
    return has;
}

bool kernel_has_two_bodies(const struct emission *emission, const struct kernel *kernel)
{
    size_t read = 0, written = 0;
    for (size_t i = 0; i < kernel->arguments.list.count; i++) {
        const kiln_role role = kernel->arguments.list.items[i].role;
        read += role == KILN_ROLE_IN;
        written += role == KILN_ROLE_OUT || role == KILN_ROLE_INOUT;
    }
    if (emission->job->is_checked || kernel->is_all_lanes ||
        kernel_has_other_pointers(emission, kernel) || written == 0)
        return false;
    return emission->tier == TIER_GPU ? read > 0 : read + written > 1;
}

static const char *failure_arguments(const struct kernel *kernel)
{
    return kernel->function->failure_parameters.count > 0 ? ", &kiln_here, 0" : "";
}

static void put_cpu_call(struct text *out, const struct kernel *kernel, const char *prefix)
{
    const char *name = kernel->symbol;
    text_format(out, "            %skiln_body_%s(&kiln_here", prefix, name);
    for (size_t i = 0; i < kernel->arguments.list.count; i++) {
        const struct field *field = &kernel->arguments.list.items[i];
        text_format(out, ", *(kiln_type_%zu_%s %s*)(kiln_arguments + %ld)", i, name,
                    field->role < KILN_ROLE_VAL ? "*" : "", (long)field->offset);
    }
    text_format(out, "%s);\n", failure_arguments(kernel));
}

static void put_cpu_entry(struct text *out, const struct kernel *kernel, bool has_two_bodies,
                          const struct job *job)
{
    const bool may_fail = *failure_arguments(kernel);
    text_format(
        out,
        "static void kiln_entry_%s(const struct kiln_block_ *kiln_launch, const void *kiln_bytes,\n"
        "    int64_t kiln_first, int64_t kiln_end)\n{\n"
        "    char *kiln_arguments = (char *)kiln_bytes;\n"
        "    struct kiln_block_ kiln_here = *kiln_launch;\n",
        kernel->symbol);
    if (job->is_checked && job->reads_outline) /* it has no description: see lang/check/abi.h */
        text_add(out, "    if (kiln_here.kiln_caller < 0)\n        return;\n");
    if (may_fail)
        text_format(out,
                    "    kiln_here.kiln_floor = (uintptr_t)__builtin_frame_address(0) - %ld;\n",
                    (long)STACK_BUDGET);
    text_format(out, "    kiln_here.kiln_span = %s;\n",
                kernel->spans_blocks ? "kiln_end - kiln_first" : "1");
    text_format(out,
                "    for (; kiln_first < kiln_end%s; kiln_first += kiln_here.kiln_span) {\n        "
                "kiln_here.kiln_id = "
                "kiln_first;\n",
                may_fail ? " && !kiln_here.kiln_failed" : "");
    text_add(out, job->is_cuda ? "        kiln_locate_(&kiln_here);\n" : "");
    if (has_two_bodies) {
        text_add(out, "        if (kiln_here.kiln_aliased)\n");
        put_cpu_call(out, kernel, "kiln_aliased_");
        text_add(out, "        else\n");
    }
    put_cpu_call(out, kernel, "");
    text_add(out, "    }\n}\n");
}

bool is_promised(const struct emission *emission, const struct kernel *kernel, size_t argument)
{
    return emission->job->is_cuda && emission->tier == TIER_GPU &&
           kernel->function->parameters.items[argument + 1]->type->is_restrict;
}

/* `restrict` on what is written would let loads move across barriers. On what is only read, it
 * lets them move ahead of stores, and through the read-only cache. */
static void put_gpu_entry(const struct emission *emission, struct text *out,
                          const struct kernel *kernel, const char *prefix, bool restricts)
{
    const char *name = kernel->symbol;
    const struct field *fields = kernel->arguments.list.items;
    text_format(out, "KILN_GLOBAL_(%skiln_entry_%s", prefix, name);
    for (size_t i = 0; i < kernel->arguments.list.count; i++)
        text_format(out, ", kiln_type_%zu_%s %skiln_%zu_", i, name,
                    fields[i].role == KILN_ROLE_VAL ? ""
                    : fields[i].role == KILN_ROLE_IN &&
                            (restricts || is_promised(emission, kernel, i))
                        ? "const *__restrict__ "
                    : is_promised(emission, kernel, i) ? "*__restrict__ "
                                                       : "*",
                    i);
    text_format(out, ")\n{\n    KILN_HERE_\n    %skiln_body_%s(&kiln_here", prefix, name);
    for (size_t i = 0; i < kernel->arguments.list.count; i++) {
        if (fields[i].role == KILN_ROLE_IN)
            text_format(out, ", (kiln_type_%zu_%s *)kiln_%zu_", i, name, i);
        else
            text_format(out, ", kiln_%zu_", i);
    }
    text_format(out, "%s);\n}\n", failure_arguments(kernel));
}

void emit_entry(const struct emission *emission, struct text *out, const struct kernel *kernel,
                const char *const *types, bool has_two_bodies)
{
    text_add(out, "\n#line 1 \"<kiln>\"\n");
    for (size_t i = 0; i < kernel->arguments.list.count; i++)
        text_format(out, "typedef KILN_TYPE_(%s) kiln_type_%zu_%s;\n", types[i], i, kernel->symbol);
    if (emission->tier != TIER_GPU) {
        put_cpu_entry(out, kernel, has_two_bodies, emission->job);
        return;
    }
    put_gpu_entry(emission, out, kernel, "", has_two_bodies);
    if (has_two_bodies)
        put_gpu_entry(emission, out, kernel, "kiln_aliased_", false);
}
