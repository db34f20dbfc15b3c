# Chooses the back end and enables its language. It leaves:
#   CK_ACTIVE_BACKEND   cpu, cuda or hip
#   CK_TARGETS          what kernels are compiled for: GPU architectures or CPU instruction sets
#   CK_PTX_TARGET       on cuda, a further target of the kernels that suit every GPU, such as compute_90
#   CK_KERNEL_LANGUAGE  CXX, CUDA or HIP
#   ck_hip_api          the HIP runtime API, as clients see it
#   ck_device_runtime   what kernels link to

include(${CMAKE_CURRENT_LIST_DIR}/find_gpus.cmake)

string(TOLOWER "${CK_BACKEND}" CK_ACTIVE_BACKEND)
if(NOT CK_ACTIVE_BACKEND MATCHES "^(auto|cpu|cuda|hip)$")
  message(FATAL_ERROR "CK_BACKEND is '${CK_BACKEND}' but must be auto, cpu, cuda or hip")
endif()
string(TOLOWER "${GPU_TARGETS}" CK_TARGETS)
string(REGEX REPLACE "[, ]+" ";" CK_TARGETS "${CK_TARGETS}")
if(CK_ACTIVE_BACKEND STREQUAL "auto")
  if(CK_TARGETS MATCHES "^gfx")
    set(CK_ACTIVE_BACKEND hip)
  elseif(CK_TARGETS)
    set(CK_ACTIVE_BACKEND cuda)
  else()
    ck_best_backend(CK_ACTIVE_BACKEND)
  endif()
endif()

set(CK_PTX_VERSION 0)
add_library(ck_hip_api INTERFACE)
add_library(ck_device_runtime INTERFACE)
string(TOUPPER "CK_BACKEND_${CK_ACTIVE_BACKEND}" backend_flag)
set(${backend_flag} ON)
include(${CMAKE_CURRENT_LIST_DIR}/backend_${CK_ACTIVE_BACKEND}.cmake)

if(NOT CK_FP8_ENCODING MATCHES "^(auto|ocp|fnuz)$")
  message(FATAL_ERROR "CK_FP8_ENCODING is '${CK_FP8_ENCODING}' but must be auto, ocp or fnuz")
endif()
if(CK_FP8_ENCODING STREQUAL "fnuz" OR (CK_FP8_ENCODING STREQUAL "auto" AND CK_TARGETS MATCHES "gfx90a|gfx942"))
  set(CK_FP8_FNUZ ON)
endif()
list(JOIN CK_TARGETS " " CK_TARGET_NAMES)
message(STATUS "Back end: ${CK_ACTIVE_BACKEND}, for ${CK_TARGET_NAMES}")
