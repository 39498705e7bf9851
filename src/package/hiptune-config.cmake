include(${CMAKE_CURRENT_LIST_DIR}/hiptune-targets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/hiptune-add-tuner.cmake)
