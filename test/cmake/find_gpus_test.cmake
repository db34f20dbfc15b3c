# What the build makes of a machine with a GPU that it has no kernels for.
cmake_minimum_required(VERSION 3.25)

set(finder ${CMAKE_CURRENT_LIST_DIR}/../../cmake/find_gpus.cmake)
set(work ${WORK}/find_gpus)
file(WRITE ${work}/targets.cmake "include(${finder})\nck_default_targets(hip gfx942 targets)\nmessage(\"targets: \${targets}\")\n")

# Runs a script, with no tool on the path, on a machine whose AMD nodes have these versions.
function(expect script versions wanted_status wanted_text)
  file(REMOVE_RECURSE ${work}/nodes)
  foreach(version IN LISTS versions)
    file(WRITE ${work}/nodes/${version}/properties "simd_count 4\ngfx_target_version ${version}\n")
  endforeach()
  execute_process(COMMAND ${CMAKE_COMMAND} -E env PATH= ${CMAKE_COMMAND} -DCK_AMD_TOPOLOGY=${work}/nodes -P ${script}
                  RESULT_VARIABLE status OUTPUT_VARIABLE text ERROR_VARIABLE text)
  string(REGEX REPLACE "[ \n]+" " " text "${text}")
  if(NOT status EQUAL wanted_status OR NOT text MATCHES "${wanted_text}")
    message(FATAL_ERROR "With ${versions}, wanted '${wanted_text}' but got status ${status} and: ${text}")
  endif()
endfunction()

expect(${finder} "0" 0 "^cpu $")
expect(${finder} "0;90006" 0 "This machine has gfx906, but .* Building for the CPU instead")
expect(${work}/targets.cmake "0;100300" 1 "This machine has gfx1030, but .* Nothing is built")
expect(${work}/targets.cmake "90010;100300" 0 "gfx1030.* Building only for gfx90a.*targets: gfx90a $")
expect(${work}/targets.cmake "0;90500" 0 "^targets: gfx950 $")
expect(${work}/targets.cmake "0" 0 "No GPU found.*targets: gfx942 $")
