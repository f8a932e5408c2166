#include "rtc/guard/guard.h"

#include "base/error.h"
#include "rtc/guard/parser.h"
#include "rtc/guard/place.h"

/* No token takes libtcc more than 1 KiB of stack, so it may read this many that were not checked.
 */
#define UNCHECKED_TOKEN_LIMIT (GUARD_STACK_BYTES / 2 / 1024)

static void parse_unit(struct parser *parser)
{
    if (setjmp(parser->escape))
        return;
    lexer_run(parser);
    while (parser->at->kind != TOKEN_END)
        if (!parser_accept(parser, ';'))
            parse_declaration(parser);
}

static kiln_status finding_report(const struct parser *parser, const struct finding *finding,
                                  kiln_status status)
{
    struct text place = {0};
    place_describe(&place, parser->text, parser->length, finding->offset);
    TRY(text_check(&place));
    error_describe("%s: %s", place.data, finding->message);
    text_free(&place);
    return status;
}

static kiln_status parser_verdict(const struct parser *parser, bool *understood)
{
    if (parser->stop == STOP_NO_MEMORY)
        return FAIL_NO_MEMORY();
    if (parser->stop == STOP_LIMIT)
        return finding_report(parser, &parser->failure, KILN_ERR_INVALID);
    if (parser->finding)
        return finding_report(parser, parser->finding, KILN_ERR_COMPILE);
    if (parser->stop == STOP_NONE)
        return KILN_OK;
    const size_t unchecked = parser->token_count - (size_t)(parser->at - parser->tokens);
    *understood = parser->stop != STOP_SYNTAX || unchecked > UNCHECKED_TOKEN_LIMIT;
    return finding_report(parser, &parser->failure, *understood ? KILN_ERR_COMPILE : KILN_OK);
}

kiln_status guard_check(const char *text, size_t length, guard_probe_runner *run_probe,
                        bool *understood)
{
    *understood = true;
    if (length > INT32_MAX)
        return FAIL(KILN_ERR_INVALID, "the preprocessed source passes the limit of 2 GiB");
    struct parser parser = {.text = text, .length = length, .run_probe = run_probe};
    parse_unit(&parser);
    const kiln_status status = parser_verdict(&parser, understood);
    parser_free(&parser);
    return status;
}
