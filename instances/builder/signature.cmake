# What the types and layouts of ConvBuilder's table mean.
set(form_keyword layouts)

function(ck_builder_check_types word)
  if(NOT word MATCHES "^(f32|f16|bf16|i8)$")
    ck_table_error("unknown type '${word}' (known: f32 f16 bf16 i8)")
  endif()
endfunction()

function(ck_builder_check_layouts word)
  if(NOT word MATCHES "^(gn(w|hw|dhw)c|n(w|hw|dhw)gc)$")
    ck_table_error("unknown layout '${word}' (known: gnwc gnhwc gndhwc nwgc nhwgc ndhwgc)")
  endif()
endfunction()

function(ck_builder_check_epilogues word)
  if(NOT word MATCHES "^(none|bias|bias_clamp|bilinear|clamp|scale)$")
    ck_table_error("unknown epilogue '${word}' (known: none bias bias_clamp bilinear clamp scale)")
  endif()
endfunction()

# Sets signature_label (the start of an id), signature_base (a C++ type) and signature_types.
function(ck_builder_signature type layout epilogue)
  set(signature_label builder_${type}_${layout}_${epilogue})
  set(signature_types ${type})
  string(LENGTH ${layout} letters)
  math(EXPR rank "${letters} - 3")
  math(EXPR unused_axes "3 - ${rank}")
  string(SUBSTRING ZYX ${unused_axes} -1 taps)
  string(REPLACE c k output ${layout})
  string(REGEX REPLACE "^f" fp type ${type})
  string(REPLACE none pass_through epilogue ${epilogue})
  foreach(variable layout output type epilogue)
    string(TOUPPER ${${variable}} ${variable})
  endforeach()
  string(CONCAT signature_base "TabledSignature<test::ConvSignature{${rank}, ConvDirection::FORWARD, "
    "{._${rank}d = GroupConvLayout${rank}D::${layout}_GK${taps}C_${output}}, DataType::${type}, "
    "ElementwiseOperation::${epilogue}}>")
  return(PROPAGATE signature_label signature_base signature_types)
endfunction()
