# Parsing these headers would take a quarter of the build if every batch did it.
file(CONFIGURE OUTPUT precompiled.cpp CONTENT "")
add_library(hiptune_precompiled OBJECT ${CMAKE_CURRENT_BINARY_DIR}/precompiled.cpp)
set(HIPTUNE_COMMON_HEADERS <algorithm> <chrono> <filesystem> <functional> <map> <memory> <random> <set>
    <stop_token> <variant> <nlohmann/json.hpp> CACHE INTERNAL "")
target_precompile_headers(hiptune_precompiled PRIVATE ${HIPTUNE_COMMON_HEADERS} <fmt/format.h>)
target_link_libraries(hiptune_precompiled PRIVATE fmt::fmt nlohmann_json::nlohmann_json)

# add_layer(NAME [PUBLIC layer...] [PRIVATE layer...] [LIBRARIES library...] [BATCH files]
#           [FOLDERS subfolder...] [APART file...])
#
# Makes the static library hiptune_layer_NAME of the folder src/NAME. Code says #include "NAME/file.hpp",
# but src/ itself is on no include path. Each layer instead offers a folder that holds only a link
# to itself, so an include from a layer that is not listed here fails to compile.
#
# Nearly all compile time goes to the headers of libraries, so a layer's files are compiled in a few
# batches, and their private names must differ. The files under APART are slow by themselves.
function(add_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 layer "" "BATCH" "PUBLIC;PRIVATE;LIBRARIES;FOLDERS;APART")
  set(folder ${PROJECT_SOURCE_DIR}/src/${name})
  set(view ${PROJECT_BINARY_DIR}/layers/${name})
  file(MAKE_DIRECTORY ${view})
  file(CREATE_LINK ${folder} ${view}/${name} SYMBOLIC)
  list(TRANSFORM layer_PUBLIC PREPEND hiptune_layer_)
  list(TRANSFORM layer_PRIVATE PREPEND hiptune_layer_)

  list(TRANSFORM layer_FOLDERS REPLACE .+ ${folder}/\\0/*.cpp)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp ${layer_FOLDERS})
  add_library(hiptune_layer_${name} STATIC ${sources})
  target_include_directories(hiptune_layer_${name} PUBLIC ${view})
  target_link_libraries(hiptune_layer_${name} PUBLIC ${layer_PUBLIC}
                                        PRIVATE ${layer_PRIVATE} ${layer_LIBRARIES})
  set_target_properties(hiptune_layer_${name} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  if(layer_BATCH)
    set_target_properties(hiptune_layer_${name} PROPERTIES UNITY_BUILD_BATCH_SIZE ${layer_BATCH})
  endif()
  target_precompile_headers(hiptune_layer_${name} REUSE_FROM hiptune_precompiled)
  list(TRANSFORM layer_APART PREPEND ${folder}/)
  set_source_files_properties(${layer_APART} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
endfunction()
