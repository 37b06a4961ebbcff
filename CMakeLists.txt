cmake_minimum_required(VERSION 3.21)
project(ermine VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "What each training row does to a penalised linear model")

option(ERMINE_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(ERMINE_MPI "Build the MPI module, if MPI is found" ON)
option(ERMINE_ARROW "Build the module for Parquet and Feather, if Arrow is found" ON)
option(ERMINE_PYTHON "Build the Python package" OFF)
option(ERMINE_SANITIZE "Build with the address and undefined-behaviour sanitizers" OFF)
if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)  # keeps the chosen build of OpenBLAS, and a conda environment's libraries
# The build tree has the layout of an installation, so one rule finds the plugins in both.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)  # GCC 12 raises these falsely inside std::string and std::optional
  add_compile_options(-Wno-maybe-uninitialized -Wno-restrict -Wno-stringop-overflow -Wno-array-bounds)
endif()
if(ERMINE_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=undefined -D_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=address,undefined)
endif()

# An installed target is built with the search path that it keeps. Otherwise CMake makes room for that path by
# padding the build's with colons, and the loader takes an empty entry for the current folder.
function(ermine_finds_libraries_in target folder)
  set_target_properties(${target} PROPERTIES INSTALL_RPATH ${folder} BUILD_WITH_INSTALL_RPATH ON)
endfunction()

include(third_party/dependencies.cmake)
include(cmake/add_plugin.cmake)
add_subdirectory(framework)
add_subdirectory(plugins)
include(cmake/install.cmake)
if(ERMINE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
