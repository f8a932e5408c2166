/* The calling thread's last failure. */
#ifndef KILN_BASE_ERROR_H
#define KILN_BASE_ERROR_H

#include <errno.h>
#include <kiln.h>

/* The arguments may include kiln_last_error(), to put context in front of a cause. It keeps
 * errno. */
__attribute__((format(printf, 1, 2))) void error_describe(const char *format, ...);

/* Sets the message and yields the status: `return FAIL(KILN_ERR_INVALID, "%s is empty", path);`.
 * A macro, so that static analysis sees which status is returned. */
#define FAIL(status, ...) (error_describe(__VA_ARGS__), (kiln_status)(status))
#define FAIL_NO_MEMORY() FAIL(KILN_ERR_NO_MEMORY, "out of memory")

/* After a call of the system that has set errno. */
#define FAIL_SYSTEM(...) FAIL(errno == ENOMEM ? KILN_ERR_NO_MEMORY : KILN_ERR_IO, __VA_ARGS__)

/* Returns from the calling function if `call` fails. */
#define TRY(call)                                                                                  \
    do {                                                                                           \
        const kiln_status tried_ = (call);                                                         \
        if (tried_ != KILN_OK)                                                                     \
            return tried_;                                                                         \
    } while (0)

/* Fails, naming the public function, if one of its pointers is null. */
#define REQUIRE(pointer)                                                                           \
    TRY((pointer) ? KILN_OK : FAIL(KILN_ERR_INVALID, "%s: `%s` is null", __func__, #pointer))

/* Sets what kiln_last_raise() returns. Call it after error_describe(), which forgets it. */
void error_set_raise(const int64_t values[4]);

/* Sets the message, and what kiln_last_findings() returns, unless that is null. */
void error_describe_findings(const char *message, const char *json);

/* Brackets work whose failures are not the caller's, so that they leave its last error as it was.
 */
struct error_state {
    char *message;
    bool failed, raised, has_findings;
};
struct error_state error_set_aside(void);
void error_restore(struct error_state state);

/* A failure kept for later, or for another thread. Zeroed, it is success. */
struct outcome {
    kiln_status status;
    char *message;
    char *findings; /* or null */
};

/* Keeps `status` and, if it is a failure, this thread's message and findings. */
void outcome_keep(struct outcome *outcome, kiln_status status);

/* Makes the kept failure this thread's own, and returns its status. */
kiln_status outcome_report(const struct outcome *outcome);
void outcome_clear(struct outcome *outcome);

#endif
