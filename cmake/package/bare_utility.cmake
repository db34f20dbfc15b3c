# Some clients of Composable Kernel link the bare name `utility`. Ours is all headers, so that target is empty. It is made
# last, since the name is a common one and a client may have its own.
function(_ck_add_bare_utility)
  if(NOT TARGET utility)
    add_library(utility INTERFACE IMPORTED GLOBAL)
  endif()
endfunction()

if(CMAKE_VERSION VERSION_GREATER_EQUAL 3.19)
  cmake_language(DEFER DIRECTORY "${CMAKE_SOURCE_DIR}" CALL _ck_add_bare_utility)
endif()
