/* The calls of <kiln/algorithms.h>. */
#include "python/core/module.h"
#include "python/core/waiting.h"

#include <kiln/algorithms.h>

struct request {
    const char *name;
    kiln_span spans[4];
    double low, high;
    kiln_order order;
};

static int to_span(PyObject *tuple, void *out)
{
    void *data = NULL;
    long long count = 0;
    int kind = 0;
    Py_ssize_t bytes = 0;
    if (!PyArg_ParseTuple(tuple, "O&Lin", to_address, &data, &count, &kind, &bytes))
        return 0;
    kiln_span *span = out;
    *span = kiln_span_of(data, count, (kiln_type_kind)kind, (size_t)bytes);
    span->flags = KILN_SPAN_BORROWED;
    return 1;
}

static kiln_status queue(kiln_stream *stream, const struct request *request)
{
    static const struct {
        const char *name;
        kiln_status (*call)(kiln_stream *stream, kiln_span in, kiln_span out);
    } plain[] = {{"sum", kiln_sum},
                 {"norm", kiln_norm},
                 {"min", kiln_min},
                 {"max", kiln_max},
                 {"argmin", kiln_argmin},
                 {"argmax", kiln_argmax},
                 {"exclusive_scan", kiln_exclusive_scan},
                 {"inclusive_scan", kiln_inclusive_scan}};
    const char *name = request->name;
    const kiln_span *spans = request->spans;
    for (size_t i = 0; i < sizeof plain / sizeof *plain; i++)
        if (strcmp(name, plain[i].name) == 0)
            return plain[i].call(stream, spans[0], spans[1]);
    if (strcmp(name, "dot") == 0)
        return kiln_dot(stream, spans[0], spans[1], spans[2]);
    if (strcmp(name, "compact") == 0)
        return kiln_compact(stream, spans[0], spans[1], spans[2], spans[3]);
    if (strcmp(name, "histogram") == 0)
        return kiln_histogram(stream, spans[0], request->low, request->high, spans[1]);
    if (strcmp(name, "sort") == 0)
        return kiln_sort(stream, spans[0], spans[1], request->order);
    return kiln_sort_pairs(stream, spans[0], spans[1], spans[2], spans[3], request->order);
}

FUNCTION(algorithm)
{
    PyObject *owner = NULL, *keep = NULL;
    struct request request = {0};
    kiln_span *spans = request.spans;
    int waits = 0, descends = 0;
    if (!PyArg_ParseTuple(args, "sOpO(ddp)O&O&|O&O&", &request.name, &owner, &waits, &keep,
                          &request.low, &request.high, &descends, to_span, &spans[0], to_span,
                          &spans[1], to_span, &spans[2], to_span, &spans[3]))
        return NULL;
    request.order = descends ? KILN_DESCENDING : KILN_ASCENDING;
    kiln_stream *stream = stream_of(owner);
    struct waiting waiting;
    if (!stream)
        return NULL;
    waiting_begin(&waiting);
    kiln_status status = queue(stream, &request);
    if (status == KILN_OK && waits)
        status = kiln_stream_sync(stream);
    return waiting_end(&waiting, status, owner, keep);
}

PyMethodDef algorithm_functions[] = {ENTRY(algorithm), {0}};
