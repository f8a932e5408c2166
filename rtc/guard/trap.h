/* libtcc's known wrong-code bugs, each with a probe that shows whether the linked one has it. */
#ifndef KILN_RTC_GUARD_TRAP_H
#define KILN_RTC_GUARD_TRAP_H

#include "rtc/guard/token.h"

struct parser;

enum trap {
    TRAP_NONE,
    TRAP_STRUCT_RETURN,
    TRAP_ONE_WAY_CONDITION,
    TRAP_SKIPPED_CONDITION,
    TRAP_PENDING_COMPARISON,
    TRAP_UNSIGNED_CONDITION,
    TRAP_BIT_FIELD_STEP,
    TRAP_NARROW_RESULT,
    TRAP_EXPRESSION_TYPE,
    TRAP_CHAR_TO_USHORT,
    TRAP_SWITCH_ASSIGNMENT,
    TRAP_CASE_RANGE,
    TRAP_VLA_POINTER,
    TRAP_VLA_STACK,
    TRAP_VLA_RETURN,
    TRAP_BIT_FIELD_INITIALIZER,
    TRAP_WIDE_BIT_FIELD,
    TRAP_REPEATED_INITIALIZER,
    TRAP_DESIGNATOR_ORDER,
    TRAP_RANGE_INITIALIZER,
    TRAP_WIDE_ENUM,
    TRAP_UNIVERSAL_CHARACTER,
    TRAP_DOUBLE_ROUNDING,
    TRAP_COUNT
};

/* Runs the probe the first time. A bug whose probe cannot run counts as live. */
bool trap_is_live(struct parser *parser, enum trap trap);

/* Refuses the text if the bug is live. */
void trap_meet(struct parser *parser, enum trap trap, const struct token *where);

#endif
