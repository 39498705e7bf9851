# Only a few of these time code of their own.
set(CMAKE_CXX_FLAGS_RELEASE -O0)
set_source_files_properties(trace_cost.cpp lookup.cpp scaling.cpp PROPERTIES COMPILE_OPTIONS -O1)
foreach(benchmark search_quality space_building trace_cost lookup scaling)
  add_executable(benchmark_${benchmark} ${benchmark}.cpp)
  target_link_libraries(benchmark_${benchmark} PRIVATE hiptune_all_layers)
endforeach()
target_link_libraries(benchmark_lookup PRIVATE tuned_header)
add_dependencies(benchmark_lookup tuned_header)
set_source_files_properties(launcher.cpp PROPERTIES COMPILE_OPTIONS -O1)
add_gpu_program(benchmark_launcher launcher.cpp hiptune_all_layers)

get_directory_property(programs BUILDSYSTEM_TARGETS)
add_custom_target(benchmarks DEPENDS ${programs})
