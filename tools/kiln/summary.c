#include "tools/kiln/summary.h"

#include "base/clock.h"
#include "tools/kiln/report.h"

#include <math.h>
#include <stdlib.h>

/* Consecutive launches on the same tiers. A median over two tiers would describe neither. */
struct stretch {
    kiln_tier first, last;
    size_t count;
    int64_t median, shortest, longest;
};

static int compare_laps(const void *a, const void *b)
{
    const int64_t left = ((const struct lap *)a)->nanoseconds;
    const int64_t right = ((const struct lap *)b)->nanoseconds;
    return (left > right) - (left < right);
}

static struct stretch stretch_at(struct summary *summary, size_t start)
{
    struct lap *laps = summary->laps + start;
    size_t count = 1;
    while (start + count < summary->lap_count && laps[count].first == laps->first &&
           laps[count].last == laps->last)
        count++;
    qsort(laps, count, sizeof *laps, compare_laps);
    const int64_t median = (laps[(count - 1) / 2].nanoseconds + laps[count / 2].nanoseconds) / 2;
    return (struct stretch){laps->first, laps->last,        count,
                            median,      laps->nanoseconds, laps[count - 1].nanoseconds};
}

static void print_stretch(const struct stretch *stretch, FILE *out)
{
    fprintf(out, "run      %s on %s", report_duration(stretch->median).text,
            report_tier(stretch->first));
    if (stretch->last != stretch->first)
        fprintf(out, ", then %s", report_tier(stretch->last));
    if (stretch->count > 1)
        fprintf(out, " (median of %zu, from %s to %s)", stretch->count,
                report_duration(stretch->shortest).text, report_duration(stretch->longest).text);
    fputc('\n', out);
}

static void print_verdict(const struct verdict *verdict, FILE *out)
{
    const char *before = "verify   the same bits on ";
    for (kiln_tier tier = 0; tier < TIER_COUNT; tier++)
        if (verdict->agreed[tier]) {
            fprintf(out, "%s%s", before, report_tier(tier));
            before = ", ";
        }
    fputc('\n', out);
    for (kiln_tier tier = 0; tier < TIER_COUNT; tier++)
        if (verdict->unable[tier].message)
            fprintf(out, "verify   %s cannot run: %s\n", report_tier(tier),
                    verdict->unable[tier].message);
}

void summary_print(struct summary *summary, const struct bindings *bindings, FILE *out)
{
    fprintf(out, "kernel   %s, %jd block%s", bindings->kernel, (intmax_t)summary->blocks,
            summary->blocks == 1 ? "" : "s");
    if (summary->block_size > 0)
        fprintf(out, " of %d", summary->block_size);
    fprintf(out, ", on %s with %jd thread%s\n", summary->device, (intmax_t)summary->threads,
            summary->threads == 1 ? "" : "s");
    fprintf(out, "compile  %s%s\n", report_duration(summary->compile_nanoseconds).text,
            summary->from_disk ? ", from the disk cache" : "");
    for (size_t start = 0; start < summary->lap_count;) {
        const struct stretch stretch = stretch_at(summary, start);
        print_stretch(&stretch, out);
        start += stretch.count;
    }
    if (summary->verified)
        print_verdict(&summary->verdict, out);
}

static void print_piece(struct text *piece)
{
    fputs(text_string(piece), stdout);
    piece->length = 0;
}

kiln_status summary_print_values(const struct bindings *bindings, const struct words *names)
{
    struct text piece = {0};
    for (size_t n = 0; n < names->count; n++) {
        const struct array *array = bindings_final(bindings, names->items[n]);
        const size_t row = array->shape.rank ? array->shape.extents[array->shape.rank - 1] : 1;
        if (names->count > 1) {
            text_format(&piece, "# %s: ", names->items[n]);
            array_describe(array, &piece);
            text_add(&piece, "\n");
            print_piece(&piece);
        }
        for (size_t i = 0; i < array->count && !ferror(stdout) && !piece.failed; i++) {
            element_format(array->type, array_at(array, i), &piece);
            text_add(&piece, (i + 1) % row ? " " : "\n");
            print_piece(&piece);
        }
    }
    TRY(text_check(&piece));
    text_free(&piece);
    return KILN_OK;
}

static json_t *element_to_json(struct element type, const void *place);

/* The members of one with no name stand among its owner's. */
static void add_members(json_t **object, const kiln_type *type, const char *place)
{
    for (size_t i = 0; i < type->members.count; i++) {
        const kiln_field *member = &type->members.fields[i];
        const long double bits = member->bits > 0 ? element_load_bits(member, place) : 0;
        if (!*member->name)
            add_members(object, member->type, place + member->offset);
        else if (member->bits > 0)
            document_set(object, member->name,
                         bits <= INT64_MAX ? json_integer((json_int_t)bits)
                                           : json_sprintf("%.0Lf", bits));
        else
            document_set(object, member->name,
                         element_to_json(element_of_type(member->type), place + member->offset));
    }
}

static json_t *parts_to_json(const kiln_type *type, const char *place)
{
    json_t *parts = type->element ? json_array() : json_object();
    for (size_t i = 0; type->element && i < type->length; i++)
        document_append(&parts, element_to_json(element_of_type(type->element),
                                                place + i * type->element->bytes));
    add_members(&parts, type, place);
    return parts;
}

/* What JSON or Jansson has no number for becomes a string, as --print writes it. */
static json_t *element_to_json(struct element type, const void *place)
{
    if (type.declared && (type.declared->kind == KILN_TYPE_STRUCT || type.declared->element))
        return parts_to_json(type.declared, place);
    if (type.kind != KILN_TYPE_STRUCT) {
        const long double value = element_load(type, place);
        if (type.kind == KILN_TYPE_BOOL)
            return json_boolean(value != 0);
        if (element_is_real(type) && isfinite(value))
            return json_real((double)value);
        if (!element_is_real(type) && value <= INT64_MAX)
            return json_integer((json_int_t)value);
    }
    struct text text = {0};
    element_format(type, place, &text);
    json_t *string = text_check(&text) == KILN_OK ? json_string(text.data) : NULL;
    text_free(&text);
    return string;
}

static json_t *array_to_json(const struct array *array)
{
    json_t *shape = json_array(), *values = json_array();
    for (size_t axis = 0; axis < array->shape.rank; axis++)
        document_append(&shape, json_integer((json_int_t)array->shape.extents[axis]));
    for (size_t i = 0; i < array->count && values; i++)
        document_append(&values, element_to_json(array->type, array_at(array, i)));
    return json_pack("{s:s, s:o, s:o}", "dtype", element_name(array->type), "shape", shape,
                     "values", values);
}

static json_t *runs_to_json(struct summary *summary)
{
    json_t *runs = json_array();
    for (size_t start = 0; start < summary->lap_count;) {
        const struct stretch stretch = stretch_at(summary, start);
        document_append(&runs,
                        json_pack("{s:s, s:s, s:I, s:f, s:f, s:f}", "first_tier",
                                  report_tier(stretch.first), "last_tier",
                                  report_tier(stretch.last), "count", (json_int_t)stretch.count,
                                  "median_seconds", (double)stretch.median / SECOND, "min_seconds",
                                  (double)stretch.shortest / SECOND, "max_seconds",
                                  (double)stretch.longest / SECOND));
        start += stretch.count;
    }
    return runs;
}

static json_t *verdict_to_json(const struct verdict *verdict)
{
    json_t *same = json_array(), *unable = json_object();
    for (kiln_tier tier = 0; tier < TIER_COUNT; tier++) {
        if (verdict->agreed[tier])
            document_append(&same, json_string(report_tier(tier)));
        if (verdict->unable[tier].message)
            document_set(&unable, report_tier(tier),
                         document_string(verdict->unable[tier].message));
    }
    return json_pack("{s:o, s:o}", "same", same, "unable", unable);
}

json_t *summary_values_to_json(const struct bindings *bindings, const struct words *names)
{
    json_t *printed = json_object();
    for (size_t i = 0; i < names->count; i++)
        document_set(&printed, names->items[i],
                     array_to_json(bindings_final(bindings, names->items[i])));
    return printed;
}

kiln_status summary_print_json(struct summary *summary, const struct bindings *bindings,
                               const struct words *names)
{
    const kiln_tier tier = summary->laps[summary->lap_count - 1].last;
    return report_print_json(
        json_pack("{s:o, s:o, s:s, s:I, s:I, s:f, s:b, s:s, s:o, s:o, s:o}", "file",
                  document_string(summary->file), "kernel", document_string(bindings->kernel),
                  "device", summary->device, "threads", (json_int_t)summary->threads, "blocks",
                  (json_int_t)summary->blocks, "compile_seconds",
                  (double)summary->compile_nanoseconds / SECOND, "from_disk_cache",
                  summary->from_disk, "tier", report_tier(tier), "runs", runs_to_json(summary),
                  "verify", summary->verified ? verdict_to_json(&summary->verdict) : json_null(),
                  "printed", summary_values_to_json(bindings, names)));
}
