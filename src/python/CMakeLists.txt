# The Python module, and the install component `wheel`, which pip packs into the package's folder.
find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module
             OPTIONAL_COMPONENTS Development.SABIModule)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
                OUTPUT_VARIABLE nanobind_DIR OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

# It sees only the public headers. From Python 3.12 on, one build serves all later versions.
nanobind_add_module(_native STABLE_ABI NOMINSIZE NB_SUPPRESS_WARNINGS
                    arrays.cpp call_reader.cpp dispatcher.cpp external_kernels.cpp memory.cpp
                    module.cpp problems.cpp searches.cpp values.cpp)
target_link_libraries(_native PRIVATE hiptune::hiptune)
# With RUNPATH, the module would bring the system's libstdc++ into a conda environment, whose own
# packages need a newer one.
target_link_options(_native PRIVATE LINKER:--disable-new-dtags)
set_target_properties(_native PROPERTIES
  UNITY_BUILD ON
  INSTALL_RPATH $ORIGIN/lib
  LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
add_custom_target(hiptune_python DEPENDS _native hiptune hiptune_workers)

set(in_wheel COMPONENT wheel EXCLUDE_FROM_ALL)
install(TARGETS _native DESTINATION . ${in_wheel})
install(TARGETS hiptune DESTINATION bin ${in_wheel})
install(TARGETS hiptune_library RUNTIME_DEPENDENCY_SET needed
        LIBRARY DESTINATION lib NAMELINK_SKIP ${in_wheel})
install(TARGETS hiptune-measure-cpu RUNTIME_DEPENDENCY_SET needed DESTINATION libexec/hiptune ${in_wheel})
foreach(part hiptune-compile-cpu hiptune-compile-amd hiptune-compile-nvidia hiptune-measure-amd
             hiptune-measure-nvidia hiptune_launch_cpu hiptune_launch_amd hiptune_launch_nvidia
             hiptune_launch_amd_unlinked hiptune-read-source hiptune_mpi hiptune_watch_build
             hiptune_record_amd hiptune_record_nvidia)
  if(TARGET ${part})
    install(TARGETS ${part} DESTINATION libexec/hiptune ${in_wheel})
  endif()
endforeach()
install(DIRECTORY ${PROJECT_BINARY_DIR}/share/hiptune DESTINATION share ${in_wheel})
# The GPU workers need only their vendors' libraries beyond these. Every system has the ones left out.
install(RUNTIME_DEPENDENCY_SET needed DESTINATION lib ${in_wheel}
        PRE_EXCLUDE_REGEXES "^ld-" "^lib(c|m|dl|rt|pthread|gcc_s|stdc\\+\\+|z)\\.so")
cmake_path(GET Python_EXECUTABLE PARENT_PATH python_programs)
find_program(patchelf patchelf HINTS ${python_programs} REQUIRED NO_CACHE)
install(CODE "set(PATCHELF \"${patchelf}\")" SCRIPT bundled_libraries.cmake ${in_wheel})
