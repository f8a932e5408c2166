/* What stands before the declarators of a declaration, and attributes. */
#include "lang/parse/parser.h"

#define MAX_ALIGNMENT 65536

bool starts_type(struct parser *p, const struct token *token)
{
    if (p->cxx)
        return cxx_starts_type(p, token != &p->cursor.token);
    if (!token->name || keyword_of(token))
        return keyword_of(token) && keyword_of(token) <= KEYWORD_AUTO_TYPE;
    const struct binding *binding = look_up(p, token->name);
    return binding && binding->type;
}

static int parse_alignment(struct parser *p, bool takes_type)
{
    const struct place place = here(p);
    const int64_t bytes = takes_type && starts_type(p, &p->cursor.token)
                              ? type_alignment(parse_type_name(p))
                              : parse_bounded(p, "an alignment", 0, MAX_ALIGNMENT);
    if (bytes & (bytes - 1))
        fail(p, place, "an alignment must be a power of two");
    expect(p, ')');
    return (int)bytes;
}

/* Any other either changes no result, or must not: `optimize`, say. */
static bool has_foreign_meaning(const char *attribute)
{
    static const char *const names[] = {
        "alias",  "cleanup",       "constructor",       "destructor",   "ext_vector_type",
        "ifunc",  "mode",          "ms_struct",         "overloadable", "scalar_storage_order",
        "target", "target_clones", "transparent_union", "weak",         "weakref"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (strcmp(attribute, names[i]) == 0)
            return true;
    return false;
}

static void parse_attribute(struct parser *p, struct attributes *attributes)
{
    const struct token token = advance(p);
    const bool is_wrapped = token.length > 4 && starts_with(token.text, "__");
    const char *name = is_wrapped
                           ? job_format(p->job, "%.*s", (int)token.length - 4, token.text + 2)
                           : token.name->text;
    if (strcmp(name, "aligned") == 0) {
        const int alignment = accept_token(p, '(') ? parse_alignment(p, false) : 16;
        attributes->alignment = MAX(attributes->alignment, alignment);
        return;
    }
    if (strcmp(name, "vector_size") == 0) {
        note_foreign(p, token.place, "the attribute 'vector_size'");
        expect(p, '(');
        attributes->vector_bytes = parse_alignment(p, false);
        return;
    }
    if (strcmp(name, "launch_bounds") == 0 && p->cxx) {
        cxx_parse_launch_bounds(p, attributes);
        return;
    }
    if (has_foreign_meaning(name))
        fail_foreign(p, token.place, job_format(p->job, "the attribute '%s'", name));
    attributes->is_packed |= strcmp(name, "packed") == 0;
    if (strcmp(name, "noinline") == 0)
        attributes->inlining = INLINE_NEVER;
    if (strcmp(name, "always_inline") == 0)
        attributes->inlining = INLINE_ALWAYS;
    if (at(p, '('))
        skip_brackets(p);
}

void parse_attributes(struct parser *p, struct attributes *attributes)
{
    while (accept_keyword(p, KEYWORD_ATTRIBUTE)) {
        expect(p, '(');
        expect(p, '(');
        do {
            if (at(p, TOKEN_NAME))
                parse_attribute(p, attributes);
        } while (accept_token(p, ','));
        expect(p, ')');
        expect(p, ')');
    }
}

void parse_type_attribute(struct parser *p, struct attributes *attributes)
{
    if (!accept_keyword(p, KEYWORD_ALIGNAS)) {
        if (keyword_of(&p->cursor.token) != KEYWORD_ATTRIBUTE)
            fail_expected(p, "an attribute");
        parse_attributes(p, attributes);
        return;
    }
    expect(p, '(');
    const int alignment = parse_alignment(p, true);
    attributes->alignment = MAX(attributes->alignment, alignment);
}

static bool accept_qualifier(struct parser *p, unsigned *qualifiers)
{
    const enum keyword keyword = keyword_of(&p->cursor.token);
    if (keyword < KEYWORD_CONST || keyword > KEYWORD_ATOMIC)
        return false;
    if (keyword == KEYWORD_ATOMIC)
        note_foreign(p, here(p), "_Atomic");
    *qualifiers |= keyword == KEYWORD_CONST      ? QUALIFIER_CONST
                   : keyword == KEYWORD_VOLATILE ? QUALIFIER_VOLATILE
                   : keyword == KEYWORD_RESTRICT ? QUALIFIER_RESTRICT
                                                 : 0;
    advance(p);
    return true;
}

unsigned parse_qualifiers(struct parser *p)
{
    unsigned qualifiers = 0;
    do
        parse_attributes(p, &(struct attributes){0});
    while (accept_qualifier(p, &qualifiers));
    return qualifiers;
}

static const struct type *opaque_type(struct parser *p, int64_t bytes, int alignment)
{
    return NEW(p->job, struct type, .kind = TYPE_OPAQUE, .bytes = bytes, .alignment = alignment,
               .name = "(foreign)");
}

/* Each word has two bits in `words`, which count it. */
#define WORD(keyword) (1U << 2 * (KEYWORD_##keyword - KEYWORD_VOID))

static const struct type *basic_type(unsigned words)
{
    static const struct type *const integers[][2] = {
        {&type_int, &type_uint}, {&type_long, &type_ulong}, {&type_llong, &type_ullong}};
    const unsigned sign = words & 3 * (WORD(SIGNED) | WORD(UNSIGNED));
    const bool is_unsigned = sign == WORD(UNSIGNED);
    if (sign && sign != WORD(SIGNED) && !is_unsigned)
        return NULL;
    /* clang-format off */
    switch (words) {
    case WORD(VOID): return &type_void;
    case WORD(BOOL): return &type_bool;
    case WORD(CHAR): return &type_char;
    case WORD(FLOAT): return &type_float;
    case WORD(DOUBLE): return &type_double;
    case WORD(DOUBLE) + WORD(LONG): return &type_long_double;
    default: break;
    }
    /* clang-format on */
    if (words - sign == WORD(CHAR))
        return is_unsigned ? &type_uchar : &type_schar;
    words = (words - sign) & ~WORD(INT);
    if (words == WORD(SHORT))
        return is_unsigned ? &type_ushort : &type_short;
    return words % WORD(LONG) == 0 && words / WORD(LONG) <= 2
               ? integers[words / WORD(LONG)][is_unsigned]
               : NULL;
}

static const struct type *type_of_words(struct parser *p, unsigned words, struct place place)
{
    if (words == WORD(HALF) || words == WORD(BFLOAT))
        return words == WORD(HALF) ? &type_half : &type_bfloat;
    if (words >= WORD(INT128))
        return words >= WORD(HALF) ? opaque_type(p, 4, 2) : opaque_type(p, 16, 16);
    const struct type *type =
        words == WORD(COMPLEX) ? &type_double : basic_type(words % WORD(COMPLEX));
    if (!type)
        fail(p, place, "these words do not make a type");
    if (type == &type_long_double && p->cxx) /* as nvcc has it */
        return &type_double;
    return words >= WORD(COMPLEX) ? opaque_type(p, 2 * type->bytes, type->alignment) : type;
}

static const struct type *parse_typeof(struct parser *p)
{
    advance(p);
    expect(p, '(');
    p->around.unevaluated++;
    const struct type *type =
        starts_type(p, &p->cursor.token) ? parse_type_name(p) : parse_expression(p)->type;
    p->around.unevaluated--;
    expect(p, ')');
    return type;
}

/* A type that is not made of words such as `int`; or null. */
static const struct type *parse_named_type(struct parser *p)
{
    const enum keyword keyword = keyword_of(&p->cursor.token);
    if (p->cxx && keyword != KEYWORD_TYPEOF)
        return cxx_parse_named_type(p);
    if (keyword == KEYWORD_STRUCT || keyword == KEYWORD_UNION)
        return parse_record(p);
    if (keyword == KEYWORD_ENUM)
        return parse_enum(p);
    if (keyword == KEYWORD_ATOMIC && peek(p)->kind == '(')
        note_foreign(p, here(p), "_Atomic");
    if (keyword == KEYWORD_TYPEOF || (keyword == KEYWORD_ATOMIC && peek(p)->kind == '('))
        return parse_typeof(p);
    return !keyword && starts_type(p, &p->cursor.token) ? look_up(p, advance(p).name)->type : NULL;
}

/* Those that say nothing of the type. */
static bool accept_other_specifier(struct parser *p, struct specifiers *out)
{
    const enum keyword keyword = keyword_of(&p->cursor.token);
    if (keyword == KEYWORD_ATTRIBUTE || keyword == KEYWORD_ALIGNAS) {
        parse_type_attribute(p, &out->attributes);
        return true;
    }
    if (keyword < KEYWORD_TYPEDEF || keyword > KEYWORD_AUTO_TYPE)
        return false;
    const struct place place = advance(p).place;
    if (keyword == KEYWORD_THREAD_LOCAL)
        fail_foreign(p, place, "thread-local variables");
    if (keyword == KEYWORD_EXTERN && p->cxx && accept_token(p, TOKEN_STRING))
        return true;
    if (keyword <= KEYWORD_REGISTER && out->storage)
        fail(p, place, "a declaration can have one storage class");
    if (keyword <= KEYWORD_REGISTER)
        out->storage = keyword;
    if (keyword == KEYWORD_INLINE && !out->attributes.inlining)
        out->attributes.inlining = INLINE_HINTED;
    out->is_shared |= keyword == KEYWORD_SHARED;
    out->is_inferred |= keyword == KEYWORD_AUTO_TYPE;
    if (keyword >= KEYWORD_CONSTEXPR && keyword <= KEYWORD_VIRTUAL)
        out->marks |= 1U << (keyword - KEYWORD_CONSTEXPR);
    return true;
}

static _Noreturn void fail_without_type(struct parser *p)
{
    const struct token name = p->cursor.token;
    if (!name.name || keyword_of(&name))
        fail_expected(p, "a type");
    if (p->cxx)
        cxx_fail_without_type(p);
    if (name.name->tag)
        fail(p, name.place, "'%s' is a tag: write `struct`, `union` or `enum` before it",
             name.name->text);
    const int next = peek(p)->kind;
    if (name.text[0] == '_' || (next != '(' && next != ';' && next != '=' && next != '['))
        fail_undeclared(p, &name, "unknown type name");
    fail(p, name.place, "'%s' has no type: C has had no implicit int since C99", name.name->text);
}

struct specifiers parse_specifiers(struct parser *p)
{
    struct specifiers out = {.attributes = p->leading_attributes};
    p->leading_attributes = (struct attributes){0};
    const struct place place = here(p);
    unsigned words = 0, qualifiers = 0;
    nest(p);
    for (;;) {
        const enum keyword keyword = keyword_of(&p->cursor.token);
        const struct type *named =
            out.type || words || out.is_inferred ? NULL : parse_named_type(p);
        if (named) {
            out.type = named;
        } else if (keyword >= KEYWORD_VOID && keyword <= KEYWORD_BFLOAT) {
            const unsigned word = 1U << 2 * (keyword - KEYWORD_VOID);
            if (keyword >= KEYWORD_COMPLEX)
                note_foreign(p, here(p), p->cursor.token.name->text);
            if (out.type || words & 2 * word)
                fail(p, here(p), "a declaration can have one type: is a ';' missing before this?");
            words += word;
            advance(p);
        } else if (!accept_qualifier(p, &qualifiers) && !accept_other_specifier(p, &out)) {
            break;
        }
    }
    unnest(p);
    if (words)
        out.type = type_of_words(p, words, place);
    if (!out.type && !out.is_inferred)
        fail_without_type(p);
    out.type = type_qualified(p->job,
                              out.type ? out.type
                              : p->cxx ? cxx_auto(p)
                                       : &type_int,
                              qualifiers);
    return out;
}
