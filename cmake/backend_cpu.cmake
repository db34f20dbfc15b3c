set(CK_KERNEL_LANGUAGE CXX)
set(CK_TARGETS portable)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  list(APPEND CK_TARGETS avx2 avx512 avx512bf16 avx512vnni)
endif()

find_package(OpenMP REQUIRED COMPONENTS CXX)
target_include_directories(ck_hip_api INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/hip_shim>)
target_link_libraries(ck_device_runtime INTERFACE OpenMP::OpenMP_CXX)

# Kernels choose their instruction set in the source, so there is nothing to set.
function(ck_set_architectures target)
endfunction()
