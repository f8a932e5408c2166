/* The manual's example is also C++. */
#include "examples/chain.c" /* NOLINT(bugprone-suspicious-include) */
