# `cmake --install` and `cpack`. A wheel holds only what python/CMakeLists.txt installs.
if(SKBUILD)
  return()
endif()

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

install(TARGETS jetmatch COMPONENT program)
install(FILES LICENSE README.md DESTINATION ${CMAKE_INSTALL_DOCDIR} COMPONENT program OPTIONAL)
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DOCDIR} COMPONENT program OPTIONAL)

get_property(rooms GLOBAL PROPERTY JETMATCH_ROOMS)
list(TRANSFORM rooms PREPEND jetmatch_)
install(TARGETS ${rooms} EXPORT jetmatch ARCHIVE COMPONENT library
        INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})

# The headers of the commands and the transform are public, with whatever they include.
file(GLOB headers RELATIVE ${PROJECT_SOURCE_DIR}/src src/jetmatch/commands/*/*.h src/jetmatch/gabor/*.h)
set(unread ${headers})
while(unread)
  list(POP_FRONT unread header)
  get_filename_component(folder ${header} DIRECTORY)
  install(FILES src/${header} DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/${folder} COMPONENT library)
  file(STRINGS src/${header} included REGEX "^#include \"jetmatch/")
  list(TRANSFORM included REPLACE ".*\"(.*)\".*" "\\1")
  list(REMOVE_ITEM included ${headers})
  list(APPEND headers ${included})
  list(APPEND unread ${included})
endwhile()

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/jetmatch)
install(EXPORT jetmatch NAMESPACE jetmatch:: FILE Targets.cmake DESTINATION ${package_folder}
        COMPONENT library)
write_basic_package_version_file(jetmatchConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/jetmatchConfig.cmake cmake/Dependencies.cmake
              ${PROJECT_BINARY_DIR}/jetmatchConfigVersion.cmake
        DESTINATION ${package_folder} COMPONENT library)

# Two Debian packages, so that the program alone does not bring in every library's headers.
set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The jetmatch project")
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PROGRAM_PACKAGE_NAME jetmatch)
set(CPACK_DEBIAN_PROGRAM_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PROGRAM_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PROGRAM_DESCRIPTION "The jetmatch program and its manual.")
set(CPACK_DEBIAN_LIBRARY_PACKAGE_NAME libjetmatch-dev)
set(CPACK_DEBIAN_LIBRARY_PACKAGE_SECTION libdevel)
set(CPACK_DEBIAN_LIBRARY_DESCRIPTION "Headers, static libraries and the CMake package.")
file(STRINGS cmake/packages.txt development_packages REGEX "^[a-z0-9.+-]+-dev$")
list(FILTER development_packages EXCLUDE REGEX "benchmark|fftw|gmock|gtest|python|rapidcheck")
list(JOIN development_packages ", " development_packages)
set(CPACK_DEBIAN_LIBRARY_PACKAGE_DEPENDS "pkg-config, ${development_packages}")
include(CPack)
