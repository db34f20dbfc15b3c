# Clients of the host API may be C++17.
foreach(name conv decoder_layer gemm gemm_typed)
  add_executable(example_${name} ${name}.cpp)
  set_target_properties(example_${name} PROPERTIES CXX_STANDARD 17)
  target_link_libraries(example_${name} PRIVATE composable_kernel::ck_instances)
endforeach()

# These compile kernels of their own.
foreach(name conv_builder_usage custom_epilogue pool_instance)
  add_executable(example_${name} ${name}.cpp)
  set_source_files_properties(${name}.cpp PROPERTIES LANGUAGE ${CK_KERNEL_LANGUAGE})
  target_link_libraries(example_${name} PRIVATE composable_kernel::ck_kernels)
endforeach()

add_executable(example_c_api c_api.c)
target_link_libraries(example_c_api PRIVATE composable_kernel::ck_instances)

# Each code block of the page becomes a scope, on the same lines, and its prose a comment.
set(page ${PROJECT_SOURCE_DIR}/docs/worked-examples.md)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${page})
file(READ ${page} blocks)
string(REPLACE "```cpp" "*/ {" blocks "${blocks}")
string(REPLACE "```" "} /*" blocks "${blocks}")
file(CONFIGURE OUTPUT worked_blocks.inl CONTENT "/* @blocks@ */\n" @ONLY)
add_executable(example_worked worked.cpp)
target_include_directories(example_worked PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(example_worked PRIVATE composable_kernel::ck_instances)
