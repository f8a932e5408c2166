/* Sums, dot products and scans as an expert would write them for OpenMP and for TBB: one part for
 * each thread, and enough lanes in each that no addition waits for another. */
#ifndef KILN_BENCH_LIBRARY_PEERS_H
#define KILN_BENCH_LIBRARY_PEERS_H

#include <cstdint>
#include <numeric>
#include <tbb/parallel_for.h>
#include <tbb/parallel_scan.h>
#include <vector>

namespace peer
{
constexpr int64_t LANES = 64;

struct OpenMP {
    template <class Body> static void each(int parts, const Body &body)
    {
#pragma omp parallel for schedule(static) num_threads(parts)
        for (int part = 0; part < parts; part++)
            body(part);
    }
};

struct TBB {
    template <class Body> static void each(int parts, const Body &body)
    {
        tbb::parallel_for(0, parts, body, tbb::static_partitioner());
    }
};

inline int64_t start_of(int64_t n, int part, int parts)
{
    return part == parts ? n : n / LANES * part / parts * LANES;
}

template <class Term> float add_range(int64_t at, int64_t end, const Term &term)
{
    float lanes[LANES] = {};
    for (; at + LANES <= end; at += LANES)
        for (int64_t lane = 0; lane < LANES; lane++)
            lanes[lane] += term(at + lane);
    for (; at < end; at++)
        lanes[0] += term(at);
    return std::accumulate(lanes, lanes + LANES, 0.0F);
}

template <class Team, class Term> float add_up(int parts, int64_t n, const Term &term)
{
    static std::vector<float> sums(static_cast<size_t>(parts));
    Team::each(parts, [&](int part) {
        sums[part] = add_range(start_of(n, part, parts), start_of(n, part + 1, parts), term);
    });
    return std::accumulate(sums.begin(), sums.end(), 0.0F);
}

inline uint32_t scan_range(const uint32_t *__restrict in, uint32_t *__restrict out, int64_t start,
                           int64_t end, uint32_t sum)
{
#pragma omp simd reduction(inscan, + : sum)
    for (int64_t i = start; i < end; i++) {
        out[i] = sum;
#pragma omp scan exclusive(sum)
        sum += in[i];
    }
    return sum;
}

template <class Team> void scan(int parts, const uint32_t *in, uint32_t *out, int64_t n)
{
    static std::vector<uint32_t> sums(static_cast<size_t>(parts));
    Team::each(parts, [&](int part) {
        sums[part] =
            std::accumulate(in + start_of(n, part, parts), in + start_of(n, part + 1, parts), 0U);
    });
    Team::each(parts, [&](int part) {
        scan_range(in, out, start_of(n, part, parts), start_of(n, part + 1, parts),
                   std::accumulate(sums.begin(), sums.begin() + part, 0U));
    });
}

/* TBB's own, which reads some parts only once. */
inline void parallel_scan(const uint32_t *in, uint32_t *out, int64_t n)
{
    tbb::parallel_scan(
        tbb::blocked_range<int64_t>(0, n, 8192), 0U,
        [=](const tbb::blocked_range<int64_t> &range, uint32_t sum, bool is_final) {
            return is_final ? scan_range(in, out, range.begin(), range.end(), sum)
                            : std::accumulate(in + range.begin(), in + range.end(), sum);
        },
        std::plus<uint32_t>());
}
} // namespace peer

#endif
