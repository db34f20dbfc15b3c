# The examples are C++17, as clients of the host API may be.
set(CMAKE_CXX_STANDARD 17)

foreach(name gemm gemm_typed)
  add_executable(example_${name} ${name}.cpp)
  target_link_libraries(example_${name} PRIVATE composable_kernel::ck_instances)
endforeach()
