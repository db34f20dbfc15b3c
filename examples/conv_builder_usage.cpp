// Builds a convolution from a signature and an algorithm, adds it to the registry, runs it and checks the result.
#include "ck_tile/builder/conv_builder.hpp"
#include "conv_check.hpp"
#include "experimental/builder/test/impl/conv_algorithm_types.hpp"
#include "experimental/builder/test/impl/conv_signature_types.hpp"

using namespace ck_tile::builder;
using namespace ck_tile::builder::test;

int main() try {
    constexpr ConvSignature signature{.spatial_dim = 2,
                                      .direction = ConvDirection::FORWARD,
                                      .layout = {._2d = GroupConvLayout2D::GNHWC_GKYXC_GNHWK},
                                      .data_type = DataType::FP16,
                                      .elementwise_operation = ElementwiseOperation::PASS_THROUGH};
    constexpr ConvAlgorithm_DeviceGroupedConvFwdMultipleABD_Xdl_CShuffle algorithm{
        .thread_block = {.block_size = 256, .tile_size = {.m = 128, .n = 128, .k = 32}},
        .gridwise_gemm =
            {.ak1 = 8, .bk1 = 8, .m_per_xdl = 32, .n_per_xdl = 32, .m_xdl_per_wave = 2, .n_xdl_per_wave = 2},
        .block_transfer = {.block_transfer_a = {.k0 = 4, .m_n = 64, .k1 = 1},
                           .block_transfer_b = {.k0 = 4, .m_n = 64, .k1 = 1},
                           .thread_cluster_dims_c = {1, 32, 1, 8},
                           .lds_transfer_a = {2, 8, 8, false, true},
                           .lds_transfer_b = {2, 8, 8, false, true},
                           .epilogue_c = {1, 1, 8},
                           .block_transfer_access_order_a = {{1, 0, 2}},
                           .block_transfer_access_order_b = {{1, 0, 2}},
                           .src_access_order_a = {{1, 0, 2}},
                           .src_access_order_b = {{1, 0, 2}}},
        .fwd_specialization = ConvFwdSpecialization::DEFAULT,
        .gemm_specialization = GemmSpecialization::MNKPadding,
        .num_gemm_k_prefetch_stages = 1,
        .num_groups_to_merge = 1,
        .loop_scheduler = LoopScheduler::DEFAULT};
    using Instance = ConvBuilder<signature, algorithm>::Instance;
    Instance::Register();
    Instance conv;
    std::cout << "built " << conv.GetTypeIdName() << '\n';

    const SmallConv data;
    constexpr ck::index_t n = SmallConv::n, c = SmallConv::c, k = SmallConv::k, h = SmallConv::height,
                          w = SmallConv::width;
    // G, N or K, the channels, and the two spatial axes.
    using Axes = std::array<ck::index_t, 5>;
    const auto argument = conv.MakeArgumentPointer(
        data.device_x.data(), data.device_w.data(), {}, data.device_y.data(), Axes{1, n, c, h, w},
        Axes{0, h * w * c, 1, w * c, c}, Axes{1, k, c, 3, 3}, Axes{0, 9 * c, 1, 3 * c, c}, {}, {}, Axes{1, n, k, h, w},
        Axes{0, h * w * k, 1, w * k, k}, {1, 1}, {1, 1}, {1, 1}, {1, 1}, {}, {}, {});
    if (!conv.IsSupportedArgument(argument.get())) throw std::runtime_error(conv.GetRefusalReason(argument.get()));
    conv.MakeInvokerPointer()->Run(argument.get());
    return data.check();
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
