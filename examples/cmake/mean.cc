// Kiln from C++: handles in unique_ptr, failures as exceptions, and a kernel in a raw string.
#include <kiln.h>

#include <iostream>
#include <memory>
#include <stdexcept>
#include <vector>

static const char source[] = R"(
#include <kiln/kernel.h>

KILN_PARAMS(KILN_SCALAR(int, window, 1))

KILN_KERNEL(mean, KILN_IN(double, x), KILN_OUT(double, y), KILN_VAL(int64_t, n))
{
    KILN_FOR(i, n) {
        double sum = 0;
        for (int j = 0; j < KILN_PARAM(window); j++)
            sum += x[i + j];
        y[i] = sum / KILN_PARAM(window);
    }
}
)";

static void check(kiln_status status)
{
    if (status != KILN_OK)
        throw std::runtime_error(kiln_last_error());
}

// Owns the handle that `create` makes of the arguments.
template <typename T, typename Create, typename... Arguments>
static std::unique_ptr<T, void (*)(T *)> own(void (*destroy)(T *), Create create,
                                             Arguments... arguments)
{
    T *handle = nullptr;
    check(create(arguments..., &handle));
    return {handle, destroy};
}

static std::vector<double> moving_mean(const std::vector<double> &x, int window)
{
    std::vector<double> y(x.size() - window + 1);
    const kiln_param param = kiln_param_int("window", window);
    const auto n = static_cast<int64_t>(y.size());

    // On `host`, kernels take the program's own memory.
    auto device = own(kiln_device_close, kiln_device_open, "host", nullptr);
    auto stream = own(kiln_stream_destroy, kiln_stream_create, device.get());
    auto program = own(kiln_program_destroy, kiln_program_from_source, device.get(), "mean.c",
                       source, nullptr);
    auto mean = own(kiln_kernel_destroy, kiln_specialize, program.get(), "mean", &param, 1);
    check(KILN_LAUNCH(stream.get(), mean.get(), kiln_grid_items(n), x.data(), y.data(), n));
    check(kiln_stream_sync(stream.get()));
    return y;
}

int main()
{
    try {
        for (double value : moving_mean({1, 2, 6, 10, 20}, 3))
            std::cout << value << '\n';
    } catch (const std::exception &error) {
        std::cerr << error.what() << '\n';
        return 1;
    }
}
