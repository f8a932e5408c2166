/* Nothing, so that only the launch is timed. */
#include <kiln/kernel.h>

KILN_KERNEL(empty)
{
}
