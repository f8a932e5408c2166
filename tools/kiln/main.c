#include "tools/kiln/command.h"
#include "tools/kiln/output.h"
#include "tools/kiln/report.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EXIT_USAGE 2
#define EXIT_SIGNAL 128 /* and its number, as in a shell */

static const struct command *const commands[] = {
    &run_command,  &tune_command, &build_command, &embed_command, &cache_command,
    &info_command, NULL};

static const struct command kiln_command = {
    .name = "",
    .details = "Compiles and runs GPU-style C kernels. `kiln --version` shows the version.\n",
    .subcommands = commands,
};

static const char *last_word(const struct command *command)
{
    const char *blank = strrchr(command->name, ' ');
    return blank ? blank + 1 : command->name;
}

static void print_overview(const struct command *group, FILE *out)
{
    const char *blank = *group->name ? " " : "";
    fprintf(out, "Usage: kiln %s%sCOMMAND [ARGUMENT]...\n\n%s\nCommands:\n", group->name, blank,
            group->details);
    for (const struct command *const *command = group->subcommands; *command; command++)
        fprintf(out, "  %-8s%s\n", last_word(*command), (*command)->summary);
    if (group->examples)
        fprintf(out, "\nExamples:\n%s", group->examples);
    fprintf(out,
            "\n`kiln %s%sCOMMAND --help` explains one, with examples.\n"
            "The exit status is 0 for success, 1 for a failure and 2 for wrong usage.\n",
            group->name, blank);
}

static kiln_status perform(const struct command *command, struct request *request, int argc,
                           char **argv)
{
    const uint64_t flags = command->flags | FLAG(HELP);
    TRY(request_parse(request, flags, argc, argv));
    if (!request->values[FLAG_HELP])
        return command->run(request);
    printf("Usage: kiln %s %s\n\n%s\nFlags:\n", command->name, command->synopsis, command->details);
    request_print_flags(flags);
    printf("\nExamples:\n%s", command->examples);
    if (command->notes)
        printf("\n%s", command->notes);
    return KILN_OK;
}

static const struct command *find_command(const struct command *group, const char *word)
{
    for (const struct command *const *command = group->subcommands; command && *command; command++)
        if (strcmp(last_word(*command), word) == 0)
            return *command;
    return NULL;
}

static int conclude(const struct command *command, const struct request *request,
                    kiln_status status)
{
    status = output_finish(status);
    if (status == KILN_OK)
        return EXIT_SUCCESS;
    report_failure(status, request->values[FLAG_JSON] && !request->misused);
    if (!request->misused)
        return EXIT_FAILURE;
    fprintf(stderr, "Usage: kiln %s %s\nSee `kiln %s --help`.\n", command->name, command->synopsis,
            command->name);
    return EXIT_USAGE;
}

int main(int argc, char **argv)
{
    signal(SIGXFSZ, SIG_IGN); /* so that it is a write error like any other */
    const struct command *command = &kiln_command;
    for (const struct command *next; argc > 1 && (next = find_command(command, argv[1]));
         argc--, argv++)
        command = next;
    const char *word = argc > 1 ? argv[1] : "";
    struct request request = {0};
    kiln_status status = KILN_OK;
    if (command->run) {
        status = perform(command, &request, argc, argv);
    } else if (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0) {
        print_overview(command, stdout);
    } else if (strcmp(word, "--version") == 0) {
        printf("kiln %s\n", kiln_version());
    } else {
        if (argc > 1)
            report_failure(FAIL(KILN_ERR_INVALID, "unknown command `%s`%s", word,
                                *word == '-' ? ": flags come after the command" : ""),
                           false);
        print_overview(command, stderr);
        return EXIT_USAGE;
    }
    const int exit_status = conclude(command, &request, status);
    request_free(&request);
    return request.interruption ? EXIT_SIGNAL + request.interruption : exit_status;
}
