# Each peer is optional. Those that are found become modules, listed in CK_PEER_MODULES.
set(CK_PEER_MODULES "")

macro(ck_add_peer name)
  add_library(ck_peer_${name} MODULE ${name}.cpp)
  target_include_directories(ck_peer_${name} PRIVATE ..)
  target_link_libraries(ck_peer_${name} PRIVATE ck_instances ${ARGN})
  list(APPEND CK_PEER_MODULES ${name})
endmacro()

if(CK_BACKEND_CUDA AND TARGET CUDA::cublasLt)
  ck_add_peer(cublaslt CUDA::cublasLt)
endif()

if(CK_BACKEND_CPU)
  find_path(CK_ONEDNN_INCLUDE_DIR dnnl.hpp HINTS ${PROJECT_SOURCE_DIR}/.deps/onednn/include)
  find_library(CK_ONEDNN_LIBRARY libdnnl.so.3 HINTS ${PROJECT_SOURCE_DIR}/.deps/onednn/lib)
  if(CK_ONEDNN_INCLUDE_DIR AND CK_ONEDNN_LIBRARY)
    ck_add_peer(onednn ${CK_ONEDNN_LIBRARY})
    target_include_directories(ck_peer_onednn SYSTEM PRIVATE ${CK_ONEDNN_INCLUDE_DIR})
    # conda-forge's build needs the newer C++ runtime that lies beside it, and a process can load only one.
    get_filename_component(onednn_folder ${CK_ONEDNN_LIBRARY} DIRECTORY)
    set(CK_PEER_RUNTIME_PATH ${onednn_folder} PARENT_SCOPE)
  endif()

  find_path(CK_OPENBLAS_INCLUDE_DIR openblas_config.h PATH_SUFFIXES openblas)
  find_library(CK_OPENBLAS_LIBRARY openblas)
  if(CK_OPENBLAS_INCLUDE_DIR AND CK_OPENBLAS_LIBRARY)
    ck_add_peer(openblas ${CK_OPENBLAS_LIBRARY})
    target_include_directories(ck_peer_openblas SYSTEM PRIVATE ${CK_OPENBLAS_INCLUDE_DIR})
  endif()
endif()

message(STATUS "Peers of ckProfiler: ${CK_PEER_MODULES}")
set(CK_PEER_MODULES ${CK_PEER_MODULES} PARENT_SCOPE)
