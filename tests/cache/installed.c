#include "rtc/jit/installed.h"

#include "lang/read/snapshot.h"
#include "tests/support/test.h"

static struct key hash_installed(const char *source)
{
    char *const none[] = {NULL}, folder[] = "installed";
    struct snapshot snapshot;
    struct key key;
    OK(snapshot_take(&snapshot, "k.c", source, none, none, false));
    OK(installed_headers_hash(&snapshot, (char *const[]){test_format("%s", folder), NULL}, &key));
    snapshot_free(&snapshot);
    return key;
}

START_TEST(installed_headers_are_watched_to_any_depth)
{
    test_write("installed/lib/outer.h", "#include \"inner.h\"\n");
    test_write("installed/lib/inner.h", "#define N 1\n");
    test_write("installed/assert.h", "");
    const struct key first = hash_installed("#include <lib/outer.h>\n");
    ck_assert(key_equal(first, hash_installed("#include \"lib/outer.h\"\n")));
    test_write("installed/lib/inner.h", "#define N 2\n");
    ck_assert(!key_equal(first, hash_installed("#include <lib/outer.h>\n")));
    ck_assert(key_equal((struct key){0}, hash_installed("#include <assert.h>\n#include <no.h>\n")));
}
END_TEST

static struct key hash_archives(const char *flag)
{
    char first[] = "none", second[] = "installed";
    struct string_list flags = {0};
    struct key key = {0};
    OK(string_list_add(&flags, flag));
    installed_archives_add(&flags, (char *const[]){first, second, NULL}, &key);
    string_list_free(&flags);
    return key;
}

START_TEST(a_static_library_that_is_linked_is_watched)
{
    test_write("installed/libtables.a", "old");
    const struct key first = hash_archives("-ltables");
    ck_assert(key_equal(first, hash_archives("-ltables")));
    test_write("installed/libtables.a", "newer");
    ck_assert(!key_equal(first, hash_archives("-ltables")));
    ck_assert(key_equal((struct key){0}, hash_archives("-Dtables")));
}
END_TEST

TEST_GROUP(installed)
{
    tcase_add_test(group, a_static_library_that_is_linked_is_watched);
    tcase_add_test(group, installed_headers_are_watched_to_any_depth);
}
