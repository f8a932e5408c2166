#include "tools/kiln/tune/ranking.h"

#include "tools/kiln/display.h"
#include "tools/kiln/report.h"
#include "tools/kiln/scoped.h"
#include "tools/kiln/table.h"

static void add_setting(struct table *table, const struct trials *trials, const struct trial *trial)
{
    SCOPED(text) setting = {0};
    setting_describe(trials->space, &trial->setting, &setting);
    table_add(table, "%s%s", text_string(&setting), trial == trials->usual ? "  (default)" : "");
}

static kiln_status print_ranked(const struct trials *trials, size_t rows)
{
    SCOPED(table) table = {.columns = "rrrrl"};
    table_add_titles(&table, "rank\ttime\tspeed\truns\tsetting");
    for (size_t i = 0; i < trials->count && trials->items[i]->fate == FATE_OK; i++) {
        const struct trial *trial = trials->items[i];
        if (i >= rows && trial != trials->usual)
            continue;
        table_add(&table, "%zu", i + 1);
        table_add(&table, "%s", report_seconds(trial->seconds).text);
        table_add(&table, "%.2f", trials->usual->seconds / trial->seconds);
        table_add(&table, "%jd", (intmax_t)trial->launches);
        add_setting(&table, trials, trial);
    }
    return table_print(&table);
}

/* The line of a compiler's log that has the error, else the first. */
static void add_reason(struct table *table, const char *reason)
{
    const char *line = reason ? reason : "", *error = strstr(line, "error");
    for (const char *next; error && (next = strchr(line, '\n')) && next < error;)
        line = next + 1;
    table_add(table, "%.*s", (int)strcspn(line, "\n"), line);
}

/* Each kind of failure has its share of the rows. */
static kiln_status print_failures(const struct trials *trials, size_t rows)
{
    SCOPED(table) table = {.columns = "lll"};
    size_t kinds = 0, shown[FATE_COUNT] = {0};
    for (enum fate fate = FATE_DIFFERS; fate < FATE_COUNT; fate++)
        kinds += trials_count(trials, fate) > 0;
    if (kinds == 0)
        return KILN_OK;
    for (size_t i = 0; i < trials->count; i++) {
        const struct trial *trial = trials->items[i];
        if (trial->fate <= FATE_OK || shown[trial->fate]++ > (rows - 1) / kinds)
            continue;
        table_add(&table, "%s", fate_names[trial->fate]);
        add_setting(&table, trials, trial);
        add_reason(&table, trial->reason);
    }
    putchar('\n');
    return table_print(&table);
}

static void print_extent(const struct ranking *ranking)
{
    const struct trials *trials = ranking->trials;
    printf("\ntried    %zu setting%s", trials_count_tried(trials),
           trials_count_tried(trials) == 1 ? "" : "s");
    if (ranking->is_exhaustive)
        printf(", which is all,");
    else
        printf(" of %.6g", space_size(trials->space));
    printf(" in %s", report_seconds(ranking->seconds).text);
    if (ranking->resumed > 0)
        printf("; %zu resumed", ranking->resumed);
    for (enum fate fate = FATE_DIFFERS; fate < FATE_COUNT; fate++)
        if (trials_count(trials, fate) > 0)
            printf("; %s: %zu", fate_names[fate], trials_count(trials, fate));
    putchar('\n');
    if (ranking->is_interrupted || !ranking->is_exhaustive)
        printf("stopped  %s; the same command goes on from here\n",
               ranking->is_interrupted ? "by a signal" : "by the budget");
    if (ranking->race.rivals > 0)
        printf("close    %zu more %s after %zu round%s\n", ranking->race.rivals,
               ranking->race.is_settled ? "as fast within 1%" : "not told from the best",
               ranking->race.rounds, ranking->race.rounds == 1 ? "" : "s");
}

/* As in `kiln run`, a CUDA kernel gets one block unless it is told otherwise. */
static void print_hint(const struct trials *trials)
{
    const char *const *given = trials->space->request->values;
    if (trials->space->is_cuda && trials_count(trials, FATE_DIFFERS) > 0 && !given[FLAG_GRID] &&
        !given[FLAG_BLOCKS] && !given[FLAG_ITEMS])
        puts("hint     each setting ran as one block; --grid or --items gives more");
}

kiln_status ranking_print(const struct ranking *ranking, size_t rows)
{
    const struct trials *trials = ranking->trials;
    SCOPED(text) best = {0};
    TRY(print_ranked(trials, rows));
    TRY(print_failures(trials, rows));
    print_extent(ranking);
    print_hint(trials);
    TRY(display_print_line("device   %s", ranking->device));
    if (ranking->output)
        TRY(display_print_line("saved    in %s, for the option tuned=%s", ranking->output,
                               ranking->output));
    setting_describe(trials->space, &trials->items[0]->setting, &best);
    return display_print_line("best     %s", text_string(&best));
}

static json_t *trial_to_json(const struct space *space, const struct trial *trial)
{
    json_t *json = json_pack("{s:o, s:s}", "setting", setting_to_json(space, &trial->setting, ~0U),
                             "status", fate_names[trial->fate]);
    if (trial->fate != FATE_OK) {
        document_set(&json, "reason", document_string(trial->reason));
        return json;
    }
    document_set(&json, "seconds", json_real(trial->seconds));
    document_set(&json, "runs", json_integer(trial->launches));
    return json;
}

json_t *ranking_to_json(const struct ranking *ranking)
{
    const struct trials *trials = ranking->trials;
    const struct space *space = trials->space;
    const struct trial *best = trials->items[0], *usual = trials->usual;
    json_t *results = json_array();
    const size_t tried = trials_count_tried(trials);
    for (size_t i = 0; i < tried; i++)
        document_append(&results, trial_to_json(space, trials->items[i]));
    return json_pack(
        "{s:o, s:f, s:o, s:f, s:o, s:o, s:o, s:o, s:I, s:I, s:b, s:b, s:I, s:b, s:f, s:o, s:o}",
        "best", setting_to_json(space, &best->setting, ~0U), "seconds", best->seconds, "default",
        setting_to_json(space, &usual->setting, ~0U), "default_seconds", usual->seconds, "file",
        document_string(space->request->operands.items[0]), "kernel",
        document_string(space->request->operands.items[1]), "device",
        document_string(ranking->device), "space",
        space_size(space) < 0x1p53 ? json_integer((json_int_t)space_size(space))
                                   : json_real(space_size(space)),
        "tried", (json_int_t)tried, "resumed", (json_int_t)ranking->resumed, "exhaustive",
        ranking->is_exhaustive, "interrupted", ranking->is_interrupted, "close",
        (json_int_t)ranking->race.rivals, "settled", ranking->race.is_settled, "elapsed_seconds",
        ranking->seconds, "output", document_string(ranking->output), "results", results);
}
