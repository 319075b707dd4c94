# Each source file here is one timing program, built only on request.
find_package(benchmark REQUIRED)
pkg_check_modules(fftw REQUIRED IMPORTED_TARGET fftw3f)
add_custom_target(benchmarks)
file(GLOB sources CONFIGURE_DEPENDS *.cc)
foreach(source ${sources})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} EXCLUDE_FROM_ALL ${source})
  target_link_libraries(${name} PRIVATE jetmatch::commands benchmark::benchmark PkgConfig::fftw PkgConfig::hwy
                                        fmt::fmt TBB::tbb)
  add_dependencies(benchmarks ${name})
endforeach()
