# These only compile, so they need no device.
function(ck_add_hot_loop_test gpu id)
  get_property(code GLOBAL PROPERTY ck.${id}.code)
  if(NOT code)
    message(FATAL_ERROR "The tables have no instance ${id}")
  endif()
  ck_write_shards(probe_${gpu} ${id} ${gpu})
  separate_arguments(flags UNIX_COMMAND "${CMAKE_HIP_FLAGS}")
  set(command ${CMAKE_HIP_COMPILER} ${flags} -x hip -std=c++20 -O3 --offload-arch=${gpu}
              -I${PROJECT_SOURCE_DIR}/include -I${PROJECT_BINARY_DIR}/include -DCK_PROBED_SOURCE="${sources}"
              -DCK_PROBED_ID=${id} ${CMAKE_CURRENT_SOURCE_DIR}/hot_loop_probe.cpp)
  add_test(NAME HotLoopCounts.${gpu}
           COMMAND ${CMAKE_COMMAND} "-DCOMMAND=${command}" -P ${CMAKE_CURRENT_SOURCE_DIR}/hot_loop_test.cmake)
endfunction()

set(probed_gfx90a mfma32_256x128x32_2x2)
set(probed_gfx942 mfma32_128x128x32_2x2)
set(probed_gfx1100 wmma11_128x128x32_2x4)
set(probed_gfx1201 wmma12_128x128x32_2x4)
foreach(gpu IN LISTS CK_TARGETS)
  if(DEFINED probed_${gpu})
    ck_add_hot_loop_test(${gpu} gemm_f16_rcr_tiled_${probed_${gpu}}_8x8x8_v2)
  endif()
endforeach()
