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
    atomic_bool lent;    /* `tcc_image` has been a variant's code */

    atomic_bool has_stand_in; /* left on disk, to spare later runs the compile of `tcc_image` */

    pthread_mutex_t lock;
    atomic_bool reflected; /* released after `layout`, which then never changes */
    struct layout layout;
    struct outcome tcc_refusal;
    struct image *tcc_image, *native_image, *stand_in; /* whichever the layout points into */
    struct build native;
};

/* Takes over `source`, also on failure. */
kiln_status module_obtain(struct rtc *rtc, struct source *source, struct module **out);
void module_release(struct module *module);

/* Fills `layout`, if that has not been done: from `embedded` where it is not null, else by a build
 * that bakes nothing. That is libtcc's, or the native compiler's if libtcc refuses the source. */
kiln_status module_reflect(struct module *module, const struct kiln_record_ *embedded);

#endif
