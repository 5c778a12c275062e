# libarrow needs the libraries of S3, Azure, Google Cloud, ORC and OpenTelemetry, which rackcast never calls. Binding
# them and their own hundred takes two thirds of the start-up. So the program first loads one small library under all
# their names, which has just the symbols that libarrow asks for. Without its folder, the loader finds the real ones.
#
# It fits one build of libarrow alone, so it is for the locked environment and not for packages.

set(stand_in_folder ${PROJECT_BINARY_DIR}/stand-ins)
get_target_property(arrow_library Arrow::arrow_shared LOCATION)
cmake_path(GET arrow_library PARENT_PATH arrow_folder)

function(rackcast_output_of result)
  execute_process(COMMAND ${ARGN} OUTPUT_VARIABLE text COMMAND_ERROR_IS_FATAL ANY)
  set(${result} "${text}" PARENT_SCOPE)
endfunction()

rackcast_output_of(dynamic_section ${CMAKE_READELF} -d ${arrow_library})
string(REGEX MATCHALL "lib(absl|aws|azure|google_cloud|opentelemetry|orc|protobuf)[^]\n]*" unused_libraries
       "${dynamic_section}")

# A symbol with a version belongs to a system library.
rackcast_output_of(wanted ${CMAKE_NM} -D -P --undefined-only --with-symbol-versions ${arrow_library})
string(REGEX MATCHALL "[^\n]+" wanted "${wanted}")
list(FILTER wanted EXCLUDE REGEX "@")
list(TRANSFORM wanted REPLACE " .*" "")
foreach(symbol IN LISTS wanted)
  set(is_wanted_${symbol} ON)
endforeach()

set(STAND_IN_SYMBOLS "")
set(count 0)
file(MAKE_DIRECTORY ${stand_in_folder})
foreach(library IN LISTS unused_libraries)
  file(CREATE_LINK libstand_in.so ${stand_in_folder}/${library} SYMBOLIC)
  rackcast_output_of(defined ${CMAKE_NM} -D -P --defined-only ${arrow_folder}/${library})
  string(REGEX MATCHALL "[^\n]+" defined "${defined}")
  foreach(line IN LISTS defined)
    if(NOT line MATCHES "^([^ ]+) (.) [0-9a-f]+ ([0-9a-f]+)")
      continue()
    endif()
    if(NOT is_wanted_${CMAKE_MATCH_1})
      continue()
    endif()
    unset(is_wanted_${CMAKE_MATCH_1})
    math(EXPR count "${count} + 1")
    if(CMAKE_MATCH_2 STREQUAL "T" OR CMAKE_MATCH_2 STREQUAL "W")
      string(APPEND STAND_IN_SYMBOLS "[[gnu::alias(\"stop\")]] void function_${count}() asm(\"${CMAKE_MATCH_1}\");\n")
    else()
      string(APPEND STAND_IN_SYMBOLS "alignas(16) char data_${count}[0x${CMAKE_MATCH_3}] asm(\"${CMAKE_MATCH_1}\");\n")
    endif()
  endforeach()
endforeach()

configure_file(${CMAKE_CURRENT_LIST_DIR}/stand_in.cpp.in stand_in.cpp @ONLY)
add_library(stand_in SHARED ${PROJECT_BINARY_DIR}/stand_in.cpp)
# With no name of its own, the program records it under each name that it is linked by.
set_target_properties(stand_in PROPERTIES NO_SONAME ON LIBRARY_OUTPUT_DIRECTORY ${stand_in_folder}
                                          CXX_VISIBILITY_PRESET default)
add_dependencies(rackcast stand_in)

list(TRANSFORM unused_libraries PREPEND "-l:")
target_link_options(rackcast PRIVATE LINKER:--push-state,--no-as-needed ${unused_libraries} LINKER:--pop-state)
# The linker and the loader must look here before the environment's folder, which the environment's flags name.
# The first is relative, since the linker does not escape spaces in its list of dependencies.
string(PREPEND CMAKE_EXE_LINKER_FLAGS
       "-Lstand-ins -Wl,-rpath,'$ORIGIN/stand-ins:$ORIGIN/../lib/rackcast/stand-ins' ")
install(DIRECTORY ${stand_in_folder} DESTINATION lib/rackcast COMPONENT program)
