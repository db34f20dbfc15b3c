# These only compile, so they need no device.
function(ck_add_hot_loop_test gpu id)
  ck_write_shards(probe_${gpu} ${id} ${gpu})
  # Its "object" is the device's assembly.
  add_library(ck_probe_${gpu} OBJECT hot_loop_probe.cpp)
  ck_set_architectures(ck_probe_${gpu} ${gpu})
  target_compile_options(ck_probe_${gpu} PRIVATE --cuda-device-only -S -Wno-unused-command-line-argument)
  target_compile_definitions(ck_probe_${gpu} PRIVATE CK_PROBED_SOURCE="${sources}" CK_PROBED_ID=${id})
  target_link_libraries(ck_probe_${gpu} PRIVATE ck_headers)
  add_test(NAME HotLoopCounts.${gpu} COMMAND ${CMAKE_COMMAND} -DASSEMBLY=$<TARGET_OBJECTS:ck_probe_${gpu}>
                                             -P ${CMAKE_CURRENT_SOURCE_DIR}/hot_loop_test.cmake)
endfunction()

set_source_files_properties(hot_loop_probe.cpp PROPERTIES LANGUAGE HIP)
set(probed_gfx90a mfma32_256x128x32_2x2)
set(probed_gfx942 mfma32_128x128x32_2x2)
set(probed_gfx1100 wmma11_128x128x32_2x4)
set(probed_gfx1201 wmma12_128x128x32_2x4)
foreach(gpu IN LISTS CK_TARGETS)
  if(DEFINED probed_${gpu})
    ck_add_hot_loop_test(${gpu} gemm_f16_rcr_tiled_${probed_${gpu}}_8x8x8_v2)
  endif()
endforeach()

add_library(ck_host_header_probe OBJECT host_header_probe.cpp)
target_link_libraries(ck_host_header_probe PRIVATE ck_headers ck_hip_api)
