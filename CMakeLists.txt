cmake_minimum_required(VERSION 3.25)
project(jetmatch VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "Place brain sections in an atlas and compare shapes with Gabor jets")

option(JETMATCH_TESTS "Build the tests and the benchmark programs" OFF)
option(JETMATCH_PYTHON "Build the Python module, which needs nanobind" OFF)
option(JETMATCH_QUICK_BUILD "Compile sooner, for a build that is made once" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers -fno-math-errno
                    -fno-semantic-interposition)

include(cmake/Dependencies.cmake)
include(cmake/Rooms.cmake)
if(JETMATCH_TESTS)
  enable_testing()
  find_package(GTest REQUIRED)
  find_package(rapidcheck REQUIRED)
endif()

# In order: a room may use only those before it.
foreach(room base geometry image gabor registration atlas study placement series stacking shapes
             measure simulate io ingest store report results counting cohort exporting editor
             commands)
  add_subdirectory(src/jetmatch/${room})
endforeach()
add_subdirectory(cli)
add_subdirectory(python)
if(JETMATCH_TESTS)
  add_subdirectory(bench)
endif()
include(cmake/QuickBuild.cmake)
include(cmake/Install.cmake)
