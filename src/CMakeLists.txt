find_package(nlohmann_json 3.11 REQUIRED)
find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(Eigen3 REQUIRED NO_MODULE)
find_package(Boost REQUIRED COMPONENTS context)
find_library(XXHASH_LIBRARY xxhash REQUIRED)

file(GLOB_RECURSE embedded RELATIVE ${PROJECT_SOURCE_DIR} CONFIGURE_DEPENDS
     ${PROJECT_SOURCE_DIR}/kernels/* ${PROJECT_SOURCE_DIR}/tuners/*.json)
list(TRANSFORM embedded PREPEND ${PROJECT_SOURCE_DIR}/ OUTPUT_VARIABLE embedded_paths)
add_custom_command(
  OUTPUT embedded.cpp
  COMMAND ${CMAKE_COMMAND} "-DFILES=${embedded}" -DROOT=${PROJECT_SOURCE_DIR} -DOUTPUT=embedded.cpp
          -P ${CMAKE_CURRENT_SOURCE_DIR}/support/embed.cmake
  DEPENDS ${embedded_paths} support/embed.cmake
  VERBATIM)

# All that needs no GPU library.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS support/*.cpp problem/*.cpp results/*.cpp search/*.cpp
     measure/*.cpp engine/*.cpp report/*.cpp cli/*.cpp)
list(FILTER sources EXCLUDE REGEX "main\\.cpp$")
add_library(hiptune_core SHARED ${sources} embedded.cpp)
compile_by_folder(hiptune_core)
set_target_properties(hiptune_core PROPERTIES OUTPUT_NAME hiptune)
target_include_directories(hiptune_core PUBLIC . ${PROJECT_SOURCE_DIR}/kernels)
target_compile_definitions(hiptune_core PUBLIC HIPTUNE_VERSION="${PROJECT_VERSION}")
target_compile_options(hiptune_core PRIVATE -fno-semantic-interposition)
target_link_libraries(hiptune_core PUBLIC fmt::fmt nlohmann_json::nlohmann_json ${XXHASH_LIBRARY}
                      ${CMAKE_DL_LIBS} PRIVATE CLI11::CLI11 Eigen3::Eigen)

set_source_files_properties(search/covariance.cpp search/posterior.cpp PROPERTIES COMPILE_OPTIONS -O3)
target_compile_definitions(hiptune_core PRIVATE EIGEN_NO_DEBUG)

add_executable(hiptune cli/main.cpp)
target_link_libraries(hiptune PRIVATE hiptune_core)
install(TARGETS hiptune hiptune_core LIBRARY DESTINATION lib)

add_subdirectory(backends)
