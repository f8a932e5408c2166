#include "tests/threads/tiers.h"
