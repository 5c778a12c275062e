if(RACKCAST_FUZZ)
  add_subdirectory(fuzz)
  return()
endif()

find_package(GTest REQUIRED)

# One program holds every C++ test.
add_executable(rackcast_tests)
rackcast_add_sources(rackcast_tests ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
target_include_directories(rackcast_tests PRIVATE .)
rackcast_precompile(rackcast_tests <gtest/gtest.h> <gmock/gmock.h>)
target_link_libraries(rackcast_tests PRIVATE rackcast_core GTest::gmock_main)
if(NOT RACKCAST_SANITIZERS)
  # Tests compile three times faster unoptimised, and spend their time in the library.
  target_compile_options(rackcast_tests PRIVATE -O0)
endif()
add_test(NAME unit COMMAND rackcast_tests --gtest_brief=1)

# Preloaded into the program, so it must stay out of the one above.
get_target_property(sources rackcast_tests SOURCES)
list(FILTER sources EXCLUDE REGEX "/file_faults\\.cpp$")
set_target_properties(rackcast_tests PROPERTIES SOURCES "${sources}")
add_library(file_faults MODULE commands/file_faults.cpp)
add_dependencies(rackcast_tests file_faults)

# Each Python file drives the built program as a user would.
find_program(PYTHON python3 REQUIRED)
file(GLOB scripts CONFIGURE_DEPENDS commands/test_*.py)
foreach(script IN LISTS scripts)
  cmake_path(GET script STEM name)
  string(REGEX REPLACE "^test_" "" name ${name})
  add_test(NAME ${name} COMMAND ${PYTHON} -B ${script})
  set_tests_properties(${name} PROPERTIES
    ENVIRONMENT "RACKCAST=$<TARGET_FILE:rackcast>;RACKCAST_SANITIZERS=${RACKCAST_SANITIZERS}"
    SKIP_RETURN_CODE 77)
endforeach()

# The report, in a real browser.
add_test(NAME browser COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/browser/run)
set_tests_properties(browser PROPERTIES
  ENVIRONMENT "RACKCAST=$<TARGET_FILE:rackcast>;RACKCAST_SANITIZERS=${RACKCAST_SANITIZERS}"
  SKIP_RETURN_CODE 77)

# The longest tests start first, so that no core waits for one of them at the end.
set_tests_properties(browser unit every_step fault_cases conformance PROPERTIES COST 100)
