#include <algorithm>
#include <map>
#include <ranges>
#include <set>
#include <vector>

#include "base/text.hpp"
#include "climate/history/attempts.hpp"
#include "climate/history/formats.hpp"
#include "climate/workflow/words.hpp"
#include "io/text/csv_records.hpp"
#include "traces/import/sacct_rows.hpp"

namespace rackcast {
namespace {

constexpr const char* sacct_history_command =
    "sacct -P -S DATE -o JobID,JobName,State,Submit,Start,End,Elapsed,NCPUS,ConsumedEnergyRaw";

struct BatchJob {
  std::string_view id;
  std::string_view name;
  std::string_view state;  // Only the first word of the state.
  std::size_t line = 0;
  std::optional<Millis> submit;
  std::optional<Millis> start;
  std::optional<Millis> finish;
  std::optional<double> elapsed_s;
  std::int64_t cpus = 0;
  double energy_j = 0;

  [[nodiscard]] bool is_array_task() const { return id.contains('_'); }
  [[nodiscard]] bool is_wrapper() const { return name.contains("_ASThread_"); }
};

// Joins `12+0` and `12+1`. A requeued job repeats its ids, so the n-th line of a component belongs to the n-th attempt.
class HeterogeneousJobs {
 public:
  // The position of the job that this line adds to. It is `next` if the line starts a job.
  std::size_t position_of(std::string_view id, std::size_t next) {
    if (!id.contains('+')) return next;
    std::vector<std::size_t>& attempts = attempts_of_job_[id.substr(0, id.find('+'))];
    const std::size_t seen = lines_of_component_[id]++;
    if (seen == attempts.size()) attempts.push_back(next);
    return attempts[seen];
  }

 private:
  std::map<std::string_view, std::vector<std::size_t>> attempts_of_job_;
  std::map<std::string_view, std::size_t> lines_of_component_;
};

std::vector<BatchJob> read_batch_jobs(std::string_view text, const std::string& file, const std::stop_token& stop) {
  SacctRows rows(text, file, sacct_history_command);
  const auto id = rows.required_column({"JobID", "JobIDRaw"});
  const auto name = rows.required_column({"JobName"});
  const auto state = rows.required_column({"State"});
  const auto submit = rows.required_column({"Submit"});
  const auto start = rows.required_column({"Start"});
  const auto finish = rows.required_column({"End"});
  const auto elapsed = rows.column({"Elapsed"});
  const auto elapsed_raw = rows.column({"ElapsedRaw"});
  const auto cpus = rows.column({"NCPUS", "AllocCPUS"});
  const auto energy = rows.column({"ConsumedEnergyRaw", "ConsumedEnergy"});
  std::vector<BatchJob> jobs;
  HeterogeneousJobs heterogeneous;
  while (rows.next()) {
    throw_if_stopped(stop);
    const bool is_step = rows.text(id).contains('.');
    if (is_step) continue;
    const std::size_t position = heterogeneous.position_of(rows.text(id), jobs.size());
    if (position == jobs.size()) {
      const std::string_view state_word = rows.text(state).substr(0, rows.text(state).find(' '));
      jobs.push_back(
          {rows.text(id), rows.text(name), state_word, rows.place().line, rows.time(submit), rows.time(start),
           rows.time(finish),
           elapsed ? rows.duration(elapsed).transform(in_seconds) : std::optional<double>(rows.count(elapsed_raw))});
    }
    jobs[position].cpus += rows.count(cpus).value_or(0);
    jobs[position].energy_j += rows.energy_j(energy).value_or(0);
  }
  return jobs;
}

// The result is empty if the record does not tell.
std::string experiment_among(const std::vector<BatchJob>& jobs, const History& history, const HistoryOptions& options,
                             JobNameReader& names, const std::stop_token& stop) {
  if (options.expid) return *options.expid;
  if (history.configuration) {
    if (const auto expid = (*history.configuration)["DEFAULT"]["EXPID"].text()) return *expid;
  }
  std::set<std::string_view> found;
  for (const BatchJob& job : jobs) {
    throw_if_stopped(stop);
    const JobName parts = names.read(job.name);
    if (!job.is_wrapper() && !parts.expid.empty() && equal_ignoring_case(parts.section, options.sim_section)) {
      found.insert(parts.expid);
    }
  }
  if (found.size() <= 1) return found.empty() ? "" : std::string(*found.begin());
  constexpr std::size_t most_shown = 50;
  auto shown =
      found | std::views::transform([](auto expid) { return in_quotes(expid); }) | std::ranges::to<std::vector>();
  throw InputError(Place{history.source}, fmt("holds {} experiments ({}); choose one with --expid", found.size(),
                                              first_names(std::move(shown), most_shown)));
}

}  // namespace

// Titles may stand above the header of either kind of table, and may hold a bar.
bool is_sacct_output(std::string_view text, const std::string& file) {
  constexpr std::size_t longest_header = 4096;
  if (trim(text).starts_with('{')) {
    throw InputError(
        Place{file},
        fmt("holds JSON, as sacct --json prints it, which is not read; make the file with: {}", sacct_history_command));
  }
  const auto is_id_heading = [](std::string_view field) { return trim(field) == "jobid" || trim(field) == "jobidraw"; };
  std::size_t header_without_bars = 0;
  std::string_view rest = text;
  for (std::size_t number = 1; number <= most_lines_above_header + 1 && !rest.empty(); ++number) {
    const std::string line = to_lower(take_line(rest).substr(0, longest_header));
    const bool names_slurm_columns = line.contains("jobid") && line.contains("jobname");
    if (names_slurm_columns && std::ranges::any_of(split(line, '|'), is_id_heading)) return true;
    if (line.contains("submit") && line.contains("finish")) return false;
    if (names_slurm_columns && !line.contains('|')) header_without_bars = number;
  }
  if (header_without_bars > 0) {
    throw InputError(
        Place{file, header_without_bars},
        fmt("this is sacct output without bars between its fields; make the file with: {}", sacct_history_command));
  }
  rest = trim(text);
  return take_line(rest).contains('|');
}

void read_sacct_attempts(History& history, std::string_view text, const HistoryOptions& options, Warnings& warnings,
                         const std::stop_token& stop) {
  const std::vector<BatchJob> jobs = read_batch_jobs(text, history.source, stop);
  JobNameReader names(history.configuration);
  const std::string expid = experiment_among(jobs, history, options, names, stop);
  const std::string prefix = expid.empty() ? "" : expid + "_";
  std::vector<std::string_view> ids;
  for (const BatchJob& job : jobs) {
    throw_if_stopped(stop);
    if (!job.name.starts_with(prefix)) continue;
    if (job.is_wrapper()) {
      ++history.hidden_wrappers;
      continue;
    }
    JobAttempt& attempt = add_named_attempt(history, names, job.name);
    ids.push_back(job.id);
    // The tasks of a job array share a name, but each is a job of its own.
    if (job.is_array_task()) attempt.name = history.names.add(fmt("{} ({})", job.name, job.id));
    set_known_status(attempt, job.state, [&] { return Place{history.source, job.line}; });
    attempt.submit_s = job.submit.transform(in_seconds);
    attempt.start_s = job.start.transform(in_seconds);
    attempt.finish_s = job.finish.transform(in_seconds);
    attempt.elapsed_s = job.elapsed_s;
    attempt.cpus = job.cpus;
    attempt.energy_j = job.energy_j;
  }
  if (!jobs.empty() && history.attempts.empty() && history.hidden_wrappers == 0) {
    warnings.add(Place{history.source}, fmt("no job's name starts with {}; see --expid", in_quotes(prefix)));
  }
  mark_last_submitted(history, ids);
}

}  // namespace rackcast
