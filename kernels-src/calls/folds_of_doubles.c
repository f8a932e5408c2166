/* folds.c built in for doubles too. */
#define ELEMENT double
#include "folds.c" /* NOLINT(bugprone-suspicious-include) */
