// The same job as gemm.cpp, through Composable Kernel's typed interface.
#include "ck/library/tensor_operation_instance/gpu/gemm.hpp"
#include "device_vector.hpp"

namespace device = ck::tensor_operation::device;
using namespace device::instance;

int main() try {
    constexpr int m = 384, n = 512, k = 256;
    const auto a = small_integers<F16>(std::size_t{m} * k, 1);
    const auto b = small_integers<F16>(std::size_t{n} * k, 2);
    const ck::DeviceBuffer device_a = upload(a), device_b = upload(b), device_c(sizeof(F16) * m * n);

    using Gemm = device::DeviceGemm<Row, Col, Row, F16, F16, F16, PassThrough, PassThrough, PassThrough>;
    const auto make_argument = [&](Gemm& gemm) {
        return gemm.MakeArgumentPointer(device_a.data(), device_b.data(), device_c.data(), m, n, k, k, k, n, {}, {},
                                        {});
    };

    std::unique_ptr<Gemm> fastest;
    float least_milliseconds = std::numeric_limits<float>::infinity();
    for (auto& gemm : DeviceOperationInstanceFactory<Gemm>::GetInstances()) {
        const auto argument = make_argument(*gemm);
        if (!gemm->IsSupportedArgument(argument.get())) continue;
        const float milliseconds = gemm->MakeInvokerPointer()->Run(argument.get(), StreamConfig{nullptr, true});
        if (milliseconds < least_milliseconds) {
            least_milliseconds = milliseconds;
            fastest = std::move(gemm);
        }
    }
    if (!fastest) throw std::runtime_error("no instance supports this problem");
    std::cout << "fastest: " << fastest->GetTypeString() << ", " << least_milliseconds << " ms\n";

    ck::throw_on_failure(hipMemset(device_c.data(), 0xff, device_c.size()), "clearing C");
    fastest->MakeInvokerPointer()->Run(make_argument(*fastest).get());
    const auto c = download<F16>(device_c);
    std::size_t wrong = 0;
    for (std::size_t i = 0; i < c.size(); ++i) wrong += ck::type_convert<float>(c[i]) != dot(a, i / n, b, i % n, k);
    std::cout << wrong << " of " << c.size() << " elements are wrong\n";
    return wrong == 0 ? 0 : 1;
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
