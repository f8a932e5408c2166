/* The tiles of lang/lanes/rows.h. A tile has a vector for each piece of the gang and each round. */
#include "lang/emit/vector.h"

static int bytes_of(const struct walk *walk)
{
    return (int)walk->object->type->bytes;
}

static enum vector_kind kind_of_tile(const struct walk *walk)
{
    return bytes_of(walk) == 8 ? KIND_I64 : KIND_I32;
}

static const char *name_of_tile(struct vectors *v, const struct tiling *tiling,
                                const struct walk *walk)
{
    return FORMAT("%s_%d", tiling->name, (int)(walk - tiling->rows->walks));
}

/* How many rounds the loop has left, which is at least one. */
static const char *define_rounds(struct vectors *v, const struct expr *test)
{
    const char *name = new_name(v), *counter = define_scalar(v, test->a),
               *end = define_scalar(v, test->b);
    text_format(v->t->out, " unsigned long %s = (unsigned long)%s - %s + %d;", name, end, counter,
                test->op == OP_AT_MOST);
    return name;
}

static struct vector places_of(struct vectors *v, struct expr *object)
{
    return vector_of(v, expr_address(v->job, object, type_pointer(v->job, &type_char)));
}

static void put_test_of_pair(struct vectors *v, const struct tiling *tiling, const struct walk *a,
                             const struct walk *b)
{
    const char *bytes[2];
    for (int i = 0; i < 2; i++) {
        const struct walk *walk = i ? b : a;
        bytes[i] = FORMAT("%s * %d", walk->step ? tiling->rounds : "1", bytes_of(walk));
    }
    const struct vector first = places_of(v, a->object), second = places_of(v, b->object),
                        on = mask_for(v, 64);
    const struct vector meet =
        define_vector(v, KIND_M64,
                      FORMAT("$3 & kiln_less_u64_($1 - $2 + (%s - 1), kiln_all_u64_(%s + %s - 1))",
                             bytes[0], bytes[0], bytes[1]),
                      OPERANDS(first, second, on));
    text_format(v->t->out, " %s |= ", tiling->name);
    put_any(v, meet);
    put(v->t, ";");
}

/* Where an int index would wrap on the way along a row, the tiles take a single round. */
static void put_test_of_wrap(struct vectors *v, const struct tiling *tiling,
                             const struct walk *walk)
{
    struct variable *counter = tiling->rows->counter;
    const struct vector first = places_of(v, walk->object);
    counter->stand_in =
        expr_of_text(v, counter->type,
                     FORMAT("((%s)(%s + %s - 1))", counter->type->name,
                            define_scalar(v, expr_variable(v->job, counter)), tiling->rounds));
    struct expr *object = expr_substitute(v->job, walk->object);
    counter->stand_in = NULL;
    const struct vector last = places_of(v, object), on = mask_for(v, 64);
    const struct vector wraps =
        define_vector(v, KIND_M64,
                      FORMAT("$3 & kiln_unequal_u64_($2 - $1, kiln_all_u64_((%s - 1) * %d))",
                             tiling->rounds, bytes_of(walk)),
                      OPERANDS(first, last, on));
    put(v->t, " if (");
    put_any(v, wraps);
    text_format(v->t->out, ") %s = 1;", tiling->rounds);
}

bool open_tiling(struct vectors *v, const struct stmt *loop, struct tiling *tiling)
{
    const struct walk *first = tiling->rows->walks, *end = first + tiling->rows->count;
    bool has_test = false;
    put(v->t, " while (");
    put_expr(v->t, loop->a);
    tiling->name = new_name(v);
    text_format(v->t->out, ") { unsigned %s = 0;", tiling->name);
    tiling->rounds = define_rounds(v, loop->a);
    for (const struct walk *walk = first; walk < end; walk++)
        if (walk->may_wrap)
            put_test_of_wrap(v, tiling, walk);
    for (const struct walk *a = first; a < end; a++) {
        for (const struct walk *b = first; b < a; b++) {
            if (walks_may_meet(a, b)) {
                put_test_of_pair(v, tiling, a, b);
                has_test = true;
            }
        }
    }
    text_format(v->t->out, " if (!%s) {", tiling->name);
    return has_test;
}

/* Moves the tiles that are read, or those that are written. */
static void put_moves(struct vectors *v, const struct tiling *tiling, bool stores)
{
    const struct rows *rows = tiling->rows;
    for (const struct walk *walk = rows->walks; walk < rows->walks + rows->count; walk++) {
        if (!walk->has_tile || !(stores ? walk->writes : walk->reads))
            continue;
        const char *name = name_of_tile(v, tiling, walk);
        const int bits = kind_bits(kind_of_tile(walk));
        const struct vector on = mask_for(v, bits);
        put_pieces(v, kind_of_tile(walk),
                   FORMAT(" kiln_%s_rows_%d_(%s[$_], (const unsigned long *)%s_rows + $#, "
                          "%s_done, %s_count, kiln_bits%d_($1));",
                          stores ? "put" : "take", bytes_of(walk), name, name, tiling->name,
                          tiling->name, bits),
                   &on, "");
    }
}

void open_tile(struct vectors *v, const struct tiling *tiling)
{
    const struct rows *rows = tiling->rows;
    for (const struct walk *walk = rows->walks; walk < rows->walks + rows->count; walk++) {
        if (!walk->has_tile)
            continue;
        const char *name = name_of_tile(v, tiling, walk);
        const struct vector places = places_of(v, walk->object);
        const enum vector_kind kind = kind_of_tile(walk);
        text_format(v->t->out, " kiln_v%s_ %s[%d][KILN_LANES_]; const kiln_vu64_ %s_rows[] = {",
                    kind_name(kind), name, v->count * kind_bits(kind) / 32, name);
        put_pieces(v, KIND_U64, "$1", &places, ", ");
        put(v->t, "};");
    }
    text_format(v->t->out, " KILN_FOR_TILES_(%s, %s)", tiling->name, tiling->rounds);
    put(v->t, " {");
    put_moves(v, tiling, false);
    text_format(v->t->out, " KILN_FOR_ROUNDS_(%s) {", tiling->name);
}

void close_tile(struct vectors *v, const struct tiling *tiling)
{
    put(v->t, " }");
    put_moves(v, tiling, true);
    put(v->t, " }");
}

const char *spell_in_tile(struct vectors *v, const struct expr *object)
{
    for (const struct tiling *tiling = v->tiling; tiling; tiling = tiling->outer) {
        const struct walk *walk = rows_tile_of(tiling->rows, object);
        if (walk)
            return FORMAT("%s[$_][%s_round]", name_of_tile(v, tiling, walk), tiling->name);
    }
    return NULL;
}
