# Builds and runs the clients of test/package outside the checkout. WAY is `install` or `fetch`.
cmake_minimum_required(VERSION 3.25)

function(must)
  execute_process(COMMAND ${ARGN} COMMAND_ERROR_IS_FATAL ANY)
endfunction()

execute_process(COMMAND mktemp -d OUTPUT_VARIABLE work OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
file(COPY ${SOURCE}/examples DESTINATION ${work}/client)
file(COPY ${SOURCE}/test/package ${SOURCE}/test/support DESTINATION ${work}/client/test)
set(programs gemm_typed c_api)

if(WAY STREQUAL "install")
  execute_process(COMMAND ${CMAKE_COMMAND} --install ${BUILD} --prefix ${work}/first OUTPUT_QUIET COMMAND_ERROR_IS_FATAL ANY)
  file(RENAME ${work}/first ${work}/moved)
  set(options -DCMAKE_PREFIX_PATH=${work}/moved)
  list(PREPEND programs signatures)
  must(${work}/moved/bin/ckProfiler --version)

  file(GLOB libraries ${work}/moved/${LIBRARY_FOLDER}/libck_*instances.so.2)
  execute_process(COMMAND nm --dynamic --defined-only --just-symbols ${libraries} OUTPUT_VARIABLE symbols COMMAND_ERROR_IS_FATAL ANY)
  if(symbols MATCHES "\n(_ZN?K?St|_ZN8nlohmann)[^\n]*" OR NOT symbols MATCHES "\nck_run@@CK_2\n")
    message(FATAL_ERROR "The libraries must export the public symbols and no others: ${CMAKE_MATCH_0}")
  endif()

  set(ENV{PKG_CONFIG_PATH} ${work}/moved/${LIBRARY_FOLDER}/pkgconfig)
  must(sh -c "cc -std=c99 -Wall -Werror ${work}/client/examples/c_api.c -o ${work}/plain $(pkg-config --cflags --libs composable_kernel)")
else()
  # The files as they are now, committed or not.
  foreach(part CHANGELOG.md CMakeLists.txt LICENSE README.md cmake docs hip_shim include instances library)
    file(COPY ${SOURCE}/${part} DESTINATION ${work}/repository)
  endforeach()
  set(git git -C ${work}/repository -c user.name=test -c user.email=test@example.invalid -c commit.gpgsign=false)
  must(${git} init --quiet --initial-branch=main)
  must(${git} add .)
  must(${git} commit --quiet --message=snapshot)
  # Just what the clients use, to keep the build short.
  set(options -DLIBRARY_URL=file://${work}/repository -DCK_BACKEND=cpu
      "-DCK_INSTANCE_FILTER=^(gemm_(f16_rcr|f32_rrr)|conv_f32_fwd|pool_f32_max_fwd|permute_4byte)_cpu_portable")
endif()

must(${CMAKE_COMMAND} -S ${work}/client/test/package -B ${work}/build -G Ninja --log-level=WARNING ${options})
must(${CMAKE_COMMAND} --build ${work}/build)
foreach(program IN LISTS programs)
  must(${work}/build/${program})
endforeach()
file(REMOVE_RECURSE ${work})
