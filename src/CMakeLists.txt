include(find_libraries.cmake)

add_compile_options(-fno-semantic-interposition)
include(layers.cmake)

# Each layer may use only those that it names, and all of those stand above it here.
add_layer(support)
add_layer(expression PUBLIC support)
add_layer(model PUBLIC support)
add_layer(source PUBLIC model)
add_layer(backends PUBLIC source LIBRARIES ${ELF_LIBRARY})
add_layer(measure PUBLIC backends)
add_layer(workers PUBLIC measure LIBRARIES cereal::cereal APART protocol.cpp)
add_layer(problem PUBLIC expression source FOLDERS formats space BATCH 9)
add_layer(results PUBLIC expression model BATCH 7)
add_layer(database PUBLIC problem results)
add_layer(strategies PUBLIC database LIBRARIES Eigen3::Eigen APART covariance.cpp posterior.cpp)
add_layer(engine PUBLIC strategies workers BATCH 10)
add_layer(sweep PUBLIC engine)
add_layer(launcher PUBLIC engine BATCH 10)
add_layer(export PRIVATE launcher)
add_layer(record PUBLIC engine)
add_layer(init PRIVATE record)
add_layer(report PUBLIC support PRIVATE results)
add_layer(builtin PUBLIC support PRIVATE problem FOLDERS sparse)
# The command line sees the public headers, the reporters and plumbing, and nothing of the engine.
add_layer(cli PUBLIC report LIBRARIES CLI11::CLI11 hiptune_interface_bodies FOLDERS doctor APART request.cpp)

# Gives the bodies of the public interface to the linker, and none of their private headers.
add_library(hiptune_interface_bodies INTERFACE)
foreach(layer builtin export sweep init)
  target_link_libraries(hiptune_interface_bodies INTERFACE $<LINK_ONLY:hiptune_layer_${layer}>)
endforeach()

target_include_directories(hiptune_layer_support PUBLIC include)
target_compile_definitions(hiptune_layer_support PUBLIC HIPTUNE_VERSION="${PROJECT_VERSION}")
set(plumbing ZLIB::ZLIB ${XXHASH_LIBRARY} ${CSV_LIBRARY} ${MAGIC_LIBRARY} ${UTF8PROC_LIBRARY} ${CMAKE_DL_LIBS})
target_link_libraries(hiptune_layer_support PUBLIC fmt::fmt nlohmann_json::nlohmann_json Boost::headers
                      ${plumbing})

file(GLOB_RECURSE embedded RELATIVE ${PROJECT_SOURCE_DIR} CONFIGURE_DEPENDS
     ${PROJECT_SOURCE_DIR}/kernels/* ${PROJECT_SOURCE_DIR}/tuners/*.json
     include/hiptune/element_table.hpp backends/embedded/* measure/embedded/* init/embedded/*
     export/embedded/* report/embedded/* cli/doctor/embedded/*)
list(TRANSFORM embedded PREPEND ${PROJECT_SOURCE_DIR}/ OUTPUT_VARIABLE embedded_paths)
add_custom_command(
  OUTPUT embedded.cpp
  COMMAND ${CMAKE_COMMAND} "-DFILES=${embedded}" -DROOT=${PROJECT_SOURCE_DIR} -DOUTPUT=embedded.cpp
          -P ${CMAKE_CURRENT_SOURCE_DIR}/support/embed.cmake
  DEPENDS ${embedded_paths} support/embed.cmake
  VERBATIM)
target_sources(hiptune_layer_support PRIVATE embedded.cpp)
set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/embedded.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

target_compile_definitions(hiptune_layer_strategies PRIVATE EIGEN_NO_DEBUG)
# In an unoptimised build, a precompiled fmt leaves __OPTIMIZE__ defined, which breaks Eigen's intrinsics.
set_target_properties(hiptune_layer_strategies PROPERTIES DISABLE_PRECOMPILE_HEADERS ON)
if(HIPTUNE_SANITIZE)
  # Unoptimised, Eigen and the sampling would take most of the unit tests' time.
  foreach(layer expression strategies)
    target_compile_options(hiptune_layer_${layer} PRIVATE -O1)
    set_target_properties(hiptune_layer_${layer} PROPERTIES DISABLE_PRECOMPILE_HEADERS ON)
  endforeach()
else()
  set_source_files_properties(strategies/covariance.cpp strategies/posterior.cpp PROPERTIES
    COMPILE_OPTIONS -O3 SKIP_PRECOMPILE_HEADERS ON)
  # These layers take no time to run, but long to optimise.
  foreach(layer database sweep report export)
    target_compile_options(hiptune_layer_${layer} PRIVATE $<$<CONFIG:Release>:-O1>)
  endforeach()
  # A precompiled header serves either optimised code or unoptimised code.
  add_library(hiptune_precompiled_plain OBJECT ${CMAKE_CURRENT_BINARY_DIR}/precompiled.cpp)
  target_precompile_headers(hiptune_precompiled_plain PRIVATE ${HIPTUNE_COMMON_HEADERS})
  target_compile_options(hiptune_precompiled_plain PRIVATE -O0)
  foreach(layer record init cli)
    target_compile_options(hiptune_layer_${layer} PRIVATE -O0)
    set_target_properties(hiptune_layer_${layer} PROPERTIES
      PRECOMPILE_HEADERS_REUSE_FROM hiptune_precompiled_plain)
  endforeach()
endif()

# The tensor tuner fills a struct that it shares with its kernel.
target_include_directories(hiptune_layer_builtin PUBLIC ${PROJECT_SOURCE_DIR}/kernels)

add_library(hiptune_library SHARED)
add_library(hiptune::hiptune ALIAS hiptune_library)
# Of several copies of a template the linker keeps the first, so the least optimised layers come last.
foreach(layer support expression model source measure problem results strategies workers engine launcher
              builtin database sweep report export record init cli)
  target_sources(hiptune_library PRIVATE $<TARGET_OBJECTS:hiptune_layer_${layer}>)
endforeach()
set_target_properties(hiptune_library PROPERTIES
  OUTPUT_NAME hiptune
  EXPORT_NAME hiptune
  LINKER_LANGUAGE CXX
  VERSION ${PROJECT_VERSION}
  SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
  LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_include_directories(hiptune_library PUBLIC
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:include>)
target_compile_features(hiptune_library PUBLIC cxx_std_20)
target_link_options(hiptune_library PRIVATE LINKER:--no-undefined LINKER:-Bsymbolic-functions
                    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_link_libraries(hiptune_library PRIVATE fmt::fmt ${plumbing})

add_executable(hiptune cli/programs/main.cpp)
target_compile_definitions(hiptune PRIVATE HIPTUNE_TUNERS="")
target_link_libraries(hiptune PRIVATE hiptune::hiptune)
install(TARGETS hiptune)

add_subdirectory(backends)
add_subdirectory(workers)
add_subdirectory(init/reader)
add_subdirectory(record/injected)
add_subdirectory(package)
if(HIPTUNE_PYTHON)
  add_subdirectory(python)
endif()
