/* Iteration over a declaration list. Part of <kiln/kernel.h>; not for users.
 *
 * KILN_IN, KILN_SCALAR and their like are tags, not macros. KILN_EACH_(PREFIX_, n, list, ~) pastes
 * the prefix onto each of n items, so one list yields members, parameters and descriptions. */
#ifndef KILN_DETAIL_EACH_H
#define KILN_DETAIL_EACH_H

/* clang-format off */
#define KILN_EACH_(m, n, ...) KILN_EACH_##n(m, __VA_ARGS__)
#define KILN_EACH_0(...)
#define KILN_EACH_KILN_SCALAR(...) KILN_EACH_0 /* a list that is too long: see KILN_FITS_ */
#define KILN_EACH_KILN_SIZE(...) KILN_EACH_0
#define KILN_EACH_KILN_TABLE(...) KILN_EACH_0
#define KILN_EACH_1(m, x, ...) m##x KILN_EACH_0(m, __VA_ARGS__)
#define KILN_EACH_2(m, x, ...) m##x KILN_EACH_1(m, __VA_ARGS__)
#define KILN_EACH_3(m, x, ...) m##x KILN_EACH_2(m, __VA_ARGS__)
#define KILN_EACH_4(m, x, ...) m##x KILN_EACH_3(m, __VA_ARGS__)
#define KILN_EACH_5(m, x, ...) m##x KILN_EACH_4(m, __VA_ARGS__)
#define KILN_EACH_6(m, x, ...) m##x KILN_EACH_5(m, __VA_ARGS__)
#define KILN_EACH_7(m, x, ...) m##x KILN_EACH_6(m, __VA_ARGS__)
#define KILN_EACH_8(m, x, ...) m##x KILN_EACH_7(m, __VA_ARGS__)
#define KILN_EACH_9(m, x, ...) m##x KILN_EACH_8(m, __VA_ARGS__)
#define KILN_EACH_10(m, x, ...) m##x KILN_EACH_9(m, __VA_ARGS__)
#define KILN_EACH_11(m, x, ...) m##x KILN_EACH_10(m, __VA_ARGS__)
#define KILN_EACH_12(m, x, ...) m##x KILN_EACH_11(m, __VA_ARGS__)
#define KILN_EACH_13(m, x, ...) m##x KILN_EACH_12(m, __VA_ARGS__)
#define KILN_EACH_14(m, x, ...) m##x KILN_EACH_13(m, __VA_ARGS__)
#define KILN_EACH_15(m, x, ...) m##x KILN_EACH_14(m, __VA_ARGS__)
#define KILN_EACH_16(m, x, ...) m##x KILN_EACH_15(m, __VA_ARGS__)
#define KILN_EACH_17(m, x, ...) m##x KILN_EACH_16(m, __VA_ARGS__)
#define KILN_EACH_18(m, x, ...) m##x KILN_EACH_17(m, __VA_ARGS__)
#define KILN_EACH_19(m, x, ...) m##x KILN_EACH_18(m, __VA_ARGS__)
#define KILN_EACH_20(m, x, ...) m##x KILN_EACH_19(m, __VA_ARGS__)
#define KILN_EACH_21(m, x, ...) m##x KILN_EACH_20(m, __VA_ARGS__)
#define KILN_EACH_22(m, x, ...) m##x KILN_EACH_21(m, __VA_ARGS__)
#define KILN_EACH_23(m, x, ...) m##x KILN_EACH_22(m, __VA_ARGS__)
#define KILN_EACH_24(m, x, ...) m##x KILN_EACH_23(m, __VA_ARGS__)
#define KILN_EACH_25(m, x, ...) m##x KILN_EACH_24(m, __VA_ARGS__)
#define KILN_EACH_26(m, x, ...) m##x KILN_EACH_25(m, __VA_ARGS__)
#define KILN_EACH_27(m, x, ...) m##x KILN_EACH_26(m, __VA_ARGS__)
#define KILN_EACH_28(m, x, ...) m##x KILN_EACH_27(m, __VA_ARGS__)
#define KILN_EACH_29(m, x, ...) m##x KILN_EACH_28(m, __VA_ARGS__)
#define KILN_EACH_30(m, x, ...) m##x KILN_EACH_29(m, __VA_ARGS__)
#define KILN_EACH_31(m, x, ...) m##x KILN_EACH_30(m, __VA_ARGS__)
#define KILN_EACH_32(m, x, ...) m##x KILN_EACH_31(m, __VA_ARGS__)
#define KILN_EACH_33(m, x, ...) m##x KILN_EACH_32(m, __VA_ARGS__)
#define KILN_EACH_34(m, x, ...) m##x KILN_EACH_33(m, __VA_ARGS__)
#define KILN_EACH_35(m, x, ...) m##x KILN_EACH_34(m, __VA_ARGS__)
#define KILN_EACH_36(m, x, ...) m##x KILN_EACH_35(m, __VA_ARGS__)
#define KILN_EACH_37(m, x, ...) m##x KILN_EACH_36(m, __VA_ARGS__)
#define KILN_EACH_38(m, x, ...) m##x KILN_EACH_37(m, __VA_ARGS__)
#define KILN_EACH_39(m, x, ...) m##x KILN_EACH_38(m, __VA_ARGS__)
#define KILN_EACH_40(m, x, ...) m##x KILN_EACH_39(m, __VA_ARGS__)
#define KILN_EACH_41(m, x, ...) m##x KILN_EACH_40(m, __VA_ARGS__)
#define KILN_EACH_42(m, x, ...) m##x KILN_EACH_41(m, __VA_ARGS__)
#define KILN_EACH_43(m, x, ...) m##x KILN_EACH_42(m, __VA_ARGS__)
#define KILN_EACH_44(m, x, ...) m##x KILN_EACH_43(m, __VA_ARGS__)
#define KILN_EACH_45(m, x, ...) m##x KILN_EACH_44(m, __VA_ARGS__)
#define KILN_EACH_46(m, x, ...) m##x KILN_EACH_45(m, __VA_ARGS__)
#define KILN_EACH_47(m, x, ...) m##x KILN_EACH_46(m, __VA_ARGS__)
#define KILN_EACH_48(m, x, ...) m##x KILN_EACH_47(m, __VA_ARGS__)
#define KILN_EACH_49(m, x, ...) m##x KILN_EACH_48(m, __VA_ARGS__)
#define KILN_EACH_50(m, x, ...) m##x KILN_EACH_49(m, __VA_ARGS__)
#define KILN_EACH_51(m, x, ...) m##x KILN_EACH_50(m, __VA_ARGS__)
#define KILN_EACH_52(m, x, ...) m##x KILN_EACH_51(m, __VA_ARGS__)
#define KILN_EACH_53(m, x, ...) m##x KILN_EACH_52(m, __VA_ARGS__)
#define KILN_EACH_54(m, x, ...) m##x KILN_EACH_53(m, __VA_ARGS__)
#define KILN_EACH_55(m, x, ...) m##x KILN_EACH_54(m, __VA_ARGS__)
#define KILN_EACH_56(m, x, ...) m##x KILN_EACH_55(m, __VA_ARGS__)
#define KILN_EACH_57(m, x, ...) m##x KILN_EACH_56(m, __VA_ARGS__)
#define KILN_EACH_58(m, x, ...) m##x KILN_EACH_57(m, __VA_ARGS__)
#define KILN_EACH_59(m, x, ...) m##x KILN_EACH_58(m, __VA_ARGS__)
#define KILN_EACH_60(m, x, ...) m##x KILN_EACH_59(m, __VA_ARGS__)
#define KILN_EACH_61(m, x, ...) m##x KILN_EACH_60(m, __VA_ARGS__)
#define KILN_EACH_62(m, x, ...) m##x KILN_EACH_61(m, __VA_ARGS__)
#define KILN_EACH_63(m, x, ...) m##x KILN_EACH_62(m, __VA_ARGS__)
#define KILN_EACH_64(m, x, ...) m##x KILN_EACH_63(m, __VA_ARGS__)

/* The number of items after the first. Past 64 it yields an item, which KILN_FITS_ tells apart. */
#define KILN_COUNT_(...) KILN_NTH_(__VA_ARGS__, \
    64, 63, 62, 61, 60, 59, 58, 57, 56, 55, 54, 53, 52, 51, 50, 49, 48, 47, 46, 45, 44, 43, 42, \
    41, 40, 39, 38, 37, 36, 35, 34, 33, 32, 31, 30, 29, 28, 27, 26, 25, 24, 23, 22, 21, 20, 19, \
    18, 17, 16, 15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0, ~)
#define KILN_NTH_(a0, a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, a11, a12, a13, a14, a15, a16, \
    a17, a18, a19, a20, a21, a22, a23, a24, a25, a26, a27, a28, a29, a30, a31, a32, a33, a34, \
    a35, a36, a37, a38, a39, a40, a41, a42, a43, a44, a45, a46, a47, a48, a49, a50, a51, a52, \
    a53, a54, a55, a56, a57, a58, a59, a60, a61, a62, a63, a64, n, ...) n
#define KILN_FITS_(n) (sizeof #n <= 3)
/* clang-format on */

#endif
