// The C++ that kernels use. One thread runs each kernel, and g++ must agree. `one` is 1.
#include <assert.h>
#include <math.h>
#include <stdint.h>
#include <type_traits>
#include <utility>

__device__ void bump(int &x, int by = 1) { x += by; }
__device__ int &larger(int &a, int &b) { return a > b ? a : b; }
__device__ int twice(const int &x) { return 2 * x; }
__device__ int first_of(int (&row)[3]) { return row[0] + sizeof row; }
__device__ void advance(const int *&p) { p++; }

__global__ void references(int one)
{
    int a = one, b = 5, row[3] = {4, 5, 6};
    int &c = a;
    bump(c);
    bump(a, 10);
    assert(a == 12 && &c == &a);
    larger(a, b) = 3;
    larger(a, b)++;
    assert(a == 3 && b == 6);
    assert(twice(a + 1) == 8 && twice(2.9 * one) == 4 && first_of(row) == 16);
    const int *p = row;
    advance(p);
    assert(*p == 5);
    const int &kept = a * 2;
    a = 0;
    assert(kept == 6);
    (one ? a : b) = 9;
    ++++a;
    (b = 1) += 2;
    assert(a == 11 && b == 3);
    for (int &x : row)
        x *= 2;
    for (auto x : row)
        b += x;
    assert(b == 33);
}

struct Base { int id; };
struct Derived : Base { int more; };
enum Plain { PLAIN = 3 };
__device__ int which(int) { return 1; }
__device__ int which(unsigned) { return 2; }
__device__ int which(double) { return 3; }
__device__ int which(const char *) { return 4; }
__device__ int which(char *) { return 5; }
__device__ int which(const Base &) { return 6; }
__device__ int which(Base &) { return 7; }
__device__ int which(bool) { return 8; }
__device__ int which(long) { return 9; }
template <class T> __device__ int which(T *) { return 10; }
__device__ int later(int a, int b = 2, int c = 3);
__device__ int later(int a, int b, int c) { return a * 100 + b * 10 + c; }

__global__ void overloads(int one)
{
    char text[2] = "a";
    Derived derived = {};
    const Base base = {1};
    assert(which('a') == 1 && which(short(one)) == 1 && which(1u) == 2 && which(1.f) == 3);
    assert(which("a") == 4 && which(text) == 5 && which(base) == 6 && which(derived) == 7);
    assert(which(one > 0) == 8 && which(!one) == 8 && which(1L) == 9 && which(&one) == 10);
    assert(which(PLAIN) == 1 && which(one ? true : false) == 8 && which(Base{2}) == 6);
    assert(later(one) == 123 && later(one, 5) == 153 && later(one, 5, 7) == 157);
    assert(sizeof('a') == 1 && sizeof(one < 2) == 1 && sizeof(true + true) == 4);
    assert(sizeof(sqrt(1.f)) == 4 && sizeof(sqrt(1)) == 8 && sizeof(pow(1.f, 2.0)) == 8);
    assert(abs(-0.5f * one) == 0.5f && abs(-one) == 1 && abs(-5000000000L * one) == 5000000000L);
}

struct Vec {
    float x, y;
    __host__ __device__ Vec() : x(0), y(0) {}
    __host__ __device__ Vec(float x, float y) : x(x), y(y) {}
    __host__ __device__ explicit Vec(float both) : Vec(both, both) {}
    __device__ Vec operator-() const { return Vec(-x, -y); }
    __device__ Vec &operator+=(const Vec &o) { x += o.x; y += o.y; return *this; }
    __device__ float &operator[](int i) { return i ? y : x; }
    __device__ float operator[](int i) const { return i ? y : x; }
    __device__ float operator()(float s) const { return s * x + y; }
    __device__ explicit operator bool() const { return x != 0 || y != 0; }
    __device__ friend Vec operator*(float s, const Vec &v) { return {s * v.x, s * v.y}; }
    __device__ float dot(const Vec &o) const;
    static __device__ Vec unit() { return Vec(1, 0); }
    static const int size = 2;
};
__device__ float Vec::dot(const Vec &o) const { return this->x * o.x + y * o[1]; }
__device__ Vec operator+(Vec a, const Vec &b) { return a += b; }
__device__ bool operator==(const Vec &a, const Vec &b) { return a.x == b.x && a.y == b.y; }

class Counter {
    int count = 10;
public:
    __device__ Counter &operator++() { ++count; return *this; }
    __device__ int operator++(int) { return count++; }
    __device__ operator int() const { return count; }
};

struct Handle {
    Vec *to;
    __device__ Vec *operator->() const { return to; }
    __device__ Vec &operator*() const { return *to; }
};

__global__ void operators(int one)
{
    Vec a(one, 2), b{3, 4}, c, row[2], d = Vec(7);
    assert(a + b == Vec(4, 6) && -a == Vec(-1, -2) && 2 * a == Vec(2, 4) && !c && a && d.y == 7);
    c[1] = 5;
    (row[1] += c) += c;
    assert(row[0].y == 0 && row[1][1] == 10 && a(10) == 12 && a.dot(b) == 11);
    assert(Vec::unit().x == 1 && Vec::size == 2 && a.size == 2 && operator+(a, b).x == 4);
    Counter counter;
    assert(counter++ == 10 && ++counter == 12 && counter * 0.5 == 6);
    Handle handle{&a};
    handle->x = 8;
    assert((*handle).x == 8 && (one ? a : b).dot(b) == 32);
    a = {5, 6};
    assert(a.y == 6);
}

struct Tracked {
    int value, copies = 0;
    __device__ Tracked(int value = 7) : value(value) {}
    __device__ Tracked(const Tracked &o) : value(o.value), copies(o.copies + 1) {}
    __device__ Tracked &operator=(const Tracked &o) { value = o.value + 100; return *this; }
};
struct Holder { Tracked inner[2]; int tag = 3; };
struct Shape {
    int sides;
    __device__ Shape(int sides) : sides(sides) {}
    __device__ int corners() const { return sides; }
};
struct Square : Shape {
    int length;
    __device__ Square(int length) : Shape(4), length(length) {}
    __device__ int around() const { return corners() * length; }
};
struct Ordered { int a, b; __device__ Ordered(int &n) : b(n++), a(n++) {} };
struct View { int &target; __device__ View(int &target) : target(target) {} };
__device__ int copies_of(Tracked t) { return t.copies; }
__device__ int sides_of(const Shape *shape) { return shape->sides; }

__global__ void constructors(int one)
{
    Tracked a(one), b = a, c = 5;
    assert(b.copies == 1 && c.copies == 0 && copies_of(b) == 2 && copies_of(9) == 0);
    c = a;
    assert(c.value == 101);
    Holder holder, copy = holder;
    assert(copy.inner[1].value == 7 && copy.inner[1].copies == 1 && copy.tag == 3);
    copy = holder;
    assert(copy.inner[0].value == 107);
    const Square square(one + 2);
    assert(square.around() == 12 && sides_of(&square) == 4 && square.Shape::corners() == 4);
    int n = 0;
    Ordered ordered(n);
    assert(ordered.a == 0 && ordered.b == 1);
    View view(n);
    view.target = 20;
    assert(n == 20 && int() == 0 && Base().id == 0);
    struct Local { int x; __device__ int get() const { return x + 1; } } local = {one};
    assert(local.get() == 2);
}

namespace outer {
const int depth = 1;
namespace inner {
const int depth = 2;
struct Tag { int x; };
__device__ int probe(Tag tag) { return tag.x + depth + outer::depth; }
}
__device__ int hidden() { return depth; }
}
namespace { __device__ int unnamed() { return 4; } }
namespace short_name = outer::inner;
const int depth = 30;
enum class Colour : uint8_t { red, green = 5, blue };
enum { ONE = 1, BIG = 1u << 31 };
typedef enum { LEFT = -1, RIGHT } Side;
using Row = float[4];
extern "C" { __device__ int plain_c(int x) { return x; } }

__global__ void names(int one)
{
    using outer::hidden;
    const int depth = 400;
    assert(probe(short_name::Tag{one}) == 4 && hidden() == 1 && unnamed() == 4 && plain_c(2) == 2);
    assert(depth + ::depth + outer::inner::depth == 432);
    {
        using namespace outer::inner;
        assert(sizeof(Tag) == 4);
    }
    Colour colour = static_cast<Colour>(5 + one);
    switch (colour) {
    case Colour::blue: break;
    default: assert(false);
    }
    assert(sizeof colour == 1 && int(Colour::green) == 5 && colour > Colour::red && BIG > 0);
    assert(sizeof(Row) == 16 && Side(one - 1) == RIGHT && LEFT < 0);
}

constexpr __host__ __device__ int factorial(int n) { return n < 2 ? 1 : n * factorial(n - 1); }
constexpr __host__ __device__ int bits_in(unsigned x) { int n = 0; for (; x; x >>= 1) n++; return n; }
struct Extent {
    int x, y;
    constexpr __host__ __device__ int area() const { return x * y; }
};
template <int N> struct Power { static constexpr long value = 2 * Power<N - 1>::value; };
template <> struct Power<0> { enum { value = 1 }; };
template <class T> constexpr T third = T(1) / 3;
static_assert(factorial(5) == 120, "");

__global__ void constants(int one)
{
    constexpr Extent extent{3, 4};
    constexpr int table[] = {factorial(3), bits_in(255)};
    int cells[extent.area() + table[1]];
    assert(sizeof cells == 80 && table[one] == 8 && factorial(3 + one) == 24);
    assert(Power<40>::value == 1L << 40 && third<float> == 1.f / 3 && third<int> == 0);
    auto real = one * 0.5f;
    auto *pointer = &real;
    const auto &same = real;
    decltype(real) other = 3;
    assert(sizeof real == 4 && pointer == &same && other / 2 == 1.5f && pointer != nullptr);
    if constexpr (sizeof(other) == 8)
        assert(false);
    if (int zero = one - 1)
        assert(false);
    else if (int two = one + 1; two != 2 + zero)
        assert(false);
    assert(1'000 == 1000 && 0b101 == 5 && (one and not false));
}

__global__ void casts(int one)
{
    float real = one;
    const int fixed = 3;
    assert(reinterpret_cast<uint32_t &>(real) == 0x3f800000);
    assert(*reinterpret_cast<const unsigned *>(&real) >> 23 == 127);
    assert(static_cast<int>(2.7 * one) == 2 && float(one) / 2 == 0.5f && unsigned(-one) > 9);
    assert(*const_cast<int *>(&fixed) == 3 && (char)(255 + one) == 0 && bool(0.5 * one));
    Derived derived;
    derived.more = 6;
    Base *base = &derived;
    assert(static_cast<Derived *>(base)->more == 6 && static_cast<void *>(base) == &derived);
    int row[3] = {0, 0, 0}, i = 0;
    row[i++] = i + 10 * one; // the right side comes first
    assert(row[0] == 10);
}

template <class T> __device__ T larger_of(T a, T b) { return a > b ? a : b; }
template <class To, class From> __device__ To narrow(From x) { return To(x); }
template <class T> __device__ int kind(T) { return 0; }
template <> __device__ int kind<float>(float) { return 1; }
template <> __device__ int kind(char) { return 2; }
template <class T> __device__ int kind(const T *) { return 3; }
template <class T, int N> __device__ int length(T (&)[N]) { return N; }
template <int N, bool DOWN = false> __device__ int sum_to() { return N + sum_to<N - 1>(); }
template <> __device__ int sum_to<0>() { return 0; }
template <class A, class B> __device__ auto add(A a, B b) -> decltype(a + b) { return a + b; }
template <class T> __device__ typename std::enable_if<std::is_integral<T>::value, int>::type family(T) { return 1; }
template <class T> __device__ std::enable_if_t<!std::is_integral<T>::value, int> family(T) { return 2; }
template <int (*F)(int)> __device__ int through(int x) { return F(x); }
template <class F> __device__ int apply(F f, int x) { return f(x); }

__global__ void function_templates(int one)
{
    short row[7];
    const int *pointer = &one;
    assert(larger_of(one, 2) == 2 && larger_of<float>(one, 1.5f) == 1.5f && narrow<char>(257 * one) == 1);
    assert(kind(one) == 0 && kind(1.f) == 1 && kind('a') == 2 && kind(pointer) == 3);
    assert(length(row) == 7 && sum_to<10>() == 55 && sum_to<(8 >> 1)>() == 10 && add(one, 0.5) == 1.5);
    assert(family(one) == 1 && family(1.0) == 2 && through<plain_c>(3) == 3 && apply(plain_c, 4) == 4);
}

template <class T, int N = 2> struct Stack {
    typedef T value_type;
    T items[N];
    int count = 0;
    __device__ void push(const T &x) { items[count++] = x; }
    __device__ T pop();
    template <class U> __device__ U top_as() const { return U(items[count - 1]); }
};
template <class T, int N> __device__ T Stack<T, N>::pop() { return items[--count]; }
template <class T> struct Traits { static __device__ int code() { return 0; } };
template <class T> struct Traits<T *> { static __device__ int code() { return 1 + Traits<T>::code(); } };
template <> struct Traits<double> { static __device__ int code() { return 10; } };
template <class T, int N> struct Traits<Stack<T, N>> { static __device__ int code() { return 100 * N; } };
template <class S> __device__ typename S::value_type peek(const S &s) { return s.template top_as<typename S::value_type>(); }
template <class T, int N> __device__ int room(const Stack<T, N> &s) { return N - s.count; }
template <template <class> class Of, class T> __device__ int code_of() { return Of<T>::code(); }
template <class T> using Deep = Stack<Stack<T>, 3>;
template <class T> struct Named : Stack<T, 4> { __device__ int used() const { return this->count; } };

__global__ void class_templates(int one)
{
    Stack<float, 3> stack;
    stack.push(1.5f * one);
    stack.push(2);
    assert(stack.pop() == 2 && stack.top_as<int>() == 1 && peek(stack) == 1.5f && room(stack) == 2);
    assert(Traits<int>::code() == 0 && Traits<double **>::code() == 12 && Traits<Deep<int>>::code() == 300);
    assert((code_of<Traits, double>() == 10) && sizeof(Deep<char>) == 28);
    Named<int> named;
    named.push(one);
    assert(named.used() == 1 && room(named) == 3);
}

struct Scaler {
    int factor;
    __device__ int scaled(int x) const { return [&](int y) { return y * factor + this->factor; }(x); }
};

__global__ void lambdas(int one)
{
    int total = 0, row[2] = {one, 2};
    const int size = 3;
    auto add = [&](int x) { total += x; };
    auto frozen = [=] { return total + row[1] + size; };
    auto next = [n = one + 1]() mutable { return n++; };
    auto either = [&total, one](auto x) -> decltype(x) { return x + total + one; };
    add(5);
    row[1] = 50;
    assert(total == 5 && frozen() == 5 && next() == 2 && next() == 3 && either(0.5) == 6.5);
    assert(apply([=](int x) { return [=] { return x + one; }(); }, 6) == 7);
    assert(Scaler{3}.scaled(one + 1) == 9);
}

template <class T> constexpr int width = 1;
template <> constexpr int width<double> = 4;
template <class T> constexpr int width<T *> = 8;
template <class T> struct Box {};
template <int N, template <class> class Holder> struct Slice { enum { rank = 0 }; };
template <template <class> class Holder> struct Slice<1, Holder> { enum { rank = 1 }; };
template <class T> struct Wrapped { enum { depth = 0 }; };
template <template <class> class Holder, class T> struct Wrapped<Holder<T>> { enum { depth = 1 }; };
namespace traits { template <class T> struct Of { enum { value = 1 }; }; }
template <> struct traits::Of<int> { enum { value = 2 }; };
template <class T, class = void> struct HasType : std::false_type {};
template <class T> struct HasType<T, std::void_t<typename T::type>> : std::true_type {};
template <int A, int B, class T> __device__ int last_of(T (&row)[A * B]) { return row[A * B - 1]; }
template <class T> __device__ int by_reference(T &) { return 1; }
template <class T> __device__ int by_reference(const T &) { return 2; }

__global__ void specialisations(int one)
{
    int row[6] = {0, 0, 0, 0, 0, one};
    const int fixed = one;
    assert(width<int> == 1 && width<double> == 4 && width<char *> == 8);
    assert((Slice<1, Box>::rank == 1 && Slice<2, Box>::rank == 0));
    assert(Wrapped<Box<int>>::depth == 1 && Wrapped<int>::depth == 0);
    assert(traits::Of<int>::value == 2 && traits::Of<char>::value == 1);
    assert(HasType<std::remove_cv<int>>::value && !HasType<Box<int>>::value);
    assert((last_of<2, 3>(row) == 1 && by_reference(one) == 1 && by_reference(fixed) == 2));
}

constexpr int level = 1;
constexpr int doubled(level * 2);
namespace late { __device__ int read() { return level; } constexpr int level = 5; }
template <class T> __device__ int pick(T) { return 1; }
template <class T> __device__ int call_pick(T x) { return pick(x); }
__device__ int pick(int) { return 2; }
__device__ int pick(Box<int>) { return 3; }
template <class T> struct Lower { int level = 7; };
template <class T> struct Upper : Lower<T> { __device__ int both() { return level * 10 + this->level; } };
enum way { left, right };

__global__ void lookups(int one)
{
    const int way = one;
    assert(late::read() == way && doubled == 2 && way::right == 1);
    assert(call_pick(one) == 1 && call_pick(Box<int>()) == 3 && Upper<int>().both() == 17);
}

struct Counted {
    int value, copies = 0;
    __device__ constexpr explicit Counted(int) : value(-1) {}
    __device__ constexpr Counted(double x) : value(x) {}
    __device__ Counted(const Counted &other) : value(other.value), copies(other.copies + 1) {}
    __device__ Counted(Counted &&other) : value(other.value) { other.value = 0; }
    __device__ int kind() & { return 1; }
    __device__ int kind() && { return 2; }
    __device__ int operator&() { return 8; }
    __device__ int operator,(int) { return 9; }
};
__device__ int category(const int &) { return 1; }
__device__ int category(int &&) { return 2; }
template <class T> __device__ int forwarded(T &&x) { return category(std::forward<T>(x)); }

__global__ void moves(int one)
{
    constexpr Counted fixed(2.0);
    Counted a = one, b = one ? a : Counted(7.0), c = std::move(b);
    assert(a.value == 1 && b.copies == 1 && b.value == 0 && c.value == 1 && c.copies == 0);
    assert(a.kind() == 1 && Counted(1).kind() == 2 && &a == 8 && (a, 1) == 9 && fixed.value == 2);
    assert(forwarded(one) == 1 && forwarded(one + 1) == 2);
}

struct Inline {
    int cells[2], *at;
    __device__ constexpr Inline(int x = 0) : cells{x, x}, at(cells) {}
    __device__ constexpr Inline(const Inline &other) : Inline(other.at[0]) {}
    __device__ constexpr bool is_whole() const { return at == cells; }
};
struct Moving {
    int cell, *at;
    __device__ void settle() { at = &cell; }
    __device__ Moving(int x) : cell(x) { settle(); }
    __device__ Moving(Moving &&other) : cell(*other.at) { settle(); }
};
struct Fixed {
    __device__ Fixed(Fixed **list) { *list = this; }
    Fixed(const Fixed &) = delete;
};
struct Tracing {
    const Tracing *source;
    __device__ void operator=(const Tracing &other) { source = &other; }
};
struct Register { Tracing part; };
struct Anchored { int cell = 3, *at = &cell; };
struct Holding { int tag; Inline parts[2], last; };
struct Wrapping : Inline {
    Inline inner;
    __device__ Wrapping() : Inline(4), inner(Inline(5)) {}
};
__device__ constexpr Inline fresh(int x) { return Inline(x); }
__device__ Inline relayed(int x) { return x > 3 ? fresh(x) : x > 0 ? relayed(x + 1) : Inline{}; }
__device__ Inline named(int x) { Inline own(x); own.at[0]++; return own; }
__device__ Inline passed(Inline given, int x) { given.at[0] += x; assert(given.is_whole()); return given; }
__device__ Moving moved(int x) { Moving own(x); return own; }
struct Convoy { Moving first, rest[1]; };
__device__ Convoy convoy(int x) { Convoy own{x, {x + 1}}; return own; }
__device__ Fixed listed(Fixed **list) { return {list}; }
__device__ Holding held(int x) { return {x, {fresh(x), x + 1}, Inline(x + 2)}; }
__device__ Holding held_by_name(int x) { Holding own = held(x); return own; }

// Apart, since a GPU's stack has 1 KiB where there is a recursion.
__global__ void recursive_elisions(int one)
{
    Inline b = relayed(one);
    assert(b.is_whole() && b.cells[0] == 3 + one);
}

__global__ void elisions(int one)
{
    Inline a = fresh(one), c = named(one), d = passed(a, 2), e = passed(one, 3);
    a.at[1] = 7;
    assert(a.cells[1] == 7 && a.cells[0] == 1);
    assert(c.is_whole() && *c.at == 2 && d.is_whole() && *d.at == 3 && e.is_whole() && *e.at == 4);
    const Inline f(one), g = 2, &h = fresh(3), many[] = {fresh(1), Inline(2)};
    const auto i = (one++, Inline(fresh(one--)));
    const bool is_folded = fresh(1).is_whole();
    assert(f.is_whole() && g.is_whole() && h.is_whole() && i.is_whole() && many[1].is_whole());
    assert(is_folded && (one ? fresh(1) : a).is_whole() && [a] { return a.is_whole(); }());
    Moving m = moved(one);
    Fixed *list, only = listed(&list);
    const auto anchored = Anchored();
    assert(m.at == &m.cell && m.cell == 1 && list == &only && anchored.at == &anchored.cell);
    Convoy v = convoy(one), w = std::move(v);
    assert(w.first.at == &w.first.cell && w.rest[0].at == &w.rest[0].cell && *w.rest[0].at == 2);
    Holding all = held(one), again = held_by_name(one);
    Inline part = held(one).last, base = Wrapping();
    assert(all.parts[0].is_whole() && all.parts[1].is_whole() && again.last.is_whole());
    assert(part.is_whole() && *part.at == 3 && held(one).last.is_whole() && base.is_whole());
    assert(Wrapping().inner.is_whole() && held(one).parts[1].is_whole());
    Inline last = ({ const int x = one + 1; fresh(x); });
    Register from[1], to[1];
    to[one++ - 1] = from[0];
    assert(last.is_whole() && *last.at == 2 && to[0].part.source == &from[0].part);
    a = passed(a, a.cells[1]);
    assert(a.cells[0] == 8 && !a.is_whole());
}
