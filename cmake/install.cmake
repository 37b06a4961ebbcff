# Every path is relative to the prefix, so an installation can be moved.
include(CMakePackageConfigHelpers)

set_target_properties(ermine_runner PROPERTIES INSTALL_RPATH "$ORIGIN/../lib")
install(TARGETS ermine_core ermine_runner EXPORT ermineTargets RUNTIME DESTINATION bin LIBRARY DESTINATION lib)
install(DIRECTORY framework/base framework/numerics framework/model framework/data
        DESTINATION include/ermine FILES_MATCHING PATTERN "*.hpp")
install(DIRECTORY experiments plugins/template DESTINATION share/ermine)

install(EXPORT ermineTargets NAMESPACE ermine:: DESTINATION lib/cmake/ermine)
write_basic_package_version_file(ermineConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES cmake/ermineConfig.cmake cmake/add_plugin.cmake ${PROJECT_BINARY_DIR}/ermineConfigVersion.cmake
        DESTINATION lib/cmake/ermine)
