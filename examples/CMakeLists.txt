# Clients of the host API may be C++17.
foreach(name conv decoder_layer gemm gemm_typed)
  add_executable(example_${name} ${name}.cpp)
  set_target_properties(example_${name} PROPERTIES CXX_STANDARD 17)
  target_link_libraries(example_${name} PRIVATE composable_kernel::ck_instances)
endforeach()

# These compile kernels of their own.
foreach(name conv_builder_usage custom_epilogue pool_instance)
  add_executable(example_${name} ${name}.cpp)
  set_source_files_properties(${name}.cpp PROPERTIES LANGUAGE ${CK_KERNEL_LANGUAGE})
  target_link_libraries(example_${name} PRIVATE composable_kernel::ck_kernels)
endforeach()

add_executable(example_c_api c_api.c)
target_link_libraries(example_c_api PRIVATE composable_kernel::ck_instances)
