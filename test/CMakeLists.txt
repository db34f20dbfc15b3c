find_package(GTest REQUIRED)
include(GoogleTest)

# Only a build that is not narrowed promises an instance for every problem. On the CPU the portable ones are enough.
set(complete 0)
if(CK_INSTANCE_SET STREQUAL "full" AND NOT CK_OPS AND NOT DTYPES AND CK_INSTANCE_FILTER MATCHES "^(_portable)?$")
  set(complete 1)
endif()

# Tests only steer, and the optimiser would take most of their build time.
add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-Og>)

# These run on whichever platform they are linked with.
file(GLOB sources CONFIGURE_DEPENDS ops/*.cpp ops/*/*.cpp)
add_library(ck_instance_tests OBJECT ${sources} support/gemm_case.cpp)
target_include_directories(ck_instance_tests PUBLIC .)
target_compile_definitions(ck_instance_tests PUBLIC CK_COMPLETE_BUILD=${complete})
target_link_libraries(ck_instance_tests PUBLIC ck_profiler GTest::gtest_main)

file(GLOB sources CONFIGURE_DEPENDS core/*.cpp profiler/*.cpp)
list(FILTER sources EXCLUDE REGEX /tuning_test)
add_executable(ck_tests ${sources} fuzz/readers.cpp fuzz/replay_test.cpp support/native_platform.cpp typed/pipeline_selector_test.cpp)
target_link_libraries(ck_tests PRIVATE ck_instance_tests)
target_include_directories(ck_tests PRIVATE ../library)
target_include_directories(ck_tests SYSTEM PRIVATE ${CK_RE2_INCLUDE_DIRS})
target_compile_definitions(ck_tests PRIVATE CK_SOURCE_FOLDER="${PROJECT_SOURCE_DIR}")
add_dependencies(ck_tests ckProfiler tile_example_permute ck_host_program ck_intruder)
gtest_discover_tests(ck_tests DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES)

find_package(OpenMP REQUIRED COMPONENTS CXX)
add_executable(ck_host_program host/host_program.cpp)
target_link_libraries(ck_host_program PRIVATE ck_instances OpenMP::OpenMP_CXX)
add_library(ck_intruder MODULE host/intruder.cpp)
set_target_properties(ck_intruder PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})

# Programs of their own, since they add to the registry.
add_executable(ck_tuning_tests core/tuning_test.cpp support/native_platform.cpp support/gemm_case.cpp)
target_include_directories(ck_tuning_tests PRIVATE .)
target_compile_definitions(ck_tuning_tests PRIVATE CK_COMPLETE_BUILD=${complete})
target_link_libraries(ck_tuning_tests PRIVATE ck_profiler GTest::gtest_main)
gtest_discover_tests(ck_tuning_tests DISCOVERY_MODE PRE_TEST)

add_executable(ck_builder_tests typed/conv_builder_test.cpp support/built_case.cpp)
set_source_files_properties(typed/conv_builder_test.cpp PROPERTIES LANGUAGE ${CK_KERNEL_LANGUAGE})
target_include_directories(ck_builder_tests PRIVATE .)
target_link_libraries(ck_builder_tests PRIVATE ck_kernels ck_profiler GTest::gtest_main)
gtest_discover_tests(ck_builder_tests DISCOVERY_MODE PRE_TEST)

# Clients of the typed interface build as C++17, with nothing but the library.
file(GLOB sources CONFIGURE_DEPENDS typed/typed_*.cpp)
add_executable(ck_typed_tests ${sources})
target_include_directories(ck_typed_tests PRIVATE .)
set_target_properties(ck_typed_tests PROPERTIES CXX_STANDARD 17)
target_compile_definitions(ck_typed_tests PRIVATE CK_COMPLETE_BUILD=${complete})
target_link_libraries(ck_typed_tests PRIVATE ck_instances GTest::gtest_main)
gtest_discover_tests(ck_typed_tests DISCOVERY_MODE PRE_TEST)

ck_join_sources(ck_instance_tests ck_tests ck_tuning_tests ck_typed_tests)

# It links only with clang: see scripts/check-host.
add_executable(ck_fuzzer EXCLUDE_FROM_ALL fuzz/fuzzer.cpp fuzz/readers.cpp)
target_include_directories(ck_fuzzer PRIVATE .)
target_link_libraries(ck_fuzzer PRIVATE ck_profiler)
target_link_options(ck_fuzzer PRIVATE -fsanitize=fuzzer)
ck_join_sources(ck_fuzzer)

add_executable(ck_host_benchmark host_benchmark.cpp)
set_source_files_properties(host_benchmark.cpp PROPERTIES LANGUAGE ${CK_KERNEL_LANGUAGE})
target_link_libraries(ck_host_benchmark PRIVATE ck_kernels)

add_executable(ck_fusion_benchmark fusion_benchmark.cpp)
target_link_libraries(ck_fusion_benchmark PRIVATE ck_profiler)

add_executable(ck_first_entry_benchmark first_entry_benchmark.cpp)
target_link_libraries(ck_first_entry_benchmark PRIVATE ck_profiler)

if(CK_BACKEND_CPU)
  add_subdirectory(emulator)
elseif(CK_BACKEND_HIP)
  add_subdirectory(amd)
endif()

add_test(NAME PipelineSelector.RejectsCombinationsThatDoNotExist
         COMMAND ${CMAKE_COMMAND} -DCOMPILER=${CMAKE_CXX_COMPILER} -DWORK=${CMAKE_CURRENT_BINARY_DIR}
                 "-DFLAGS=-I${PROJECT_SOURCE_DIR}/include;-I${PROJECT_BINARY_DIR}/include"
                 -P ${CMAKE_CURRENT_SOURCE_DIR}/cmake/pipeline_errors_test.cmake)

add_test(NAME ConvBuilder.NamesTheFieldThatIsWrong
         COMMAND ${CMAKE_COMMAND} -DCOMPILER=${CMAKE_CXX_COMPILER} -DWORK=${CMAKE_CURRENT_BINARY_DIR}
                 -DFLAGS=-I${PROJECT_SOURCE_DIR}/include -P ${CMAKE_CURRENT_SOURCE_DIR}/cmake/builder_errors_test.cmake)

add_test(NAME Generator.ReadsTablesAndNamesBadLines
         COMMAND ${CMAKE_COMMAND} -DWORK=${CMAKE_CURRENT_BINARY_DIR} -P ${CMAKE_CURRENT_SOURCE_DIR}/cmake/generator_test.cmake)

add_test(NAME Build.TriesATileWithoutTheLibrary
         COMMAND ${CMAKE_COMMAND} -DPROFILER=$<TARGET_FILE:ckProfiler> -DBACKEND=${CK_ACTIVE_BACKEND}
                 -P ${CMAKE_CURRENT_SOURCE_DIR}/cmake/trial_test.cmake)
add_test(NAME Survey.LeavesAReportAndATuningFile
         COMMAND ${CMAKE_COMMAND} -DPROFILER=$<TARGET_FILE:ckProfiler> -DWORK=${CMAKE_CURRENT_BINARY_DIR}
                 -P ${CMAKE_CURRENT_SOURCE_DIR}/cmake/survey_test.cmake)
if(NOT CK_BACKEND_CPU OR NOT complete)
  set_tests_properties(Build.TriesATileWithoutTheLibrary Survey.LeavesAReportAndATuningFile PROPERTIES DISABLED ON)
endif()

add_test(NAME Build.SaysWhatItDoesWithAnUnknownGpu
         COMMAND ${CMAKE_COMMAND} -DWORK=${CMAKE_CURRENT_BINARY_DIR} -P ${CMAKE_CURRENT_SOURCE_DIR}/cmake/find_gpus_test.cmake)

if(complete AND CK_BUILD_EXAMPLES)
  get_directory_property(examples DIRECTORY ../examples BUILDSYSTEM_TARGETS)
  foreach(example IN LISTS examples)
    add_test(NAME Examples.${example} COMMAND ${example})
  endforeach()
  if(NOT CK_BACKEND_HIP)
    set(includes -I${PROJECT_SOURCE_DIR}/include -I${PROJECT_BINARY_DIR}/include -I${PROJECT_SOURCE_DIR}/hip_shim)
    add_test(NAME Examples.plain_link
             COMMAND ${CMAKE_COMMAND} -DCOMPILER=${CMAKE_CXX_COMPILER} "-DFLAGS=${includes}"
                     -DSOURCE=${PROJECT_SOURCE_DIR}/examples/gemm.cpp -DLIBRARY_FOLDER=${CMAKE_LIBRARY_OUTPUT_DIRECTORY}
                     -DPROGRAM=${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/example_plain_link
                     -P ${CMAKE_CURRENT_SOURCE_DIR}/cmake/plain_link_test.cmake)
    list(APPEND examples plain_link)
  endif()
  list(TRANSFORM examples PREPEND Examples.)
  set_tests_properties(${examples} PROPERTIES SKIP_REGULAR_EXPRESSION "no usable GPU")
endif()

# The package test builds it against an installation. This is for editors and linters.
add_executable(ck_signatures EXCLUDE_FROM_ALL package/signatures.cpp)
target_link_libraries(ck_signatures PRIVATE ck_instances)

if(complete AND CK_BUILD_PROFILER)
  foreach(way install fetch)
    add_test(NAME Package.${way}
             COMMAND ${CMAKE_COMMAND} -DWAY=${way} -DSOURCE=${PROJECT_SOURCE_DIR} -DBUILD=${PROJECT_BINARY_DIR}
                     -DLIBRARY_FOLDER=${CMAKE_INSTALL_LIBDIR} -P ${CMAKE_CURRENT_SOURCE_DIR}/cmake/package_test.cmake)
    set_tests_properties(Package.${way} PROPERTIES SKIP_REGULAR_EXPRESSION "no usable GPU" PROCESSORS 2)
  endforeach()
endif()

# Valgrind's processor has no AVX-512, so an instruction that leaked into shared code would end the program.
find_program(CK_VALGRIND valgrind)
if(CK_BACKEND_CPU AND CK_VALGRIND AND complete)
  add_test(NAME Portability.RunsWithoutAvx512
           COMMAND ${CK_VALGRIND} --quiet --error-exitcode=2 $<TARGET_FILE:ckProfiler>
                   gemm --dtype bf16 --m 45 --n 70 --k 33 --epilogue bias --no-time --explain)
endif()
