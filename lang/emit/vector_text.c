/* Writing the pieces of vectors. */
#include "lang/emit/vector.h"

#include "lang/emit/spell.h"

enum vector_kind kind_of(const struct type *type)
{
    if (type->kind == TYPE_REAL)
        return type->bytes == 4 ? KIND_F32 : KIND_F64;
    if (type->bytes == 8)
        return type->is_signed ? KIND_I64 : KIND_U64;
    return type->bytes == 4 && !type->is_signed ? KIND_U32 : KIND_I32;
}

const char *kind_name(enum vector_kind kind)
{
    static const char *const names[] = {"i32", "u32", "f32", "m32", "i64", "u64", "f64", "m64"};
    return names[kind];
}

const char *new_name(struct vectors *v)
{
    return job_format(v->job, "kiln_%zu", ++v->t->emission->program->last_number);
}

static void put_piece(struct vectors *v, const struct vector *vector, int piece)
{
    put(v->t, vector->name);
    if (!vector->is_single) {
        put(v->t, "_");
        spell_number(v->t->out, (uint64_t)piece);
    }
}

static void put_operand_piece(struct vectors *v, const struct vector *operand, int bits, int piece)
{
    const int own = kind_bits(operand->kind);
    put_piece(v, operand, piece * own / bits);
    if (own != bits)
        put(v->t, ", ");
    if (own > bits)
        put_piece(v, operand, 2 * piece + 1);
    else if (own < bits)
        put(v->t, piece % 2 ? "1" : "0");
}

void put_pieces(struct vectors *v, enum vector_kind kind, const char *format,
                const struct vector *operands, const char *between)
{
    const int bits = kind_bits(kind);
    for (int piece = 0; piece < v->count * bits / 32; piece++) {
        put(v->t, piece > 0 ? between : "");
        for (const char *at = format; *at;) {
            const size_t plain = strcspn(at, "$");
            text_append(v->t->out, at, plain);
            at += plain;
            if (*at == '\0')
                break;
            if (at[1] == '#')
                text_format(v->t->out, "(%d * KILN_COUNT%d_)", piece, bits);
            else if (at[1] == '_')
                spell_number(v->t->out, (uint64_t)piece);
            else
                put_operand_piece(v, &operands[at[1] - '1'], bits, piece);
            at += 2;
        }
    }
}

struct vector define_vector(struct vectors *v, enum vector_kind kind, const char *format,
                            const struct vector *operands)
{
    const struct vector made = {kind, new_name(v), false};
    text_format(v->t->out, " const kiln_v%s_ ", kind_name(kind));
    put_pieces(v, kind, job_format(v->job, "%s_$_ = %s", made.name, format), operands, ", ");
    put(v->t, ";");
    return made;
}

void set_vector(struct vectors *v, struct vector target, const char *format,
                const struct vector *operands)
{
    put_pieces(v, target.kind, job_format(v->job, " %s_$_ = %s;", target.name, format), operands,
               "");
}

struct vector declare_vector(struct vectors *v, enum vector_kind kind, const char *name)
{
    text_format(v->t->out, " kiln_v%s_ ", kind_name(kind));
    put_pieces(v, kind, job_format(v->job, "%s_$_ = {0}", name), NULL, ", ");
    put(v->t, ";");
    return (struct vector){kind, name, false};
}

const char *define_scalar(struct vectors *v, const struct expr *expr)
{
    const char *name = new_name(v);
    text_format(v->t->out,
                " %s = ", spell_declaration(v->t, type_unqualified(v->job, expr->type), name));
    put_expr(v->t, expr);
    put(v->t, ";");
    return name;
}

struct expr *expr_of_text(struct vectors *v, const struct type *type, const char *text)
{
    return expr_variable(v->job,
                         NEW(v->job, struct variable, .type = type_unqualified(v->job, type),
                             .storage = STORAGE_TEMPORARY, .spelling = text));
}

struct vector resize_mask(struct vectors *v, struct vector mask, int bits)
{
    if (kind_bits(mask.kind) == bits)
        return mask;
    return define_vector(v, bits == 64 ? KIND_M64 : KIND_M32,
                         bits == 64 ? "kiln_half_($1)" : "kiln_whole_($1)", &mask);
}

struct vector mask_for(struct vectors *v, int bits)
{
    if (v->is_masked)
        return resize_mask(v, v->mask, bits);
    return (struct vector){bits == 64 ? KIND_M64 : KIND_M32,
                           bits == 64 ? "KILN_ON64_" : "KILN_ON32_", true};
}

void put_any(struct vectors *v, struct vector mask)
{
    text_format(v->t->out, "kiln_bits%d_(", kind_bits(mask.kind));
    put_pieces(v, mask.kind, "$1", &mask, " | ");
    put(v->t, ")");
}

void put_all(struct vectors *v, struct vector mask)
{
    put(v->t, "kiln_bits32_(");
    put_pieces(v, KIND_M32, "$1", &mask, " & ");
    put(v->t, ") == KILN_ALL_BITS_");
}
