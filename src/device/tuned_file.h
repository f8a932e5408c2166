/* The files that `kiln tune` writes and tuned= reads:
 *
 *     {"kiln_tuned": 1, "devices": {"DEVICE": [ENTRY, ...]}}
 *
 * An entry is one kernel's best setting on that device, for one source. */
#ifndef KILN_DEVICE_TUNED_FILE_H
#define KILN_DEVICE_TUNED_FILE_H

#include "base/document.h"

/* An entry's "launch". Its texts are formulas (base/formula.h) of the kernel's integer arguments
 * and parameters, and of block.x, block.y and block.z. Any may be null. */
struct tuned_launch {
    const char *block, *grid, *shared;
    const char *grid_if; /* `grid` holds only if this does */
    const char *where;   /* the setting is valid only if this holds */
    int fixes_block;     /* the code was compiled to fit the block, so no other will do */
    int fixes_grid;      /* likewise */
};

/* It borrows from the JSON. Only the first three are never null. */
struct tuned_entry {
    json_t *json;
    const char *kernel;   /* as it was named to the tuner, such as "sum<float, TILE>" */
    const char *source;   /* see tuned_source_key() */
    const char *instance; /* of a template: "sum<float, 16>" */
    const char *alias;    /* the template's bare name, if all of its arguments were tuned */
    json_t *defines, *parameters;
    struct tuned_launch launch;
};

/* Reads a file, and checks all of its entries. */
kiln_status tuned_file_read(const char *path, json_t **out);

/* A file with no entries; null if memory ran out. */
json_t *tuned_file_create(void);

kiln_status tuned_entry_read(json_t *json, struct tuned_entry *out);

/* Whether they are the same but for blanks. `left` may be null. */
bool tuned_names_agree(const char *left, const char *right);

#endif
