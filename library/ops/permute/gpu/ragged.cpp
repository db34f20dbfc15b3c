// The host side of the permute for ragged runs: the box, its place in shared memory, its cost, and the launch.
#include "ck/kernel/permute/direct/ragged.hpp"
#include <cmath>
#include "ck/kernel/arch/launch.hpp"
#include "ops/permute/gpu/tile_grid.hpp"
#include "ops/run_room.hpp"

namespace ck::detail::direct {
namespace {

const CompiledRagged& ragged_kernel_of(const Request& request) {
    return *static_cast<const CompiledRagged*>(request.kernel);
}

int element_bytes(const PermuteGeometry& permute) { return size_of(permute.signature.out.type); }

/// A box in the shared memory that is laid out like one of the tensors.
struct Placed {
    RaggedParams::Side side{};
    Box shared_strides{};
    int bytes;

    Placed(const PermuteGeometry& permute, const PermuteSide& tensor, int pointer_alignment, const Box& box) {
        const int size = element_bytes(permute);
        int width = common_alignment(pointer_alignment, 0) / size;
        while (width > 1 && !tensor.has_vectors(box, width)) width /= 2;
        const auto [run_elements, run_axes] = tensor.run(box);
        RunRoom room(std::int64_t{run_elements} * size, larger(width, 1) * size);
        room.spread_banks();
        std::size_t seen = 0;
        int level = 0;
        for (const int axis : tensor.order()) {
            const bool is_in_run = seen++ < run_axes;
            if (box[axis] == 1) continue;
            const std::int64_t stride = tensor.stride(axis) * size;
            shared_strides[axis] = static_cast<int>(is_in_run ? stride : room.add_axis(box[axis], stride));
            side.axes[level++] = {FastDivisor(box[axis]), static_cast<std::uint32_t>(stride), shared_strides[axis], 0};
            side.run_axes += is_in_run;
        }
        side.runs = volume_of(box) / run_elements;
        side.run_bytes = run_elements * size;
        side.slots = FastDivisor(static_cast<int>(room.slots()));
        side.is_ragged = room.is_ragged();
        bytes = static_cast<int>(room.bytes());
    }
};

struct Layout {
    Placed in, out;

    Layout(const PermuteGeometry& permute, const Box& box)
        : in(permute, input_side(permute), permute.tensor(Slot::a).alignment, box),
          out(permute, output_side(permute), permute.tensor(Slot::out).alignment, box) {
        int level = 0;
        const PermuteSide input = input_side(permute);
        for (const int axis : input.order()) {
            if (box[axis] > 1) in.side.axes[level++].sorted_stride = out.shared_strides[axis];
        }
        rank = level;
        run_elements = in.side.run_bytes / element_bytes(permute);
    }

    bool fits(const RaggedConfig& config, const RaggedRoom& room) const {
        // While the moves are planned, each element of a run takes two bytes.
        return larger(larger(in.bytes, out.bytes), 2 * run_elements) <= room.buffer_bytes &&
               larger(in.side.runs, out.side.runs) <= RaggedRoom::runs &&
               in.side.runs * in.side.slots.divisor() <= room.loads * config.threads;
    }

    /// The passes over the banks that a few of the warps need to move one element for each thread.
    int bank_passes(int slant) const {
        constexpr int lanes = 32, samples = 3;
        const int size = in.side.run_bytes / run_elements, volume = run_elements * in.side.runs;
        int passes = 0;
        for (int sample = 0; sample < samples; ++sample) {
            int words[2][lanes];
            for (int lane = 0; lane < lanes; ++lane) {
                const int element =
                    smaller(volume * sample / samples / lanes * lanes + sample * lanes + lane, volume - 1);
                const int along = element % run_elements;
                int rest = along + (element / run_elements + along * slant) % in.side.runs * run_elements, from = 0,
                    to = 0;
                for (int level = 0; level < rank; ++level) {
                    const auto [outer, position] = in.side.axes[level].side.divide(rest);
                    from += position * in.side.axes[level].shared_stride;
                    to += position * in.side.axes[level].sorted_stride;
                    rest = outer;
                }
                words[0][lane] = from / larger(size, 4);
                words[1][lane] = to / larger(size, 4);
            }
            for (auto& own : words) {
                int in_bank[lanes] = {};
                for (int lane = 0; lane < lanes; ++lane)
                    in_bank[own[lane] % lanes] += lane == 0 || own[lane] != own[lane - 1];
                passes += std::ranges::max(in_bank);
            }
        }
        return passes;
    }

    int rank, run_elements;
};

/// Short runs need more room, so their tiles hold fewer elements.
std::optional<BoxChoice> ragged_box(const Request& request) {
    const RaggedConfig& config = ragged_kernel_of(request).config;
    const PermuteGeometry& permute = permute_of(request);
    const RaggedRoom room(config, element_bytes(permute));
    for (int capacity = config.tile; capacity >= config.tile / 4; capacity = capacity * 3 / 4) {
        const auto fits = [&](const Box& box) { return Layout(permute, box).fits(config, room); };
        const BoxRules rules{.capacity = capacity, .in_width = 1, .out_width = 1, .run_cost = 12, .shortest_run = 16};
        if (const auto choice = BoxSearch(permute, rules).best(0, fits)) return choice;
    }
    return std::nullopt;
}

Support support_ragged(const Request& request) {
    if (Support room = gpu::require_shared_memory(ragged_kernel_of(request).kernel, request.device); !room) return room;
    const std::optional<BoxChoice> choice = ragged_box(request);
    if (!choice) return refuse("the contiguous runs are too short; use a tiles or rows instance");
    return require_countable(permute_of(request), choice->box);
}

LaunchSetup set_up_ragged(const Request& request, const Knobs&) {
    const RaggedConfig& config = ragged_kernel_of(request).config;
    const PermuteGeometry& permute = permute_of(request);
    const Device& device = request.device;
    const auto [box, cost] = ragged_box(request).value_or(BoxChoice{});
    const Layout layout(permute, box);
    int slant = 0, passes = layout.bank_passes(0);
    for (const int other : {1, 2, 4}) {
        if (const int fewer = layout.bank_passes(other); fewer < passes)
            std::tie(slant, passes) = std::pair(other, fewer);
    }
    const double tiles = tiles_of(permute, box);
    const double moving = bytes_moved(permute) * (1 + 0.26 * (cost - 1)) / device.memory_bytes_per_second;
    const double cycles = 230 + volume_of(box) * (0.07 + 0.0048 * passes) + 15 * layout.out.side.runs;
    const double issuing = std::ceil(tiles / device.compute_units) * cycles / device.clock_hz;
    return {.estimated_seconds = 2.8e-6 + larger(moving, issuing) + 0.45 * issuing,
            .workers = static_cast<int>(smaller<double>(tiles, config.blocks * device.compute_units)),
            .block = {.rows = slant},
            .box = box};
}

void launch_ragged(const Request& request, const LaunchSetup& setup, const Arguments& arguments, hipStream_t stream) {
    const PermuteGeometry& permute = permute_of(request);
    const Layout layout(permute, setup.box);
    const auto* const in = static_cast<const std::byte*>(arguments.a);
    const RaggedParams params{
        .in = {in, in + permute.tensor(Slot::a).bytes},
        .out = static_cast<std::byte*>(arguments.out),
        .in_reach = static_cast<std::uint32_t>((input_side(permute).reach(setup.box) + 1) * element_bytes(permute)),
        .volume = volume_of(setup.box),
        .box_rank = layout.rank,
        .run_elements = FastDivisor(layout.run_elements),
        .runs = FastDivisor(layout.in.side.runs),
        .slant = setup.block.rows,
        .reading = layout.in.side,
        .writing = layout.out.side,
        .grid = grid_of(permute, setup.box)};
    gpu::launch(ragged_kernel_of(request).kernel, request.device, setup.workers, &params, stream);
}

}  // namespace

constinit KernelFamily ragged_family{"ragged", support_ragged, set_up_ragged, launch_ragged};

}  // namespace ck::detail::direct
