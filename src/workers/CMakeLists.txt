# The worker programs of each backend that this build has, and the module that speaks MPI.
add_custom_target(hiptune_workers)

foreach(role compile measure)
  add_library(hiptune_${role}_main OBJECT programs/${role}_main.cpp)
  target_precompile_headers(hiptune_${role}_main REUSE_FROM hiptune_precompiled)
  target_link_libraries(hiptune_${role}_main PUBLIC hiptune_layer_workers)
  foreach(backend cpu amd nvidia)
    if(NOT TARGET hiptune_${backend}_${role})
      continue()
    endif()
    set(name hiptune-${role}-${backend})
    add_executable(${name})
    target_link_libraries(${name} PRIVATE hiptune_${role}_main hiptune_${backend}_${role})
    set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY
                                             ${PROJECT_BINARY_DIR}/libexec/hiptune)
    add_dependencies(hiptune_workers ${name} hiptune_launch_${backend})
    install(TARGETS ${name} DESTINATION libexec/hiptune)
  endforeach()
endforeach()

if(TARGET hiptune-measure-nvidia)
  # They may be linked to the toolkit's stub of the driver, which they must not find when they run.
  set_target_properties(hiptune-measure-nvidia hiptune_launch_nvidia PROPERTIES
    BUILD_WITH_INSTALL_RPATH ON
    INSTALL_RPATH_USE_LINK_PATH OFF
    INSTALL_RPATH "${CMAKE_INSTALL_RPATH};${HIPTUNE_CUDA_LIBRARY_DIR}")
endif()

if(TARGET hiptune-compile-nvidia)
  # In a wheel, it can also take the NVRTC that PyTorch or CuPy has installed beside it.
  set_property(TARGET hiptune-compile-nvidia APPEND PROPERTY INSTALL_RPATH ${HIPTUNE_CUDA_LIBRARY_DIR}
               $ORIGIN/../../../nvidia/cu13/lib $ORIGIN/../../../nvidia/cuda_nvrtc/lib)
endif()

set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI QUIET COMPONENTS CXX)
if(NOT MPI_CXX_FOUND)
  message(STATUS "MPI: no, it was not found (install libopenmpi-dev, or set MPI_HOME)")
  return()
endif()
add_library(hiptune_mpi MODULE mpi/mpi_transport.cpp)
target_include_directories(hiptune_mpi PRIVATE ${PROJECT_BINARY_DIR}/layers/workers)
target_link_libraries(hiptune_mpi PRIVATE MPI::MPI_CXX)
set_target_properties(hiptune_mpi PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/libexec/hiptune)
add_dependencies(hiptune_workers hiptune_mpi)
install(TARGETS hiptune_mpi DESTINATION libexec/hiptune)
message(STATUS "MPI: yes")
