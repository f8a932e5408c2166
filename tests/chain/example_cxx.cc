/* The manual's example is also C++. */
#include "tests/chain/example.c" /* NOLINT(bugprone-suspicious-include) */
