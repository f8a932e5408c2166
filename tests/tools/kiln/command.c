#include "tests/tools/kiln/command.h"

#include <stdio.h>

struct test_run command_expect(struct test_run run, int status, const char *part, const char *file,
                               int line)
{
    if (run.status != status || !strstr(run.err, part))
        ck_abort_msg("%s:%d: status %d and \"%.1500s\"\nnot status %d and \"...%s...\"", file, line,
                     run.status, run.err, status, part);
    return run;
}

const char *command_output(struct test_run run, const char *file, int line)
{
    return command_expect(run, 0, "", file, line).out;
}

void write_kernel(const char *body)
{
    test_write("k.c", test_format("#include <kiln/kernel.h>\n%s\n", body));
}

void write_generic_kernels(void)
{
    write_kernel(
        "typedef struct { uint8_t tag; float weight; } hit; "
        "typedef struct { double value; } lone; typedef struct { int8_t v[2][2]; int c; } pair;\n"
        "KILN_PARAMS(KILN_SCALAR(T, p, {0}))\n"
        "KILN_KERNEL(keep, KILN_INOUT(T, x)) {}\n"
        "KILN_KERNEL(value, KILN_OUT(T, x), KILN_VAL(T, v))\n"
        "{ KILN_FOR(i, 1) { x[0] = v; x[1] = KILN_PARAM(p); } }");
}

struct test_run keep(const char *type, const char *value)
{
    write_generic_kernels();
    return KILN("run", "k.c", "keep", test_format("-DT=%s", type), test_format("x=%s", value),
                "--print", "x", "--save", "x=saved.npy");
}

void write_npy(int version, const char *header, const void *data, size_t bytes)
{
    FILE *file = fopen("a.npy", "wbe");
    ck_assert_ptr_nonnull(file);
    fprintf(file, "\x93NUMPY%c%c", version, 0);
    for (int i = 0; i < (version == 1 ? 2 : 4); i++)
        fputc((int)(strlen(header) >> 8 * i & 0xff), file);
    fputs(header, file);
    fwrite(data, 1, bytes, file);
    ck_assert_int_eq(fclose(file), 0);
}

const char *npy_header(const char *descr, const char *shape)
{
    return test_format("{'descr': %s, 'fortran_order': False, 'shape': %s, }", descr, shape);
}

void assert_same_file(const char *actual, const char *expected)
{
    size_t actual_bytes = 0, expected_bytes = 0;
    const char *left = test_read(actual, &actual_bytes);
    const char *right = test_read(expected, &expected_bytes);
    ck_assert_msg(actual_bytes == expected_bytes && memcmp(left, right, actual_bytes) == 0,
                  "%s differs from %s", actual, expected);
}

void unpack_json(const char *text, const char *format, ...)
{
    static json_t *all; /* what is unpacked lives until the test ends */
    json_error_t error;
    json_t *value = json_loads(text, JSON_REJECT_DUPLICATES, &error);
    ck_assert_msg(value, "%s in:\n%.1500s", error.text, text);
    all = json_pack("[o*o]", all, value);
    va_list arguments;
    va_start(arguments, format);
    const int result = json_vunpack_ex(value, &error, 0, format, arguments);
    va_end(arguments);
    ck_assert_msg(result == 0, "%s in:\n%.1500s", error.text, text);
}
