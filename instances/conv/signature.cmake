# What the types, directions and epilogues of a convolution table mean. Those of its matrix product decide most of it.
include(${CMAKE_CURRENT_LIST_DIR}/../gemm/signature.cmake)
set(form_keyword directions)

function(ck_conv_check_types word)
  ck_gemm_check_types(${word})
endfunction()

function(ck_conv_check_directions word)
  if(NOT word MATCHES "^(fwd|bwd_data|bwd_weight)$")
    ck_table_error("unknown direction '${word}' (known: fwd bwd_data bwd_weight)")
  endif()
endfunction()

function(ck_conv_check_epilogues word)
  ck_gemm_check_epilogues(${word})
  if(word MATCHES "col[,)]")
    ck_table_error("in '${word}', each D of a convolution must be 'row'")
  endif()
endfunction()

# Sets signature_label (the start of an id), signature_base (a C++ type) and signature_types.
function(ck_conv_signature type direction epilogue)
  set(fwd rcr)
  set(bwd_data rrr)
  set(bwd_weight crr)
  ck_gemm_signature(${type} ${${direction}} ${epilogue})
  if(NOT direction STREQUAL "fwd")
    string(REPLACE ", FusedSteps" "" signature_base "${signature_base}")
  endif()
  string(REGEX REPLACE "^gemm(.*)_${${direction}}" "conv\\1_${direction}" signature_label ${signature_label})
  set(signature_base "ConvSpec<Operator::conv_${direction}, ${signature_base}>")
  return(PROPAGATE signature_label signature_base signature_types)
endfunction()
