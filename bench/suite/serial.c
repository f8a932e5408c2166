#include "bench/suite/serial.h"

#include "bench/suite/table.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Some of these must give a kernel's very bits. */
#ifdef __clang__
#pragma clang fp contract(off)
#else
#pragma GCC optimize("fp-contract=off")
#endif

#define DATA(i) (problem->buffers[i].data)
#define WINDOW 15 /* of kernels/moving_sum.c */

/* Of a buffer whose elements have 32 bits. */
static int count_of(const struct problem *problem, int buffer)
{
    return (int)(problem->buffers[buffer].bytes / sizeof(int32_t));
}

void serial_matmul(const struct problem *problem)
{
    const float *a = DATA(0), *b = DATA(1);
    float *c = DATA(2);
    const int n = problem->numbers[0], k = problem->numbers[1];
    for (int i = 0; i < count_of(problem, 2); i++) {
        c[i] = 0;
        for (int j = 0; j < k; j++)
            c[i] += a[i / n * k + j] * b[j * n + i % n];
    }
}

void serial_transpose(const struct problem *problem)
{
    const float *in = DATA(0);
    float *out = DATA(1);
    const int height = problem->numbers[0], width = problem->numbers[1];
    for (int y = 0; y < height; y++)
        for (int x = 0; x < width; x++)
            out[x * height + y] = in[y * width + x];
}

void serial_nbody(const struct problem *problem)
{
    const float(*bodies)[4] = DATA(0);
    float(*out)[3] = memset(DATA(1), 0, problem->buffers[1].bytes);
    const int n = problem->numbers[0];
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) {
            float d[3];
            for (int axis = 0; axis < 3; axis++)
                d[axis] = bodies[j][axis] - bodies[i][axis];
            const float inverse = 1 / sqrtf(d[0] * d[0] + d[1] * d[1] + d[2] * d[2] + 0.01F);
            for (int axis = 0; axis < 3; axis++)
                out[i][axis] += bodies[j][3] * inverse * inverse * inverse * d[axis];
        }
}

void serial_reduce(const struct problem *problem)
{
    const float *x = DATA(0);
    float *sums = DATA(1);
    for (int block = 0; block < count_of(problem, 1); block++) {
        const int end = MIN((block + 1) * BLOCK_THREADS, problem->numbers[0]);
        double sum = 0;
        for (int i = block * BLOCK_THREADS; i < end; i++)
            sum += x[i];
        sums[block] = (float)sum;
    }
}

void serial_scan(const struct problem *problem)
{
    const int32_t *x = DATA(0);
    int32_t *sums = DATA(1);
    for (int i = 0; i < count_of(problem, 1); i++)
        sums[i] = x[i] + (i % BLOCK_THREADS ? sums[i - 1] : 0);
}

static int compare_keys(const void *left, const void *right)
{
    const int32_t a = *(const int32_t *)left, b = *(const int32_t *)right;
    return (a > b) - (a < b);
}

void serial_sort(const struct problem *problem)
{
    int32_t *keys = memcpy(DATA(1), DATA(0), problem->buffers[1].bytes);
    for (int i = 0; i < count_of(problem, 1); i += BLOCK_THREADS)
        qsort(keys + i, BLOCK_THREADS, sizeof *keys, compare_keys);
}

void serial_moving_sum(const struct problem *problem)
{
    const float *x = DATA(0);
    float *sums = memset(DATA(1), 0, problem->buffers[1].bytes);
    for (int i = 0; i < count_of(problem, 1); i++)
        for (int k = 0; k < WINDOW; k++)
            sums[i] += x[i + k];
}

void serial_histogram(const struct problem *problem)
{
    const uint8_t *bytes = DATA(0);
    int32_t(*counts)[UINT8_MAX + 1] = memset(DATA(1), 0, problem->buffers[1].bytes);
    for (size_t i = 0; i < problem->buffers[0].bytes; i++)
        counts[i / (size_t)problem->numbers[0]][bytes[i]]++;
}

/* In doubles, nothing need be subtracted to keep the sum in range. */
void serial_softmax(const struct problem *problem)
{
    const float *x = DATA(0);
    float *y = DATA(1);
    const int width = problem->numbers[0];
    for (int start = 0; start < count_of(problem, 1); start += width) {
        double sum = 0;
        for (int i = start; i < start + width; i++)
            sum += exp((double)x[i]);
        for (int i = start; i < start + width; i++)
            y[i] = (float)(exp((double)x[i]) / sum);
    }
}

void serial_row_dot(const struct problem *problem)
{
    const float *a = DATA(0), *b = DATA(1);
    float *dots = DATA(2);
    const int width = problem->numbers[0];
    for (int row = 0; row < count_of(problem, 2); row++) {
        double sum = 0;
        for (int i = row * width; i < (row + 1) * width; i++)
            sum += (double)a[i] * b[i];
        dots[row] = (float)sum;
    }
}
