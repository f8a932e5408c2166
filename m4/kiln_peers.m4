dnl KILN_PEERS
dnl Finds what `make bench` compares Kiln with. Each is optional.
AC_DEFUN([KILN_PEERS],
  [AS_CASE([$ac_cv_prog_c_openmp], [""|unsupported], [],
     [AC_DEFINE([HAVE_OPENMP], [1], [Whether the benchmark can use OpenMP.])])
   AC_LANG_PUSH([C++])
   AC_CHECK_HEADER([tbb/global_control.h],
     [AC_DEFINE([HAVE_TBB], [1], [Whether the benchmark can use TBB.])])
   AC_LANG_POP([C++])
   AC_CHECK_HEADER([CL/cl.h],
     [AC_CHECK_LIB([OpenCL], [clGetPlatformIDs],
        [AC_SUBST([OPENCL_LIBS], [-lOpenCL])
         AC_DEFINE([HAVE_OPENCL], [1], [Whether the benchmark can use OpenCL.])])])])
