/* The namespace cooperative_groups: blocks, and groups of up to a warp. */

/* Any of those below. */
struct thread_group {
    unsigned tile;  /* its size, if it is one */
    unsigned lanes; /* or else these; with neither, it is the block */

    unsigned size() const { return tile ? tile : lanes ? __popc(lanes) : blockDim.x * blockDim.y * blockDim.z; }
    unsigned num_threads() const { return size(); }
    unsigned thread_rank() const { return tile ? kiln_rank_() & (tile - 1) : lanes ? __popc(lanes & ((1u << (kiln_rank_() & 31)) - 1)) : kiln_rank_(); }
    void sync() const
    {
        if (tile || lanes)
            __syncwarp(tile ? kiln_tile_mask_(tile) : lanes);
        else
            __syncthreads();
    }
};

unsigned kiln_tile_mask_(unsigned size) { return size == 32 ? 0xffffffff : ((1u << size) - 1) << (kiln_rank_() & 31 & -size); }

struct thread_block {
    static void sync() { __syncthreads(); }
    static unsigned thread_rank() { return kiln_rank_(); }
    static unsigned size() { return blockDim.x * blockDim.y * blockDim.z; }
    static unsigned num_threads() { return size(); }
    static dim3 group_index() { return blockIdx; }
    static dim3 thread_index() { return threadIdx; }
    static dim3 group_dim() { return blockDim; }
    static dim3 dim_threads() { return blockDim; }
    operator thread_group() const { return {0, 0}; }
};

thread_block this_thread_block() { return {}; }

struct grid_group {
    static void sync() { __kiln_refuse("a sync of the whole grid: split the kernel into two launches"); }
    static bool is_valid() { return false; }
    static unsigned long long block_rank() { return (blockIdx.z * 1ULL * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x; }
    static unsigned long long num_blocks() { return gridDim.x * 1ULL * gridDim.y * gridDim.z; }
    static unsigned long long thread_rank() { return block_rank() * thread_block::size() + kiln_rank_(); }
    static unsigned long long size() { return num_blocks() * thread_block::size(); }
    static unsigned long long num_threads() { return size(); }
    static dim3 block_index() { return blockIdx; }
    static dim3 dim_blocks() { return gridDim; }
    static dim3 group_dim() { return gridDim; }
};

grid_group this_grid() { return {}; }

template <unsigned N, class Parent = void> struct thread_block_tile {
    unsigned whole; /* the size of the group that was cut up */

    explicit thread_block_tile(unsigned whole) : whole(whole)
    {
        if constexpr (N > 32 || (N & (N - 1)))
            __kiln_refuse("tiles but of 1, 2, 4, 8, 16 or 32 threads");
    }
    template <class Other> thread_block_tile(const thread_block_tile<N, Other> &other) : whole(other.whole) {}
    operator thread_group() const { return {N, 0}; }

    static unsigned mask() { return N == 32 ? 0xffffffff : kiln_tile_mask_(N); }
    static unsigned moved(unsigned lanes) { return lanes >> (kiln_rank_() & 31 & -N); }
    static constexpr unsigned size() { return N; }
    static constexpr unsigned num_threads() { return N; }
    static unsigned thread_rank() { return kiln_rank_() & (N - 1); }
    unsigned meta_group_rank() const { return (whole > 32 ? kiln_rank_() : kiln_rank_() % whole) / N; }
    unsigned meta_group_size() const { return (whole + N - 1) / N; }
    static void sync() { __syncwarp(mask()); }
    template <class T> static T shfl(T value, int rank) { return __shfl_sync(mask(), value, rank, N); }
    template <class T> static T shfl_up(T value, int by) { return __shfl_up_sync(mask(), value, by, N); }
    template <class T> static T shfl_down(T value, int by) { return __shfl_down_sync(mask(), value, by, N); }
    template <class T> static T shfl_xor(T value, int bits) { return __shfl_xor_sync(mask(), value, bits, N); }
    static int any(int holds) { return __any_sync(mask(), holds); }
    static int all(int holds) { return __all_sync(mask(), holds); }
    static unsigned ballot(int holds) { return moved(__ballot_sync(mask(), holds)); }
    template <class T> static unsigned match_any(T value) { return moved(__match_any_sync(mask(), value)); }
    template <class T> static unsigned match_all(T value, int &are_same) { return moved(__match_all_sync(mask(), value, &are_same)); }
};

template <unsigned N, class Group> thread_block_tile<N> tiled_partition(const Group &group) { return thread_block_tile<N>(group.size()); }
template <class Group> thread_group tiled_partition(const Group &, unsigned size) { return {size, 0}; }
thread_block_tile<1> this_thread() { return thread_block_tile<1>(1); }

struct coalesced_group {
    unsigned lanes;

    operator thread_group() const { return {0, lanes}; }
    unsigned mask() const { return lanes; }
    unsigned size() const { return __popc(lanes); }
    unsigned num_threads() const { return size(); }
    unsigned thread_rank() const { return thread_group{0, lanes}.thread_rank(); }
    void sync() const { __syncwarp(lanes); }
    int lane_of(unsigned rank) const
    {
        unsigned rest = lanes;
        for (rank = rank < size() ? rank : thread_rank(); rank > 0; rank--)
            rest &= rest - 1;
        return __ffs(rest) - 1;
    }
    unsigned moved(unsigned picked) const
    {
        unsigned ranks = 0;
        for (unsigned rest = lanes, bit = 1; rest; rest &= rest - 1, bit *= 2)
            ranks |= picked & rest & -rest ? bit : 0;
        return ranks;
    }
    template <class T> T shfl(T value, unsigned rank) const { return __shfl_sync(lanes, value, lane_of(rank % size())); }
    template <class T> T shfl_up(T value, int by) const { return __shfl_sync(lanes, value, lane_of(thread_rank() - by)); }
    template <class T> T shfl_down(T value, int by) const { return __shfl_sync(lanes, value, lane_of(thread_rank() + by)); }
    int any(int holds) const { return __any_sync(lanes, holds); }
    int all(int holds) const { return __all_sync(lanes, holds); }
    unsigned ballot(int holds) const { return moved(__ballot_sync(lanes, holds)); }
    template <class T> unsigned match_any(T value) const { return moved(__match_any_sync(lanes, value)); }
};

coalesced_group coalesced_threads() { return {__activemask()}; }
template <class Group, class Label> coalesced_group labeled_partition(const Group &group, Label label) { return {__match_any_sync(group.mask(), label)}; }
template <class Group> coalesced_group binary_partition(const Group &group, bool holds)
{
    const unsigned those = __ballot_sync(group.mask(), holds), others = __ballot_sync(group.mask(), !holds);
    return {holds ? those : others};
}

template <class Group> void sync(const Group &group) { group.sync(); }
template <class Group> auto thread_rank(const Group &group) { return group.thread_rank(); }
template <class Group> auto group_size(const Group &group) { return group.size(); }

/* The group's threads share the copy out, and it is done at once. */
template <class Group, class T> void memcpy_async(const Group &group, T *to, const T *from, size_t bytes)
{
    for (size_t i = group.thread_rank(); i < bytes / sizeof(T); i += group.size())
        to[i] = from[i];
    if (group.thread_rank() == 0)
        memcpy(to + bytes / sizeof(T), from + bytes / sizeof(T), bytes % sizeof(T));
}
template <class Group> void wait(const Group &group) { group.sync(); }
template <int N, class Group> void wait_prior(const Group &group) { group.sync(); }

/* ---- Reductions and scans ---- */

template <class T> struct plus { T operator()(T a, T b) const { return a + b; } };
template <class T> struct less { T operator()(T a, T b) const { return b < a ? b : a; } };
template <class T> struct greater { T operator()(T a, T b) const { return a < b ? b : a; } };
template <class T> struct bit_and { T operator()(T a, T b) const { return a & b; } };
template <class T> struct bit_or { T operator()(T a, T b) const { return a | b; } };
template <class T> struct bit_xor { T operator()(T a, T b) const { return a ^ b; } };

template <unsigned N, class Parent, class T, class Op> T reduce(const thread_block_tile<N, Parent> &tile, T value, Op op)
{
    for (int bits = N / 2; bits > 0; bits /= 2)
        value = op(value, tile.shfl_xor(value, bits));
    return value;
}

template <class T, class Op> T reduce(const coalesced_group &group, T value, Op op) { return kiln_fold_lanes_(group.mask(), value, op); }

template <class Group, class T, class Op = plus<T>> T inclusive_scan(const Group &group, T value, Op op = Op())
{
    for (unsigned by = 1; by < group.size(); by *= 2) {
        const T before = group.shfl_up(value, by);
        if (group.thread_rank() >= by)
            value = op(value, before);
    }
    return value;
}

template <class Group, class T, class Op = plus<T>> T exclusive_scan(const Group &group, T value, Op op = Op())
{
    const T before = group.shfl_up(inclusive_scan(group, value, op), 1);
    return group.thread_rank() > 0 ? before : T();
}
