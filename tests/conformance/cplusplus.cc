/* The host API from C++. */
#include <kiln.h>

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
