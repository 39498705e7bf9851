# hiptune_add_tuner(NAME PROBLEM file.json): a program that tunes this file, read when it runs.
# hiptune_add_tuner(NAME SOURCES main.cpp...): a program with a main of your own.
function(hiptune_add_tuner name)
  cmake_parse_arguments(PARSE_ARGV 1 tuner "" "PROBLEM" "SOURCES")
  if(tuner_UNPARSED_ARGUMENTS OR (tuner_PROBLEM AND tuner_SOURCES) OR NOT (tuner_PROBLEM OR tuner_SOURCES))
    message(FATAL_ERROR "hiptune_add_tuner(${name}): give either PROBLEM file or SOURCES files")
  endif()
  if(tuner_PROBLEM)
    cmake_path(ABSOLUTE_PATH tuner_PROBLEM)
    string(REGEX REPLACE "([\\\\\"])" "\\\\\\1" problem "${tuner_PROBLEM}")
    set(tuner_SOURCES ${CMAKE_CURRENT_BINARY_DIR}/${name}_main.cpp)
    file(CONFIGURE OUTPUT ${tuner_SOURCES} @ONLY CONTENT [[
#include <hiptune/hiptune.hpp>

int main(int argc, char** argv) { return hiptune::run("@problem@", argc, argv); }
]])
  endif()
  add_executable(${name} ${tuner_SOURCES})
  target_link_libraries(${name} PRIVATE hiptune::hiptune)
  if(TARGET hiptune_workers)
    add_dependencies(${name} hiptune_workers)
  endif()
endfunction()
