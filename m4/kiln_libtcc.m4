dnl KILN_LIBTCC
dnl Requires libtcc.
AC_DEFUN([KILN_LIBTCC],
  [AC_CHECK_HEADER([libtcc.h], [], [KILN_MISSING([libtcc.h], [libtcc-dev])])])
