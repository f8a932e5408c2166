#include "bench/problem.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#define HUGE_PAGE (2 * MIB)
#define ALIGNMENT ((size_t)128)  /* what OpenCL needs to use host memory in place */
#define STAGGER (68 * ALIGNMENT) /* keeps the buffers' same elements out of the same cache sets */
#define SLACK (32 * KIB)         /* lets a kernel compute an edge that it then discards */
#define SPOILED 0xA5

struct problem *problem_create(const struct workload *workload, double scale)
{
    struct problem *problem = allocate(sizeof *problem);
    problem->workload = workload;
    problem->random = 1;
    workload->prepare(problem, scale);
    problem_spoil(problem);
    return problem;
}

void problem_destroy(struct problem *problem)
{
    for (int i = 0; i < problem->buffer_count; i++) {
        free(problem->buffers[i].mapping);
        free(problem->buffers[i].expected);
    }
    free(problem);
}

/* Placed as device memory is, so that nobody wins or loses by an allocator. */
void *problem_add(struct problem *problem, enum role role, int64_t count, size_t element_bytes)
{
    const size_t bytes = (size_t)count * element_bytes;
    const size_t offset = (size_t)problem->buffer_count * STAGGER;
    const size_t alignment = bytes < HUGE_PAGE / 2 ? ALIGNMENT : HUGE_PAGE;
    const size_t room = roundup(offset + bytes + SLACK, alignment);
    char *mapping = aligned_alloc(alignment, room);
    if (!mapping)
        stop("out of memory");
    if (alignment == HUGE_PAGE)
        madvise(mapping, room, MADV_HUGEPAGE);
    memset(mapping, 0, room);
    problem->buffers[problem->buffer_count++] =
        (struct buffer){.role = role, .bytes = bytes, .data = mapping + offset, .mapping = mapping};
    return mapping + offset;
}

double problem_random(struct problem *problem)
{
    problem->random = problem->random * 1664525 + 1013904223;
    return (problem->random >> 8) * 0x1p-24;
}

void problem_add_floats(struct problem *problem, int64_t count, float low, float high)
{
    float *data = problem_add(problem, INPUT, count, sizeof *data);
    for (int64_t i = 0; i < count; i++)
        data[i] = low + (high - low) * (float)problem_random(problem);
}

void problem_add_doubles(struct problem *problem, int64_t count)
{
    double *data = problem_add(problem, INPUT, count, sizeof *data);
    for (int64_t i = 0; i < count; i++)
        data[i] = problem_random(problem) / 3; /* fills the mantissa, so that products round */
}

void problem_add_param(struct problem *problem, kiln_param param)
{
    problem->params[problem->param_count++] = param;
}

size_t problem_bytes(const struct problem *problem)
{
    size_t bytes = 0;
    for (int i = 0; i < problem->buffer_count; i++)
        bytes += problem->buffers[i].bytes;
    return bytes;
}

void problem_spoil(const struct problem *problem)
{
    for (int i = 0; i < problem->buffer_count; i++)
        if (problem->buffers[i].role != INPUT)
            memset(problem->buffers[i].data, SPOILED, problem->buffers[i].bytes);
}

void problem_expect(struct problem *problem)
{
    for (int i = 0; i < problem->buffer_count; i++) {
        struct buffer *buffer = &problem->buffers[i];
        if (buffer->role > SCRATCH)
            buffer->expected = memcpy(allocate(buffer->bytes), buffer->data, buffer->bytes);
    }
}

static double real_at(const struct buffer *buffer, const void *data, size_t offset)
{
    const void *at = (const char *)data + offset;
    return buffer->role == FLOAT_OUTPUT ? *(const float *)at : *(const double *)at;
}

static bool is_close(const struct buffer *buffer, double tolerance)
{
    const size_t step = buffer->role == FLOAT_OUTPUT ? sizeof(float) : sizeof(double);
    double largest = 0, worst = 0;
    for (size_t at = 0; at < buffer->bytes; at += step) {
        if (buffer->record_bytes && at % buffer->record_bytes >= buffer->real_bytes) {
            if (memcmp((char *)buffer->data + at, (char *)buffer->expected + at, step) != 0)
                return false;
            continue;
        }
        const double expected = real_at(buffer, buffer->expected, at);
        const double error = fabs(real_at(buffer, buffer->data, at) - expected);
        if (isnan(error))
            return false;
        largest = MAX(largest, fabs(expected));
        worst = MAX(worst, error);
    }
    return worst <= tolerance * largest;
}

/* Returns -1 if there is none. */
static int find_wrong_buffer(const struct problem *problem, bool exact)
{
    for (int i = 0; i < problem->buffer_count; i++) {
        const struct buffer *buffer = &problem->buffers[i];
        if (buffer->role <= SCRATCH || memcmp(buffer->data, buffer->expected, buffer->bytes) == 0)
            continue;
        if (exact || buffer->role == INTEGER_OUTPUT ||
            !is_close(buffer, problem->workload->tolerance))
            return i;
    }
    return -1;
}

bool problem_is_solved(const struct problem *problem, bool exact)
{
    return find_wrong_buffer(problem, exact) < 0;
}

void problem_check(const struct problem *problem, bool exact, const char *contestant)
{
    const int wrong = find_wrong_buffer(problem, exact);
    if (wrong >= 0)
        stop("%s gave a wrong result for %s, in buffer %d", contestant, problem->workload->name,
             wrong);
}
