/* CUDA's functions of floats and doubles, besides <math.h>'s. A name that ends in _r$ stands for four:
 * $ is n, z, d or u, for rounding to the nearest, towards zero, down or up. */

float abs(float x) { return fabsf(x); }
double abs(double x) { return fabs(x); }
float min(float a, float b) { return fminf(a, b); }
double min(double a, double b) { return fmin(a, b); }
double min(float a, double b) { return fmin(a, b); }
double min(double a, float b) { return fmin(a, b); }
float max(float a, float b) { return fmaxf(a, b); }
double max(double a, double b) { return fmax(a, b); }
double max(float a, double b) { return fmax(a, b); }
double max(double a, float b) { return fmax(a, b); }

template <class T> bool isnan(T x) { return sizeof(T) == 4 ? kiln_isnanf_(x) : kiln_isnan_(x); }
template <class T> bool isinf(T x) { return sizeof(T) == 4 ? kiln_isinff_(x) : kiln_isinf_(x); }
template <class T> bool isfinite(T x) { return sizeof(T) == 4 ? kiln_isfinitef_(x) : kiln_isfinite_(x); }
template <class T> bool signbit(T x) { return sizeof(T) == 4 ? kiln_signbitf_(x) : kiln_signbit_(x); }
template <class T> int fpclassify(T x) { return sizeof(T) == 4 ? kiln_fpclassifyf_(x) : kiln_fpclassify_(x); }
template <class T> bool isnormal(T x) { return fpclassify(x) == 4; }
int __isnanf(float x) { return isnan(x); }
int __isinff(float x) { return isinf(x); }
int __finitef(float x) { return isfinite(x); }

int __float_as_int(float x) { return kiln_f32_bits_(x); }
unsigned __float_as_uint(float x) { return kiln_f32_bits_(x); }
float __int_as_float(int x) { return kiln_bits_f32_(x); }
float __uint_as_float(unsigned x) { return kiln_bits_f32_(x); }
long long __double_as_longlong(double x) { return kiln_f64_bits_(x); }
double __longlong_as_double(long long x) { return kiln_bits_f64_(x); }
int __double2hiint(double x) { return kiln_f64_bits_(x) >> 32; }
int __double2loint(double x) { return kiln_f64_bits_(x); }
double __hiloint2double(int high, int low) { return kiln_bits_f64_(kiln_joined_(low, high)); }

/* ---- What <math.h> lacks ---- */

/* Of x times pi. `half` is 0 for the sine and 0.5 for the cosine. */
template <class T> T kiln_sinpi_(T x, T half)
{
    const T turn = x - 2 * rint(x / 2), size = fabs(turn), pi = 3.14159265358979323846;
    const T angle = half > 0 ? half - size : size > T(0.5) ? 1 - size : size;
    const T value = fabs(angle) > T(0.25) ? copysign(cos(pi * (half > 0 ? fmin(size, 1 - size) : T(0.5) - angle)), angle) : sin(pi * angle);
    return half > 0 ? value : value == 0 ? copysign(value, x) : copysign(value, turn);
}

/* The x for which erf(x) is y, and erfc(|x|) is `rest`: a rough guess, and Halley's steps. */
double kiln_invert_erf_(double y, double rest)
{
    const double logarithm = log(rest * (2 - rest)), middle = 4.33 + logarithm / 2;
    double x = rest > 0.5 ? 0.9 * fabs(y) : sqrt(sqrt(middle * middle - logarithm / 0.147) - middle);
    for (int step = 0; step < 5; step++) {
        const double miss = (rest > 0.5 ? erf(x) - fabs(y) : rest - erfc(x)) / (1.1283791670955126 * exp(-x * x));
        x -= miss / (1 + x * miss);
    }
    return copysign(rest == 0 ? 1e999 : x, y);
}

double exp10(double x) { return pow(10.0, x); }
float exp10f(float x) { return powf(10, x); }
float exp10(float x) { return exp10f(x); }
double sinpi(double x) { return kiln_sinpi_<double>(x, 0); }
float sinpif(float x) { return kiln_sinpi_<float>(x, 0); }
float sinpi(float x) { return sinpif(x); }
double cospi(double x) { return kiln_sinpi_<double>(x, 0.5); }
float cospif(float x) { return kiln_sinpi_<float>(x, 0.5); }
float cospi(float x) { return cospif(x); }
double rcbrt(double x) { return 1 / cbrt(x); }
float rcbrtf(float x) { return 1 / cbrt(x); }
float rcbrt(float x) { return rcbrtf(x); }
double normcdf(double x) { return erfc(x * -0.70710678118654752440) / 2; }
float normcdff(float x) { return normcdf(double(x)); }
float normcdf(float x) { return normcdff(x); }
double erfinv(double x) { return kiln_invert_erf_(x, 1 - fabs(x)); }
float erfinvf(float x) { return erfinv(double(x)); }
float erfinv(float x) { return erfinvf(x); }
double erfcinv(double x) { return kiln_invert_erf_(1 - x, x < 1 ? x : 2 - x); }
float erfcinvf(float x) { return erfcinv(double(x)); }
float erfcinv(float x) { return erfcinvf(x); }
double normcdfinv(double x) { return -1.41421356237309504880 * erfcinv(2 * x); }
float normcdfinvf(float x) { return normcdfinv(double(x)); }
float normcdfinv(float x) { return normcdfinvf(x); }
void sincospi(double x, double *sine, double *cosine) { *sine = sinpi(x), *cosine = cospi(x); }
void sincospif(float x, float *sine, float *cosine) { *sine = sinpi(x), *cosine = cospi(x); }
void sincospi(float x, float *sine, float *cosine) { sincospif(x, sine, cosine); }
double rhypot(double x, double y) { return 1 / hypot(x, y); }
float rhypotf(float x, float y) { return 1 / hypot(x, y); }
double norm3d(double x, double y, double z) { return hypot(hypot(x, y), z); }
float norm3df(float x, float y, float z) { return hypot(hypot(x, y), z); }
double rnorm3d(double x, double y, double z) { return 1 / norm3d(x, y, z); }
float rnorm3df(float x, float y, float z) { return rnorm3d(double(x), double(y), double(z)); }
double norm4d(double x, double y, double z, double w) { return hypot(hypot(x, y), hypot(z, w)); }
float norm4df(float x, float y, float z, float w) { return hypot(hypot(x, y), hypot(z, w)); }
float fdividef(float a, float b) { return a / b; }
float saturate(float x) { return __saturatef(x); }

/* ---- A GPU's quick approximations. A CPU has the exact ones in their place ---- */

float __expf(float x) { return __kiln_gpu ? __kiln_gpu<float>("::__expf", x) : expf(x); }
float __exp10f(float x) { return __kiln_gpu ? __kiln_gpu<float>("::__exp10f", x) : exp10f(x); }
float __logf(float x) { return __kiln_gpu ? __kiln_gpu<float>("::__logf", x) : logf(x); }
float __log2f(float x) { return __kiln_gpu ? __kiln_gpu<float>("::__log2f", x) : log2f(x); }
float __log10f(float x) { return __kiln_gpu ? __kiln_gpu<float>("::__log10f", x) : log10f(x); }
float __sinf(float x) { return __kiln_gpu ? __kiln_gpu<float>("::__sinf", x) : sinf(x); }
float __cosf(float x) { return __kiln_gpu ? __kiln_gpu<float>("::__cosf", x) : cosf(x); }
float __tanf(float x) { return __kiln_gpu ? __kiln_gpu<float>("::__tanf", x) : tanf(x); }
float __powf(float x, float y) { return __kiln_gpu ? __kiln_gpu<float>("::__powf", x, y) : powf(x, y); }
float __fdividef(float a, float b) { return __kiln_gpu ? __kiln_gpu<float>("::__fdividef", a, b) : a / b; }
float __saturatef(float x) { return __kiln_gpu ? __kiln_gpu<float>("::__saturatef", x) : x > 0 ? (x < 1 ? x : 1) : 0; }
float __frsqrt_rn(float x) { return __kiln_gpu ? __kiln_gpu<float>("::__frsqrt_rn", x) : float(1 / sqrt(double(x))); }
void __sincosf(float x, float *sine, float *cosine) { *sine = __sinf(x), *cosine = __cosf(x); }

/* ---- Rounding in a direction ---- */

/* From the nearest result, and the sign of what that lacks. */
template <char way, class T> T kiln_directed_(T near, double lack)
{
    const bool rises = lack > 0 && (way == 'u' || (way == 'z' && near < 0));
    const bool falls = lack < 0 && (way == 'd' || (way == 'z' && near > 0));
    return rises || falls ? nextafter(near, T(rises ? 1e999 : -1e999)) : near;
}

/* The same where it may have overflowed. */
template <char way, class T> T kiln_directed_(T near, double lack, T a, T b)
{
    return way == 'n' ? near : kiln_directed_<way>(near, isinf(near) && isfinite(a) && isfinite(b) ? -near : lack);
}

template <class T> T kiln_lack_of_sum_(T a, T b) { return fabs(a) < fabs(b) ? a - ((a + b) - b) : b - ((a + b) - a); }
template <char way, class T> T kiln_add_(T a, T b) { return way == 'd' && a + b == 0 ? -(-a - b) : kiln_directed_<way>(a + b, kiln_lack_of_sum_(a, b), a, b); }
template <char way, class T> T kiln_multiply_(T a, T b) { return kiln_directed_<way>(a * b, fma(double(a), double(b), -double(a * b)), a, b); }
template <char way, class T> T kiln_divide_(T a, T b) { return b == 0 ? a / b : kiln_directed_<way>(a / b, fma(-double(a / b), double(b), double(a)) * copysign(1.0, b), a, b); }
template <char way, class T> T kiln_root_(T x) { return kiln_directed_<way>(sqrt(x), fma(-double(sqrt(x)), double(sqrt(x)), double(x)), x, x); }
template <char way, class T> T kiln_whole_(T x) { return way == 'n' ? rint(x) : way == 'd' ? floor(x) : way == 'u' ? ceil(x) : x; }

template <char way> float kiln_fuse_(float a, float b, float c)
{
    const double product = double(a) * b, sum = product + c, near = fmaf(a, b, c);
    return way == 'd' && near == 0 && sum == 0 ? -fmaf(-a, b, -c) : kiln_directed_<way>(fmaf(a, b, c), sum != near ? sum - near : kiln_lack_of_sum_(product, double(c)));
}

float __fadd_r$(float a, float b) { return __kiln_gpu ? __kiln_gpu<float>("::__fadd_r$", a, b) : kiln_add_<'$'>(a, b); }
float __fsub_r$(float a, float b) { return __kiln_gpu ? __kiln_gpu<float>("::__fsub_r$", a, b) : kiln_add_<'$'>(a, -b); }
float __fmul_r$(float a, float b) { return __kiln_gpu ? __kiln_gpu<float>("::__fmul_r$", a, b) : kiln_multiply_<'$'>(a, b); }
float __fdiv_r$(float a, float b) { return __kiln_gpu ? __kiln_gpu<float>("::__fdiv_r$", a, b) : kiln_divide_<'$'>(a, b); }
float __frcp_r$(float x) { return __kiln_gpu ? __kiln_gpu<float>("::__frcp_r$", x) : kiln_divide_<'$', float>(1, x); }
float __fsqrt_r$(float x) { return __kiln_gpu ? __kiln_gpu<float>("::__fsqrt_r$", x) : kiln_root_<'$'>(x); }
double __dadd_r$(double a, double b) { return __kiln_gpu ? __kiln_gpu<double>("::__dadd_r$", a, b) : kiln_add_<'$'>(a, b); }
double __dsub_r$(double a, double b) { return __kiln_gpu ? __kiln_gpu<double>("::__dsub_r$", a, b) : kiln_add_<'$'>(a, -b); }
double __dmul_r$(double a, double b) { return __kiln_gpu ? __kiln_gpu<double>("::__dmul_r$", a, b) : kiln_multiply_<'$'>(a, b); }
double __ddiv_r$(double a, double b) { return __kiln_gpu ? __kiln_gpu<double>("::__ddiv_r$", a, b) : kiln_divide_<'$'>(a, b); }
double __drcp_r$(double x) { return __kiln_gpu ? __kiln_gpu<double>("::__drcp_r$", x) : kiln_divide_<'$', double>(1, x); }
double __dsqrt_r$(double x) { return __kiln_gpu ? __kiln_gpu<double>("::__dsqrt_r$", x) : kiln_root_<'$'>(x); }
float __fmaf_r$(float a, float b, float c) { return __kiln_gpu ? __kiln_gpu<float>("::__fmaf_r$", a, b, c) : '$' == 'n' ? fmaf(a, b, c) : kiln_fuse_<'$'>(a, b, c); }
double __fma_rn(double a, double b, double c) { return fma(a, b, c); }

int __float2int_r$(float x) { return kiln_whole_<'$'>(x); }
unsigned __float2uint_r$(float x) { return kiln_whole_<'$'>(x); }
long long __float2ll_r$(float x) { return kiln_whole_<'$'>(x); }
unsigned long long __float2ull_r$(float x) { return kiln_whole_<'$'>(x); }
int __double2int_r$(double x) { return kiln_whole_<'$'>(x); }
unsigned __double2uint_r$(double x) { return kiln_whole_<'$'>(x); }
long long __double2ll_r$(double x) { return kiln_whole_<'$'>(x); }
unsigned long long __double2ull_r$(double x) { return kiln_whole_<'$'>(x); }
float __int2float_r$(int x) { return kiln_directed_<'$'>(float(x), x - double(float(x))); }
float __uint2float_r$(unsigned x) { return kiln_directed_<'$'>(float(x), x - double(float(x))); }
float __double2float_r$(double x) { return kiln_directed_<'$'>(float(x), x - double(float(x))); }
double __int2double_rn(int x) { return x; }
double __uint2double_rn(unsigned x) { return x; }
float __ll2float_rn(long long x) { return x; }
double __ll2double_rn(long long x) { return x; }
float __ull2float_rn(unsigned long long x) { return x; }
double __ull2double_rn(unsigned long long x) { return x; }
