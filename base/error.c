#include "base/error.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *const status_names[] = {
    [KILN_OK] = "KILN_OK",
    [KILN_ERR_INVALID] = "KILN_ERR_INVALID",
    [KILN_ERR_NO_MEMORY] = "KILN_ERR_NO_MEMORY",
    [KILN_ERR_NOT_FOUND] = "KILN_ERR_NOT_FOUND",
    [KILN_ERR_COMPILE] = "KILN_ERR_COMPILE",
    [KILN_ERR_KERNEL] = "KILN_ERR_KERNEL",
    [KILN_ERR_HAZARD] = "KILN_ERR_HAZARD",
    [KILN_ERR_TIMEOUT] = "KILN_ERR_TIMEOUT",
    [KILN_ERR_IO] = "KILN_ERR_IO",
    [KILN_ERR_UNAVAILABLE] = "KILN_ERR_UNAVAILABLE",
    [KILN_ERR_DEVICE] = "KILN_ERR_DEVICE",
};

/* The message is on the heap, because compiler logs are long and thread-local storage comes out of
 * every thread's stack. The key frees it when the thread ends. */
static pthread_key_t message_key;
static pthread_once_t message_key_once = PTHREAD_ONCE_INIT;
static bool have_message_key;

static _Thread_local struct {
    bool failed, raised;
    bool has_findings; /* they follow the message's null */
    int64_t values[4];
} last;

static void create_message_key(void)
{
    have_message_key = pthread_key_create(&message_key, free) == 0;
}

/* Installs a message, which this takes over, and returns the previous one. */
static char *exchange_message(char *message)
{
    pthread_once(&message_key_once, create_message_key);
    char *previous = have_message_key ? pthread_getspecific(message_key) : NULL;
    if (!have_message_key || pthread_setspecific(message_key, message) != 0)
        free(message);
    return previous;
}

void error_describe(const char *format, ...)
{
    const int cause = errno;
    char *message = NULL;
    va_list arguments;
    va_start(arguments, format);
    if (vasprintf(&message, format, arguments) < 0)
        message = NULL;
    va_end(arguments);
    error_restore((struct error_state){message, true, false, false});
    errno = cause;
}

struct error_state error_set_aside(void)
{
    return (struct error_state){exchange_message(NULL), last.failed, last.raised,
                                last.has_findings};
}

void error_restore(struct error_state state)
{
    free(exchange_message(state.message));
    last.failed = state.failed;
    last.raised = state.raised;
    last.has_findings = state.has_findings;
}

void error_set_raise(const int64_t values[4])
{
    memcpy(last.values, values, sizeof last.values);
    last.raised = true;
}

void error_describe_findings(const char *message, const char *json)
{
    error_describe("%s%c%s", message, '\0', json ? json : "[]");
    last.has_findings = true;
}

const char *kiln_last_findings(void)
{
    const char *message =
        last.has_findings && have_message_key ? pthread_getspecific(message_key) : NULL;
    return message ? message + strlen(message) + 1 : "[]";
}

const char *kiln_last_error(void)
{
    if (!last.failed)
        return "";
    const char *message = have_message_key ? pthread_getspecific(message_key) : NULL;
    return message ? message : "out of memory";
}

kiln_status kiln_last_raise(int64_t out[4])
{
    if (!out)
        return FAIL(KILN_ERR_INVALID, "kiln_last_raise: `out` is null");
    /* Asking must not replace the message of the failure that is being asked about. */
    if (!last.raised)
        return last.failed ? KILN_ERR_NOT_FOUND
                           : FAIL(KILN_ERR_NOT_FOUND, "no kernel has raised an error");
    memcpy(out, last.values, sizeof last.values);
    return KILN_OK;
}

const char *kiln_status_name(kiln_status status)
{
    const size_t index = (size_t)status;
    return index < sizeof status_names / sizeof *status_names ? status_names[index]
                                                              : "an unknown status";
}

void outcome_keep(struct outcome *outcome, kiln_status status)
{
    outcome_clear(outcome);
    outcome->status = status;
    if (status != KILN_OK)
        outcome->message = strdup(kiln_last_error());
    if (status == KILN_ERR_HAZARD)
        outcome->findings = strdup(kiln_last_findings());
}

kiln_status outcome_report(const struct outcome *outcome)
{
    if (outcome->status == KILN_OK)
        return KILN_OK;
    error_describe_findings(outcome->message ? outcome->message : "out of memory",
                            outcome->findings);
    return outcome->status;
}

void outcome_clear(struct outcome *outcome)
{
    free(outcome->message);
    free(outcome->findings);
    *outcome = (struct outcome){0};
}
