# Each operator has a folder of tables.
set(operators gemm conv pool permute)

string(TOLOWER "${CK_OPS}" wanted)
string(REGEX REPLACE "[, ]+" ";" wanted "${wanted}")
if(NOT wanted)
  set(wanted ${operators})
endif()
list(REMOVE_DUPLICATES wanted)
foreach(operator IN LISTS wanted)
  if(NOT operator IN_LIST operators)
    message(FATAL_ERROR "CK_OPS has '${operator}', but the operators are: ${operators}")
  endif()
  ck_add_operator_library(${operator})
endforeach()
set(CK_BUILT_OPERATORS ${wanted} PARENT_SCOPE)

include(${PROJECT_SOURCE_DIR}/cmake/generator/builder_batches.cmake)
ck_write_builder_batches(${CMAKE_CURRENT_SOURCE_DIR}/builder.table)
