# Composable Kernel has a header for each operator and each group of instances. Ours are fewer, so the other names
# forward to them.

# ck_forward_headers(<header> <name>...) makes each <name>.hpp, from the folder of <header>, include it.
function(ck_forward_headers header)
  get_filename_component(folder ${header} DIRECTORY)
  foreach(name IN LISTS ARGN)
    file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/include/${folder}/${name}.hpp
         CONTENT "// Generated. Do not edit.\n#pragma once\n\n#include \"${header}\"\n")
  endforeach()
endfunction()

ck_forward_headers(ck/tensor_operation/gpu/device/device_gemm.hpp
  device_batched_gemm device_gemm_multiple_d device_gemm_splitk device_gemm_streamk device_grouped_gemm
  device_grouped_gemm_fixed_nk device_grouped_gemm_splitk device_grouped_gemm_tile_loop)

ck_forward_headers(ck/library/tensor_operation_instance/gpu/gemm.hpp
  batched_gemm gemm_add gemm_add_add_fastgelu gemm_add_fastgelu gemm_add_multiply gemm_add_relu gemm_add_silu
  gemm_bilinear gemm_fastgelu gemm_multiply_add gemm_multiply_multiply gemm_splitk gemm_streamk gemm_universal
  grouped_gemm grouped_gemm_fastgelu quantization/gemm_quantization)
ck_forward_headers(ck/library/tensor_operation_instance/gpu/grouped_gemm_fixed_nk.hpp
  grouped_gemm_bias grouped_gemm_tile_loop grouped_gemm_tile_loop_multiply)
ck_forward_headers(ck/tensor_operation/gpu/device/device_gemm_multiple_abd.hpp
  device_grouped_gemm_multi_abd device_grouped_gemm_multi_abd_fixed_nk)
ck_forward_headers(ck/library/tensor_operation_instance/gpu/gemm_multi_abd.hpp grouped_gemm_multi_abd_fixed_nk)
ck_forward_headers(ck/tensor_operation/gpu/device/device_gemm_multiple_d_ab_scale.hpp device_gemm_v2)
ck_forward_headers(ck/library/tensor_operation_instance/gpu/gemm_ab_scale.hpp gemm_b_scale)
ck_forward_headers(ck/tensor_operation/gpu/device/device_gemm_multiple_d_layernorm.hpp device_gemm_reduce)
ck_forward_headers(ck/library/tensor_operation_instance/gpu/gemm_add_relu_add_layernorm.hpp
  device_gemm_mean_squaremean_instance)
ck_forward_headers(ck/tensor_operation/gpu/device/device_contraction_multiple_d.hpp device_batched_contraction_multiple_d)
ck_forward_headers(ck/library/tensor_operation_instance/gpu/contraction_scale.hpp
  batched_gemm_bias_permute contraction_bilinear)
ck_forward_headers(ck/tensor_operation/gpu/element/element_wise_operation.hpp
  binary_element_wise_operation combined_element_wise_operation unary_element_wise_operation)

ck_forward_headers(ck/tensor_operation/gpu/device/device_pool_fwd.hpp device_avgpool_bwd device_max_pool_bwd)
ck_forward_headers(ck/tensor_operation/gpu/device/device_elementwise.hpp
  impl/device_elementwise_dynamic_vector_dims_impl impl/device_elementwise_impl)
ck_forward_headers(ck/tensor_operation/gpu/device/device_conv_tensor_rearrange.hpp conv_tensor_rearrange_op)
ck_forward_headers(ck/library/tensor_operation_instance/gpu/pool3d_fwd.hpp
  avg_pool2d_bwd avg_pool3d_bwd max_pool_bwd pool2d_fwd)
ck_forward_headers(ck/library/tensor_operation_instance/gpu/permute_scale.hpp transpose_3d)

ck_forward_headers(ck/tensor_operation/gpu/device/device_grouped_conv_fwd_multiple_abd.hpp
  device_grouped_conv_bwd_data_multiple_d device_grouped_conv_bwd_weight
  device_grouped_conv_bwd_weight_multiple_d device_grouped_conv_fwd_multiple_d)
set(conv_headers
  forward_bilinear forward_convinvscale forward_convscale forward_convscale_add forward_convscale_relu forward_scale
  forward_scaleadd_ab forward_scaleadd_scaleadd_relu backward_data backward_data_bilinear backward_data_scale
  backward_weight backward_weight_bilinear backward_weight_scale forward_bias_clamp forward_clamp)
list(TRANSFORM conv_headers PREPEND grouped_convolution_)
foreach(form forward_perlayer forward_perchannel bias_forward_perlayer bias_forward_perchannel)
  list(APPEND conv_headers quantization/grouped_convolution_${form}_quantization)
endforeach()
ck_forward_headers(ck/library/tensor_operation_instance/gpu/grouped_convolution_forward.hpp ${conv_headers})
ck_forward_headers(ck/tensor_operation/gpu/device/device_conv_fwd.hpp device_conv_bwd_data device_conv_fwd_bias_activation)
ck_forward_headers(ck/library/tensor_operation_instance/gpu/convolution_forward.hpp convolution_backward_data)

ck_forward_headers(ck/tensor_operation/gpu/device/device_normalization_fwd.hpp
  device_batchnorm_backward device_batchnorm_forward device_elementwise_normalization device_normalization_bwd_data
  device_normalization_bwd_gamma_beta impl/device_elementwise_normalization_impl)
ck_forward_headers(ck/library/tensor_operation_instance/gpu/normalization_fwd.hpp
  batchnorm_backward batchnorm_forward batchnorm_infer device_elementwise_instance elementwise_normalization
  groupnorm_bwd_data groupnorm_bwd_gamma_beta layernorm_bwd_data layernorm_bwd_gamma_beta normalization_fwd_swish)
ck_forward_headers(ck/tensor_operation/gpu/device/device_reduce.hpp device_softmax reduction_operator_mapping)
ck_forward_headers(ck/library/tensor_operation_instance/gpu/softmax.hpp reduce/reduce)

ck_forward_headers(ck/tensor_operation/gpu/device/device_batched_gemm_softmax_gemm_permute.hpp masking_specialization)
ck_forward_headers(ck/library/tensor_operation_instance/gpu/batched_gemm_softmax_gemm_permute.hpp
  batched_gemm_bias_softmax_gemm_permute)
