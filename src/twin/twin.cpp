#include "twin/twin.hpp"

#include <algorithm>
#include <utility>

#include "base/text.hpp"
#include "io/files/own_files.hpp"
#include "io/files/safe_file.hpp"
#include "io/json/json_layout.hpp"
#include "traces/import/import.hpp"
#include "twin/twin_json.hpp"
#include "twin/twin_page.hpp"

namespace rackcast {
namespace {

// A description of the site has no speeds, and an idle GPU needs none. A topology must still name one.
constexpr double nominal_speed_mhz = 1000;

// The files of a twin's folder.
struct TwinLayout {
  std::filesystem::path folder;
  std::filesystem::path workload = folder / twin_workload_folder;
  std::filesystem::path topology = folder / twin_topology_file;
  std::filesystem::path experiment = folder / "experiment.json";
  std::filesystem::path statement = folder / "twin.json";
  std::filesystem::path report = folder / "report.html";

  [[nodiscard]] std::vector<std::filesystem::path> files(bool is_tested) const {
    std::vector all{workload / "tasks.parquet", workload / "fragments.parquet", topology, experiment};
    if (is_tested) all.insert(all.end(), {statement, report});
    return all;
  }
};

std::vector<std::string> missing_dumps_of(const SiteFiles& files) {
  std::vector<std::string> options;
  if (!files.associations) options.emplace_back("--associations");
  if (!files.qos) options.emplace_back("--qos");
  if (!files.reservations) options.emplace_back("--reservations");
  if (!files.events) options.emplace_back("--events");
  return options;
}

void warn_of_unknown_partitions(const TaskSet& set, const SlurmSite& site, const Place& log, Warnings& warnings) {
  constexpr std::size_t most_named = 10;
  std::vector<std::string> unknown;
  for (const std::string& name : set.partitions) {
    if (std::ranges::contains(site.partitions, name, &std::pair<std::string, std::size_t>::first)) continue;
    if (unknown.size() <= most_named) unknown.push_back(unknown.size() < most_named ? in_quotes(name) : "and more");
  }
  if (unknown.empty()) return;
  warnings.add(log,
               fmt("slurm.conf lacks the partition{} {}; such jobs go to the default partition, or else to all nodes",
                   unknown.size() == 1 ? "" : "s", join(unknown, ", ")));
}

// Every job of a log has run, so one that the site cannot run shows a slurm.conf of another time or another cluster.
std::size_t count_impossible(const TaskSet& set, const std::vector<bool>& is_impossible, const Place& log,
                             Warnings& warnings) {
  const auto count = static_cast<std::size_t>(std::ranges::count(is_impossible, true));
  if (count == 0) return 0;
  const Task& first =
      set.tasks[static_cast<std::size_t>(std::ranges::find(is_impossible, true) - is_impossible.begin())];
  std::string finding = fmt(
      "{} of {} could never run, for lack of fitting nodes or because of a limit; the first is job {}, with {}, each "
      "with {}, {} and {} MiB",
      with_thousands(count), count_of(set.tasks.size(), "job"), in_quotes(first.name),
      count_of(first.node_count, "node"), count_of(first.cpu_count, "core"), count_of(first.gpu_count, "GPU"),
      with_thousands(first.memory_mib));
  for (const LabelColumn& label : label_columns) {
    if (const auto text = label.text_of(first, set)) finding += fmt(", {} {}", label.name, in_quotes(*text));
  }
  if (10 * count > set.tasks.size()) {
    throw InputError(log, finding + ". More than a tenth are impossible, so give the slurm.conf that they ran under");
  }
  warnings.add(log, finding);
  return count;
}

void write_twin(const Twin& twin, const TwinLayout& layout, const EncodedWorkload& workload, const Json& topology,
                const Warnings& warnings) {
  const std::optional<TwinStatement>& statement = twin.statement;
  const Json policy =
      statement ? replayed_until(statement->fitted.policy, statement->split.fit_from) : twin.site.policy;
  const OwnFiles own(layout.folder);
  own.write(layout.files(statement.has_value()), [&] {
    // An earlier statement is not about the files that follow.
    for (const std::filesystem::path& file : {layout.statement, layout.report}) {
      if (own.holds(file)) remove_file(file);
    }
    workload.write(layout.workload);
    write_file(layout.topology, json_for_editing(topology));
    write_file(layout.experiment, json_for_editing(twin_experiment(policy)));
    if (!statement) return;
    write_file(layout.statement, twin_json(twin));
    write_twin_page(twin, *statement, warnings, layout.report);
  });
}

}  // namespace

std::optional<std::string> fault_of_twin_request(const TwinRequest& request) {
  const SplitDates& dates = request.dates;
  const bool has_date = dates.fit_from || dates.test_from || dates.test_to;
  if (!request.log) {
    if (request.output.empty() && !has_date) return std::nullopt;
    return "--output and the dates need a LOG; without one, twin only describes the site";
  }
  if (request.output.empty()) return "with a LOG, twin needs a folder for its files; give it with --output DIR";
  if (has_date && !request.tests) return "with --no-test there is no fit and no test, so their dates do not apply";
  return fault_of_request(
      {.format = "sacct", .inputs = {*request.log}, .output = request.output, .options = request.import});
}

Twin make_twin(const TwinRequest& request, ThreadPool& pool, const Reporter& reporter) {
  if (!request.log) {
    Twin twin{.site = read_slurm_site(request.files, std::nullopt, reporter)};
    check_site(twin.site.topology(nominal_speed_mhz, nominal_speed_mhz), twin.site.policy, pool, reporter);
    return twin;
  }
  const TwinLayout layout{request.output};
  for (const std::filesystem::path& file : layout.files(request.tests)) OwnFiles(layout.folder).refuse_if_of_user(file);
  const Place log{request.log->string()};
  ImportedWorkload imported(request.import);
  read_sacct_jobs(*request.log, imported, reporter);
  imported.finish(log, reporter.warnings);
  Twin twin{.site = read_slurm_site(request.files, imported.last_recorded_end(), reporter),
            .log = imported.account(),
            .missing_dumps = missing_dumps_of(request.files)};

  const EncodedWorkload workload = imported.encode();
  const Json topology = twin.site.topology(request.import.core_speed_mhz.value_or(nominal_speed_mhz),
                                           request.import.gpu_usage_mhz.value_or(nominal_speed_mhz));
  SiteRuns runs(topology, workload, twin.site.policy, pool, reporter);
  warn_of_unknown_partitions(runs.tasks(), twin.site, log, reporter.warnings);
  const std::vector<bool> is_impossible = runs.impossible_tasks();
  twin.tasks_impossible = count_impossible(runs.tasks(), is_impossible, log, reporter.warnings);
  if (request.tests) {
    TaskSplit split = split_tasks(runs.tasks(), runs.time_zero(), is_impossible, request.dates, log);
    FittedPolicy fitted =
        fit_policy(twin.site.policy, request.files.associations.has_value(), split, runs, pool, reporter.stop);
    twin.statement = test_twin(std::move(split), std::move(fitted), runs);
  }
  throw_if_stopped(reporter.stop);
  write_twin(twin, layout, workload, topology, reporter.warnings);
  return twin;
}

}  // namespace rackcast
