/* What KILN_KERNEL, KILN_PARAMS and KILN_BOUNDS expand to on a CPU. Part of <kiln/kernel.h>; not
 * for users.
 *
 * A run-time build defines these in front:
 *   KILN_UNIT_         always
 *   KILN_ONLY_         the name of the one kernel that needs code
 *   KILN_BAKED_        the bytes of struct kiln_params_, as a string, if they are baked
 *   KILN_BAKED_<name>  then also the value of each KILN_SIZE */
#ifndef KILN_DETAIL_DECLARE_H
#define KILN_DETAIL_DECLARE_H

/* clang-format off */
/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and declarators */

#ifdef __TINYC__
/* The loader finds records by the prefix of their symbols, and links them itself. */
#define KILN_RECORD_(id, ...) struct kiln_record_ kiln_record_##id = {0, __VA_ARGS__};
#define KILN_BODY_ static void
#define KILN_MAY_IDLE_
#elif defined(__CUDACC_RTC__)
#define KILN_RECORD_(...)
#else
#ifdef KILN_UNIT_
#ifdef __clang__
__attribute__((visibility("default"))) const char kiln_compiler_[] = "clang " __clang_version__;
#else
__attribute__((visibility("default"))) const char kiln_compiler_[] = "gcc " __VERSION__;
#endif
__attribute__((visibility("default")))
#else
static
#endif
struct kiln_record_ *kiln_records_;
/* The priority puts this before the application's own constructors, which may use Kiln. */
#define KILN_RECORD_(id, ...) \
    static struct kiln_record_ kiln_record_##id = {0, __VA_ARGS__}; \
    __attribute__((__constructor__(101))) static void kiln_link_##id(void) \
    { \
        kiln_record_##id.kiln_next = kiln_records_; \
        kiln_records_ = &kiln_record_##id; \
    }
/* Inlining the body would lose `restrict` for helpers that are inlined into it later. */
#define KILN_BODY_ __attribute__((__noinline__)) static void
#define KILN_MAY_IDLE_ __attribute__((__unused__))
#endif

#if defined(KILN_ONLY_) && !defined(__TINYC__)
#define KILN_ENTRY_(name) (__builtin_strcmp(#name, KILN_ONLY_) == 0 ? kiln_entry_##name : 0)
#else
#define KILN_ENTRY_(name) kiln_entry_##name
#endif

#define KILN_CLASS_(type) _Generic(*(type *)0, \
    float: KILN_REAL_, double: KILN_REAL_, _Bool: KILN_BOOL_, \
    char: (char)-1 < 0 ? KILN_SIGNED_ : KILN_UNSIGNED_, \
    signed char: KILN_SIGNED_, unsigned char: KILN_UNSIGNED_, \
    short: KILN_SIGNED_, unsigned short: KILN_UNSIGNED_, \
    int: KILN_SIGNED_, unsigned: KILN_UNSIGNED_, \
    long: KILN_SIGNED_, unsigned long: KILN_UNSIGNED_, \
    long long: KILN_SIGNED_, unsigned long long: KILN_UNSIGNED_, \
    default: KILN_STRUCT_)

/* kiln_owner_ is the struct that holds the field; see KILN_FIELDS_. */
#define KILN_FIELD_(role, type, name, limit) \
    {#name, #type, role, KILN_CLASS_(type), sizeof(type), __alignof__(type), \
     offsetof(kiln_owner_, name), limit},

/* A function gives kiln_owner_ a scope, so that each list can have its own. */
#define KILN_FIELDS_(id, owner, n, ...) \
    static const struct kiln_field_ *kiln_fields_##id(void) \
    { \
        KILN_MAY_IDLE_ typedef owner kiln_owner_; \
        static const struct kiln_field_ kiln_list[] = { \
            KILN_EACH_(KILN_FIELD_, n, __VA_ARGS__) {0, 0, 0, 0, 0, 0, 0, 0}}; \
        return kiln_list; \
    }

/* An item with one of the right tags expands to nothing, and any other leaves some text. */
#define KILN_QUOTE_(...) #__VA_ARGS__
#define KILN_IS_BLANK_(...) (sizeof KILN_QUOTE_(__VA_ARGS__) == 1)

/* ---- Kernels ---- */

#define KILN_ARGUMENT_KILN_IN(type, name)
#define KILN_ARGUMENT_KILN_OUT(type, name)
#define KILN_ARGUMENT_KILN_INOUT(type, name)
#define KILN_ARGUMENT_KILN_VAL(type, name)

#define KILN_MEMBER_KILN_IN(type, name) type const *name;
#define KILN_MEMBER_KILN_OUT(type, name) type *name;
#define KILN_MEMBER_KILN_INOUT(type, name) type *name;
#define KILN_MEMBER_KILN_VAL(type, name) type name;

#define KILN_FORMAL_KILN_IN(type, name) , type const *name
#define KILN_FORMAL_KILN_OUT(type, name) , type *__restrict name
#define KILN_FORMAL_KILN_INOUT(type, name) , type *__restrict name
#define KILN_FORMAL_KILN_VAL(type, name) , type name

#define KILN_ACTUAL_KILN_IN(type, name) , kiln_args->name
#define KILN_ACTUAL_KILN_OUT(type, name) , kiln_args->name
#define KILN_ACTUAL_KILN_INOUT(type, name) , kiln_args->name
#define KILN_ACTUAL_KILN_VAL(type, name) , kiln_args->name

#define KILN_FIELD_KILN_IN(type, name) KILN_FIELD_(KILN_ROLE_IN_, type, name, 0)
#define KILN_FIELD_KILN_OUT(type, name) KILN_FIELD_(KILN_ROLE_OUT_, type, name, 0)
#define KILN_FIELD_KILN_INOUT(type, name) KILN_FIELD_(KILN_ROLE_INOUT_, type, name, 0)
#define KILN_FIELD_KILN_VAL(type, name) KILN_FIELD_(KILN_ROLE_VAL_, type, name, 0)

#define KILN_KERNEL_(n, ...) \
    _Static_assert(KILN_FITS_(n), "a kernel takes at most 32 arguments"); \
    _Static_assert(n <= 32, "a kernel takes at most 32 arguments"); \
    KILN_CHECK_ARGUMENTS_(n, __VA_ARGS__) \
    KILN_KERNEL_NAMED_(n, __VA_ARGS__)
#define KILN_CHECK_ARGUMENTS_(n, name, ...) \
    _Static_assert(KILN_IS_BLANK_(KILN_EACH_(KILN_ARGUMENT_, n, __VA_ARGS__)), \
        "write each argument of a kernel as KILN_IN, KILN_OUT, KILN_INOUT or KILN_VAL(type, name)");
#define KILN_KERNEL_NAMED_(n, name, ...) \
    struct kiln_args_##name { KILN_EACH_(KILN_MEMBER_, n, __VA_ARGS__) char kiln_end; }; \
    KILN_BODY_ kiln_body_##name(kiln_context kiln KILN_EACH_(KILN_FORMAL_, n, __VA_ARGS__)); \
    static void kiln_entry_##name(const struct kiln_block_ *kiln_launch, const void *kiln_bytes, \
                                  int64_t kiln_first, int64_t kiln_end) \
    { \
        KILN_MAY_IDLE_ const struct kiln_args_##name *kiln_args = kiln_bytes; \
        struct kiln_block_ kiln_here = *kiln_launch; \
        for (; kiln_first < kiln_end; kiln_first++) { \
            kiln_here.kiln_id = kiln_first; \
            kiln_body_##name(&kiln_here KILN_EACH_(KILN_ACTUAL_, n, __VA_ARGS__)); \
        } \
    } \
    KILN_FIELDS_(of_##name, struct kiln_args_##name, n, __VA_ARGS__) \
    KILN_RECORD_(kernel_##name, KILN_RECORD_KERNEL_, n, #name, kiln_fields_of_##name, \
                 offsetof(struct kiln_args_##name, kiln_end), KILN_ENTRY_(name), 0, {0, 0, 0}) \
    KILN_BODY_ kiln_body_##name(KILN_MAY_IDLE_ kiln_context kiln \
                                KILN_EACH_(KILN_FORMAL_, n, __VA_ARGS__))

#define KILN_BOUNDS_(kernel, threads, min_blocks, forced_blocks) \
    KILN_RECORD_(bounds_##kernel, KILN_RECORD_BOUNDS_, 0, #kernel, 0, 0, 0, 0, \
                 {threads, min_blocks, forced_blocks})

/* ---- Parameters ---- */

#define KILN_PARAMETER_KILN_SCALAR(type, name, ...)
#define KILN_PARAMETER_KILN_SIZE(name, value, max)
#define KILN_PARAMETER_KILN_TABLE(type, name, capacity)

#define KILN_MEMBER_KILN_SCALAR(type, name, ...) type name;
#define KILN_MEMBER_KILN_SIZE(name, value, max) int32_t name;
#define KILN_MEMBER_KILN_TABLE(type, name, capacity) type name[capacity];

#define KILN_DEFAULT_KILN_SCALAR(type, name, ...) .name = __VA_ARGS__,
#define KILN_DEFAULT_KILN_SIZE(name, value, max) .name = (value),
#define KILN_DEFAULT_KILN_TABLE(type, name, capacity)

#define KILN_FIELD_KILN_SCALAR(type, name, ...) KILN_FIELD_(KILN_ROLE_SCALAR_, type, name, 0)
#define KILN_FIELD_KILN_SIZE(name, value, max) KILN_FIELD_(KILN_ROLE_SIZE_, int32_t, name, max)
#define KILN_FIELD_KILN_TABLE(type, name, size) KILN_FIELD_(KILN_ROLE_TABLE_, type, name, size)

#define KILN_EXTENT_KILN_SCALAR(...)
#define KILN_EXTENT_KILN_TABLE(...)
#define KILN_EXTENT_(name) kiln_extent_##name

#ifdef KILN_BAKED_
/* Bytes are exact for every type, and no locale reads them. gcc and clang fold through the union;
 * libtcc does not, which keeps parameters out of its faulty folding. */
#define KILN_EXTENT_KILN_SIZE(name, value, max) kiln_extent_##name = KILN_BAKED_##name,
#define KILN_VALUES_ \
    static const union { \
        unsigned char kiln_bytes[sizeof(struct kiln_params_)]; \
        struct kiln_params_ kiln_values; \
    } kiln_baked_ = {KILN_BAKED_};
#define KILN_PARAM_(name) (((void)kiln, &kiln_baked_.kiln_values)->name)
#else
#define KILN_EXTENT_KILN_SIZE(name, value, max) kiln_extent_##name = (max),
#define KILN_VALUES_
#define KILN_PARAM_(name) (((const struct kiln_params_ *)kiln->kiln_params)->name)
#endif

#define KILN_DEFAULTS_(n, ...) \
    static const struct kiln_params_ kiln_defaults_ = { \
        KILN_EACH_(KILN_DEFAULT_, n, __VA_ARGS__) .kiln_end = 0};

#define KILN_PARAMS_(n, ...) \
    _Static_assert(KILN_FITS_(n), "a file has at most 64 parameters"); \
    _Static_assert(KILN_IS_BLANK_(KILN_EACH_(KILN_PARAMETER_, n, __VA_ARGS__)), \
        "KILN_PARAMS takes one or more of KILN_SCALAR, KILN_SIZE and KILN_TABLE, and nothing else"); \
    struct kiln_params_ { KILN_EACH_(KILN_MEMBER_, n, __VA_ARGS__) char kiln_end; }; \
    _Static_assert(offsetof(struct kiln_params_, kiln_end) <= 1 << 20, \
                   "parameters take at most 1 MiB"); \
    enum { KILN_EACH_(KILN_EXTENT_, n, __VA_ARGS__) kiln_extents_end_ }; \
    KILN_DEFAULTS_(n, __VA_ARGS__) \
    KILN_VALUES_ \
    KILN_FIELDS_(params, struct kiln_params_, n, __VA_ARGS__) \
    KILN_RECORD_(params, KILN_RECORD_PARAMS_, n, "", kiln_fields_params, \
                 offsetof(struct kiln_params_, kiln_end), 0, &kiln_defaults_, {0, 0, 0})

/* NOLINTEND(bugprone-macro-parentheses) */
/* clang-format on */

#endif
