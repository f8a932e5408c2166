#include "src/cli/command.h"
#include "src/cli/output.h"
#include "src/cli/report.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EXIT_USAGE 2

static const struct command *const commands[] = {&run_command, &build_command, &embed_command,
                                                 &info_command, NULL};

static void print_overview(FILE *out)
{
    fputs("Usage: kiln COMMAND [ARGUMENT]...\n\n"
          "Compiles and runs GPU-style C kernels.\n\n"
          "Commands:\n",
          out);
    for (size_t i = 0; commands[i]; i++)
        fprintf(out, "  %-8s%s\n", commands[i]->name, commands[i]->summary);
    fputs(
        "\n`kiln COMMAND --help` explains one, with examples; `kiln --version` shows the version.\n"
        "The exit status is 0 for success, 1 for a failure and 2 for wrong usage.\n",
        out);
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
    return KILN_OK;
}

static const struct command *find_command(const char *name)
{
    for (size_t i = 0; commands[i]; i++)
        if (strcmp(commands[i]->name, name) == 0)
            return commands[i];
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
    const char *word = argc > 1 ? argv[1] : "";
    const struct command *command = find_command(word);
    struct request request = {0};
    kiln_status status = KILN_OK;
    if (command) {
        status = perform(command, &request, argc - 1, argv + 1);
    } else if (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0) {
        print_overview(stdout);
    } else if (strcmp(word, "--version") == 0) {
        printf("kiln %s\n", kiln_version());
    } else {
        if (argc > 1)
            fprintf(stderr, "kiln: unknown command `%s`\n", word);
        print_overview(stderr);
        return EXIT_USAGE;
    }
    const int exit_status = conclude(command, &request, status);
    request_free(&request);
    return exit_status;
}
