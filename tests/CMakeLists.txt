find_package(doctest REQUIRED)
find_library(OPENBLAS_LIBRARY openblas REQUIRED)

# Tests take longer to compile than to run.
set(CMAKE_CXX_FLAGS_RELEASE -O0)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS support/*.cpp unit/*.cpp end_to_end/*.cpp)
add_executable(tests ${sources})
compile_by_folder(tests "end_to_end|unit|support")
# It holds doctest's own implementation.
set_source_files_properties(support/main.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_include_directories(tests PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(tests PRIVATE hiptune_cpu doctest::doctest)
target_compile_definitions(tests PRIVATE OPENBLAS_LIBRARY="${OPENBLAS_LIBRARY}")

if(TARGET hiptune_hip)
  add_library(hip_stand_in MODULE hip_stand_in/compiler.cpp hip_stand_in/runtime.cpp)
  compile_by_folder(hip_stand_in)
  target_link_libraries(hip_stand_in PRIVATE hiptune_cpu hiptune_hip)
endif()

# Only so that it is compiled and linted. fuzz/run builds it with libFuzzer.
add_library(expression_fuzzer OBJECT fuzz/expression.cpp)
target_link_libraries(expression_fuzzer PRIVATE hiptune_core)

foreach(suite package kernels amd unit engine recovery mpi)
  add_test(NAME ${suite} COMMAND tests --test-suite=${suite} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
endforeach()
add_test(NAME gpu COMMAND tests --test-suite=gpu WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
set_tests_properties(mpi PROPERTIES SKIP_REGULAR_EXPRESSION "test cases: +0 ")
set_tests_properties(gpu PROPERTIES SKIP_REGULAR_EXPRESSION "test cases: +0 " RUN_SERIAL ON)

add_subdirectory(benchmarks)
