#include "tools/kiln/saving.h"

#include "tools/kiln/npy.h"
#include "tools/kiln/output.h"
#include "tools/kiln/scoped.h"

static const char *saved_path(const struct request *request, size_t index)
{
    return strchr(request->saves.items[index], '=') + 1;
}

kiln_status saving_reserve(struct request *request, bool *stdout_is_data)
{
    for (size_t i = 0; i < request->prints.count; i++)
        if (strchr(request->prints.items[i], '='))
            return MISUSE(request, "--print takes a NAME, not `%s`", request->prints.items[i]);
    *stdout_is_data = request->prints.count > 0 || request->values[FLAG_JSON];
    for (size_t i = 0; i < request->saves.count; i++) {
        const bool to_stdout = output_is_stdout(saved_path(request, i));
        if (to_stdout && *stdout_is_data)
            return MISUSE(request, "--save %s needs standard output for itself",
                          request->saves.items[i]);
        *stdout_is_data |= to_stdout;
        TRY(output_reserve(saved_path(request, i), request->operands.items[0]));
    }
    return KILN_OK;
}

kiln_status saving_stage(const struct request *request, const struct bindings *bindings)
{
    for (size_t i = 0; i < request->saves.count; i++) {
        const struct array *array = bindings_final(bindings, request->saves.items[i]);
        SCOPED(text) header = {0};
        TRY(npy_write_header(array, &header));
        TRY(output_stage(saved_path(request, i), &header, array->data, array->bytes));
    }
    return KILN_OK;
}
