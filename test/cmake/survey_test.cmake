# scripts/survey, on one instance and a workload with a line that it cannot run.
set(work "${WORK}/survey of <one>")
file(REMOVE_RECURSE ${work})
set(ENV{CK_PROFILER} ${PROFILER})
set(ENV{CK_SURVEY_ONLY} "^gemm_f32_rcr_cpu_portable")

function(expect lines wanted_status wanted_count)
  file(WRITE ${work}/lines.txt "${lines}")
  execute_process(COMMAND ${CMAKE_CURRENT_LIST_DIR}/../../scripts/survey ${work} ${work}/lines.txt RESULT_VARIABLE status)
  file(READ ${work}/report.html page)
  file(READ ${work}/tuned.jsonl winners)
  if(NOT status EQUAL wanted_status OR NOT page MATCHES "${wanted_count} problems ran.*Self-test: .* 0 instances failed"
     OR NOT winners MATCHES "gemm_f32_rcr_cpu_portable")
    message(FATAL_ERROR "Status ${status}, with the page ${page} and the winners ${winners}")
  endif()
endfunction()

set(good "gemm --dtype f32 --m 20 --n 30 --k 40\n")
expect("${good}" 0 "1 of 1")
expect("${good}gemm --dtype f16 --m 20 --n 30 --k 40\n" 1 "1 of 2")
