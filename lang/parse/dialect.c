/* The statements and expressions that are Kiln's own. */
#include "lang/parse/parser.h"
#include "lang/read/literal.h"

struct expr *context_for(struct parser *p, const struct token *word)
{
    if (p->cxx)
        return cxx_context(p);
    struct name *name = name_of(p->job, "kiln");
    const struct binding *binding = look_up(p, name);
    if (binding && binding->variable && binding->variable->storage == STORAGE_LOCAL &&
        types_match(binding->variable->type, p->program->context_type))
        return expr_variable(p->job, binding->variable);
    if (!p->function.variable)
        fail(p, word->place, "%s is no constant, and can stand only in a function%s",
             word->name->text,
             keyword_of(word) == KEYWORD_PARAM ? ": KILN_EXTENT gives a constant for a KILN_SIZE"
                                               : "");
    if (p->function.lacks_context)
        fail_quietly(p);
    p->function.lacks_context = true;
    const char *function = p->function.variable->name->text;
    fail(p, word->place,
         "%s needs `kiln`: give '%s' `kiln_context kiln` as its first parameter, and call it as "
         "%s(kiln, ...)",
         word->name->text, function, function);
}

/* ---- Statements ---- */

static struct expr *parse_count(struct parser *p)
{
    expect(p, ',');
    return convert_implicitly(p, parse_assignment(p), &type_long, "a loop's bound");
}

/* 0 for a negative count, whose product with another would be positive. */
static struct expr *keep_count(struct parser *p, struct expr *count, struct expr **effects)
{
    struct job *job = p->job;
    struct expr *zero = expr_integer(job, &type_long, 0);
    if (!expr_is_constant(count)) {
        struct expr *copy =
            expr_variable(job, variable_make(job, p->program, STORAGE_TEMPORARY, &type_long));
        *effects = expr_comma(job, *effects, expr_assign(job, copy, count));
        *effects = expr_comma(
            job, *effects,
            expr_assign(job, copy,
                        expr_choice(job, expr_binary(job, '>', copy, zero), copy, zero)));
        return copy;
    }
    return (int64_t)count->integer > 0 ? count : zero;
}

/* KILN_FOR_3D(z, nz, y, ny, x, nx) body   is
 * KILN_FOR_2D(row, nz * ny, x, nx) { long z = row / ny, y = row % ny; body } */
static void parse_3d(struct parser *p, struct stmt *loop)
{
    struct job *job = p->job;
    struct token names[3];
    struct expr *counts[3], *effects = NULL;
    for (size_t i = 0; i < 3; i++) {
        expect(p, i == 0 ? '(' : ',');
        names[i] = expect_name(p);
        counts[i] = parse_count(p);
        counts[i] = i < 2 ? keep_count(p, counts[i], &effects) : counts[i];
    }
    expect(p, ')');
    scope_enter(p);
    loop->share = SHARE_GRID_2D;
    loop->a = expr_comma(job, effects, expr_binary(job, '*', counts[0], counts[1]));
    loop->b = counts[2];
    loop->variable = variable_make(job, p->program, STORAGE_LOCAL, &type_long);
    struct stmt_list list = {0};
    for (size_t i = 0; i < 2; i++) {
        struct stmt *declaration = make_stmt(p, STMT_DECLARE, loop->place);
        declaration->variable = declare_local(p, &names[i], &type_long);
        stmt_list_add(&list, declaration);
        add_expression(p, &list,
                       expr_assign(job, expr_variable(job, declaration->variable),
                                   expr_binary(job, i == 0 ? '/' : '%',
                                               expr_variable(job, loop->variable), counts[1])));
    }
    loop->inner = declare_local(p, &names[2], &type_long);
    enclose(p, true);
    parse_loop_body(p, loop);
    stmt_list_add(&list, loop->body);
    loop->body = make_stmt(p, STMT_BLOCK, loop->place);
    loop->body->body = list.first;
}

struct stmt *parse_dialect_statement(struct parser *p)
{
    const struct token word = advance(p);
    const bool is_once = keyword_of(&word) == KEYWORD_ONCE;
    struct stmt *stmt = make_stmt(p, is_once ? STMT_ONCE : STMT_SHARE, word.place);
    stmt->context = context_for(p, &word);
    if (is_once) {
        stmt->body = parse_body(p);
        return stmt;
    }
    if (keyword_of(&word) == KEYWORD_SHARE_GRID_3D) {
        parse_3d(p, stmt);
        return stmt;
    }
    stmt->share = (enum share_kind)(keyword_of(&word) - KEYWORD_SHARE_GRID);
    expect(p, '(');
    const struct token outer = expect_name(p);
    struct token inner = {0};
    stmt->a = parse_count(p);
    if (stmt->share >= SHARE_THREADS_2D) {
        expect(p, ',');
        inner = expect_name(p);
        stmt->b = parse_count(p);
    }
    expect(p, ')');
    scope_enter(p);
    stmt->variable = declare_local(p, &outer, &type_long);
    stmt->inner = inner.name ? declare_local(p, &inner, &type_long) : NULL;
    enclose(p, true);
    parse_loop_body(p, stmt);
    return stmt;
}

/* They have names of their own, so one may be called as a plain variable is. */
static struct token parse_private_name(struct parser *p)
{
    struct token name = expect_name(p);
    name.name = name_of(p->job, job_format(p->job, "kiln_private_%s", name.name->text));
    return name;
}

void parse_private(struct parser *p, struct stmt_list *out)
{
    struct job *job = p->job;
    advance(p);
    expect(p, '(');
    const struct type *element = parse_type_name(p);
    expect(p, ',');
    struct declarator declarator = {.name = parse_private_name(p)};
    struct expr *length = parse_count(p);
    expect(p, ')');
    if (p->baking.threads > 0 && expr_is_constant(length) && (int64_t)length->integer > 0)
        length =
            expr_integer(job, &type_long, (length->integer - 1) / (uint64_t)p->baking.threads + 1);
    declarator.type = make_array(p, element, length, declarator.name.place);
    add_expression(p, out, take_sizes(p));
    define_local(p, &declarator, OF_ITERATIONS, out);
    expect(p, ';');
}

/* ---- Expressions ---- */

static struct expr *parse_at(struct parser *p)
{
    struct job *job = p->job;
    const struct token given = p->cursor.token, name = parse_private_name(p);
    const struct binding *binding = look_up(p, name.name);
    if (!binding || !binding->variable)
        fail(p, name.place, "'%s' was not declared by KILN_PRIVATE", given.name->text);
    struct expr *array = expr_variable(job, binding->variable);
    if (binding->array)
        array = expr_deref(job, expr_convert(job, array, type_pointer(job, binding->array)));
    expect(p, ',');
    struct expr *index = integer_of(p, parse_assignment(p), &type_long);
    if (p->baking.threads > 0)
        index = expr_builtin(job, BUILTIN_SLOT, &type_long, NULL, &index, 1);
    return make_unary(p, '*', make_binary(p, '+', array, index, name.place), name.place);
}

static const struct field *parse_parameter_name(struct parser *p)
{
    const struct token name = expect_name(p);
    const struct field_list *params = &p->program->params;
    struct text *names = NULL;
    for (size_t i = 0; p->program->params_type && i < params->list.count; i++)
        if (params->list.items[i].name == name.name)
            return &params->list.items[i];
    if (!p->program->params_type && p->job->errors && params->list.count > 0)
        fail_quietly(p);
    if (!p->program->params_type)
        fail(p, name.place, "there is no parameter '%s': declare it in KILN_PARAMS, before its use",
             name.name->text);
    names = job_text(p->job);
    for (size_t i = 0; i < params->list.count; i++)
        text_add_item(names, params->list.items[i].name->text);
    fail(p, name.place, "there is no parameter '%s'; KILN_PARAMS has: %s", name.name->text,
         text_string(names));
}

static struct expr *parse_param(struct parser *p, const struct token *word)
{
    struct job *job = p->job;
    const struct field *field = parse_parameter_name(p);
    if (keyword_of(word) == KEYWORD_EXTENT) {
        if (field->role != KILN_ROLE_SIZE)
            fail(p, word->place, "KILN_EXTENT takes a KILN_SIZE, which '%s' is not",
                 field->name->text);
        return expr_integer(job, &type_int, (uint64_t)field->extent);
    }
    const struct type *type = p->program->params_type;
    struct expr *context =
        p->around.unevaluated && !p->function.variable ? NULL : context_for(p, word);
    struct expr *all = expr_builtin(job, BUILTIN_PARAMS, type_pointer(job, type), context, NULL, 0);
    return expr_member(job, expr_deref(job, all),
                       &type->record->members.items[field - p->program->params.list.items]);
}

static struct expr *parse_constant_memory(struct parser *p, const struct token *word)
{
    struct job *job = p->job;
    const struct type *type = type_qualified(job, parse_type_name(p), QUALIFIER_CONST);
    if (p->function.variable)
        p->function.variable->makes_pointers |= type_holds_pointer(type);
    return expr_builtin(job, BUILTIN_CONSTANT_MEMORY, type_pointer(job, type), context_for(p, word),
                        NULL, 0);
}

static struct expr *parse_failure(struct parser *p, const struct token *word)
{
    struct job *job = p->job;
    if (!at(p, TOKEN_STRING) || !p->function.variable)
        fail_expected(p, "a string, in a function,");
    const struct token string = advance(p);
    const struct place place = place_in_file(word->place);
    const char *text = literal_text(job, &string);
    if (keyword_of(word) == KEYWORD_ASSERT)
        text = job_format(job, "%s:%u: assertion `%s` failed in `%s`", place.origin->path,
                          place.line, text, p->function.variable->name->text);
    struct expr *message = expr_text(job, p->program, text);
    return expr_builtin(job, BUILTIN_FAIL, &type_void, NULL, &message, 1);
}

static const struct type *type_of_operand(struct parser *p, const struct token *word,
                                          const struct type *type, bool takes_reals)
{
    if (type_is_number(type) && (type->bytes == 4 || type->bytes == 8) &&
        (takes_reals || type->kind != TYPE_REAL))
        return type_promoted(type);
    fail(p, word->place, "%s takes 32- and 64-bit integers%s, not '%s'", word->name->text,
         takes_reals ? " and floats" : "", type_spell(p->job, type));
}

static const struct type *type_of_atomic(struct parser *p, const struct token *word,
                                         struct expr **pointer)
{
    const bool is_bitwise = strstr(word->name->text, "_or") || strstr(word->name->text, "_and");
    *pointer = value_of(p, *pointer);
    const struct type *type = (*pointer)->type;
    if (type->kind != TYPE_POINTER)
        fail(p, (*pointer)->place, "%s takes an address, such as &counts[i], not '%s'",
             word->name->text, type_spell(p->job, type));
    if (type->base->qualifiers & QUALIFIER_CONST)
        fail(p, (*pointer)->place, "%s cannot change the read-only '%s'", word->name->text,
             type_spell(p->job, type->base));
    return type_of_operand(p, word, type->base, !is_bitwise);
}

static struct expr *parse_builtin(struct parser *p, const struct token *word, enum builtin builtin)
{
    static const size_t counts[] = {
        [FORM_COLLECTIVE] = 1, [FORM_BROADCAST] = 2, [FORM_EXCHANGE] = 3,
        [FORM_VOTE] = 1,       [FORM_RAISE] = 4,     [FORM_ATOMIC] = 2};
    const enum builtin_form form = builtins[builtin].form;
    const size_t count =
        counts[form] + (builtin == BUILTIN_ATOMIC_CAS || builtin == BUILTIN_SHARED_ATOMIC_CAS);
    struct expr *context = form < FORM_FENCE ? context_for(p, word) : NULL;
    expr_list list = {0};
    parse_arguments(p, &list);
    if (list.count != count)
        fail(p, word->place, "%s takes %zu argument%s, not %zu", word->name->text, count,
             count == 1 ? "" : "s", list.count);
    const struct type *type = form == FORM_BLOCK_NUMBER    ? &type_long
                              : form == FORM_THREAD_NUMBER ? &type_int
                                                           : &type_void;
    if (count > 0 && form == FORM_VOTE) {
        type = builtin == BUILTIN_WARP_BALLOT ? &type_uint : &type_int;
        list.items[0] = convert_implicitly(p, list.items[0], &type_bool, "an argument");
    } else if (count > 0 && form == FORM_ATOMIC)
        type = type_of_atomic(p, word, list.items);
    else if (count > 0 && form != FORM_RAISE)
        type = type_of_operand(p, word, type_promoted(value_of(p, list.items[0])->type), true);
    for (size_t i = form == FORM_ATOMIC; i < count; i++)
        list.items[i] = convert_implicitly(
            p, list.items[i],
            form == FORM_RAISE                                           ? &type_long
            : (form == FORM_BROADCAST || form == FORM_EXCHANGE) && i > 0 ? &type_int
                                                                         : type,
            "an argument");
    struct expr *expr = expr_builtin(p->job, builtin, type, context, list.items, count);
    job_recycle(p->job, list.items, list.capacity * sizeof(struct expr *));
    return expr;
}

struct expr *parse_dialect_expression(struct parser *p)
{
    const struct token word = advance(p);
    const enum keyword keyword = keyword_of(&word);
    if (keyword >= KEYWORD_BUILTIN)
        return parse_builtin(p, &word, (enum builtin)(keyword - KEYWORD_BUILTIN));
    expect(p, '(');
    struct expr *expr = keyword == KEYWORD_AT         ? parse_at(p)
                        : keyword == KEYWORD_CONSTANT ? parse_constant_memory(p, &word)
                        : keyword >= KEYWORD_ASSERT   ? parse_failure(p, &word)
                                                      : parse_param(p, &word);
    expect(p, ')');
    return expr;
}
