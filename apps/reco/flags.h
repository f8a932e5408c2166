/* The commands and their flags, for both the parser and the help. */
#ifndef KILN_APPS_RECO_FLAGS_H
#define KILN_APPS_RECO_FLAGS_H

#include "apps/reco/settings.h"

enum flag_kind {
    FLAG_WHOLE,  /* an int64_t at `offset` */
    FLAG_REAL,   /* a double at `offset` */
    FLAG_PASSED, /* goes to Kiln as NAME=VALUE */
    FLAG_OPTION,
    FLAG_DEVICE,
    FLAG_SENSOR,
    FLAG_TIMING,
    FLAG_JSON,
    FLAG_HELP
};

/* One name may have a flag for each command. `initial` is parsed like a user's value. */
struct flag {
    const char *name, *value, *initial;
    unsigned commands;
    enum flag_kind kind;
    const char *help;
    size_t offset;
    double least, most;
};

struct command_text {
    enum command command;
    const char *name, *operands, *summary, *details, *examples;
};

enum { MAX_FLAGS = 48 };

/* Both end with a null name. */
extern const struct flag flags[MAX_FLAGS];
extern const struct command_text commands[];

/* Null is for the program as a whole. */
void help_print(const struct command_text *command);

#endif
