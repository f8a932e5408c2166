/* Kiln's own maths functions give the same bits on every tier and back end. */
#include "tests/conformance/harness.h"
#include "tests/maths/copies.h"

#include <stdlib.h>

KERNEL_FILE(functions);

static void check_both_precisions(const char *const *options)
{
    kiln_program *program = load(functions_file, options);
    copies_compare(device, program, true);
    copies_compare(device, program, false);
}

TEST(kilns_maths_functions_give_the_same_bits_everywhere, EVERYWHERE)
{
    check_both_precisions(NULL);
}

TEST(math_fast_changes_no_bit_of_them_on_a_cpu, ONE_MODE | ON_CPU)
{
    reopen(OPTIONS("rtc=native"));
    check_both_precisions(OPTIONS("math=fast"));
}

TEST(nor_does_clang, ONE_MODE | ON_CPU | WITH_CLANG)
{
    setenv("KILN_CC", "clang", 1);
    reopen(OPTIONS("rtc=native"));
    check_both_precisions(NULL);
    check_both_precisions(OPTIONS("math=fast"));
}
