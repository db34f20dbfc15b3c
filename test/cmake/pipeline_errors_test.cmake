# Each of these template arguments of the selector must fail to compile, with its message.
function(expect_error arguments words)
  file(WRITE ${WORK}/selector.cpp "#include \"ck/tensor_operation/gpu/grid/gridwise_gemm_pipeline_selector.hpp\"\n"
             "using namespace ck;\nauto pipeline = GridwiseGemmPipeline_Selector<${arguments}>();\n")
  execute_process(COMMAND ${COMPILER} -std=c++17 -fsyntax-only ${FLAGS} ${WORK}/selector.cpp ERROR_VARIABLE printed)
  if(NOT printed MATCHES "${words}")
    message(SEND_ERROR "<${arguments}> should say '${words}' but gave: ${printed}")
  endif()
endfunction()

expect_error("PipelineVersion::v2, 1, LoopScheduler::Interwave" "exists only for v1")
expect_error("PipelineVersion::v4, 1, LoopScheduler::Default, false" "can bypass LDS")
expect_error("PipelineVersion::v1, 0" "must be from 1 to 4")
expect_error("PipelineVersion{9}" "no such PipelineVersion")
