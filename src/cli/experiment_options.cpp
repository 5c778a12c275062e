#include "cli/experiment_options.hpp"

namespace rackcast::cli {

std::vector<Option> with_experiment_options(const std::vector<Option>& others) {
  std::vector<Option> options{{"EXPERIMENT", "", "The experiment's JSON file, in the OpenDC2 or OpenDC3 form", true}};
  options.insert(options.end(), others.begin(), others.end());
  options.push_back({"--input-root", "DIR", "Where to look for inputs that are not beside the experiment"});
  options.push_back({"--strict", "", "Refuse unknown keys"});
  options.push_back({"--legacy", "", "No effect: the form of a file is recognised"});
  return options;
}

ExperimentSource experiment_source_of(const Arguments& arguments) {
  // As from a shell variable that is not set.
  if (arguments.text("--output") == "") throw UsageError("--output is empty; it must name a folder");
  return {.file = *arguments.text("EXPERIMENT"),
          .output_folder = arguments.text("--output"),
          .input_root = arguments.text("--input-root"),
          .is_strict = arguments.has("--strict")};
}

std::size_t threads_of(const Arguments& arguments) {
  const auto threads = arguments.integer("--parallelism", 1, 4096);
  return threads ? static_cast<std::size_t>(*threads) : available_cores();
}

}  // namespace rackcast::cli
