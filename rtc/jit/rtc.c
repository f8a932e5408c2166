#include "rtc/jit/rtc.h"

#include "base/clock.h"
#include "base/loader.h"
#include "rtc/compilers/tcc/compiler.h"

#include <string.h>

kiln_status rtc_init(struct rtc *rtc, const struct options *options, struct target target,
                     const struct log *log, const struct cpus *cpus)
{
    const struct option_value *values = options->values;
    *rtc = (struct rtc){.log = log, .target = target};
    memory_cache_init(&rtc->cache, 0);
    builder_init(&rtc->builder, &rtc->store, log, cpus);
    live_init(&rtc->live);
    TRY(store_init(&rtc->store, values[OPTION_CACHE_DIR].text,
                   (uint64_t)values[OPTION_CACHE_SIZE].number, log));
    TRY(cc_init(&rtc->cc, values[OPTION_CC].text, values[OPTION_SYMBOLS].number != 0));
    if (target.processor == PROCESSOR_CPU)
        return toolchain_init(&rtc->toolchain, &rtc->cc.compiler);
    TRY(nvrtc_init(&rtc->nvrtc, &target));
    return toolchain_init(&rtc->toolchain, &rtc->nvrtc.compiler);
}

void rtc_close(struct rtc *rtc)
{
    builder_stop(&rtc->builder);
    memory_cache_set_limit(&rtc->cache, 0);
    loader_assist(); /* it unloads what the threads that have ended left to it */
}

void rtc_destroy(struct rtc *rtc)
{
    rtc_close(rtc);
    memory_cache_destroy(&rtc->cache);
    live_destroy(&rtc->live);
    store_destroy(&rtc->store);
    cc_free(&rtc->cc);
    compiler_free(&rtc->nvrtc.compiler);
}

kiln_status rtc_compile_with_tcc(const struct rtc *rtc, const struct unit *unit, struct image **out)
{
    const int64_t started = clock_now();
    struct lang_output text;
    struct compilation job;
    kiln_status status = unit_write(unit, tcc_compiler.calls->dialect, &text);
    if (status == KILN_OK) {
        status = compilation_start(&job, &tcc_compiler, unit_request(unit, &text));
        *out = job.image;
        compilation_end(&job);
    }
    lang_output_free(&text);
    if (status == KILN_OK)
        (*out)->compile_time = clock_now() - started;
    unit_trace(unit, rtc->log, tcc_compiler.name, started, 0);
    return status;
}

kiln_status rtc_report_both(const struct outcome *refusal, kiln_status status)
{
    if (status != KILN_ERR_COMPILE && status != KILN_ERR_UNAVAILABLE)
        return status;
    if (refusal->message && strcmp(refusal->message, kiln_last_error()) == 0)
        return KILN_ERR_COMPILE; /* the front end's, which both have met */
    return FAIL(KILN_ERR_COMPILE, "%s\n%s",
                refusal->message ? refusal->message : "libtcc refused it", kiln_last_error());
}
