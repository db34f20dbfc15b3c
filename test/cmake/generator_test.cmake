# Reads small tables with the generator and checks what comes out. Run with -DWORK=<a folder for its files>.
cmake_minimum_required(VERSION 3.25)
include(${CMAKE_CURRENT_LIST_DIR}/../../cmake/generator/sources.cmake)

# The script calls itself for each table, because an error ends the process.
if(DEFINED TABLE)
  ck_read_table(${TABLE} gemm ids)
  ck_narrow(ids)
  message(NOTICE "ids: ${ids}.")
  return()
endif()

set(head "family toy\nheader toy.hpp\ntemplate Toy\nconfig Config\ntargets sm_*\nparam tile NxN\n")
string(APPEND head "param mode plain|fancy = plain\ntypes f16\nlayouts rcr\n")

# Further arguments are definitions that narrow the build.
function(expect table expected)
  file(WRITE ${WORK}/toy.table "${table}")
  execute_process(COMMAND ${CMAKE_COMMAND} -DTABLE=${WORK}/toy.table -DCK_INSTANCE_SET=full -DDTYPES=
                          -DCK_INSTANCE_FILTER= ${ARGN} -P ${CMAKE_CURRENT_LIST_FILE}
                  ERROR_VARIABLE printed RESULT_VARIABLE status)
  string(FIND "${printed}" "${expected}" position)
  if(position EQUAL -1 OR (status EQUAL 0 AND NOT expected MATCHES "^ids"))
    message(SEND_ERROR "For\n${table}\nexpected: ${expected}\nbut got: ${printed}")
  endif()
endfunction()

expect("${head}instance tile=8x8,4x4 mode=fancy" "ids: gemm_f16_rcr_toy_8x8_fancy;gemm_f16_rcr_toy_4x4_fancy.")
expect("${head}types f16:i8:f16\nepilogues add(col)\ninstance tile=8x8" "ids: gemm_f16_i8_f16_rcr_add_col_toy_8x8.")

string(ASCII 239 187 191 byte_order_mark)
string(REPLACE "\n" "\r\n\r\n" saved_on_windows "${byte_order_mark}${head}  INSTANCE\tTile=8X8  # note; [odd\n")
expect("${saved_on_windows}" "ids: gemm_f16_rcr_toy_8x8.")

set(several "${head}types f16 f32\ninstance tile=8x8 sample\ninstance tile=4x4")
expect("${several}" "ids: gemm_f32_rcr_toy_8x8;gemm_f32_rcr_toy_4x4." -DDTYPES=fp32)
expect("${several}" "ids: gemm_f16_rcr_toy_4x4;gemm_f32_rcr_toy_4x4." -DCK_INSTANCE_FILTER=4x4$)
expect("${several}" "ids: gemm_f32_rcr_toy_8x8." -DCK_INSTANCE_SET=sample)
expect("${several}" "DTYPES: unknown type 'f17'" -DDTYPES=fp17)

expect("${head}instance tile=8" "toy.table:10: tile is '8' but must have the form NxN")
expect("${head}\ninstance mode=fancy" "toy.table:11: parameter 'tile' has no default")
expect("${head}instance tile=8x8 colour=red" "toy.table:10: unknown parameter 'colour'")
expect("${head}instance tile=8x8 mode=wild" "toy.table:10: mode is 'wild'")
expect("${head}instance tile=8x8\ninstance tile=8x8" "toy.table:11: instance gemm_f16_rcr_toy_8x8 is already declared")
expect("${head}types f17" "toy.table:10: unknown type 'f17'")
expect("${head}layouts rcc" "toy.table:10: unknown layout 'rcc'")
expect("${head}targets z80" "toy.table:10: unknown target 'z80'")
expect("${head}instanse tile=8x8" "toy.table:10: unknown keyword 'instanse'")
expect("instance tile=8x8" "toy.table:1: 'family' must be set")
