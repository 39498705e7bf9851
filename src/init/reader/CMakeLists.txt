# The program that reads C++ for `hiptune init`. It alone links libclang.
file(GLOB llvm /usr/lib/llvm-*)
list(SORT llvm COMPARE NATURAL ORDER DESCENDING)
find_path(LIBCLANG_INCLUDE_DIR clang-c/Index.h HINTS ${llvm} PATH_SUFFIXES include)
find_library(LIBCLANG_LIBRARY clang HINTS ${LIBCLANG_INCLUDE_DIR}/../lib)
if(NOT LIBCLANG_INCLUDE_DIR OR NOT LIBCLANG_LIBRARY)
  message(STATUS "hiptune init: no, libclang was not found (install libclang-dev)")
  return()
endif()

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(hiptune-read-source ${sources})
set_target_properties(hiptune-read-source PROPERTIES
  UNITY_BUILD ON
  UNITY_BUILD_BATCH_SIZE 0
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/libexec/hiptune)
file(GLOB resources ${LIBCLANG_INCLUDE_DIR}/../lib/clang/*)
list(POP_BACK resources newest)
target_compile_definitions(hiptune-read-source PRIVATE HIPTUNE_CLANG_RESOURCES="${newest}")
# Its time goes to libclang, so optimising it would only slow the build.
target_compile_options(hiptune-read-source PRIVATE -O0)
target_include_directories(hiptune-read-source PRIVATE ${PROJECT_BINARY_DIR}/layers/init)
target_include_directories(hiptune-read-source SYSTEM PRIVATE ${LIBCLANG_INCLUDE_DIR})
target_link_libraries(hiptune-read-source PRIVATE hiptune_layer_model ${LIBCLANG_LIBRARY})
add_dependencies(hiptune_workers hiptune-read-source)
install(TARGETS hiptune-read-source DESTINATION libexec/hiptune)
message(STATUS "hiptune init: yes, with ${LIBCLANG_LIBRARY}")
