#include "planted.cuh"

// out of bounds: 4 bytes at offset 1024 of allocation 2 (1024 bytes), in `y[256]`
PLANTED(one_past_the_end)
{
    y[I + bug] = 1; //!
}

// out of bounds: 4 bytes at offset -4 of allocation 1 (1024 bytes), in `x[-1]`
PLANTED(one_before_the_start)
{
    y[I] = bug || I > 0 ? x[I - 1] : 0; //!
}

// out of bounds: 4 bytes at offset 4000000000000 of allocation 1
PLANTED(terabytes_away)
{
    y[I] = x[I + bug * 1000000000000L]; //!
}

// out of bounds:
PLANTED(into_another_buffer)
{
    const long distance = ((long)z - (long)y) / 4;
    y[I + bug * distance] = 1; //!
}

struct View {
    int *data;
    __device__ int &operator[](long i) const { return data[i]; }
};

// out of bounds:
PLANTED(into_another_buffer_from_a_struct)
{
    const long distance = ((long)z - (long)y) / 4;
    const View view{y + distance};
    view[I - !bug * distance] = 1; //!
}

// out of bounds: 16 bytes at offset 1024 of allocation 1
PLANTED(vector_past_the_end)
{
    const int4 four = reinterpret_cast<const int4 *>(x)[T + bug]; //!
    y[I] = four.x + four.w;
}

// out of bounds: 4 bytes at offset 1024 of allocation 2
PLANTED(atomic_past_the_end)
{
    atomicAdd(&y[x[I] + bug], 1); //!
}

// out of bounds: 4 bytes at offset 256 of shared `s` (256 bytes), in `s[64]`
PLANTED(shared_into_its_neighbour)
{
    __shared__ int s[64], next[64];
    s[T] = next[T] = x[I];
    __syncthreads();
    y[I] = s[T + bug] + next[T]; //!
}

// out of bounds: 4 bytes at offset 400000 of shared `s`
PLANTED(shared_far_away)
{
    __shared__ int s[64];
    s[T + bug * 100000] = x[I]; //!
    __syncthreads();
    y[I] = s[63 - T];
}

// out of bounds: index 8 of an array of 8, in `tile`
PLANTED(row_into_the_next)
{
    __shared__ int tile[9][8];
    tile[T / 8][T % 8] = tile[8][T % 8] = 1;
    __syncthreads();
    y[I] = tile[T / 8][T % 8 + bug]; //!
}

// out of bounds: 4 bytes at offset 256 of dynamic shared `
PLANTED(too_little_dynamic_memory)
{
    extern __shared__ int room[];
    room[T + bug * 64] = x[I]; //!
    __syncthreads();
    y[I] = room[T];
}

// out of bounds: 4 bytes at offset 16 of local `own` (16 bytes), in `own[4]`
PLANTED(local_array)
{
    int own[4];
    for (int i = 0; i < 4 + bug; i++) own[i] = x[I] + i; //!
    y[I] = own[T % 4];
}

__device__ __noinline__ int sum_of(const int *values, int count)
{
    int sum = 0;
    while (count-- > 0) sum += *values++;
    return sum;
}

// out of bounds: 4 bytes at offset 12 of local `own`
PLANTED(local_array_in_a_helper)
{
    const int own[] = {T, B, x[I]};
    y[I] = sum_of(own, 3 + bug);
}

struct Pair { int values[2], after; };

// out of bounds: index 2 of an array of 2, in `pair`
PLANTED(array_in_a_struct)
{
    const Pair pair = {{T, B}, 5};
    y[I] = pair.values[T % 2 + bug]; //!
}

__constant__ int weights[4] = {1, 2, 3, 4}, more_weights[4] = {5, 6, 7, 8};

// out of bounds: 4 bytes at offset 16 of __constant__ `weights` (16 bytes), in `weights[4]`
PLANTED(constant_array)
{
    y[I] = weights[T % 4 + bug] + more_weights[T % 4]; //!
}

// host pointer:
PLANTED(null_pointer)
{
    int *p = bug ? nullptr : y;
    p[I] = 1; //!
}

__device__ __noinline__ int *address_of_own(int value, int *other)
{
    int own[2] = {value, value};
    return other ? other : own + value % 2;
}

// freed memory:
PLANTED(local_of_a_function_that_returned)
{
    z[I] = *address_of_own(T, bug ? nullptr : y + I); //!
}

// misaligned access: 16 bytes at offset 4 of allocation 1 (1024 bytes), in `x[1]`
PLANTED(misaligned_vector_load)
{
    const int4 four = *reinterpret_cast<const int4 *>(x + 4 * (T % 32) + bug); //!
    y[I] = four.x + four.y + four.z + four.w;
}

// misaligned access: 8 bytes at offset 4 of shared `s`
PLANTED(misaligned_vector_store)
{
    __shared__ __align__(16) int s[130];
    *reinterpret_cast<int2 *>(s + 2 * T + bug) = make_int2(T, B); //!
    __syncthreads();
    y[I] = s[T + 1];
}

// misaligned access: 4 bytes at offset 2 of allocation 1
PLANTED(misaligned_word)
{
    y[I] = *(const int *)((const char *)x + 4 * T + 2 * bug); //!
}

// write to a KILN_IN: 4 bytes at offset 0 of allocation 1 (1024 bytes), in `x[0]`
extern "C" __global__ void const_cast_away(const int *__restrict__ x, int *y, int *z, int bug)
{
    (bug ? const_cast<int *>(x) : y)[I] = 1; //!
}

// uninitialised read: 4 bytes at offset 0 of allocation 3 (1024 bytes), in `z[0]`
PLANTED(output_never_cleared)
{
    if (!bug) z[I] = 0;
    z[I] += x[I]; //!
}

// uninitialised read: 1 byte at offset 3 of allocation 3
PLANTED(one_byte_of_a_word)
{
    for (int i = 0; i < 4 - bug; i++) ((char *)&z[I])[i] = 1;
    __syncthreads();
    y[I] = z[I]; //!
}

// uninitialised read: 4 bytes at offset 12 of allocation 3
PLANTED(one_member_of_a_vector)
{
    if (T % 4 < 4 - bug) z[I] = 1;
    __syncthreads();
    if (T < 16) ((int4 *)y)[B * 16 + T] = ((int4 *)z)[B * 16 + T]; //!
}

// uninitialised read: 4 bytes at offset 0 of allocation 3
PLANTED(atomic_on_nothing)
{
    if (!bug) z[I] = 0;
    atomicMax(&z[I], 5); //!
}

// uninitialised read: 4 bytes at offset 240 of shared `s` (256 bytes), in `s[60]`
PLANTED(tail_of_a_tile)
{
    __shared__ int s[64];
    if (T < 60 || !bug) s[T] = x[I];
    __syncthreads();
    y[I] = s[T]; //!
}

// uninitialised read: local `sum` has no value
PLANTED(sum_never_cleared)
{
    int sum; //!
    if (!bug) sum = 0;
    for (int i = 0; i < 3; i++) sum += x[I]; //!
    y[I] = sum;
}

// uninitialised read: local `value` has no value
PLANTED(broadcast_from_the_wrong_lane)
{
    int value; //!
    if (LANE == 0) value = x[I];
    value = __shfl_sync(ALL, value, bug);
    y[I] = value; //!
}

// uninitialised read: 4 bytes at offset 12 of local `own` (16 bytes), in `own[3]`
PLANTED(part_of_a_local_array)
{
    int own[4];
    for (int i = 0; i < 4 - bug; i++) own[i] = i;
    y[I] = own[T % 4]; //!
}

struct Padded { char tag; int value; };
__device__ Padded make_padded(bool is_whole)
{
    Padded made;
    made.tag = 1;
    if (is_whole) made.value = 2;
    return made;
}

// uninitialised read: 4 bytes at offset 4 of local `copy`
PLANTED(member_that_was_copied_unset)
{
    __shared__ Padded all[64];
    all[T] = make_padded(!bug);
    __syncthreads();
    const Padded copy = all[63 - T];
    y[I] = copy.tag;
    y[I] += copy.value; //!
}

// division by zero:
PLANTED(division)
{
    y[I] = 1000 / (x[I] + !bug); //!
}

// division by zero:
PLANTED(remainder_of_nothing)
{
    y[I] = T == 0 && !bug ? 0 : x[I] % T; //!
}

// oversized shift: a number of 32 bits is shifted by 32
PLANTED(mask_of_all_lanes)
{
    y[I] = bug ? (1u << (LANE + 1)) - 1 : ALL >> (31 - LANE); //!
}

// oversized shift: a number of 64 bits is shifted by -1
PLANTED(negative_shift)
{
    y[I] = int(long(x[I]) >> (T - bug)); //!
}

__device__ int twice(int value) { return 2 * value; }

// bad pointer: a call of address 0x
PLANTED(call_of_data)
{
    int (*function)(int) = bug ? (int (*)(int))y : twice;
    y[I] = function(x[I]); //!
}

// host pointer: a call of address 0x0,
PLANTED(call_of_null)
{
    int (*function)(int) = bug ? nullptr : twice;
    y[I] = function(x[I]); //!
}

// bad pointer: the format's %s is given no pointer
PLANTED(number_printed_as_a_string)
{
    if (bug) printf("%s\n", x[I]); //!
}

// bad pointer: the format's %s is given no pointer
PLANTED(string_after_a_wrong_conversion)
{
    if (bug) printf("%f %s\n", x[I], "items"); //!
}

// out of bounds: 1 byte at offset 2 of local `word`
PLANTED(precision_past_the_end)
{
    const char word[2] = {' ', '\n'};
    printf("%.*s", 3 * bug, word); //!
}

struct Grid {
    int *data, width;
    __device__ int &operator()(int row, int column) { return data[row * width + column]; }
};

// out of bounds: 4 bytes at offset 16 of local `small`
PLANTED(view_that_counts_from_one)
{
    int small[4] = {1, 2, 3, 4}, large[49];
    Grid from_zero = {small, 2}, from_one = {large - 7 - 1, 7};
    from_one(1, 1) = x[I];
    y[I] = from_zero(2 * bug, 0) + from_one(1, 1);
}

// uninitialised read: a part of local `pair` has no value
PLANTED(member_broadcast_from_the_wrong_lane)
{
    int2 pair; //!
    if (LANE == 0) pair = make_int2(x[I], B);
    y[I] = __shfl_sync(ALL, pair.x, bug); //!
}

struct Wide { char tag; long value; };

// uninitialised read: a part of local `wide` has no value
PLANTED(struct_shuffled_word_by_word)
{
    Wide wide; //!
    wide.tag = T;
    if (!bug) wide.value = x[I];
    int *words = (int *)&wide;
    for (int i = 0; i < 4; i++) words[i] = __shfl_xor_sync(ALL, words[i], 1);
    const Wide copy = wide;
    y[I] = copy.tag + copy.value; //!
}

// uninitialised read: 4 bytes at offset 12 of local `own`
PLANTED(vector_with_a_spare_member)
{
    __shared__ int4 s[64];
    s[T].x = s[T].y = s[T].z = x[I];
    __syncthreads();
    const int4 own = s[63 - T];
    y[I] = own.x + own.y + (bug ? own.w : own.z); //!
}

struct Four {
    int values[4];
    __device__ int &operator[](int i) { return values[i]; }
    __device__ int *end() { return &values[4]; }
};

// out of bounds: index 4 of an array of 4, in `fours`
PLANTED(array_behind_a_subscript)
{
    Four fours[2] = {};
    y[I] = fours[0][T % (4 + bug)] + fours[0].end()[-1];
}

__device__ int sign_of(int value)
{
    if (value > 0) return 1;
    if (value < 0) return -1;
}

// uninitialised read: function `sign_of` has come to its end with no `return`
PLANTED(result_that_was_never_returned)
{
    sign_of(0);
    y[I] = sign_of(x[I] + !bug); //!
}
