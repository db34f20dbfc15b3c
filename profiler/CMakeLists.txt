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
file(GLOB device_sources CONFIGURE_DEPENDS core/device/*.cpp ops/*/*_reference.cpp peers/copy.cpp)
set_source_files_properties(${device_sources} PROPERTIES LANGUAGE ${CK_KERNEL_LANGUAGE})
add_library(ck_references OBJECT ${device_sources})
ck_set_architectures(ck_references ${CK_TARGETS} ${CK_PTX_TARGET})
target_include_directories(ck_references PRIVATE .)
target_link_libraries(ck_references PRIVATE ck_headers ck_device_runtime fmt::fmt-header-only)

# The rest only steers, and the optimiser would take most of its build time.
add_compile_options(-Og)
file(GLOB sources CONFIGURE_DEPENDS cli/*.cpp core/*.cpp ops/*/*.cpp replay/*.cpp report/*.cpp)
list(REMOVE_ITEM sources ${device_sources})
ck_write_folder_list(${CMAKE_CURRENT_SOURCE_DIR}/ops cli/commands.hpp ck::profiler ProfiledOperators list_profiled_operators operator_list)
add_library(ck_profiler STATIC $<TARGET_OBJECTS:ck_references> ${sources} peers/peers.cpp peers/plain_gemm.cpp ${operator_list})
ck_join_sources(ck_profiler)
target_include_directories(ck_profiler PUBLIC .)
target_include_directories(ck_profiler SYSTEM PRIVATE ${CK_RE2_INCLUDE_DIRS})
# Header-only fmt, so that the program runs on a machine with another version or none.
target_link_libraries(ck_profiler
  PUBLIC ck_instances fmt::fmt-header-only nlohmann_json::nlohmann_json
  PRIVATE ck_device_runtime CLI11::CLI11 ${CK_RE2_LIBRARY} ${CK_RE2_LINK_LIBRARIES} ${CMAKE_DL_LIBS})
list(JOIN CK_PEER_MODULES " " peer_names)
target_compile_definitions(ck_profiler PRIVATE "CK_PEER_MODULES=\"${peer_names}\"")

add_executable(tile_example_permute tile_example_permute.cpp)
target_link_libraries(tile_example_permute PRIVATE ck_profiler)

add_executable(ckProfiler main.cpp)
target_link_libraries(ckProfiler PRIVATE ck_profiler)
set_property(TARGET ckProfiler APPEND PROPERTY BUILD_RPATH ${CK_PEER_RUNTIME_PATH})
foreach(peer IN LISTS CK_PEER_MODULES)
  add_dependencies(ckProfiler ck_peer_${peer})
endforeach()
