// Fuses a functor of its own into the GEMM kernels, adds them to the registry, and checks each of them.
#include <ck/custom_gemm.hpp>
#include <iostream>

#include "device_vector.hpp"

struct BiasClamp {
    static constexpr const char* name = "bias_clamp";
    float low = 0, high = 0;

    CK_HOST_DEVICE void operator()(float& result, float sum, float bias) const {
        const float value = sum + bias;
        result = value < low ? low : value > high ? high : value;
    }
};

int main() try {
    using Rows = ck::GemmOperand<ck::DataType::bf16, ck::Layout::row>;
    using Columns = ck::GemmOperand<ck::DataType::bf16, ck::Layout::col>;
    const ck::Signature signature = ck::register_gemm<BiasClamp, Rows, Columns, Rows, Rows>();

    constexpr std::size_t m = 200, n = 264, k = 136;
    const auto a = small_integers<ck::bhalf_t>(m * k, 1), b = small_integers<ck::bhalf_t>(n * k, 2);
    const auto bias = small_integers<ck::bhalf_t>(n, 3);
    const ck::DeviceBuffer device_a = upload(a), device_b = upload(b), device_bias = upload(bias);
    const BiasClamp functor{.low = -10, .high = 20};

    // A leading dimension of 0 repeats the bias in every row.
    const ck::Problem problem = ck::make_problem(signature, {.m = m, .n = n, .k = k, .ds = {{.ld = 0}}});
    std::size_t wrong = 0;
    const std::vector<ck::Plan> plans = ck::supported_plans(problem);
    for (const ck::Plan& plan : plans) {
        const ck::DeviceBuffer out = upload(std::vector<ck::bhalf_t>(m * n, 0xffff)), workspace(plan.workspace_bytes());
        plan.launch({.a = device_a.data(),
                     .b = device_b.data(),
                     .ds = {device_bias.data()},
                     .out = out.data(),
                     .epilogue = functor,
                     .workspace = {workspace.data(), workspace.size()}});
        const auto c = download<ck::bhalf_t>(out);
        for (std::size_t i = 0; i < m * n; ++i) {
            const float sum = dot(a, i / n, b, i % n, k) + ck::type_convert<float>(bias[i % n]);
            wrong += ck::type_convert<float>(c[i]) != std::clamp(sum, functor.low, functor.high);
        }
        std::cout << "ran " << plan.instance().id() << '\n';
    }
    std::cout << wrong << " elements are wrong\n";
    return wrong == 0 && !plans.empty() ? 0 : 1;
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
