/* cpu JSON PYTHON SCRIPT: the calls of <kiln/algorithms.h> beside OpenMP, TBB and NumPy, on the
 * same buffers. SCRIPT is numpy_sort.py. */
#include "bench/library/peers.h"
#include "bench/report.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <kiln/algorithms.h>
#include <random>
#include <sched.h>
#include <string>
#include <tbb/parallel_sort.h>

namespace
{
constexpr int TURNS = 9;
constexpr double TURN_MILLISECONDS = 20;
constexpr int SIZE_COUNT = 4;
constexpr int64_t SIZES[SIZE_COUNT] = {100000, 1000000, 10000000, 100000000}, MOST = SIZES[3],
                  KEYS = 10000000;

kiln_device *device;
kiln_stream *stream;
cpu_set_t cores;
int threads;

struct Entrant {
    std::string label;
    std::function<void()> work;
};

template <class T> T *buffer(int64_t count)
{
    void *memory = nullptr;
    MUST(kiln_malloc(device, static_cast<size_t>(count) * sizeof(T), &memory));
    return static_cast<T *>(memory);
}

void finish(kiln_status status)
{
    MUST(status);
    MUST(kiln_stream_sync(stream));
}

/* OpenMP is at its best with a core for each thread. OMP_PROC_BIND would bind the others too. */
void bind_openmp()
{
    peer::OpenMP::each(threads, [](int part) {
        cpu_set_t own;
        CPU_ZERO(&own);
        for (int core = 0, seen = 0; core < CPU_SETSIZE; core++)
            if (CPU_ISSET(core, &cores) && seen++ == part)
                CPU_SET(core, &own);
        sched_setaffinity(0, sizeof own, &own);
    });
}

/* The median time of the runs that fit into a turn, each after an untimed `prepare`. */
double take_turn(const Entrant &entrant, const std::function<void()> &prepare)
{
    std::vector<double> times;
    settle();
    if (entrant.label == "OpenMP")
        bind_openmp();
    for (const double end = now() + TURN_MILLISECONDS; times.size() < 3 || now() < end;) {
        prepare();
        const double start = now();
        entrant.work();
        times.push_back(now() - start);
    }
    sched_setaffinity(0, sizeof cores, &cores);
    return spread_of(times.data(), static_cast<int>(times.size())).median;
}

/* Adds the entrants' figures to the present case. Returns their medians. */
std::vector<double> race(
    const std::vector<Entrant> &entrants, const std::function<void()> &spoil,
    const std::function<bool()> &is_right, const std::function<void()> &prepare = [] {})
{
    std::vector<std::vector<double>> times(entrants.size());
    std::vector<double> medians;
    for (const Entrant &entrant : entrants) {
        spoil();
        take_turn(entrant, prepare);
        if (!is_right())
            report_wrong(entrant.label.c_str(), "the present case");
    }
    for (int turn = 0; turn < TURNS; turn++)
        for (size_t i = 0; i < entrants.size(); i++)
            times[i].push_back(take_turn(entrants[i], prepare));
    for (size_t i = 0; i < entrants.size(); i++) {
        const spread figure = spread_of(times[i].data(), TURNS);
        report_figure(entrants[i].label.c_str(), entrants[i].label.c_str(), figure);
        medians.push_back(figure.median);
    }
    return medians;
}

/* Ends a case, and returns Kiln's speed over the fastest peer's. */
double conclude(const std::vector<double> &times)
{
    report_case_end();
    return *std::min_element(times.begin() + 1, times.end()) / times[0];
}

template <class Term>
double race_sums(int64_t n, const Term &term, const std::function<kiln_status(kiln_span)> &call)
{
    float sum = 0;
    double exact = 0;
    for (int64_t i = 0; i < n; i++)
        exact += static_cast<double>(term(i));
    return conclude(race(
        {{"Kiln", [&] { finish(call(KILN_SPAN(&sum, 1))); }},
         {"OpenMP", [&] { sum = peer::add_up<peer::OpenMP>(threads, n, term); }},
         {"TBB", [&] { sum = peer::add_up<peer::TBB>(threads, n, term); }}},
        [&] { sum = 0; }, [&] { return std::abs(static_cast<double>(sum) / exact - 1) < 1e-2; }));
}

double race_scans(const uint32_t *in, uint32_t *out, int64_t n)
{
    const auto is_right = [=] {
        uint32_t sum = 0;
        for (int64_t i = 0; i < n; sum += in[i++])
            if (out[i] != sum)
                return false;
        return true;
    };
    return conclude(race(
        {{"Kiln",
          [=] { finish(kiln_exclusive_scan(stream, KILN_SPAN(in, n), KILN_SPAN(out, n))); }},
         {"OpenMP", [=] { peer::scan<peer::OpenMP>(threads, in, out, n); }},
         {"TBB", [=] { peer::scan<peer::TBB>(threads, in, out, n); }},
         {"TBB's parallel_scan", [=] { peer::parallel_scan(in, out, n); }}},
        [=] { std::fill_n(out, n, 1); }, is_right));
}

void sweep(const char *key, const char *title, const std::function<double(int64_t)> &run)
{
    double product = 1;
    report_row(key, title, "ms");
    for (const int64_t n : SIZES) {
        report_case("10^%.0f", std::log10(n));
        product *= run(n);
    }
    report_target(std::pow(product, 1.0 / SIZE_COUNT), AT_LEAST, 1,
                  "%s, beside the faster of OpenMP and TBB, in the geometric mean", title);
}

void race_sorts(const uint32_t *in, uint32_t *keys, const char *python, const char *script)
{
    std::vector<uint32_t> sorted(in, in + KEYS);
    std::sort(sorted.begin(), sorted.end());
    const kiln_span span = KILN_SPAN(keys, KEYS);
    report_row("library-sort", "sort of 32-bit keys", "ms");
    report_case("10^7");
    std::vector<double> times = race(
        {{"Kiln", [=] { finish(kiln_sort(stream, span, span, KILN_ASCENDING)); }},
         {"TBB", [=] { tbb::parallel_sort(keys, keys + KEYS); }}},
        [] {}, [&] { return std::equal(sorted.begin(), sorted.end(), keys); },
        [=] { std::copy_n(in, KEYS, keys); });
    settle();
    const std::string count = std::to_string(KEYS);
    const char *const command[] = {python, script, count.c_str(), nullptr};
    char *text = read_program(command);
    times.push_back(strtod(text, nullptr));
    free(text);
    report_value("numpy", "NumPy", times.back());
    report_target(conclude(times), ABOVE, 1, "sort, beside the faster of TBB and NumPy");
}
} // namespace

int main(int argc, char **argv)
{
    if (argc != 4)
        stop("usage: %s JSON PYTHON SCRIPT", argv[0]);
    const char *const options[] = {"rtc=native", nullptr};
    sched_getaffinity(0, sizeof cores, &cores);
    threads = CPU_COUNT(&cores);
    MUST(kiln_device_open("host", options, &device));
    MUST(kiln_stream_create(device, &stream));
    report_open(threads, false);
    report_method(
        "Library", "make bench-library",
        "One call and its wait, on random elements: the median of 9 turns. OpenMP and TBB "
        "run hand-vectorised loops on the same buffers, built at -O3 -march=native. "
        "NumPy sorts on one core.");
    float *x = buffer<float>(MOST), *y = buffer<float>(MOST);
    uint32_t *in = buffer<uint32_t>(MOST), *out = buffer<uint32_t>(MOST);
    std::mt19937 random(1); // NOLINT(cert-msc32-c,cert-msc51-cpp): the same in each run
    std::generate_n(in, MOST, random);
    for (int64_t i = 0; i < MOST; i++) {
        x[i] = static_cast<float>(in[i] % 65536) / 65536;
        y[i] = static_cast<float>(in[i] >> 16) / 65536;
    }
    sweep("library-sum", "sum of floats", [=](int64_t n) {
        return race_sums(
            n, [=](int64_t i) { return x[i]; },
            [=](kiln_span sum) { return kiln_sum(stream, KILN_SPAN(x, n), sum); });
    });
    sweep("library-dot", "dot product of floats", [=](int64_t n) {
        return race_sums(
            n, [=](int64_t i) { return x[i] * y[i]; },
            [=](kiln_span sum) { return kiln_dot(stream, KILN_SPAN(x, n), KILN_SPAN(y, n), sum); });
    });
    sweep("library-scan", "scan of 32-bit integers",
          [=](int64_t n) { return race_scans(in, out, n); });
    race_sorts(in, out, argv[2], argv[3]);
    kiln_stream_destroy(stream);
    kiln_device_close(device);
    return report_close(argv[1]) ? EXIT_SUCCESS : EXIT_FAILURE;
}
