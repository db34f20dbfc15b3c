// Enumerates the instances of an f16 GEMM, filters them, picks the fastest, runs it and checks the result.
#include <ck/instances.hpp>
#include <iostream>

#include "device_vector.hpp"

int main() try {
    constexpr std::size_t m = 384, n = 512, k = 256;
    const auto a = small_integers<ck::half_t>(m * k, 1);
    const auto b = small_integers<ck::half_t>(n * k, 2);

    const ck::Operand rows{ck::DataType::f16, ck::Layout::row};
    const ck::Operand columns{ck::DataType::f16, ck::Layout::col};
    const ck::Signature signature = ck::gemm_signature(rows, columns, rows);
    const ck::Problem problem = ck::make_problem(signature, {m, n, k});

    for (const ck::Instance instance : ck::find_instances(signature)) {
        const ck::Support support = instance.supports(problem);
        std::cout << instance.name() << ": " << (support ? "accepts" : support.reason()) << '\n';
    }

    const auto [plan, seconds] = ck::find_fastest(problem);
    std::cout << "fastest: " << plan.instance().id() << ", " << seconds * 1e6 << " us\n";

    const ck::DeviceBuffer device_a = upload(a), device_b = upload(b), device_c(m * n * sizeof(ck::half_t));
    const ck::DeviceBuffer workspace(plan.workspace_bytes());
    ck::Arguments arguments;
    arguments.a = device_a.data();
    arguments.b = device_b.data();
    arguments.out = device_c.data();
    arguments.workspace = {workspace.data(), workspace.size()};
    plan.launch(arguments);

    const auto c = download<ck::half_t>(device_c);
    std::size_t wrong = 0;
    for (std::size_t i = 0; i < m * n; ++i) wrong += ck::type_convert<float>(c[i]) != dot(a, i / n, b, i % n, k);
    std::cout << wrong << " of " << m * n << " elements are wrong\n";
    return wrong == 0 ? 0 : 1;
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
