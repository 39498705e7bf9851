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
foreach(layer cli tuners launcher api report tuning database problem_files)
  target_link_libraries(hiptune_all_layers INTERFACE hiptune_layer_${layer})
endforeach()

file(GLOB sources CONFIGURE_DEPENDS support/*.cpp)
add_library(test_support STATIC ${sources})
# It holds doctest's own implementation.
set_source_files_properties(support/main.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_link_libraries(test_support PUBLIC hiptune_all_layers hiptune_cpu doctest::doctest)

# The unit tests start no worker and no program of ours, so they need little of the build.
foreach(kind unit end_to_end)
  file(GLOB sources CONFIGURE_DEPENDS ${kind}/*.cpp)
  add_executable(${kind}_tests ${sources})
  target_link_libraries(${kind}_tests PRIVATE test_support)
endforeach()
target_compile_definitions(end_to_end_tests PRIVATE OPENBLAS_LIBRARY="${OPENBLAS_LIBRARY}")

if(TARGET hiptune_hip)
  add_library(hip_stand_in MODULE hip_stand_in/compiler.cpp hip_stand_in/runtime.cpp)
  set_target_properties(hip_stand_in PROPERTIES CXX_VISIBILITY_PRESET default)
  target_link_libraries(hip_stand_in PRIVATE hiptune_layer_workers hiptune_cpu hiptune_hip)
endif()

# The launcher's tests run this on a GPU, and on the stand-in.
add_gpu_program(launcher_application launcher/application.cpp hiptune::hiptune)

add_executable(random_calls launcher/random_calls.cpp)
target_link_libraries(random_calls PRIVATE hiptune::hiptune)

# This is here only to be compiled and linted. fuzz/run builds it with libFuzzer.
add_library(expression_fuzzer OBJECT fuzz/expression.cpp)
target_link_libraries(expression_fuzzer PRIVATE hiptune_layer_expression)

# doctest passes where no case ran, so each suite says here what that means for it.
function(add_suite suite program if_empty)
  add_test(NAME ${suite} COMMAND ${program} --test-suite=${suite} ${ARGN}
           WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(${suite} PROPERTIES ${if_empty}_REGULAR_EXPRESSION "test cases: +0 ")
endfunction()

add_suite(kernels end_to_end_tests FAIL)
add_suite(package end_to_end_tests FAIL)
add_suite(amd end_to_end_tests SKIP)
# Two halves keep two cores busy, which counts under the sanitizers.
set(searching "*space_test.cpp,*search_test.cpp")
add_suite(unit unit_tests FAIL --source-file-exclude=${searching})
add_suite(unit_searching unit_tests FAIL --test-suite=unit --source-file=${searching})
add_suite(engine end_to_end_tests FAIL)
add_suite(recovery end_to_end_tests FAIL)
add_suite(mpi end_to_end_tests SKIP)
add_suite(gpu end_to_end_tests SKIP)
set_tests_properties(gpu PROPERTIES RUN_SERIAL ON)

if(HIPTUNE_PYTHON)
  foreach(kind cpu gpu)
    add_test(NAME python_${kind} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/python/run ${kind} ${PROJECT_BINARY_DIR}/wheel)
  endforeach()
  add_test(NAME python_newest COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/python/run cpu ${PROJECT_BINARY_DIR}/wheel
                                      ${PROJECT_BINARY_DIR}/newest/bin/python)
  add_test(NAME python_torch COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/python/run torch ${PROJECT_BINARY_DIR}/wheel
                                     ${PROJECT_BINARY_DIR}/pytorch/bin/python)
  set_tests_properties(python_gpu python_newest python_torch PROPERTIES SKIP_REGULAR_EXPRESSION "^Skipped: ")
  set_tests_properties(python_gpu PROPERTIES RUN_SERIAL ON)
endif()

add_subdirectory(benchmarks)
