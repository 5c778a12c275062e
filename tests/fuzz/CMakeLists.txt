# The fuzzer, which follows its coverage of the whole library.
target_compile_options(rackcast_core
  PRIVATE -fsanitize=fuzzer-no-link
  # A double that does not fit its integer is a wrong number, and `undefined` leaves that check out.
  PUBLIC -fsanitize=float-cast-overflow -Wno-unknown-warning-option)

# These are sanitized too, but their coverage would only cost time.
add_executable(rackcast_fuzz)
rackcast_add_sources(rackcast_fuzz ${PROJECT_SOURCE_DIR} *_target.cpp checks.cpp libfuzzer_entry.cpp ../support/scratch.cpp)
target_include_directories(rackcast_fuzz PRIVATE ..)
target_link_options(rackcast_fuzz PRIVATE -fsanitize=fuzzer)
target_link_libraries(rackcast_fuzz PRIVATE rackcast_core)
