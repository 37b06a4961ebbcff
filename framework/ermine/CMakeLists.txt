# The core is what plugins link. It has no Eigen in it, so a plugin may be compiled with any flags.
set(plain_numerics numerics/network.cpp numerics/quadrature.cpp numerics/roots.cpp numerics/surface.cpp numerics/testing.cpp)
file(GLOB core_sources CONFIGURE_DEPENDS base/*.cpp model/*.cpp data/*.cpp)
add_library(ermine_core SHARED ${core_sources} ${plain_numerics})
add_library(ermine::core ALIAS ermine_core)
set_target_properties(ermine_core PROPERTIES EXPORT_NAME core)
target_compile_features(ermine_core PUBLIC cxx_std_20)
target_compile_options(ermine_core PUBLIC -fopenmp-simd PRIVATE -fno-math-errno -fno-trapping-math)
target_compile_definitions(ermine_core PUBLIC EIGEN_MAX_ALIGN_BYTES=64)
target_include_directories(ermine_core PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/framework> $<INSTALL_INTERFACE:include>)
target_include_directories(ermine_core SYSTEM PRIVATE ${OPENBLAS_INCLUDE})
target_link_libraries(ermine_core PRIVATE Boost::headers fmt::fmt OpenMP::OpenMP_CXX ZLIB::ZLIB LibArchive::LibArchive
                      pugixml::pugixml ${READSTAT_LIBRARY} ${CMAKE_DL_LIBS} ${XXHASH_LIBRARY} ${OPENBLAS_LIBRARY} ${LAPACKE_LIBRARY})

# The engine is everything from the solvers to the pipeline.
file(GLOB_RECURSE engine_sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
list(FILTER engine_sources EXCLUDE REGEX "^(base|model|data|cli)/")
list(REMOVE_ITEM engine_sources ${plain_numerics} pipeline/session.cpp)
add_library(ermine_engine STATIC ${engine_sources})
target_compile_options(ermine_engine PRIVATE -fno-math-errno -fno-trapping-math)
target_compile_definitions(ermine_engine PUBLIC EIGEN_USE_BLAS EIGEN_DONT_PARALLELIZE PRIVATE BOOST_DLL_USE_STD_FS)
set_source_files_properties(pipeline/provenance.cpp PROPERTIES COMPILE_DEFINITIONS
  "ERMINE_VERSION=\"${PROJECT_VERSION}\";ERMINE_COMPILER=\"${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}\"")
target_include_directories(ermine_engine SYSTEM PRIVATE ${OPENBLAS_INCLUDE})
target_link_libraries(ermine_engine PUBLIC ermine_core Eigen3::Eigen fmt::fmt ${OPENBLAS_LIBRARY}
                      PRIVATE Boost::headers yaml-cpp::yaml-cpp nlohmann_json::nlohmann_json ${LAPACKE_LIBRARY} ${CMAKE_DL_LIBS})
target_precompile_headers(ermine_engine PRIVATE <Eigen/Core> <filesystem> <functional> <map> <memory> <mutex> <fmt/format.h>)

# A unity build, which the linter and the sanitizers use, joins the files of each folder. So a name that is private
# to a file must be unique in its folder.
foreach(source ${engine_sources} ${core_sources} ${plain_numerics})
  cmake_path(GET source PARENT_PATH folder)
  cmake_path(GET folder FILENAME folder)
  set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${folder})
endforeach()
set_target_properties(ermine_core ermine_engine PROPERTIES UNITY_BUILD_MODE GROUP)

file(GLOB cli_sources CONFIGURE_DEPENDS cli/*.cpp)
add_executable(ermine_runner ${cli_sources})
set_target_properties(ermine_runner PROPERTIES OUTPUT_NAME ermine EXPORT_NAME runner)
set_source_files_properties(cli/main.cpp PROPERTIES COMPILE_OPTIONS -O1)
target_link_libraries(ermine_runner PRIVATE ermine_engine CLI11::CLI11)

# The engine behind one small interface, for C++ programs and for Python.
add_library(ermine_library SHARED pipeline/session.cpp)
add_library(ermine::ermine ALIAS ermine_library)
set_target_properties(ermine_library PROPERTIES OUTPUT_NAME ermine EXPORT_NAME ermine)
target_link_libraries(ermine_library PUBLIC ermine_core PRIVATE ermine_engine)

if(TARGET MPI::MPI_CXX)
  add_library(ermine_mpi MODULE cli/mpi/mpi_team.cpp)
  set_target_properties(ermine_mpi PROPERTIES PREFIX "" OUTPUT_NAME mpi_team
                        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/ermine)
  target_link_libraries(ermine_mpi PRIVATE ermine_core MPI::MPI_CXX)
  ermine_finds_libraries_in(ermine_mpi "$ORIGIN/..")
  add_dependencies(ermine_runner ermine_mpi)
  install(TARGETS ermine_mpi LIBRARY DESTINATION lib/ermine)
endif()

if(ERMINE_ARROW AND Parquet_FOUND AND Parquet_VERSION VERSION_GREATER_EQUAL 25)
  add_library(ermine_arrow MODULE data/arrow/arrow_reader.cpp)
  set_target_properties(ermine_arrow PROPERTIES PREFIX "" OUTPUT_NAME arrow_reader
                        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/ermine)
  target_link_libraries(ermine_arrow PRIVATE ermine_core Parquet::parquet_shared)
  ermine_finds_libraries_in(ermine_arrow "$ORIGIN/..")
  add_dependencies(ermine_runner ermine_arrow)
  add_dependencies(ermine_library ermine_arrow)
  install(TARGETS ermine_arrow LIBRARY DESTINATION lib/ermine)
endif()
