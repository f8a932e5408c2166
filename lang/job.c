#include "lang/job.h"

#include "base/stack.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#define STACK_BYTES (64 * MIB) /* only what is touched is memory */
#define FIRST_BUCKETS 1024
#define LEAST_LIST_BYTES 256

struct job_text {
    struct text text;
    struct job_text *next;
};

struct call {
    struct job *job;
    void (*run)(struct job *job, void *context);
    void *context;
};

void job_end(struct job *job, kiln_status status)
{
    job->status = status;
    longjmp(job->exit, 1);
}

void job_try(struct job *job, kiln_status status)
{
    if (status != KILN_OK)
        job_end(job, status);
}

static kiln_status perform(void *context)
{
    struct call *call = context;
    if (setjmp(call->job->exit) == 0)
        call->run(call->job, call->context);
    return call->job->status;
}

kiln_status job_create(const char *path, struct job **out)
{
    struct stack *stack = NULL;
    TRY(stack_create(STACK_BYTES, &stack));
    if (!(*out = malloc(sizeof **out))) {
        stack_destroy(stack);
        return FAIL_NO_MEMORY();
    }
    **out = (struct job){.stack = stack, .path = path};
    return KILN_OK;
}

kiln_status job_continue(struct job *job, void (*run)(struct job *job, void *context),
                         void *context)
{
    const kiln_status status =
        stack_call(job->stack, true, perform, &(struct call){job, run, context});
    for (const struct job_text *text = job->texts; text; text = text->next)
        if (text->text.failed)
            return FAIL_NO_MEMORY();
    return status;
}

void job_destroy(struct job *job)
{
    if (!job)
        return;
    stack_destroy(job->stack);
    for (struct job_text *text = job->texts; text; text = text->next)
        text_free(&text->text);
    chunks_free(&job->memory);
    free(job);
}

kiln_status job_perform(const char *path, void (*run)(struct job *job, void *context),
                        void *context)
{
    struct job *job = NULL;
    TRY(job_create(path, &job));
    const kiln_status status = job_continue(job, run, context);
    job_destroy(job);
    return status;
}

void *job_allocate(struct job *job, size_t bytes)
{
    if (bytes > JOB_MAX_BYTES || job->memory.bytes > JOB_MAX_BYTES - bytes)
        job_end(job, FAIL(KILN_ERR_INVALID,
                          "%s is too large: reading it takes over the limit of %zu MiB", job->path,
                          JOB_MAX_BYTES / MIB));
    void *memory = chunks_take(&job->memory, bytes);
    if (!memory)
        job_end(job, FAIL_NO_MEMORY());
    return memory;
}

static int order_of(size_t bytes)
{
    return 64 - __builtin_clzll(MAX(bytes, LEAST_LIST_BYTES) - 1);
}

void *job_grow(struct job *job, void *items, size_t *capacity, size_t size)
{
    const size_t bytes = *capacity * size;
    const int order = order_of(MAX(2 * bytes, size));
    void *grown = job->spare[order];
    if (grown)
        job->spare[order] = *(void **)grown;
    else
        grown = job_allocate(job, (size_t)1 << order);
    if (bytes > 0)
        memcpy(grown, items, bytes);
    job_recycle(job, items, bytes);
    *capacity = ((size_t)1 << order) / size;
    return grown;
}

void job_recycle(struct job *job, void *items, size_t bytes)
{
    if (bytes == 0)
        return;
    *(void **)items = job->spare[order_of(bytes)];
    job->spare[order_of(bytes)] = items;
}

struct text *job_text(struct job *job)
{
    job->texts = NEW(job, struct job_text, .next = job->texts);
    return &job->texts->text;
}

char *job_format(struct job *job, const char *format, ...)
{
    char small[128];
    va_list arguments;
    va_start(arguments, format);
    const size_t bytes = (size_t)vsnprintf(small, sizeof small, format, arguments) + 1;
    va_end(arguments);
    char *text = job_allocate(job, bytes);
    if (bytes <= sizeof small)
        return memcpy(text, small, bytes);
    va_start(arguments, format);
    vsnprintf(text, bytes, format, arguments);
    va_end(arguments);
    return text;
}

static void add_buckets(struct job *job)
{
    const size_t count = job->bucket_count ? 4 * job->bucket_count : FIRST_BUCKETS;
    struct name **buckets = job_allocate(job, count * sizeof(struct name *));
    for (size_t i = 0; i < job->bucket_count; i++) {
        for (struct name *name = job->buckets[i], *next; name; name = next) {
            next = name->next;
            name->next = buckets[name->hash & (count - 1)];
            buckets[name->hash & (count - 1)] = name;
        }
    }
    job->buckets = buckets;
    job->bucket_count = count;
}

struct name *job_name(struct job *job, const char *text, size_t length)
{
    uint32_t hash = 2166136261; /* FNV-1a, so that the build's own tool needs no library */
    for (size_t i = 0; i < length; i++)
        hash = (hash ^ (unsigned char)text[i]) * 16777619;
    if (job->name_count >= 2 * job->bucket_count)
        add_buckets(job);
    struct name **bucket = &job->buckets[hash & (job->bucket_count - 1)];
    for (struct name *name = *bucket; name; name = name->next)
        if (name->hash == hash && name->length == length && memcmp(name->text, text, length) == 0)
            return name;
    struct name *name = job_allocate(job, sizeof *name + length + 1);
    name->next = *bucket;
    name->hash = hash;
    name->length = (uint32_t)length;
    memcpy(name->text, text, length);
    job->name_count++;
    return *bucket = name;
}
