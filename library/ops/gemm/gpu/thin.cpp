// The host side of the GEMM for a few rows: what it accepts, what it should cost, and its launch.
#include "ck/kernel/gemm/thin.hpp"
#include "ck/kernel/arch/launch.hpp"
#include "ops/gemm/fusion_order.hpp"
#include "ops/gemm/tiling.hpp"

namespace ck::detail::thin {
namespace {

const CompiledGemm& kernel_of(const Request& request) { return *static_cast<const CompiledGemm*>(request.kernel); }

Support support_gemm(const Request& request) {
    const CompiledGemm& kernel = kernel_of(request);
    if (is_grouped(request)) return refuse("it takes no groups; use a tiled instance");
    const GemmGeometry& gemm = gemm_of(request);
    if (const std::int64_t side = larger(larger(gemm.m, gemm.n), gemm.k); side > 1 << 30)
        return refuse("a side is ", side, " but must be at most 2^30; use a tiled instance");
    Support support = require_countable_work(request, {kernel.config.tile.m, kernel.config.tile.n, kernel.load_depth});
    if (support) support = require_vectors(gemm.a_matrix, kernel.width);
    return support ? require_vectors(gemm.b_matrix, kernel.width) : support;
}

LaunchSetup set_up_gemm(const Request& request, const Knobs& knobs) {
    const CompiledGemm& kernel = kernel_of(request);
    const GemmGeometry& gemm = gemm_of(request);
    const int shares = larger(ceil_div(static_cast<int>(gemm.k), kernel.config.loads * kernel.load_depth), 1);
    const int most = smaller(knobs.split_k.value_or(16), kernel.config.waves);
    const int waves = ceil_div(shares, ceil_div(shares, most));
    return {.estimated_seconds = 1e-3, .workers = waves, .knobs = {knobs.tile_band, waves, 0}};
}

void launch_gemm(const Request& request, const LaunchSetup& setup, const Arguments& arguments, hipStream_t stream) {
    const CompiledGemm& kernel = kernel_of(request);
    const GemmGeometry& gemm = gemm_of(request);
    BoundGemm bound = bind(gemm, arguments, 0);
    set_epilogue(bound.output, fusion_order_of(request, 1), arguments.epilogue.bytes());
    const Extent tiles = tiles_of(gemm, kernel.config.tile);
    const Params params{.a = bound.a,
                        .b = bound.b,
                        .m = static_cast<int>(gemm.m),
                        .n = static_cast<int>(gemm.n),
                        .k = static_cast<int>(gemm.k),
                        .waves = setup.workers,
                        .row_tiles = FastDivisor(tiles.m),
                        .column_tiles = FastDivisor(tiles.n),
                        .warm = (int)smaller<std::int64_t>(gemm.k, setup.knobs.tile_band * 1024),
                        .output = bound.output};
    gpu::KernelHandle handle = kernel.kernel;
    handle.threads = setup.workers * kernel.wave;
    gpu::launch(handle, request.device, tiles.size() * static_cast<int>(gemm.batch), &params, stream);
}

}  // namespace

constinit KernelFamily gemm_family{"thin", support_gemm, set_up_gemm, launch_gemm};

}  // namespace ck::detail::thin
