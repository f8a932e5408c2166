/* Counts in equal bins. */
#include "src/algorithms/call.h"
#include "src/device/library.h"

#include <inttypes.h>
#include <math.h>

extern const kiln_embedded library_bins, library_zero;

static kiln_status check_bins(int64_t bins, double low, double high)
{
    if (bins < 1 || bins > LIBRARY_MAX_BINS)
        return FAIL(KILN_ERR_INVALID, "`counts` has 1 to 2^30 bins, not %" PRId64, bins);
    const double width = high - low;
    if (width > 0 && isfinite(width) && isfinite((double)bins / width))
        return KILN_OK;
    return FAIL(KILN_ERR_INVALID, "the interval from %g to %g is %s", low, high,
                width <= 0        ? "empty"
                : isfinite(width) ? "too narrow"
                                  : "not finite");
}

static kiln_status count(kiln_stream *stream, kiln_span from, double low, double high, kiln_span to)
{
    struct operand in = operand_of("in", from, INPUT);
    struct operand counts = operand_of("counts", to, OUTPUT);
    struct blueprint blueprint = {.program = &library_bins, .kernel = "histogram"};
    const char *element = NULL;
    kiln_kernel *zero = NULL, *histogram = NULL;
    TRY(operands_check(stream, (struct operand *[]){&in, &counts, NULL}));
    TRY(operand_number(&in, &element));
    TRY(operand_int64(&counts));
    TRY(check_bins(to.count, low, high));
    blueprint_type(&blueprint, "ELEMENT", element, "float");
    TRY(stock_kernel(stream->device, &blueprint, &histogram));
    /* kiln_zero() takes no borrowed memory. */
    TRY(stock_kernel(stream->device,
                     &(struct blueprint){.program = &library_zero, .kernel = "zero"}, &zero));
    struct call call;
    TRY(call_begin(&call, stream, 0, NULL));
    kiln_status status =
        CALL_LAUNCH(&call, zero, kiln_grid_items(to.count), span_arg(to), span_bytes(to));
    if (status == KILN_OK)
        status = CALL_LAUNCH(&call, histogram, kiln_grid_items(from.count), span_arg(from),
                             span_arg(to), from.count, to.count, low, high);
    return call_end(&call, status);
}

kiln_status kiln_histogram(kiln_stream *stream, kiln_span in, double low, double high,
                           kiln_span counts)
{
    return call_report(__func__, count(stream, in, low, high, counts));
}
