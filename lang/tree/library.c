#include "lang/tree/library.h"

#include "lang/tree/maths.h"

enum { PURE = 1, ORDER = 2, STDLIB = 4, OWN = 8 };

/* A signature is a letter for the result and one for each parameter: see type_of_letter(). A name
 * whose signature has `r` or `R` stands for the double function, and for its float twin in `f`.
 * Names have a space on each side. */
/* clang-format off */
static const struct {
    const char *signature;
    int flags;
    const char *names;
} imports[] = {
    {"rr", PURE, " sqrt fabs floor ceil acosh asinh atanh logb lgamma tgamma nearbyint rint round"
                 " trunc "},
    {"rr", PURE | OWN, " exp log sin cos tan acos asin atan cosh sinh tanh exp2 expm1 log10 log1p"
                       " log2 cbrt erf erfc rsqrt "},
    {"rrr", PURE | OWN, " pow atan2 hypot "},
    {"vrRR", OWN, " sincos "},
    {"rrr", PURE, " fmin fmax fmod remainder copysign nextafter fdim "},
    {"rrrr", PURE, " fma "},
    {"ir", PURE, " ilogb "},
    {"lr", PURE, " lrint lround "},
    {"Lr", PURE, " llrint llround "},
    {"rri", PURE, " ldexp scalbn "},
    {"rrl", PURE, " scalbln "},
    {"rrI", 0, " frexp "},
    {"rrR", 0, " modf "},
    {"rrrI", 0, " remquo "},
    {"rS", 0, " nan "},
    {"ppPz", 0, " memcpy memmove "},
    {"ppiz", 0, " memset "},
    {"pPiz", 0, " memchr "},
    {"iPPz", ORDER, " memcmp "},
    {"iSS", ORDER, " strcmp "},
    {"iSSz", ORDER, " strncmp "},
    {"zS", 0, " strlen "},
    {"ssS", 0, " strcpy strcat "},
    {"ssSz", 0, " strncpy strncat "},
    {"sSi", 0, " strchr strrchr "},
    {"sSS", 0, " strstr strpbrk "},
    {"zSS", 0, " strspn strcspn "},
    {"iS.", 0, " printf "},
    {"iszS.", 0, " snprintf "},
    {"isS.", 0, " sprintf "},
    {"iS", 0, " puts "},
    {"ii", 0, " putchar "},
    {"pz", STDLIB, " malloc "},
    {"pzz", STDLIB, " calloc "},
    {"ppz", STDLIB, " realloc "},
    {"vp", STDLIB, " free "},
    {"iS", STDLIB, " atoi "},
    {"lS", STDLIB, " atol "},
    {"lSei", STDLIB, " strtol "},
    {"zSei", STDLIB, " strtoul "},
    {"LSei", STDLIB, " strtoll "},
    {"ZSei", STDLIB, " strtoull "},
    {"dS", STDLIB, " atof "},
    {"dSe", STDLIB, " strtod "},
    {"fSe", STDLIB, " strtof "},
    {"iu", PURE, " __builtin_popcount __builtin_parity kiln_clz_ kiln_ctz_ "},
    {"iZ", PURE, " __builtin_popcountl __builtin_popcountll __builtin_parityl __builtin_parityll"
                 " kiln_clzll_ kiln_ctzll_ "},
    {"ii", PURE, " __builtin_ffs kiln_sign_ "},
    {"iL", PURE, " __builtin_ffsl __builtin_ffsll "},
    {"hh", PURE, " __builtin_bswap16 "},
    {"uu", PURE, " __builtin_bswap32 "},
    {"zz", PURE, " __builtin_bswap64 "},
    {"lll", PURE, " __builtin_expect "},
    {"uf", PURE, " kiln_f32_bits_ "},
    {"fu", PURE, " kiln_bits_f32_ "},
    {"zd", PURE, " kiln_f64_bits_ "},
    {"dz", PURE, " kiln_bits_f64_ "},
    {"u", PURE, " kiln_zero_ "},
};

/* These give the width for 0, where gcc leaves the result open. */
static const char *const other_names[][2] = {
    {"__builtin_clz", "kiln_clz_"}, {"__builtin_clzl", "kiln_clzll_"},
    {"__builtin_clzll", "kiln_clzll_"}, {"__builtin_ctz", "kiln_ctz_"},
    {"__builtin_ctzl", "kiln_ctzll_"}, {"__builtin_ctzll", "kiln_ctzll_"},
};

#define SOURCE(name, before, after) {#name, before " " #name after}
#define ABS(name, type) SOURCE(name, type, "(" type " x) { return x < 0 ? -x : x; }")
#define DIV(name, type) \
    SOURCE(name##_t, "typedef struct { " type " quot, rem; }", ";"), \
    SOURCE(name, #name "_t", "(" type " a, " type " b) { return (" #name "_t){a / b, a % b}; }")
#define CLASSES(f, type, least) \
    SOURCE(kiln_isnan##f##_, "int", "(" type " x) { return x != x; }"), \
    SOURCE(kiln_isinf##f##_, "int", "(" type " x) { return fabs" #f "(x) == 1e999" #f "; }"), \
    SOURCE(kiln_isfinite##f##_, "int", "(" type " x) { return fabs" #f "(x) < 1e999" #f "; }"), \
    SOURCE(kiln_signbit##f##_, "int", "(" type " x) { return copysign" #f "(1, x) < 0; }"), \
    SOURCE(kiln_fpclassify##f##_, "int", "(" type " x) { x = fabs" #f "(x);" \
           "return x != x ? 0 : x == 1e999" #f " ? 1 : x == 0 ? 2 : x < " least " ? 3 : 4; }")
#define CLASS(name, value) SOURCE(name, "int", "(int c) { return " value "; }")
#define COMPARISON "int (*compare)(const void *, const void *)"

static const char *const sources[][2] = {
    ABS(abs, "int"), ABS(labs, "long"), ABS(llabs, "long long"), ABS(imaxabs, "long"),
    DIV(div, "int"), DIV(ldiv, "long"), DIV(lldiv, "long long"), DIV(imaxdiv, "long"),
    CLASSES(, "double", "0x1p-1022"), CLASSES(f, "float", "0x1p-126f"),
    SOURCE(kiln_islessgreater_, "int", "(double x, double y) { return x < y || x > y; }"),
    SOURCE(kiln_isunordered_, "int", "(double x, double y) { return x != x || y != y; }"),
    SOURCE(max_align_t, "typedef struct { _Alignas(16) char bytes[32]; }", ";"),
    SOURCE(abort, "void", "(void) { __kiln_fail(\"abort() was called\"); }"),
    SOURCE(exit, "void", "(int status) { __kiln_fail(\"exit() was called\"); }"),
    SOURCE(__builtin_trap, "void", "(void) { __kiln_fail(\"__builtin_trap() was called\"); }"),
    SOURCE(__builtin_unreachable, "void", "(void) {}"),
    SOURCE(strnlen, "size_t", "(const char *s, size_t most) {"
           "  size_t n = 0; while (n < most && s[n]) n++; return n; }"),
    CLASS(isdigit, "c - 48u < 10"), CLASS(isupper, "c - 65u < 26"), CLASS(islower, "c - 97u < 26"),
    CLASS(isalpha, "(c | 32) - 97u < 26"), CLASS(isalnum, "c - 48u < 10 || (c | 32) - 97u < 26"),
    CLASS(isxdigit, "c - 48u < 10 || (c | 32) - 97u < 6"), CLASS(isspace, "c == 32 || c - 9u < 5"),
    CLASS(isblank, "c == 32 || c == 9"), CLASS(iscntrl, "c + 0u < 32 || c == 127"),
    CLASS(isprint, "c - 32u < 95"), CLASS(isgraph, "c - 33u < 94"),
    CLASS(ispunct, "c - 33u < 94 && c - 48u >= 10 && (c | 32) - 97u >= 26"),
    CLASS(tolower, "c - 65u < 26 ? c + 32 : c"), CLASS(toupper, "c - 97u < 26 ? c - 32 : c"),
    SOURCE(bsearch, "void *", "(const void *key, const void *base, size_t n, size_t size," COMPARISON ") {"
           "  for (const char *low = base; n > 0;) {"
           "    const char *middle = low + n / 2 * size;"
           "    const int order = compare(key, middle);"
           "    if (order == 0) return (void *)middle;"
           "    if (order > 0) low = middle + size, n--;"
           "    n /= 2; }"
           "  return 0; }"),
    SOURCE(kiln_swap_bytes_, "void", "(char *a, char *b, size_t n) {"
           "  for (size_t i = 0; i < n; i++) { const char c = a[i]; a[i] = b[i]; b[i] = c; } }"),
    /* A heap sort: it needs no memory, and no input makes it slow. */
    SOURCE(qsort, "void", "(void *base, size_t n, size_t size," COMPARISON ") {"
           "  char *items = base;"
           "  for (size_t first = n / 2; n > 1;) {"
           "    if (first > 0) first--; else kiln_swap_bytes_(items, items + --n * size, size);"
           "    for (size_t at = first, child; (child = 2 * at + 1) < n; at = child) {"
           "      child += child + 1 < n &&"
           "               compare(items + child * size, items + (child + 1) * size) < 0;"
           "      if (compare(items + at * size, items + child * size) >= 0) break;"
           "      kiln_swap_bytes_(items + at * size, items + child * size, size); } } }"),
};

/* The rest of the headers that a native build includes, and what compilers call by themselves. */
static const char foreign_names[] =
    " FILE fpos_t stdin stdout stderr SEEK_SET SEEK_CUR SEEK_END FOPEN_MAX remove rename tmpfile"
    " tmpnam fclose fflush fopen freopen setbuf setvbuf fprintf fscanf scanf sscanf vfprintf"
    " vfscanf vprintf vscanf vsnprintf vsprintf vsscanf fgetc fgets fputc fputs getc getchar putc"
    " ungetc fread fwrite fgetpos fseek fsetpos ftell rewind clearerr feof ferror perror strcoll"
    " strxfrm strtok strerror atoll strtold rand srand aligned_alloc atexit at_quick_exit getenv"
    " quick_exit system mblen mbtowc wctomb mbstowcs wcstombs alloca strtoimax strtoumax nexttoward"
    " nexttowardf nexttowardl math_errhandling HUGE_VALL FP_ILOGB0 FP_ILOGBNAN DECIMAL_DIG LDBL_MAX"
    " LDBL_MIN LDBL_EPSILON LDBL_DIG LDBL_MANT_DIG WCHAR_MIN WCHAR_MAX exp10 exp10f"
    " bcmp bzero stpcpy stpncpy mempcpy memccpy strdup strndup strtok_r strerror_r ";
/* clang-format on */

static bool lists(const char *names, const char *name, size_t length)
{
    for (const char *at = names; (at = memmem(at, strlen(at), name, length)); at++)
        if (at[-1] == ' ' && at[length] == ' ')
            return true;
    return false;
}

static struct library_entry find_import(const char *name, size_t length)
{
    const char last = name[length - 1];
    for (size_t i = 0; i < COUNT_OF(imports); i++) {
        const char *signature = imports[i].signature;
        const int flags = imports[i].flags;
        const bool is_twin = (last == 'f' || last == 'l') && length > 1 && strchr(signature, 'r') &&
                             lists(imports[i].names, name, length - 1);
        if (is_twin && last == 'l')
            return (struct library_entry){.kind = LIBRARY_FOREIGN};
        if (is_twin || lists(imports[i].names, name, length))
            return (struct library_entry){
                LIBRARY_IMPORT, {name, flags & PURE, flags & ORDER, flags & STDLIB},
                signature,      is_twin,
                flags & OWN,    NULL};
    }
    return (struct library_entry){.kind = LIBRARY_NONE};
}

struct library_entry library_lookup(const struct name *name)
{
    const char *text = name->text;
    if (name->length < 3)
        return (struct library_entry){.kind = LIBRARY_NONE};
    for (size_t i = 0; i < COUNT_OF(sources); i++)
        if (strcmp(text, sources[i][0]) == 0)
            return (struct library_entry){.kind = LIBRARY_SOURCE, .source = sources[i][1]};
    for (size_t i = 0; i < COUNT_OF(other_names); i++)
        if (strcmp(text, other_names[i][0]) == 0)
            text = other_names[i][1];
    struct library_entry entry = find_import(text, strlen(text));
    if (entry.kind == LIBRARY_NONE && lists(foreign_names, text, name->length))
        entry.kind = LIBRARY_FOREIGN;
    if (entry.kind == LIBRARY_NONE && (entry.source = maths_find(name)))
        entry.kind = LIBRARY_SOURCE;
    return entry;
}

static const struct type *type_of_letter(struct job *job, char letter, bool is_float)
{
    static const char letters[] = "viulzLZhfd";
    static const struct type *const types[] = {&type_void,  &type_int,   &type_uint,   &type_long,
                                               &type_ulong, &type_llong, &type_ullong, &type_ushort,
                                               &type_float, &type_double};
    const struct type *real = is_float ? &type_float : &type_double;
    /* clang-format off */
    switch (letter) {
    case 'r': return real;
    case 'R': return type_pointer(job, real);
    case 'I': return type_pointer(job, &type_int);
    case 'p': return type_pointer(job, &type_void);
    case 's': return type_pointer(job, &type_char);
    case 'P': return type_pointer(job, type_qualified(job, &type_void, QUALIFIER_CONST));
    case 'S': return type_pointer(job, type_qualified(job, &type_char, QUALIFIER_CONST));
    case 'e': return type_pointer(job, type_pointer(job, &type_char));
    default: return types[strchr(letters, letter) - letters];
    }
    /* clang-format on */
}

const struct type *library_type(struct job *job, const struct library_entry *entry)
{
    const size_t count = strcspn(entry->signature, ".") - 1;
    const struct type **parameters = job_allocate(job, count * sizeof(struct type *));
    for (size_t i = 0; i < count; i++)
        parameters[i] = type_of_letter(job, entry->signature[i + 1], entry->is_float);
    return NEW(job, struct type, .kind = TYPE_FUNCTION, .alignment = 1, .bytes = 1,
               .has_prototype = true, .is_variadic = strchr(entry->signature, '.'),
               .base = type_of_letter(job, entry->signature[0], entry->is_float),
               .length = (int64_t)count, .parameters = parameters);
}
