/* The namespace std, as far as kernels use it. It also finds all that the library has outside it. */

template <class T> constexpr const T &min(const T &a, const T &b) { return b < a ? b : a; }
template <class T> constexpr const T &max(const T &a, const T &b) { return a < b ? b : a; }
template <class T> constexpr const T &clamp(const T &x, const T &low, const T &high) { return x < low ? low : high < x ? high : x; }
template <class T> constexpr void swap(T &a, T &b) { const T kept = a; a = b; b = kept; }
template <class T> constexpr remove_reference_t<T> &&move(T &&object) { return static_cast<remove_reference_t<T> &&>(object); }
template <class T> constexpr T &&forward(remove_reference_t<T> &object) { return static_cast<T &&>(object); }
template <class T> T &&declval();

template <class A, class B> struct pair { A first; B second; };

template <class T, size_t N> struct array {
    T items[N];
    constexpr T &operator[](size_t i) { return items[i]; }
    constexpr const T &operator[](size_t i) const { return items[i]; }
    constexpr T *data() { return items; }
    constexpr const T *data() const { return items; }
    static constexpr size_t size() { return N; }
};

template <class T, T v> struct integral_constant {
    static constexpr T value = v;
    constexpr operator T() const { return v; }
};
template <bool v> using bool_constant = integral_constant<bool, v>;
using true_type = integral_constant<bool, true>;
using false_type = integral_constant<bool, false>;

template <class A, class B> struct is_same : false_type {};
template <class A> struct is_same<A, A> : true_type {};
template <class T> struct is_integral : integral_constant<bool, __kiln_kind<T> == 1 || __kiln_kind<T> == 2> {};
template <class T> struct is_floating_point : integral_constant<bool, __kiln_kind<T> == 3> {};
template <class T> struct is_arithmetic : integral_constant<bool, is_integral<T>::value || is_floating_point<T>::value> {};
template <class T> struct is_pointer : integral_constant<bool, __kiln_kind<T> == 4> {};
template <class T> struct is_signed : integral_constant<bool, (T(-1) < T(0))> {};
template <class T> struct is_unsigned : integral_constant<bool, (T(-1) > T(0))> {};
template <class A, class B> constexpr bool is_same_v = is_same<A, B>::value;
template <class T> constexpr bool is_integral_v = is_integral<T>::value;
template <class T> constexpr bool is_floating_point_v = is_floating_point<T>::value;
template <class T> constexpr bool is_arithmetic_v = is_arithmetic<T>::value;
template <class T> constexpr bool is_pointer_v = is_pointer<T>::value;
template <class T> constexpr bool is_signed_v = is_signed<T>::value;
template <class T> constexpr bool is_unsigned_v = is_unsigned<T>::value;

template <bool holds, class T = void> struct enable_if {};
template <class T> struct enable_if<true, T> { using type = T; };
template <bool holds, class A, class B> struct conditional { using type = A; };
template <class A, class B> struct conditional<false, A, B> { using type = B; };
template <class T> struct remove_const { using type = T; };
template <class T> struct remove_const<const T> { using type = T; };
template <class T> struct remove_reference { using type = T; };
template <class T> struct remove_reference<T &> { using type = T; };
template <class T> struct remove_reference<T &&> { using type = T; };
template <class T> struct remove_cv : remove_const<T> {};
template <class T> struct remove_cv<volatile T> : remove_const<T> {};
template <class T> struct remove_pointer { using type = T; };
template <class T> struct remove_pointer<T *> { using type = T; };
template <class T> struct decay : remove_cv<T> {};
template <class T> struct decay<T &> : decay<T> {};
template <class T> struct decay<T &&> : decay<T> {};
template <class T, size_t N> struct decay<T[N]> { using type = T *; };
template <class T> struct make_unsigned : conditional<sizeof(T) == 8, conditional_t<is_same_v<T, long> || is_same_v<T, unsigned long>, unsigned long, unsigned long long>, conditional_t<sizeof(T) == 4, unsigned, conditional_t<sizeof(T) == 2, unsigned short, unsigned char>>> {};
template <class T> struct make_signed : conditional<sizeof(T) == 8, conditional_t<is_same_v<T, long> || is_same_v<T, unsigned long>, long, long long>, conditional_t<sizeof(T) == 4, int, conditional_t<sizeof(T) == 2, short, signed char>>> {};
template <class A = void, class B = void, class C = void, class D = void> using void_t = void;
template <class T> using remove_cv_t = typename remove_cv<T>::type;
template <class T> using remove_pointer_t = typename remove_pointer<T>::type;
template <class T> using decay_t = typename decay<T>::type;
template <class T> using make_unsigned_t = typename make_unsigned<T>::type;
template <class T> using make_signed_t = typename make_signed<T>::type;
template <bool holds, class T = void> using enable_if_t = typename enable_if<holds, T>::type;
template <bool holds, class A, class B> using conditional_t = typename conditional<holds, A, B>::type;
template <class T> using remove_const_t = typename remove_const<T>::type;
template <class T> using remove_reference_t = typename remove_reference<T>::type;

template <class T> struct numeric_limits {
    static_assert(is_arithmetic_v<T>, "numeric_limits takes an integer, a float or a double");
    static constexpr bool is_integer = is_integral_v<T>, is_signed = is_signed_v<T>, has_infinity = !is_integer;
    static constexpr int digits = is_integer ? 8 * sizeof(T) - is_signed : sizeof(T) == 4 ? 24 : 53;
    static constexpr T pick(double narrow, double wide) { return is_integer ? 0 : sizeof(T) == 4 ? narrow : wide; }
    static constexpr T max() { return is_integer ? T(~0ULL >> (64 - digits)) : pick(0x1.fffffep127, 0x1.fffffffffffffp1023); }
    static constexpr T lowest() { return is_signed ? -max() - is_integer : 0; }
    static constexpr T min() { return is_integer ? lowest() : pick(0x1p-126, 0x1p-1022); }
    static constexpr T epsilon() { return pick(0x1p-23, 0x1p-52); }
    static constexpr T infinity() { return pick(1e999, 1e999); }
    static constexpr T quiet_NaN() { return pick(0.0 / 0.0, 0.0 / 0.0); }
};
