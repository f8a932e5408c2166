/* What the kernels with barriers compute, in serial C. Each writes a problem's outputs. */
#ifndef KILN_BENCH_SUITE_SERIAL_H
#define KILN_BENCH_SUITE_SERIAL_H

#include "bench/problem.h"

void serial_matmul(const struct problem *problem);
void serial_transpose(const struct problem *problem);
void serial_nbody(const struct problem *problem);
void serial_reduce(const struct problem *problem);
void serial_scan(const struct problem *problem);
void serial_sort(const struct problem *problem);
void serial_moving_sum(const struct problem *problem);
void serial_histogram(const struct problem *problem);
void serial_softmax(const struct problem *problem);
void serial_row_dot(const struct problem *problem);

#endif
