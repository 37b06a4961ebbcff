# ermine_add_plugin(NAME source... [DIRECTORY folder])
#
# Builds NAME.so, which specs call NAME, into `folder` (default: plugins/ in the build tree).
function(ermine_add_plugin name)
  cmake_parse_arguments(PARSE_ARGV 1 ARG "" "DIRECTORY" "")
  if(NOT ARG_DIRECTORY)
    set(ARG_DIRECTORY ${CMAKE_BINARY_DIR}/plugins)
  endif()
  add_library(${name} MODULE ${ARG_UNPARSED_ARGUMENTS})
  target_link_libraries(${name} PRIVATE ermine::core)
  # These let the compiler turn a loop over a formula into vector code. They change no result.
  target_compile_options(${name} PRIVATE -fno-math-errno -fno-trapping-math)
  set_target_properties(${name} PROPERTIES PREFIX "" SUFFIX .so LIBRARY_OUTPUT_DIRECTORY ${ARG_DIRECTORY}
                        CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
endfunction()
