#include "tools/kiln/cache/disassembly.h"

#include "base/common.h"
#include "base/error.h"
#include "base/file.h"

#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define LONGEST_LISTING (1024 * MIB)

static kiln_status run_objdump(int input, int output, struct text *out)
{
    static const char *const argv[] = {"objdump", "--disassemble", "--no-show-raw-insn",
                                       "/proc/self/fd/0", NULL};
    const int standard[] = {input, output, output};
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    int error = 0, status = 0;
    for (int i = 0; i < 3 && !error; i++)
        error = posix_spawn_file_actions_adddup2(&actions, standard[i], i);
    pid_t child = 0;
    signal(SIGCHLD, SIG_DFL); /* it may be inherited as ignored, which loses the status */
    if (!error)
        error = posix_spawnp(&child, argv[0], &actions, NULL, (char *const *)argv, environ);
    posix_spawn_file_actions_destroy(&actions);
    if (error)
        return FAIL(KILN_ERR_UNAVAILABLE, "--disassemble needs objdump, from binutils: %s",
                    error == ENOENT ? "it is not on the PATH" : strerror(error));
    TEMP_FAILURE_RETRY(waitpid(child, &status, 0));
    lseek(output, 0, SEEK_SET);
    TRY(text_read(out, output, "the disassembly", LONGEST_LISTING));
    return status == 0 ? KILN_OK : FAIL(KILN_ERR_IO, "objdump failed:\n%.2000s", out->data);
}

kiln_status disassembly_make(const char *code, size_t length, struct text *out)
{
    const int input = file_create_in_memory("kiln-kernel");
    const int output = file_create_in_memory("kiln-disassembly");
    const kiln_status status = input >= 0 && output >= 0 && file_write_at(input, code, length, 0)
                                   ? run_objdump(input, output, out)
                                   : FAIL(KILN_ERR_IO, "cannot make a file in memory: %m");
    if (input >= 0)
        close(input);
    if (output >= 0)
        close(output);
    return status;
}
