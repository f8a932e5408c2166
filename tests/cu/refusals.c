/* What CUDA source is refused, and what is passed over. */
#include "base/common.h"
#include "tests/threads/tiers.h"

/* Builds kernel `name` for one warp. */
static kiln_status build(const char *source, const char *name)
{
    struct rig rig = rig_open(OPTIONS("rtc=tcc"));
    kiln_program *program = NULL;
    kiln_kernel *kernel = NULL;
    kiln_grid grid = kiln_grid_dims((kiln_dim3){1, 1, 1}, (kiln_dim3){32, 1, 1}, 0);
    kiln_status status = kiln_program_from_source(rig.device, "k.cu", source, NULL, &program);
    if (status == KILN_OK)
        status = kiln_specialize(program, name, NULL, 0, &kernel);
    if (status == KILN_OK)
        status = kiln_kernel_grid(kernel, grid, &grid);
    kiln_kernel_destroy(kernel);
    kiln_program_destroy(program);
    rig_close(&rig);
    return status;
}

/* clang-format off */
static const struct {
    const char *top, *body, *cause;
} unsupported[] = {
    {"texture<float, 1> t;", "*x = tex1Dfetch(t, 0);", "textures"},
    {"", "*x = tex2D<float>(0, 1, 2);", "textures"},
    {"", "asm volatile(\"mov.f32 %0, 0;\" : \"=f\"(*x));", "PTX"},
    {"#include <cub/cub.cuh>", "typedef cub::BlockReduce<float, 32> sum;", "CUB"},
    {"#include <thrust/sort.h>", "thrust::sort(thrust::seq, x, x + 2);", "Thrust"},
    {"#include <curand_kernel.h>", "curandState state;", "cuRAND"},
    {"#include <mma.h>", "nvcuda::wmma::fill_fragment(x, 0);", "tensor cores"},
    {"", "cooperative_groups::this_grid().sync();", "grid"},
    {"__global__ void child() {}", "child<<<1, 1>>>();", "launch"},
    {"", "x = new float[2];", "new"},
    {"float host_only() { return 1; }", "*x = host_only();", "host_only"},
    {"float on_host = 1;", "*x = on_host;", "on_host"},
    {"__device__ void f(int); __device__ void f(long);", "f(1u);", "ambiguous"},
        {"", "__builtin_();", "undeclared"},
    {"", "auto [a, b] = make_int2(1, 2);", "structured bindings"},
    {"struct s { s *at = this; }; __device__ s f() { return s(); }", "s (*g)() = f; g();", "own address"},
    {"struct s { s *at = this; __device__ s() {} __device__ s(const s &) {} };", "s a = ({ s b = s(); b; });", "own address"},
    {"", "const int &r = 1; r = 2;", "const"},
    {"", "static_assert(sizeof(int) == 2, \"too wide\");", "too wide"}};
/* clang-format on */

START_TEST(what_a_kernel_reaches_is_refused_by_name_and_line)
{
    const char *source =
        test_format("%s\n__global__ void k(float *x) {\n%s }\n__global__ void fine() {}",
                    unsupported[_i].top, unsupported[_i].body);
    FAILS(build(source, "k"), KILN_ERR_COMPILE, "k.cu:3:");
    char *message = test_format("%s", strstr(kiln_last_error(), "k.cu:3:"));
    ASSERT_CONTAINS(strsep(&message, "\n"), unsupported[_i].cause);
    OK(build(source, "fine"));
}
END_TEST

START_TEST(an_argument_that_the_host_lays_out_otherwise_is_refused)
{
    static const char rest[] = "; struct own : base { char e; }; __global__ void k(own *x) {}";
    FAILS(build(test_format("struct base { double d; char c = 0; }%s", rest), "k"),
          KILN_ERR_COMPILE, "padding");
    FAILS(build(test_format("class base { double d; char c; }%s", rest), "k"), KILN_ERR_COMPILE,
          "padding");
    OK(build(test_format("struct base { double d; char c; }%s", rest), "k"));
    OK(build(test_format("class base { char c; double d; }%s", rest), "k"));
}
END_TEST

START_TEST(a_specialisation_that_cannot_be_read_is_passed_over_only_if_it_cannot_fit)
{
    static const char start[] =
        "template <class T, class = void> struct s {}; template <class T> struct s<",
                      end[] = "> {}; __global__ void k() { s<int> v; }";
    FAILS(build(test_format("%sT, std::enable_if_t<std::is_final<T>::value>%s", start, end), "k"),
          KILN_ERR_COMPILE, "std::is_final");
    OK(build(test_format("%sstd::vector<T>%s", start, end), "k"));
}
END_TEST

START_TEST(host_code_is_passed_over)
{
    OK(build(
        "\xef\xbb\xbf#include <iostream>\r\n#include <vector>\r\n#include \"not_here.h\"\r\n"
        "using namespace std;\r\nstatic std::vector<std::pair<int, float>> all{{1, 2}};\r\n"
        "class timer : public virtual base { public: virtual ~timer() noexcept(false) {} };\r\n"
        "__global__ void k(int);\r\n"
        "int main() try { auto s = R\"x(}\" )x\"; k<<<1, 1'000>>>('}'); cout << s; } catch (...) "
        "{}\r\n"
        "__global__ void k(int) {}",
        "k"));
}
END_TEST

START_TEST(a_missing_header_may_not_decide_a_branch)
{
    FAILS(
        build(
            "#include \"config.h\"\n__global__ void k(int *x) {\n#if WIDTH > 1\n*x = 1;\n#endif\n}",
            "k"),
        KILN_ERR_COMPILE, "config.h");
}
END_TEST

/* clang-format off */
static const struct {
    const char *source, *cause;
} excessive[] = {
    {"template <int N> struct s { enum { v = s<N + 1>::v }; }; __global__ void k(int *x) { *x = s<0>::v; }", "limit"},
    {"template <int N> __device__ int f() { return f<N + 1>(); } __global__ void k(int *x) { *x = f<0>(); }", "limit"},
    {"template <int N, long M> struct s { enum { v = s<N - 1, 2 * M>::v + s<N - 1, 2 * M + 1>::v }; };"
     "template <long M> struct s<0, M> { enum { v = 1 }; }; __global__ void k(int *x) { *x = s<40, 1>::v; }", "20000"},
    {"constexpr int f(int n) { while (n) n |= 1; return n; } __global__ void k() { int a[f(1)]; }", "limit"},
    {"__global__ void k(int *x) { __shared__ int s[12289]; *x = s[*x]; }", "49152"},
    {"__constant__ char c[65537]; __global__ void k(int *x) { *x = c[*x]; }", "64 KiB"}};
/* clang-format on */

START_TEST(each_limit_is_named_quickly)
{
    test_cap_resources();
    ck_assert_int_ne(build(excessive[_i].source, "k"), KILN_OK);
    ASSERT_CONTAINS(kiln_last_error(), excessive[_i].cause);
}
END_TEST

START_TEST(templates_nest_deeply_below_the_limit)
{
    OK(build("template <int N> struct s { enum { v = s<N - 1>::v + 1 }; };\n"
             "template <> struct s<0> { enum { v = 0 }; };\n"
             "__global__ void k() { static_assert(s<256>::v == 256); }",
             "k"));
}
END_TEST

TEST_GROUP(refusals)
{
    tcase_add_loop_test(group, what_a_kernel_reaches_is_refused_by_name_and_line, 0,
                        COUNT_OF(unsupported));
    tcase_add_test(group, an_argument_that_the_host_lays_out_otherwise_is_refused);
    tcase_add_test(group,
                   a_specialisation_that_cannot_be_read_is_passed_over_only_if_it_cannot_fit);
    tcase_add_test(group, host_code_is_passed_over);
    tcase_add_test(group, a_missing_header_may_not_decide_a_branch);
    tcase_add_loop_test(group, each_limit_is_named_quickly, 0, COUNT_OF(excessive));
    tcase_add_test(group, templates_nest_deeply_below_the_limit);
}
