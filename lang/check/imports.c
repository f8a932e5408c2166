#include "lang/check/imports.h"

#include "lang/tree/library.h"

#include <stdlib.h>

struct import_call {
    struct checking *c;
    struct expr *call; /* with its arguments rewritten */
    struct pointer *pointers;
    struct expr *line;
};

static bool is_named(const struct import_call *i, const char *names)
{
    return strstr(names, job_format(i->c->l->job, " %s ", expr_callee(i->call)->import->name));
}

static struct expr *size_at(const struct import_call *i, size_t index)
{
    return expr_convert(i->c->l->job, i->call->arguments[index], &type_ulong);
}

static struct expr *one_more(const struct import_call *i, struct expr *size)
{
    return make_op(i->c->l, size, '+', expr_integer(i->c->l->job, &type_ulong, 1));
}

/* `most` may be null. */
static struct expr *add_measuring(const struct import_call *i, size_t index, struct expr *most)
{
    struct lowering *l = i->c->l;
    return add_hook(i->c, PORT(measure), &type_ulong,
                    ARGUMENTS(i->pointers[index].object, i->pointers[index].address,
                              is_named(i, " memchr ") ? i->call->arguments[1] : make_int(l, 0),
                              most ? most : expr_integer(l->job, &type_ulong, UINT64_MAX),
                              i->line));
}

static void add_range(const struct import_call *i, size_t index, struct expr *bytes, int how)
{
    add_touch(i->c, i->pointers[index], bytes, 1, how, i->line);
}

/* ---- Formats ---- */

/* For a %s or a %n. */
static void add_printed_pointer(const struct import_call *i, size_t index, const char *flags,
                                const char *letter)
{
    struct lowering *l = i->c->l;
    const char *dot = memchr(flags, '.', (size_t)(letter - flags));
    if (*letter == 'n')
        add_range(i, index,
                  make_long(l, *flags == 'h'    ? 3 - (letter - flags)
                               : flags < letter ? 8
                                                : 4),
                  CHECK_OVERWRITE);
    else if (letter[-1] != 'l')
        add_measuring(i, index,
                      !dot ? NULL
                      : dot[1] == '*'
                          ? size_at(i, index - 1)
                          : expr_integer(l->job, &type_ulong, strtoul(dot + 1, NULL, 10)));
}

/* The pointers that a literal format follows. */
static void add_printed_strings(const struct import_call *i, const struct expr *format, size_t next)
{
    while (format->kind == EXPR_CONVERT)
        format = format->a;
    if (format->kind != EXPR_ADDRESS || format->a->kind != EXPR_VARIABLE)
        return;
    const struct data *data = &format->a->variable->data;
    const char *at = job_format(i->c->l->job, "%.*s", (int)data->bytes.count,
                                data->bytes.count ? (const char *)data->bytes.items : "");
    bool is_astray = false; /* reals travel apart, so one in the wrong place shifts the others */
    for (; (at = strchr(at, '%')) && *++at; at += *at != '\0') {
        const char *flags = at, *end = at + strspn(at, "-+ #'0123456789.*hlLjzt");
        for (; at < end; at++)
            next += *at == '*';
        if (*at == '$' || *at == '\0')
            return;
        if (*at == '%' || *at == 'm')
            continue;
        const struct type *type =
            next < i->call->argument_count ? i->call->arguments[next]->type : &type_void;
        is_astray |= (type->kind == TYPE_REAL) != (strchr("aAeEfFgG", *at) != NULL);
        if (strchr("sn", *at) && (is_astray || type->kind != TYPE_POINTER))
            add_slip_if(i->c, make_int(i->c->l, 1), CHECK_FORMAT, NULL, make_int(i->c->l, *at), 0,
                        i->line);
        else if (strchr("sn", *at) && i->pointers[next].object)
            add_printed_pointer(i, next, flags, at);
        next++;
    }
}

/* What snprintf(0, 0, ...) says, with the terminator. */
static struct expr *add_printed_size(const struct import_call *i, size_t format)
{
    struct lowering *l = i->c->l;
    struct job *job = l->job;
    const struct library_entry entry = library_lookup(name_of(job, "snprintf"));
    struct variable *function =
        variable_make(job, l->program, STORAGE_FUNCTION, library_type(job, &entry));
    function->import =
        memcpy(job_allocate(job, sizeof entry.import), &entry.import, sizeof entry.import);
    expr_list arguments = {0};
    LIST_ADD(job, &arguments, expr_integer(job, i->c->bytes_type, 0));
    LIST_ADD(job, &arguments, expr_integer(job, &type_ulong, 0));
    for (size_t k = format; k < i->call->argument_count; k++)
        LIST_ADD(job, &arguments, i->call->arguments[k]);
    struct expr *address =
        expr_address(job, expr_variable(job, function), type_pointer(job, function->type));
    return one_more(
        i, expr_convert(job, add_copy(l, expr_call(job, address, arguments.items, arguments.count)),
                        &type_ulong));
}

static void add_printing(const struct import_call *i, const struct expr *written)
{
    struct checking *c = i->c;
    const size_t format = (size_t)expr_callee(written)->type->length - 1;
    struct branch branch;
    add_measuring(i, format, NULL);
    add_printed_strings(i, written->arguments[format], format + 1);
    if (format == 0)
        return;
    open_branch(c, expr_unary(c->l->job, '!', add_pause(c)), &branch);
    struct expr *size = add_printed_size(i, format);
    add_range(i, 0, format == 2 ? add_copy(c->l, make_min(c->l, size, size_at(i, 1))) : size,
              CHECK_OVERWRITE);
    close_branch(c, &branch);
}

/* ---- The rest ---- */

/* A `const char *` is a string, and any other pointer takes a result, unless it is null. */
static void add_plain_parameters(const struct import_call *i)
{
    struct lowering *l = i->c->l;
    for (size_t k = 0; k < i->call->argument_count; k++) {
        const struct type *base = i->call->arguments[k]->type->base;
        struct branch branch;
        if (base && base->qualifiers & QUALIFIER_CONST) {
            add_measuring(i, k, NULL);
        } else if (base) {
            open_branch(i->c,
                        base->kind == TYPE_POINTER ? expr_test(l->job, i->pointers[k].address)
                                                   : make_int(l, 1),
                        &branch);
            add_range(i, k, make_long(l, base->bytes), CHECK_OVERWRITE);
            close_branch(i->c, &branch);
        }
    }
}

static void add_tests(struct import_call *i, const struct expr *written)
{
    struct expr *most = i->call->argument_count == 3 ? size_at(i, 2) : NULL;
    if (is_named(i, " printf sprintf snprintf ")) {
        add_printing(i, written);
    } else if (is_named(i, " memcmp ")) {
        add_range(i, 0, most, CHECK_READ);
        add_range(i, 1, most, CHECK_READ);
    } else if (is_named(i, " memchr strncmp ")) {
        for (size_t k = 0; k < 2 && i->pointers[k].object; k++)
            add_measuring(i, k, most);
    } else if (is_named(i, " strcpy strncpy ")) {
        struct expr *length = add_measuring(i, 1, most);
        add_range(i, 0, most ? most : one_more(i, length), CHECK_OVERWRITE);
    } else if (is_named(i, " strcat strncat ")) {
        i->pointers[0].address = expr_offset(i->c->l->job, i->pointers[0].address,
                                             as_long(i->c->l, add_measuring(i, 0, NULL)));
        add_range(i, 0, one_more(i, add_measuring(i, 1, most)), CHECK_OVERWRITE);
    } else {
        add_plain_parameters(i);
    }
}

static struct value add_allocation(const struct import_call *i)
{
    struct checking *c = i->c;
    struct lowering *l = c->l;
    const size_t last = i->call->argument_count - 1;
    const bool clears = is_named(i, " calloc ");
    struct expr *bytes = make_long(l, -1), *limit = expr_integer(l->job, &type_ulong, INT32_MAX);
    if (!is_named(i, " free "))
        bytes = as_long(l, make_min(l, size_at(i, last), limit));
    if (clears)
        bytes = make_op(l, bytes, '*', as_long(l, make_min(l, size_at(i, 0), limit)));
    struct expr *start =
        add_hook(c, PORT(reallocate), c->bytes_type,
                 ARGUMENTS(i->pointers[0].object ? i->pointers[0].address
                                                 : expr_integer(l->job, c->bytes_type, 0),
                           bytes, make_int(l, clears), i->line));
    if (i->call->type->kind == TYPE_VOID)
        return (struct value){0};
    return (struct value){expr_convert(l->job, start, i->call->type), add_resolving(c, start),
                          NULL};
}

static struct value add_moving(const struct import_call *i)
{
    const struct pointer to = i->pointers[0], from = i->pointers[1];
    if (from.object)
        add_hook(i->c, PORT(copy), &type_void,
                 ARGUMENTS(to.object, to.address, from.object, from.address, size_at(i, 2),
                           make_int(i->c->l, CHECK_SOME_BYTES), i->line));
    else
        add_hook(i->c, PORT(fill), &type_void,
                 ARGUMENTS(to.object, to.address, i->call->arguments[1], size_at(i, 2), i->line));
    return (struct value){to.address, to.object, NULL};
}

struct value check_import(struct checking *c, struct expr *call)
{
    struct lowering *l = c->l;
    struct job *job = l->job;
    struct import_call i = {c, expr_call(job, call->a, call->arguments, call->argument_count),
                            job_allocate(job, (call->argument_count + 1) * sizeof *i.pointers),
                            line_here(c, call)};
    i.call->type = call->type;
    for (size_t k = 0; k < call->argument_count; k++) {
        const struct value value = check_value(c, call->arguments[k]);
        i.call->arguments[k] = add_snapshot(l, value.expr);
        i.pointers[k] = (struct pointer){i.call->arguments[k], value.object};
    }
    if (call_moves_bytes(call))
        return add_moving(&i);
    if (is_named(&i, " malloc calloc realloc free "))
        return add_allocation(&i);
    struct value result = {.object =
                               call->type->kind == TYPE_POINTER ? i.pointers[0].object : NULL};
    struct branch branch;
    add_tests(&i, call);
    if (call->type->kind != TYPE_VOID)
        result.expr = add_copy(l, expr_convert(job, make_int(l, 0), call->type));
    open_branch(c, expr_unary(job, '!', add_pause(c)), &branch);
    add_stmt(l, STMT_EXPR, result.expr ? expr_assign(job, result.expr, i.call) : i.call);
    close_branch(c, &branch);
    return result;
}
