/* The words that C, GNU C, the dialect and CUDA reserve. */
#ifndef KILN_LANG_PARSE_KEYWORD_H
#define KILN_LANG_PARSE_KEYWORD_H

#include "lang/job.h"

/* Each with its spellings; one after + is CUDA's alone, and one after - is not CUDA's. Those up to
 * KEYWORD_AUTO_TYPE can start a declaration. */
#define KEYWORDS(X)                                                                                \
    X(VOID, "void")                                                                                \
    X(BOOL, "_Bool +bool")                                                                         \
    X(CHAR, "char")                                                                                \
    X(SHORT, "short")                                                                              \
    X(INT, "int")                                                                                  \
    X(LONG, "long")                                                                                \
    X(FLOAT, "float")                                                                              \
    X(DOUBLE, "double")                                                                            \
    X(SIGNED, "signed __signed__")                                                                 \
    X(UNSIGNED, "unsigned")                                                                        \
    X(COMPLEX, "_Complex __complex__")                                                             \
    X(INT128, "__int128 __int128_t __uint128_t")                                                   \
    X(HALF, "_Float16 __fp16")                                                                     \
    X(BFLOAT, "__bf16")                                                                            \
    X(STRUCT, "struct +class")                                                                     \
    X(UNION, "union")                                                                              \
    X(ENUM, "enum")                                                                                \
    X(TYPEOF, "typeof __typeof __typeof__")                                                        \
    X(DECLTYPE, "+decltype")                                                                       \
    X(TYPENAME, "+typename")                                                                       \
    X(CONST, "const __const __const__")                                                            \
    X(VOLATILE, "volatile __volatile__")                                                           \
    X(RESTRICT, "-restrict __restrict __restrict__")                                               \
    X(ATOMIC, "_Atomic")                                                                           \
    X(TYPEDEF, "typedef")                                                                          \
    X(EXTERN, "extern")                                                                            \
    X(STATIC, "static")                                                                            \
    X(REGISTER, "register")                                                                        \
    X(INLINE, "inline __inline __inline__")                                                        \
    X(NEEDLESS, "-auto _Noreturn +__host__ +mutable")                                              \
    X(CONSTEXPR, "+constexpr") /* from here to VIRTUAL in the order of enum mark */                \
    X(DEVICE, "+__device__ +__managed__")                                                          \
    X(GLOBAL, "+__global__")                                                                       \
    X(IN_CONSTANT, "+__constant__")                                                                \
    X(FRIEND, "+friend")                                                                           \
    X(EXPLICIT, "+explicit")                                                                       \
    X(VIRTUAL, "+virtual")                                                                         \
    X(THREAD_LOCAL, "_Thread_local __thread +thread_local")                                        \
    X(ALIGNAS, "_Alignas +alignas")                                                                \
    X(ATTRIBUTE, "__attribute__ __attribute")                                                      \
    X(SHARED, "-KILN_SHARED +__shared__")                                                          \
    X(AUTO_TYPE, "__auto_type +auto")                                                              \
    X(STATIC_ASSERT, "_Static_assert +static_assert")                                              \
    X(EXTENSION, "__extension__")                                                                  \
    X(ASM, "asm __asm __asm__")                                                                    \
    X(IF, "if")                                                                                    \
    X(ELSE, "else")                                                                                \
    X(FOR, "for")                                                                                  \
    X(WHILE, "while")                                                                              \
    X(DO, "do")                                                                                    \
    X(SWITCH, "switch")                                                                            \
    X(CASE, "case")                                                                                \
    X(DEFAULT, "default")                                                                          \
    X(GOTO, "goto")                                                                                \
    X(BREAK, "break")                                                                              \
    X(CONTINUE, "continue")                                                                        \
    X(RETURN, "return")                                                                            \
    X(SIZEOF, "sizeof")                                                                            \
    X(ALIGNOF, "_Alignof __alignof __alignof__ +alignof")                                          \
    X(GENERIC, "_Generic")                                                                         \
    X(FUNC, "__func__ __FUNCTION__ __PRETTY_FUNCTION__")                                           \
    X(OFFSETOF, "__builtin_offsetof")                                                              \
    X(TYPES_MATCH, "__builtin_types_compatible_p")                                                 \
    X(CHOOSE, "__builtin_choose_expr")                                                             \
    X(VA_START, "__builtin_va_start")                                                              \
    X(VA_ARG, "__builtin_va_arg")                                                                  \
    X(VA_COPY, "__builtin_va_copy")                                                                \
    X(VA_END, "__builtin_va_end")                                                                  \
    X(TEMPLATE, "+template")                                                                       \
    X(NAMESPACE, "+namespace")                                                                     \
    X(USING, "+using")                                                                             \
    X(OPERATOR, "+operator") /* from here to REFUSE they start an expression of CUDA's */          \
    X(THIS, "+this")                                                                               \
    X(LITERAL, "+true +false +nullptr")                                                            \
    X(CAST, "+static_cast +reinterpret_cast +const_cast")                                          \
    X(UNSUPPORTED, "+new +delete +throw +try +typeid +dynamic_cast")                               \
    X(FOR_GPU, "+__kiln_gpu +__kiln_check")                                                        \
    X(REFUSE, "+__kiln_refuse +__kiln_kind")                                                       \
    X(SOURCE, "__kiln_source")                                                                     \
    X(UNROLL, "__kiln_unroll")                                                                     \
    X(KERNEL, "KILN_KERNEL")                                                                       \
    X(PARAMS, "KILN_PARAMS")                                                                       \
    X(BOUNDS, "KILN_BOUNDS")                                                                       \
    X(PRIVATE, "KILN_PRIVATE")                                                                     \
    X(SHARE_GRID, "KILN_FOR") /* these five are in the order of enum share_kind */                 \
    X(SHARE_BLOCKS, "KILN_FOR_BLOCKS")                                                             \
    X(SHARE_THREADS, "KILN_FOR_THREADS")                                                           \
    X(SHARE_THREADS_2D, "KILN_FOR_THREADS_2D")                                                     \
    X(SHARE_GRID_2D, "KILN_FOR_2D")                                                                \
    X(SHARE_GRID_3D, "KILN_FOR_3D")                                                                \
    X(ONCE, "KILN_ONCE")                                                                           \
    X(PARAM, "KILN_PARAM") /* from here on they start an expression of the dialect */              \
    X(EXTENT, "KILN_EXTENT")                                                                       \
    X(AT, "KILN_AT")                                                                               \
    X(CONSTANT, "KILN_CONSTANT")                                                                   \
    X(ASSERT, "__kiln_assert")                                                                     \
    X(FAIL, "__kiln_fail")

/* The keyword of an enum builtin is KEYWORD_BUILTIN plus that. */
#define KEYWORD_ENUMERATOR(symbol, spellings) KEYWORD_##symbol,
enum keyword { KEYWORD_NONE, KEYWORDS(KEYWORD_ENUMERATOR) KEYWORD_BUILTIN };

void keywords_declare(struct job *job);

#endif
