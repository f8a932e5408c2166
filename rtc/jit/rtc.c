#include "rtc/jit/rtc.h"

#include "base/clock.h"
#include "rtc/compilers/tcc/compiler.h"

kiln_status rtc_init(struct rtc *rtc, const struct options *options, const struct log *log,
                     int cpus)
{
    const struct option_value *values = options->values;
    *rtc = (struct rtc){.log = log};
    memory_cache_init(&rtc->cache, 0);
    builder_init(&rtc->builder, &rtc->store, log, cpus);
    live_init(&rtc->live);
    TRY(store_init(&rtc->store, values[OPTION_CACHE_DIR].text,
                   (uint64_t)values[OPTION_CACHE_SIZE].number, &rtc->compiler, log));
    TRY(native_compiler_init(&rtc->compiler, values[OPTION_CC].text));
    rtc->compiler.leaves_files = values[OPTION_SYMBOLS].number != 0;
    return KILN_OK;
}

void rtc_close(struct rtc *rtc)
{
    builder_stop(&rtc->builder);
    memory_cache_set_limit(&rtc->cache, 0);
}

void rtc_destroy(struct rtc *rtc)
{
    rtc_close(rtc);
    memory_cache_destroy(&rtc->cache);
    live_destroy(&rtc->live);
    store_destroy(&rtc->store);
    native_compiler_free(&rtc->compiler);
}

kiln_status rtc_compile_with_tcc(const struct rtc *rtc, const struct unit *unit, struct image **out)
{
    const int64_t started = clock_now();
    struct text text;
    TRY(unit_write(unit, UNIT_FOR_TCC, &text));
    const kiln_status status = tcc_compiler_build(text.data, out);
    text_free(&text);
    if (status == KILN_OK)
        (*out)->compile_time = clock_now() - started;
    unit_trace(unit, rtc->log, "libtcc", started, 0);
    return status;
}

kiln_status rtc_report_both(const struct outcome *refusal, kiln_status status)
{
    if (status != KILN_ERR_COMPILE && status != KILN_ERR_UNAVAILABLE)
        return status;
    return FAIL(KILN_ERR_COMPILE, "%s\n%s",
                refusal->message ? refusal->message : "libtcc refused it", kiln_last_error());
}
