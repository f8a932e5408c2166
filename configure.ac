AC_PREREQ([2.69])
AC_INIT([Kiln], [0.1.0], [], [kiln])
AC_CONFIG_SRCDIR([include/kiln.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([m4])
AC_CONFIG_HEADERS([config.h])
AM_INIT_AUTOMAKE([1.14 foreign subdir-objects no-define -Wall -Wno-portability])
AM_SILENT_RULES([yes])
dnl The rebuild rules would overwrite the tracked ./configure.
AM_MAINTAINER_MODE([disable])

AC_PROG_CC
AC_PROG_CXX
AC_ARG_VAR([CC_FOR_BUILD], [C compiler for the machine that runs a cross build])
: "${CC_FOR_BUILD=cc}"
: "${AR_FLAGS=cr}" "${ARFLAGS=cr}"
AC_SUBST([ARFLAGS])
AM_PROG_AR
LT_INIT
AC_CHECK_TOOL([OBJCOPY], [objcopy])
AS_IF([test -z "$OBJCOPY"], [KILN_MISSING([objcopy], [binutils])])

KILN_WARNINGS
KILN_LIBTCC
KILN_LIBRARY([XXHASH], [xxhash.h], [xxhash], [XXH3_128bits], [libxxhash-dev])
KILN_XXHASH_VERSION
KILN_LIBRARY([JANSSON], [jansson.h], [jansson], [json_pack], [libjansson-dev])
KILN_LIBRARY([CSV], [csv.h], [csv], [csv_parse], [libcsv-dev])
AC_SEARCH_LIBS([dlopen], [dl])
AC_SEARCH_LIBS([fma], [m])
KILN_CHECK
AC_ARG_VAR([PYTHON], [the Python, 3.11 or later, for the package and its tests])
: "${PYTHON=python3}"
AC_OPENMP
KILN_PEERS
AM_CONDITIONAL([CROSS_COMPILING], [test "$cross_compiling" = yes])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
