#include "core/fused_ids.hpp"

#include <algorithm>

#include "core/fusions.hpp"
#include "core/words.hpp"

namespace ck::detail {
namespace {

/// The ids that users stored with release 1.1 may have the first of these names.
constexpr std::pair<std::string_view, std::string_view> successors[] = {
    {"depthwise_3_1_4_4_2_stages2_threads256_chunk512", "depthwise_3_1_4_7_2_stages2_threads256_chunk512"},
    {"depthwise_3_1_4_4_3", "depthwise_3_1_4_4_4"},
    {"depthwise_3_2_4_4_3", "depthwise_3_2_4_4_4"},
    {"depthwise_5_1_2_7_2", "depthwise_5_1_2_7_4"},
    {"depthwise_5_2_2_4_3", "depthwise_5_2_2_4_4"},
    {"depthwise_7_1_2_7_2", "depthwise_7_1_2_7_3_chunk64"},
    {"hopper_128x128_cluster1x2_pingpong", "hopper_128x128_cluster2x1_pingpong"},
    {"hopper_128x192_cluster1x2_pingpong_piece64", "hopper_128x192_cluster1x2_pingpong"},
    {"hopper_128x192_cluster2x1_piece64", "hopper_128x192_cluster2x1"},
    {"hopper_128x256_cluster2x1_piece64", "hopper_128x256_cluster2x1"},
    {"tiled_fma_128x128x8_4x2_4x4x4_v2", "tiled_fma_128x128x8_4x2_4x4x4_v2_blocks2"},
    {"tiled_mfma16x32_16x64x256_1x4_16x16x4_v1_prefetch2",
     "tiled_mfma16x32_16x64x256_1x4_16x16x8_v1_prefetch2_bypass_b"},
    {"tiled_mfma32_128x128x32_2x2_8x8x8_v1", "tiled_mfma32_128x128x32_2x2_8x8x8_v2"},
    {"tiled_mfma32_128x128x32_2x4_8x8x4_v1", "tiled_mfma32_128x128x32_2x4_8x8x8_v1"},
    {"tiled_mfma32_128x256x32_2x2_8x8x8_interwave", "tiled_mfma32_128x256x32_2x2_8x8x8_v2"},
    {"tiled_mfma32_64x128x64_2x2_8x16x4_weight_only", "tiled_mfma32_64x128x64_2x2_8x16x8_weight_only"},
    {"tiled_mfma32x16_128x128x64_2x2_16x16x4_v2", "tiled_mfma32x16_128x128x64_2x2_16x16x8_v2"},
    {"tiled_mfma32x16_256x128x64_2x2_16x16x4_v2", "tiled_mfma32x16_256x128x64_2x2_16x16x8_v2"},
    {"tiled_mfma32x16_64x128x64_2x2_16x16x4_v2", "tiled_mfma32x16_64x128x64_2x2_16x16x8_v2"},
    {"tiled_mma_128x128x32_2x4_8x8x4_v1", "tiled_mma_128x128x32_2x4_8x8x8_v1"},
    {"tiled_mma_128x128x32_2x4_8x8x8_v1", "tiled_mma_128x128x32_2x4_8x8x8_v2_read8"},
    {"tiled_mma_128x128x32_2x4_8x8x8_v1_read8", "tiled_mma_128x128x32_2x4_8x8x8_v2_read8"},
    {"tiled_mma_128x128x32_2x4_8x8x8_v2", "tiled_mma_128x128x32_2x4_8x8x8_v2_read8"},
    {"tiled_mma_64x128x64_2x2_8x16x4_weight_only", "tiled_mma_128x128x32_2x4_8x16x8_weight_only"},
    {"tiled_mma_64x128x64_2x2_8x16x8_weight_only", "tiled_mma_128x128x32_2x4_8x16x8_weight_only"},
    {"tiled_wmma11_128x128x32_2x4_8x8x4_v1", "tiled_wmma11_128x128x32_2x4_8x8x8_v1"},
    {"tiled_wmma11_128x128x32_2x4_8x8x8_v1", "tiled_wmma11_128x128x32_2x4_8x8x8_v2"},
    {"tiled_wmma11_128x128x32_2x4_8x8x8_v1_read8", "tiled_wmma11_128x128x32_2x4_8x8x8_v2_read8"},
    {"tiled_wmma11_64x128x32_2x4_8x16x4_weight_only", "tiled_wmma11_64x128x32_2x4_8x16x8_weight_only"},
    {"tiled_wmma12_128x128x32_2x4_8x8x4_v1", "tiled_wmma12_128x128x32_2x4_8x8x8_v1"},
    {"tiled_wmma12_128x128x32_2x4_8x8x8_v1", "tiled_wmma12_128x128x32_2x4_8x8x8_v2"},
    {"tiled_wmma12_128x128x32_2x4_8x8x8_v1_read8", "tiled_wmma12_128x128x32_2x4_8x8x8_v2_read8"},
    {"tiled_wmma12_64x128x32_2x4_8x16x4_weight_only", "tiled_wmma12_128x128x32_2x4_8x16x8_weight_only"},
    {"tiled_wmma12_64x128x32_2x4_8x16x8_weight_only", "tiled_wmma12_128x128x32_2x4_8x16x8_weight_only"},
};

}  // namespace

std::string id_without_fusion(std::string_view id) {
    constexpr std::string_view forms[] = {"rrr", "rcr", "crr", "ccr", "fwd"}, of_a_d[] = {"row", "col", "f32"},
                               families[] = {"hopper", "tiled", "depthwise", "narrow", "cpu"};
    std::vector<std::string_view> words = split(id, '_');
    const auto form = std::ranges::find_first_of(words, forms), family = std::ranges::find_first_of(words, families);
    if (family == words.end() || family <= form) return {};
    const auto ds = std::find_first_of(form, family, std::begin(of_a_d), std::end(of_a_d));
    if (!is_fusion_functor(join({form + 1, ds}, '_'))) return {};
    words.erase(form + 1, family);
    return join(words, '_');
}

std::string id_of_successor(std::string_view unfused_id) {
    for (const auto& [name, successor] : successors) {
        if (unfused_id.ends_with(name)) return text(unfused_id.substr(0, unfused_id.size() - name.size()), successor);
    }
    return {};
}

}  // namespace ck::detail
