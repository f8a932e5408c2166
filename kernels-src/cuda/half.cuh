/* half and bfloat16, alone and in pairs. `brain` is true for the second.
 *
 * A float has over twice their digits, so one operation on floats and one more rounding give the right
 * result. */

float kiln_widen_half_(unsigned bits)
{
    const unsigned size = bits & 0x7fff, moved = (size << 13) + (size >= 0x7c00 ? 224 << 23 : 112 << 23);
    return __uint_as_float((size < 0x400 ? __float_as_uint(int(size) * 0x1p-24f) : moved) | (bits & 0x8000) << 16);
}

unsigned kiln_narrow_to_half_(float x)
{
    const unsigned size = __float_as_uint(x) & 0x7fffffff, sign = __float_as_uint(x) >> 16 & 0x8000;
    const unsigned normal = (size - (112 << 23) + 0xfff + (size >> 13 & 1)) >> 13;
    const unsigned tiny = __float_as_uint(fabsf(x) + 0.5f) - (126 << 23);
    return size > 255 << 23 ? 0x7fff : sign | (size >= 143 << 23 ? 0x7c00 : size < 113 << 23 ? tiny : normal);
}

unsigned kiln_narrow_to_brain_(float x)
{
    const unsigned bits = __float_as_uint(x);
    return x != x ? 0x7fff : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
}

/* The float that is odd unless it is exact, which can be rounded again. */
float kiln_odd_float_(double x, double lack = 0)
{
    const float near = x;
    const double miss = x != near ? x - near : lack;
    const unsigned bits = __float_as_uint(near) - (near > 0 ? miss < 0 : near < 0 && miss > 0);
    return miss < 0 || miss > 0 ? __uint_as_float(bits | 1) : near;
}

template <bool brain> struct kiln_half_ {
    unsigned short x;

    kiln_half_() = default;
    kiln_half_(float value) : x(brain ? kiln_narrow_to_brain_(value) : __kiln_gpu ? __kiln_gpu<unsigned>("kiln_to_half_", value) : kiln_narrow_to_half_(value)) {}
    kiln_half_(double value) : kiln_half_(kiln_odd_float_(value)) {}
    template <class T, class = typename std::enable_if<__kiln_kind<T> <= 2>::type> kiln_half_(T value) : kiln_half_(double(value)) {}
    explicit kiln_half_(kiln_half_<!brain> other) : kiln_half_(float(other)) {}
    operator float() const { return brain ? __uint_as_float(unsigned(x) << 16) : __kiln_gpu ? __kiln_gpu<float>("kiln_from_half_", x) : kiln_widen_half_(x); }
    operator float() const volatile { return of(x); }

    static kiln_half_ of(unsigned short bits) { kiln_half_ made; made.x = bits; return made; }
    friend kiln_half_ operator+(kiln_half_ a, kiln_half_ b) { return float(a) + float(b); }
    friend kiln_half_ operator-(kiln_half_ a, kiln_half_ b) { return float(a) - float(b); }
    friend kiln_half_ operator*(kiln_half_ a, kiln_half_ b) { return float(a) * float(b); }
    friend kiln_half_ operator/(kiln_half_ a, kiln_half_ b) { return float(a) / float(b); }
    kiln_half_ &operator+=(kiln_half_ other) { return *this = *this + other; }
    kiln_half_ &operator-=(kiln_half_ other) { return *this = *this - other; }
    kiln_half_ &operator*=(kiln_half_ other) { return *this = *this * other; }
    kiln_half_ &operator/=(kiln_half_ other) { return *this = *this / other; }
    kiln_half_ operator-() const { return of(x ^ 0x8000); }
    kiln_half_ operator+() const { return *this; }
    kiln_half_ &operator++() { return *this += 1; }
    kiln_half_ &operator--() { return *this -= 1; }
    kiln_half_ operator++(int) { const kiln_half_ old = *this; *this += 1; return old; }
    kiln_half_ operator--(int) { const kiln_half_ old = *this; *this -= 1; return old; }
    friend bool operator==(kiln_half_ a, kiln_half_ b) { return float(a) == float(b); }
    friend bool operator!=(kiln_half_ a, kiln_half_ b) { return float(a) != float(b); }
    friend bool operator<(kiln_half_ a, kiln_half_ b) { return float(a) < float(b); }
    friend bool operator>(kiln_half_ a, kiln_half_ b) { return float(a) > float(b); }
    friend bool operator<=(kiln_half_ a, kiln_half_ b) { return float(a) <= float(b); }
    friend bool operator>=(kiln_half_ a, kiln_half_ b) { return float(a) >= float(b); }
};

template <bool brain> struct kiln_halves_ {
    alignas(4) kiln_half_<brain> x;
    kiln_half_<brain> y;

    kiln_halves_() = default;
    kiln_halves_(kiln_half_<brain> x, kiln_half_<brain> y) : x(x), y(y) {}

    static kiln_halves_ of(unsigned bits) { return {kiln_half_<brain>::of(bits), kiln_half_<brain>::of(bits >> 16)}; }
    unsigned bits() const { return x.x | unsigned(y.x) << 16; }
    friend kiln_halves_ operator+(kiln_halves_ a, kiln_halves_ b) { return __kiln_gpu && !brain ? of(__kiln_gpu<unsigned>("kiln_add_halves_", a.bits(), b.bits())) : kiln_halves_(a.x + b.x, a.y + b.y); }
    friend kiln_halves_ operator-(kiln_halves_ a, kiln_halves_ b) { return __kiln_gpu && !brain ? of(__kiln_gpu<unsigned>("kiln_subtract_halves_", a.bits(), b.bits())) : kiln_halves_(a.x - b.x, a.y - b.y); }
    friend kiln_halves_ operator*(kiln_halves_ a, kiln_halves_ b) { return __kiln_gpu && !brain ? of(__kiln_gpu<unsigned>("kiln_multiply_halves_", a.bits(), b.bits())) : kiln_halves_(a.x * b.x, a.y * b.y); }
    friend kiln_halves_ operator/(kiln_halves_ a, kiln_halves_ b) { return {a.x / b.x, a.y / b.y}; }
    kiln_halves_ &operator+=(kiln_halves_ other) { return *this = *this + other; }
    kiln_halves_ &operator-=(kiln_halves_ other) { return *this = *this - other; }
    kiln_halves_ &operator*=(kiln_halves_ other) { return *this = *this * other; }
    kiln_halves_ &operator/=(kiln_halves_ other) { return *this = *this / other; }
    kiln_halves_ operator-() const { return {-x, -y}; }
    friend bool operator==(kiln_halves_ a, kiln_halves_ b) { return a.x == b.x && a.y == b.y; }
};

using __half = kiln_half_<false>;
using half = __half;
using __half2 = kiln_halves_<false>;
using half2 = __half2;
using __nv_bfloat16 = kiln_half_<true>;
using nv_bfloat16 = __nv_bfloat16;
using __nv_bfloat162 = kiln_halves_<true>;
using nv_bfloat162 = __nv_bfloat162;

/* ---- Conversions ---- */

template <char way, class H> H kiln_half_towards_(float value)
{
    const H near = value;
    const bool is_beyond = fabsf(near) > fabsf(value), goes_out = way == (value > 0 ? 'u' : 'd');
    return way == 'n' || float(near) == value || value != value || is_beyond == goes_out ? near : H::of(near.x + (goes_out ? 1 : -1));
}

half __float2half(float x) { return x; }
half __float2half_r$(float x) { return kiln_half_towards_<'$', half>(x); }
half __double2half(double x) { return x; }
float __half2float(half x) { return x; }
half __int2half_rn(int x) { return x; }
half __uint2half_rn(unsigned x) { return x; }
half __short2half_rn(short x) { return x; }
int __half2int_r$(half x) { return __float2int_r$(x); }
unsigned __half2uint_r$(half x) { return __float2uint_r$(x); }
short __half_as_short(half x) { return x.x; }
unsigned short __half_as_ushort(half x) { return x.x; }
half __short_as_half(short x) { return half::of(x); }
half __ushort_as_half(unsigned short x) { return half::of(x); }
half2 make_half2(half x, half y) { return {x, y}; }
half2 __halves2half2(half x, half y) { return {x, y}; }
half2 __half2half2(half x) { return {x, x}; }
half2 __float2half2_rn(float x) { return {x, x}; }
half2 __floats2half2_rn(float x, float y) { return {x, y}; }
half2 __float22half2_rn(float2 v) { return {v.x, v.y}; }
float2 __half22float2(half2 v) { return {v.x, v.y}; }
half __low2half(half2 v) { return v.x; }
half __high2half(half2 v) { return v.y; }
half2 __low2half2(half2 v) { return {v.x, v.x}; }
half2 __high2half2(half2 v) { return {v.y, v.y}; }
half2 __lows2half2(half2 a, half2 b) { return {a.x, b.x}; }
half2 __highs2half2(half2 a, half2 b) { return {a.y, b.y}; }

nv_bfloat16 __float2bfloat16(float x) { return x; }
nv_bfloat16 __float2bfloat16_r$(float x) { return kiln_half_towards_<'$', nv_bfloat16>(x); }
nv_bfloat16 __double2bfloat16(double x) { return x; }
float __bfloat162float(nv_bfloat16 x) { return x; }
nv_bfloat16 __int2bfloat16_rn(int x) { return x; }
nv_bfloat16 __uint2bfloat16_rn(unsigned x) { return x; }
nv_bfloat16 __short2bfloat16_rn(short x) { return x; }
int __bfloat162int_r$(nv_bfloat16 x) { return __float2int_r$(x); }
unsigned __bfloat162uint_r$(nv_bfloat16 x) { return __float2uint_r$(x); }
short __bfloat16_as_short(nv_bfloat16 x) { return x.x; }
unsigned short __bfloat16_as_ushort(nv_bfloat16 x) { return x.x; }
nv_bfloat16 __short_as_bfloat16(short x) { return nv_bfloat16::of(x); }
nv_bfloat16 __ushort_as_bfloat16(unsigned short x) { return nv_bfloat16::of(x); }
nv_bfloat162 make_bfloat162(nv_bfloat16 x, nv_bfloat16 y) { return {x, y}; }
nv_bfloat162 __halves2bfloat162(nv_bfloat16 x, nv_bfloat16 y) { return {x, y}; }
nv_bfloat162 __bfloat162bfloat162(nv_bfloat16 x) { return {x, x}; }
nv_bfloat162 __float2bfloat162_rn(float x) { return {x, x}; }
nv_bfloat162 __floats2bfloat162_rn(float x, float y) { return {x, y}; }
nv_bfloat162 __float22bfloat162_rn(float2 v) { return {v.x, v.y}; }
float2 __bfloat1622float2(nv_bfloat162 v) { return {v.x, v.y}; }
nv_bfloat16 __low2bfloat16(nv_bfloat162 v) { return v.x; }
nv_bfloat16 __high2bfloat16(nv_bfloat162 v) { return v.y; }
nv_bfloat162 __low2bfloat162(nv_bfloat162 v) { return {v.x, v.x}; }
nv_bfloat162 __high2bfloat162(nv_bfloat162 v) { return {v.y, v.y}; }
nv_bfloat162 __lows2bfloat162(nv_bfloat162 a, nv_bfloat162 b) { return {a.x, b.x}; }
nv_bfloat162 __highs2bfloat162(nv_bfloat162 a, nv_bfloat162 b) { return {a.y, b.y}; }

template <bool B> float __low2float(kiln_halves_<B> v) { return v.x; }
template <bool B> float __high2float(kiln_halves_<B> v) { return v.y; }
template <bool B> auto __lowhigh2highlow(kiln_halves_<B> v) { return kiln_halves_<B>(v.y, v.x); }

/* ---- Arithmetic ---- */

template <bool B> auto __hfma(kiln_half_<B> a, decltype(a) b, decltype(a) c)
{
    const double product = double(a) * double(b), addend = c;
    if constexpr (__kiln_gpu && !B)
        return half2::of(__kiln_gpu<unsigned>("kiln_fuse_halves_", unsigned(a.x), unsigned(b.x), unsigned(c.x))).x;
    else
        return kiln_half_<B>(kiln_odd_float_(product + addend, B ? kiln_lack_of_sum_(product, addend) : 0));
}

template <bool B> auto __hfma2(kiln_halves_<B> a, kiln_halves_<B> b, kiln_halves_<B> c)
{
    if constexpr (__kiln_gpu && !B)
        return half2::of(__kiln_gpu<unsigned>("kiln_fuse_halves_", a.bits(), b.bits(), c.bits()));
    else
        return kiln_halves_<B>(__hfma(a.x, b.x, c.x), __hfma(a.y, b.y, c.y));
}

template <bool B> kiln_half_<B> __hadd(kiln_half_<B> a, decltype(a) b) { return a + b; }
template <bool B> kiln_halves_<B> __hadd2(kiln_halves_<B> a, kiln_halves_<B> b) { return a + b; }
template <bool B> kiln_half_<B> __hsub(kiln_half_<B> a, decltype(a) b) { return a - b; }
template <bool B> kiln_halves_<B> __hsub2(kiln_halves_<B> a, kiln_halves_<B> b) { return a - b; }
template <bool B> kiln_half_<B> __hmul(kiln_half_<B> a, decltype(a) b) { return a * b; }
template <bool B> kiln_halves_<B> __hmul2(kiln_halves_<B> a, kiln_halves_<B> b) { return a * b; }
template <bool B> kiln_half_<B> __hdiv(kiln_half_<B> a, decltype(a) b) { return a / b; }
template <bool B> kiln_halves_<B> __h2div(kiln_halves_<B> a, kiln_halves_<B> b) { return a / b; }
template <bool B> kiln_half_<B> __hmin(kiln_half_<B> a, decltype(a) b) { return a != a || b < a || (a == b && b.x > a.x) ? b : a; }
template <bool B> kiln_half_<B> __hmax(kiln_half_<B> a, decltype(a) b) { return a != a || b > a || (a == b && b.x < a.x) ? b : a; }
template <bool B> kiln_halves_<B> __hmin2(kiln_halves_<B> a, kiln_halves_<B> b) { return {__hmin(a.x, b.x), __hmin(a.y, b.y)}; }
template <bool B> kiln_halves_<B> __hmax2(kiln_halves_<B> a, kiln_halves_<B> b) { return {__hmax(a.x, b.x), __hmax(a.y, b.y)}; }
template <bool B> kiln_half_<B> __hneg(kiln_half_<B> a) { return -a; }
template <bool B> kiln_halves_<B> __hneg2(kiln_halves_<B> a) { return -a; }
template <bool B> kiln_half_<B> __habs(kiln_half_<B> a) { return a.of(a.x & 0x7fff); }
template <bool B> kiln_halves_<B> __habs2(kiln_halves_<B> a) { return {__habs(a.x), __habs(a.y)}; }
template <bool B> bool __heq(kiln_half_<B> a, decltype(a) b) { return a == b; }
template <bool B> kiln_halves_<B> __heq2(kiln_halves_<B> a, kiln_halves_<B> b) { return {__heq(a.x, b.x), __heq(a.y, b.y)}; }
template <bool B> bool __hne(kiln_half_<B> a, decltype(a) b) { return a < b || a > b; }
template <bool B> kiln_halves_<B> __hne2(kiln_halves_<B> a, kiln_halves_<B> b) { return {__hne(a.x, b.x), __hne(a.y, b.y)}; }
template <bool B> bool __hlt(kiln_half_<B> a, decltype(a) b) { return a < b; }
template <bool B> kiln_halves_<B> __hlt2(kiln_halves_<B> a, kiln_halves_<B> b) { return {__hlt(a.x, b.x), __hlt(a.y, b.y)}; }
template <bool B> bool __hgt(kiln_half_<B> a, decltype(a) b) { return a > b; }
template <bool B> kiln_halves_<B> __hgt2(kiln_halves_<B> a, kiln_halves_<B> b) { return {__hgt(a.x, b.x), __hgt(a.y, b.y)}; }
template <bool B> bool __hle(kiln_half_<B> a, decltype(a) b) { return a <= b; }
template <bool B> kiln_halves_<B> __hle2(kiln_halves_<B> a, kiln_halves_<B> b) { return {__hle(a.x, b.x), __hle(a.y, b.y)}; }
template <bool B> bool __hge(kiln_half_<B> a, decltype(a) b) { return a >= b; }
template <bool B> kiln_halves_<B> __hge2(kiln_halves_<B> a, kiln_halves_<B> b) { return {__hge(a.x, b.x), __hge(a.y, b.y)}; }
template <bool B> bool __hisnan(kiln_half_<B> a) { return a != a; }
template <bool B> int __hisinf(kiln_half_<B> a) { return !isinf(float(a)) ? 0 : a.x >> 15 ? -1 : 1; }

template <bool B> kiln_half_<B> hexp(kiln_half_<B> a) { return expf(a); }
template <bool B> kiln_halves_<B> h2exp(kiln_halves_<B> a) { return {hexp(a.x), hexp(a.y)}; }
template <bool B> kiln_half_<B> hexp2(kiln_half_<B> a) { return exp2f(a); }
template <bool B> kiln_halves_<B> h2exp2(kiln_halves_<B> a) { return {hexp2(a.x), hexp2(a.y)}; }
template <bool B> kiln_half_<B> hexp10(kiln_half_<B> a) { return exp10f(a); }
template <bool B> kiln_halves_<B> h2exp10(kiln_halves_<B> a) { return {hexp10(a.x), hexp10(a.y)}; }
template <bool B> kiln_half_<B> hlog(kiln_half_<B> a) { return logf(a); }
template <bool B> kiln_halves_<B> h2log(kiln_halves_<B> a) { return {hlog(a.x), hlog(a.y)}; }
template <bool B> kiln_half_<B> hlog2(kiln_half_<B> a) { return log2f(a); }
template <bool B> kiln_halves_<B> h2log2(kiln_halves_<B> a) { return {hlog2(a.x), hlog2(a.y)}; }
template <bool B> kiln_half_<B> hlog10(kiln_half_<B> a) { return log10f(a); }
template <bool B> kiln_halves_<B> h2log10(kiln_halves_<B> a) { return {hlog10(a.x), hlog10(a.y)}; }
template <bool B> kiln_half_<B> hsin(kiln_half_<B> a) { return sinf(a); }
template <bool B> kiln_halves_<B> h2sin(kiln_halves_<B> a) { return {hsin(a.x), hsin(a.y)}; }
template <bool B> kiln_half_<B> hcos(kiln_half_<B> a) { return cosf(a); }
template <bool B> kiln_halves_<B> h2cos(kiln_halves_<B> a) { return {hcos(a.x), hcos(a.y)}; }
template <bool B> kiln_half_<B> htanh(kiln_half_<B> a) { return tanhf(a); }
template <bool B> kiln_halves_<B> h2tanh(kiln_halves_<B> a) { return {htanh(a.x), htanh(a.y)}; }
template <bool B> kiln_half_<B> hsqrt(kiln_half_<B> a) { return sqrtf(a); }
template <bool B> kiln_halves_<B> h2sqrt(kiln_halves_<B> a) { return {hsqrt(a.x), hsqrt(a.y)}; }
template <bool B> kiln_half_<B> hrsqrt(kiln_half_<B> a) { return rsqrtf(a); }
template <bool B> kiln_halves_<B> h2rsqrt(kiln_halves_<B> a) { return {hrsqrt(a.x), hrsqrt(a.y)}; }
template <bool B> kiln_half_<B> hfloor(kiln_half_<B> a) { return floorf(a); }
template <bool B> kiln_halves_<B> h2floor(kiln_halves_<B> a) { return {hfloor(a.x), hfloor(a.y)}; }
template <bool B> kiln_half_<B> hceil(kiln_half_<B> a) { return ceilf(a); }
template <bool B> kiln_halves_<B> h2ceil(kiln_halves_<B> a) { return {hceil(a.x), hceil(a.y)}; }
template <bool B> kiln_half_<B> htrunc(kiln_half_<B> a) { return truncf(a); }
template <bool B> kiln_halves_<B> h2trunc(kiln_halves_<B> a) { return {htrunc(a.x), htrunc(a.y)}; }
template <bool B> kiln_half_<B> hrint(kiln_half_<B> a) { return rintf(a); }
template <bool B> kiln_halves_<B> h2rint(kiln_halves_<B> a) { return {hrint(a.x), hrint(a.y)}; }
template <bool B> kiln_half_<B> hrcp(kiln_half_<B> a) { return 1 / float(a); }
template <bool B> kiln_halves_<B> h2rcp(kiln_halves_<B> a) { return {hrcp(a.x), hrcp(a.y)}; }
