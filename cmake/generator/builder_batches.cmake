# Stamps batches of ready ConvBuilder instances. They are type aliases, so a program compiles only those that it uses.

include(${CMAKE_CURRENT_LIST_DIR}/sources.cmake)

function(ck_write_builder_batches table)
  set(batch_size 8)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${table})
  ck_read_table(${table} builder ids)
  list(LENGTH ids count)
  math(EXPR last "${count} - 1")
  foreach(first RANGE 0 ${last} ${batch_size})
    math(EXPR batch "${first} / ${batch_size}")
    list(SUBLIST ids ${first} ${batch_size} members)
    set(lines "")
    foreach(id IN LISTS members)
      foreach(field code template header)
        get_property(${field} GLOBAL PROPERTY ck.${id}.${field})
      endforeach()
      string(CONFIGURE "${code}" code @ONLY)
      list(FIND members ${id} number)
      string(APPEND lines "${code}\nusing Instance_${number} = ${template}<${id}>;\n")
    endforeach()
    string(REGEX REPLACE "^.$" "0\\0" two_digits ${batch})
    string(CONCAT content "// Generated from a table in instances/. Do not edit.\n#include \"${header}\"\n\n"
      "namespace ck_tile::builder::generated::batch_${batch} {\nusing namespace detail;\n${lines}}\n")
    ck_write_if_changed(${PROJECT_BINARY_DIR}/include/experimental/builder/generated/conv_instances_batch_${two_digits}.cpp
                        "${content}")
  endforeach()
endfunction()
