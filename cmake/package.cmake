# The names that clients link to, and their installation. Every installed path is relative, so the package can be moved.

include(CMakePackageConfigHelpers)

# Composable Kernel's components. Here they are all the one library.
set(CK_COMPONENTS
  device_gemm_operations device_conv_operations device_other_operations device_reduction_operations
  device_contraction_operations device_mha_operations utility)
foreach(component IN LISTS CK_COMPONENTS)
  add_library(ck_${component} INTERFACE)
  target_link_libraries(ck_${component} INTERFACE ck_instances)
  set_target_properties(ck_${component} PROPERTIES EXPORT_NAME ${component})
  add_library(composable_kernel::${component} ALIAS ck_${component})
endforeach()
add_library(composable_kernel::ck_instances ALIAS ck_instances)
add_library(composable_kernel::ck_kernels ALIAS ck_kernels)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/composable_kernel)
set(templates ${CMAKE_CURRENT_LIST_DIR}/package)
set(staged ${PROJECT_BINARY_DIR}/package)

install(FILES ${templates}/bare_utility.cmake DESTINATION ${package_folder})
if(NOT PROJECT_IS_TOP_LEVEL)
  include(${templates}/bare_utility.cmake)
endif()

if(NOT CK_BACKEND_HIP)
  # Private folders, so that they cannot hide a real ROCm from other programs.
  set(shim_folder ${CMAKE_INSTALL_INCLUDEDIR}/ck/hip_shim)
  target_include_directories(ck_hip_api INTERFACE $<INSTALL_INTERFACE:${shim_folder}>)
  install(DIRECTORY hip_shim/ DESTINATION ${shim_folder})
  install(FILES ${templates}/hip-config.cmake DESTINATION ${package_folder}/hip)
  # For a client that has this project as a subdirectory.
  file(COPY ${templates}/hip-config.cmake DESTINATION ${CMAKE_FIND_PACKAGE_REDIRECTS_DIR})
  set(CK_PKG_CONFIG_FLAGS "-I\${prefix}/${shim_folder}")
else()
  set(CK_PKG_CONFIG_FLAGS -D__HIP_PLATFORM_AMD__)
  set(CK_PKG_CONFIG_LIBRARIES -lamdhip64)
  if(CK_ROCM_ROOT)
    string(APPEND CK_PKG_CONFIG_FLAGS " -I${CK_ROCM_ROOT}/include")
    string(PREPEND CK_PKG_CONFIG_LIBRARIES "-L${CK_ROCM_ROOT}/lib ")
  endif()
endif()

list(TRANSFORM CK_COMPONENTS PREPEND ck_ OUTPUT_VARIABLE component_targets)
list(TRANSFORM CK_BUILT_OPERATORS REPLACE "(.+)" "ck_\\1_instances" OUTPUT_VARIABLE operator_libraries)
target_include_directories(ck_headers INTERFACE $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
install(TARGETS ck_instances ck_headers ck_hip_api ${component_targets} ${operator_libraries} EXPORT targets)
install(TARGETS ck_kernels ck_device_runtime EXPORT kernel_targets)
install(EXPORT targets NAMESPACE composable_kernel:: DESTINATION ${package_folder})
install(EXPORT kernel_targets NAMESPACE composable_kernel:: DESTINATION ${package_folder})
install(DIRECTORY include/ ${PROJECT_BINARY_DIR}/include/ TYPE INCLUDE)
install(DIRECTORY docs TYPE DOC)
install(FILES README.md CHANGELOG.md LICENSE TYPE DOC)

if(CK_BUILD_PROFILER)
  list(TRANSFORM CK_PEER_MODULES PREPEND ck_peer_ OUTPUT_VARIABLE peers)
  set(programs ckProfiler tile_example_permute ${peers})
  install(TARGETS ${programs} LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})
  # All that an installation needs, without tests and examples.
  add_custom_target(ck_installed DEPENDS ${programs})
  install(DIRECTORY profiler/workloads DESTINATION ${CMAKE_INSTALL_DATADIR}/composable_kernel)
endif()

configure_file(${templates}/config.cmake.in ${staged}/composable_kernel-config.cmake @ONLY)
write_basic_package_version_file(${staged}/composable_kernel-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${staged}/composable_kernel-config.cmake ${staged}/composable_kernel-config-version.cmake
        DESTINATION ${package_folder})

file(RELATIVE_PATH CK_PKG_CONFIG_TO_PREFIX ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_PREFIX})
configure_file(${templates}/composable_kernel.pc.in ${staged}/composable_kernel.pc @ONLY)
install(FILES ${staged}/composable_kernel.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_PACKAGE_NAME ck-instances-${CK_ACTIVE_BACKEND})
  set(CPACK_PACKAGE_CONTACT "The CK Instances project")
  set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "${PROJECT_DESCRIPTION}")
  set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)
  set(CPACK_STRIP_FILES ON)
  include(CPack)
endif()
