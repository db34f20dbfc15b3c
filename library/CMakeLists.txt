find_package(nlohmann_json REQUIRED)

list(TRANSFORM CK_BUILT_OPERATORS PREPEND visit_ OUTPUT_VARIABLE table_functions)
ck_write_visitor(visit_operator_libraries "${table_functions}" visitor)
ck_write_folder_list(${CMAKE_CURRENT_SOURCE_DIR}/ops core/operator_info.hpp ck::detail OperatorInfo list_operators operator_list)

# The host sides of the kernel families. They include kernel headers, and so are in the kernels' language.
if(CK_BACKEND_CPU)
  file(GLOB family_sources CONFIGURE_DEPENDS ops/*/cpu/*.cpp)
elseif(CK_BACKEND_CUDA)
  file(GLOB family_sources CONFIGURE_DEPENDS ops/*/gpu/*.cpp ops/*/hopper/*.cpp)
else()
  file(GLOB family_sources CONFIGURE_DEPENDS ops/*/gpu/*.cpp)
endif()
set_source_files_properties(${family_sources} PROPERTIES LANGUAGE ${CK_KERNEL_LANGUAGE})
add_library(ck_families OBJECT ${family_sources})
target_include_directories(ck_families PRIVATE .)
target_link_libraries(ck_families PRIVATE ck_headers ck_device_runtime)
if(CK_BACKEND_CPU)
  ck_join_sources(ck_families)
endif()

file(GLOB sources CONFIGURE_DEPENDS c_api/*.cpp core/*.cpp ops/*/*.cpp tuning/*.cpp typed/*.cpp)
add_library(ck_instances SHARED
  ${sources}
  runtime/describe_device_${CK_ACTIVE_BACKEND}.cpp
  runtime/device.cpp
  runtime/device_buffer.cpp
  runtime/launch_timer.cpp
  ${operator_list}
  ${visitor})
target_include_directories(ck_instances PRIVATE .)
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
foreach(target ck_families ck_instances)
  ck_set_architectures(${target} ${CK_TARGETS} ${CK_PTX_TARGET})
endforeach()
# So that they can be linted without the rest.
set_source_files_properties(runtime/describe_device_cuda.cpp runtime/describe_device_hip.cpp runtime/hip_on_cuda.cpp
                            runtime/separator.cpp runtime/workspace_pool_gpu.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

# For a program that compiles kernels of its own.
add_library(ck_kernels INTERFACE)
target_link_libraries(ck_kernels INTERFACE ck_instances ck_device_runtime)

list(TRANSFORM CK_BUILT_OPERATORS REPLACE "(.+)" "ck_\\1_instances" OUTPUT_VARIABLE operator_libraries)
target_link_libraries(ck_instances
  PUBLIC ck_headers PRIVATE $<BUILD_INTERFACE:ck_families> ${operator_libraries} ck_device_runtime nlohmann_json::nlohmann_json)

# All that has device code, for scripts/check-kernels.
add_custom_target(ck_all_kernels)
add_dependencies(ck_all_kernels ck_families ${operator_libraries})
