# Each of these changes to valid descriptors must fail to compile, with a message that names the field. One file holds
# them all, and needs no GPU compiler.
cmake_minimum_required(VERSION 3.25)

set(changes
  "s.spatial_dim = 4|spatial_dim must" "s.spatial_dim = 3|layout must" "s.data_type = DataType::U8|data_type cannot"
  "s.direction = ConvDirection::BACKWARD_DATA|direction must"
  "s.elementwise_operation = ElementwiseOperation::BIAS_BNORM_CLAMP|elementwise_operation BIAS"
  "a.thread_block.block_size = 128|block_size must be 64 for each" "a.thread_block.tile_size.k = 48|tile_size must"
  "a.gridwise_gemm.n_per_xdl = 8|m_per_xdl and n_per_xdl must" "a.gridwise_gemm.m_xdl_per_wave = 3|m_xdl_per_wave times"
  "a.gridwise_gemm.bk1 = 4|ak1 and bk1 must" "a.num_gemm_k_prefetch_stages = 0|num_gemm_k_prefetch_stages must"
  "a.num_groups_to_merge = 8|num_groups_to_merge must" "t.block_transfer_b.k0 = 3|block_transfer_b must"
  "t.lds_transfer_a.src_vector_dim = 1|src_vector_dim must" "t.lds_transfer_b.is_direct_load = true|is_direct_load must"
  "t.lds_transfer_a.src_scalar_per_vector = 3|src_scalar_per_vector must"
  "t.thread_cluster_dims_c.n_block = 2|thread_cluster_dims_c must" "t.epilogue_c.scalar_per_vector = 16|: scalar_per_vector must"
  "t.src_access_order_a.order = {1, 1, 2}|src_access_order_a")

set(source [[
#include "ck_tile/builder/detail/checks.hpp"
#include "experimental/builder/test/impl/conv_algorithm_types.hpp"
#include "experimental/builder/test/impl/conv_signature_types.hpp"
using namespace ck_tile::builder;
struct Both {
    test::ConvSignature s{2, ConvDirection::FORWARD, {._2d = {}}, DataType::FP16, ElementwiseOperation::PASS_THROUGH};
    test::ConvAlgorithm_DeviceGroupedConvFwdMultipleABD_Xdl_CShuffle a{{256, {128, 128, 32}}, {8, 8, 32, 32, 2, 2},
        {{4, 64, 1}, {4, 64, 1}, {1, 32, 1, 8}, {2, 8, 8, false, true}, {2, 8, 8, false, true}, {1, 1, 8},
         {{1, 0, 2}}, {{1, 0, 2}}, {{1, 0, 2}}, {{1, 0, 2}}}, {}, {}, 1, 1, {}};
};
template <Both both> void check() {
    detail::check_signature<both.s>(), detail::check_tile<both.a, 2>(), detail::check_transfers<both.a, 2>();
}
template void check<Both{}>();
]])

function(compile result)
  file(WRITE ${WORK}/builder.cpp "${source}")
  execute_process(COMMAND ${COMPILER} -std=c++20 -fsyntax-only -w ${FLAGS} ${WORK}/builder.cpp ERROR_VARIABLE printed)
  string(REGEX MATCHALL "error: [^\n]*" ${result} "${printed}")
  return(PROPAGATE ${result})
endfunction()

compile(errors)
if(errors)
  message(FATAL_ERROR "Valid descriptors gave: ${errors}")
endif()

foreach(change IN LISTS changes)
  string(REGEX REPLACE "[|].*" "" statement "${change}")
  string(MAKE_C_IDENTIFIER "${statement}" name)
  string(APPEND source "constexpr Both ${name} = [] { Both both; auto& [s, a] = both; auto& t = a.block_transfer; "
                       "${statement}; return both; }();\ntemplate void check<${name}>();\n")
endforeach()
compile(errors)
foreach(change IN LISTS changes)
  string(REGEX REPLACE ".*[|]" "" words "${change}")
  if(NOT errors MATCHES "${words}")
    message(SEND_ERROR "'${change}' did not give its message, but: ${errors}")
  endif()
endforeach()
