/* The report, as a table and as JSON. */
#include "base/document.h"
#include "base/option.h"
#include "src/chain/checks.h"
#include "src/chain/figures.h"
#include "src/chain/pipeline.h"
#include "src/chain/timer.h"

#include <string.h>

enum { SHOW_ALL, SHOW_TIMERS, SHOW_MEMORY };

/* ---- The table ---- */

/* It leaves out work that never happened, and resources that never were on a side. */
static bool is_worth_a_line(const struct figures *figures)
{
    const bool memory = strcmp(figures->parts[0], "memory") == 0;
    return memory ? !figures->parts[2] || figures->values[PEAK] > 0
                  : !figures->parts[1] || figures->values[COUNT] > 0;
}

static int name_width(kiln_pipeline *pipeline, figures_source *source)
{
    size_t width = 0;
    struct figures figures;
    for (size_t i = 0; source(pipeline, i, &figures); i++) {
        struct text name = {0};
        figures_add_name(&figures, &name);
        width = is_worth_a_line(&figures) ? MAX(width, name.length) : width;
        text_free(&name);
    }
    return (int)MAX(width, strlen("memory"));
}

static void add_padded_name(struct text *text, const struct figures *figures, int width)
{
    const size_t start = text->length;
    figures_add_name(figures, text);
    text_format(text, "%*s", MAX(0, width - (int)(text->length - start)), "");
}

static void add_measure(struct text *text, bool measured, double value)
{
    if (measured)
        text_format(text, " %11.3f", value);
    else
        text_format(text, " %11s", "-");
}

static void add_timer_table(kiln_pipeline *pipeline, struct text *text)
{
    const int width = name_width(pipeline, timer_figures);
    text_format(text, "%-*s %10s %14s", width, "timer", "count", "bytes");
    if (pipeline->timed)
        text_format(text, " %11s %11s %11s %11s", "wall ms", "CPU ms", "us/event", "GB/s");
    text_add(text, "\n");
    struct figures figures;
    for (size_t i = 0; timer_figures(pipeline, i, &figures); i++) {
        if (!is_worth_a_line(&figures))
            continue;
        const double *values = figures.values;
        const bool span = i == ROW_TOTAL || strcmp(figures.parts[0], "step") == 0;
        add_padded_name(text, &figures, width);
        text_format(text, " %10.0f %14.0f", values[COUNT], values[BYTES]);
        if (pipeline->timed) {
            add_measure(text, true, values[SECONDS] * 1e3);
            add_measure(text, span, values[CPU_SECONDS] * 1e3);
            add_measure(text, true, values[SECONDS_PER_EVENT] * 1e6);
            add_measure(text, !span, values[BYTES_PER_SECOND] / 1e9);
        }
        text_add(text, "\n");
    }
}

static void add_memory_table(kiln_pipeline *pipeline, struct text *text)
{
    const int width = name_width(pipeline, memory_figures);
    struct figures figures;
    for (size_t i = 0; memory_figures(pipeline, i, &figures); i++) {
        if (i == 0) {
            text_format(text, "%-*s", width, "memory");
            for (size_t column = 0; column < figures.column_count; column++)
                text_format(text, " %14s", figures.columns[column]);
            text_add(text, "\n");
        }
        if (!is_worth_a_line(&figures))
            continue;
        add_padded_name(text, &figures, width);
        for (size_t column = 0; column < figures.column_count; column++)
            text_format(text, " %14.0f", figures.values[column]);
        text_add(text, "\n");
    }
}

/* ---- JSON ---- */

/* Jansson's setters take over a value, and fail on a null one: running out of memory needs no
 * check but theirs. */
static int add_json_lines(kiln_pipeline *pipeline, figures_source *source, json_t *report)
{
    int failed = 0;
    struct figures figures;
    for (size_t i = 0; !failed && source(pipeline, i, &figures); i++) {
        json_t *line = json_object();
        for (size_t column = 0; column < figures.column_count; column++) {
            const double value = figures.values[column];
            const bool whole = source == memory_figures || column < SECONDS;
            failed |= json_object_set_new(line, figures.columns[column],
                                          whole ? json_integer((json_int_t)MIN(value, 0x1p62))
                                                : json_real(value));
        }
        struct text name = {0};
        figures_add_name(&figures, &name);
        failed |= json_object_set_new(report, name.failed ? NULL : name.data, line);
        text_free(&name);
    }
    return failed;
}

static void add_json(kiln_pipeline *pipeline, int show, struct text *text)
{
    json_t *report = json_object();
    if ((show != SHOW_MEMORY && add_json_lines(pipeline, timer_figures, report)) ||
        (show != SHOW_TIMERS && add_json_lines(pipeline, memory_figures, report)))
        text->failed = true;
    document_add_text(text, report, JSON_INDENT(2));
    text_add(text, "\n");
    json_decref(report);
}

kiln_status kiln_pipeline_report(kiln_pipeline *pipeline, const char *const *options,
                                 const char **out)
{
    REQUIRE(out);
    *out = NULL;
    TRY(pipeline_check(pipeline, __func__));
    enum { FORMAT, SHOW, SPECS };
    static const struct option_spec specs[SPECS] = {
        [FORMAT] = {"format", .words = {"table", "json"}},
        [SHOW] = {"show", .words = {"all", "timers", "memory"}}};
    int64_t chosen[SPECS] = {0};
    TRY(option_read_all(&(struct option_table){"option", specs, SPECS, NULL}, options, chosen,
                        NULL));
    const bool json = chosen[FORMAT];
    const int show = (int)chosen[SHOW];
    struct text *text = &pipeline->report;
    text_free(text);
    if (json)
        add_json(pipeline, show, text);
    if (!json && show != SHOW_MEMORY)
        add_timer_table(pipeline, text);
    if (!json && show == SHOW_ALL)
        text_add(text, "\n");
    if (!json && show != SHOW_TIMERS)
        add_memory_table(pipeline, text);
    TRY(text_check(text));
    *out = text->data;
    return KILN_OK;
}
