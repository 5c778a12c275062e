# The fuzzer. Only the parsers are compiled for it; all else that it calls comes from the ordinary build.
add_library(rackcast_parsers OBJECT)
set(parsers
  io/csv_records io/csv_writer io/ini_parser io/json io/table_header io/text_file io/typed_number io/typed_table io/typed_time
  io/yaml_node
  load/sacct_rows load/imports/imported_workload load/imports/sacct_jobs load/imports/swf load/imports/wfformat
  load/settings/quantity load/settings/scalars load/settings/sweep_path
  load/imports/electricity_maps load/traces/text_traces
  study/size
  climate/forecast/request
  climate/history/from_csv climate/history/from_sacct climate/history/from_total_stats climate/history/job_name
  climate/history/attempts climate/history/name_table
  climate/workflow/calendar climate/workflow/merging climate/workflow/placeholders climate/workflow/words
  climate/workflow/dependencies climate/workflow/layout climate/workflow/parents climate/workflow/setting
  climate/workflow/workflow)
foreach(parser IN LISTS parsers)
  set(source ${PROJECT_SOURCE_DIR}/src/${parser}.cpp)
  if(NOT EXISTS ${source})
    message(FATAL_ERROR "${source} is gone; list the file that now holds its parser")
  endif()
  rackcast_add_sources(rackcast_parsers ${PROJECT_SOURCE_DIR}/src ${source})
endforeach()
target_include_directories(rackcast_parsers PUBLIC ${PROJECT_SOURCE_DIR}/src)
target_compile_options(rackcast_parsers
  PRIVATE -fsanitize=fuzzer-no-link
  # A double that does not fit its integer is a wrong number, and `undefined` leaves that check out.
  PUBLIC -fsanitize=float-cast-overflow -Wno-unknown-warning-option)

# These are sanitized too, but their coverage would only cost time.
add_executable(rackcast_fuzz)
rackcast_add_sources(rackcast_fuzz ${PROJECT_SOURCE_DIR}
  *_target.cpp checks.cpp libfuzzer_entry.cpp ../support/scratch.cpp ${PROJECT_SOURCE_DIR}/src/base/text.cpp)
target_include_directories(rackcast_fuzz PRIVATE ..)
target_link_options(rackcast_fuzz PRIVATE -fsanitize=fuzzer)
target_link_libraries(rackcast_fuzz PRIVATE
  rackcast_parsers ${PROJECT_SOURCE_DIR}/build/librackcast_core.a $<TARGET_PROPERTY:rackcast_core,LINK_LIBRARIES>)
