/* There is no tree: a statement is run while it is invented. No choice depends on a value, so a
 * loop invents its body again from the same seed, and a branch that is not taken stores nothing. */
#include "tests/lang/invent.h"

#include "base/common.h"
#include "tests/support/test.h"

#include <math.h>

enum { LOW = KINDS, HIGH, REAL, FIRST, SECOND };
const char *const slot_names[SLOTS] = {"b",      "i8",     "u8",     "i16",   "u16", "i32",
                                       "u32",    "i64",    "u64",    "f32",   "f64", "s.low",
                                       "s.high", "s.real", "s.v[0]", "s.v[1]"};

const char invent_prelude[] =
    "struct s { int low : 5; unsigned high : 11; float real; int16_t v[2]; };\n"
    "static int32_t take(int32_t *counter) { return (*counter)++; }\n"
    "static double less(double a, double b) { return a - b; }\n"
    "static struct s turn(struct s s, float real) { return (struct s){s.low, s.high, real, "
    "{s.v[1], s.v[0]}}; }\n";

struct run {
    uint64_t state;
    struct number *slots;
    struct text *out;
    bool is_live;  /* it is in no branch that is not taken */
    bool has_left; /* by `break` or `continue` */
    bool breaks;
    int loops;
};

enum kind slot_kind(int slot)
{
    return slot < KINDS ? (enum kind)slot : slot == REAL ? F32 : slot >= FIRST ? I16 : I32;
}

static struct number fit(struct number value, int slot)
{
    value = oracle_convert(value, slot == HIGH ? U32 : slot_kind(slot));
    if (slot == LOW)
        return oracle_whole(I32, ((value.whole & 31) ^ 16) - 16);
    return slot == HIGH ? oracle_whole(I32, value.whole & 2047) : value;
}

struct number invent_value(uint64_t *state, int slot)
{
    static const double reals[] = {0,      0,      1,     0.5,    2,    0.1,   255.5,    0x1p31,
                                   0x1p63, 0x1p64, 1e-40, 1e-310, 3e38, 1e308, INFINITY, NAN};
    const uint64_t choice = test_random(state), bits = test_random(state);
    if (slot_kind(slot) >= F32) {
        const double size =
            choice % 3 ? reals[bits % COUNT_OF(reals)] : ldexp((double)bits, (int)(bits % 80) - 80);
        return oracle_real(slot_kind(slot), choice >> 63 ? -size : size);
    }
    const uint64_t wholes[] = {
        0, bits % 7 - 3, bits % 70,
        (UINT64_C(1) << (8 << bits % 4) / 2 << ((8 << bits % 4) / 2 - 1)) - (bits >> 63), bits};
    return fit(oracle_whole(U64, wholes[choice % COUNT_OF(wholes)]), slot);
}

static int pick(struct run *run, size_t count)
{
    return (int)(test_random(&run->state) % count);
}

#define SAY(run, ...) ((run)->out ? text_format((run)->out, __VA_ARGS__) : (void)0)

static struct number store(struct run *run, int slot, struct number value)
{
    value = fit(value, slot);
    if (run->is_live && !run->has_left)
        run->slots[slot] = value;
    return value;
}

static int pick_slot(struct run *run, bool is_whole)
{
    for (;;) {
        const int slot = pick(run, SLOTS);
        if (!is_whole || slot_kind(slot) < F32)
            return slot;
    }
}

static const char *pick_operator(struct run *run, bool is_whole, bool may_compare)
{
    static const char *const operators[] = {"%", "&", "|", "^", "<<", ">>", "+",
                                            "-", "*", "/", "<", ">=", "==", "!="};
    const size_t first = is_whole ? 0 : 6, end = may_compare ? COUNT_OF(operators) : 10;
    return operators[first + (size_t)pick(run, end - first)];
}

static struct number expression(struct run *run, bool is_whole, int depth);

static struct number leaf(struct run *run, bool is_whole)
{
    const int slot = pick_slot(run, is_whole);
    if (pick(run, 4) > 0) {
        SAY(run, "%s", slot_names[slot]);
        return run->slots[slot];
    }
    const struct number value = invent_value(&run->state, slot);
    SAY(run, "(%s)", kind_names[value.kind]);
    if (value.kind < F32)
        SAY(run, "%#jx", value.whole);
    else if (isfinite(value.real))
        SAY(run, "%a", value.real);
    else
        SAY(run, "%s", isnan(value.real) ? "NAN" : value.real > 0 ? "INFINITY" : "-INFINITY");
    return value;
}

static struct number only_if(struct run *run, bool is_taken, bool is_whole, int depth)
{
    const bool was_live = run->is_live;
    run->is_live &= is_taken;
    const struct number value = expression(run, is_whole, depth);
    run->is_live = was_live;
    return value;
}

static struct number condition(struct run *run, bool is_whole, int depth)
{
    const int form = pick(run, 4);
    const bool test = oracle_is_true(expression(run, false, depth));
    if (form < 2) {
        SAY(run, " %s ", form ? "&&" : "||");
        const bool other = oracle_is_true(only_if(run, test == form, false, depth));
        return oracle_whole(I32, test == form ? other : test);
    }
    SAY(run, " ? ");
    const struct number a = only_if(run, test, is_whole, depth);
    SAY(run, " : ");
    const struct number b = only_if(run, !test, is_whole, depth);
    return oracle_convert(test ? a : b, oracle_common(a.kind, b.kind));
}

static struct number assignment(struct run *run, bool is_whole, int depth)
{
    const int form = pick(run, 5), slot = pick_slot(run, is_whole);
    const bool has_bits = slot_kind(slot) < F32 && pick(run, 2);
    const char *op = form == 0  ? (pick(run, 2) ? "+" : "-")
                     : form < 3 ? pick_operator(run, has_bits, false)
                                : "";
    const struct number old = run->slots[slot];
    SAY(run, "%s %s%s ", slot_names[slot], op, form == 0 ? op : "=");
    const struct number value = form == 0 ? oracle_whole(I32, 1) : expression(run, has_bits, depth);
    const struct number stored = store(run, slot, *op ? oracle_binary(op, old, value) : value);
    return form == 0 ? old : stored;
}

static struct number call(struct run *run, bool is_whole, int depth)
{
    static const char *const names[] = {"fabs", "floor", "sqrt", "less", "fmin", "fma"};
    if (is_whole) {
        const struct number old = run->slots[I32];
        SAY(run, "take(&i32)");
        store(run, I32, oracle_whole(I32, old.whole + 1));
        return old;
    }
    const int which = pick(run, COUNT_OF(names)), count = which < 3 ? 1 : which < 5 ? 2 : 3;
    const enum kind kind = which != 3 && pick(run, 2) ? F32 : F64;
    double x[3] = {0};
    SAY(run, "%s%s(", names[which], kind == F32 ? "f" : "");
    for (int i = 0; i < count; i++) {
        x[i] = oracle_convert(expression(run, false, depth), kind).real;
        SAY(run, "%s", i + 1 < count ? ", " : ")");
    }
    const double results[] = {fabs(x[0]),
                              floor(x[0]),
                              sqrt(x[0]),
                              x[0] - x[1],
                              x[0] < x[1] || isnan(x[1]) ? x[0] : x[1],
                              kind == F32 ? fmaf((float)x[0], (float)x[1], (float)x[2])
                                          : fma(x[0], x[1], x[2])};
    return oracle_real(kind, results[which]);
}

static struct number operation(struct run *run, bool is_whole, int depth)
{
    const int form = pick(run, 12);
    if (form < 5) {
        const bool has_bits = is_whole || form == 0;
        const char *op = pick_operator(run, has_bits, true);
        const struct number a = expression(run, has_bits, depth);
        SAY(run, " %s ", op);
        return oracle_binary(op, a, expression(run, has_bits, depth));
    }
    if (form == 5) {
        const char op = "--~!"[pick(run, 4)];
        SAY(run, "%c", op);
        return oracle_unary(op, expression(run, op == '~' || (op == '-' && is_whole), depth));
    }
    if (form < 8) {
        const enum kind kind = slot_kind(pick_slot(run, is_whole));
        SAY(run, "(%s)", kind_names[kind]);
        return oracle_convert(expression(run, false, depth), kind);
    }
    return (form == 8 ? condition : form == 9 ? assignment : call)(run, is_whole, depth);
}

static struct number expression(struct run *run, bool is_whole, int depth)
{
    SAY(run, "(");
    const struct number value =
        depth == 0 || pick(run, 6) == 0 ? leaf(run, is_whole) : operation(run, is_whole, depth - 1);
    SAY(run, ")");
    return value;
}

static void statement(struct run *run, int depth);

static void branch(struct run *run, int depth)
{
    const bool was_live = run->is_live, switches = run->loops == 0 && pick(run, 3) == 0;
    SAY(run, "%s (", switches ? "switch" : "if");
    const struct number value = expression(run, switches, 2);
    const bool is_taken = switches ? value.whole <= 2 : oracle_is_true(value);
    SAY(run, ") { %s", switches ? "case 0: case 1 ... 2: " : "");
    run->is_live = was_live && is_taken;
    statement(run, depth);
    SAY(run, "%s", switches ? " default: " : " } else { ");
    run->is_live = was_live && (switches || !is_taken);
    statement(run, depth);
    run->is_live = was_live;
    SAY(run, " }");
}

static void loop(struct run *run, int depth)
{
    const int rounds = 1 + pick(run, 3);
    struct run inner = *run;
    SAY(run, "for (int n = 0; n < %d; n++) { ", rounds);
    for (int i = 0; i < rounds; i++) {
        inner = (struct run){run->state,
                             run->slots,
                             i == 0 ? run->out : NULL,
                             run->is_live && !run->has_left,
                             inner.breaks && i > 0,
                             inner.breaks && i > 0,
                             run->loops + 1};
        statement(&inner, depth);
        statement(&inner, 0);
    }
    run->state = inner.state;
    SAY(run, " }");
}

static void leave_round(struct run *run)
{
    const bool breaks = pick(run, 2);
    SAY(run, "if (");
    if (oracle_is_true(expression(run, false, 1)) && run->is_live && !run->has_left) {
        run->has_left = true;
        run->breaks = breaks;
    }
    SAY(run, ") %s;", breaks ? "break" : "continue");
}

static void turn(struct run *run)
{
    struct number before[SLOTS];
    memcpy(before, run->slots, sizeof before);
    SAY(run, "s = turn(s, ");
    before[REAL] = expression(run, false, 2);
    SAY(run, ");");
    for (int slot = LOW; slot < SLOTS; slot++)
        store(run, slot, before[slot < FIRST ? slot : FIRST + SECOND - slot]);
}

static void statement(struct run *run, int depth)
{
    const int form = pick(run, 10);
    if (form < 3 && depth > 0) {
        (form < 2 ? branch : loop)(run, depth - 1);
    } else if (form < 3 && run->loops > 0) {
        leave_round(run);
    } else if (form == 3) {
        turn(run);
    } else {
        assignment(run, false, 3);
        SAY(run, "; ");
    }
}

void invent_statements(uint64_t seed, struct number slots[SLOTS], struct text *out)
{
    struct run run = {.state = seed, .slots = slots, .out = out, .is_live = true};
    for (int i = 0; i < 3; i++)
        statement(&run, 2);
}
