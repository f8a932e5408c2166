#include "src/check/report.h"

#include "src/check/code.h"
#include "src/check/wording.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

static bool is_like(const struct side *left, const struct side *right)
{
    return left->stamp.site == right->stamp.site &&
           (left->deed == right->deed ||
            (left->deed && right->deed && left->deed->table == right->deed->table &&
             left->deed->call == right->deed->call));
}

static struct side without_flags(struct side side)
{
    side.act = side.act == ACT_ATOMIC && side.stamp.site & SITE_SIGNALS ? ACT_SIGNAL : side.act;
    side.stamp.site &= ~SITE_FLAGS;
    return side;
}

/* A copy is checked page by page, but is one access. */
struct hazard *report_add(struct run *run, enum hazard_kind kind, struct side before,
                          struct side now)
{
    if (run->is_upset && kind >= HAZARD_UNWRITTEN)
        return NULL;
    before = without_flags(before);
    now = without_flags(now);
    for (struct hazard *known = run->hazards; known < run->hazards + run->hazard_count; known++) {
        if (known->kind == kind && is_like(&known->now, &now) && is_like(&known->before, &before)) {
            known->count += run->op->kind == OP_LAUNCH;
            return NULL;
        }
    }
    if (run->hazard_count == MAX_HAZARDS) {
        run->findings->has_more = true;
        return NULL;
    }
    struct hazard *hazard = &run->hazards[run->hazard_count++];
    *hazard = (struct hazard){kind, before, now, .count = 1, .cure = wording_cure(kind)};
    return hazard;
}

void report_words(struct hazard *hazard, const char *cure, const char *format, ...)
{
    if (!hazard)
        return;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(hazard->what, sizeof hazard->what, format, arguments);
    va_end(arguments);
    hazard->cure = cure ? cure : hazard->cure;
}

/* ---- Places ---- */

static int64_t divide_down(int64_t a, int64_t b)
{
    return a / b - (a % b < 0);
}

struct element_words report_element(const struct run *run, struct hazard *hazard,
                                    const struct check_variable *variable, int64_t offset,
                                    size_t bytes)
{
    struct element_words words = {""};
    if (!hazard || !variable || !variable->name)
        return words;
    const int64_t element = variable->element < 0 ? (int64_t)bytes : variable->element;
    size_t rows = 0;
    while (rows < CHECK_ROWS && variable->rows[rows] > 0)
        rows++;
    hazard->variable = code_text(run->deed->table, variable->name);
    hazard->index_count = element > 0 ? rows + 1 : 0;
    hazard->index[0] = element > 0 ? divide_down(offset, element) : 0;
    for (size_t i = 0; i < rows && element > 0; i++) {
        const int64_t outer = divide_down(hazard->index[0], variable->rows[i]);
        hazard->index[rows - i] = hazard->index[0] - outer * variable->rows[i];
        hazard->index[0] = outer;
    }
    int length = snprintf(words.text, sizeof words.text, "%.100s", hazard->variable);
    for (size_t i = 0; i < hazard->index_count; i++)
        length += snprintf(words.text + length, sizeof words.text - (size_t)length, "[%" PRId64 "]",
                           hazard->index[i]);
    return words;
}

static struct area_words describe_object(const struct hazard *hazard, const struct object *object,
                                         uintptr_t address)
{
    static const char *const kinds[CHECK_NAME] = {
        [CHECK_PARAMS] = "the parameters", [CHECK_STATIC] = "static",
        [CHECK_GLOBAL] = "__device__",     [CHECK_GLOBAL_CONSTANT] = "__constant__",
        [CHECK_SHARED] = "shared",         [CHECK_DYNAMIC_SHARED] = "dynamic shared",
        [CHECK_PRIVATE] = "KILN_PRIVATE",  [CHECK_LOCAL] = "local"};
    struct area_words words;
    char name[128] = "memory from malloc";
    const bool is_static = object_is(object, CHECK_GLOBAL) && hazard->now.deed &&
                           !hazard->now.deed->routine->declarations->is_cuda;
    if (object->holder == HELD_BY_POOL)
        snprintf(name, sizeof name, "a piece of allocation %" PRIu64, object->area->number);
    else if (object->holder == HELD_BY_VARIABLE && hazard->variable)
        snprintf(name, sizeof name, "%s `%.100s`",
                 kinds[is_static ? CHECK_STATIC : object->variable->kind], hazard->variable);
    else if (object->holder == HELD_BY_VARIABLE)
        snprintf(name, sizeof name, "%s",
                 object_is(object, CHECK_LOCAL)    ? "a temporary value"
                 : object_is(object, CHECK_STATIC) ? "a literal"
                                                   : kinds[object->variable->kind]);
    snprintf(words.text, sizeof words.text, "offset %td of %s (%zu bytes)",
             (ptrdiff_t)(address - object->extent.start), name, object->extent.bytes);
    return words;
}

void report_place(const struct run *run, struct hazard *hazard, const struct object *object,
                  const struct area *area, uintptr_t address, size_t bytes)
{
    if (!hazard)
        return;
    const struct element_words element =
        report_element(run, hazard, object ? object->variable : NULL,
                       object ? (int64_t)(address - (uintptr_t)object->start) : 0, bytes);
    struct area_words words;
    if (object && (object->holder == HELD_BY_POOL || object->holder >= HELD_BY_HEAP))
        words = describe_object(hazard, object, address);
    else if (area)
        words = area_describe(area, address);
    else
        snprintf(words.text, sizeof words.text, "address 0x%" PRIxPTR, address);
    const bool has_index = hazard->index_count > 0;
    hazard->area = area;
    report_words(hazard, NULL, "%zu byte%s at %s%s%s%s", bytes, bytes == 1 ? "" : "s", words.text,
                 has_index ? ", in `" : "", has_index ? element.text : "", has_index ? "`" : "");
}

/* ---- What is no mistake after all ---- */

static bool may_be_peek(const struct side *side, const struct side *other)
{
    return side->deed && side->act == ACT_READ &&
           (other->act == ACT_ATOMIC || other->act == ACT_SIGNAL);
}

static bool is_peek(const struct run *run, const struct side *side, const struct side *other)
{
    if (!may_be_peek(side, other) || side->deed->table != run->deed->table)
        return false;
    for (size_t i = 0; i < run->peek_count; i++)
        if (run->peeks[i] == side->stamp.site)
            return true;
    return false;
}

/* In another order of the threads it would have been written. */
static bool came_too_early(const struct run *run, const struct hazard *read)
{
    for (const struct hazard *race = run->hazards; race < run->hazards + run->hazard_count; race++)
        if ((race->kind == HAZARD_THREADS || race->kind == HAZARD_BLOCKS) && !race->is_signal &&
            race->now.act == ACT_WRITE &&
            (read->is_of_copy ? race->before.act == ACT_READ
                              : race->area == read->area && race->before.act == read->now.act &&
                                    is_like(&race->before, &read->now)))
            return true;
    return false;
}

static bool is_mistake(const struct run *run, const struct hazard *hazard)
{
    return !hazard->is_signal && !is_peek(run, &hazard->now, &hazard->before) &&
           !is_peek(run, &hazard->before, &hazard->now) &&
           !(hazard->kind == HAZARD_UNWRITTEN && came_too_early(run, hazard));
}

/* A word that holds all that its reader needs may be signalled with no fence. */
static bool needs_fence(const struct run *run)
{
    for (const struct hazard *race = run->hazards; race < run->hazards + run->hazard_count; race++)
        if (race->kind == HAZARD_BLOCKS && is_mistake(run, race))
            return true;
    return false;
}

bool report_is_certain(const struct run *run)
{
    for (const struct hazard *hazard = run->hazards; hazard < run->hazards + run->hazard_count;
         hazard++)
        if (!hazard->is_signal && !may_be_peek(&hazard->now, &hazard->before) &&
            !may_be_peek(&hazard->before, &hazard->now))
            return true;
    return run->findings->count > 0;
}

void report_hazards(struct run *run)
{
    for (const struct hazard *hazard = run->hazards; hazard < run->hazards + run->hazard_count;
         hazard++)
        if (hazard->is_signal ? needs_fence(run) : is_mistake(run, hazard))
            wording_add(hazard, run->findings);
    run->hazard_count = 0;
}
