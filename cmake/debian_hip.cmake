# Compiles HIP with Debian 12's packages, which pair clang 19, or 22 for gfx950, with HIP 5.2. This is a build check: that
# runtime cannot run the result, so owners of AMD GPUs should install ROCm.

set(clang 19)
if("gfx950" IN_LIST CK_TARGETS)
  set(clang 22)
endif()
find_program(CMAKE_HIP_COMPILER clang++-${clang})
find_library(CK_HIP_RUNTIME amdhip64)
find_path(CK_AMD_BITCODE ockl.bc PATHS /usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}/amdgcn/bitcode)
if(NOT CMAKE_HIP_COMPILER OR NOT CK_HIP_RUNTIME OR NOT CK_AMD_BITCODE)
  message(FATAL_ERROR "A hip build needs ROCm 6 or 7; set ROCM_PATH if it is not in /opt/rocm. To compile without "
                      "running, Debian's clang-${clang} lld-${clang} llvm-${clang} clang-tools-${clang} "
                      "libamdhip64-dev rocm-device-libs will do.")
endif()
message(STATUS "No ROCm found: using Debian's packages, which compile the kernels but cannot run them")

set(shim ${PROJECT_BINARY_DIR}/rocm-shim)
file(COPY ${CK_AMD_BITCODE}/ DESTINATION ${shim}/bitcode)

set(flags "--rocm-path=/usr --rocm-device-lib-path=${shim}/bitcode")
if(CMAKE_HIP_COMPILER MATCHES "-22$")
  # It no longer links the small libraries of settings, so they are merged into the two that read them.
  function(ck_merge_bitcode library)
    # Only an override keeps the functions that nothing calls yet.
    list(TRANSFORM ARGV REPLACE "(.+)" "--override=${CK_AMD_BITCODE}/\\1.bc" OUTPUT_VARIABLE parts)
    execute_process(COMMAND llvm-link-22 --suppress-warnings ${CK_AMD_BITCODE}/${library}.bc ${parts}
                            -o ${shim}/bitcode/${library}.bc COMMAND_ERROR_IS_FATAL ANY)
  endfunction()
  ck_merge_bitcode(ockl hip oclc_daz_opt_off)
  ck_merge_bitcode(ocml oclc_daz_opt_off oclc_correctly_rounded_sqrt_on)
  # Only HIP's headers read the wave size.
  string(APPEND flags " -D__AMDGCN_WAVEFRONT_SIZE=64 -mcode-object-version=5")
endif()

# The device libraries lack the constant that names each newer architecture.
foreach(gpu IN LISTS CK_TARGETS)
  string(REGEX MATCH "^gfx(.+)(.)(.)$" unused ${gpu})
  set(library ${shim}/bitcode/oclc_isa_version_${CMAKE_MATCH_1}${CMAKE_MATCH_2}${CMAKE_MATCH_3}.bc)
  if(NOT EXISTS ${library})
    math(EXPR version "${CMAKE_MATCH_1} * 1000 + ${CMAKE_MATCH_2} * 100 + 0x${CMAKE_MATCH_3}")
    file(WRITE ${shim}/version.ll "@__oclc_ISA_version = linkonce_odr protected addrspace(4) constant i32 ${version}\n")
    execute_process(COMMAND ${CMAKE_HIP_COMPILER} -x ir ${shim}/version.ll -target amdgcn-amd-amdhsa -nogpulib -w -c
                            -emit-llvm -Xclang -disable-llvm-passes -o ${library} COMMAND_ERROR_IS_FATAL ANY)
  endif()
endforeach()

# CMake looks for this package, which HIP 5.2 installs elsewhere.
file(CONFIGURE OUTPUT ${shim}/lib/cmake/hip-lang/hip-lang-config.cmake CONTENT [[
if(NOT TARGET hip-lang::device)
  add_library(hip-lang::device INTERFACE IMPORTED)
  set_target_properties(hip-lang::device PROPERTIES INTERFACE_LINK_LIBRARIES amdhip64)
endif()
set(_CMAKE_HIP_DEVICE_RUNTIME_TARGET hip-lang::device)
]])

set(CMAKE_HIP_COMPILER_ROCM_ROOT ${shim})
set(CMAKE_HIP_FLAGS_INIT ${flags})
enable_language(HIP)

target_compile_definitions(ck_hip_api INTERFACE __HIP_PLATFORM_AMD__)
target_link_libraries(ck_hip_api INTERFACE ${CK_HIP_RUNTIME})
