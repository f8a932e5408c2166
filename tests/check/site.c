#include "tests/check/site.h"

kiln_device *device;
kiln_stream *one, *two;

static struct kept {
    kiln_kernel *kernel;
    kiln_event *event;
    void *memory;
} kept[32];
static size_t kept_count;

static struct kept *keep(void)
{
    ck_assert_uint_lt(kept_count, COUNT_OF(kept));
    return memset(&kept[kept_count++], 0, sizeof *kept);
}

void site_open(const char *name, const char *const *options)
{
    const char *all[8] = {"check=on"};
    for (size_t i = 0; options && options[i]; i++)
        all[i + 1] = options[i];
    rig_watch_log();
    test_share_cache();
    OK(kiln_device_open(name, all, &device));
    OK(kiln_stream_create(device, &one));
    OK(kiln_stream_create(device, &two));
}

void site_close(void)
{
    const int warnings = rig_warnings;
    OK(kiln_device_sync(device));
    while (kept_count > 0) {
        kiln_kernel_destroy(kept[--kept_count].kernel);
        kiln_event_destroy(kept[kept_count].event);
        OK(kiln_free(device, kept[kept_count].memory));
    }
    kiln_stream_destroy(one);
    kiln_stream_destroy(two);
    kiln_device_close(device);
    ck_assert_msg(rig_warnings == warnings, "%.1500s", rig_last_warning);
}

kiln_kernel *site_kernel(const char *source)
{
    kiln_program *program = NULL;
    kiln_kernel **kernel = &keep()->kernel;
    OK(kiln_program_from_source(device, "k.c", source, NULL, &program));
    OK(kiln_specialize(program, "k", NULL, 0, kernel));
    kiln_program_destroy(program);
    return *kernel;
}

kiln_event *site_record(kiln_stream *stream)
{
    kiln_event **event = &keep()->event;
    OK(kiln_event_create(device, event));
    OK(kiln_event_record(*event, stream));
    return *event;
}

int32_t *site_allocate(void)
{
    void **memory = &keep()->memory;
    OK(kiln_malloc(device, BYTES, memory));
    return *memory;
}

int32_t *site_iota(void)
{
    int32_t values[COUNT], *memory = site_allocate();
    for (int i = 0; i < COUNT; i++)
        values[i] = i;
    OK(kiln_copy_to_device(one, memory, values, BYTES));
    OK(kiln_stream_sync(one));
    return memory;
}

void site_fetch(int32_t *to, const int32_t *from)
{
    OK(kiln_copy_to_host(one, to, from, BYTES));
    OK(kiln_stream_sync(one));
}

void site_expect(const char *const *parts)
{
    for (; *parts; parts++)
        ASSERT_CONTAINS(kiln_last_error(), *parts);
}
