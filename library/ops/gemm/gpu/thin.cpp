// The host side of the GEMM for a few rows: what it accepts, what it should cost, and its launch.
#include "ck/kernel/gemm/thin.hpp"
#include <cmath>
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

/// The constants were fitted to the times of every instance on an H100.
double seconds_of(const Request& request, int waves, int rounds) {
    const Config& config = kernel_of(request).config;
    const GemmGeometry& gemm = gemm_of(request);
    const Device& device = request.device;
    const Extent tiles = tiles_of(gemm, config.tile);
    const double own_blocks = std::ceil(1.0 * tiles.size() * double(gemm.batch) / device.compute_units);
    const int registers = 32 + config.loads * (config.tile.m + config.tile.n) / 2;
    const double resident = larger(2048 / registers / waves, 1);
    const double rows = double(smaller<std::int64_t>(config.tile.m, gemm.m)),
                 line_bytes = double(gemm.k) * gemm.b_matrix.element_bytes;
    const double loading = own_blocks * (0.484 * rows + config.tile.n) * line_bytes / 31.4;
    const double waiting = larger(own_blocks / resident, 1.0) * (759 + rounds * 549);
    const double moving = bytes_moved(gemm) * 1.04 / device.memory_bytes_per_second * device.clock_hz;
    const double others = loading + 1.42 * waiting, longer = larger(moving, others), shorter = smaller(moving, others);
    return (0.314 + 0.00635 * config.loads * (config.tile.m + config.tile.n) + 0.00375 * waves) * 1e-6 +
           (longer + 0.482 * shorter * shorter / longer) / device.clock_hz;
}

/// The waves of a block are its slices of K.
LaunchSetup set_up_gemm(const Request& request, const Knobs& knobs) {
    const CompiledGemm& kernel = kernel_of(request);
    const int shares =
        larger(ceil_div(static_cast<int>(gemm_of(request).k), kernel.config.loads * kernel.load_depth), 1);
    const auto with_waves = [&](int most) {
        const int rounds = ceil_div(shares, smaller(most, kernel.config.waves)), waves = ceil_div(shares, rounds);
        return LaunchSetup{
            .estimated_seconds = seconds_of(request, waves, rounds), .workers = waves, .knobs = {0, waves, 0}};
    };
    if (knobs.split_k) return with_waves(*knobs.split_k);
    const LaunchSetup many = with_waves(kernel.config.waves), fewer = with_waves(kernel.config.waves / 2);
    return many.estimated_seconds <= fewer.estimated_seconds ? many : fewer;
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
                        .output = bound.output};
    gpu::KernelHandle handle = kernel.kernel;
    handle.threads = setup.workers * kernel.wave;
    gpu::launch(handle, request.device, tiles.size() * static_cast<int>(gemm.batch), &params, stream);
}

}  // namespace

constinit KernelFamily gemm_family{"thin", support_gemm, set_up_gemm, launch_gemm};

}  // namespace ck::detail::thin
