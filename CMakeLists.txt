cmake_minimum_required(VERSION 3.25)
project(hiptune VERSION 0.1.0 LANGUAGES CXX)

option(HIPTUNE_TESTS "Build the tests and benchmarks, with warnings as errors" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_CXX_FLAGS_RELEASE -O2)
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# Designated initialisers leave members at their defaults on purpose.
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers $<$<BOOL:${HIPTUNE_TESTS}>:-Werror>)

# The build tree has the layout of an install, so the library finds its workers in both.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_INSTALL_RPATH $ORIGIN/../lib $ORIGIN/../../lib)
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)

# Nearly all compile time goes to library headers, so a folder's files are compiled as one text.
# Their private names must therefore differ.
function(compile_by_folder target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(GET folder FILENAME group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP "${group}")
  endforeach()
endfunction()

add_subdirectory(src)

# A program that runs the tuner NAME, and then any further tuners that are named.
function(add_tuner name)
  list(JOIN ARGV "," tuners)
  add_executable(hiptune_${name} src/programs/main.cpp)
  target_compile_definitions(hiptune_${name} PRIVATE HIPTUNE_TUNERS="${tuners}")
  target_link_libraries(hiptune_${name} PRIVATE hiptune_core)
  install(TARGETS hiptune_${name})
endfunction()

add_tuner(xaxpy)
add_tuner(xdot)
add_tuner(xger)
add_tuner(xgemv xgemv_t)
add_tuner(xgemv_t)
add_tuner(copy_fast)
add_tuner(copy_pad)
add_tuner(transpose_fast)
add_tuner(transpose_pad)
add_tuner(xgemm)
add_tuner(xgemm_direct)
add_tuner(xconvgemm)
add_tuner(invert)
add_tuner(routine_xgemm)
add_tuner(routine_xtrsv)
add_tuner(spmv)
add_tuner(tensor_transpose)

if(PROJECT_IS_TOP_LEVEL)
  set(HIPTUNE_PRECISIONS all CACHE STRING "What the target alltuners tunes, as in 32,64")
  add_custom_target(alltuners COMMAND hiptune tune all --precision ${HIPTUNE_PRECISIONS} USES_TERMINAL)
  add_dependencies(alltuners hiptune_workers)
endif()

if(HIPTUNE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
