if(NOT JETMATCH_PYTHON)
  return()
endif()

find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

# With build/python on PYTHONPATH, the package imports straight from the build folder.
set(package ${CMAKE_CURRENT_BINARY_DIR}/jetmatch)
file(GLOB modules CONFIGURE_DEPENDS jetmatch/*.py jetmatch/*.pyi jetmatch/py.typed)
file(MAKE_DIRECTORY ${package}/bin)
file(CREATE_LINK ${PROJECT_BINARY_DIR}/jetmatch ${package}/bin/jetmatch SYMBOLIC)
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/_jetmatch_launcher
     ${CMAKE_CURRENT_BINARY_DIR}/_jetmatch_launcher SYMBOLIC)
# Python would prefer a module that an older build made for one version of Python.
file(REMOVE ${package}/_core.${Python_SOABI}.so)
foreach(module ${modules})
  get_filename_component(name ${module} NAME)
  file(CREATE_LINK ${module} ${package}/${name} SYMBOLIC)
endforeach()

file(GLOB bindings CONFIGURE_DEPENDS bindings/*.cc)
# The part of nanobind that depends on Python's version comes from the package nanobind-backend.
nanobind_add_module(jetmatch_python NB_SUPPRESS_WARNINGS BACKEND_MODULE nanobind_backend
                    STABLE_ABI_VERSION 3.11 ${bindings})
target_link_libraries(jetmatch_python PRIVATE jetmatch::commands fmt::fmt)
set_target_properties(jetmatch_python PROPERTIES OUTPUT_NAME _core
                                                 LIBRARY_OUTPUT_DIRECTORY ${package})

if(SKBUILD)
  install(TARGETS jetmatch_python DESTINATION jetmatch)
  install(TARGETS jetmatch DESTINATION jetmatch/bin)
  # libvips loads these at run time, so auditwheel would not find them. See io/vips_plugins.h.
  string(REGEX MATCH "^[0-9]+\\.[0-9]+" vips_series ${vips_VERSION})
  foreach(plugin openslide heif jxl)
    install(FILES ${vips_LIBDIR}/vips-modules-${vips_series}/vips-${plugin}.so
            DESTINATION jetmatch/vips OPTIONAL)
  endforeach()
endif()
