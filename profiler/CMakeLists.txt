find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(CLI11 REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(CK_RE2 REQUIRED re2)
# RE2's soname changes often, so it is linked statically where it can be.
find_library(CK_RE2_LIBRARY NAMES libre2.a re2 HINTS ${CK_RE2_LIBRARY_DIRS} REQUIRED)
list(FILTER CK_RE2_LINK_LIBRARIES EXCLUDE REGEX "/libre2\\.")

add_subdirectory(peers)
set(CK_PEER_MODULES ${CK_PEER_MODULES} PARENT_SCOPE)

# Everything but main, so that the tests check instances with the same reference.
set(device_sources conv/conv_reference.cpp device/tensor_kernels.cpp gemm/gemm_reference.cpp peers/copy.cpp
  window/window_reference.cpp)
set_source_files_properties(${device_sources} PROPERTIES LANGUAGE ${CK_KERNEL_LANGUAGE})
add_library(ck_references OBJECT ${device_sources})
target_include_directories(ck_references PRIVATE .)
target_link_libraries(ck_references PRIVATE ck_headers ck_device_runtime fmt::fmt-header-only)

# The rest only steers, and the optimiser would take most of its build time.
add_compile_options(-Og)
add_library(ck_profiler STATIC
  $<TARGET_OBJECTS:ck_references>
  batch.cpp
  bench.cpp
  epilogue.cpp
  profile.cpp
  race.cpp
  selection.cpp
  stop_signals.cpp
  tensor.cpp
  cli/command_line.cpp
  cli/commands.cpp
  cli/miopen.cpp
  cli/workload.cpp
  conv/conv_flags.cpp
  conv/conv_positional.cpp
  conv/conv_task.cpp
  gemm/gemm_flags.cpp
  gemm/gemm_positional.cpp
  gemm/gemm_task.cpp
  gemm/grouped_gemm_task.cpp
  peers/peers.cpp
  permute/permute_commands.cpp
  permute/permute_task.cpp
  report/charts.cpp
  report/compare.cpp
  report/csv.cpp
  report/html.cpp
  report/json.cpp
  report/output_file.cpp
  report/results_files.cpp
  report/saved_run.cpp
  report/table.cpp
  report/tensor_files.cpp
  report/upstream.cpp
  selftest/random_conv.cpp
  selftest/random_gemm.cpp
  selftest/random_permute.cpp
  selftest/random_window.cpp
  selftest/selftest.cpp
  window/window_flags.cpp
  window/window_positional.cpp
  window/window_tasks.cpp)
ck_join_sources(ck_profiler)
target_include_directories(ck_profiler PUBLIC .)
target_include_directories(ck_profiler SYSTEM PRIVATE ${CK_RE2_INCLUDE_DIRS})
# Header-only fmt, so that the program runs on a machine with another version or none.
target_link_libraries(ck_profiler
  PUBLIC ck_instances fmt::fmt-header-only nlohmann_json::nlohmann_json
  PRIVATE ck_device_runtime CLI11::CLI11 ${CK_RE2_LIBRARY} ${CK_RE2_LINK_LIBRARIES} ${CMAKE_DL_LIBS})
list(JOIN CK_PEER_MODULES " " peer_names)
target_compile_definitions(ck_profiler PRIVATE "CK_PEER_MODULES=\"${peer_names}\"")

add_executable(tile_example_permute permute/tile_example_permute.cpp)
target_link_libraries(tile_example_permute PRIVATE ck_profiler)

add_executable(ckProfiler main.cpp)
target_link_libraries(ckProfiler PRIVATE ck_profiler)
set_property(TARGET ckProfiler APPEND PROPERTY BUILD_RPATH ${CK_PEER_RUNTIME_PATH})
foreach(peer IN LISTS CK_PEER_MODULES)
  add_dependencies(ckProfiler ck_peer_${peer})
endforeach()
