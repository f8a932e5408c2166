/* Random expressions and conditions over parameters: libtcc must compute what gcc does.
 *
 * They hold no literals, which is the guard's concern, and nothing that C leaves undefined beyond
 * signed overflow, which wraps on every tier. */
#include "tests/conformance/harness.h"

#include <stdio.h>
#include <stdlib.h>

enum { EXPRESSIONS = 400, DEPTH = 3, SEEDS = 2 };

/* The integers come first. */
static const char *const types[] = {"bool",     "int8_t",  "uint8_t",  "int16_t",
                                    "uint16_t", "int32_t", "uint32_t", "int64_t",
                                    "uint64_t", "float",   "double"};
enum { INTEGER_TYPES = 9, VALUES_PER_TYPE = 3 };

static uint64_t state;

static size_t pick(size_t count)
{
    return test_random(&state) % count;
}

/* In a form, I is an integer expression, N any number, and T and U a type of the two kinds. */
static void write_expression(FILE *out, bool integer, int depth)
{
    static const char *const integer_forms[] = {"(I + I)",
                                                "(I - I)",
                                                "(I * I)",
                                                "(I & I)",
                                                "(I | I)",
                                                "(I ^ I)",
                                                "(~I)",
                                                "(-I)",
                                                "(!N)",
                                                "(I << (I & KILN_PARAM(mask)))",
                                                "(I >> (I & KILN_PARAM(mask)))",
                                                "(I / ((I & KILN_PARAM(mask)) | KILN_PARAM(one)))",
                                                "(I % ((I & KILN_PARAM(mask)) | KILN_PARAM(one)))",
                                                "(N < N)",
                                                "(N >= N)",
                                                "(N == N)",
                                                "(N != N)",
                                                "(N && N)",
                                                "(N || N)",
                                                "(N ? I : I)",
                                                "((T)I)",
                                                "((bool)N)"};
    static const char *const number_forms[] = {
        "(N + N)", "(N - N)", "(N * N)", "(N / (U)N)", "(-N)", "(N ? N : N)", "((U)N)", "I", "I"};
    if (depth == 0 || pick(8) == 0) {
        const size_t type = pick(integer ? INTEGER_TYPES : COUNT(types));
        fprintf(out, "KILN_PARAM(p%zu_%zu)", type, pick(VALUES_PER_TYPE));
        return;
    }
    const char *form = integer ? integer_forms[pick(COUNT(integer_forms))]
                               : number_forms[pick(COUNT(number_forms))];
    for (; *form; form++) {
        if (strncmp(form, "KILN_", 5) == 0) {
            fputs("KILN_", out);
            form += 4;
        } else if (*form == 'I' || *form == 'N') {
            write_expression(out, *form == 'I', depth - 1);
        } else if (*form == 'T' || *form == 'U') {
            fputs(types[*form == 'T' ? pick(INTEGER_TYPES) : INTEGER_TYPES + pick(2)], out);
        } else {
            fputc(*form, out);
        }
    }
}

/* Each type has a zero, a small value and a wide one. Each expression has a line of its own. */
static void write_source(FILE *out)
{
    fputs("#include <kiln/kernel.h>\nKILN_PARAMS(KILN_SCALAR(int, mask, 31), KILN_SCALAR(int, one, "
          "1)",
          out);
    for (size_t type = 0; type < COUNT(types); type++) {
        const char *fraction = type < INTEGER_TYPES ? "" : " / 7.0";
        const intmax_t values[] = {0, (intmax_t)pick(7) - 3, (int64_t)test_random(&state)};
        for (size_t i = 0; i < VALUES_PER_TYPE; i++)
            fprintf(out, ", KILN_SCALAR(%s, p%zu_%zu, (%s)(%jd%s))", types[type], type, i,
                    types[type], values[i], fraction);
    }
    fputs(") KILN_KERNEL(k, KILN_OUT(uint64_t, whole), KILN_OUT(double, real)) {\n", out);
    for (int i = 0; i < EXPRESSIONS; i++) {
        if (i % 3 == 2) {
            fputs("if (", out);
            write_expression(out, pick(2), DEPTH);
            fprintf(out, ") whole[%d] = 1; else real[%d] = 1;\n", i, i);
        } else {
            fprintf(out, "%s[%d] = ", i % 3 ? "real" : "whole", i);
            write_expression(out, i % 3 == 0, DEPTH);
            fputs(";\n", out);
        }
    }
    fputs("}\n", out);
}

struct results {
    uint64_t whole[EXPRESSIONS];
    double real[EXPRESSIONS];
};

static const struct results *results_of(const char *source, const char *option)
{
    OK(kiln_device_set(device, option));
    struct results *out = device_zeros(sizeof *out);
    kiln_kernel *kernel = specialize(compile(source, NULL), "k", NULL, 0);
    OK(KILN_LAUNCH(stream, kernel, ONE_BLOCK, out->whole, out->real));
    return download(out, sizeof *out);
}

/* The guard may keep a shape that libtcc gets wrong off its tier, but only a rare one. */
static void blank_refused_lines(char *source)
{
    OK(kiln_device_set(device, "rtc=tcc"));
    kiln_program *program = NULL;
    for (int refused = 0; kiln_program_from_source(device, "test.c", source, NULL, &program);
         refused++) {
        const char *message = kiln_last_error();
        ck_assert_msg(refused < EXPRESSIONS / 50 && strstr(message, ": libtcc "), "%s", message);
        char *line = source;
        for (long number = strtol(message + strlen("test.c:"), NULL, 10); number > 1; number--)
            line = strchr(line, '\n') + 1;
        memset(line, ' ', strcspn(line, "\n"));
    }
    kiln_program_destroy(program);
}

static void assert_tiers_agree(const char *source)
{
    const struct results *tcc = results_of(source, "rtc=tcc");
    const struct results *native = results_of(source, "rtc=native");
    source = strstr(source, "KILN_KERNEL");
    for (int i = 0; i < EXPRESSIONS; i++) {
        source = strchr(source, '\n') + 1;
        if (tcc->whole[i] != native->whole[i] || !same_bits(tcc->real[i], native->real[i]))
            ck_abort_msg("%.*s\ngives %jx, %a on tcc and %jx, %a on native",
                         (int)strcspn(source, "\n"), source, tcc->whole[i], tcc->real[i],
                         native->whole[i], native->real[i]);
    }
}

TEST(tcc_and_native_agree_on_expressions_over_parameters, ONE_MODE | ON_CPU)
{
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        state = seed + (backend->traits & HOST_MEMORY ? 1000 : 0);
        char *source = NULL;
        size_t length = 0;
        FILE *out = open_memstream(&source, &length);
        write_source(out);
        fclose(out);
        OK(kiln_device_set(device, seed % 2 ? "bake=off" : "bake=on"));
        blank_refused_lines(source);
        assert_tiers_agree(source);
        free(source);
    }
}
