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

add_subdirectory(src)

function(add_tuner name)
  add_executable(hiptune_${name} src/cli/tuner_main.cpp)
  target_compile_definitions(hiptune_${name} PRIVATE HIPTUNE_TUNER="${name}")
  target_link_libraries(hiptune_${name} PRIVATE hiptune_core)
  install(TARGETS hiptune_${name})
endfunction()

add_tuner(xaxpy)
add_tuner(xgemm)

if(HIPTUNE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
