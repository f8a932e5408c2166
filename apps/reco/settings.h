/* What the command line can set. */
#ifndef KILN_APPS_RECO_SETTINGS_H
#define KILN_APPS_RECO_SETTINGS_H

#include "apps/reco/message.h"

enum { EXIT_USAGE = 2, MAX_OPTIONS = 64, MAX_TRACKS = 256 };

/* Bits, so that a flag can name the commands that take it. */
enum command { COMMAND_CLUSTERS = 1, COMMAND_TRACKS = 2, COMMAND_DEMO = 4 };

enum timing { TIMING_OFF, TIMING_TABLE, TIMING_JSON };

/* The flags' table in flags.c gives each member's meaning, unit and range. */
struct settings {
    enum command command;
    char **files;
    int file_count;

    const char *device;
    char options[MAX_OPTIONS][4200]; /* for kiln_pipeline_open() */
    int option_count;
    enum timing timing;
    bool json;
    int64_t batch;

    int64_t width, height, threshold, min_size;
    double min_radius;

    double momentum, mass, charge, field, thickness, radiation_length, resolution, max_chi2;

    int64_t events, seed, tracks, noise, planes, max_holes;
    double spacing, pitch, max_slope, window;
};

/* Returns true if there is work to do, and else sets the exit status. It reorders `argv`. */
bool settings_parse(struct settings *settings, int argc, char **argv, int *status);

#endif
