#include "src/check/code.h"

#include "base/common.h"

#include <link.h>
#include <stdlib.h>
#include <string.h>

#define SHARED_LABEL "kiln_shared_start_" /* see <kiln/detail/check_dialect.h> */

struct symbols {
    const ElfW(Sym) * items;
    size_t count;
    const char *names;
};

static void destroy(struct routine_extra *extra)
{
    struct code *code = CONTAINER_OF(extra, struct code, extra);
    for (size_t i = 0; i < code->shared_count; i++)
        free(code->shared[i].name);
    for (struct line *line = code->lines, *next; line; line = next) {
        next = line->next;
        free(line->text);
        free(line);
    }
    free(code->shared);
    free(code);
}

/* Its bytes in an ELF file, or none. */
static struct extent find_section(const char *file, const char *name)
{
    const ElfW(Ehdr) *header = (const void *)file;
    const ElfW(Shdr) *sections = (const void *)(file + header->e_shoff);
    const char *names = file + sections[header->e_shstrndx].sh_offset;
    for (const ElfW(Shdr) *section = sections; section < sections + header->e_shnum; section++)
        if (strcmp(names + section->sh_name, name) == 0)
            return (struct extent){(uintptr_t)file + section->sh_offset, section->sh_size};
    return (struct extent){0};
}

static struct symbols find_symbols(const char *file)
{
    const struct extent table = find_section(file, ".symtab");
    return (struct symbols){(const void *)table.start, table.bytes / sizeof(ElfW(Sym)),
                            (const char *)find_section(file, ".strtab").start};
}

/* DWARF lists the shapes of its entries, and a bit-field's holds DW_AT_bit_size as DW_FORM_data1.
 * After a zero, the same two bytes start a new shape. */
static bool has_bit_fields(const char *file)
{
    const struct extent shapes = find_section(file, ".debug_abbrev");
    const unsigned char *bytes = (const void *)shapes.start;
    for (size_t at = 2; at < shapes.bytes; at++)
        if (bytes[at - 2] != 0 && bytes[at - 1] == 0x0d && bytes[at] == 0x0b)
            return true;
    return false;
}

/* gcc calls a function's static variable tile.0, and clang kiln_body_k.tile or kiln_body_k.tile.1.
 */
static char *source_name(const char *symbol)
{
    size_t end = strlen(symbol);
    const char *dot = strrchr(symbol, '.');
    if (dot && dot[1] >= '0' && dot[1] <= '9')
        end = (size_t)(dot - symbol);
    dot = memrchr(symbol, '.', end);
    return dot ? strndup(dot + 1, end - (size_t)(dot + 1 - symbol)) : strndup(symbol, end);
}

static bool list_shared(struct code *code)
{
    const struct symbols symbols = find_symbols(code->build->file);
    const uintptr_t base = code->build->base;
    code->statics.start = base;
    for (size_t i = 0; symbols.names && i < symbols.count; i++)
        if (strcmp(symbols.names + symbols.items[i].st_name, SHARED_LABEL) == 0)
            code->statics.bytes = symbols.items[i].st_value;
    code->shared = calloc(symbols.count + 1, sizeof *code->shared);
    for (size_t i = 0; code->shared && code->statics.bytes > 0 && i < symbols.count; i++) {
        const ElfW(Sym) *symbol = &symbols.items[i];
        if (symbol->st_value <= code->statics.bytes || symbol->st_size == 0)
            continue;
        char *name = source_name(symbols.names + symbol->st_name);
        if (!name)
            return false;
        code->shared[code->shared_count++] =
            (struct shared_variable){{base + symbol->st_value, symbol->st_size}, name};
    }
    return code->shared != NULL;
}

struct code *code_obtain(struct routine *routine, kiln_entry_ *entry)
{
    for (struct routine_extra *extra = routine->extras; extra; extra = extra->next)
        if (CONTAINER_OF(extra, struct code, extra)->entry == entry)
            return CONTAINER_OF(extra, struct code, extra);
    const struct variant *variant = routine_find_variant(routine, entry);
    struct code *code = malloc(sizeof *code);
    if (!code)
        return NULL;
    *code = (struct code){.extra = {routine->extras, destroy},
                          .entry = entry,
                          .module = routine->module,
                          .build = &variant->native_image->checked};
    code->loads_to_store = routine->module->rtc->cc.is_clang && has_bit_fields(code->build->file);
    if (!list_shared(code)) {
        destroy(&code->extra);
        return NULL;
    }
    routine->extras = &code->extra;
    return code;
}
