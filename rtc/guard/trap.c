/* Each probe returns 1 if libtcc gets it right, and does no harm if it does not. */
#include "rtc/guard/parser.h"

#define PROBE(declarations, body) declarations "\nint probe(void) { " body " }\n"

/* Leaves known bytes where the next function's locals will lie. */
#define SOIL "static void soil(void) { char b[256]; for (int i = 0; i < 256; i++) b[i] = -1; }"

static const struct {
    const char *message, *probe;
} traps[TRAP_COUNT] = {
    [TRAP_STRUCT_RETURN] =
        {NULL, /* the call words it, with the size */
         PROBE("struct a { int v[3]; }; static struct a a(void) { struct a r = {{1}}; return r; }"
               "struct b { char v[3]; }; static struct b b(void) { struct b r = {{1}}; return r; }"
               "static int p(void) { int kept = 123456789; a(); return kept == 123456789; }"
               "static int q(void) { char kept[5] = {99}; b(); return kept[0] == 99; }",
               "return p() && q();")},
    [TRAP_ONE_WAY_CONDITION] =
        {"libtcc miscompiles a test of a ?: whose results are both 0 or both 1",
         PROBE("static int n; static void f(int z) { n = (z ? 0 : 0) ? 8 : 9; }"
               "static void g(int z) { n += ((z ? 1 : 1) || z) + z; }",
               "f(1); if (n != 9) return 0; g(5); return n == 15;")},
    [TRAP_SKIPPED_CONDITION] =
        {"libtcc drops the code after a partly constant condition in an operand that is never "
         "evaluated; take the constant out with #if, or make it a parameter",
         PROBE("static int n; static void f(int x) { n = (x || 1) || ((x && 1) || 1); }"
               "static void g(int x) { n += sizeof((x && 1) || x); }",
               "f(1); g(1); return n == 5;")},
    [TRAP_PENDING_COMPARISON] =
        {"libtcc loses a comparison that stands before a statement expression; store it first",
         PROBE(SOIL "static int f(int a) { return (a < 1) + ({ if (a) soil(); 2; }); }",
               "soil(); return f(0) == 3;")},
    [TRAP_UNSIGNED_CONDITION] =
        {"libtcc forgets whether the result of a condition is unsigned; store it in a variable "
         "first",
         PROBE("", "int t = 1; return (unsigned)(t && 1) - 2 > 0 && (t ? 0U : 1U) - 1 > 0 &&"
                   "(t ? (unsigned)(t < 2) : 5) - 2 > 0 && !(unsigned)(t < 2) - 1 < 0 &&"
                   "0 > -1 * (t && (unsigned)(t < 2));")},
    [TRAP_BIT_FIELD_STEP] = {"libtcc does not promote an unsigned bit-field to int after ++ or --",
                             PROBE("",
                                   "struct { unsigned b : 3; } s; s.b = 1; return s.b++ - 2 < 0;")},
    [TRAP_NARROW_RESULT] =
        {"libtcc gives the wrong type to __builtin_expect, and to sizeof a variable-length array; "
         "cast the result",
         PROBE("", "int n = 1; char a[n]; return sizeof(sizeof a) == 8 &&"
                   "sizeof __builtin_expect(n, 0) == 8;")},
    [TRAP_EXPRESSION_TYPE] =
        {"libtcc gives sizeof, typeof or _Generic the wrong type for this expression; cast it",
         PROBE("", "int n = 1; char a[3], v[n]; struct { unsigned b : 3; } s;"
                   "return sizeof(0, a) == 8 && sizeof(v + 1) == 8 && sizeof !(_Bool)n == 4 &&"
                   "_Generic(s.b, unsigned: 0, default: 1);")},
    [TRAP_CHAR_TO_USHORT] =
        {"libtcc miscompiles a cast from signed char to unsigned short; cast to int first",
         PROBE("", "signed char c = -1; return (unsigned short)c == 65535;")},
    [TRAP_SWITCH_ASSIGNMENT] =
        {"libtcc miscompiles a switch on an assignment to a char or a short; assign it first",
         PROBE("", "unsigned char c = 255; switch (++c) { case 0: return 1; } return 0;")},
    [TRAP_CASE_RANGE] =
        {"libtcc miscompiles a case outside the range of the switch's type; cast it to that type",
         PROBE("static int f(unsigned u) { switch (u) { case -1: return 1; case 1: case 2: case 3:"
               "case 4: case 5: case 6: case 7: case 8: case 9: return 2; } return 0; }",
               "return f(-1) == 1;")},
    [TRAP_VLA_POINTER] =
        {"libtcc miscompiles a pointer to a variable-length array; index a flat array instead",
         PROBE("", "int n = 5; float v[n], (*a)[n] = &v;"
                   "return (char *)(a + 1) - (char *)a == 20 && (void *)a == (void *)v;")},
    /* Its failure is a wild stack pointer, which no probe would survive. */
    [TRAP_VLA_STACK] = {"libtcc corrupts the stack at a variable-length array, label or goto that "
                        "follows the block of the function's first such array; declare that one "
                        "in an outer block",
                        NULL},
    [TRAP_VLA_RETURN] =
        {"libtcc frees a variable-length array before it copies the struct that is returned",
         PROBE("struct s { long v[4]; }; static struct s f(int n) { struct s a[n];"
               "for (int i = 0; i < 4; i++) a[n - 1].v[i] = 7; return a[n - 1]; }",
               "return f(1).v[3] == 7;")},
    [TRAP_BIT_FIELD_INITIALIZER] =
        {"libtcc does not clear the members that a local's initialiser leaves out beside a "
         "bit-field; give them all, or use {} and assign",
         PROBE(SOIL "static int f(void) { struct { unsigned a : 3, b : 3; char c; } s = {.b = 1};"
                    "return !s.a && !s.c; }",
               "soil(); return f();")},
    [TRAP_WIDE_BIT_FIELD] = {"libtcc miscompiles bit-fields of 64-bit types; use unsigned or int",
                             PROBE("", "struct { unsigned long a : 40, b : 32; } s; s.a = s.b = 0;"
                                       "return s.a - 1 == 0xffffffffff && s.b - 1 == 0xffffffff;")},
    [TRAP_REPEATED_INITIALIZER] =
        {"libtcc mixes the values of an initialiser that sets something twice",
         PROBE("static int a[1] = {[0] = 1, [0] = 2}; static union { int i; char c; } u = "
               "{.i = 256, .c = 1};",
               "return a[0] == 2 && u.i == 1;")},
    [TRAP_DESIGNATOR_ORDER] =
        {"libtcc misplaces values where nested designators or missing braces meet plain values; "
         "give each level its braces",
         PROBE("static int a[2][2] = {[0][0] = 1, 2}, b[2][2] = {1, [1] = 2};",
               "return a[0][1] == 2 && b[1][0] == 2;")},
    [TRAP_RANGE_INITIALIZER] =
        {"libtcc miscompiles a range of initialisers for anything but numbers",
         PROBE("static int n, *p[2] = {[0 ... 1] = &n};",
               "int a[2][3] = {[0 ... 1] = {1, 2, 3}}; return p[1] == &n && a[1][2] == 3;")},
    [TRAP_WIDE_ENUM] = {"libtcc takes an enumerator above INT_MAX for negative inside its enum",
                        PROBE("enum { A = 0x80000000, B = A >> 31 };", "return B == 1;")},
    [TRAP_UNIVERSAL_CHARACTER] = {"libtcc misreads \\u and \\U; write the character itself",
                                  PROBE("", "return sizeof \"\\u00e9\" == 3;")},
    [TRAP_DOUBLE_ROUNDING] = {"libtcc rounds this integer twice on its way to a float",
                              PROBE("", "return (float)0x8000008000000001 > 0x1p63f;")},
};

bool trap_is_live(struct parser *parser, enum trap trap)
{
    static enum { UNTRIED, LIVE, MENDED } states[TRAP_COUNT];
    int is_right = 0;
    if (states[trap] == UNTRIED && traps[trap].probe &&
        parser->run_probe(traps[trap].probe, &is_right) == KILN_OK)
        states[trap] = is_right == 1 ? MENDED : LIVE;
    return states[trap] != MENDED;
}

void trap_meet(struct parser *parser, enum trap trap, const struct token *where)
{
    if (!parser->finding && trap_is_live(parser, trap))
        parser_refuse(parser, where, "%s", traps[trap].message);
}
