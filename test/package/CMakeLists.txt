# A client, set up as Composable Kernel's are. package_test.cmake builds it outside the checkout.
cmake_minimum_required(VERSION 3.15)
project(client LANGUAGES C CXX)
set(CMAKE_CXX_STANDARD 17)
add_compile_definitions(CK_ENABLE_FP16 CK_ENABLE_FP32 CK_USE_XDL)

if(LIBRARY_URL)
  include(FetchContent)
  FetchContent_Declare(composable_kernel GIT_REPOSITORY ${LIBRARY_URL} GIT_TAG main)
  FetchContent_MakeAvailable(composable_kernel)
else()
  find_package(composable_kernel QUIET COMPONENTS no_such_operations)
  if(composable_kernel_FOUND)
    message(FATAL_ERROR "An unknown component was found")
  endif()
  find_package(composable_kernel 1.1 REQUIRED COMPONENTS
    device_other_operations device_gemm_operations device_conv_operations device_reduction_operations)
endif()
find_package(hip REQUIRED PATHS /opt/rocm)
message(STATUS "Build with HIP ${hip_VERSION}")

add_executable(gemm_typed ../../examples/gemm_typed.cpp)
target_link_libraries(gemm_typed PRIVATE composable_kernel::device_gemm_operations utility)

add_executable(c_api ../../examples/c_api.c)
target_link_libraries(c_api PRIVATE composable_kernel::ck_instances)

if(LIBRARY_URL)
  return()
endif()

add_executable(signatures signatures.cpp)
target_link_libraries(signatures PRIVATE composable_kernel::device_conv_operations composable_kernel::device_other_operations)

# Each header of instances must suffice alone. The generated ones only include one of the others.
file(GLOB headers ${CMAKE_PREFIX_PATH}/include/ck/library/tensor_operation_instance/gpu/*.hpp)
foreach(header IN LISTS headers)
  file(STRINGS ${header} is_generated REGEX "^// Generated")
  if(is_generated)
    continue()
  endif()
  get_filename_component(name ${header} NAME_WE)
  file(WRITE ${PROJECT_BINARY_DIR}/${name}.cpp
    "#include \"ck/library/tensor_operation_instance/gpu/${name}.hpp\"\n"
    "using ck::tensor_operation::device::instance::DeviceOperationInstanceFactory;\n"
    "using Names = ck::Tuple<ck::half_t, ck::tensor_operation::element_wise::PassThrough, ck::tensor_layout::gemm::RowMajor>;\n")
  target_sources(signatures PRIVATE ${PROJECT_BINARY_DIR}/${name}.cpp)
endforeach()
