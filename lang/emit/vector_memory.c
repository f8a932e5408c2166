/* Loads and stores of vectors. Within this file a value is in its *raw* kind, the signed integers
 * of its size, and `raw` names the type of a vector of it in memory. */
#include "lang/emit/spell.h"
#include "lang/emit/vector.h"

struct site {
    struct expr *object;
    struct access access;
    struct rising_ints ints;
    int bytes, bits;
    enum vector_kind kind;
    const char *raw;
    bool is_padded;
};

/* The addresses base + index * scale. */
struct spots {
    const char *base;
    struct vector index;
    int scale;
};

static void open_site(struct vectors *v, struct expr *object, bool stores, struct site *site)
{
    const int bytes = (int)type_bytes(object->type);
    *site = (struct site){.object = object,
                          .bytes = bytes,
                          .bits = bytes == 8 ? 64 : 32,
                          .kind = bytes == 8 ? KIND_I64 : KIND_I32,
                          .raw = bytes == 8   ? "i64"
                                 : bytes == 4 ? "i32"
                                 : bytes == 2 ? "u16"
                                              : "u8"};
    access_of(v->flow, object, stores, &site->access);
    flow_find_rising_ints(v->flow, &site->access.path, &site->ints);
    site->is_padded = site->access.path.root && site->access.path.root->is_padded &&
                      site->access.kind == ACCESS_STEPPED && site->access.step == 1;
}

static const char *define_address(struct vectors *v, struct expr *object)
{
    return define_scalar(v, expr_address(v->job, object, type_pointer(v->job, &type_char)));
}

/* Opens an `if` for the gangs in which no int index wraps, unless there is none that could. */
static bool open_test_of_ints(struct vectors *v, const struct site *site)
{
    const char *test = NULL;
    for (size_t i = 0; i < site->ints.count; i++)
        test = FORMAT("%s%s%s <= %d - %ld * KILN_LANES_", test ? test : "", test ? " && " : "",
                      define_scalar(v, site->ints.items[i].index), INT32_MAX,
                      (long)site->ints.items[i].step * v->count);
    if (test)
        text_format(v->t->out, " if (KILN_NEARLY_ALWAYS_(%s)) {", test);
    return test;
}

/* ---- Addresses that differ by no constant ---- */

struct splitting {
    struct vectors *v;
    struct expr *uniform, *varying; /* sums in bytes, as longs */
    struct expr *only;              /* the one varying term, if there is one, and its scale */
    int64_t scale;
    int terms;
};

static struct expr *add_scaled(struct job *job, struct expr *sum, struct expr *term, int64_t scale)
{
    term = expr_convert(job, term, &type_long);
    term = scale == 1 ? term
                      : expr_binary(job, '*', term, expr_integer(job, &type_long, (uint64_t)scale));
    return sum ? expr_binary(job, '+', sum, term) : term;
}

static void split_term(struct splitting *s, struct expr *term, int64_t scale)
{
    struct job *job = s->v->job;
    const int op = term->kind == EXPR_BINARY ? term->op : 0;
    if (flow_stride(s->v->flow, term) == 0) {
        s->uniform = add_scaled(job, s->uniform, term, scale);
    } else if (op == '+' || op == '-') {
        split_term(s, term->a, scale);
        split_term(s, term->b, op == '+' ? scale : (int64_t) - (uint64_t)scale);
    } else if (term->kind == EXPR_CONVERT && term->a->type->kind == TYPE_INTEGER &&
               term->a->type->bytes == 8) {
        split_term(s, term->a, scale);
    } else {
        s->varying = add_scaled(job, s->varying, term, scale);
        s->only = term;
        s->scale = scale;
        s->terms++;
    }
}

static struct spots spots_of_steps(struct vectors *v, const char *first, int64_t stride)
{
    return (struct spots){
        first, define_vector(v, KIND_I32, FORMAT("(kiln_iota32_ + $#) * %ld", (long)stride), NULL),
        1};
}

static struct spots spots_of(struct vectors *v, const struct site *site)
{
    struct job *job = v->job;
    const struct path *path = &site->access.path;
    const int64_t stride = flow_stride_of_path(v->flow, path);
    if (stride != VARYING)
        return spots_of_steps(v, define_address(v, site->object), stride);
    struct splitting s = {.v = v, .uniform = expr_integer(job, &type_long, (uint64_t)path->offset)};
    const struct type *bytes = type_pointer(job, &type_char);
    struct expr *start = path->root ? expr_address(job, expr_variable(job, path->root), bytes)
                                    : expr_convert(job, path->pointer, bytes);
    if (flow_stride(v->flow, start) != 0) {
        split_term(&s, expr_convert(job, start, &type_long), 1);
        start = expr_integer(job, bytes, 0);
    }
    for (size_t i = 0; i < path->term_count; i++)
        split_term(&s, path->terms[i].index, path->terms[i].scale);
    struct spots spots = {define_scalar(v, expr_offset(job, start, s.uniform)), {0}, 1};
    if (s.terms == 1 && (s.scale == 1 || s.scale == 2 || s.scale == 4 || s.scale == 8)) {
        spots.scale = (int)s.scale;
        s.varying =
            s.only->kind == EXPR_CONVERT && type_is_integer(s.only->a->type) ? s.only->a : s.only;
    }
    spots.index = vector_of(v, s.varying);
    if (spots.index.kind == KIND_U32) { /* the CPU takes an index as signed */
        spots.base =
            define_scalar(v, expr_of_text(v, bytes,
                                          FORMAT("(char *)((uintptr_t)%s + 0x80000000UL * %d)",
                                                 spots.base, spots.scale)));
        spots.index = define_vector(v, KIND_I32, "(kiln_vi32_)($1 ^ 0x80000000U)", &spots.index);
    } else if (spots.index.kind == KIND_U64) {
        spots.index = define_vector(v, KIND_I64, "(kiln_vi64_)$1", &spots.index);
    }
    return spots;
}

/* Opens an `if` for the gangs whose lanes take even steps, and returns the first one's address. */
static const char *open_test_of_steps(struct vectors *v, const struct site *site,
                                      const struct spots *spots)
{
    const struct vector index = spots->index;
    const int bits = kind_bits(index.kind);
    const long step = (long)site->access.step * site->bytes / spots->scale;
    const char *first = new_name(v);
    text_format(v->t->out, " const long %s = %s_0[0];", first, index.name);
    const struct vector mask = mask_for(v, bits);
    const struct vector strays = define_vector(
        v, mask.kind,
        FORMAT("$2 & kiln_unequal_i%d_($1 - (kiln_iota%d_ + $#) * %ld, kiln_all_i%d_(%s))", bits,
               bits, step, bits, first),
        OPERANDS(index, mask));
    put(v->t, " if (__builtin_expect(!");
    put_any(v, strays);
    if (bits == 32) /* nor do they wrap */
        text_format(v->t->out, " && %s + %ld * KILN_LANES_ == (int)(%s + %ld * KILN_LANES_)", first,
                    step * v->count, first, step * v->count);
    put(v->t, ", 1)) {");
    return define_scalar(v, expr_of_text(v, type_pointer(v->job, &type_char),
                                         FORMAT("(char *)((uintptr_t)%s + %s * %d)", spots->base,
                                                first, spots->scale)));
}

/* Writes a loop over the lanes, with each one's element between `before` and `after`. */
static void put_by_lane(struct vectors *v, const struct site *site, const struct spots *spots,
                        const char *before, const char *after)
{
    const char *array = new_name(v);
    text_format(v->t->out, " const kiln_v%s_ %s[] = {", kind_name(spots->index.kind), array);
    put_pieces(v, spots->index.kind, "$1", &spots->index, ", ");
    put(v->t, "};");
    open_lane_loop(v);
    text_format(v->t->out,
                "%s*(unsigned %s *)((uintptr_t)%s + (long)((%s *)%s)[kiln_lane] * %d)%s; }", before,
                site->bytes == 1 ? "char" : "short", spots->base,
                spots->index.kind == KIND_I32 ? "int" : "long", array, spots->scale, after);
}

/* ---- Loads ---- */

static struct vector gather(struct vectors *v, const struct site *site, const struct spots *spots)
{
    const struct vector mask = mask_for(v, site->bits);
    if (site->bytes >= 4)
        return define_vector(v, site->kind,
                             FORMAT("kiln_gather_%d_%d_(%s, $1, %d, $2)", site->bits,
                                    kind_bits(spots->index.kind), spots->base, spots->scale),
                             OPERANDS(spots->index, mask));
    if (site->bytes == 1 && spots->index.kind == KIND_I32 && spots->scale == 1)
        return define_vector(v, KIND_I32, FORMAT("kiln_gather_bytes_(%s, $1, $2)", spots->base),
                             OPERANDS(spots->index, mask));
    const char *results = new_name(v);
    text_format(v->t->out, " kiln_vi32_ %s[%d] = {0};", results, v->count);
    put_by_lane(v, site, spots, FORMAT("((int *)%s)[kiln_lane] = ", results), "");
    return define_vector(v, KIND_I32, FORMAT("%s[$_]", results), NULL);
}

/* The text of a whole vector at that many elements from the piece's first. */
static const char *spell_at(struct vectors *v, const struct site *site, const char *first,
                            int64_t step, const char *elements)
{
    return FORMAT("*(kiln_v%s_at_ *)(%s + ($# * %ld + %s) * %d)", site->raw, first, (long)step,
                  elements, site->bytes);
}

static struct vector widen(struct vectors *v, const struct site *site, const char *text,
                           const struct vector *operands)
{
    return define_vector(v, site->kind,
                         site->bytes < 4 ? FORMAT("kiln_widen_%s_(%s)", site->raw, text) : text,
                         operands);
}

static struct vector load_whole(struct vectors *v, const struct site *site, const char *first,
                                int64_t step)
{
    if (step < 0) {
        const struct vector x = widen(
            v, site, spell_at(v, site, first, -1, FORMAT("1 - KILN_COUNT%d_", site->bits)), NULL);
        return define_vector(v, site->kind,
                             FORMAT("KILN_REVERSED_(%d, kiln_vi%d_, $1)", site->bits, site->bits),
                             &x);
    }
    const char *text = spell_at(v, site, first, step, "0");
    for (int k = 1; k < step; k++)
        text = FORMAT("KILN_MERGED_(%d, kiln_v%s_, %s, %s, %d, %d)", site->bits, site->raw, text,
                      spell_at(v, site, first, step,
                               FORMAT("KILN_LOAD_START_(%d, %d, %d)", site->bits, (int)step, k)),
                      (int)step, k);
    return widen(v, site, text, NULL);
}

static struct vector load_steps(struct vectors *v, const struct site *site, const char *first,
                                int64_t step)
{
    if (step == 0) {
        static const char *const types[] = {
            [1] = "unsigned char", [2] = "unsigned short", [4] = "int", [8] = "long"};
        return define_vector(
            v, site->kind,
            FORMAT("kiln_all_i%d_(*(%s *)%s)", site->bits, types[site->bytes], first), NULL);
    }
    if (!v->is_masked || site->is_padded)
        return load_whole(v, site, first, step);
    if (step == 1) {
        const struct vector mask = mask_for(v, site->bits);
        return widen(v, site,
                     FORMAT("kiln_read_%s_(%s + $# * %d, $1)", site->raw, first, site->bytes),
                     &mask);
    }
    const struct vector result = declare_vector(v, site->kind, new_name(v));
    put(v->t, " if (");
    put_all(v, v->mask);
    put(v->t, ") {");
    const struct vector whole = load_whole(v, site, first, step);
    set_vector(v, result, "$1", &whole);
    put(v->t, " } else {");
    const struct spots spots = spots_of_steps(v, first, step * site->bytes);
    const struct vector gathered = gather(v, site, &spots);
    set_vector(v, result, "$1", &gathered);
    put(v->t, " }");
    return result;
}

static bool has_whole_steps(const struct site *site, const struct spots *spots)
{
    return site->access.kind == ACCESS_LIKELY &&
           site->access.step * site->bytes % spots->scale == 0;
}

static struct vector load_raw(struct vectors *v, const struct site *site)
{
    if (site->access.kind == ACCESS_STEPPED)
        return load_steps(v, site, define_address(v, site->object), site->access.step);
    const struct spots spots = spots_of(v, site);
    if (!has_whole_steps(site, &spots))
        return gather(v, site, &spots);
    const struct vector result = declare_vector(v, site->kind, new_name(v));
    const struct vector even =
        load_steps(v, site, open_test_of_steps(v, site, &spots), site->access.step);
    set_vector(v, result, "$1", &even);
    put(v->t, " } else {");
    const struct vector gathered = gather(v, site, &spots);
    set_vector(v, result, "$1", &gathered);
    put(v->t, " }");
    return result;
}

static struct vector load_tested(struct vectors *v, const struct site *site)
{
    if (site->ints.count == 0)
        return load_raw(v, site);
    const struct vector result = declare_vector(v, site->kind, new_name(v));
    open_test_of_ints(v, site);
    const struct vector even = load_raw(v, site);
    set_vector(v, result, "$1", &even);
    put(v->t, " } else {");
    const struct vector each = run_rarely(v, site->object, true);
    set_vector(v, result, FORMAT("(kiln_vi%d_)$1", site->bits), &each);
    put(v->t, " }");
    return result;
}

struct dependence {
    const struct variable *variable;
    bool is_found;
};

static void note_variable(void *context, const struct expr *expr)
{
    struct dependence *dependence = context;
    dependence->is_found |= expr->kind == EXPR_VARIABLE && expr->variable == dependence->variable;
}

void forget_gathers(struct vectors *v, const struct variable *variable)
{
    for (struct gathered *item = v->remembered; item < v->remembered + v->remembered_count;
         item++) {
        struct dependence dependence = {variable, !variable};
        expr_visit(item->object, note_variable, &dependence);
        item->object = dependence.is_found ? NULL : item->object;
    }
}

static struct vector load_raw_once(struct vectors *v, const struct site *site)
{
    const char *in_tile = spell_in_tile(v, site->object);
    if (in_tile)
        return define_vector(v, site->kind, in_tile, NULL);
    for (size_t i = 0; i < v->remembered_count; i++)
        if (exprs_are_alike(v->remembered[i].object, site->object))
            return v->remembered[i].value;
    const struct vector raw = load_tested(v, site);
    if (v->remembered_count < MOST_REMEMBERED &&
        (site->access.kind != ACCESS_STEPPED || site->access.step != 1))
        v->remembered[v->remembered_count++] = (struct gathered){site->object, raw};
    return raw;
}

struct vector load_vector(struct vectors *v, struct expr *object)
{
    struct site site;
    open_site(v, object, false, &site);
    if (site.access.kind == ACCESS_BY_LANE)
        return run_by_lane(v, object, true);
    const struct vector raw = load_raw_once(v, &site);
    const enum vector_kind kind = kind_of(object->type);
    if (site.bytes < 4 && object->type->is_signed)
        return define_vector(
            v, kind, FORMAT("$1 << %d >> %d", 32 - 8 * site.bytes, 32 - 8 * site.bytes), &raw);
    return kind == raw.kind
               ? raw
               : define_vector(v, kind, FORMAT("(kiln_v%s_)$1", kind_name(kind)), &raw);
}

/* ---- Stores ---- */

static void scatter(struct vectors *v, const struct site *site, const struct spots *spots,
                    struct vector x)
{
    if (site->bytes >= 4) {
        const struct vector mask = mask_for(v, site->bits);
        put_pieces(v, site->kind,
                   FORMAT(" kiln_scatter_%d_%d_(%s, $1, %d, $2, $3);", site->bits,
                          kind_bits(spots->index.kind), spots->base, spots->scale),
                   OPERANDS(spots->index, x, mask), "");
        return;
    }
    const char *values = new_name(v);
    text_format(v->t->out, " const kiln_vi32_ %s[] = {", values);
    put_pieces(v, KIND_I32, "$1", &x, ", ");
    put(v->t, "};");
    put_by_lane(v, site, spots, "", FORMAT(" = ((int *)%s)[kiln_lane]", values));
}

static const char *spell_narrowed(struct vectors *v, const struct site *site, const char *text)
{
    return site->bytes < 4 ? FORMAT("kiln_narrow_%s_(%s)", site->raw, text) : text;
}

/* Where masked stores are cheap, each puts some of the values in their places. It opens an `else`.
 */
static void open_spaced_stores(struct vectors *v, const struct site *site, const char *first,
                               int step, struct vector x)
{
    put(v->t, " if (KILN_X86_ == 512");
    if (v->is_masked) {
        put(v->t, " && ");
        put_all(v, v->mask);
    }
    put(v->t, ") {");
    for (int j = 0; j < step; j++) {
        const char *value =
            spell_narrowed(v, site, FORMAT("KILN_SPACED_(%d, $1, %d, %d)", site->bits, step, j));
        put_pieces(v, site->kind,
                   FORMAT(" kiln_write_%s_(%s + ($# * %d + %d * KILN_COUNT%d_) * %d, %s, "
                          "KILN_SPACING_(%d, %d, %d));",
                          site->raw, first, step, j, site->bits, site->bytes, value, site->bits,
                          step, j),
                   &x, "");
    }
    put(v->t, " } else {");
}

static void store_steps(struct vectors *v, const struct site *site, const char *first, int64_t step,
                        struct vector x)
{
    const char *value = spell_narrowed(v, site, "$1");
    if (step > 1)
        open_spaced_stores(v, site, first, (int)step, x);
    if (step > 1 || (step < 0 && v->is_masked)) {
        const struct spots spots = spots_of_steps(v, first, step * site->bytes);
        scatter(v, site, &spots, x);
        put(v->t, step > 1 ? " }" : "");
    } else if (step < 0) {
        x = define_vector(v, site->kind,
                          FORMAT("KILN_REVERSED_(%d, kiln_vi%d_, $1)", site->bits, site->bits), &x);
        put_pieces(v, site->kind,
                   FORMAT(" %s = %s;",
                          spell_at(v, site, first, -1, FORMAT("1 - KILN_COUNT%d_", site->bits)),
                          value),
                   &x, "");
    } else if (!v->is_masked || site->is_padded) {
        if (v->is_masked) { /* a plain store lets the compiler keep the array in registers */
            const struct vector old = load_whole(v, site, first, 1), mask = mask_for(v, site->bits);
            x = define_vector(v, site->kind, FORMAT("kiln_pick_i%d_($1, $2, $3)", site->bits),
                              OPERANDS(mask, x, old));
        }
        put_pieces(v, site->kind, FORMAT(" %s = %s;", spell_at(v, site, first, 1, "0"), value), &x,
                   "");
    } else {
        const struct vector mask = mask_for(v, site->bits);
        put_pieces(
            v, site->kind,
            FORMAT(" kiln_write_%s_(%s + $# * %d, %s, $2);", site->raw, first, site->bytes, value),
            OPERANDS(x, mask), "");
    }
}

static struct vector raw_value(struct vectors *v, const struct site *site, struct expr *value)
{
    const struct vector x = vector_of(v, value);
    return define_vector(v, site->kind, FORMAT("(kiln_vi%d_)$1", site->bits), &x);
}

static void store_raw(struct vectors *v, const struct site *site, struct vector x)
{
    if (site->access.kind == ACCESS_STEPPED) {
        store_steps(v, site, define_address(v, site->object), site->access.step, x);
        return;
    }
    const struct spots spots = spots_of(v, site);
    const bool is_tested = has_whole_steps(site, &spots);
    if (is_tested) {
        store_steps(v, site, open_test_of_steps(v, site, &spots), site->access.step, x);
        put(v->t, " } else {");
    }
    scatter(v, site, &spots, x);
    put(v->t, is_tested ? " }" : "");
}

static void store_rarely(struct vectors *v, const struct site *site, struct vector x)
{
    const struct type *type = site->bytes == 8   ? &type_long
                              : site->bytes == 4 ? &type_int
                              : site->bytes == 2 ? &type_short
                                                 : &type_char;
    struct expr *place = path_object(v->job, &site->access.path, type);
    run_rarely(v, expr_assign(v->job, place, value_of_lane(v, x, type)), false);
}

void store_vector(struct vectors *v, struct expr *object, struct expr *value)
{
    struct site site;
    open_site(v, object, true, &site);
    if (site.access.kind == ACCESS_BY_LANE) {
        run_by_lane(v, expr_assign(v->job, object, value), false);
        return;
    }
    const struct vector x = raw_value(v, &site, value);
    const char *in_tile = spell_in_tile(v, object);
    if (in_tile) {
        const struct vector mask = mask_for(v, site.bits);
        put_pieces(v, site.kind,
                   FORMAT(" %s = kiln_pick_i%d_($1, $2, %s);", in_tile, site.bits, in_tile),
                   OPERANDS(mask, x), "");
        return;
    }
    const bool is_tested = open_test_of_ints(v, &site);
    store_raw(v, &site, x);
    if (is_tested) {
        put(v->t, " } else {");
        store_rarely(v, &site, x);
        put(v->t, " }");
    }
}

/* ---- Stores to neighbouring fields ---- */

static void weave(struct vectors *v, const struct site *site, const char *first,
                  const struct vector *fields)
{
    const int step = (int)site->access.step;
    for (int j = 0; j < step; j++) {
        const char *text = "$1";
        for (int k = 1; k < step; k++)
            text = FORMAT("KILN_WOVEN_(%d, kiln_vi%d_, %s, $%d, %d, %d, %d)", site->bits,
                          site->bits, text, k + 1, step, j, k);
        put_pieces(
            v, site->kind,
            FORMAT(" %s = %s;",
                   spell_at(v, site, first, step, FORMAT("%d * KILN_COUNT%d_", j, site->bits)),
                   spell_narrowed(v, site, text)),
            fields, "");
    }
}

const struct stmt *store_fields(struct vectors *v, const struct stmt *first)
{
    struct expr *stores[LONGEST_STEP];
    const struct stmt *last = find_field_stores(v->flow, first, stores);
    if (!last)
        return NULL;
    struct site site;
    struct vector fields[LONGEST_STEP];
    open_site(v, stores[0]->a, true, &site);
    for (int k = 0; k < site.access.step; k++)
        fields[k] = raw_value(v, &site, stores[k]->b);
    const bool is_tested = open_test_of_ints(v, &site);
    const char *start = define_address(v, stores[0]->a);
    if (v->is_masked) {
        put(v->t, " if (");
        put_all(v, v->mask);
        put(v->t, ") {");
    }
    weave(v, &site, start, fields);
    if (v->is_masked) {
        put(v->t, " } else {");
        for (int k = 0; k < site.access.step; k++)
            store_steps(v, &site, FORMAT("(%s + %d)", start, k * site.bytes), site.access.step,
                        fields[k]);
        put(v->t, " }");
    }
    put(v->t, is_tested ? " } else {" : "");
    for (int64_t k = 0, step = site.access.step; is_tested && k < step; k++) {
        open_site(v, stores[k]->a, true, &site);
        store_rarely(v, &site, fields[k]);
    }
    put(v->t, is_tested ? " }" : "");
    return last;
}
