# Every path is relative to the prefix, so an installation can be moved.
include(CMakePackageConfigHelpers)

ermine_finds_libraries_in(ermine_runner "$ORIGIN/../lib")
ermine_finds_libraries_in(ermine_library "$ORIGIN")
ermine_finds_libraries_in(ermine_core "$ORIGIN")
install(TARGETS ermine_core ermine_library ermine_runner EXPORT ermineTargets RUNTIME DESTINATION bin LIBRARY DESTINATION lib)
install(DIRECTORY framework/ermine/base framework/ermine/numerics framework/ermine/model framework/ermine/data
                  framework/ermine/output
        DESTINATION include/ermine FILES_MATCHING PATTERN "*.hpp" PATTERN json_tree.hpp EXCLUDE)
install(FILES framework/ermine/pipeline/session.hpp DESTINATION include/ermine/pipeline)
install(DIRECTORY experiments plugins/template DESTINATION share/ermine)

install(EXPORT ermineTargets NAMESPACE ermine:: DESTINATION lib/cmake/ermine)
write_basic_package_version_file(ermineConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES cmake/ermineConfig.cmake cmake/add_plugin.cmake ${PROJECT_BINARY_DIR}/ermineConfigVersion.cmake
        DESTINATION lib/cmake/ermine)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB)
  set(CPACK_PACKAGE_CONTACT "The ermine maintainers")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION science)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_DEPENDS libopenblas0-openmp)
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "gnuplot-nox | gnuplot")
  include(CPack)
endif()
