find_package(doctest REQUIRED)

file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS framework/*.cpp plugins/*.cpp support/*.cpp)
add_executable(ermine_tests ${test_sources})
set_source_files_properties(support/main.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)  # it holds doctest's implementation
target_link_libraries(ermine_tests PRIVATE ermine_engine doctest::doctest LibArchive::LibArchive ${READSTAT_LIBRARY})
target_include_directories(ermine_tests PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_options(ermine_tests PRIVATE -O1)
target_compile_definitions(ermine_tests PRIVATE ERMINE_SHARED="${PROJECT_SOURCE_DIR}/../shared")
target_precompile_headers(ermine_tests PRIVATE <Eigen/Core> <filesystem> <functional> <map> <mutex> <fmt/format.h>)
add_dependencies(ermine_tests ermine_runner)
add_test(NAME units COMMAND ermine_tests)

# Outside plugins for the tests of the runner: the template's, and some that must be refused.
add_subdirectory(${PROJECT_SOURCE_DIR}/plugins/template template)
file(GLOB faulty_sources CONFIGURE_DEPENDS faulty_plugins/*.cpp)
foreach(source ${faulty_sources})
  cmake_path(GET source STEM name)
  ermine_add_plugin(${name} ${source} DIRECTORY ${PROJECT_BINARY_DIR}/faulty_plugins/${name})
endforeach()
