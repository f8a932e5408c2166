#include "tests/threads/invent.h"

#include "base/common.h"
#include "tests/support/test.h"

/* Among which threads a condition is the same. */
enum reach { BLOCK, WARP, THREAD };

struct inventor {
    uint64_t state;
    struct text *out;
    int budget; /* of statements */
    int names;
    enum reach reach;                  /* of the conditions round this point */
    enum reach loop_reach, goto_reach; /* up to which a jump may part threads */
    int label;                         /* that a goto may lead to, or 0 */
    bool is_in_loop, is_in_share, has_item;
    bool is_calm; /* it meets no other thread */
    bool is_for_gpu;
};

/* clang-format off */
const char invented_prelude[] =
    "typedef uint32_t u32; typedef uint64_t u64;\n"
    "typedef struct { u32 x; float y; uint8_t z; } triple;\n"
    "#define T kiln_thread_id()\n"
    "#define ALL ((int)kiln_block_count() * kiln_thread_count())\n"
    "#define BYTES ((const uint8_t *)in)\n"
    "#define ROW(type) ((type *)(own + 24 * ALL) + g * (160 / (int)sizeof(type)))\n"
    "static int clamp(int x, int low, int high) { return x < low ? low : x > high ? high : x; }\n"
    "static u32 bits(float f) { u32 u; memcpy(&u, &f, 4); return f != f ? 1 : u; }\n"
    "static u32 early(u32 x, u32 y) { if (x & 1) return y; for (int i = 0; i < 4; i++) { if (y >> i & 1) return x + i; x *= 3; } return 7; }\n"
    "static void turn(triple *t, u32 by) { t->x += by; if (by & 2) t->y *= 0.5f; t->z ^= t->x; }\n"
    "__attribute__((noinline)) static u32 apart(u32 *p, u32 x) { *p ^= x; return *p >> 3; }\n"
    "static u32 deep(kiln_context kiln, u32 n) { return n == 0 ? T : deep(kiln, n - 1) + n; }\n"
    "static u32 pass(kiln_context kiln, u32 *s, u32 x) { kiln_barrier(); s[T] = x; kiln_barrier(); return s[(T + 1) % kiln_thread_count()]; }\n";

/* In a pattern, a letter after $ stands for something that is invented in its turn: see expand().
 * One that starts with $Y is for CPUs only. */
static const char *const word_leaves[] = {"a", "b", "c", "a", "b", "u", "$N", "(u32)T", "(u32)g", "st.x", "(u32)st.z", "(u32)m", "$I"};
static const char *const words[] = {
    "($U + $U)", "($U - $U)", "($U * $U)", "($U ^ $U)", "($U & $U)", "($U >> $k)", "($U << ($U & 31))", "($U / ($U | 1))",
    "($U % 10)", "(u32)((int)$U / 7)", "(u32)((int)$U % (int)($U % 50 + 1))", "($C ? $U : $U)", "(u32)($C)", "(u32)(int8_t)$U",
    "(u32)($W >> 29)", "(u32)(__builtin_popcountll($W) + __builtin_ctz($U | 1 << 30) * __builtin_clzll($W | 1))",
    "(u32)(int)fminf(fabsf($F), 1e6f)", "bits($F)", "early($U, $U)", "loc[$U % 4]", "loc[$k % 4]",
    "in[$U % 256]", "in[$V % 256]", "in[(T + $k) % 256]", "in[g & 255]", "in[g / 64 % 256]", "in[clamp(T - $k, 0, 255)]",
    "(T < 256 - 8 ? in[T + $k] : $U)", "(T < 256 ? in[255 - T] : $U)", "(T * 3 + 1 < 256 ? in[T * 3 + 1] : 1)",
    "((u32)T - 3 < 256 ? in[(u32)T - 3] : 2)", "(g + 700 < 1024 ? BYTES[g + 700] : 3u)", "(u32)BYTES[$U % 1024]",
    "(T < 341 ? BYTES[3L * T + 3] : 4u)", "(u32)((const int16_t *)in)[(g + $k) % 512]", "(u32)((const int8_t *)in)[1023 - T]",
    "(u32)(((const u64 *)in)[$U % 128] >> 9)", "(T < 64 ? (u32)(((const u64 *)in)[2 * T + 1] >> 3) : 5)",
    "s[$U % kiln_thread_count()]", "s[T]", "s[T / 16 * 16]", "own[$k * ALL + g]", "(u32)(g % (n / 6))", "(u32)((g - 40) / (int)($V % 90 + 1))",
    "(u32)((int)$V / (int)($V | 1) + $V % (u | 1))", "(u32)((T + 0L + $k) % (n + v % 3))", "(u32)((g + v % 999) / (u % 200 + 1))", "(u32)(uint8_t)fminf(fabsf($F), 255)", "(u32)((u64)$U * $N >> 32)"};
static const char *const real_leaves[] = {"f", "f", "st.y", "1.5f", "-0.0f", "(float)T", "(float)d"};
static const char *const reals[] = {
    "($F + $F)", "($F * $F)", "($F - $F)", "($F / $F)", "(- $F)", "sqrtf($F)", "fmaf($F, $F, $F)", "fmaxf($F, $F)", "floorf($F)",
    "roundf($F)", "($C ? $F : $F)", "(float)($U % 1000)", "(float)(int)$U", "(float)$W", "(float)($D)", "fmodf($F, 3)"};
static const char *const wide_leaves[] = {"w", "w", "(u64)a", "(u64)(int)b", "(u64)g", "0x9e3779b97f4a7c15u"};
static const char *const wides[] = {"($W * $W)", "($W + $U)", "($W ^ $W >> 17)", "($C ? $W : $W)", "($W / ($U | 1))", "($W % 1000)"};
static const char *const doubles[] = {"d", "(d * $F)", "(d + $U)", "($C ? d : $F)", "fmin(d, $F)", "(double)(int64_t)$W", "(double)$W", "ceil(d / 3)"};
static const char *const uniforms[] = {"u", "v", "$N", "(u32)n", "(u32)kiln_block_id()", "(u + v)", "(v * 5 >> 2)", "in[u % 256]"};
static const char *const conditions[][8] = {
    [BLOCK] = {"$V & 1", "$V % 3 < 2", "$V > $V", "$V & 2", "$V % 5 != 1", "$V & 4", "n > 100", "(u + T / 4096) & 1"},
    [WARP] = {"kiln_warp_id() == 0", "(kiln_warp_id() + $V) & 1", "T < 64", "in[kiln_warp_id()] & 1"},
    [THREAD] = {"$U & 1", "$U < $U", "$F < $F", "$W > $W", "T < (int)($V % 99)", "T == 0", "($U & 3 && in[$U % 256] & 1)", "(!($U & 4) || d > 1)"}};
static const char *const simple_statements[] = {
    "a = $U;", "b += $U;", "if (b < a) a = b;", "if ($C) c = a;", "{ u64 o = $W; if (o > w) w = o; }",
    "{ int64_t p = w, q = $W; if (q < p) p = q; w = p; }", "{ float o = $F; if (f < o) f = o; }", "c ^= $U;", "a -= $U;", "w = $W;", "f = $F;", "d = $D;", "m = $C;", "loc[$U % 4] = $U;", "loc[$k % 4] += $U;",
    "turn(&st, $U);", "st = (triple){$U, $F, c};", "own[$k * ALL + g] = $U;", "own[$k * ALL + g] += $U;",
    "((uint8_t *)(own + 8 * ALL))[g] = $U;", "((uint16_t *)(own + 9 * ALL))[ALL - 1 - g] = $U;", "((triple *)(own + 12 * ALL))[g].y = 2;",
    "{ u32 p = $U, q = $U; own[15 * ALL + 3 * g + 1] = p; own[15 * ALL + 3 * g] = q; own[15 * ALL + 3 * g + 2] = p - q; }",
    "own[18 * ALL + (g * 7L + 3) % ALL * (ALL % 7 != 0) + g * (ALL % 7 == 0)] = $U;", "((u64 *)(own + 10 * ALL))[g] = $W;",
    "kiln_atomic_add(&own[19 * ALL + $U % 2 % ALL], $U);", "kiln_atomic_add(&own[19 * ALL], $U);"};
static const char *const loop_statements[] = {
    "for (int j = 0; j < (int)($V % 41); j++) ROW(u32)[j] = a = a * 3 + in[j];",
    "for (int j = 0; j <= n % 39; j++) ROW(u32)[j + 1] += ROW(u32)[j] ^ $U;",
    "for (long j = $k; j < 20; j++) { u32 *p = ROW(u32); p[j + u % 21] = p[j] + $U; }",
    "for (int j = 0; j < 160; j++) { c = c * 3 + ROW(int8_t)[j]; if (c % 5 == 0) continue; b += ROW(uint8_t)[j]; }",
    "for (size_t j = 0; j < v % 81; j++) { if ($C) ROW(int16_t)[j] = $U; b += ROW(int16_t)[j]; ROW(int16_t)[j] -= b; }",
    "for (int j = 0; j < 20; j++) { const int at = a % 1 + g % 237 + j; ROW(u64)[j] = w += ROW(u64)[j] + in[at]; }",
    "for (int j = 0; j < 33; j++) { ROW(uint8_t)[j + u % 99] = b + j; b += ROW(u32)[v % 40] + $U; }",
    "{ int j; for (j = $k; j < 19; j++) if (in[j + T % 200] % 9 == $U % 9) break; c += j; }",
    "for (int j = g; j < n * (int)($V % 9); j += ALL) { a = a * 3 + in[j % 256] + $U; if ($C) continue; b += j; }",
    "{ u32 j = g; for (; j < $V % 5000; j += ALL) { own[$k * ALL + g] += j ^ $U; if ($C) break; } c += j; }",
    "for (int j = 0; j < (int)($V % 30); j++) own[$k * ALL + g] += in[j] * $U;",
    "for (int j = 0; j < (int)($U % 9); j++) { if ($C) ROW(u32)[3] += ROW(u32)[j]; a += own[g]; }",
    "{ long j = T; while (j < T + 9 && $C) { a += in[j % 256] * j; j += 2; } b ^= j; }",
    "for (int j = g - 2; j <= g + (long)(u % 4); j++) { b += j * in[j & 255]; if ($C) break; }"};
static const char *const rare_statements[] = {"b = apart(&c, $U);", "a += apart(&loc[1], b);", "c += deep(kiln, $U % 3);",
    "$Y{ u32 many[a % 3 + 1]; many[a % 3] = $U; b ^= many[a % 3]; }"};
static const char *const warp_statements[] = {
    "a = kiln_warp_sum($U);", "f = kiln_warp_sum($F);", "b ^= kiln_warp_scan($U);", "f = kiln_warp_scan($F);", "d = kiln_warp_max($D);",
    "w = kiln_warp_min($W);", "c = kiln_warp_shuffle($U, $U);", "a += kiln_warp_shuffle_down(a, $k);", "d = kiln_warp_shuffle_up($D, $k);",
    "f = kiln_warp_shuffle_xor($F, $k * 4);", "b += kiln_warp_ballot($C);", "c += kiln_warp_any($C);", "a ^= kiln_warp_all($C);"};
static const char *const block_statements[] = {
    "u = $V * 3 + 1;", "v += $V;", "kiln_barrier(); { u32 p = $V, q = a; p += p + 1; c += p * q; }",
    "{ u32 p = $V; a += $U; v = p; p ^= p >> 3; b += p * a; }", "a = pass(kiln, s, $U);", "b += pass(kiln, s, b);", "u = kiln_block_sum($U);", "f = kiln_block_sum($F);",
    "d = kiln_block_min($D);", "v = kiln_block_max($U);", "c += kiln_block_scan($U);", "f = kiln_block_scan($F);", "w = kiln_block_sum($W);",
    "{ int half = kiln_thread_count() >> ($k % 3 + 1); kiln_barrier(); if (T < half) s[T] += s[T + half] * 3; kiln_barrier(); }",
    "$Y{ u32 kept[u % 3 + 1], spot = u % 3; kept[spot] = $U; kiln_barrier(); c -= kept[spot]; }"};
static const char *const shares[] = {
    "KILN_FOR(i, n) {", "KILN_FOR_2D(y, 6, x, n / 6) { const int64_t i = y * (n / 6) + x;", "KILN_FOR_3D(z, 2, y, 3, x, n / 6) { const int i = (z * 3 + y) * (n / 6) + x;",
    "KILN_FOR_THREADS(i, $V % 300) {", "KILN_FOR_THREADS(i, 64) {", "KILN_FOR_THREADS_2D(y, 3, x, 32) { const int i = y + x;",
    "KILN_FOR_THREADS_2D(y, 5, x, $V % 40) { const int i = y * 64 + x;"};
/* clang-format on */

static int roll(struct inventor *v, int sides)
{
    return (int)(test_random(&v->state) % (uint64_t)sides);
}

#define ONE_OF(v, list) ((list)[roll(v, (int)COUNT_OF(list))])

static const char *pattern_for(struct inventor *v, char letter, int depth)
{
    const bool is_leaf = depth <= 0 || roll(v, 4) == 0;
    /* clang-format off */
    switch (letter) {
    case 'U': return is_leaf ? ONE_OF(v, word_leaves) : ONE_OF(v, words);
    case 'F': return is_leaf ? ONE_OF(v, real_leaves) : ONE_OF(v, reals);
    case 'W': return is_leaf ? ONE_OF(v, wide_leaves) : ONE_OF(v, wides);
    case 'D': return ONE_OF(v, doubles);
    case 'V': return ONE_OF(v, uniforms);
    case 'C': return test_format("(%s)", ONE_OF(v, conditions[THREAD]));
    case 'I': return v->has_item ? "(u32)i" : "(u32)kiln_lane_id()";
    case 'N': return test_format("%uu", (unsigned)test_random(&v->state) >> roll(v, 32));
    default: return test_format("%d", roll(v, 8));
    }
    /* clang-format on */
}

static void expand(struct inventor *v, const char *pattern, int depth)
{
    if (starts_with(pattern, "$Y"))
        pattern = v->is_for_gpu ? ";" : pattern + 2;
    for (; *pattern; pattern++) {
        if (*pattern == '$')
            expand(v, pattern_for(v, *++pattern, depth), depth - 1);
        else
            text_append(v->out, pattern, 1);
    }
}

static enum reach choose_reach(struct inventor *v)
{
    const enum reach reach = v->is_calm ? (roll(v, 3) ? THREAD : BLOCK) : (enum reach)roll(v, 3);
    return MAX(reach, v->reach);
}

static void add_condition(struct inventor *v, enum reach reach)
{
    reach = (enum reach)(roll(v, 4) ? (int)reach : roll(v, (int)reach + 1));
    expand(v, conditions[reach][roll(v, reach == WARP ? 4 : 8)], 1);
}

static void add_statement(struct inventor *v);

/* With the surroundings of `inner`. */
static void add_body(struct inventor *v, struct inventor inner)
{
    inner.state = test_random(&v->state);
    inner.budget = v->budget;
    inner.names = v->names;
    for (int count = 1 + roll(v, 3); count > 0; count--)
        add_statement(&inner);
    v->budget = inner.budget;
    v->names = inner.names;
}

static void add_branch(struct inventor *v)
{
    struct inventor inner = *v;
    inner.reach = choose_reach(v);
    if (roll(v, 5) == 0) {
        expand(
            v,
            inner.reach == THREAD ? "switch ($U % 5) { case 0: " : "switch ($V % 5) { case 0: ", 1);
        inner.is_in_loop = false;
        add_body(v, inner);
        text_add(v->out, roll(v, 2) ? "break; default: " : "default: ");
        add_body(v, inner);
        text_add(v->out, "break; case 2: case 3: ");
    } else {
        text_add(v->out, "if (");
        add_condition(v, inner.reach);
        text_add(v->out, ") { ");
        if (roll(v, 2)) {
            add_body(v, inner);
            text_add(v->out, "} else { ");
        }
    }
    add_body(v, inner);
    text_add(v->out, "} ");
}

static void add_loop(struct inventor *v)
{
    static const char *const bounds[] = {
        [BLOCK] = "$V % 4", [WARP] = "(kiln_warp_id() + $V) % 3", [THREAD] = "$U % 5"};
    struct inventor inner = *v;
    const int k = ++v->names, form = roll(v, 40);
    inner.reach = inner.loop_reach = choose_reach(v);
    inner.is_in_loop = form > 0;
    text_format(v->out, "{ int k%d = 0, n%d = ", k, k);
    expand(v, roll(v, 3) ? bounds[inner.reach] : "3", 1);
    if (form == 0)
        text_format(v->out, "; again%d: { ", k);
    else if (form < 8)
        text_add(v->out, "; do { ");
    else if (form < 16 && inner.reach == THREAD)
        text_format(v->out,
                    "; for (int j = T; j < 256 + n%d; j += 100, k%d++) { b += in[j %% 256]; ", k,
                    k);
    else
        text_format(v->out, "; for (; k%d < n%d; k%d++) { a += in[k%d]; ", k, k, k, k);
    add_body(v, inner);
    if (form < 8)
        text_format(v->out, form ? "} while (++k%d < n%d);" : "} if (++k%d < n%d) goto", k, k);
    text_add(v->out, form == 0 ? test_format(" again%d;", k) : form < 8 ? "" : "}");
    text_add(v->out, roll(v, 2) ? test_format(" c += k%d; } ", k) : " } ");
}

static void add_share(struct inventor *v)
{
    struct inventor inner = *v;
    const int form = roll(v, COUNT_OF(shares));
    inner.reach = THREAD;
    inner.is_in_loop = false;
    inner.label = 0;
    inner.is_in_share = inner.has_item = true;
    expand(v, shares[form], 0);
    if (form < 3 && roll(v, 2)) { /* with nothing of the thread's */
        text_add(v->out,
                 " u32 p = items[i]; if (i % 64 == 9) continue; for (u32 j = p % 3; j > 0; j--) p "
                 "+= in[(i + j) % 256];"
                 " items[i] = p * 3 + (i > 0 && i / (n / 6) != 2 ? BYTES[(int)i % 1024] : u); } ");
        return;
    }
    add_body(v, inner);
    expand(&inner, form < 3 ? "items[i] += $U; } " : "c += $U; } ", 1);
}

static void add_jump(struct inventor *v)
{
    const int kind = roll(v, 3);
    const bool repeats = kind == 0 && v->is_in_loop, leaps = kind == 1 && v->label;
    if ((!repeats && !leaps && v->is_in_share) || (repeats && v->reach > v->loop_reach) ||
        (leaps && v->reach > v->goto_reach)) {
        text_add(v->out, "; ");
        return;
    }
    text_add(v->out, repeats || leaps ? "if (" : "if ((in[g % 256] & 8) && (");
    add_condition(v, repeats ? v->loop_reach : leaps ? v->goto_reach : THREAD);
    text_add(v->out, repeats ? (roll(v, 2) ? ") break; " : ") continue; ")
                     : leaps ? test_format(") goto past%d; ", v->label)
                             : ")) return; ");
}

static void add_labelled(struct inventor *v)
{
    struct inventor inner = *v;
    inner.label = ++v->names;
    inner.reach = inner.goto_reach = choose_reach(v);
    text_add(v->out, "{ ");
    add_body(v, inner);
    add_jump(&inner);
    add_body(v, inner);
    text_format(v->out, "past%d:; } ", inner.label);
}

static void add_statement(struct inventor *v)
{
    const int kind = v->budget-- > 0 ? roll(v, 100) : 99;
    if (kind < 15)
        add_branch(v);
    else if (kind < 27)
        add_loop(v);
    else if (kind < 31)
        add_labelled(v);
    else if (kind < 43 && (v->is_in_loop || v->label || kind < 34))
        add_jump(v);
    else if (kind < 49 && !v->is_in_share && roll(v, v->reach == BLOCK ? 1 : 4) == 0)
        add_share(v);
    else if (kind >= 49 && kind < 62 && v->reach == BLOCK && !v->is_calm)
        expand(v, ONE_OF(v, block_statements), 2);
    else if (kind >= 62 && kind < 70 && v->reach <= WARP && !v->is_calm)
        expand(v, ONE_OF(v, warp_statements), 1);
    else if (kind > 70 && kind < 80)
        expand(v, ONE_OF(v, loop_statements), 1);
    else
        expand(v, kind == 70 ? ONE_OF(v, rare_statements) : ONE_OF(v, simple_statements), 2);
}

void invent_kernel(uint64_t seed, const char *name, bool is_for_gpu, struct text *out)
{
    struct inventor v = {.state = seed, .out = out, .is_for_gpu = is_for_gpu};
    v.budget = 4 + roll(&v, 12);
    v.is_calm = roll(&v, 4) == 0;
    text_format(out,
                "KILN_KERNEL(%s, KILN_IN(u32, in), KILN_INOUT(u32, own), KILN_INOUT(u32, items), "
                "KILN_VAL(int, n)) { "
                "KILN_SHARED u32 s[1024]; const int g = kiln_block_id() * kiln_thread_count() + T; "
                "u32 a = in[g %% 256], b = a >> 7, c = T, u = n, v = 5, loc[4] = {a, 2}; u64 w = a "
                "* 99991ul; float f = b %% 100; "
                "double d = c; bool m = a & 1; triple st = {b, 2}; s[T] = a; kiln_barrier(); ",
                name);
    while (v.budget > 0)
        add_statement(&v);
    text_add(out, "own[20 * ALL + g] = a + 3 * b + 5 * c + 7 * u + 11 * v + m; own[21 * ALL + g] = "
                  "bits(f) + 3 * bits(d) + w + (w >> 32); "
                  "own[22 * ALL + g] = st.x + st.z + bits(st.y); own[23 * ALL + g] = loc[0] + 3 * "
                  "loc[1] + 5 * loc[2] + 7 * loc[3]; }\n");
}
