# Builds a tile that the library lacks with scripts/try, and has ckProfiler verify it.
set(ENV{CK_BACKEND} ${BACKEND})
execute_process(COMMAND ${CMAKE_CURRENT_LIST_DIR}/../../scripts/try gemm/cpu "types f32" "layouts rcr"
                        "instance isa=portable tile=3x8x64"
                OUTPUT_VARIABLE module OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
execute_process(COMMAND ${PROFILER} gemm --dtype f32 --m 20 --n 30 --k 100 --epilogue bias+tanh --load ${module} --instance trial
                OUTPUT_VARIABLE printed COMMAND_ERROR_IS_FATAL ANY)
if(NOT printed MATCHES "gemm_f32_rcr_cpu_trial_portable_3x8x64")
  message(FATAL_ERROR "The new tile did not run: ${printed}")
endif()
