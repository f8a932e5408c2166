/* norm.c built in for doubles too. */
#define ELEMENT double
#include "norm.c" /* NOLINT(bugprone-suspicious-include) */
