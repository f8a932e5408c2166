/* A source and what it declares. See rtc/jit/rtc.h. */
#ifndef KILN_RTC_JIT_MODULE_H
#define KILN_RTC_JIT_MODULE_H

#include "rtc/jit/rtc.h"

struct module {
    struct cache_entry entry;
    struct rtc *rtc;
    struct source source;
    struct stored_source stored;
    atomic_int unproven; /* see struct build */

    pthread_mutex_t lock;
    atomic_bool is_declared; /* released after the next two, which then never change */
    struct declarations declarations;
    struct outcome tcc_refusal;    /* why only a native compiler can build it, if so */
    _Atomic(struct job *) reading; /* for the first build by libtcc; or null */
    struct instance *instances;    /* under `lock` */
};

/* Takes over `source`, also on failure. */
kiln_status module_obtain(struct rtc *rtc, struct source *source, struct module **out);
void module_release(struct module *module);

/* Reads the declarations, if that has not been done. */
kiln_status module_declare(struct module *module);

/* A kernel, and the declarations that its builds go by. They last as long as the module. In CUDA
 * the kernel is read now, and the arguments that `params` name are the parameters. */
kiln_status module_find_kernel(struct module *module, const char *name, const kiln_param *params,
                               size_t count, const kiln_declarations **declarations,
                               const kiln_signature **kernel);

/* For when the program has been given a kernel, or is gone. */
void module_drop_reading(struct module *module);

#endif
