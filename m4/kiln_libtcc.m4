dnl KILN_LIBTCC
dnl Requires libtcc as an archive, because the build redirects its imports, and sets LIBTCC_ARCHIVE.
AC_DEFUN([KILN_LIBTCC],
  [AC_ARG_VAR([LIBTCC_ARCHIVE], [the path of libtcc.a, if the compiler does not find it])
   AC_CHECK_HEADER([libtcc.h], [], [KILN_MISSING([libtcc.h], [libtcc-dev])])
   AC_MSG_CHECKING([for libtcc.a])
   : "${LIBTCC_ARCHIVE:=`$CC $CFLAGS $LDFLAGS -print-file-name=libtcc.a`}"
   AC_MSG_RESULT([$LIBTCC_ARCHIVE])
   AS_IF([test ! -f "$LIBTCC_ARCHIVE"], [KILN_MISSING([libtcc.a], [libtcc-dev])])])
