/* CUDA's atomics. Those of a block are the device's, and so on a CPU are the system's. */

/* Replaces *address with change(*address, value), and returns what it was. */
template <class T, class Change> T kiln_change_(T *address, T value, Change change)
{
    if constexpr (sizeof(T) == 2 && __kiln_check) { /* which takes this store for an atomic */
        unsigned short bits = *(volatile unsigned short *)address;
        T old = *(T *)&bits, changed = change(old, value);
        *(volatile unsigned short *)address = *(unsigned short *)&changed;
        return old;
    } else if constexpr (sizeof(T) == 2) {
        unsigned *word = (unsigned *)((char *)address - (size_t)address % 4);
        const unsigned shift = (size_t)address % 4 * 8;
        for (unsigned seen = kiln_atomic_or(word, 0), expected = ~seen;;) {
            unsigned short bits = seen >> shift;
            T old = *(T *)&bits, changed = change(old, value);
            expected = seen;
            seen = kiln_atomic_cas(word, seen, (seen & ~(0xffffu << shift)) | unsigned(*(unsigned short *)&changed) << shift);
            if (seen == expected)
                return old;
        }
    } else {
        for (T seen = kiln_atomic_or(address, 0);;) {
            const T expected = seen;
            if ((seen = kiln_atomic_cas(address, seen, change(seen, value))) == expected)
                return seen;
        }
    }
}

struct kiln_increase_ { unsigned operator()(unsigned old, unsigned most) const { return old >= most ? 0 : old + 1; } };
struct kiln_decrease_ { unsigned operator()(unsigned old, unsigned most) const { return old == 0 || old > most ? most : old - 1; } };
struct kiln_sum_ { template <class T> T operator()(T old, T value) const { return old + value; } };
struct kiln_swap_if_ {
    unsigned short expected;
    unsigned short operator()(unsigned short old, unsigned short value) const { return old == expected ? value : old; }
};

template <class T> T atomicAdd(T *address, typename kiln_same_<T>::type value)
{
    if constexpr (__kiln_kind<T> > 3 && sizeof(T) == 4)
        return T(atomicAdd(&address->x, value.x), atomicAdd(&address->y, value.y));
    else if constexpr (__kiln_kind<T> > 3)
        return kiln_change_(address, value, kiln_sum_());
    else if constexpr (__kiln_gpu && __kiln_kind<T> == 3 && sizeof(T) == 4)
        return __kiln_gpu<T>("::atomicAdd", address, value);
    else
        return kiln_atomic_add(address, value);
}

template <class T> T atomicSub(T *address, typename kiln_same_<T>::type value) { return kiln_atomic_add(address, -value); }
template <class T> T atomicExch(T *address, typename kiln_same_<T>::type value) { return kiln_atomic_exchange(address, value); }
template <class T> T atomicMin(T *address, typename kiln_same_<T>::type value) { return kiln_atomic_min(address, value); }
template <class T> T atomicMax(T *address, typename kiln_same_<T>::type value) { return kiln_atomic_max(address, value); }
template <class T> T atomicAnd(T *address, typename kiln_same_<T>::type value) { return kiln_atomic_and(address, value); }
template <class T> T atomicOr(T *address, typename kiln_same_<T>::type value) { return kiln_atomic_or(address, value); }
template <class T> T atomicXor(T *address, typename kiln_same_<T>::type value) { return __kiln_gpu ? __kiln_gpu<T>("::atomicXor", address, value) : kiln_change_(address, value, kiln_join_<'^'>()); }
template <class T> T atomicCAS(T *address, typename kiln_same_<T>::type expected, typename kiln_same_<T>::type value) { return kiln_atomic_cas(address, expected, value); }
unsigned short atomicCAS(unsigned short *address, unsigned short expected, unsigned short value) { return kiln_change_(address, value, kiln_swap_if_{expected}); }
unsigned atomicInc(unsigned *address, unsigned most) { return __kiln_gpu ? __kiln_gpu<unsigned>("::atomicInc", address, most) : kiln_change_(address, most, kiln_increase_()); }
unsigned atomicDec(unsigned *address, unsigned most) { return __kiln_gpu ? __kiln_gpu<unsigned>("::atomicDec", address, most) : kiln_change_(address, most, kiln_decrease_()); }

template <class T> T atomicAdd_block(T *address, typename kiln_same_<T>::type value) { return atomicAdd(address, value); }
template <class T> T atomicAdd_system(T *address, typename kiln_same_<T>::type value) { return __kiln_gpu ? __kiln_gpu<T>("::atomicAdd_system", address, value) : atomicAdd(address, value); }
template <class T> T atomicSub_block(T *address, typename kiln_same_<T>::type value) { return atomicSub(address, value); }
template <class T> T atomicSub_system(T *address, typename kiln_same_<T>::type value) { return __kiln_gpu ? __kiln_gpu<T>("::atomicSub_system", address, value) : atomicSub(address, value); }
template <class T> T atomicExch_block(T *address, typename kiln_same_<T>::type value) { return atomicExch(address, value); }
template <class T> T atomicExch_system(T *address, typename kiln_same_<T>::type value) { return __kiln_gpu ? __kiln_gpu<T>("::atomicExch_system", address, value) : atomicExch(address, value); }
template <class T> T atomicMin_block(T *address, typename kiln_same_<T>::type value) { return atomicMin(address, value); }
template <class T> T atomicMin_system(T *address, typename kiln_same_<T>::type value) { return __kiln_gpu ? __kiln_gpu<T>("::atomicMin_system", address, value) : atomicMin(address, value); }
template <class T> T atomicMax_block(T *address, typename kiln_same_<T>::type value) { return atomicMax(address, value); }
template <class T> T atomicMax_system(T *address, typename kiln_same_<T>::type value) { return __kiln_gpu ? __kiln_gpu<T>("::atomicMax_system", address, value) : atomicMax(address, value); }
template <class T> T atomicAnd_block(T *address, typename kiln_same_<T>::type value) { return atomicAnd(address, value); }
template <class T> T atomicAnd_system(T *address, typename kiln_same_<T>::type value) { return __kiln_gpu ? __kiln_gpu<T>("::atomicAnd_system", address, value) : atomicAnd(address, value); }
template <class T> T atomicOr_block(T *address, typename kiln_same_<T>::type value) { return atomicOr(address, value); }
template <class T> T atomicOr_system(T *address, typename kiln_same_<T>::type value) { return __kiln_gpu ? __kiln_gpu<T>("::atomicOr_system", address, value) : atomicOr(address, value); }
template <class T> T atomicXor_block(T *address, typename kiln_same_<T>::type value) { return atomicXor(address, value); }
template <class T> T atomicXor_system(T *address, typename kiln_same_<T>::type value) { return __kiln_gpu ? __kiln_gpu<T>("::atomicXor_system", address, value) : atomicXor(address, value); }
template <class T> T atomicInc_block(T *address, typename kiln_same_<T>::type value) { return atomicInc(address, value); }
template <class T> T atomicInc_system(T *address, typename kiln_same_<T>::type value) { return __kiln_gpu ? __kiln_gpu<T>("::atomicInc_system", address, value) : atomicInc(address, value); }
template <class T> T atomicDec_block(T *address, typename kiln_same_<T>::type value) { return atomicDec(address, value); }
template <class T> T atomicDec_system(T *address, typename kiln_same_<T>::type value) { return __kiln_gpu ? __kiln_gpu<T>("::atomicDec_system", address, value) : atomicDec(address, value); }
template <class T> T atomicCAS_block(T *address, typename kiln_same_<T>::type expected, typename kiln_same_<T>::type value) { return atomicCAS(address, expected, value); }
template <class T> T atomicCAS_system(T *address, typename kiln_same_<T>::type expected, typename kiln_same_<T>::type value) { return __kiln_gpu ? __kiln_gpu<T>("::atomicCAS_system", address, expected, value) : atomicCAS(address, expected, value); }
