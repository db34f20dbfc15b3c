# What the types of a table of attention mean.
set(form_keyword operations)

function(ck_attention_check_types word)
  ck_table_check_type(${word})
endfunction()

function(ck_attention_check_operations word)
  if(NOT word STREQUAL "attention")
    ck_table_error("unknown operation '${word}' (known: attention)")
  endif()
endfunction()

function(ck_attention_check_epilogues word)
  ck_table_error("attention has no epilogues")
endfunction()

# Sets signature_label (the start of an id), signature_base (a C++ type) and signature_types.
function(ck_attention_signature type operation epilogue)
  set(signature_label attention_${type})
  set(signature_base "attention::AttentionSpec<DataType::${type}>")
  set(signature_types ${type})
  return(PROPAGATE signature_label signature_base signature_types)
endfunction()
