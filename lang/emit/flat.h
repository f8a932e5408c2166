/* What the files of libtcc's emitter share: flat_expr.c writes expressions, and flat.c the rest. */
#ifndef KILN_LANG_EMIT_FLAT_H
#define KILN_LANG_EMIT_FLAT_H

#include "lang/emit/emit.h"
#include "lang/emit/spell.h"

struct flat {
    struct job *job;
    struct text *out, *prototypes;
    struct string_list *imports;
    LIST_OF(uint64_t) constants; /* the bytes of floats */
};

static inline void put(struct flat *f, const char *text)
{
    text_add(f->out, text);
}

static inline const char *flat_type_name(const struct type *type)
{
    return type->kind == TYPE_BOOL ? type_uchar.name : type->name ? type->name : "char *";
}

/* A struct goes by its address, both ways. */
static inline const char *name_of_result(const struct type *type)
{
    return type->record ? "void" : flat_type_name(type_promoted(type));
}

static inline void put_name(struct flat *f, const char *prefix, size_t number)
{
    put(f, prefix);
    spell_number(f->out, number);
}

static inline int alignment_of(const struct variable *variable)
{
    return MAX(variable->alignment, type_alignment(variable->type));
}

/* Its name then stands for its address. */
static inline bool is_in_memory(const struct variable *variable)
{
    return variable->storage >= STORAGE_STATIC || !type_is_scalar(variable->type) ||
           alignment_of(variable) > variable->type->bytes;
}

/* Writes the start of a call, and declares the function the first time. */
void flat_open_import(struct flat *f, const char *result, const char *name, const char *parameters);

/* Opens what lies at an address, as that type. The address and a `)` follow. */
void flat_put_at(struct flat *f, const struct type *type);

void flat_put_object(struct flat *f, const struct expr *object);
void flat_put_value(struct flat *f, const struct expr *expr);

/* A member of the struct kiln_block_ that `context` points to. */
void flat_put_field(struct flat *f, const struct expr *context, const struct type *type,
                    size_t offset);

#endif
