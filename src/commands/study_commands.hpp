#pragma once

#include <filesystem>

#include "commands/shared_options.hpp"
#include "study/fit/fit.hpp"
#include "study/run.hpp"
#include "study/size.hpp"
#include "study/submit.hpp"

// The commands that work on an experiment or on its results.
namespace rackcast {

struct InitCommand {
  std::filesystem::path folder;

  [[nodiscard]] OptionTable options();
};

// The request of both `validate` and `show`, which only read an experiment.
struct InspectCommand {
  ExperimentSource source;

  [[nodiscard]] OptionTable options();
};

struct RunCommand {
  ExperimentSource source;
  RunOptions request;
  ThreadCount threads;
  bool shows_progress = true;
  bool shows_summary = true;

  [[nodiscard]] OptionTable options();
  // `show` is called once the results are written, while the experiment is still loaded.
  void execute(const Reporter& reporter, const std::function<void(const Experiment&, const RunOutcome&)>& show) const;
};

struct SubmitCommand {
  SubmitOptions request;
  bool waits = false;

  [[nodiscard]] OptionTable options();
};

struct GatherCommand {
  std::filesystem::path results;
  bool shows_summary = true;
  bool writes_report = true;

  [[nodiscard]] OptionTable options();
};

struct ReportCommand {
  std::filesystem::path results;
  std::vector<std::string> baseline;

  [[nodiscard]] OptionTable options();
};

struct SizeCommand {
  SizeRequest request;
  ThreadCount threads;
  bool prints_json = false;
  bool shows_progress = true;

  [[nodiscard]] OptionTable options();
  // `show` hears of each trial as soon as it is made.
  [[nodiscard]] SizeResult execute(const Reporter& reporter, const std::function<void(const SizeTrial&)>& show) const;
};

struct FitCommand {
  ExperimentSource source;
  FitOptions request;
  std::optional<std::filesystem::path> fitted_topology;
  ThreadCount threads;
  bool prints_json = false;

  [[nodiscard]] OptionTable options();
};

}  // namespace rackcast
