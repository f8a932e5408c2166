/* What a device tells of itself: its statistics, from one table, and its kernels. */
#include "base/common.h"
#include "src/device/device.h"
#include "src/device/inspect.h"

static int64_t read_threads(kiln_device *device)
{
    return device->engine->threads;
}

static int64_t read_checks(kiln_device *device)
{
    return device->options.values[OPTION_CHECK].number;
}

static int64_t read_cache_bytes(kiln_device *device)
{
    return (int64_t)memory_cache_bytes(&device->rtc.cache);
}

#define COUNTER(member) NULL, offsetof(kiln_device, member)

static const struct {
    struct named about;
    int64_t (*read)(kiln_device *device);
    size_t counter; /* where `read` is null */
} statistics[] = {
    {{"threads", "how many blocks run at once"}, read_threads, 0},
    {{"checks", "1 under check=on, else 0"}, read_checks, 0},
    {{"launches", "launches that were accepted"}, COUNTER(launches)},
    {{"compiles.tcc", "kernels that libtcc compiled"}, COUNTER(rtc.tcc_compiles)},
    {{"compiles.native", "kernels that the native compiler built"}, COUNTER(rtc.native_compiles)},
    {{"builds.started", "runs of the native compiler"}, COUNTER(rtc.builder.started)},
    {{"builds.dropped", "runs that were stopped as unwanted"}, COUNTER(rtc.builder.dropped)},
    {{"cache.memory.hits", "kernels found in memory"}, COUNTER(rtc.hits)},
    {{"cache.memory.bytes", "what the memory cache holds"}, read_cache_bytes, 0},
    {{"cache.disk.hits", "kernels found on disk"}, COUNTER(rtc.disk_hits)},
    {{"cache.misses", "kernels found in no cache"}, COUNTER(rtc.misses)},
};

const struct named *statistic_at(size_t index)
{
    return index < COUNT_OF(statistics) ? &statistics[index].about : NULL;
}

kiln_status kiln_device_stat(kiln_device *device, const char *name, int64_t *out)
{
    REQUIRE_DEVICE(device);
    REQUIRE(name);
    REQUIRE(out);
    size_t index = 0;
    TRY(named_find(statistic_at, "statistic", name, &index));
    if (statistics[index].read)
        *out = statistics[index].read(device);
    else
        *out = *(atomic_int_least64_t *)(void *)((char *)device + statistics[index].counter);
    return KILN_OK;
}

kiln_status kiln_device_list_cache(kiln_device *device, char **json)
{
    REQUIRE(json);
    *json = NULL;
    REQUIRE_DEVICE(device);
    json_auto_t *list = json_array();
    TRY(live_list(&device->rtc.live, &list));
    *json = document_text(list, 0);
    return *json ? KILN_OK : FAIL_NO_MEMORY();
}
