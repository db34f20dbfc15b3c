# Language standard, output folders, warnings and ccache, for every target of the project.

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_HIP_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
# A new kernel or cost model links no program again.
set(CMAKE_LINK_DEPENDS_NO_SHARED ON)

# bin/ and lib/ find each other by relative paths, so they work wherever they are copied.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)
include(GNUInstallDirs)
file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set(CMAKE_INSTALL_RPATH $ORIGIN $ORIGIN/${bin_to_lib})
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)

find_program(CK_CCACHE ccache)
foreach(language CXX CUDA HIP)
  set(CMAKE_${language}_VISIBILITY_PRESET hidden)
  if(CK_CCACHE AND NOT DEFINED CMAKE_${language}_COMPILER_LAUNCHER)
    set(CMAKE_${language}_COMPILER_LAUNCHER ${CK_CCACHE})
    # For several targets, clang compresses even its preprocessed text. ccache would find no headers in that, and go on
    # returning an object after they have changed.
    if(language STREQUAL "HIP")
      list(PREPEND CMAKE_HIP_COMPILER_LAUNCHER env CCACHE_DEPEND=1)
    endif()
  endif()
endforeach()

add_compile_options(
  "$<$<COMPILE_LANGUAGE:C,CXX,HIP>:-Wall;-Wextra;-Wshadow>"
  # CMake 3.25 does not know C++20 for CUDA.
  "$<$<COMPILE_LANGUAGE:CUDA>:-std=c++20;-Xcompiler=-Wall,-Wextra;--compress-mode=size>")
if(CK_WERROR)
  add_compile_options(
    "$<$<COMPILE_LANGUAGE:C,CXX,HIP>:-Werror>"
    "$<$<COMPILE_LANGUAGE:CUDA>:--Werror=all-warnings;-Xcompiler=-Werror>")
endif()

# Host code spends most of its compile time in the same few headers, so its sources are compiled several at a time.
set(CK_SOURCES_AT_A_TIME 20 CACHE STRING "Host sources in one compilation. 0: all those of a target")
function(ck_join_sources)
  set_target_properties(${ARGN} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE ${CK_SOURCES_AT_A_TIME})
endfunction()

# It rises when old binaries would misbehave. The package's version stays 1.x, which Composable Kernel's clients ask for.
set(CK_SONAME_VERSION 2)

function(ck_make_public_library target)
  set(exports ${PROJECT_SOURCE_DIR}/library/exports.map)
  set_target_properties(${target} PROPERTIES SOVERSION ${CK_SONAME_VERSION} LINK_DEPENDS ${exports})
  # Its own calls stay within it, whatever else in the process defines hipMalloc.
  target_link_options(${target} PRIVATE LINKER:--version-script=${exports} LINKER:-Bsymbolic-functions)
endfunction()

# An instance source takes up to 1 GB to compile, so a machine with many cores could run out of memory.
cmake_host_system_information(RESULT megabytes QUERY TOTAL_PHYSICAL_MEMORY)
cmake_host_system_information(RESULT cores QUERY NUMBER_OF_LOGICAL_CORES)
math(EXPR jobs "${megabytes} / 1280 + 1")
if(jobs GREATER cores)
  set(jobs ${cores})
endif()
set_property(GLOBAL APPEND PROPERTY JOB_POOLS ck_instances=${jobs})
