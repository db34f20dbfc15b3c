# Clients of the host API may be C++17.
foreach(name gemm gemm_typed)
  add_executable(example_${name} ${name}.cpp)
  set_target_properties(example_${name} PROPERTIES CXX_STANDARD 17)
  target_link_libraries(example_${name} PRIVATE composable_kernel::ck_instances)
endforeach()

add_executable(example_custom_epilogue custom_epilogue.cpp)
set_source_files_properties(custom_epilogue.cpp PROPERTIES LANGUAGE ${CK_KERNEL_LANGUAGE})
target_link_libraries(example_custom_epilogue PRIVATE composable_kernel::ck_kernels)
