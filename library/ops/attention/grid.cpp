// The cost model of attention, and what a launch makes of its choices.
#include <algorithm>
#include <cmath>

#include "core/pointers.hpp"
#include "ops/attention/choices.hpp"
#include "ops/attention/geometry.hpp"

namespace ck::detail::attention {
namespace {

constexpr int max_splits = 256, max_works = 1 << 30;

/// That which gives the fewest tiles. Of equals the largest, whose tiles lie closest to a diagonal.
int best_pack(const Params& params, int rows) {
    const auto tiles = [&](int pack) { return params.group.divisor() / pack * ceil_div(params.q_len, rows / pack); };
    int best = 1;
    for (int pack = 2; pack <= smaller(params.group.divisor(), rows); ++pack) {
        if (params.group.divisor() % pack == 0 && tiles(pack) <= tiles(best)) best = pack;
    }
    return best;
}

/// The blocks of keys that a tile meets, if every sequence is the longest.
struct BlockCounts {
    double mean = 0;
    int least = max_length, most = 0;

    explicit BlockCounts(const Params& params) {
        const int tiles = params.grid.tiles, samples = smaller(tiles, 17);
        for (int sample = 0; sample < samples; ++sample) {
            const auto tile = static_cast<int>(std::int64_t{sample} * (tiles - 1) / larger(samples - 1, 1));
            const int blocks = params.tile_of(0, 0, tile).blocks.size();
            mean += static_cast<double>(blocks) / samples;
            least = smaller(least, blocks);
            most = larger(most, blocks);
        }
    }
};

}  // namespace

LaunchSetup choose_grid(const Request& request, const KernelCosts& costs, const Knobs& knobs) {
    const Geometry& geometry = geometry_of(request);
    const Device& device = request.device;
    Params params = geometry.params;
    const int pack = best_pack(params, costs.rows);
    Choices choices{pack, smaller(costs.rows / pack, params.q_len), costs.keys, 1, 1, 1, 0};
    params.grid = choices.grid(params);
    const int tiles = params.grid.tiles, works = params.grid.all_tiles, packs = works / tiles;
    const BlockCounts blocks(params);

    // A section's keys stay in the cache. With too few works it would not even out, and they run at once anyway.
    const double element_bytes = size_of(geometry.signature.out.type), columns = params.head_dim + params.value_dim;
    const double pack_bytes = larger(params.kv_len, 1) * columns * element_bytes * pack / params.group.divisor();
    const double fitting =
        larger(static_cast<double>(device.cache_bytes) / 3 / pack_bytes, 2.0 * costs.workers / tiles);
    choices.section = ceil_div(packs, static_cast<int>(std::ceil(packs / larger(fitting, 1.0))));

    const double queries = 1.0 * params.batch * params.heads * params.q_len;
    const double seen_keys = smaller<double>(params.kv_len, 1.0 * params.q_len + params.reach_back + params.reach_on);
    const double kv_rows = seen_keys * params.batch * params.heads / params.group.divisor();
    const double memory_seconds = (queries + kv_rows) * columns * element_bytes / device.memory_bytes_per_second;
    const auto partial_bytes = [&](int split_tiles, int splits) {
        return 4.0 * split_tiles * splits * params.grid.rows() * params.partial_floats();
    };
    const auto seconds_with = [&](int split_tiles, int splits) {
        const auto phase = [&](int count, int ways) {
            if (count == 0) return 0.0;
            const double share = 1.0 * count * ways <= device.compute_units ? costs.lone_share : 1;
            const auto work = [&](double own) { return share * (own * costs.block_seconds + costs.work_seconds); };
            const double waves = 1.0 * count * ways / costs.workers;
            return std::max({waves * work(blocks.mean / ways), std::ceil(waves) * work(1.0 * blocks.least / ways),
                             work(ceil_div(blocks.most, ways))});
        };
        const double busy = phase(works - split_tiles, 1) + phase(split_tiles, splits);
        // The smaller of the two is not wholly hidden.
        return std::pow(std::pow(busy, 4.5) + std::pow(1.3 * memory_seconds, 4.5), 1 / 4.5) +
               (split_tiles > 0 ? 2 : 1) * costs.launch_seconds +
               2 * partial_bytes(split_tiles, splits) / device.memory_bytes_per_second;
    };
    // Where all tiles are alike, only those of a last wave that would leave workers idle need be split.
    const auto split_tiles = [&](int splits) {
        const int last_wave = works % costs.workers;
        const bool are_alike = blocks.least == blocks.most && !geometry.has_device_lengths();
        return splits == 1 ? 0 : are_alike && last_wave > 0 ? last_wave : works;
    };
    const auto seconds = [&](int splits) { return seconds_with(split_tiles(splits), splits); };

    // In decoding, one long sequence among short ones must not be left to one block, nor those be cut to shreds that
    // wait for a worker.
    constexpr int longest_share = 4096, shortest_share = 256;
    const bool may_be_uneven = geometry.has_device_lengths() && tiles == 1;
    const int least_blocks = may_be_uneven ? ceil_div(shortest_share, costs.keys) : 1,
              in_one_wave = costs.workers / works;
    const int most = std::min(
        {std::max({blocks.most / least_blocks, smaller(blocks.most, in_one_wave), 1}), max_splits, max_works / works});
    if (knobs.split_k) {
        choices.splits = smaller(*knobs.split_k, most);
    } else {
        if (may_be_uneven) choices.splits = std::clamp(blocks.most / ceil_div(longest_share, costs.keys), 1, most);
        const int worth_trying = smaller(most, 8 * costs.workers / split_tiles(2));
        double best = seconds(choices.splits);
        for (int splits = choices.splits + 1; splits <= worth_trying; ++splits) {
            if (seconds(splits) >= best) continue;
            best = seconds(splits);
            choices.splits = splits;
        }
    }
    if (choices.splits > in_one_wave) choices.least_blocks = least_blocks;
    choices.split_tiles = split_tiles(choices.splits);
    LaunchSetup setup{.workspace_bytes = static_cast<std::size_t>(partial_bytes(choices.split_tiles, choices.splits)),
                      .estimated_seconds = seconds(choices.splits),
                      .workers = smaller(costs.workers, choices.grid(params).works())};
    setup.knobs.split_k = choices.splits;
    choices.keep_in(setup);
    return setup;
}

Params bind(const Request& request, const LaunchSetup& setup, const Arguments& arguments) {
    const auto pointer = [&](std::string_view role) { return pointer_named(request.problem, arguments, role); };
    const auto numbers = [&](std::string_view role) { return static_cast<const int*>(pointer(role)); };
    Params params = geometry_of(request).params;
    params.q.data = pointer("a");
    params.k.data = pointer("b");
    params.v.data = pointer("v");
    params.out.data = pointer("out");
    params.bias.data = pointer("bias");
    params.lse.data = pointer("lse");
    params.q_starts = numbers("q_starts");
    params.kv_starts = numbers("kv_starts");
    params.kv_lengths = numbers("kv_lengths");
    params.page_table = numbers("page_table");

    const float given = (arguments.epilogue.empty() ? Constants{} : arguments.epilogue.bytes().as<Constants>()).scale;
    params.scale = std::isnan(given) ? static_cast<float>(1 / std::sqrt(params.head_dim)) : given;
    params.scales_early = params.bias.data != nullptr || !(params.scale >= 0x1p-100F && params.scale <= 0x1p100F);
    params.late_scale = params.scales_early ? 1 : params.scale;
    params.grid = Choices::of(setup).grid(params);
    params.partials = static_cast<float*>(arguments.workspace.data);
    return params;
}

}  // namespace ck::detail::attention
