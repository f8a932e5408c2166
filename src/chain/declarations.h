/* Processors, resources, chains and steps. They are fixed once the first job begins. */
#ifndef KILN_CHAIN_DECLARATIONS_H
#define KILN_CHAIN_DECLARATIONS_H

#include "src/chain/pool.h"
#include "src/chain/roster.h"
#include "src/chain/side.h"

struct kiln_processor {
    char name[NAME_BYTES];
    kiln_pipeline *pipeline;
    char *type, *built_in;
    size_t bytes, count, offset;
    size_t first; /* among a job's instances */
    size_t start; /* in an image: a buffer that holds every instance of every processor */
    size_t row;
};

/* In the order of their options' choices. */
enum kind { KIND_SCRATCH, KIND_INPUT, KIND_OUTPUT, KIND_HOST, KIND_EXTERNAL, KIND_CUSTOM };
enum lifetime { LIFETIME_EVENT, LIFETIME_PERMANENT, LIFETIME_STACK };

struct kiln_resource {
    char name[NAME_BYTES], group[NAME_BYTES];
    kiln_processor *processor;
    kiln_layout_function layout;
    void *user;
    int kind, lifetime, zero;
    size_t first;              /* among a job's holdings or, if permanent, the pipeline's */
    size_t rows[SIDES];        /* for transfers to each side */
    struct usage usage[SIDES]; /* guarded by that side's pool */
};

struct kiln_chain {
    char name[NAME_BYTES];
    kiln_pipeline *pipeline;
    struct roster steps, tags; /* the tags that are open */
    size_t first;              /* in the pipeline's order */
};

struct use {
    kiln_resource *resource;
    unsigned access;
    bool is_audited; /* see src/chain/audit.h */
};

struct step_kernel {
    kiln_kernel *kernel;
    char *name;
    size_t row; /* shared by the step's kernels of one name */
};

struct kiln_step {
    char name[NAME_BYTES];
    kiln_pipeline *pipeline;
    kiln_step_function function;
    void *user;
    kiln_side place;           /* what was asked for */
    kiln_side side;            /* where it runs: on a `host` device there is only the host */
    size_t scope, scope_after; /* tags open during the step, and those of them that outlast it */
    struct roster uses, kernels;
    size_t row;
};

kiln_step *step_find(const kiln_pipeline *pipeline, const char *name);

/* How the step uses the resource: a kiln_access, or 0. */
unsigned step_access(const kiln_step *step, const kiln_resource *resource);

/* Where an instance lies in an image. */
char *image_instance(char *image, const kiln_processor *processor, size_t index);

void chain_declarations_free(kiln_pipeline *pipeline);

#endif
