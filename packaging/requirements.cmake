# Finds the compiler, the libraries, npm and esbuild. Whoever lacks some learns of them all at once, with their packages.

set(missing "")
function(rackcast_stop_if_missing)
  if(missing)
    list(JOIN missing "\n  " missing)
    message(FATAL_ERROR "rackcast cannot be built without:\n  ${missing}\n"
                        "In brackets are the packages of conda-forge. The file packaging/pip-environment.yml lists all "
                        "that a build needs: create that environment and activate it, as docs/install.md describes.")
  endif()
endfunction()

# Looks afresh after a failure, since the user may have mended it.
macro(rackcast_require_headers result description code)
  check_cxx_source_compiles("${code}\nint main() {}" ${result})
  if(NOT ${result})
    unset(${result} CACHE)
    list(APPEND missing "${description}")
  endif()
endmacro()

macro(rackcast_require_package name description)
  find_package(${name} QUIET)
  if(NOT ${name}_FOUND)
    list(APPEND missing "${description}")
  endif()
endmacro()

set(compiler "GCC 14 or newer (gxx_linux-64)")
include(CheckLanguage)
check_language(CXX)
if(NOT CMAKE_CXX_COMPILER)
  unset(CMAKE_CXX_COMPILER CACHE)
  list(APPEND missing "${compiler}: no working C++ compiler was found")
  rackcast_stop_if_missing()
endif()
enable_language(CXX)
if(NOT cxx_std_23 IN_LIST CMAKE_CXX_COMPILE_FEATURES)
  list(APPEND missing "${compiler}: ${CMAKE_CXX_COMPILER} is version ${CMAKE_CXX_COMPILER_VERSION}")
  rackcast_stop_if_missing()
endif()

include(CheckCXXSourceCompiles)
set(CMAKE_REQUIRED_QUIET ON)
rackcast_require_headers(HAS_CXX23_LIBRARY "${compiler}: ${CMAKE_CXX_COMPILER} is version ${CMAKE_CXX_COMPILER_VERSION}"
  "#include <version>\n#if !__cpp_lib_format || !__cpp_lib_ranges_to_container\n#error\n#endif")
rackcast_require_headers(HAS_BOOST_HEADERS "Boost's headers, with Hash2 (libboost-headers)"
  "#if !__has_include(<boost/hash2/xxh3.hpp>)\n#error\n#endif")

find_package(Threads REQUIRED)
rackcast_require_package(Parquet "Apache Arrow's C++ libraries, with Parquet (libarrow, libparquet)")
rackcast_require_package(nlohmann_json "JSON for Modern C++ (nlohmann_json)")
rackcast_require_package(yaml-cpp "yaml-cpp (yaml-cpp)")
rackcast_require_package(SQLite3 "SQLite (libsqlite)")
rackcast_require_package(CLI11 "CLI11 (cli11)")

if(RACKCAST_PYTHON)
  find_package(Python 3.12 QUIET COMPONENTS Interpreter Development.Module)
  if(Python_FOUND)
    if(NOT nanobind_ROOT)
      execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
                      OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
    endif()
    rackcast_require_package(nanobind "nanobind, for ${Python_EXECUTABLE} (nanobind)")
  else()
    list(APPEND missing "Python 3.12 or newer, with its headers (python)")
  endif()
endif()

find_program(ESBUILD esbuild)
if(NOT ESBUILD)
  list(APPEND missing "esbuild, which bundles the report's script (esbuild)")
endif()

if(RACKCAST_UPLOT)
  if(NOT EXISTS ${RACKCAST_UPLOT}/dist/uPlot.iife.min.js)
    list(APPEND missing "uPlot's npm package, which is not in RACKCAST_UPLOT=${RACKCAST_UPLOT}")
  endif()
else()
  find_program(NPM npm)
  if(NOT NPM)
    list(APPEND missing "npm, which fetches uPlot for the report's charts (nodejs)")
  endif()
endif()

rackcast_stop_if_missing()
