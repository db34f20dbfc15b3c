// The rules of ConvBuilder's descriptors. Each message names its field.
#pragma once

#include <array>
#include <bit>

#include "ck_tile/builder/types.hpp"

namespace ck_tile::builder::detail {

constexpr bool divides(std::size_t part, std::size_t whole) { return part > 0 && whole % part == 0; }

constexpr bool is_order(const auto& access) {
    return std::ranges::is_permutation(access.order, std::array<std::size_t, 3>{0, 1, 2});
}

template <auto Value>
struct Constant;

template <auto Signature>
constexpr bool check_signature() {
    constexpr int rank = Signature.spatial_dim;
    static_assert(rank >= 1 && rank <= 3, "spatial_dim must be 1, 2 or 3");
    // Only the member of the union that was set can be read.
    static_assert((rank != 1 || requires { typename Constant<Signature.layout._1d>; }) &&
                      (rank != 2 || requires { typename Constant<Signature.layout._2d>; }) &&
                      (rank != 3 || requires { typename Constant<Signature.layout._3d>; }),
                  "layout must set its member for spatial_dim");
    static_assert(Signature.direction == ConvDirection::FORWARD, "direction must be FORWARD for this algorithm");
    static_assert(Signature.data_type != DataType::U8, "data_type cannot be U8, since integer products are signed");
    static_assert(Signature.elementwise_operation != ElementwiseOperation::BIAS_BNORM_CLAMP,
                  "elementwise_operation BIAS_BNORM_CLAMP has five D tensors, but the limit is four");
    return true;
}

template <auto Algorithm, std::size_t ElementBytes>
constexpr bool check_tile() {
    constexpr auto tile = Algorithm.thread_block.tile_size;
    constexpr auto gemm = Algorithm.gridwise_gemm;
    constexpr std::size_t threads = Algorithm.thread_block.block_size;
    static_assert(std::has_single_bit(threads) && threads >= 64 && threads <= 1024,
                  "block_size must be a power of two from 64 to 1024");
    static_assert(std::has_single_bit(tile.m * tile.n * tile.k) && tile.k >= 16,
                  "tile_size must be powers of two, with k at least 16");
    static_assert((tile.m + tile.n) * (tile.k * ElementBytes + 16) <= 64 << 10, "tile_size must fit in 64 KiB of LDS");
    static_assert(gemm.m_per_xdl == gemm.n_per_xdl && (gemm.m_per_xdl == 16 || gemm.m_per_xdl == 32),
                  "m_per_xdl and n_per_xdl must both be 16 or both 32");
    constexpr std::size_t wave_m = gemm.m_per_xdl * gemm.m_xdl_per_wave, wave_n = gemm.n_per_xdl * gemm.n_xdl_per_wave;
    static_assert(divides(wave_m, tile.m), "m_xdl_per_wave times m_per_xdl must divide the tile's m");
    static_assert(divides(wave_n, tile.n), "n_xdl_per_wave times n_per_xdl must divide the tile's n");
    static_assert(tile.m * tile.n * 64 == threads * wave_m * wave_n,
                  "block_size must be 64 for each wave that m_xdl_per_wave and n_xdl_per_wave leave in the tile");
    static_assert(gemm.ak1 == gemm.bk1 && divides(gemm.ak1 * ElementBytes, 16),
                  "ak1 and bk1 must be equal, and a power of two of at most 16 bytes");
    static_assert(Algorithm.num_gemm_k_prefetch_stages >= 1 && Algorithm.num_gemm_k_prefetch_stages <= 4,
                  "num_gemm_k_prefetch_stages must be from 1 to 4");
    static_assert(Algorithm.num_groups_to_merge == 1,
                  "num_groups_to_merge must be 1; the library's narrow and depthwise instances serve small groups");
    return true;
}

template <auto Algorithm, std::size_t ElementBytes>
constexpr bool check_transfers() {
    constexpr auto tile = Algorithm.thread_block.tile_size;
    constexpr auto gemm = Algorithm.gridwise_gemm;
    constexpr auto all = Algorithm.block_transfer;
    constexpr std::size_t threads = Algorithm.thread_block.block_size, k1 = gemm.ak1;
    constexpr auto covers = [=](auto cluster, std::size_t lines) {
        return cluster.k0 * cluster.m_n * cluster.k1 == threads && divides(cluster.k0 * k1, tile.k) &&
               divides(cluster.m_n, lines) && divides(cluster.k1, k1);
    };
    static_assert(covers(all.block_transfer_a, tile.m),
                  "block_transfer_a must have block_size threads, and divide the tile");
    static_assert(covers(all.block_transfer_b, tile.n),
                  "block_transfer_b must have block_size threads, and divide the tile");
    constexpr auto a = all.lds_transfer_a, b = all.lds_transfer_b;
    static_assert(a.src_vector_dim == 2 && b.src_vector_dim == 2,
                  "src_vector_dim must be 2, since vectors run along the channels");
    static_assert(divides(a.src_scalar_per_vector * all.block_transfer_a.k1, k1) &&
                      divides(b.src_scalar_per_vector * all.block_transfer_b.k1, k1),
                  "src_scalar_per_vector must divide a thread's share of ak1 or bk1");
    static_assert(divides(a.lds_dst_scalar_per_vector, k1) && divides(b.lds_dst_scalar_per_vector, k1),
                  "lds_dst_scalar_per_vector must divide ak1 or bk1");
    static_assert(!a.is_direct_load && !b.is_direct_load,
                  "is_direct_load must be false, since such a load cannot fill in the padding");
    static_assert(a.lds_padding && b.lds_padding, "lds_padding must be true, since the rows of LDS are always padded");
    constexpr auto c = all.thread_cluster_dims_c;
    static_assert(c.m_block * c.m_wave_per_xdl * c.n_block * c.n_wave_per_xdl == threads,
                  "thread_cluster_dims_c must have block_size threads");
    static_assert(divides(all.epilogue_c.m_per_wave_per_shuffle, gemm.m_xdl_per_wave),
                  "m_per_wave_per_shuffle must divide m_xdl_per_wave");
    static_assert(divides(all.epilogue_c.n_per_wave_per_shuffle, gemm.n_xdl_per_wave),
                  "n_per_wave_per_shuffle must divide n_xdl_per_wave");
    static_assert(divides(all.epilogue_c.scalar_per_vector * ElementBytes, 16),
                  "scalar_per_vector must be a power of two of at most 16 bytes");
    static_assert(is_order(all.block_transfer_access_order_a) && is_order(all.block_transfer_access_order_b),
                  "block_transfer_access_order_a and _b must each hold 0, 1 and 2");
    static_assert(is_order(all.src_access_order_a) && is_order(all.src_access_order_b),
                  "src_access_order_a and _b must each hold 0, 1 and 2");
    return true;
}

}  // namespace ck_tile::builder::detail
