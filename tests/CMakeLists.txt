find_package(doctest REQUIRED)
find_library(OPENBLAS_LIBRARY openblas REQUIRED)

# Tests take longer to compile than to run.
string(REPLACE -O2 -O0 CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")
set(CMAKE_COMPILE_WARNING_AS_ERROR ON)
set(CMAKE_UNITY_BUILD ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 7)

# Tests and benchmarks reach inside the layers, so they link those and not the shared library.
add_library(hiptune_all_layers INTERFACE)
target_include_directories(hiptune_all_layers INTERFACE ${PROJECT_SOURCE_DIR})
foreach(layer cli builtin export launcher sweep record init)
  target_link_libraries(hiptune_all_layers INTERFACE hiptune_layer_${layer})
endforeach()

file(GLOB sources CONFIGURE_DEPENDS support/*.cpp)
add_library(test_support STATIC ${sources})
# It holds doctest's own implementation.
set_source_files_properties(support/main.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
# The sanitized build makes only what the unit tests need.
target_include_directories(test_support PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(test_support PUBLIC hiptune_layer_builtin hiptune_layer_record hiptune_layer_report
                      hiptune_layer_sweep hiptune_cpu doctest::doctest)

# The unit tests start no worker and no program of ours, so they need little of the build.
foreach(kind unit end_to_end)
  file(GLOB sources CONFIGURE_DEPENDS ${kind}/*.cpp)
  add_executable(${kind}_tests ${sources})
  target_link_libraries(${kind}_tests PRIVATE test_support)
endforeach()
target_precompile_headers(unit_tests PRIVATE ${HIPTUNE_COMMON_HEADERS} <doctest/doctest.h>)
target_precompile_headers(end_to_end_tests REUSE_FROM unit_tests)
target_link_libraries(end_to_end_tests PRIVATE hiptune_all_layers)
target_compile_definitions(end_to_end_tests PRIVATE OPENBLAS_LIBRARY="${OPENBLAS_LIBRARY}")

if(TARGET hiptune_hip)
  add_library(hip_stand_in MODULE hip_stand_in/compiler.cpp hip_stand_in/program.cpp hip_stand_in/runtime.cpp)
  set_target_properties(hip_stand_in PROPERTIES CXX_VISIBILITY_PRESET default)
  target_link_libraries(hip_stand_in PRIVATE hiptune_layer_workers hiptune_cpu hiptune_hip)
  target_include_directories(hip_stand_in PRIVATE ${PROJECT_SOURCE_DIR}/src)
endif()

# The launcher's tests run this on a GPU, and on the stand-in.
add_gpu_program(launcher_application launcher/application.cpp hiptune::hiptune)

add_executable(random_calls launcher/random_calls.cpp)
target_link_libraries(random_calls PRIVATE hiptune::hiptune)

# These are here only to be compiled and linted. fuzz/run builds them with libFuzzer.
add_library(fuzzers OBJECT fuzz/expression.cpp fuzz/scanner.cpp)
set_target_properties(fuzzers PROPERTIES UNITY_BUILD OFF)
target_link_libraries(fuzzers PRIVATE hiptune_layer_problem)

# The Triton stand-in compiles this for itself, and it is here to be linted.
add_library(triton_stand_in OBJECT python/triton_stand_in/runner.cpp)
target_include_directories(triton_stand_in PRIVATE ${PROJECT_SOURCE_DIR}/src)

configure_file(cases.cmake cases.cmake @ONLY)
set_directory_properties(PROPERTIES TEST_INCLUDE_FILES ${CMAKE_CURRENT_BINARY_DIR}/cases.cmake)

if(HIPTUNE_PYTHON)
  foreach(kind cpu gpu)
    add_test(NAME python_${kind} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/python/run ${kind} ${PROJECT_BINARY_DIR}/wheel)
  endforeach()
  add_test(NAME python_newest COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/python/run cpu ${PROJECT_BINARY_DIR}/wheel
                                      ${PROJECT_BINARY_DIR}/newest/bin/python)
  add_test(NAME python_torch COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/python/run torch ${PROJECT_BINARY_DIR}/wheel
                                     ${PROJECT_BINARY_DIR}/pytorch/bin/python)
  foreach(version 3.6 3.9)
    add_test(NAME python_triton_${version}
             COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/python/run triton ${PROJECT_BINARY_DIR}/wheel
                     ${PROJECT_BINARY_DIR}/pytorch/bin/python ${PROJECT_BINARY_DIR}/triton/${version})
    set_tests_properties(python_triton_${version} PROPERTIES
                         SKIP_REGULAR_EXPRESSION "^Skipped: " LABELS python TIMEOUT 900)
  endforeach()
  set_tests_properties(python_gpu python_newest python_torch PROPERTIES SKIP_REGULAR_EXPRESSION "^Skipped: ")
  set_tests_properties(python_cpu python_newest python_torch PROPERTIES LABELS python TIMEOUT 900)
  set_tests_properties(python_gpu PROPERTIES LABELS gpu TIMEOUT 900 RUN_SERIAL ON)
endif()

add_subdirectory(benchmarks EXCLUDE_FROM_ALL)
