#include "base/log.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static kiln_log_callback destination;
static void *destination_user;

static void forget_lock(void)
{
    pthread_mutex_init(&lock, NULL);
}

__attribute__((constructor)) static void prepare_for_fork(void)
{
    pthread_atfork(NULL, NULL, forget_lock);
}

void kiln_log_set_callback(kiln_log_callback callback, void *user)
{
    pthread_mutex_lock(&lock);
    destination = callback;
    destination_user = user;
    pthread_mutex_unlock(&lock);
}

void log_deliver(kiln_log_level level, const char *message)
{
    pthread_mutex_lock(&lock);
    if (destination)
        destination(destination_user, level, message);
    else
        fprintf(stderr, "kiln: %s%s\n", level == KILN_LOG_WARN ? "warning: " : "", message);
    pthread_mutex_unlock(&lock);
}

void log_write(const struct log *log, kiln_log_level level, const char *format, ...)
{
    if (!log_wants(log, level))
        return;
    char *message = NULL;
    va_list arguments;
    va_start(arguments, format);
    const int length = vasprintf(&message, format, arguments);
    va_end(arguments);
    if (length < 0)
        return;
    log_deliver(level, message);
    free(message);
}
