find_package(nlohmann_json REQUIRED)

list(TRANSFORM CK_BUILT_OPERATORS PREPEND visit_ OUTPUT_VARIABLE table_functions)
ck_write_visitor(visit_operator_libraries "${table_functions}" visitor)

add_library(ck_instances SHARED
  c_api.cpp
  conv_problem.cpp
  gemm_problem.cpp
  instance.cpp
  kernel_offer.cpp
  nearest_signatures.cpp
  overlap.cpp
  permute_problem.cpp
  plan.cpp
  pool_problem.cpp
  process_locks.cpp
  ranking.cpp
  registry.cpp
  search.cpp
  shared_file.cpp
  signature.cpp
  sliding_window.cpp
  strided_tensor.cpp
  trial.cpp
  tuning.cpp
  tuning_entry.cpp
  tuning_file.cpp
  typed_conv.cpp
  typed_gemm.cpp
  typed_operator.cpp
  typed_strided.cpp
  unfold_problem.cpp
  warnings.cpp
  runtime/describe_device_${CK_ACTIVE_BACKEND}.cpp
  runtime/device.cpp
  runtime/device_buffer.cpp
  runtime/launch_timer.cpp
  ${visitor})
ck_join_sources(ck_instances)
ck_make_public_library(ck_instances)
if(NOT CK_BACKEND_HIP)
  target_sources(ck_instances PRIVATE runtime/hip_on_${CK_ACTIVE_BACKEND}.cpp)
endif()
if(CK_BACKEND_CPU)
  target_sources(ck_instances PRIVATE runtime/workspace_pool_cpu.cpp)
else()
  target_sources(ck_instances PRIVATE runtime/separator.cpp runtime/workspace_pool_gpu.cpp)
  set_source_files_properties(runtime/separator.cpp PROPERTIES LANGUAGE ${CK_KERNEL_LANGUAGE})
endif()
# So that they can be linted without the rest.
set_source_files_properties(runtime/describe_device_cuda.cpp runtime/describe_device_hip.cpp runtime/hip_on_cuda.cpp
                            runtime/separator.cpp runtime/workspace_pool_gpu.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

# For a program that compiles kernels of its own.
add_library(ck_kernels INTERFACE)
target_link_libraries(ck_kernels INTERFACE ck_instances ck_device_runtime)

list(TRANSFORM CK_BUILT_OPERATORS REPLACE "(.+)" "ck_\\1_instances" OUTPUT_VARIABLE operator_libraries)
target_link_libraries(ck_instances
  PUBLIC ck_headers PRIVATE ${operator_libraries} ck_device_runtime nlohmann_json::nlohmann_json)
