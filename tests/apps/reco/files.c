#include "tests/apps/reco/run.h"

#define FRAME_RESULT CLUSTERS_HEADER "0,2,1,2,20,21,1.500000,20.500000,1300,1304\n"

static const char *const frames[] = {
    "1\t20\t1300\r\n2\t21\t4\r\n",
    "1,20,1300\r2,21,4",
    "\n\n  1   20 1300  \n\n  2   21    4\n \n",
    "\xef\xbb\xbfx;y;count\n1;20;1300\n;;\n2;21;4\n",
    "1\t\t20\t\t1300\n2 \t21 4\n",
    "1,\t20,\t1300,\n2, 21, 4,\n",
    "2 21 4\n1 20 1300\n",
    "\"X\",\"Y\",\"ToT\"\n\"1\",\"20\",\"1300\"\n\"2\",\"21\",\"4\"\n",
    "Run 7 of the x ray source\n\nenergy,row,col\n1300,20,1\n4,21,2\n",
    ",x,y,count,remarks\n0,1,20,1300,\"hot; noisy, too\"\n1,2,21,4\n",
    "tot,pixel_y,X pos\n1300,20,1\n4,21,2\n",
    "Three word title\n1,20,1300\n2,21,4\n",
    "x,y,count,remarks\n1,20,1300,hot; noisy\n2,21,4,\n",
    "# y x count\n2.0e+01 1.0e+00 1.3e+03\n# a note\n21.0 2.0 4.0\n",
    "x [px]\ty [px]\tcount\n1,0\t20,0\t1300,0\n2,0\t21,0\t4,0\n",
    "# Columns: y x count\n20 1 1300\n21 2 4\n",
    "Fields = ToT, row, col, remark\n1300,20,1,hot\n4,21,2,\n",
    "# order: y [px] x [px] count [ADC]\n20 1 1300\n21 2 4\n",
    "y (pixel) x (pixel) count\n20 1 1300\n21 2 4\n",
    "# 300 um thick; pitch [um]: 55\n# Columns: 256\n1 20 1300\n2 21 4\n",
    "# one row has x, y and the count\n1 20 1300\n2 21 4\n",
    "# y points up, and x to the right\nx,y,count\n1,20,1300\n# x y count\n2,21,4\n",
    "# column 1: x\n# column 2: y\n# column 3: count\n1 20 1300\n2 21 4\n",
};

START_TEST(a_frame_gives_one_result_however_it_is_saved)
{
    test_write("f", frames[_i]);
    ck_assert_str_eq(OUTPUT(RECO("clusters", "f")), FRAME_RESULT);
}
END_TEST

START_TEST(a_frame_may_be_utf16_or_come_from_a_pipe)
{
    const char *text = "x\ty\tc\r\n1\t20\t1300\r\n2\t21\t4\r\n";
    char wide[100] = {0};
    wide[_i] = (char)0xff;
    wide[1 - _i] = (char)0xfe;
    for (int i = 0; text[i]; i++)
        wide[2 + 2 * i + _i] = text[i];
    test_write_bytes("f", wide, 2 + 2 * strlen(text));
    ck_assert_str_eq(OUTPUT(RECO_SHELL("cat f | $0 clusters -")), FRAME_RESULT);
}
END_TEST

static const char *const bad_frames[][2] = {
    {"1 1 1\r\n\r\n2 two 2\r\n", "f:3: y is `two`"},
    {"l2 5 7\n", "f:1: x is `l2`"},
    {"1 1 1\n2 2\n", "f:2: expected 3 cells, but found 2"},
    {"1,1,1,1\n", "f:1: expected x, y and count, but found 4 cells"},
    {"1,,1\n", "f:1: y is missing"},
    {"1 1 1\n-1 1 1\n", "f:2: x is `-1`, outside 0 to 255"},
    {"1 128 1\n", "f:1: y is `128`, outside 0 to 127"},
    {"1 1 4294967296\n", "f:1: count is `4294967296`, outside"},
    {"1;1;2,5\n", "f:1: count is `2,5`, which is not a whole number"},
    {"1;1;2.000\n", "f:1: count is `2.000`, which may have decimals or a thousands separator"},
    {"5 5 1\n1 1 1\n5 5 2\n", "f:3: pixel 5, 5 is already on line 1"},
    {"#DIV/0!,1,1\n", "f:1: x is `#DIV/0!`"},
    {"1 1 1\n#N/A 1 1\n", "f:2: x is `#N/A`"},
    {"1 1 1\n###,1,1\n", "f:2: x is `###`"},
    {"1 1 1\n# Frame 2\n2 2 2\n", "f:2: this comment seems to start another frame"},
    {"1 1 1\n#\n2 2 2\n", "f:2: a lone # starts another frame"},
    {"frame,x,y,count\n", "f:1: the column `frame` may tell frames apart"},
    {"x,y,toa,energy\n", "f:1: the header has no column count"},
    {"Zeile;Spalte;Wert\n1;2;3\n", "f:1: this is neither a row of numbers nor a known header"},
    {"A title\nNaN,NaN,3\n1,2,3\n", "f:2: this is neither a row"},
    {"x,y,ToA [ns]\n1,2,3\n", "f:1: the header has no column count"},
    {"id,x,y\n1,2,3\n", "f:1: the header has no column count"},
    {"y,tot,energy\n1,2,3\n", "f:1: the header has no column x"},
    {"# Columns: Zeile Spalte Wert\n1 2 3\n", "f:1: the header has no column x"},
    {"# y versus x\n1 2 3\n", "f:1: the header has no column count"},
    {"# Run 7\n# first y, then x, and the count\n1 2 3\n", "f:2: this line seems to give the col"},
    {"The pixels are listed as (row, col, adc)\n1 2 3\n", "f:1: this line seems to give the col"},
    {"# 1 y\n# 2 x\n# 3 count\n1 2 3\n", "f:2: this line seems to give the columns in another"},
    {"1 2 3\n# y x count\n4 5 6\n", "f:2: this line seems to give the columns in another order"},
    {"x y count\n# y x count\n4 5 6\n", "f:2: this line seems to give the columns in another"},
    {"x [um],y [um],count\n55,110,3\n", "f:1: the column `x [um]` is not in pixels"},
    {"# x_mm y_mm count\n1 2 3\n", "f:1: this line seems to give positions in another unit"},
    {"x,y,col\n", "f:1: two columns give x"},
    {"\nDear reader,\nthis is a letter.\n",
     "f:2: expected x, y and count, but the file holds only text"},
};

START_TEST(a_bad_line_of_a_frame_is_named_after_the_frames_before_it)
{
    test_write("good", frames[0]);
    test_write("f", bad_frames[_i][0]);
    const struct test_run run = RECO("clusters", "--sensor=256x128", "good", "f", "good");
    ck_assert_str_eq(REFUSED(run, bad_frames[_i][1]).out, FRAME_RESULT);
}
END_TEST

START_TEST(what_is_not_a_table_is_refused)
{
    REFUSED(RECO("clusters", "absent"), "cannot open absent: No such file");
    REFUSED(RECO("tracks", "."), "cannot read .: Is a directory");
    test_write_bytes("binary", "1 1 1\n\0\1", 8);
    REFUSED(RECO("clusters", "binary"), "binary:2: this is not a text file");
    test_write("long", test_format("%70000d", 1));
    REFUSED(RECO("clusters", "long"), "long:1: the line is longer than 65535 bytes");
    REFUSED(RECO_SHELL("seq -s, 300 | $0 clusters -"),
            "standard input:1: expected x, y and count, but found 300");
}
END_TEST

static const char *const hits[] = {
    "0,0,0,1.5,2,0.25,0.25\n0,1,10,-2.125,3,0.25,0.25\n4,0,0,5,6,0.25,0.25\n4,1,10,7,8,0.25,0.25\n",
    "0;0;0;1,5;2;0,25;0,25\r\n0;1;10;-2,125;3;0,25;0,25\r\n4;0;0;5;6;0,25;0,25\r\n4;1;10;7;8;0,25;"
    "0,25\r\n",
    "0 0 0 1,5 2\n0 1 10 -2,125 3\n4 0 0 5 6\n4 1 10 7 8\n",
    "0;0;0;15E−1;2\n0;1;10;−2,125;3\n4;0;0;5;6\n4;1;10;7;8\n",
    "4 1 10 7 8\n0 0 0 1.5 2\n4 0 0 5 6\n0 1 10 -2.125 3\n",
    "# Columns: plane event z [mm] y [mm] x [mm]\n0 0 2 1.5 0\n1 0 3 -2.125 10\n0 4 6 5 0\n1 4 8 7 "
    "10\n",
    "# Lengths in mm, for muons of m = 0.1 GeV on 2 cm of pixel sensors\n"
    "0 0 0 1.5 2\n0 1 10 -2.125 3\n4 0 0 5 6\n4 1 10 7 8\n",
    "Z (mm)\tY (mm)\tX (mm)\tnote\tLayer\tEvent ID\n2\t1.5\t0\tthe "
    "first\t0\t0\n3\t-2.125\t10\t\t1\t0\n6\t5\t0\t\t0\t4\n8\t7\t10\t\t1\t4\n",
};

START_TEST(hits_give_one_result_however_they_are_saved)
{
    test_write("clean", hits[0]);
    test_write("h", hits[_i]);
    const char *expected = OUTPUT(RECO("tracks", "clean"));
    ASSERT_CONTAINS(expected, "\n0,1,10,-2.125,3,-0.3625,0.1,0.5,0.5,");
    ck_assert_str_eq(OUTPUT(RECO("tracks", "h", "--resolution=0.5")), expected);
    ck_assert_str_eq(OUTPUT(RECO_SHELL("cat h | $0 tracks --resolution=0.5 -")), expected);
}
END_TEST

START_TEST(a_resolution_that_is_not_used_is_warned_of)
{
    test_write("both", hits[0]);
    test_write("neither", hits[2]);
    test_write("one", "event,plane,x,y,z,var_z\n0,0,0,0,0,4\n0,1,1,0,0,4\n");
    ASSERT_CONTAINS(RECO("tracks", "both", "--resolution=3").err,
                    "both has a column var_y, which is used in place of --resolution");
    const struct test_run one = RECO("tracks", "one", "--resolution=3");
    ck_assert_str_eq(one.err,
                     "kiln-reco: one has a column var_z, which is used in place of --resolution\n");
    ASSERT_CONTAINS(OUTPUT(one), "\n0,0,0,0,0,0,0,3,2,");
    ck_assert_str_eq(RECO("tracks", "both").err, "");
    ck_assert_str_eq(RECO("tracks", "neither", "--resolution=3").err, "");
}
END_TEST

START_TEST(control_characters_in_a_message_are_escaped)
{
    test_write("f\né", "1,1,1\n2,\033[2J\302\233\177,2\n");
    REFUSED(RECO("clusters", "f\né"), "f\\012é:2: y is `\\033[2J\\302\\233\\177`");
    MISUSED(RECO("demo", "--\033c"), "`--\\033c` is not a flag");
    MISUSED(RECO("demo", "-\033c"), "there is no flag -\\033\n");
    MISUSED(RECO("demo", "--device=\033c"), "\\033c");
}
END_TEST

static const char *const bad_hits[][2] = {
    {"event,plane,x,y,z,var_y,var_z\n", "h holds no hits"},
    {"evt,pl,u,v,w,su,sv\n0,0,0,0,0,1,1\n", "h:1: this is neither a row"},
    {"Event,Plane,X_mm,Y_mm,Z_mm,sy,sz\n0,0,0,0,0,1,1\n", "h:2: there is no column var_y"},
    {"event,plane,x [mm],y [um],z [um]\n", "h:1: the column `y [um]` is not in mm"},
    {"event plane x [cm] y [cm] z [cm]\n", "h:1: the column `x [cm]` is not in mm"},
    {"# event plane x [cm] y [cm] z [cm]\n", "h:1: the column `x [cm]` is not in mm"},
    {"event,plane,x [mm/10],y,z\n", "h:1: the column `x [mm/10]` is not in mm"},
    {"event,plane,x,y,z,var_y [mm],var_z [mm]\n", "the column `var_y [mm]` is not in mm2"},
    {"# event plane x/cm y/cm z/cm\n", "h:1: the header has no column x"},
    {"# All lengths are in cm\n0 0 0 0 0 1 1\n", "h:1: this line seems to give positions in"},
    {"# in cm: event plane x y z\n0 0 0 0 0\n", "take `cm` out of it"},
    {"event,plane,x,y,z,(all in cm)\n0,0,0,0,0\n", "take `cm` out of it"},
    {"event,plane,x,y,z,unit\n0,0,0,0,0,cm\n", "h:1: a column of units is not read"},
    {"Positions in m\n0 0 0 0 0 1 1\n", "take `m` out of it"},
    {"# unit: 0.1 mm\n0 0 0 0 0 1 1\n", "take `mm` out of it"},
    {"event,plane,x,y,z\n# ,,µm,µm,µm\n", "h:2: this line seems to give positions in"},
    {"0 0 0 0 0 1 1\n# variances in cm^2\n", "h:2: this line seems to give positions in"},
    {"event,plane,x,y\n", "h:1: the header has no column z"},
    {"event,plane,x,y,z,sigma_y,sigma_z\n0,0,0,0,0,1,1\n", "h:2: there is no column var_y"},
    {"0,0,0,0,0,1,1\n0,1,5,nan,0,1,1\n", "h:2: y is `nan`"},
    {"0,0,0,0,0,0,1\n", "h:1: var_y is `0`, outside 1e-12 to"},
    {"0,0,0,1,5,2,5,0,25,0,25\n",
     "h:1: expected event, plane, x, y, z, var_y and var_z, but found 11"},
    {"0;0;0;1,5;0;1;1\n0;1;1.000;0;0;1;1\n", "h:2: `1.000` has another decimal mark than line 1"},
    {"0 0 0 0 0 1 1\n1 0 0 0 0 1 1\n0 0 0 2 2 1 1\n",
     "h:3: event 0 already has a hit on plane 0, on line 1"},
    {"0 0 0 0 0 1 1\n1 0 0.1 0 0 1 1\n", "h:2: plane 0 is at x = 0.1 here, but at 0 from line 1"},
    {"0 0 3 0 0 1 1\n0 1 3 0 0 1 1\n", "h:2: planes 0 and 1 are both at x = 3"},
};

START_TEST(a_bad_line_of_hits_is_named_before_any_output)
{
    test_write("h", bad_hits[_i][0]);
    ck_assert_str_eq(REFUSED(RECO("tracks", "h"), bad_hits[_i][1]).out, "");
}
END_TEST

START_TEST(a_telescope_has_up_to_64_planes)
{
    const char *fit = "sed 's/.*/0 & & & 0 1 1/' | $0 tracks -";
    ASSERT_CONTAINS(OUTPUT(RECO_SHELL(test_format("seq 64 | %s", fit))), "\n0,64,64,64,0,1,0,");
    REFUSED(RECO_SHELL(test_format("seq 65 | %s", fit)),
            ":65: a telescope may have at most 64 planes");
}
END_TEST

TEST_GROUP(files)
{
    tcase_add_checked_fixture(group, test_cap_resources, NULL);
    tcase_add_loop_test(group, a_frame_gives_one_result_however_it_is_saved, 0, COUNT_OF(frames));
    tcase_add_loop_test(group, a_frame_may_be_utf16_or_come_from_a_pipe, 0, 2);
    tcase_add_loop_test(group, a_bad_line_of_a_frame_is_named_after_the_frames_before_it, 0,
                        COUNT_OF(bad_frames));
    tcase_add_test(group, a_resolution_that_is_not_used_is_warned_of);
    tcase_add_test(group, control_characters_in_a_message_are_escaped);
    tcase_add_test(group, what_is_not_a_table_is_refused);
    tcase_add_loop_test(group, hits_give_one_result_however_they_are_saved, 1, COUNT_OF(hits));
    tcase_add_loop_test(group, a_bad_line_of_hits_is_named_before_any_output, 0,
                        COUNT_OF(bad_hits));
    tcase_add_test(group, a_telescope_has_up_to_64_planes);
}
