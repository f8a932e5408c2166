#include "lang/tree/vectors.h"

#define MAKER "make_"

static const struct {
    const char *name, *type;
    int bytes;
} elements[] = {{"char", "signed char", 1},
                {"uchar", "unsigned char", 1},
                {"short", "short", 2},
                {"ushort", "unsigned short", 2},
                {"int", "int", 4},
                {"uint", "unsigned", 4},
                {"long", "long", 8},
                {"ulong", "unsigned long", 8},
                {"longlong", "long long", 8},
                {"ulonglong", "unsigned long long", 8},
                {"float", "float", 4},
                {"double", "double", 8}};

const char *vectors_find(struct job *job, const struct name *name)
{
    const bool makes = starts_with(name->text, MAKER);
    const char *type = name->text + (makes ? strlen(MAKER) : 0);
    const int count = *type ? name->text[name->length - 1] - '0' : 0;
    for (size_t i = 0; i < COUNT_OF(elements) && count >= 1 && count <= 4; i++) {
        const char *element = elements[i].type, *parameters = "";
        if (!starts_with(type, elements[i].name) || strlen(type) != strlen(elements[i].name) + 1)
            continue;
        const char *members = job_format(job, "%.*s", 3 * count - 2, "x, y, z, w");
        if (!makes)
            return job_format(job, "typedef struct __attribute__((aligned(%d))) { %s %s; } %s;",
                              count == 3 ? elements[i].bytes : MIN(16, count * elements[i].bytes),
                              element, members, type);
        for (int k = 0; k < count; k++)
            parameters =
                job_format(job, "%s%s%s %c", parameters, k > 0 ? ", " : "", element, "xyzw"[k]);
        return job_format(job, "static inline %s %s(%s) { %s made = {%s}; return made; }", type,
                          name->text, parameters, type, members);
    }
    return NULL;
}
