#include "apps/reco/flags.h"

#include <getopt.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* `text` must be a number up to the character `stop`. */
static bool number_parse(const char *text, char stop, double least, double most, double *value)
{
    char *end = NULL;
    *value = strtod(text, &end);
    return end != text && *end == stop && *value >= least && *value <= most;
}

static bool number_set(struct settings *settings, const struct flag *flag, const char *text)
{
    const bool is_whole = flag->kind == FLAG_WHOLE;
    double value = 0;
    if (!number_parse(text, '\0', flag->least, flag->most, &value) ||
        (is_whole && value != floor(value)))
        return FAIL("--%s takes a %snumber from %.13g to %.13g, not `%s`", flag->name,
                    is_whole ? "whole " : "", flag->least, flag->most, text);
    void *member = (char *)settings + flag->offset;
    if (is_whole)
        *(int64_t *)member = (int64_t)value;
    else
        *(double *)member = value;
    return true;
}

static bool sensor_set(struct settings *settings, const char *text)
{
    const char *cross = strchr(text, 'x');
    double width = 0, height = 0;
    if (text[strspn(text, "0123456789x")] || !number_parse(text, 'x', 1, 65536, &width) || !cross ||
        !number_parse(cross + 1, '\0', 1, 65536, &height))
        return FAIL("--sensor takes WIDTHxHEIGHT, each from 1 to 65536, not `%s`", text);
    settings->width = (int64_t)width;
    settings->height = (int64_t)height;
    return true;
}

static bool timing_set(struct settings *settings, const char *text)
{
    static const char *const forms[] = {"off", "table", "json"};
    for (size_t i = 0; i < COUNT_OF(forms); i++)
        if (strcmp(text ? text : "table", forms[i]) == 0) {
            settings->timing = (enum timing)i;
            return true;
        }
    return FAIL("--timing takes table, json or off, not `%s`", text);
}

/* Kiln checks these, and the last of one key wins. */
static bool option_add(struct settings *settings, const char *key, const char *text)
{
    if (settings->option_count == MAX_OPTIONS)
        return FAIL("there may be at most %d options for Kiln", MAX_OPTIONS);
    const int length = snprintf(settings->options[settings->option_count++],
                                sizeof *settings->options, "%s%s%s", key, *key ? "=" : "", text);
    return (size_t)length < sizeof *settings->options || FAIL("`%.40s...` is too long", text);
}

static bool flag_apply(struct settings *settings, const struct flag *flag, const char *text)
{
    switch (flag->kind) {
    case FLAG_WHOLE:
    case FLAG_REAL:
        return number_set(settings, flag, text);
    case FLAG_PASSED:
        return option_add(settings, flag->name, text);
    case FLAG_OPTION:
        return option_add(settings, "", text);
    case FLAG_SENSOR:
        return sensor_set(settings, text);
    case FLAG_TIMING:
        return timing_set(settings, text);
    case FLAG_DEVICE:
        settings->device = text;
        break;
    case FLAG_JSON:
        settings->json = true;
        break;
    case FLAG_HELP:
        break;
    }
    return true;
}

static bool operands_check(const struct settings *settings)
{
    const int count = settings->file_count;
    if (settings->command == COMMAND_DEMO)
        return count == 0 || FAIL("demo takes no FILE, but got `%s`", settings->files[0]);
    if (count == 0)
        return FAIL("FILE is missing");
    return count == 1 || settings->command == COMMAND_CLUSTERS ||
           FAIL("tracks takes one FILE, not %d", count);
}

/* In place of getopt's own messages, which would print `word` raw. */
static bool flag_refuse(int found, const char *word)
{
    if (found == ':')
        return FAIL("%s needs a value", word);
    if (optopt > UCHAR_MAX)
        return FAIL("`%s`: that flag takes no value", word);
    if (optopt != 0)
        return FAIL("there is no flag -%c", optopt);
    return FAIL("`%s` is not a flag of this command, or is short for several", word);
}

static bool flags_parse(struct settings *settings, int argc, char **argv, bool *wants_help)
{
    enum { FIRST = UCHAR_MAX + 1 };
    struct option known[MAX_FLAGS] = {0}, *next = known;
    for (int i = 0; flags[i].name; i++) {
        const struct flag *flag = &flags[i];
        if (!(flag->commands & settings->command))
            continue;
        const int argument = flag->value ? required_argument : no_argument;
        *next++ = (struct option){
            flag->name, flag->kind == FLAG_TIMING ? optional_argument : argument, NULL, FIRST + i};
        if (flag->initial && !flag_apply(settings, flag, flag->initial))
            return false;
    }
    optind = 0;
    for (int found; (found = getopt_long(argc, argv, ":h", known, NULL)) != -1;) {
        *wants_help = found == 'h' || (found >= FIRST && flags[found - FIRST].kind == FLAG_HELP);
        if (*wants_help)
            return true;
        if (found < FIRST)
            return flag_refuse(found, argv[optind - 1]);
        if (!flag_apply(settings, &flags[found - FIRST], optarg))
            return false;
    }
    settings->files = argv + optind;
    settings->file_count = argc - optind;
    return operands_check(settings);
}

static int overview_answer(const char *word)
{
    if (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0 || strcmp(word, "help") == 0) {
        help_print(NULL);
    } else if (strcmp(word, "--version") == 0) {
        printf("kiln-reco %s\n", kiln_version());
    } else {
        if (*word)
            say("there is no command `%s`", word);
        say("start with clusters, tracks or demo; `kiln-reco --help` says more");
        return EXIT_USAGE;
    }
    return EXIT_SUCCESS;
}

bool settings_parse(struct settings *settings, int argc, char **argv, int *status)
{
    const char *word = argc > 1 ? argv[1] : "";
    const struct command_text *command = commands;
    while (command->name && strcmp(command->name, word) != 0)
        command++;
    if (!command->name) {
        *status = overview_answer(word);
        return false;
    }
    *settings = (struct settings){.command = command->command};
    bool wants_help = false;
    const bool ok = flags_parse(settings, argc - 1, argv + 1, &wants_help);
    if (wants_help)
        help_print(command);
    if (!ok)
        say("`kiln-reco %s --help` says more", command->name);
    *status = ok ? EXIT_SUCCESS : EXIT_USAGE;
    return ok && !wants_help;
}
