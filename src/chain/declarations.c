#include "src/chain/declarations.h"

#include "src/chain/pipeline.h"

#include <stdlib.h>

kiln_step *step_find(const kiln_pipeline *pipeline, const char *name)
{
    kiln_step *step = NULL;
    for (size_t i = 0; i < pipeline->chains.count && !step; i++)
        step = roster_find(&((const kiln_chain *)pipeline->chains.items[i])->steps, name);
    return step;
}

unsigned step_access(const kiln_step *step, const kiln_resource *resource)
{
    for (size_t i = 0; i < step->uses.count; i++) {
        const struct use *use = step->uses.items[i];
        if (use->resource == resource)
            return use->access;
    }
    return 0;
}

char *image_instance(char *image, const kiln_processor *processor, size_t index)
{
    return image + processor->start + index * processor->bytes;
}

static void free_step(kiln_step *step)
{
    for (size_t i = 0; i < step->kernels.count; i++) {
        struct step_kernel *kernel = step->kernels.items[i];
        kiln_kernel_destroy(kernel->kernel);
        free(kernel->name);
    }
    roster_free(&step->kernels);
    roster_free(&step->uses);
}

void chain_declarations_free(kiln_pipeline *pipeline)
{
    for (size_t i = 0; i < pipeline->chains.count; i++) {
        kiln_chain *chain = pipeline->chains.items[i];
        for (size_t j = 0; j < chain->steps.count; j++)
            free_step(chain->steps.items[j]);
        roster_free(&chain->steps);
        roster_free(&chain->tags);
    }
    for (size_t i = 0; i < pipeline->processors.count; i++) {
        kiln_processor *processor = pipeline->processors.items[i];
        free(processor->type);
        free(processor->built_in);
    }
    roster_free(&pipeline->chains);
    roster_free(&pipeline->resources);
    roster_free(&pipeline->processors);
}
