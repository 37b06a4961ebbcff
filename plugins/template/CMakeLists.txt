# Copy this folder, keep the plugins that you need, and build them against an installed ermine:
#
#   cmake -S . -B build -DCMAKE_PREFIX_PATH=PREFIX && cmake --build build
#   ermine run example.yaml --plugin-path build/plugins
cmake_minimum_required(VERSION 3.21)
project(my_ermine_plugins LANGUAGES CXX)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
if(NOT TARGET ermine::core)
  find_package(ermine REQUIRED)
endif()

ermine_add_plugin(log_cosh log_cosh.cpp)
ermine_add_plugin(berhu berhu.cpp)
ermine_add_plugin(saturating saturating.cpp)
ermine_add_plugin(pinball pinball.cpp)
ermine_add_plugin(least_known least_known.cpp)

add_executable(example example.cpp)
target_link_libraries(example PRIVATE ermine::ermine)
