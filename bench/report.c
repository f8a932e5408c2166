#include "bench/report.h"

#include <jansson.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define BUSY_LOAD 0.5
#define CASE_WIDTH 28
#define FIGURE_WIDTH 24

/* Walks an object's array, and counts in ITEM_index. */
#define JSON_EACH(item, object, key)                                                               \
    for (size_t item##_index = 0;                                                                  \
         ((item) = json_array_get(json_object_get(object, key), item##_index)); item##_index++)

static json_t *document, *row, *line;
static bool is_quick;

static const char *text_of(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

static double number_of(const json_t *object, const char *key)
{
    return json_number_value(json_object_get(object, key));
}

static void set_text(const char *key, const char *text)
{
    if (json_object_set_new(document, key, json_string(text)) != 0)
        stop("cannot set the report's %s", key);
}

static void append(json_t *object, const char *key, json_t *value)
{
    if (json_array_append_new(json_object_get(object, key), value) != 0)
        stop("cannot add to the report's %s", key);
}

static json_t *first_line(const char *const *argv)
{
    char *text = read_program(argv);
    json_t *string = json_stringn(text, strcspn(text, "\n"));
    free(text);
    return string;
}

void report_open(int threads, bool quick)
{
    double load = 0;
    getloadavg(&load, 1);
    is_quick = quick;
    document = json_pack(
        "{s:s, s:o, s:o, s:i, s:f, s:b, s:[], s:[], s:[]}", "kiln", kiln_version(), "cpu",
        first_line(OPTIONS("sed", "-n", "s/^model name.*: //p; $a unknown CPU", "/proc/cpuinfo")),
        "compiler", first_line(OPTIONS(compiler_name(), "--version")), "threads", threads, "load",
        load, "quick", quick, "missing", "wrong", "rows");
    if (!document)
        stop("cannot describe this machine");
    const char *note = getenv("BENCH_NOTE");
    if (note && *note)
        set_text("note", note);
    printf("Kiln %s on %s, %d thread%s, %s\n", kiln_version(), text_of(document, "cpu"), threads,
           threads == 1 ? "" : "s", text_of(document, "compiler"));
    puts(quick ? "A quick run, which only checks the outputs."
               : "Each figure is a median, with half the range between its quartiles.");
    if (!quick && load > BUSY_LOAD)
        printf("The load is %.1f: other work will distort the figures, OpenMP's most.\n", load);
}

void report_missing(const char *peer, const char *reason)
{
    append(document, "missing", json_pack("{s:s, s:s}", "peer", peer, "reason", reason));
    printf("%s is missing: %s\n", peer, reason);
}

void report_method(const char *section, const char *command, const char *method)
{
    set_text("section", section);
    set_text("command", command);
    set_text("method", method);
}

void report_gpu(const char *name)
{
    set_text("gpu", name);
    printf("The GPU is %s.\n", name);
}

void report_row(const char *key, const char *title, const char *unit)
{
    const char *slash = strrchr(unit, '/');
    row = json_pack("{s:s, s:s, s:s, s:s, s:[], s:[]}", "key", key, "title", title, "unit", unit,
                    "better", slash && strcmp(slash, "/s") == 0 ? "more" : "less", "cases",
                    "targets");
    append(document, "rows", row);
    if (!is_quick)
        printf("\n%s (%s)\n", title, unit);
}

void report_case(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    line = json_pack("{s:o, s:[]}", "name", json_vsprintf(format, arguments), "figures");
    va_end(arguments);
    append(row, "cases", line);
}

void report_figure(const char *key, const char *label, struct spread figure)
{
    append(line, "figures",
           json_pack("{s:s, s:s, s:f, s:f, s:f}", "key", key, "label", label, "median",
                     figure.median, "low", figure.low, "high", figure.high));
}

void report_value(const char *key, const char *label, double value)
{
    append(line, "figures",
           json_pack("{s:s, s:s, s:f}", "key", key, "label", label, "median", value));
}

void report_note(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    json_object_set_new(line, "note", json_vsprintf(format, arguments));
    va_end(arguments);
}

void report_wrong(const char *contestant, const char *name)
{
    append(document, "wrong", json_pack("{s:s, s:s}", "contestant", contestant, "case", name));
    printf("  WRONG: the result of %s for %s\n", contestant, name);
}

/* With half the range between its quartiles, and its ratio to `first` unless that is null. */
static void print_figure(const json_t *figure, const json_t *first)
{
    const double median = number_of(figure, "median");
    const double range = number_of(figure, "high") - number_of(figure, "low");
    char *spread = json_object_get(figure, "low") ? format_text(" ±%2.0f%%", 50 * range / median)
                                                  : format_text("%5s", "");
    char *ratio =
        first ? format_text(" %6.2fx", median / number_of(first, "median")) : format_text("%s", "");
    printf(median < 1000 ? "%*.4g%s%s" : "%*.0f%s%s", FIGURE_WIDTH - 5 - (int)strlen(ratio), median,
           spread, ratio);
    free(spread);
    free(ratio);
}

void report_case_end(void)
{
    if (is_quick)
        return;
    const json_t *figure = NULL, *first = json_array_get(json_object_get(line, "figures"), 0);
    if (json_array_size(json_object_get(row, "cases")) == 1) {
        printf("  %*s", CASE_WIDTH, "");
        JSON_EACH(figure, line, "figures")
            printf("%*s", FIGURE_WIDTH, text_of(figure, "label"));
        putchar('\n');
    }
    printf("  %-*s", CASE_WIDTH, text_of(line, "name"));
    JSON_EACH(figure, line, "figures")
        print_figure(figure, figure == first ? NULL : first);
    if (json_object_get(line, "note"))
        printf("  %s", text_of(line, "note"));
    putchar('\n');
}

void report_target(double value, enum bound bound, double target, const char *format, ...)
{
    static const char *const words[] = {"at least", "above", "at most", "below"};
    const bool holds[] = {value >= target, (value > target), value <= target, (value < target)};
    if (is_quick)
        return;
    va_list arguments;
    va_start(arguments, format);
    json_t *what = json_vsprintf(format, arguments);
    va_end(arguments);
    const char *verdict = holds[bound] ? "met" : "NOT MET";
    append(row, "targets",
           json_pack("{s:o, s:o?, s:s, s:f, s:s}", "what", what, "value", json_real(value), "bound",
                     words[bound], "target", target, "verdict",
                     isnan(value) ? "not measured" : verdict));
}

static void print_targets(const json_t *of_row)
{
    const json_t *target = NULL;
    JSON_EACH(target, of_row, "targets") {
        printf("  %-13s%s: ", text_of(target, "verdict"), text_of(target, "what"));
        if (json_is_real(json_object_get(target, "value")))
            printf("%.4g ", number_of(target, "value"));
        printf("(%s %g)\n", text_of(target, "bound"), number_of(target, "target"));
    }
}

bool report_close(const char *path)
{
    if (!is_quick)
        puts("\nTargets");
    JSON_EACH(row, document, "rows")
        print_targets(row);
    const size_t wrong = json_array_size(json_object_get(document, "wrong"));
    if (wrong)
        printf("Wrong results: %zu.\n", wrong);
    else
        puts("Every output was right.");
    if (path && json_dump_file(document, path, JSON_COMPACT | JSON_REAL_PRECISION(4)) != 0)
        stop("cannot write %s: %m", path);
    json_decref(document);
    return !wrong;
}
