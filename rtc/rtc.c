#include "rtc/rtc.h"

#include "rtc/tcc/compiler.h"

kiln_status rtc_init(struct rtc *rtc, const char *cc, const struct log *log, int cpus)
{
    *rtc = (struct rtc){.log = log};
    memory_cache_init(&rtc->cache, 0);
    builder_init(&rtc->builder, &rtc->compiler, log, cpus);
    return native_compiler_init(&rtc->compiler, cc);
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
    native_compiler_free(&rtc->compiler);
}

kiln_status rtc_compile_with_tcc(const struct unit *unit, struct image **out)
{
    struct text text;
    TRY(unit_write(unit, UNIT_FOR_TCC, &text));
    const kiln_status status = tcc_compiler_build(text.data, out);
    text_free(&text);
    return status;
}

kiln_status rtc_report_both(const struct outcome *refusal, kiln_status status)
{
    if (status != KILN_ERR_COMPILE && status != KILN_ERR_UNAVAILABLE)
        return status;
    return FAIL(KILN_ERR_COMPILE, "%s\n%s",
                refusal->message ? refusal->message : "libtcc refused it", kiln_last_error());
}
