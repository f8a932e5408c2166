/* A unit is the one text that a compiler is given: in this order,
 *   - the macros that select a kernel and bake its parameters (see <kiln/detail/declare.h>),
 *   - the dialect's headers: abi.h, each.h, declare.h, cpu_ops.h, for a native build also
 *     unfused.h and cpu_libc.h, and kernel.h,
 *   - the program's defines and its snapshot, with #line directives.
 * The only #include lines left in it name system headers. */
#ifndef KILN_RTC_UNIT_H
#define KILN_RTC_UNIT_H

#endif
