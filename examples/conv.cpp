// Finds the fastest instance of an f16 convolution in the registry, runs it and checks the result.
#include <ck/instances.hpp>

#include "conv_check.hpp"

int main() try {
    const SmallConv data;
    ck::ConvShape shape;
    shape.n = SmallConv::n;
    shape.c = SmallConv::c;
    shape.k = SmallConv::k;
    shape.input = {SmallConv::height, SmallConv::width};
    shape.filter.lengths = {3, 3};
    shape.filter.left_pads = {1, 1};
    constexpr ck::DataType f16 = ck::DataType::f16;
    const ck::Problem problem = ck::make_conv_problem(ck::conv_signature(ck::Operator::conv_fwd, f16, f16, f16), shape);

    ck::Arguments arguments;
    arguments.a = data.device_x.data();
    arguments.b = data.device_w.data();
    arguments.out = data.device_y.data();
    const auto [plan, seconds] = ck::find_fastest(problem, arguments);
    std::cout << "fastest: " << plan.instance().id() << ", " << seconds * 1e6 << " us\n";

    const ck::DeviceBuffer workspace(plan.workspace_bytes());
    arguments.workspace = {workspace.data(), workspace.size()};
    plan.launch(arguments);
    return data.check();
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
