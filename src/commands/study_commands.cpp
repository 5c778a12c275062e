#include "commands/study_commands.hpp"

#include "base/number_text.hpp"
#include "base/text.hpp"

namespace rackcast {
namespace {

// Puts the command's own rows between those that every command with an experiment has.
OptionTable with_experiment_options(ExperimentSource& source, OptionTable table) {
  table.insert(table.begin(), Option{"EXPERIMENT", "", "The experiment's JSON file, in the OpenDC2 or OpenDC3 form",
                                     as_path(source.file), Occurs::once});
  table.push_back({"--input-root", "DIR", "Where to look for inputs that are not beside the experiment",
                   as_folder(source.input_root)});
  table.push_back({"--strict", "", "Refuse unknown keys", as_flag(source.is_strict)});
  const OptionReader ignore{OptionKind::flag, [](const GivenValue&) {}};
  table.push_back(not_in_python({"--legacy", "", "No effect: the form of a file is recognised", ignore}));
  return table;
}

Option output_option(ExperimentSource& source) {
  return {"-o,--output", "DIR", "Replaces the experiment's outputFolder", as_folder(source.output_folder)};
}

Option summary_only_option(bool& is_summary_only) {
  return {"--summary-only", "", "Write no tables for each run", as_flag(is_summary_only)};
}

Shard shard_in(const GivenValue& given) {
  const std::vector<std::string_view> parts = split(given.text, '/');
  const auto index = whole_text_as<std::size_t>(parts.front());
  const auto count = whole_text_as<std::size_t>(parts.back());
  if (parts.size() != 2 || !index || !count || *index >= *count || *count > most_shards) {
    given.refuse(fmt("I/N, with I from 0 to N - 1 and N at most {}, such as 0/4", most_shards));
  }
  return {.index = *index, .count = *count};
}

OptionReader as_sbatch_options(std::vector<std::string>& words) {
  return {OptionKind::text, [&words](const GivenValue& given) {
            const std::string& word = words.emplace_back(given.text);
            if (const auto fault = fault_of_sbatch_option(word)) throw UsageError(*fault);
            if (words.front().starts_with('-')) return;
            throw UsageError(fmt("{} is not an option of sbatch; submit takes one experiment", in_quotes(word)));
          }};
}

}  // namespace

OptionTable InitCommand::options() {
  return {{"DIR", "", "The folder; nothing in it is overwritten", as_folder(folder), Occurs::once}};
}

OptionTable InspectCommand::options() { return with_experiment_options(source, {}); }

OptionTable RunCommand::options() {
  const auto scenario_in = [](const GivenValue& given) {
    return static_cast<std::size_t>(given.integer(0, INT64_MAX));
  };
  return with_experiment_options(
      source,
      {output_option(source),
       threads.option(),
       summary_only_option(request.is_summary_only),
       {"--resume", "", "Skip the runs that have finished with the same settings and inputs", as_flag(request.resumes)},
       not_in_python({"--shard", "I/N", "Make only part I of N, counted from 0; rackcast gather joins the parts",
                      as_parsed(request.shard, shard_in)}),
       not_in_python({"--scenario", "N",
                      "Make only the tables and charts of this scenario, and leave the summary as it is",
                      as_each(request.scenarios, scenario_in), Occurs::any_number}),
       no_progress_option(shows_progress),
       no_summary_option(shows_summary),
       {"--no-report", "", "Write no report.html, and keep no series for a later one",
        as_flag(request.writes_report, false)}});
}

void RunCommand::execute(const Reporter& reporter,
                         const std::function<void(const Experiment&, const RunOutcome&)>& show) const {
  if ((request.shard || request.resumes) && !request.scenarios.empty()) {
    throw UsageError(fmt("{} and --scenario exclude each other", request.shard ? "--shard" : "--resume"));
  }
  ThreadPool pool(threads.value());
  const Experiment experiment(source, pool, reporter);
  const std::optional<std::filesystem::path>& temporary = source.spare_output_folder;
  if (request.resumes && temporary && experiment.results_folder().string().starts_with(temporary->string())) {
    throw InputError(Place{source.file.string()},
                     "resume needs output or outputFolder; without them, each call has a new temporary folder");
  }
  show(experiment, run_experiment(experiment, request, pool, reporter));
}

OptionTable SubmitCommand::options() {
  return with_experiment_options(
      request.source, {{"--shards", "N", "The number of parts, each one element of the array",
                        as_integer(request.shards, 1, most_shards), Occurs::once},
                       output_option(request.source),
                       summary_only_option(request.is_summary_only),
                       {"--throttle", "N", "The most elements that may run at once",
                        as_integer(request.most_running_shards, 1, most_shards)},
                       {"--wait", "", "Wait for the jobs, and print the summary", as_flag(waits)},
                       {"--dry-run", "", "Print the scripts; submit and write nothing", as_flag(request.is_dry_run)},
                       {"SBATCH_OPTION", "", "After --: options for sbatch, such as --partition=batch",
                        as_sbatch_options(request.sbatch_options), Occurs::any_number}});
}

OptionTable GatherCommand::options() {
  return {results_argument(results),
          no_summary_option(shows_summary),
          {"--no-report", "", "Write no report.html", as_flag(writes_report, false)}};
}

OptionTable ReportCommand::options() { return {results_argument(results), baseline_option(baseline)}; }

OptionTable SizeCommand::options() {
  const auto condition_in = [](const GivenValue& given) { return given.read_by(parse_size_condition); };
  const auto as_size = [](std::int64_t& size) { return as_integer(size, -largest_size_value, largest_size_value); };
  return with_experiment_options(
      request.source, {{"--vary", "SWEEP_PATH", "The setting, as in a sweep: 'topology.clusters[0].hosts[0].count'",
                        as_name(request.path), Occurs::once},
                       {"--min", "A", "The least whole value to try", as_size(request.least), Occurs::once},
                       {"--max", "B", "The greatest whole value to try", as_size(request.most), Occurs::once},
                       {"--until", "CONDITION", "A bound on a summary column, such as 'wait_p95_s<=10min'",
                        as_each(request.conditions, condition_in), Occurs::at_least_once},
                       json_option(prints_json),
                       threads.option(),
                       no_progress_option(shows_progress)});
}

SizeResult SizeCommand::execute(const Reporter& reporter, const std::function<void(const SizeTrial&)>& show) const {
  if (request.least > request.most) {
    throw UsageError(fmt("--min is {}; it must be at most --max, which is {}", request.least, request.most));
  }
  ThreadPool pool(threads.value());
  return find_size(request, pool, reporter, show);
}

OptionTable FitCommand::options() {
  return with_experiment_options(
      source,
      {{"--measured", "POWER.csv", "The readings: timestamp (ms from time zero, or a date and time) and power_draw (W)",
        as_path(request.measured), Occurs::once},
       {"--fit-days", "D", "Fit on the first D days and test on the rest; by default on 60% of the readings",
        as_positive(request.fit_days)},
       {"--write", "TOPOLOGY.json", "Write the topology with the best model", as_path(fitted_topology)},
       json_option(prints_json),
       threads.option()});
}

}  // namespace rackcast
