/* What all parts of the grammar use: memory, ways to stop, and scopes. */
#include "rtc/guard/parser.h"

#include "base/common.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Below the size at which malloc maps fresh pages. */
#define CHUNK_BYTES (32 * KIB)

struct chunk {
    struct chunk *next;
};

void *parser_allocate(struct parser *parser, size_t bytes)
{
    bytes = roundup(bytes, sizeof(void *));
    if (bytes > parser->spare_bytes) {
        const size_t room = MAX(bytes, CHUNK_BYTES);
        struct chunk *chunk = malloc(sizeof *chunk + room);
        if (!chunk)
            parser_stop(parser, STOP_NO_MEMORY, "out of memory");
        chunk->next = parser->chunks;
        parser->chunks = chunk;
        parser->spare = (char *)(chunk + 1);
        parser->spare_bytes = room;
    }
    void *memory = parser->spare;
    parser->spare += bytes;
    parser->spare_bytes -= bytes;
    return memset(memory, 0, bytes);
}

void parser_free(struct parser *parser)
{
    free(parser->tokens);
    while (parser->chunks) {
        struct chunk *chunk = parser->chunks;
        parser->chunks = chunk->next;
        free(chunk);
    }
}

void parser_refuse(struct parser *parser, const struct token *where, const char *format, ...)
{
    if (parser->finding)
        return;
    struct finding *finding = NEW(parser, struct finding);
    finding->offset = where->offset;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(finding->message, sizeof finding->message, format, arguments);
    va_end(arguments);
    parser->finding = finding;
}

void parser_stop(struct parser *parser, enum stop stop, const char *format, ...)
{
    parser->stop = stop;
    parser->failure.offset = parser->at ? parser->at->offset : 0;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(parser->failure.message, sizeof parser->failure.message, format, arguments);
    va_end(arguments);
    longjmp(parser->escape, 1);
}

void parser_stop_expecting(struct parser *parser, const char *what)
{
    if (parser->at->kind == TOKEN_FOREIGN)
        parser_stop(parser, STOP_REFUSED, "the tcc tier does not take '%.*s'",
                    (int)parser->at->name->length, parser->at->name->text);
    parser_stop(parser, STOP_SYNTAX, "error: %s expected", what);
}

void parser_stop_nesting(struct parser *parser)
{
    parser_stop(parser, STOP_LIMIT, "the source nests deeper than the limit of %d levels",
                NESTING_LIMIT);
}

struct name *parser_expect_name(struct parser *parser)
{
    if (parser->at->kind != TOKEN_NAME)
        parser_stop_expecting(parser, "identifier");
    return parser->at++->name;
}

void parser_skip_brackets(struct parser *parser)
{
    if (!parser->at->span)
        parser_stop(parser, STOP_SYNTAX, "error: '%c' is not closed", parser->at->kind);
    parser->at += parser->at->span + 1;
}

static struct symbol **name_slot(struct name *name, enum symbol_kind kind)
{
    return kind == SYMBOL_TAG ? &name->tag : &name->symbol;
}

struct symbol *scope_declare(struct parser *parser, struct name *name, enum symbol_kind kind,
                             const struct type *type)
{
    struct symbol *symbol = NEW(parser, struct symbol), **slot = name_slot(name, kind);
    *symbol = (struct symbol){parser->symbols, *slot, name, type, 0, parser->scope, kind};
    parser->symbols = *slot = symbol;
    return symbol;
}

void scope_open(struct parser *parser)
{
    parser->scope++;
}

void scope_close(struct parser *parser)
{
    struct symbol *symbol = parser->symbols;
    for (; symbol && symbol->scope == parser->scope; symbol = symbol->older)
        *name_slot(symbol->name, symbol->kind) = symbol->hidden;
    parser->symbols = symbol;
    if (parser->function.first_vla_scope == parser->scope)
        parser->function.first_vla_scope = -1;
    parser->scope--;
}
