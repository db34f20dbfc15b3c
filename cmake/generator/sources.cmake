# Chooses the instances of a build and writes them out as C++.

include(${CMAKE_CURRENT_LIST_DIR}/table.cmake)

# A source costs about 2 s before its first instance, and a large one would need too much memory. CPU instances are
# small, and share most of their code within a source.
set(CK_INSTANCES_PER_SOURCE 32)
if(CK_BACKEND_CPU)
  set(CK_INSTANCES_PER_SOURCE 100)
endif()

# Leaves a file alone if it would not change, so that nothing is rebuilt.
function(ck_write_if_changed path content)
  set(old "")
  if(EXISTS ${path})
    file(READ ${path} old)
  endif()
  if(NOT old STREQUAL content)
    file(WRITE ${path} "${content}")
  endif()
endfunction()

# Those of the available targets that can run the instance.
function(ck_instance_targets id available result)
  get_property(patterns GLOBAL PROPERTY ck.${id}.targets)
  list(JOIN patterns "|" pattern)
  string(REPLACE "*" ".*" pattern "${pattern}")
  list(FILTER available INCLUDE REGEX "^(${pattern})$")
  set(${result} "${available}" PARENT_SCOPE)
endfunction()

# DTYPES in the spelling of tables. fp8 and bf8 stand for both of their encodings.
function(ck_wanted_types result)
  string(TOLOWER "${DTYPES}" types)
  string(REGEX REPLACE "[, ]+" ";" types "${types}")
  list(TRANSFORM types REPLACE "^fp" "f")
  list(TRANSFORM types REPLACE "^int" "i")
  list(TRANSFORM types REPLACE "^(b?f8)$" "\\1_ocp;\\1_fnuz")
  set(types ${types})
  set(where DTYPES)
  foreach(type IN LISTS types)
    ck_table_check_type(${type})
  endforeach()
  set(${result} "${types}" PARENT_SCOPE)
endfunction()

# Applies DTYPES, CK_INSTANCE_FILTER and CK_INSTANCE_SET to a list of ids.
function(ck_narrow ids_variable)
  if(NOT CK_INSTANCE_SET MATCHES "^(full|sample)$")
    message(FATAL_ERROR "CK_INSTANCE_SET is '${CK_INSTANCE_SET}' but must be full or sample")
  endif()
  ck_wanted_types(wanted_types)
  set(kept "")
  foreach(id IN LISTS ${ids_variable})
    get_property(is_sample GLOBAL PROPERTY ck.${id}.sample)
    get_property(unwanted_types GLOBAL PROPERTY ck.${id}.types)
    list(REMOVE_ITEM unwanted_types "" ${wanted_types})
    if((is_sample OR CK_INSTANCE_SET STREQUAL "full") AND NOT (wanted_types AND unwanted_types)
       AND id MATCHES "${CK_INSTANCE_FILTER}")
      list(APPEND kept ${id})
    endif()
  endforeach()
  set(${ids_variable} "${kept}" PARENT_SCOPE)
endfunction()

# Writes the instances into files named <stem>_<number>.cpp, each defining a function of that name which passes its
# records to a sink. Sets `sources` and `functions`.
function(ck_write_shards stem ids targets)
  list(JOIN targets " " TARGETS)
  list(LENGTH ids count)
  math(EXPR shard_count "(${count} + ${CK_INSTANCES_PER_SOURCE} - 1) / ${CK_INSTANCES_PER_SOURCE}")
  math(EXPR shard_size "(${count} + ${shard_count} - 1) / ${shard_count}")
  math(EXPR last "${count} - 1")
  set(sources "")
  set(functions "")
  foreach(first RANGE 0 ${last} ${shard_size})
    list(LENGTH functions number)
    set(function ${stem}_${number})
    list(SUBLIST ids ${first} ${shard_size} shard)
    set(specs "")
    set(records "")
    foreach(id IN LISTS shard)
      foreach(field code template header)
        get_property(${field} GLOBAL PROPERTY ck.${id}.${field})
      endforeach()
      string(CONFIGURE "${code}" code @ONLY)
      # On the table's line too, so that a failed static_assert points there.
      string(REGEX MATCH "^[^\n]*" line_marker "${code}")
      string(APPEND specs "${code}\n")
      string(APPEND records "${line_marker}\n        ${template}<${id}>::record,\n")
    endforeach()
    string(CONCAT content "// Generated from a table in instances/. Do not edit.\n#include \"${header}\"\n\n"
      "namespace ck::detail::generated {\n${specs}\n"
      "void ${function}(RecordSink sink, void* context) {\n"
      "    static constexpr InstanceRecord records[] = {\n${records}    };\n"
      "    sink(context, records, std::size(records));\n}\n}\n")
    ck_write_if_changed(${CMAKE_CURRENT_BINARY_DIR}/generated/${function}.cpp "${content}")
    list(APPEND sources ${CMAKE_CURRENT_BINARY_DIR}/generated/${function}.cpp)
    list(APPEND functions ${function})
  endforeach()
  return(PROPAGATE sources functions)
endfunction()

# Writes a source that defines `ck::detail::generated::<name>` to call each of `functions` in turn.
function(ck_write_visitor name functions result)
  set(declarations "")
  set(calls "")
  foreach(function IN LISTS functions)
    string(APPEND declarations "void ${function}(RecordSink, void*);\n")
    string(APPEND calls "    ${function}(sink, context);\n")
  endforeach()
  string(CONCAT content "// Generated. Do not edit.\n#include \"ck/instances/detail/instance_record.hpp\"\n\n"
    "namespace ck::detail::generated {\n${declarations}\n"
    "CK_API void ${name}([[maybe_unused]] RecordSink sink, [[maybe_unused]] void* context) {\n${calls}}\n}\n")
  set(${result} ${CMAKE_CURRENT_BINARY_DIR}/generated/${name}.cpp)
  ck_write_if_changed(${${result}} "${content}")
  return(PROPAGATE ${result})
endfunction()
