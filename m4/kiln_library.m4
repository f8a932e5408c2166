dnl KILN_MISSING(WHAT, PACKAGE)
dnl Stops, and names the Debian package that brings WHAT.
AC_DEFUN([KILN_MISSING],
  [AC_MSG_ERROR([$1 is missing: install the package $2, or run ./quickstart])])

dnl KILN_LIBRARY(PREFIX, HEADER, LIBRARY, FUNCTION, PACKAGE)
dnl Requires a library, and sets PREFIX_LIBS.
AC_DEFUN([KILN_LIBRARY],
  [AC_CHECK_HEADER([$2], [], [KILN_MISSING([$2], [$5])])
   AC_CHECK_LIB([$3], [$4], [AC_SUBST([$1_LIBS], [-l$3])], [KILN_MISSING([lib$3], [$5])])])

dnl KILN_CHECK
dnl Finds the Check framework, which only `make check` needs.
AC_DEFUN([KILN_CHECK],
  [AC_CHECK_TOOL([PKG_CONFIG], [pkg-config], [false])
   AC_MSG_CHECKING([for Check])
   AS_IF([CHECK_LIBS=`$PKG_CONFIG --libs check 2>&AS_MESSAGE_LOG_FD`],
     [AC_MSG_RESULT([yes])],
     [AC_MSG_RESULT([no])
      AC_MSG_WARN([Check is missing: to run the tests, install the packages check and pkg-config])])
   AC_SUBST([CHECK_LIBS])
   AM_CONDITIONAL([HAVE_CHECK], [test -n "$CHECK_LIBS"])])

dnl KILN_XXHASH_VERSION
dnl XXH3's values were not final before 0.8.0, and cache folders are shared between machines.
AC_DEFUN([KILN_XXHASH_VERSION],
  [AC_MSG_CHECKING([for xxHash 0.8.0 or later])
   AC_COMPILE_IFELSE(
     [AC_LANG_PROGRAM([[#include <xxhash.h>]], [[_Static_assert(XXH_VERSION_NUMBER >= 800, "");]])],
     [AC_MSG_RESULT([yes])],
     [AC_MSG_RESULT([no])
      AC_MSG_ERROR([xxHash is older than 0.8.0, whose XXH3 is the first to give the hashes of Kiln's cache: install a later libxxhash-dev])])])
