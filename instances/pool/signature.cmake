# What the types and operations of a pooling table mean.
set(form_keyword operations)

function(ck_pool_check_types word)
  ck_table_check_type(${word})
endfunction()

function(ck_pool_check_operations word)
  if(NOT word MATCHES "^((max|max_indices|avg)_fwd|(max|avg)_bwd|scatter)$")
    ck_table_error("unknown operation '${word}' (known: max_fwd max_indices_fwd avg_fwd max_bwd avg_bwd scatter)")
  endif()
endfunction()

function(ck_pool_check_epilogues word)
  ck_table_error("pooling has no epilogues")
endfunction()

# Sets signature_label (the start of an id), signature_base (a C++ type) and signature_types.
function(ck_pool_signature type operation epilogue)
  set(signature_label pool_${type}_${operation})
  set(signature_types ${type})
  set(signature_base "ScatterSpec<DataType::${type}>")
  if(operation MATCHES "^(.+)_(fwd|bwd)$")
    set(max max)
    set(max_indices max_with_indices)
    set(avg average)
    set(fwd forward)
    set(bwd backward)
    set(signature_base "PoolSpec<DataType::${type}, PoolMode::${${CMAKE_MATCH_1}}, Direction::${${CMAKE_MATCH_2}}>")
  endif()
  return(PROPAGATE signature_label signature_base signature_types)
endfunction()
