/* The bytes here are those of a little-endian machine. */
#include "tests/tools/kiln/command.h"

#include <unistd.h>

#define BYTES(literal) literal, sizeof(literal) - 1
#define HIT "[('tag', '|u1'), ('', '|V3'), ('weight', '<f4')]"

static const int16_t six[] = {1, 2, 3, 4, 5, -6};

static const char *const spellings[] = {
    "{'descr': '<i2', 'fortran_order': False, 'shape': (2, 3), }     \n",
    "{\"shape\":(2,3,),\"fortran_order\":False,\"descr\":\"<i2\"}",
    "  {\n\t'descr' : 'int16' , # why not\r\n 'fortran_order': (False), 'shape': (+2, 0x3)\n}\n",
    "{u'descr': u'=h', u'fortran_order': False, u'shape': (2L, 3L)}",
    "{'''descr''': '<' \"i2\", 'shape': (6,), 'fortran_order': False, 'shape': (2, 3)}",
};

START_TEST(a_header_may_be_any_spelling_of_the_dictionary_in_any_version)
{
    for (int version = 1; version <= 3; version++) {
        write_npy(version, spellings[_i], six, sizeof six);
        ck_assert_str_eq(OUTPUT(keep("int16_t", "a.npy")), "1 2 3\n4 5 -6\n");
    }
}
END_TEST

static const struct example {
    const char *descr, *shape, *data;
    size_t bytes;
    const char *type, *result;
} readable[] = {
    {"'|b1'", "(3,)", BYTES("\0\1\2"), "bool", "0 1 1\n"},
    {"'|i1'", "()", BYTES("\x80"), "int8_t", "-128\n"},
    {"'|u1'", "(1,)", BYTES("\xff"), "float", "255\n"},
    {"'>i2'", "(1,)", BYTES("\xff\xfe"), "int16_t", "-2\n"},
    {"'<u2'", "(1,)", BYTES("\xfe\xff"), "int64_t", "65534\n"},
    {"'>u4'", "(1,)", BYTES("\x80\0\0\1"), "uint32_t", "2147483649\n"},
    {"'<i8'", "(1,)", BYTES("\0\0\0\x80\xff\xff\xff\xff"), "int32_t", "-2147483648\n"},
    {"'<u8'", "(1,)", BYTES("\0\0\0\0\0\0\0\x80"), "float", "9.223372e+18\n"},
    {"'>f4'", "(2,)", BYTES("\x3f\xc0\0\0\x80\0\0\0"), "double", "1.5 -0\n"},
    {"'>f8'", "(2,)", BYTES("\x7f\xf8\0\0\0\0\0\0\xff\xf0\0\0\0\0\0\0"), "float", "nan -inf\n"},
    {"'>f8'", "(1,)", BYTES("\x40\x08\0\0\0\0\0\0"), "uint8_t", "3\n"},
    {"'<f8'", "(0, 3)", BYTES(""), "int32_t", ""},
    {"'|V8'", "(1,)", BYTES("\1\2\3\4\0\0\0\x40"), "hit", "{tag=1,weight=2}\n"},
    {"[('a', [('b', '|u1', (2, 2))]), ('c', '<U1')]", "()", BYTES("abcde\0\0\0"), "pair",
     "{v=[[97,98],[99,100]],c=101}\n"},
};

START_TEST(a_file_is_converted_where_no_value_changes)
{
    const struct example *example = &readable[_i];
    write_npy(1, npy_header(example->descr, example->shape), example->data, example->bytes);
    ck_assert_str_eq(OUTPUT(keep(example->type, "a.npy")), example->result);
}
END_TEST

static const struct example unreadable[] = {
    {"'>i2'", "(2, 2)", BYTES("\0\1\0\2\1\0\1\1"), "uint8_t",
     "holds int16, and the kernel takes uint8, which cannot hold element [1, 0], 256,"},
    {"'>f8'", "(1,)", BYTES("\x3f\xb9\x99\x99\x99\x99\x99\x9a"), "float", ".astype('float32')"},
    {"'>f4'", "(1,)", BYTES("\x3f\xc0\0\0"), "int32_t", "[0], 1.5,"},
    {"'>f4'", "(1,)", BYTES("\x7f\xc0\0\0"), "int32_t", "[0], nan,"},
    {"'>f4'", "(1,)", BYTES("\x5f\0\0\0"), "int64_t", "cannot hold"},
    {"'>i8'", "(1,)", BYTES("\0\x20\0\0\0\0\0\1"), "double", "9007199254740993"},
    {"'|i1'", "(1,)", BYTES("\xff"), "uint64_t", "[0], -1,"},
    {"'|u1'", "(1,)", BYTES("\2"), "bool", "[0], 2,"},
    {"'<f2'", "(1,)", BYTES("ab"), "uint16_t", "float16"},
    {"'<f16'", "(0,)", BYTES(""), "double", "longdouble"},
    {"'<c8'", "(1,)", BYTES("abcdefgh"), "hit", "complex"},
    {"'|O'", "(1,)", BYTES("pickle"), "float", "Python objects"},
    {"'<U1'", "(1,)", BYTES("a\0\0\0"), "int32_t", "strings"},
    {"'|S1'", "(1,)", BYTES("a"), "char", "strings"},
    {"'<M8[ns]'", "(1,)", BYTES("abcdefgh"), "int64_t", "dates"},
    {"'<i3'", "(1,)", BYTES("abc"), "int32_t", "does not know ('<i3')"},
    {"7", "(1,)", BYTES("a"), "char", "`descr`"},
    {"[]", "(1,)", BYTES(""), "hit", "no bytes"},
    {HIT, "(1,)", BYTES("abcdefgh"), "double", "holds structs, and the kernel takes double"},
    {"'<f8'", "(1,)", BYTES("abcdefgh"), "hit", "holds float64"},
    {"[('tag', '|u1'), ('weight', '<f4')]", "(1,)", BYTES("abcde"), "hit", "align=True"},
    {"[('weight', '<f4'), ('tag', '|u1'), ('', '|V3')]", "(1,)", BYTES("abcdefgh"), "hit",
     "the struct's order"},
    {"[('tag', '|u1'), ('', '|V3'), ('weight', '<i4')]", "(1,)", BYTES("abcdefgh"), "hit",
     "`float weight`"},
    {"[('a', '>f8')]", "(1,)", BYTES("abcdefgh"), "hit", "other byte order"},
    {"[('a', '|O')]", "(1,)", BYTES("abcdefgh"), "hit", "Python objects"},
    {"'|u1'", "(3)", BYTES("abc"), "char", "not a tuple"},
    {"'|u1'", "(-1,)", BYTES("a"), "char", "extent"},
    {"'|u1'", "(1.0,)", BYTES("a"), "char", "damaged"},
    {"'|u1'", "(1,), 'unit': 'm'", BYTES("a"), "char", "nothing else"},
    {"'|u1'", "(2,)", BYTES("abc"), "char", "more follows the 2 bytes"},
    {"'<f8'", "(1000000000000000,)", BYTES("a"), "double", "1 of the 8000000000000000 bytes"},
    {"'<f8'", "(4294967296, 4294967296)", BYTES(""), "double", "too large"},
    {"'<f8'", "(0, 99999999999999999999999)", BYTES(""), "double", "too large"},
};

START_TEST(any_other_file_is_refused_by_its_cause)
{
    const struct example *example = &unreadable[_i];
    write_npy(1, npy_header(example->descr, example->shape), example->data, example->bytes);
    ASSERT_CONTAINS(REFUSED(keep(example->type, "a.npy"), example->result).err, "x=a.npy: ");
}
END_TEST

START_TEST(fortran_order_becomes_c_order)
{
    /* The bytes of numpy.asfortranarray(numpy.arange(12, dtype='>i2').reshape(2, 3, 2)). */
    write_npy(1, "{'descr': '>i2', 'fortran_order': True, 'shape': (2, 3, 2)}",
              BYTES("\0\0\0\6\0\2\0\10\0\4\0\12\0\1\0\7\0\3\0\11\0\5\0\13"));
    ck_assert_str_eq(OUTPUT(keep("int32_t", "a.npy")), "0 1\n2 3\n4 5\n6 7\n8 9\n10 11\n");
}
END_TEST

START_TEST(a_file_cut_off_anywhere_is_refused)
{
    write_npy(2, npy_header("'<i2'", "(6,)"), six, sizeof six);
    size_t length = 0;
    test_read("a.npy", &length);
    while (length-- > 0) {
        ck_assert_int_eq(truncate("a.npy", (off_t)length), 0);
        REFUSED(keep("int16_t", "a.npy"), "cut off");
    }
}
END_TEST

START_TEST(what_is_not_a_npy_file_is_named)
{
    test_write("a.npz", "PK\3\4 and so on");
    REFUSED(keep("float", "a.npz"), ".npz");
    test_write("a.csv", "1,2\n");
    REFUSED(keep("float", "a.csv"), "not a .npy file");
    REFUSED(keep("float", "/dev/zero"), "not a .npy file");
    REFUSED(keep("float", test_source_path("docs")), "directory");
    write_npy(4, npy_header("'<f4'", "(0,)"), "", 0);
    REFUSED(keep("float", "a.npy"), "version 4.0");
    test_write_bytes("a.npy", BYTES("\x93NUMPY\2\0\xff\xff\xff\xff{"));
    REFUSED(keep("float", "a.npy"), "past the limit");
    char *deep = test_format("{'descr': %500000s", "");
    memset(deep + 10, '[', 500000);
    write_npy(2, deep, "", 0);
    REFUSED(keep("float", "a.npy"), "damaged");
}
END_TEST

START_TEST(files_go_through_pipes)
{
    write_generic_kernels();
    ck_assert_str_eq(
        OUTPUT(SHELL("\"$0\" run k.c keep -DT=int x=iota:300x1000 --save x=- |"
                     "\"$0\" run k.c keep -DT=float x=- --save x=/dev/stdout |"
                     "\"$0\" run k.c keep -DT=long x=/dev/stdin --print x | tail -c 14")),
        "299998 299999\n");
    write_npy(1, npy_header("'<i4'", "(1000,)"), "abcd", 4);
    REFUSED(SHELL("cat a.npy | \"$0\" run k.c keep -DT=int x=-"), "4 of the 4000 bytes");
}
END_TEST

/* `width` is the header's length in what numpy.save wrote for the same array. */
static const struct {
    const char *type, *descr, *shape;
    size_t bytes;
    int version, width;
} saved[] = {
    {"float", "'<f4'", "(3,)", 12, 1, 118},
    {"uint64_t", "'<u8'", "(2, 1, 2)", 32, 1, 118},
    {"bool", "'|b1'", "()", 1, 1, 118},
    {"int16_t", "'<i2'", "(0, 5)", 0, 1, 118},
    {"uint8_t", "'|u1'", "(1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 10)", 10, 1, 118},
    {"uint8_t", "'|u1'", "(1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 100)", 100, 1, 182},
    {"hit", HIT, "(2,)", 16, 1, 182},
    {"lone", "[('\xe9', '<f8')]", "(1,)", 8, 1, 118},
    {"lone", "[('\xce\xb8', '<f8')]", "(1,)", 8, 3, 116},
};

START_TEST(a_struct_is_saved_by_its_fields)
{
    OUTPUT(keep("pair", "zeros:2"));
    ASSERT_CONTAINS(test_read("saved.npy", NULL) + 10, "[('v', '|i1', (2, 2,)), ('c', '<i4'), ]");
}
END_TEST

START_TEST(a_saved_file_has_the_bytes_that_numpy_saves)
{
    static const char data[100] = {1, 2, 3};
    const char *header = npy_header(saved[_i].descr, saved[_i].shape);
    write_npy(3 - (saved[_i].version == 1), header, data, saved[_i].bytes);
    OUTPUT(keep(saved[_i].type, "a.npy"));
    write_npy(saved[_i].version, test_format("%-*s\n", saved[_i].width - 1, header), data,
              saved[_i].bytes);
    assert_same_file("saved.npy", "a.npy");
}
END_TEST

START_TEST(a_struct_from_a_file_goes_by_value)
{
    write_npy(1, npy_header(HIT, "()"), BYTES("\7\0\0\0\0\0\xc0\x3f"));
    write_kernel("typedef struct { uint8_t tag; float weight; } hit;\n"
                 "KILN_PARAMS(KILN_SCALAR(hit, p, {0}))\n"
                 "KILN_KERNEL(k, KILN_VAL(hit, v), KILN_OUT(float, x))\n"
                 "{ KILN_FOR(i, 1) *x = v.tag + KILN_PARAM(p).weight; }");
    ck_assert_str_eq(OUTPUT(KILN("run", "k.c", "k", "v=a.npy", "p=a.npy", "x=0", "--print", "x")),
                     "8.5\n");
}
END_TEST

TEST_GROUP(npy)
{
    tcase_add_checked_fixture(group, test_cap_resources, NULL);
    tcase_add_loop_test(group, a_header_may_be_any_spelling_of_the_dictionary_in_any_version, 0,
                        COUNT_OF(spellings));
    tcase_add_loop_test(group, a_file_is_converted_where_no_value_changes, 0, COUNT_OF(readable));
    tcase_add_loop_test(group, any_other_file_is_refused_by_its_cause, 0, COUNT_OF(unreadable));
    tcase_add_test(group, fortran_order_becomes_c_order);
    tcase_add_test(group, a_file_cut_off_anywhere_is_refused);
    tcase_add_test(group, what_is_not_a_npy_file_is_named);
    tcase_add_test(group, files_go_through_pipes);
    tcase_add_test(group, a_struct_is_saved_by_its_fields);
    tcase_add_loop_test(group, a_saved_file_has_the_bytes_that_numpy_saves, 0, COUNT_OF(saved));
    tcase_add_test(group, a_struct_from_a_file_goes_by_value);
}
