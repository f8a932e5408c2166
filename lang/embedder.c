/* embedder FOLDER FILE SYMBOL prints what `kiln embed FILE --name SYMBOL` would in FOLDER. The
 * build uses it for the library's own kernels, before there is a `kiln`, and on the build machine.
 */
#include "lang/embed.h"
#include "lang/read/snapshot.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    static char *const none[] = {NULL};
    if (argc != 4 || chdir(argv[1]) != 0) {
        fputs("usage: embedder FOLDER FILE SYMBOL\n", stderr);
        return EXIT_FAILURE;
    }
    struct snapshot snapshot;
    struct text text = {0};
    const bool made = snapshot_take(&snapshot, argv[2], NULL, none, none, false) == KILN_OK &&
                      lang_embed(&(struct lang_source){&snapshot, none, none, none, false, false},
                                 NULL, argv[3], none, &text) == KILN_OK;
    if (!made)
        fprintf(stderr, "%s\n", kiln_last_error());
    const bool written = made && fputs(text.data, stdout) >= 0 && fflush(stdout) == 0;
    text_free(&text);
    snapshot_free(&snapshot);
    return written ? EXIT_SUCCESS : EXIT_FAILURE;
}
