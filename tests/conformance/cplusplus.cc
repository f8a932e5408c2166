/* The host API from C++. */
#include <kiln/algorithms.h>

extern "C" {
#include "tests/conformance/harness.h"
KERNEL_FILE(signatures);
}

enum class Small : unsigned char { four = 4 };
enum Plain { six = 6 };

TEST(launches_from_cplusplus_wrap_each_argument_by_its_type, EVERYWHERE)
{
    kiln_kernel *most = kernel_of(signatures_file, "most");
    const size_t bytes = 31 * sizeof(double);
    double *out = static_cast<double *>(device_zeros(bytes));
    const int &eight = 8;
    OK(KILN_LAUNCH(stream, most, kiln_grid_auto(), out, true, char{2}, short{3}, Small::four, 5.0F,
                   six, 7U, eight, 9.0L, 10L, 11.0, 12UL, 13LL, 14ULL, kiln_arg_float(15), 16, 17,
                   18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31));
    const double *got = static_cast<double *>(download(out, bytes));
    for (int i = 0; i < 31; i++)
        ck_assert_double_eq(got[i], i + 1);

    OK(KILN_LAUNCH(stream, step_kernel(), kiln_grid{}, nullptr, nullptr, 0, -1));
    RAISES(kiln_stream_sync(stream), -1);
    FAILS(KILN_LAUNCH(stream, step_kernel(), ONE_BLOCK, nullptr, nullptr, 1.0, 0), KILN_ERR_INVALID,
          "not a float");
    FAILS(KILN_LAUNCH(stream, most, ONE_BLOCK), KILN_ERR_INVALID, "not 0");
}

TEST(spans_from_cplusplus_take_the_type_of_their_pointer, EVERYWHERE)
{
    const auto expect = [](kiln_span span, kiln_type_kind kind, size_t bytes) {
        ck_assert(span.kind == kind && span.element_bytes == bytes && span.count == 2);
    };
    expect(KILN_SPAN(static_cast<const double *>(nullptr), 2U), KILN_TYPE_REAL, 8);
    expect(KILN_SPAN(static_cast<short *>(nullptr), 2), KILN_TYPE_SIGNED, 2);
    expect(KILN_SPAN(static_cast<unsigned *>(nullptr), 2), KILN_TYPE_UNSIGNED, 4);
    expect(KILN_SPAN(static_cast<bool *>(nullptr), 2), KILN_TYPE_BOOL, 1);
    expect(KILN_SPAN(static_cast<kiln_dim3 *>(nullptr), 2), KILN_TYPE_OPAQUE, 12);
}
