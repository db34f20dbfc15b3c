// ConvBuilder turns a constexpr signature and algorithm into a convolution that a program compiles in its own file.
//
// That file must be C++20, in the language of the library's back end (C++ with OpenMP, CUDA or HIP), and compiled for
// the library's GPU_TARGETS. examples/conv_builder_usage.cpp shows the whole of it.
#pragma once

#include "ck/library/tensor_operation_instance/gpu/grouped_convolution_forward.hpp"
#include "ck_tile/builder/detail/built_kernels.hpp"
#include "ck_tile/builder/detail/checks.hpp"

namespace ck_tile::builder {
namespace detail {

namespace tags = ck::tensor_layout::convolution;
namespace functors = ck::epilogue;

template <auto Index, class... Choices>
using Pick = std::tuple_element_t<static_cast<std::size_t>(Index), std::tuple<Choices...>>;

/// `Way` numbers the layouts of one rank.
template <int Rank, int Way>
struct Layouts {
    template <class... OfEachRank>
    using Own = Pick<Rank - 1, OfEachRank...>;

    using In = Pick<std::min(Way, 2), Own<tags::GNWC, tags::GNHWC, tags::GNDHWC>,
                    Own<tags::NWGC, tags::NHWGC, tags::NDHWGC>, Own<tags::NGCW, tags::NGCHW, tags::NGCDHW>>;
    using Weights =
        Pick<Way / 3, Own<tags::GKXC, tags::GKYXC, tags::GKZYXC>, Own<tags::GKCX, tags::GKCYX, tags::GKCZYX>>;
    using Out = Pick<std::min(Way, 2), Own<tags::GNWK, tags::GNHWK, tags::GNDHWK>,
                     Own<tags::NWGK, tags::NHWGK, tags::NDHWGK>, Own<tags::NGKW, tags::NGKHW, tags::NGKDHW>>;
};

/// `DLayouts` are none or one.
template <class Functor, class... DLayouts>
struct Fusion {
    template <class, class Same>
    using Each = Same;

    template <int Rank, class Tags, class T>
    using Operator = ck::tensor_operation::device::DeviceGroupedConvFwdMultipleABD<
        Rank, typename Tags::In, typename Tags::Weights, ck::Tuple<DLayouts...>, typename Tags::Out, T, T,
        ck::Tuple<Each<DLayouts, T>...>, T, functors::PassThrough, functors::PassThrough, Functor>;

    template <class Rows, class Columns>
    using Product = ck::detail::GemmSpec<Rows, Columns, Rows, Functor, Each<DLayouts, Rows>...>;
};

}  // namespace detail

/// It implements `Operator` with a kernel of its own.
template <class Operator, class Convolution, class Algorithm>
class BuiltConv final : public ck::detail::Adapter<Operator> {
public:
    BuiltConv() : ck::detail::Adapter<Operator>(ck::detail::built::for_current_device(Instances())) {}

    /// One for each kind of target in the library's build.
    static std::vector<ck::Instance> Instances() { return ck::detail::built::instances<Convolution, Algorithm>(); }

    /// From then on, the registry and DeviceOperationInstanceFactory list it.
    static void Register() {
        for (const ck::Instance instance : Instances()) ck::register_instance(instance);
    }
};

/// The steps from the descriptors to the instance.
template <auto Signature, auto Algorithm>
struct ConvFactory {
    static_assert(detail::check_signature<Signature>());
    static constexpr int SPATIAL_DIM = Signature.spatial_dim;
    using Scalar =
        detail::Pick<Signature.data_type, float, ck::half_t, ck::bhalf_t, ck::f8_t, std::int8_t, std::int8_t>;
    static_assert(detail::check_tile<Algorithm, sizeof(Scalar)>() &&
                  detail::check_transfers<Algorithm, sizeof(Scalar)>());

    using Layouts = detail::Layouts<SPATIAL_DIM, SPATIAL_DIM == 1   ? int(Signature.layout._1d)
                                                 : SPATIAL_DIM == 2 ? int(Signature.layout._2d)
                                                                    : int(Signature.layout._3d)>;
    using Fusion = detail::Pick<
        Signature.elementwise_operation, detail::Fusion<detail::functors::Add, detail::tags::G_K>,
        detail::Fusion<detail::functors::AddClamp, detail::tags::G_K>, detail::Fusion<detail::functors::PassThrough>,
        detail::Fusion<detail::functors::Bilinear, typename Layouts::Out>, detail::Fusion<detail::functors::Clamp>,
        detail::Fusion<detail::functors::Scale>, detail::Fusion<detail::functors::PassThrough>>;
    using Operator = typename Fusion::template Operator<SPATIAL_DIM, Layouts, Scalar>;

private:
    template <ck::Layout Order>
    using Matrix = ck::detail::Matrix<ck::data_type_of_v<Scalar>, Order>;
    using Convolution =
        ck::detail::ConvSpec<ck::Operator::conv_fwd,
                             typename Fusion::template Product<Matrix<ck::Layout::row>, Matrix<ck::Layout::col>>>;

    static constexpr auto tile = Algorithm.thread_block.tile_size;
    static constexpr auto gemm = Algorithm.gridwise_gemm;
    static constexpr auto transfer = Algorithm.block_transfer;
    using Lowered = ck::detail::built::Algorithm<
        int(tile.m), int(tile.n), int(tile.k), int(tile.m / gemm.m_per_xdl / gemm.m_xdl_per_wave),
        int(tile.n / gemm.n_per_xdl / gemm.n_xdl_per_wave), int(gemm.m_per_xdl), int(gemm.ak1 * sizeof(Scalar)),
        int(transfer.lds_transfer_a.src_scalar_per_vector), int(transfer.lds_transfer_b.src_scalar_per_vector),
        int(transfer.epilogue_c.scalar_per_vector), int(Algorithm.num_gemm_k_prefetch_stages),
        Algorithm.loop_scheduler == LoopScheduler::INTERWAVE, int(Algorithm.fwd_specialization),
        int(Algorithm.gemm_specialization)>;

public:
    using Instance = BuiltConv<Operator, Convolution, Lowered>;
};

template <auto SIGNATURE, auto ALGORITHM, StringLiteral VERSION = LATEST_API_VERSION>
struct ConvBuilder {
    static_assert(VERSION == "0.0.0" || VERSION == "0.1.0", "VERSION must be 0.0.0 or 0.1.0");
    static constexpr auto kVersion = VERSION;
    using Factory = ConvFactory<SIGNATURE, ALGORITHM>;
    using Instance = typename Factory::Instance;
};

}  // namespace ck_tile::builder
