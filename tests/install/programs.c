/* The commands and the two libraries. */
#include "tests/install/installed.h"

START_TEST(kiln_runs_a_kernel_on_each_tier)
{
    const struct test_run run =
        as_user("kiln run axpy.c axpy a=0.5 x=1,2,3,4 y=10,20,30,40 n=4 --print y --verify");
    ck_assert_str_eq(run.out, AXPY_RESULT);
    ASSERT_CONTAINS(run.err, "native");
}
END_TEST

START_TEST(kiln_needs_no_compiler)
{
    ck_assert_str_eq(
        as_user("PATH=$prefix/bin; kiln run kiln:sequence sequence out=zeros:3 n=3 start=5 step=2 "
                "--rtc tcc --print out")
            .out,
        "5 7 9\n");
}
END_TEST

START_TEST(the_copies_of_the_library_kernels_compile)
{
    as_user("for file in \"$prefix\"/share/kiln/kernels/*.c; do\n"
            "kiln embed \"$file\" -o copy.c --name copy; done");
}
END_TEST

START_TEST(kiln_reco_finds_a_cluster)
{
    ASSERT_CONTAINS(as_user("printf '4 6 10\\n5 7 30\\n' | kiln-reco clusters -").out,
                    "\n0,2,4,5,6,7,4.500000,6.500000,30,40\n");
}
END_TEST

START_TEST(pkg_config_and_the_commands_give_the_version_of_the_header)
{
    const char *version =
        test_format("%d.%d.%d\n", KILN_VERSION_MAJOR, KILN_VERSION_MINOR, KILN_VERSION_PATCH);
    ck_assert_str_eq(as_user("pkg-config --modversion kiln; kiln --version").out,
                     test_format("%skiln %s", version, version));
}
END_TEST

START_TEST(a_program_depends_on_the_versioned_soname)
{
    ASSERT_CONTAINS(as_user("make -s axpy_host; readelf -d axpy_host").out, "[libkiln.so.0]");
}
END_TEST

/* The C library stays shared, since native builds are loaded with dlopen. */
START_TEST(the_static_library_links_with_the_flags_of_pkg_config)
{
    as_user("flags=$(pkg-config --static --cflags --libs kiln)\n"
            "eval cc axpy_host.c \"${flags/ -lkiln/ -l:libkiln.a}\"");
    ck_assert_ptr_null(strstr(as_user("readelf -d a.out").out, "libkiln"));
    ck_assert_str_eq(as_user("KILN_RTC=tcc ./a.out; KILN_RTC=native ./a.out").out,
                     AXPY_RESULT AXPY_RESULT);
}
END_TEST

TEST_GROUP(programs)
{
    tcase_add_test(group, kiln_runs_a_kernel_on_each_tier);
    tcase_add_test(group, kiln_needs_no_compiler);
    tcase_add_test(group, the_copies_of_the_library_kernels_compile);
    tcase_add_test(group, kiln_reco_finds_a_cluster);
    tcase_add_test(group, pkg_config_and_the_commands_give_the_version_of_the_header);
    tcase_add_test(group, a_program_depends_on_the_versioned_soname);
    tcase_add_test(group, the_static_library_links_with_the_flags_of_pkg_config);
}
