include(${CMAKE_CURRENT_LIST_DIR}/ermineTargets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/add_plugin.cmake)
