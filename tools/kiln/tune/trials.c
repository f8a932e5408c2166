#include "tools/kiln/tune/trials.h"

#include "tools/kiln/scoped.h"

#include <limits.h>
#include <stdlib.h>

const char *const fate_names[FATE_COUNT] = {"pending", "ok",      "differs", "compile", "refused",
                                            "failed",  "crashed", "hung",    "error"};

static kiln_status make_room(struct trials *trials)
{
    if (trials->count < trials->capacity)
        return KILN_OK;
    const size_t capacity = 2 * trials->capacity + 64;
    struct trial **items = reallocarray(trials->items, capacity, sizeof(struct trial *));
    if (!items)
        return FAIL_NO_MEMORY();
    trials->items = items;
    trials->capacity = capacity;
    return KILN_OK;
}

kiln_status trials_add(struct trials *trials, const struct setting *setting, struct trial **out)
{
    SCOPED(text) name = {0};
    *out = NULL;
    setting_describe(trials->space, setting, &name);
    TRY(text_check(&name));
    if (json_object_get(trials->seen, name.data))
        return KILN_OK;
    TRY(make_room(trials));
    trials->seen = trials->seen ? trials->seen : json_object();
    if (json_object_set_new_nocheck(trials->seen, name.data, json_null()) != 0 ||
        !(*out = calloc(1, sizeof **out)))
        return FAIL_NO_MEMORY();
    (*out)->setting = *setting;
    trials->items[trials->count++] = *out;
    return KILN_OK;
}

static int compare_trials(const void *a, const void *b)
{
    const struct trial *left = *(struct trial *const *)a, *right = *(struct trial *const *)b;
    if (left->fate != right->fate)
        return (left->fate == FATE_PENDING ? FATE_COUNT : (int)left->fate) -
               (right->fate == FATE_PENDING ? FATE_COUNT : (int)right->fate);
    if (left->is_barred != right->is_barred)
        return left->is_barred - right->is_barred;
    if (left->fate == FATE_OK && left->place != right->place)
        return (left->place ? left->place : INT_MAX) < (right->place ? right->place : INT_MAX) ? -1
                                                                                               : 1;
    if (left->fate == FATE_OK && left->seconds != right->seconds)
        return left->seconds < right->seconds ? -1 : 1;
    for (size_t i = 0; i < MAX_AXES; i++)
        if (left->setting.at[i] != right->setting.at[i])
            return left->setting.at[i] < right->setting.at[i] ? -1 : 1;
    return 0;
}

size_t trials_rank(struct trials *trials)
{
    qsort(trials->items, trials->count, sizeof(struct trial *), compare_trials);
    return trials_count(trials, FATE_OK);
}

size_t trials_count(const struct trials *trials, enum fate fate)
{
    size_t count = 0;
    for (size_t i = 0; i < trials->count; i++)
        count += trials->items[i]->fate == fate;
    return count;
}

size_t trials_count_tried(const struct trials *trials)
{
    return trials->count - trials_count(trials, FATE_PENDING);
}

void trials_free(struct trials *trials)
{
    for (size_t i = 0; i < trials->count; i++) {
        free(trials->items[i]->reason);
        free(trials->items[i]);
    }
    free(trials->items);
    json_decref(trials->seen);
}

void trial_fail(struct trial *trial, enum fate fate, const char *reason)
{
    free(trial->reason);
    trial->fate = fate;
    trial->reason = strdup(reason);
}
