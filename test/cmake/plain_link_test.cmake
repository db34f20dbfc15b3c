# Builds an example with nothing but include paths and -lck_instances, as a user without CMake would, and runs it.
execute_process(COMMAND ${COMPILER} -std=c++17 ${FLAGS} ${SOURCE} -o ${PROGRAM} -L${LIBRARY_FOLDER} -lck_instances
                        -Wl,-rpath,${LIBRARY_FOLDER} COMMAND_ERROR_IS_FATAL ANY)
execute_process(COMMAND ${PROGRAM} COMMAND_ERROR_IS_FATAL ANY)
