find_package(nlohmann_json 3.11 REQUIRED)
find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(Eigen3 REQUIRED NO_MODULE)
find_package(Boost REQUIRED COMPONENTS context)
find_library(XXHASH_LIBRARY xxhash REQUIRED)

file(GLOB_RECURSE embedded RELATIVE ${PROJECT_SOURCE_DIR} CONFIGURE_DEPENDS
     ${PROJECT_SOURCE_DIR}/kernels/* ${PROJECT_SOURCE_DIR}/tuners/*.json
     database/embedded/* report/embedded/*)
list(TRANSFORM embedded PREPEND ${PROJECT_SOURCE_DIR}/ OUTPUT_VARIABLE embedded_paths)
add_custom_command(
  OUTPUT embedded.cpp
  COMMAND ${CMAKE_COMMAND} "-DFILES=${embedded}" -DROOT=${PROJECT_SOURCE_DIR} -DOUTPUT=embedded.cpp
          -P ${CMAKE_CURRENT_SOURCE_DIR}/support/embed.cmake
  DEPENDS ${embedded_paths} support/embed.cmake
  VERBATIM)

# All that needs no GPU library.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS support/*.cpp problem/*.cpp results/*.cpp search/*.cpp
     measure/*.cpp engine/*.cpp report/*.cpp cli/*.cpp api/*.cpp database/*.cpp
     tuners/*.cpp programs/*.cpp)
list(FILTER sources EXCLUDE REGEX "main\\.cpp$")

# What the library's own parts share. Its users need none of it.
add_library(hiptune_internals INTERFACE)
target_include_directories(hiptune_internals INTERFACE . ${PROJECT_SOURCE_DIR}/kernels)
target_compile_definitions(hiptune_internals INTERFACE HIPTUNE_VERSION="${PROJECT_VERSION}")
target_link_libraries(hiptune_internals INTERFACE fmt::fmt nlohmann_json::nlohmann_json
                      ${XXHASH_LIBRARY} ${CMAKE_DL_LIBS})

add_library(hiptune_library SHARED ${sources} embedded.cpp)
add_library(hiptune::hiptune ALIAS hiptune_library)
compile_by_folder(hiptune_library "cli|api|programs|report|database|tuners|sparse"
                  "engine|workers|measure|results|problem|file|source|expression|support")
set_target_properties(hiptune_library PROPERTIES OUTPUT_NAME hiptune EXPORT_NAME hiptune)
target_include_directories(hiptune_library PUBLIC
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:include>)
target_compile_features(hiptune_library PUBLIC cxx_std_20)
target_compile_options(hiptune_library PRIVATE -fno-semantic-interposition)
# Or a program built without optimisation would lend it its own slow copies of templates.
target_link_options(hiptune_library PRIVATE LINKER:-Bsymbolic-functions)
target_link_libraries(hiptune_library PRIVATE hiptune_internals Boost::headers CLI11::CLI11
                      Eigen3::Eigen)

add_library(hiptune_core INTERFACE)
target_link_libraries(hiptune_core INTERFACE hiptune_library hiptune_internals)

set_source_files_properties(search/covariance.cpp search/posterior.cpp PROPERTIES COMPILE_OPTIONS -O3)
target_compile_definitions(hiptune_library PRIVATE EIGEN_NO_DEBUG)

add_executable(hiptune programs/main.cpp)
target_compile_definitions(hiptune PRIVATE HIPTUNE_TUNERS="")
target_link_libraries(hiptune PRIVATE hiptune_core)
install(TARGETS hiptune)

add_subdirectory(backends)
add_subdirectory(mpi)
add_subdirectory(package)
