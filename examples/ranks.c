/* Shares events among MPI ranks. Each rank makes its events and fills a histogram of them on a
 * device of its own, and rank 0 prints the sum. On standard error, each says what it used. */
#include "must.h"

#include <mpi.h>

enum { EVENTS = 64, HITS = 1 << 14, BINS = 8 };

static const char source[] =
    "#include <kiln/kernel.h>\n"
    "KILN_KERNEL(simulate, KILN_OUT(float, hits), KILN_VAL(int, event), KILN_VAL(int, n))\n"
    "{ KILN_FOR(i, n) { float u = (float)(event * n + i) / (1 << 20); hits[i] = u * u; } }\n";

static kiln_kernel *kernel_of(kiln_program *program, const char *name, const kiln_param *param)
{
    kiln_kernel *kernel;
    must(kiln_specialize(program, name, param, param != NULL, &kernel));
    kiln_program_destroy(program);
    must(kiln_kernel_wait(kernel)); /* one rank builds it, and the others load that build */
    return kernel;
}

static void count_share(kiln_device *device, int rank, int ranks, int64_t counts[BINS])
{
    const kiln_param bins = kiln_param_int("bins", BINS);
    kiln_program *program;
    must(kiln_program_from_source(device, "simulate.c", source, NULL, &program));
    kiln_kernel *simulate = kernel_of(program, "simulate", NULL);
    must(kiln_program_from_library(device, "histogram", NULL, &program));
    kiln_kernel *histogram = kernel_of(program, "histogram", &bins);

    kiln_stream *stream;
    void *hits, *totals;
    must(kiln_stream_create(device, &stream));
    must(kiln_malloc(device, HITS * sizeof(float), &hits));
    must(kiln_malloc(device, BINS * sizeof *counts, &totals));
    must(kiln_zero(stream, totals, BINS * sizeof *counts));
    for (int event = rank; event < EVENTS; event += ranks) {
        must(KILN_LAUNCH(stream, simulate, kiln_grid_items(HITS), hits, event, HITS));
        must(KILN_LAUNCH(stream, histogram, kiln_grid_items(HITS), hits, totals, NULL, HITS));
    }
    must(kiln_copy_to_host(stream, counts, totals, BINS * sizeof *counts));
    must(kiln_stream_sync(stream));
    must(kiln_free(device, hits));
    must(kiln_free(device, totals));
    kiln_stream_destroy(stream);
    kiln_kernel_destroy(histogram);
    kiln_kernel_destroy(simulate);
}

int main(int argc, char **argv)
{
    int rank, ranks, provided;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided); /* Kiln's threads call no MPI */
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);

    kiln_device *device;
    int64_t own[BINS], all[BINS], threads, builds;
    must(kiln_device_open(NULL, NULL, &device)); /* a thread for each core that the rank may use */
    count_share(device, rank, ranks, own);
    must(kiln_device_stat(device, "threads", &threads));
    must(kiln_device_stat(device, "builds.started", &builds));
    fprintf(stderr, "rank %d: threads=%d builds=%d\n", rank, (int)threads, (int)builds);
    kiln_device_close(device);

    MPI_Reduce(own, all, BINS, MPI_INT64_T, MPI_SUM, 0, MPI_COMM_WORLD);
    for (int bin = 0; rank == 0 && bin < BINS; bin++)
        printf("%lld\n", (long long)all[bin]);
    MPI_Finalize();
    return 0;
}
