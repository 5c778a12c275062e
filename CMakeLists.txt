cmake_minimum_required(VERSION 3.28)
# The program, the module and the packages all take their version from this line.
project(rackcast VERSION 0.3.0 LANGUAGES NONE)

option(RACKCAST_TESTS "Build the tests" ON)
option(RACKCAST_PYTHON "Build the Python package" ON)
set(RACKCAST_SANITIZERS "" CACHE STRING "The value of -fsanitize=, or empty")
set(RACKCAST_UPLOT "" CACHE PATH "A folder with uPlot's npm package; if empty, npm fetches it")

set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
option(CMAKE_UNITY_BUILD "Compile each folder as one unit, in under half the time" ON)
# What is installed finds its libraries with an empty environment, as in a batch job.
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)
set(CMAKE_BUILD_TYPE Release CACHE STRING "Release or Debug")
set(CMAKE_CXX_FLAGS_RELEASE -O2 CACHE STRING "The flags that are tested and measured")

# An interpreter without a sanitizer's runtime cannot load a module that needs it.
if(RACKCAST_SANITIZERS)
  set(RACKCAST_PYTHON OFF)
endif()

include(packaging/requirements.cmake)

# Without contraction, every machine computes the same bits.
add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers -ffp-contract=off -fno-math-errno)
if(RACKCAST_SANITIZERS)
  add_compile_options(-fsanitize=${RACKCAST_SANITIZERS} -fno-sanitize-recover=all)
  add_link_options(-fsanitize=${RACKCAST_SANITIZERS})
  add_compile_definitions(_GLIBCXX_ASSERTIONS RACKCAST_SANITIZED)
endif()
if(CMAKE_UNITY_BUILD)
  # GCC then takes every source for a header, and so warns of its private types.
  add_compile_options($<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
endif()

find_program(CCACHE ccache)
if(CCACHE)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CCACHE} base_dir=${PROJECT_SOURCE_DIR} hash_dir=false
      sloppiness=pch_defines,time_macros,include_file_mtime,include_file_ctime)
endif()

function(rackcast_precompile target)
  target_precompile_headers(${target} PRIVATE
    <algorithm> <array> <chrono> <cmath> <filesystem> <format> <functional> <map> <memory> <mutex> <optional>
    <ranges> <set> <span> <stop_token> <string> <unordered_map> <variant> <vector> ${ARGN})
endfunction()

# Adds the sources that match. A unity build joins only files of one folder, so that a
# private name has to be unique in its folder alone.
function(rackcast_add_sources target root)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${ARGN})
  target_sources(${target} PRIVATE ${sources})
  set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
  foreach(source IN LISTS sources)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(RELATIVE_PATH folder BASE_DIRECTORY ${root})
    # Clang's analyser follows included sources only from a file with this word in its name.
    string(MAKE_C_IDENTIFIER "UnifiedSource_${folder}" group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()

add_library(rackcast_core STATIC)
foreach(folder base io model traces config schedule hosts engine replay grid results store study twin climate commands)
  rackcast_add_sources(rackcast_core ${PROJECT_SOURCE_DIR}/src src/${folder}/*.cpp)
endforeach()
target_include_directories(rackcast_core PUBLIC src)
rackcast_precompile(rackcast_core)
target_link_libraries(rackcast_core
  PUBLIC Threads::Threads
  PRIVATE Parquet::parquet_shared nlohmann_json::nlohmann_json yaml-cpp::yaml-cpp SQLite3::SQLite3)
configure_file(src/base/version.cpp.in version.cpp)
target_sources(rackcast_core PRIVATE ${PROJECT_BINARY_DIR}/version.cpp)
include(web/embed.cmake)

add_executable(rackcast)
rackcast_add_sources(rackcast ${PROJECT_SOURCE_DIR}/src src/cli/*.cpp)
rackcast_precompile(rackcast)
target_link_libraries(rackcast PRIVATE rackcast_core CLI11::CLI11)
include(packaging/install_rules.cmake)

if(RACKCAST_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()

if(RACKCAST_PYTHON)
  add_subdirectory(src/python)
endif()
