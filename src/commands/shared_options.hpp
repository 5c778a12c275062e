#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "base/thread_pool.hpp"
#include "commands/option.hpp"

// The rows that the tables of several commands have.
namespace rackcast {

struct ThreadCount {
  std::optional<std::size_t> given;

  [[nodiscard]] std::size_t value() const { return given ? *given : available_cores(); }
  [[nodiscard]] Option option() {
    return {"-p,--parallelism", "N", "Threads; by default the cores that this process may use",
            as_integer(given, 1, 4096)};
  }
};

[[nodiscard]] inline Option results_argument(std::filesystem::path& results) {
  return {"RESULTS", "", "The study's folder, OUTPUTFOLDER/NAME", as_folder(results), Occurs::once};
}

[[nodiscard]] inline Option baseline_option(std::vector<std::string>& baseline) {
  return {"--baseline", "SCENARIO|SETTING=VALUE",
          "Compare each run with this scenario, or with the run that differs only in having this value",
          as_names(baseline), Occurs::any_number};
}

[[nodiscard]] inline Option json_option(bool& prints_json) {
  return {"--json", "", "Print JSON", as_flag(prints_json)};
}

[[nodiscard]] inline Option no_progress_option(bool& shows_progress) {
  return not_in_python({"--no-progress", "", "Show no progress", as_flag(shows_progress, false)});
}

[[nodiscard]] inline Option no_summary_option(bool& shows_summary) {
  return not_in_python(
      {"--no-summary", "", "Do not print the summary; its files are still written", as_flag(shows_summary, false)});
}

}  // namespace rackcast
