#include "lang/tree/maths.h"

EMBED_FILE(maths_arc, "kernels-src/maths/arc.h");
EMBED_FILE(maths_coefficients, "kernels-src/maths/coefficients.h");
EMBED_FILE(maths_erf, "kernels-src/maths/erf.h");
EMBED_FILE(maths_exp, "kernels-src/maths/exp.h");
EMBED_FILE(maths_huge_angle, "kernels-src/maths/huge_angle.h");
EMBED_FILE(maths_hyperbolic, "kernels-src/maths/hyperbolic.h");
EMBED_FILE(maths_log, "kernels-src/maths/log.h");
EMBED_FILE(maths_pow, "kernels-src/maths/pow.h");
EMBED_FILE(maths_roots, "kernels-src/maths/roots.h");
EMBED_FILE(maths_steps, "kernels-src/maths/steps.h");
EMBED_FILE(maths_trig, "kernels-src/maths/trig.h");

static const char *const files[] = {
    maths_steps, maths_exp,        maths_log, maths_pow,   maths_trig,        maths_huge_angle,
    maths_arc,   maths_hyperbolic, maths_erf, maths_roots, maths_coefficients};

static const char *start_of_line(const char *text, const char *at)
{
    while (at > text && at[-1] != '\n')
        at--;
    return at;
}

/* A name is declared where it stands before `(`, `[` or ` =` on a line that starts with `static`,
 * or between a typedef's `} ` and `;`. */
static const char *find_in(const char *text, const struct name *name)
{
    for (const char *at = text; (at = strstr(at, name->text)); at++) {
        const char *line = start_of_line(text, at), *after = at + name->length;
        if (starts_with(line, "static ") && at[-1] == ' ' &&
            (*after == '(' || *after == '[' || starts_with(after, " =")))
            return line;
        if (*line == '}' && *after == ';') {
            while (!starts_with(line, "typedef "))
                line = start_of_line(text, line - 1);
            return line;
        }
    }
    return NULL;
}

const char *maths_find(const struct name *name)
{
    const char *found = NULL;
    if (starts_with(name->text, "kiln_") && name->text[name->length - 1] == '_')
        for (size_t i = 0; i < COUNT_OF(files) && !found; i++)
            found = find_in(files[i], name);
    return found;
}
