/* CUDA's functions of integers. */

constexpr int min(int a, int b) { return a < b ? a : b; }
constexpr unsigned min(unsigned a, unsigned b) { return a < b ? a : b; }
constexpr unsigned min(int a, unsigned b) { return a < b ? a : b; }
constexpr unsigned min(unsigned a, int b) { return a < b ? a : b; }
constexpr long min(long a, long b) { return a < b ? a : b; }
constexpr unsigned long min(unsigned long a, unsigned long b) { return a < b ? a : b; }
constexpr unsigned long min(long a, unsigned long b) { return a < b ? a : b; }
constexpr unsigned long min(unsigned long a, long b) { return a < b ? a : b; }
constexpr long long min(long long a, long long b) { return a < b ? a : b; }
constexpr unsigned long long min(unsigned long long a, unsigned long long b) { return a < b ? a : b; }
constexpr unsigned long long min(long long a, unsigned long long b) { return a < b ? a : b; }
constexpr unsigned long long min(unsigned long long a, long long b) { return a < b ? a : b; }
constexpr unsigned umin(unsigned a, unsigned b) { return min(a, b); }
constexpr long long llmin(long long a, long long b) { return min(a, b); }
constexpr unsigned long long ullmin(unsigned long long a, unsigned long long b) { return min(a, b); }

constexpr int max(int a, int b) { return a > b ? a : b; }
constexpr unsigned max(unsigned a, unsigned b) { return a > b ? a : b; }
constexpr unsigned max(int a, unsigned b) { return a > b ? a : b; }
constexpr unsigned max(unsigned a, int b) { return a > b ? a : b; }
constexpr long max(long a, long b) { return a > b ? a : b; }
constexpr unsigned long max(unsigned long a, unsigned long b) { return a > b ? a : b; }
constexpr unsigned long max(long a, unsigned long b) { return a > b ? a : b; }
constexpr unsigned long max(unsigned long a, long b) { return a > b ? a : b; }
constexpr long long max(long long a, long long b) { return a > b ? a : b; }
constexpr unsigned long long max(unsigned long long a, unsigned long long b) { return a > b ? a : b; }
constexpr unsigned long long max(long long a, unsigned long long b) { return a > b ? a : b; }
constexpr unsigned long long max(unsigned long long a, long long b) { return a > b ? a : b; }
constexpr unsigned umax(unsigned a, unsigned b) { return max(a, b); }
constexpr long long llmax(long long a, long long b) { return max(a, b); }
constexpr unsigned long long ullmax(unsigned long long a, unsigned long long b) { return max(a, b); }

constexpr long abs(long x) { return x < 0 ? -x : x; }
constexpr long long abs(long long x) { return x < 0 ? -x : x; }

int __popc(unsigned x) { return __builtin_popcount(x); }
int __popcll(unsigned long long x) { return __builtin_popcountll(x); }
int __clz(int x) { return __builtin_clz(x); }
int __clzll(long long x) { return __builtin_clzll(x); }
int __ffs(int x) { return __builtin_ffs(x); }
int __ffsll(long long x) { return __builtin_ffsll(x); }

unsigned kiln_reverse_(unsigned x)
{
    x = (x >> 1 & 0x55555555) | (x & 0x55555555) << 1;
    x = (x >> 2 & 0x33333333) | (x & 0x33333333) << 2;
    x = (x >> 4 & 0x0f0f0f0f) | (x & 0x0f0f0f0f) << 4;
    x = (x >> 8 & 0x00ff00ff) | (x & 0x00ff00ff) << 8;
    return x >> 16 | x << 16;
}

unsigned long long kiln_upper_product_(unsigned long long a, unsigned long long b)
{
    const unsigned long long a0 = unsigned(a), b0 = unsigned(b), a1 = a >> 32, b1 = b >> 32;
    const unsigned long long middle = a1 * b0 + (a0 * b0 >> 32);
    return a1 * b1 + (middle >> 32) + ((a0 * b1 + unsigned(middle)) >> 32);
}

unsigned kiln_pick_bytes_(unsigned long long bytes, unsigned picks)
{
    unsigned result = 0;
    for (int i = 0; i < 4; i++)
        result |= unsigned(bytes >> 8 * (picks >> 4 * i & 7) & 255) << 8 * i;
    return result;
}

unsigned long long kiln_joined_(unsigned low, unsigned high) { return (unsigned long long)high << 32 | low; }

unsigned __brev(unsigned x) { return __kiln_gpu ? __kiln_gpu<unsigned>("::__brev", x) : kiln_reverse_(x); }
unsigned long long __brevll(unsigned long long x) { return __kiln_gpu ? __kiln_gpu<unsigned long long>("::__brevll", x) : kiln_joined_(__brev(x >> 32), __brev(x)); }
int __mul24(int a, int b) { return __kiln_gpu ? __kiln_gpu<int>("::__mul24", a, b) : (a << 8 >> 8) * (b << 8 >> 8); }
unsigned __umul24(unsigned a, unsigned b) { return __kiln_gpu ? __kiln_gpu<unsigned>("::__umul24", a, b) : (a & 0xffffff) * (b & 0xffffff); }
int __mulhi(int a, int b) { return __kiln_gpu ? __kiln_gpu<int>("::__mulhi", a, b) : int((long long)a * b >> 32); }
unsigned __umulhi(unsigned a, unsigned b) { return __kiln_gpu ? __kiln_gpu<unsigned>("::__umulhi", a, b) : unsigned((unsigned long long)a * b >> 32); }
unsigned long long __umul64hi(unsigned long long a, unsigned long long b) { return __kiln_gpu ? __kiln_gpu<unsigned long long>("::__umul64hi", a, b) : kiln_upper_product_(a, b); }
long long __mul64hi(long long a, long long b) { return __kiln_gpu ? __kiln_gpu<long long>("::__mul64hi", a, b) : kiln_upper_product_(a, b) - (a < 0 ? b : 0) - (b < 0 ? a : 0); }
unsigned __byte_perm(unsigned low, unsigned high, unsigned picks) { return __kiln_gpu ? __kiln_gpu<unsigned>("::__byte_perm", low, high, picks) : kiln_pick_bytes_(kiln_joined_(low, high), picks); }
unsigned __funnelshift_l(unsigned low, unsigned high, unsigned by) { return __kiln_gpu ? __kiln_gpu<unsigned>("::__funnelshift_l", low, high, by) : high << (by & 31) | low >> 1 >> (~by & 31); }
unsigned __funnelshift_r(unsigned low, unsigned high, unsigned by) { return __kiln_gpu ? __kiln_gpu<unsigned>("::__funnelshift_r", low, high, by) : low >> (by & 31) | high << 1 << (~by & 31); }
unsigned __funnelshift_lc(unsigned low, unsigned high, unsigned by) { return __kiln_gpu ? __kiln_gpu<unsigned>("::__funnelshift_lc", low, high, by) : by >= 32 ? low : __funnelshift_l(low, high, by); }
unsigned __funnelshift_rc(unsigned low, unsigned high, unsigned by) { return __kiln_gpu ? __kiln_gpu<unsigned>("::__funnelshift_rc", low, high, by) : by >= 32 ? high : __funnelshift_r(low, high, by); }
unsigned __sad(int a, int b, unsigned sum) { return sum + (a > b ? unsigned(a) - b : unsigned(b) - a); }
unsigned __usad(unsigned a, unsigned b, unsigned sum) { return sum + (a > b ? a - b : b - a); }
int __hadd(int a, int b) { return (a & b) + ((a ^ b) >> 1); }
int __rhadd(int a, int b) { return (a | b) - ((a ^ b) >> 1); }
unsigned __uhadd(unsigned a, unsigned b) { return (a & b) + ((a ^ b) >> 1); }
unsigned __urhadd(unsigned a, unsigned b) { return (a | b) - ((a ^ b) >> 1); }

template <class Byte, class T> T kiln_dot_bytes_(T a, T b, T sum)
{
    for (int shift = 0; shift < 32; shift += 8)
        sum += Byte(a >> shift) * Byte(b >> shift);
    return sum;
}

int __dp4a(int a, int b, int sum) { return __kiln_gpu ? __kiln_gpu<int>("::__dp4a", a, b, sum) : kiln_dot_bytes_<signed char>(a, b, sum); }
unsigned __dp4a(unsigned a, unsigned b, unsigned sum) { return __kiln_gpu ? __kiln_gpu<unsigned>("::__dp4a", a, b, sum) : kiln_dot_bytes_<unsigned char>(a, b, sum); }

/* ---- Pairs of shorts and fours of bytes in a word ---- */

/* `op` is + or -, s or d for the same with saturation, | for the distance, or a comparison's sign. */
template <class T, char op> unsigned kiln_each_(unsigned a, unsigned b)
{
    constexpr int bits = 8 * sizeof(T), all = (1 << bits) - 1, most = T(-1) < 0 ? all / 2 : all;
    unsigned result = 0;
    for (int shift = 0; shift < 32; shift += bits) {
        const int x = T(a >> shift), y = T(b >> shift), sum = op == '+' || op == 's' ? x + y : x - y;
        const int part = op == '+' || op == '-' ? sum : op == 's' || op == 'd' ? min(max(sum, most - all), most)
                       : op == '|' ? abs(sum) : op == '<' ? min(x, y) : op == '>' ? max(x, y) : -(x == y);
        result |= unsigned(part & all) << shift;
    }
    return result;
}

unsigned __vadd2(unsigned a, unsigned b) { return __kiln_gpu ? __kiln_gpu<unsigned>("::__vadd2", a, b) : kiln_each_<unsigned short, '+'>(a, b); }
unsigned __vsub2(unsigned a, unsigned b) { return __kiln_gpu ? __kiln_gpu<unsigned>("::__vsub2", a, b) : kiln_each_<unsigned short, '-'>(a, b); }
unsigned __vaddss2(unsigned a, unsigned b) { return __kiln_gpu ? __kiln_gpu<unsigned>("::__vaddss2", a, b) : kiln_each_<short, 's'>(a, b); }
unsigned __vaddus2(unsigned a, unsigned b) { return __kiln_gpu ? __kiln_gpu<unsigned>("::__vaddus2", a, b) : kiln_each_<unsigned short, 's'>(a, b); }
unsigned __vsubss2(unsigned a, unsigned b) { return __kiln_gpu ? __kiln_gpu<unsigned>("::__vsubss2", a, b) : kiln_each_<short, 'd'>(a, b); }
unsigned __vsubus2(unsigned a, unsigned b) { return __kiln_gpu ? __kiln_gpu<unsigned>("::__vsubus2", a, b) : kiln_each_<unsigned short, 'd'>(a, b); }
unsigned __vabsdiffs2(unsigned a, unsigned b) { return __kiln_gpu ? __kiln_gpu<unsigned>("::__vabsdiffs2", a, b) : kiln_each_<short, '|'>(a, b); }
unsigned __vabsdiffu2(unsigned a, unsigned b) { return __kiln_gpu ? __kiln_gpu<unsigned>("::__vabsdiffu2", a, b) : kiln_each_<unsigned short, '|'>(a, b); }
unsigned __vmins2(unsigned a, unsigned b) { return __kiln_gpu ? __kiln_gpu<unsigned>("::__vmins2", a, b) : kiln_each_<short, '<'>(a, b); }
unsigned __vminu2(unsigned a, unsigned b) { return __kiln_gpu ? __kiln_gpu<unsigned>("::__vminu2", a, b) : kiln_each_<unsigned short, '<'>(a, b); }
unsigned __vmaxs2(unsigned a, unsigned b) { return __kiln_gpu ? __kiln_gpu<unsigned>("::__vmaxs2", a, b) : kiln_each_<short, '>'>(a, b); }
unsigned __vmaxu2(unsigned a, unsigned b) { return __kiln_gpu ? __kiln_gpu<unsigned>("::__vmaxu2", a, b) : kiln_each_<unsigned short, '>'>(a, b); }
unsigned __vcmpeq2(unsigned a, unsigned b) { return __kiln_gpu ? __kiln_gpu<unsigned>("::__vcmpeq2", a, b) : kiln_each_<unsigned short, '='>(a, b); }
unsigned __vabs2(unsigned a) { return __vabsdiffs2(a, 0); }
unsigned __vadd4(unsigned a, unsigned b) { return __kiln_gpu ? __kiln_gpu<unsigned>("::__vadd4", a, b) : kiln_each_<unsigned char, '+'>(a, b); }
unsigned __vsub4(unsigned a, unsigned b) { return __kiln_gpu ? __kiln_gpu<unsigned>("::__vsub4", a, b) : kiln_each_<unsigned char, '-'>(a, b); }
unsigned __vaddss4(unsigned a, unsigned b) { return __kiln_gpu ? __kiln_gpu<unsigned>("::__vaddss4", a, b) : kiln_each_<signed char, 's'>(a, b); }
unsigned __vaddus4(unsigned a, unsigned b) { return __kiln_gpu ? __kiln_gpu<unsigned>("::__vaddus4", a, b) : kiln_each_<unsigned char, 's'>(a, b); }
unsigned __vsubss4(unsigned a, unsigned b) { return __kiln_gpu ? __kiln_gpu<unsigned>("::__vsubss4", a, b) : kiln_each_<signed char, 'd'>(a, b); }
unsigned __vsubus4(unsigned a, unsigned b) { return __kiln_gpu ? __kiln_gpu<unsigned>("::__vsubus4", a, b) : kiln_each_<unsigned char, 'd'>(a, b); }
unsigned __vabsdiffs4(unsigned a, unsigned b) { return __kiln_gpu ? __kiln_gpu<unsigned>("::__vabsdiffs4", a, b) : kiln_each_<signed char, '|'>(a, b); }
unsigned __vabsdiffu4(unsigned a, unsigned b) { return __kiln_gpu ? __kiln_gpu<unsigned>("::__vabsdiffu4", a, b) : kiln_each_<unsigned char, '|'>(a, b); }
unsigned __vmins4(unsigned a, unsigned b) { return __kiln_gpu ? __kiln_gpu<unsigned>("::__vmins4", a, b) : kiln_each_<signed char, '<'>(a, b); }
unsigned __vminu4(unsigned a, unsigned b) { return __kiln_gpu ? __kiln_gpu<unsigned>("::__vminu4", a, b) : kiln_each_<unsigned char, '<'>(a, b); }
unsigned __vmaxs4(unsigned a, unsigned b) { return __kiln_gpu ? __kiln_gpu<unsigned>("::__vmaxs4", a, b) : kiln_each_<signed char, '>'>(a, b); }
unsigned __vmaxu4(unsigned a, unsigned b) { return __kiln_gpu ? __kiln_gpu<unsigned>("::__vmaxu4", a, b) : kiln_each_<unsigned char, '>'>(a, b); }
unsigned __vcmpeq4(unsigned a, unsigned b) { return __kiln_gpu ? __kiln_gpu<unsigned>("::__vcmpeq4", a, b) : kiln_each_<unsigned char, '='>(a, b); }
unsigned __vabs4(unsigned a) { return __vabsdiffs4(a, 0); }
