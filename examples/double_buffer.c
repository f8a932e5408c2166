/* A double-buffered pipeline. Two slots take turns: while the device copies and squares one batch,
 * the host reads the results of the other and fills it again. */
#include "must.h"

enum { SLOTS = 2, BATCHES = 16, BATCH = 1 << 16, BYTES = BATCH * sizeof(int64_t) };

static const char source[] =
    "#include <kiln/kernel.h>\n"
    "KILN_KERNEL(square, KILN_INOUT(int64_t, values), KILN_VAL(int64_t, n))\n"
    "{ KILN_FOR(i, n) { values[i] *= values[i]; } }\n";

static struct slot {
    kiln_stream *stream;
    void *on_device;
    int64_t on_host[BATCH]; /* the stream's from submit() until collect() */
} slots[SLOTS];

static void submit(struct slot *slot, kiln_kernel *square, int64_t batch)
{
    for (int i = 0; i < BATCH; i++)
        slot->on_host[i] = batch * BATCH + i;
    must(kiln_copy_to_device(slot->stream, slot->on_device, slot->on_host, BYTES));
    must(KILN_LAUNCH(slot->stream, square, kiln_grid_items(BATCH), slot->on_device, BATCH));
    must(kiln_copy_to_host(slot->stream, slot->on_host, slot->on_device, BYTES));
}

static int64_t collect(const struct slot *slot)
{
    must(kiln_stream_sync(slot->stream));
    int64_t sum = 0;
    for (int i = 0; i < BATCH; i++)
        sum += slot->on_host[i];
    return sum;
}

int main(void)
{
    kiln_device *device;
    kiln_program *program;
    kiln_kernel *square;
    must(kiln_device_open(NULL, NULL, &device));
    must(kiln_program_from_source(device, "square.c", source, NULL, &program));
    must(kiln_specialize(program, "square", NULL, 0, &square));
    for (struct slot *slot = slots; slot < slots + SLOTS; slot++) {
        must(kiln_stream_create(device, &slot->stream));
        must(kiln_malloc(device, BYTES, &slot->on_device));
        must(kiln_host_register(device, slot->on_host, BYTES)); /* or a GPU's copies would wait */
    }

    long long sum = 0;
    for (int batch = 0; batch < BATCHES + SLOTS; batch++) {
        struct slot *slot = &slots[batch % SLOTS];
        if (batch >= SLOTS)
            sum += collect(slot);
        if (batch < BATCHES)
            submit(slot, square, batch);
    }
    printf("the squares of 0 to %d add up to %lld\n", BATCHES * BATCH - 1, sum);

    for (struct slot *slot = slots; slot < slots + SLOTS; slot++) {
        must(kiln_free(device, slot->on_device));
        kiln_stream_destroy(slot->stream);
    }
    kiln_kernel_destroy(square);
    kiln_program_destroy(program);
    kiln_device_close(device);
    return 0;
}
