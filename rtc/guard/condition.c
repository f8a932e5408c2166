/* &&, || and ?:, which libtcc compiles to jumps.
 *
 * After a jump that is always taken, libtcc turns code off until the next label that something
 * jumps to. Testing a FORM_FIXED value makes such a jump, and in two cases code stays off: where
 * nothing jumps the other way, and in a skipped operand, where no jump is recorded at all. */
#include "rtc/guard/parser.h"

enum { TRUTH_UNKNOWN = -1 };

static int value_truth(const struct value *value)
{
    if (value->form == FORM_CONSTANT)
        return type_is_real(value->type) ? value->real != 0 : value->bits != 0;
    return value->form == FORM_SYMBOL ? 1 : TRUTH_UNKNOWN;
}

/* libtcc jumps if the value's truth is `when`. */
static void condition_test(struct parser *parser, const struct value *value, bool when)
{
    if (value->form != FORM_FIXED)
        return;
    if (parser->skipping)
        parser->is_code_off |= value->bits != !when;
    else if (value->is_one_way)
        trap_meet(parser, TRAP_ONE_WAY_CONDITION, parser->at - 1);
}

static void skipping_end(struct parser *parser)
{
    if (--parser->skipping == 0 && parser->is_code_off) {
        parser->is_code_off = false;
        trap_meet(parser, TRAP_SKIPPED_CONDITION, parser->at - 1);
    }
}

struct value parse_skipped(struct parser *parser, struct value (*parse)(struct parser *))
{
    const bool was_flags_on_top = parser->is_flags_on_top;
    parser->skipping++;
    const struct value value = parse(parser);
    skipping_end(parser);
    parser->is_flags_on_top = was_flags_on_top;
    return value;
}

/* The result of a run whose last operand is `last`, and which no constant has settled. */
static struct value logical_result(struct parser *parser, const struct value *last, bool has_jumps)
{
    struct value result = {.type = BASIC(TYPE_INT), .form = has_jumps ? FORM_JUMPS : FORM_FLAGS};
    if (value_is_condition(last)) {
        result = *last;
        if (has_jumps && result.form == FORM_FLAGS)
            result.form = FORM_JUMPS;
        /* Two negations make it an int, with the doubt about the type that libtcc leaves it. */
        operator_apply_unary(parser, '!', &result);
        operator_apply_unary(parser, '!', &result);
    } else if (last->form == FORM_CONSTANT && !type_is_real(last->type)) {
        result.form = FORM_FIXED;
        result.bits = last->bits != 0;
    }
    return result;
}

void parse_logical(struct parser *parser, struct value *value)
{
    const int operation = parser->at->kind, precedence = token_precedence(parser->at);
    const bool settling = operation == TOKEN_OR;
    bool is_settled = false, has_jumps = false;
    for (;;) {
        value_load(parser, value);
        const int truth = is_settled ? !settling : value_truth(value);
        if (truth == settling) {
            is_settled = true;
            parser->skipping++;
        }
        if (!parser_accept(parser, operation))
            break;
        if (truth == TRUTH_UNKNOWN) {
            condition_test(parser, value, settling);
            has_jumps = true;
        }
        *value = parse_binary(parser, precedence + 1);
    }
    if (is_settled) {
        if (has_jumps && parser->skipping == 1) /* their label turns code on again */
            parser->is_code_off = false;
        skipping_end(parser);
        *value = value_integer(TYPE_INT, settling);
    } else if (!has_jumps && value_truth(value) != TRUTH_UNKNOWN) {
        *value = value_integer(TYPE_INT, !settling);
    } else {
        *value = logical_result(parser, value, has_jumps);
    }
}

static struct value parse_branch(struct parser *parser, struct value (*parse)(struct parser *),
                                 bool is_skipped)
{
    const bool was_code_off = parser->is_code_off;
    parser->skipping += is_skipped;
    struct value value = parse(parser);
    value_load(parser, &value);
    parser->skipping -= is_skipped;
    parser->is_code_off = was_code_off;
    return value;
}

static const struct type *branches_type(struct parser *parser, const struct value *a,
                                        const struct value *b)
{
    if (type_is_arithmetic(a->type) && type_is_arithmetic(b->type))
        return value_common_type(a, b);
    if (a->type->kind == TYPE_VOID || b->type->kind == TYPE_VOID)
        return BASIC(TYPE_VOID);
    if (a->type->kind != TYPE_POINTER || b->type->kind != TYPE_POINTER)
        return b->type->kind == TYPE_POINTER ? b->type : a->type;
    const struct type *first = a->type->target, *second = b->type->target;
    if (value_truth(a) == 0 && first->kind == TYPE_VOID && !first->qualifiers)
        return b->type;
    if (value_truth(b) == 0 && second->kind == TYPE_VOID && !second->qualifiers)
        return a->type;
    return type_pointer(parser, type_qualify(parser, first->kind == TYPE_VOID ? first : second,
                                             first->qualifiers | second->qualifiers));
}

static bool value_is_zero_or_one(const struct value *value)
{
    return value->form == FORM_CONSTANT && type_is_integer(value->type) && value->type->size == 4 &&
           value->bits <= 1;
}

/* Where a branch's signedness is in doubt, so is the result's, unless the other one decides it. */
static void branch_pass_doubt(struct parser *parser, const struct value *branch,
                              const struct value *other, struct value *result)
{
    if (branch->doubt == DOUBT_WIDTH)
        trap_meet(parser, branch->trap, parser->at - 1);
    const bool is_decided = !type_is_integer(result->type) || result->type->size != 4 ||
                            (value_promoted(other)->kind == TYPE_UINT && other->doubt < DOUBT_SIGN);
    if (branch->doubt >= DOUBT_SIGN && !is_decided)
        value_doubt(result, DOUBT_BITS, branch->trap);
    else if (branch->doubt == DOUBT_TYPE && result->type->kind == TYPE_POINTER)
        value_doubt(result, DOUBT_TYPE, branch->trap);
}

static struct value branches_join(struct parser *parser, int truth, struct value a, struct value b)
{
    const struct type *type = branches_type(parser, &a, &b);
    if (truth == TRUTH_UNKNOWN) {
        if ((a.is_one_way || b.is_one_way) && !parser->skipping)
            trap_meet(parser, TRAP_ONE_WAY_CONDITION, parser->at - 1);
        if (value_is_condition(&a) && a.type->kind == TYPE_UINT) /* it is loaded as an int */
            value_doubt(&a, DOUBT_SIGN, TRAP_UNSIGNED_CONDITION);
        if (value_is_zero_or_one(&a) && (value_is_zero_or_one(&b) || value_is_condition(&b))) {
            struct value fixed = {.type = type, .form = FORM_FIXED, .bits = a.bits};
            fixed.is_one_way = b.form == FORM_CONSTANT && a.bits == b.bits;
            if (type->kind == TYPE_UINT)
                value_doubt(&fixed, DOUBT_SIGN, TRAP_UNSIGNED_CONDITION);
            return fixed;
        }
    }
    struct value first = a, second = b;
    value_convert(parser, &first, type);
    value_convert(parser, &second, type);
    struct value result = truth == TRUTH_UNKNOWN ? value_computed(type) : truth ? first : second;
    branch_pass_doubt(parser, &a, &b, &result);
    branch_pass_doubt(parser, &b, &a, &result);
    return result;
}

struct value parse_conditional(struct parser *parser)
{
    struct value condition = parse_binary(parser, 1);
    if (!parser_accept(parser, '?'))
        return condition;
    parser_descend(parser);
    value_load(parser, &condition);
    const int truth = value_truth(&condition);
    condition_test(parser, &condition, false);
    struct value first = condition;
    if (parser->at->kind == ':')
        parser_refuse(parser, parser->at, "the tcc tier does not take ?: without its middle");
    else
        first = parse_branch(parser, parse_expression, truth == 0);
    parser_expect(parser, ':');
    const struct value second = parse_branch(parser, parse_conditional, truth == 1);
    parser_ascend(parser);
    return branches_join(parser, truth, first, second);
}
