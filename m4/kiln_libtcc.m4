dnl KILN_LIBTCC
dnl Requires libtcc as an archive, because the build redirects its imports, and sets LIBTCC_ARCHIVE.
AC_DEFUN([KILN_LIBTCC],
  [AC_ARG_VAR([LIBTCC_ARCHIVE], [the path of libtcc.a, if the compiler does not find it])
   AC_CHECK_HEADER([libtcc.h], [], [KILN_MISSING([libtcc.h], [libtcc-dev])])
   AC_MSG_CHECKING([for libtcc.a])
   : "${LIBTCC_ARCHIVE:=`$CC $CFLAGS $LDFLAGS -print-file-name=libtcc.a`}"
   AC_MSG_RESULT([$LIBTCC_ARCHIVE])
   AS_IF([test ! -f "$LIBTCC_ARCHIVE"], [KILN_MISSING([libtcc.a], [libtcc-dev])])
   dnl The hooks need a libtcc of 2020 or later, in separate objects, as its own makefile builds it.
   AS_IF([$NM "$LIBTCC_ARCHIVE" 2>&AS_MESSAGE_LOG_FD | grep 'U _tcc_error$' >/dev/null], [],
     [KILN_MISSING([a libtcc.a that is from 2020 or later and not built with ONE_SOURCE],
        [libtcc-dev])])])
