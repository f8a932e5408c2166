#include "tests/guest/stay.h"

#include <stdlib.h>

void stay_prepare(void)
{
    test_write(JOB_HEADER, JOB_HEADER_TEXT);
    const char *option = rig_write_compiler("if [ -s built ]; then cmp - unit >&2 || exit\n"
                                            "else tee unit | cc \"$@\" >built; fi\n"
                                            "exec cat built");
    setenv("KILN_CC", option + strlen("cc="), 1);
    rig_watch_log();
}

void stay_run(struct job *job)
{
    job_run(job);
    ck_assert_str_eq(job->failure, "");
}

void stay_empty_cache(void)
{
    test_remove(JOB_CACHE);
}
