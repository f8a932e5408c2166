/* Running the built `kiln-reco`, and reading what it prints. */
#ifndef KILN_TESTS_APPS_RECO_RUN_H
#define KILN_TESTS_APPS_RECO_RUN_H

#include "tests/tools/kiln/command.h"

#include <stdlib.h>

/* With RTC off, which starts no compiler; a later --rtc overrides that. */
#define RECO(command, ...) RUN(test_build_path("kiln-reco"), command, "--rtc=off", __VA_ARGS__)

/* The script calls the program as $0, which needs no quotes even if the build's path has blanks. */
#define RECO_SHELL(script)                                                                         \
    RUN("env", "KILN_RTC=off", test_format("PATH=%s:%s", test_build_path("."), getenv("PATH")),    \
        "sh", "-c", (script), "kiln-reco")

#define CLUSTERS_HEADER "frame,size,xmin,xmax,ymin,ymax,x_mean,y_mean,peak,total\n"

/* The numbers of a CSV text, below its header. They live until the test ends. */
struct rows {
    size_t count;
    double (*at)[16];
};
struct rows rows_parse(const char *text, int columns);

/* Fails with the first line that differs, since the texts may be long. */
void assert_same_lines(const char *actual, const char *expected, const char *context);

/* Writes `count` events of four hits each, in order. */
void write_events(const char *path, int count);

/* Adds a test that reads the outside data, or skips it. */
void add_data_test(TCase *group, const TTest *test);
const char *data_path(const char *relative);

#endif
