# JETMATCH_QUICK_BUILD shortens a build that is made once, as by `pip install .`, and optimises no
# less. It precompiles the libraries' headers, and joins each room's sources. It is off otherwise,
# because ccache and clang-tidy could then do little.
if(NOT JETMATCH_QUICK_BUILD)
  return()
endif()
find_package(Python 3.11 REQUIRED COMPONENTS Interpreter)

# None of our own, so a room still sees only the rooms that it uses.
set(common_headers
    <algorithm> <array> <atomic> <chrono> <cmath> <filesystem> <functional> <map> <memory> <mutex>
    <numbers> <numeric> <optional> <set> <span> <sstream> <stdexcept> <string> <vector>
    <fmt/format.h> <opencv2/core.hpp> <opencv2/imgproc.hpp>)
# Left alone, GCC collects its garbage from 128 MB on. The unit is the kilobyte.
set(quick_options -w -pthread $<$<CXX_COMPILER_ID:GNU>:--param=ggc-min-heapsize=700000>)

file(CONFIGURE OUTPUT empty.cc CONTENT "")
add_library(precompiled OBJECT ${PROJECT_BINARY_DIR}/empty.cc)
target_link_libraries(precompiled PUBLIC found::opencv fmt::fmt)
target_precompile_headers(precompiled PRIVATE ${common_headers} <nlohmann/json.hpp>)
target_compile_options(precompiled PRIVATE ${quick_options})

get_property(rooms GLOBAL PROPERTY JETMATCH_ROOMS)
foreach(room ${rooms})
  set(library jetmatch_${room})
  get_target_property(sources ${library} SOURCES)
  list(FILTER sources INCLUDE REGEX "\\.cc$")
  execute_process(COMMAND ${Python_EXECUTABLE} ${CMAKE_CURRENT_LIST_DIR}/join_sources.py
                          ${PROJECT_SOURCE_DIR}/src ${PROJECT_BINARY_DIR}/joined/${room} ${sources}
                  OUTPUT_VARIABLE joined COMMAND_ERROR_IS_FATAL ANY)
  set_property(TARGET ${library} PROPERTY SOURCES ${joined})

  # A precompiled header serves only code with the same options and definitions.
  target_compile_options(${library} PRIVATE ${quick_options})
  target_compile_definitions(${library} PRIVATE
                             $<TARGET_PROPERTY:precompiled,INTERFACE_COMPILE_DEFINITIONS>)
  target_include_directories(${library} SYSTEM PRIVATE ${opencv_headers})
  target_precompile_headers(${library} REUSE_FROM precompiled)
endforeach()

if(TARGET jetmatch_python)
  target_precompile_headers(jetmatch_python PRIVATE <nanobind/nanobind.h> ${common_headers})
  target_compile_options(jetmatch_python PRIVATE ${quick_options})
endif()
