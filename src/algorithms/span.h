/* What the calls of <kiln/algorithms.h> ask of their spans. */
#ifndef KILN_ALGORITHMS_SPAN_H
#define KILN_ALGORITHMS_SPAN_H

#include <kiln/algorithms.h>

enum role { INPUT, OUTPUT, RESULT /* one element, perhaps of the host's */ };

/* A span as a call's parameter. */
struct operand {
    const char *name;
    kiln_span span;
    enum role role;
    const struct operand *may_be; /* the input that an output may coincide with, or null */
    bool is_on_host;              /* set by operands_check() */
};

static inline struct operand operand_of(const char *name, kiln_span span, enum role role)
{
    return (struct operand){.name = name, .span = span, .role = role};
}

/* Checks that each lies in memory that the stream's device can reach, and that no output overlaps
 * another operand. The list ends with null. */
kiln_status operands_check(kiln_stream *stream, struct operand *const *operands);

/* Gives the name of its type in the kernel language: always the same pointer for one type. */
kiln_status operand_number(const struct operand *operand, const char **type);

/* Likewise for the type in which `in` is added up. */
kiln_status operand_sum_of(const struct operand *out, const struct operand *in, const char **type);

kiln_status operand_same_count(const struct operand *operand, const struct operand *model);
kiln_status operand_same_type(const struct operand *operand, const struct operand *model);
kiln_status operand_int64(const struct operand *operand);

/* The name of a type of numbers, or null if there is no such type. */
const char *number_name(kiln_type_kind kind, size_t bytes);

/* The widest words, of up to 8 bytes, in which elements can be copied from `in` to `out`. */
size_t span_word_bytes(kiln_span in, kiln_span out);

static inline size_t span_bytes(kiln_span span)
{
    return (size_t)span.count * span.element_bytes;
}

/* As an argument. Its exact extent tells a launch that neighbours in one allocation are apart. */
static inline kiln_arg span_arg(kiln_span span)
{
    return kiln_arg_buffer(span.count > 0 ? span.data : NULL, span_bytes(span));
}

#endif
