# Chooses the instances of a build and writes them out as C++.

include(${CMAKE_CURRENT_LIST_DIR}/table.cmake)

# A source costs about 3 s before its first instance, and an edit to a table rebuilds a whole one. CPU instances are
# small, and share most of their code within a source. Those for AMD take the most memory.
if(CK_BACKEND_CPU)
  set(CK_INSTANCES_PER_SOURCE 64)
elseif(CK_BACKEND_CUDA)
  set(CK_INSTANCES_PER_SOURCE 48)
else()
  set(CK_INSTANCES_PER_SOURCE 20)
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
  get_property(beaten GLOBAL PROPERTY ck.${id}.beaten)
  if(beaten AND NOT CK_ALL_TILES)
    list(REMOVE_ITEM available ${beaten})
  endif()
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

# Defines a function of that name which passes the instances' records to a sink. The text depends on nothing but them.
function(ck_write_source function ids TARGETS)
  list(SORT ids)
  set(specs "")
  set(records "")
  foreach(id IN LISTS ids)
    foreach(field code template header)
      get_property(${field} GLOBAL PROPERTY ck.${id}.${field})
    endforeach()
    string(CONFIGURE "${code}" code @ONLY)
    string(APPEND specs "${code}\n")
    string(APPEND records "        ${template}<${id}>::record,\n")
  endforeach()
  set(includes "#include \"${header}\"\n")
  if(specs MATCHES "epilogue::")
    string(APPEND includes "#include \"ck/epilogue/functors.hpp\"\n")
  endif()
  if(specs MATCHES "epilogue::Truncate[,>]")
    string(APPEND includes "#include \"ck/epilogue/truncate.hpp\"\n")
  endif()
  string(CONCAT content "// Generated from a table in instances/. Do not edit.\n${includes}\n"
    "namespace ck::detail::generated {\n${specs}\n"
    "void ${function}(RecordSink sink, void* context) {\n"
    "    static constexpr InstanceRecord records[] = {\n${records}    };\n"
    "    sink(context, records, std::size(records));\n}\n}\n")
  ck_write_if_changed(${CMAKE_CURRENT_BINARY_DIR}/generated/${function}.cpp "${content}")
endfunction()

# Halves the instances by one bit of a hash after another, until each part fits in a source. So an instance stays in its
# source when others come and go. The first bits are those of its configuration, which keeps a new tile in one source.
function(ck_write_part name ids bit targets)
  list(LENGTH ids count)
  if(count GREATER CK_INSTANCES_PER_SOURCE)
    set(half_0 "")
    set(half_1 "")
    foreach(id IN LISTS ids)
      get_property(key GLOBAL PROPERTY ck.${id}.configuration)
      if(bit GREATER_EQUAL 10)
        set(key ${id})
      endif()
      string(MD5 hash "${key}")
      string(SUBSTRING ${hash} 0 15 hash)
      math(EXPR half "(0x${hash} >> ${bit}) & 1")
      list(APPEND half_${half} ${id})
    endforeach()
    math(EXPR bit "${bit} + 1")
    ck_write_part(${name}0 "${half_0}" ${bit} "${targets}")
    ck_write_part(${name}1 "${half_1}" ${bit} "${targets}")
  elseif(ids)
    ck_write_source(${name} "${ids}" "${targets}")
    list(APPEND functions ${name})
  endif()
  return(PROPAGATE functions)
endfunction()

# Writes the instances into sources whose names start with <stem>. Sets `sources`, and `functions` to what they define.
function(ck_write_shards stem ids targets)
  list(JOIN targets " " targets)
  set(functions "")
  ck_write_part(${stem}_part "${ids}" 0 "${targets}")
  list(TRANSFORM functions REPLACE "(.+)" "${CMAKE_CURRENT_BINARY_DIR}/generated/\\1.cpp" OUTPUT_VARIABLE sources)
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

# Writes a source in which `function` joins what describe_<folder>() gives for each folder of `parent`.
function(ck_write_folder_list parent header namespace item function result)
  file(GLOB descriptions CONFIGURE_DEPENDS ${parent}/*/description.cpp)
  list(TRANSFORM descriptions REPLACE ".*/([^/]+)/description.cpp" "describe_\\1")
  list(JOIN descriptions "(), " declarations)
  list(JOIN descriptions ", " names)
  string(CONCAT content "// Generated. Do not edit.\n#include \"${header}\"\n\nnamespace ${namespace} {\n"
    "std::vector<${item}> ${declarations}();  // NOLINT(readability-redundant-declaration)\n\nstd::vector<${item}> ${function}() {\n    std::vector<${item}> all;\n"
    "    for (const auto describe : {${names}}) {\n        for (const ${item}& one : describe()) all.push_back(one);\n    }\n"
    "    return all;\n}\n}\n")
  set(${result} ${CMAKE_CURRENT_BINARY_DIR}/generated/${function}.cpp)
  ck_write_if_changed(${${result}} "${content}")
  return(PROPAGATE ${result})
endfunction()
