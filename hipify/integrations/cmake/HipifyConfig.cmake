# find_package(Hipify): the same as include(Hipify), without having to know its folder.
find_program(HIPIFY_EXECUTABLE hipify HINTS "${CMAKE_CURRENT_LIST_DIR}/../../../bin" REQUIRED)
execute_process(COMMAND "${HIPIFY_EXECUTABLE}" --cmake-dir
  OUTPUT_VARIABLE _hipify_folder OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
include("${_hipify_folder}/Hipify.cmake")
