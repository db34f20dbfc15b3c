# Answers find_package(hip) for the back ends without ROCm. The library itself holds their part of the HIP runtime API.
set(hip_VERSION 6.0.0)
if(NOT TARGET hip::host)
  add_library(hip::host INTERFACE IMPORTED)
  target_link_libraries(hip::host INTERFACE composable_kernel::ck_instances)
endif()
