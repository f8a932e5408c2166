/* Turns the benchmark's JSON into the manual's tables or its chart, on standard output. */
#include "bench/results.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The chart, in pixels. Its axis is in powers of two. */
enum { LEFT = 200, RIGHT = 880, WIDTH = 900, TOP = 70, LINE = 16, RADIUS = 4, LEGEND_STEP = 170 };

/* They stay apart for colour-blind readers. */
static const char *const colours[] = {"#0072b2", "#56b4e9", "#009e73", "#d55e00"};

struct axis {
    int least, most;
};

/* Character references serve both Markdown and SVG. */
static void print_escaped(const char *text)
{
    for (; *text; text++)
        printf(strchr("<>&|*_", *text) ? "&#%d;" : "%c", *text);
}

static void print_machine(const json_t *document)
{
    print_escaped(text_of(document, "cpu"));
    printf(", %.0f threads, ", number_of(document, "threads"));
    print_escaped(text_of(document, "compiler"));
}

static void print_targets(const json_t *document)
{
    const json_t *row = NULL, *target = NULL;
    puts("\n| what | measured | target | verdict |\n| --- | ---: | --- | --- |");
    JSON_EACH(row, document, "rows")
        JSON_EACH(target, row, "targets") {
            printf("| %s | ", text_of(target, "what"));
            if (json_is_number(json_object_get(target, "value")))
                printf("%.4g", number_of(target, "value"));
            printf(" | %s %g | %s |\n", text_of(target, "bound"), number_of(target, "target"),
                   text_of(target, "verdict"));
        }
}

static void print_row(const json_t *row)
{
    const json_t *line = NULL, *figure = NULL, *first = first_of(row, "cases");
    printf("\n### %s (%s)\n\n| case |", text_of(row, "title"), text_of(row, "unit"));
    JSON_EACH(figure, first, "figures")
        printf(" %s |", text_of(figure, "label"));
    printf("\n| --- |");
    JSON_EACH(figure, first, "figures")
        printf(" ---: |");
    JSON_EACH(line, row, "cases") {
        printf("\n| %s |", text_of(line, "name"));
        JSON_EACH(figure, line, "figures") {
            const double median = number_of(figure, "median");
            printf(median < 100 ? " %.3g" : " %.0f", median);
            printf(" ±%.0f%% |", percent_spread(figure));
        }
    }
    putchar('\n');
}

static void print_tables(const json_t *document)
{
    const json_t *item = NULL;
    print_machine(document);
    puts(". Each figure is a median, with half the range between its quartiles.");
    JSON_EACH(item, document, "missing")
        printf("%s is missing: %s.\n", text_of(item, "peer"), text_of(item, "reason"));
    print_targets(document);
    JSON_EACH(item, document, "rows")
        print_row(item);
}

/* How many doublings a peer's figure is above Kiln's median. */
static double doublings(const json_t *line, const json_t *figure, const char *key)
{
    return log2(number_of(figure, key) / number_of(first_of(line, "figures"), "median"));
}

static double place(struct axis axis, double power)
{
    return LEFT + (RIGHT - LEFT) * (power - axis.least) / (axis.most - axis.least);
}

static struct axis draw_axis(const json_t *row, int bottom)
{
    const json_t *line = NULL, *figure = NULL;
    struct axis axis = {-1, 1};
    JSON_EACH(line, row, "cases")
        JSON_EACH(figure, line, "figures") {
            axis.least = MIN(axis.least, (int)floor(doublings(line, figure, "low")));
            axis.most = MAX(axis.most, (int)ceil(doublings(line, figure, "high")));
        }
    for (int power = axis.least; power <= axis.most; power++) {
        const double x = place(axis, power);
        printf("<path d='M%.1f %dV%d' stroke='%s'/>\n", x, TOP, bottom, power ? "#ddd" : "#000");
        printf("<text x='%.1f' y='%d' text-anchor='middle'>%s%.0f×</text>\n", x, bottom + LINE,
               power < 0 ? "1/" : "", exp2(abs(power)));
    }
    return axis;
}

static const char *colour_of(size_t peer)
{
    return colours[(peer - 1) % COUNT_OF(colours)];
}

static void draw_case(const json_t *line, struct axis axis, int y)
{
    const json_t *figure = NULL;
    printf("<text x='%d' y='%d' text-anchor='end'>", LEFT - 10, y + RADIUS);
    print_escaped(text_of(line, "name"));
    puts("</text>");
    JSON_EACH(figure, line, "figures")
        if (figure_index > 0) {
            printf("<path d='M%.1f %dH%.1f' stroke='%s'/>",
                   place(axis, doublings(line, figure, "low")), y,
                   place(axis, doublings(line, figure, "high")), colour_of(figure_index));
            printf("<circle cx='%.1f' cy='%d' r='%d' fill='%s' opacity='0.8'/>\n",
                   place(axis, doublings(line, figure, "median")), y, RADIUS,
                   colour_of(figure_index));
        }
}

static void draw_chart(const json_t *document)
{
    const json_t *row = NULL, *item = NULL;
    JSON_EACH(row, document, "rows")
        if (strcmp(text_of(row, "key"), "untuned") == 0)
            break;
    if (!row)
        stop("the chart needs the row \"untuned\"");
    const int bottom = TOP + LINE * (int)json_array_size(json_object_get(row, "cases"));
    printf("<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' font-size='12' "
           "font-family='sans-serif'>\n<rect width='100%%' height='100%%' fill='#fff'/>\n",
           WIDTH, bottom + 2 * LINE);
    printf(
        "<text x='%d' y='18' font-weight='bold'>Each peer's time over Kiln's: right of the black "
        "line, Kiln is faster</text>\n<text x='%d' y='36'>",
        LEFT, LEFT);
    print_machine(document);
    puts("</text>");
    JSON_EACH(item, first_of(row, "cases"), "figures")
        if (item_index > 0) {
            printf("<text x='%zu' y='58' fill='%s'>● ", LEFT + LEGEND_STEP * (item_index - 1),
                   colour_of(item_index));
            print_escaped(text_of(item, "label"));
            puts("</text>");
        }
    const struct axis axis = draw_axis(row, bottom);
    JSON_EACH(item, row, "cases")
        draw_case(item, axis, TOP + LINE / 2 + LINE * (int)item_index);
    puts("</svg>");
}

int main(int argc, char **argv)
{
    const bool is_chart = argc == 3 && strcmp(argv[1], "--svg") == 0;
    if (!is_chart && (argc != 3 || strcmp(argv[1], "--markdown") != 0))
        stop("usage: chart --svg|--markdown FILE.json");
    json_error_t error;
    json_t *document = json_load_file(argv[2], 0, &error);
    if (!document)
        stop("%s: %s", argv[2], error.text);
    if (json_is_true(json_object_get(document, "quick")))
        stop("%s is from a quick run, whose figures mean nothing", argv[2]);
    (is_chart ? draw_chart : print_tables)(document);
    json_decref(document);
    if (fflush(stdout) != 0)
        stop("cannot write: %m");
    return EXIT_SUCCESS;
}
