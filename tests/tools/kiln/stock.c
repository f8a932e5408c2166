#include "tests/tools/kiln/stock.h"

#include <stdlib.h>

void stock_prepare(void)
{
    setenv("KILN_CACHE_DIR", "cache", 1);
    test_write("filter.h", "#define WEIGHT 1\n");
    write_kernel("#include \"filter.h\"\n"
                 "KILN_PARAMS(KILN_SCALAR(int, radius, 1))\n"
                 "KILN_KERNEL(blur, KILN_OUT(int, x)) { *x = KILN_PARAM(radius) * WEIGHT; }\n"
                 "KILN_KERNEL(edge, KILN_OUT(int, x)) { *x = -KILN_PARAM(radius) * WEIGHT; }");
}

const char *stock_build(const char *kernel, int radius)
{
    return test_format("%.32s",
                       OUTPUT(KILN("build", "k.c", kernel, test_format("radius=%d", radius))));
}

const char *stock_path(const char *folder, const char *key)
{
    return RUN("find", folder, "-name", test_format("*%s.kiln", key), "-printf", "%p").out;
}

void stock_flip_bit(const char *path, long offset)
{
    size_t length = 0;
    char *bytes = test_read(path, &length);
    bytes[offset < 0 ? (long)length + offset : offset] ^= 1;
    test_write_bytes(path, bytes, length);
}

void stock_set_age(const char *key, int hours)
{
    OUTPUT(RUN("touch", "-d", test_format("%d hours ago", hours), stock_path("cache", key)));
}

const char *stock_column(struct test_run run, const char *list, const char *member)
{
    json_t *rows = NULL;
    const char *all = "";
    unpack_json(run.out, "{s:o}", list, &rows);
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *value = json_object_get(json_array_get(rows, i), member);
        char *dump = json_dumps(value, JSON_ENCODE_ANY | JSON_COMPACT);
        all = test_format("%s%s%s", all, i ? " " : "",
                          json_is_string(value) ? json_string_value(value)
                          : dump                ? dump
                                                : "-");
        free(dump);
    }
    return all;
}

const char *stock_fingerprint(const char *folder)
{
    return OUTPUT(RUN("find", folder, "-printf", "%p %s %m %T@\n", "-type", "f", "-exec", "cksum",
                      "{}", "+"));
}
