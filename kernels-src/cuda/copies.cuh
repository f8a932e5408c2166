/* The namespace cuda: copies that a thread starts and later waits for. A CPU does each at once. */

using thread_scope = int;
constexpr int thread_scope_system = 0;
constexpr int thread_scope_device = 1;
constexpr int thread_scope_block = 2;
constexpr int thread_scope_thread = 10;

template <size_t N> struct aligned_size_t {
    size_t value;
    explicit constexpr aligned_size_t(size_t value) : value(value) {}
    constexpr operator size_t() const { return value; }
};

template <int scope> struct pipeline {
    unsigned batches = 0; /* that are not yet waited for */
    void producer_acquire() { if constexpr (scope != thread_scope_thread) __kiln_refuse("a pipeline that threads share"); }
    void producer_commit() { __pipeline_commit(); batches++; }
    void consumer_wait() { __pipeline_wait_prior(batches - (batches > 0)); }
    void consumer_release() { batches -= batches > 0; }
};

pipeline<thread_scope_thread> make_pipeline() { return {}; }
template <int N> void pipeline_consumer_wait_prior(pipeline<thread_scope_thread> &pipe) { __pipeline_wait_prior(N); pipe.batches = min(pipe.batches, unsigned(N)); }
template <class T> void memcpy_async(T *to, const T *from, size_t bytes, pipeline<thread_scope_thread> &) { __pipeline_memcpy_async(to, from, bytes, 0, bytes <= alignof(T)); }
template <class T, size_t N> void memcpy_async(T *to, const T *from, aligned_size_t<N> bytes, pipeline<thread_scope_thread> &) { __pipeline_memcpy_async(to, from, bytes, 0, bytes <= N); }
