#include "rtc/jit/layout.h"

#include "base/error.h"
#include "base/text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static struct field_list fields_of(const struct kiln_record_ *record)
{
    if (!record)
        return (struct field_list){0};
    return (struct field_list){record->fields(), (size_t)record->field_count,
                               (size_t)record->bytes};
}

static const struct kiln_record_ *find_record(const struct kiln_record_ *record, int kind,
                                              const char *name)
{
    while (record && (record->kind != kind || strcmp(record->name, name) != 0))
        record = record->kiln_next;
    return record;
}

static int compare_kernels(const void *left, const void *right)
{
    return strcmp(((const struct kernel_layout *)left)->name,
                  ((const struct kernel_layout *)right)->name);
}

static kiln_status check_fields(const struct field_list *list, const char *file)
{
    for (const struct kiln_field_ *field = list->fields; field < list->fields + list->count;
         field++) {
        if (strchr(field->name, '[')) /* it compiles, but its offset is past its end */
            return FAIL(KILN_ERR_COMPILE, "%s: write the name in `%s` without its brackets", file,
                        field->name);
        if (field->role >= KILN_ROLE_VAL_ && (size_t)field->alignment > LAYOUT_MAX_ALIGNMENT)
            return FAIL(KILN_ERR_INVALID, "%s: `%s` is aligned past the limit of %zu bytes", file,
                        field->name, LAYOUT_MAX_ALIGNMENT);
        if (field->role == KILN_ROLE_TABLE_ && field->size * field->limit <= 0)
            return FAIL(KILN_ERR_INVALID, "%s: the table `%s` holds nothing", file, field->name);
    }
    return KILN_OK;
}

static kiln_status read_params(struct layout *layout, const struct kiln_record_ *record,
                               const char *file)
{
    if (!record)
        return KILN_OK;
    layout->params = fields_of(record);
    layout->defaults = record->defaults;
    for (size_t i = 0; i < layout->params.count; i++) {
        const struct kiln_field_ *field = &layout->params.fields[i];
        if (field->role != KILN_ROLE_SIZE_)
            continue;
        int32_t size = 0;
        memcpy(&size, (const char *)layout->defaults + field->offset, sizeof size);
        if (size < 1 || size > field->limit)
            return FAIL(KILN_ERR_INVALID,
                        "%s: the default of `%s` is %" PRId32 ", not 1 to its max of %" PRId64,
                        file, field->name, size, field->limit);
    }
    return check_fields(&layout->params, file);
}

static kiln_status read_kernels(struct layout *layout, const struct kiln_record_ *records,
                                const char *file)
{
    size_t count = 1;
    for (const struct kiln_record_ *record = records; record; record = record->kiln_next)
        count++;
    layout->kernels = calloc(count, sizeof *layout->kernels);
    if (!layout->kernels)
        return FAIL_NO_MEMORY();
    for (const struct kiln_record_ *record = records; record; record = record->kiln_next) {
        if (record->kind != KILN_RECORD_KERNEL_)
            continue;
        struct kernel_layout *kernel = &layout->kernels[layout->kernel_count++];
        *kernel = (struct kernel_layout){record->name, fields_of(record), {0}};
        TRY(check_fields(&kernel->arguments, file));
        if (kernel->arguments.bytes > LAYOUT_MAX_ARGUMENT_BYTES)
            return FAIL(KILN_ERR_INVALID,
                        "%s: the arguments of `%s` take %zu bytes, past the limit of %d", file,
                        kernel->name, kernel->arguments.bytes, LAYOUT_MAX_ARGUMENT_BYTES);
    }
    qsort(layout->kernels, layout->kernel_count, sizeof *layout->kernels, compare_kernels);
    return KILN_OK;
}

static struct kernel_layout *kernel_named(const struct layout *layout, const char *name)
{
    return bsearch(&(struct kernel_layout){.name = name}, layout->kernels, layout->kernel_count,
                   sizeof *layout->kernels, compare_kernels);
}

static kiln_status read_all(struct layout *layout, const struct kiln_record_ *records,
                            const char *file)
{
    TRY(read_params(layout, find_record(records, KILN_RECORD_PARAMS_, ""), file));
    TRY(read_kernels(layout, records, file));
    for (const struct kiln_record_ *record = records; record; record = record->kiln_next) {
        if (record->kind != KILN_RECORD_BOUNDS_)
            continue;
        struct kernel_layout *kernel = kernel_named(layout, record->name);
        if (!kernel)
            return FAIL(KILN_ERR_COMPILE, "%s: KILN_BOUNDS names `%s`, which is no kernel", file,
                        record->name);
        for (int i = 0; i < 3; i++)
            if (record->bounds[i] < 0 || record->bounds[i] > INT32_MAX)
                return FAIL(KILN_ERR_COMPILE, "%s: the KILN_BOUNDS of `%s` are not 0 to %d", file,
                            record->name, INT32_MAX);
        kernel->bounds = (struct bounds){(int32_t)record->bounds[0], (int32_t)record->bounds[1],
                                         (int32_t)record->bounds[2]};
    }
    return KILN_OK;
}

kiln_status layout_read(struct layout *layout, const struct kiln_record_ *records, const char *file)
{
    *layout = (struct layout){0};
    const kiln_status status = read_all(layout, records, file);
    if (status != KILN_OK)
        layout_free(layout);
    return status;
}

void layout_free(struct layout *layout)
{
    free(layout->kernels);
    *layout = (struct layout){0};
}

kiln_status layout_find_kernel(const struct layout *layout, const char *name, const char *file,
                               const struct kernel_layout **out)
{
    *out = kernel_named(layout, name);
    if (*out)
        return KILN_OK;
    struct text names = {0};
    for (size_t i = 0; i < layout->kernel_count; i++)
        text_add_item(&names, layout->kernels[i].name);
    error_describe("%s has no kernel \"%s\"; it has: %s", file, name,
                   names.length > 0 ? names.data : "none");
    text_free(&names);
    return KILN_ERR_NOT_FOUND;
}

/* The name of the first field that differs, or null. */
static const char *first_difference(const struct field_list *left, const struct field_list *right)
{
    for (size_t i = 0; i < left->count || i < right->count; i++) {
        if (i == left->count || i == right->count)
            return (i < left->count ? left : right)->fields[i].name;
        const struct kiln_field_ *a = &left->fields[i];
        const struct kiln_field_ *b = &right->fields[i];
        if (strcmp(a->name, b->name) != 0 || a->role != b->role || a->type_class != b->type_class ||
            a->size != b->size || a->offset != b->offset || a->limit != b->limit)
            return a->name;
    }
    return NULL;
}

kiln_status layout_match(const struct layout *layout, const struct kernel_layout *kernel,
                         const struct kiln_record_ *records, kiln_entry_ **out)
{
    const struct kiln_record_ *record = find_record(records, KILN_RECORD_KERNEL_, kernel->name);
    const struct field_list arguments = fields_of(record);
    const struct field_list params = fields_of(find_record(records, KILN_RECORD_PARAMS_, ""));
    const char *name = first_difference(&layout->params, &params);
    if (!name)
        name = first_difference(&kernel->arguments, &arguments);
    if (name || !record || !record->entry)
        return FAIL(KILN_ERR_COMPILE, LAYOUT_MISMATCH, kernel->name,
                    record && name ? name : kernel->name);
    *out = record->entry;
    return KILN_OK;
}
