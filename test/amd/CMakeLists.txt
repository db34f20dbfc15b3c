# These only compile, so they need no device.
# The instance's steady loop may have at most `percent` other instructions for a hundred matrix instructions.
function(ck_add_hot_loop_test gpu id percent)
  if(NOT gpu IN_LIST CK_TARGETS OR NOT id MATCHES "^(${probed_operators})_")
    return()
  endif()
  set(probe ck_probe_${gpu}_${id})
  ck_write_shards(${probe} ${id} ${gpu})
  # Its "object" is the device's assembly.
  add_library(${probe} OBJECT hot_loop_probe.cpp)
  ck_set_architectures(${probe} ${gpu})
  target_compile_options(${probe} PRIVATE --cuda-device-only -S -Wno-unused-command-line-argument)
  target_compile_definitions(${probe} PRIVATE CK_PROBED_SOURCE="${sources}" CK_PROBED_ID=${id})
  target_link_libraries(${probe} PRIVATE ck_headers ck_device_runtime)
  add_test(NAME HotLoopCounts.${gpu}.${id} COMMAND ${CMAKE_COMMAND} -DASSEMBLY=$<TARGET_OBJECTS:${probe}> -DPERCENT=${percent}
                                                   -P ${CMAKE_CURRENT_SOURCE_DIR}/hot_loop_test.cmake)
endfunction()

list(JOIN CK_BUILT_OPERATORS "|" probed_operators)
set_source_files_properties(hot_loop_probe.cpp PROPERTIES LANGUAGE HIP)
ck_add_hot_loop_test(gfx90a gemm_f16_rcr_tiled_mfma32_256x256x32_2x4_8x8x8_v2 130)
ck_add_hot_loop_test(gfx942 gemm_f16_rcr_tiled_mfma32_256x256x32_2x4_8x8x8_v2 130)
ck_add_hot_loop_test(gfx942 gemm_f16_rcr_tiled_mfma16_64x64x64_2x2_8x8x8_v1_prefetch2 300)
ck_add_hot_loop_test(gfx942 conv_f16_fwd_tiled_mfma32_256x256x32_2x4_8x8x8_v2 300)
ck_add_hot_loop_test(gfx942 conv_f16_fwd_tiled_mfma32_256x128x32_2x2_8x8x8_v2 300)
ck_add_hot_loop_test(gfx950 gemm_f16_rcr_tiled_mfma32wide_256x256x32_2x4_8x8x8_v2 260)
ck_add_hot_loop_test(gfx1100 gemm_f16_rcr_tiled_wmma11_128x128x32_2x4_8x8x8_v2 380)
ck_add_hot_loop_test(gfx1201 gemm_f16_rcr_tiled_wmma12_128x128x32_2x4_8x8x8_v2 290)

add_library(ck_host_header_probe OBJECT host_header_probe.cpp)
target_link_libraries(ck_host_header_probe PRIVATE ck_headers ck_hip_api)
