#include <algorithm>
#include <array>
#include <boost/unordered/unordered_flat_set.hpp>
#include <cmath>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "base/number_text.hpp"
#include "base/text.hpp"
#include "io/text/gzip_text.hpp"
#include "traces/import/imported_workload.hpp"
#include "traces/import/sacct_allocations.hpp"
#include "traces/import/sacct_resources.hpp"
#include "traces/import/sacct_rows.hpp"

namespace rackcast {
namespace {

constexpr const char* sacct_import_command =
    "TZ=UTC sacct --allusers --parsable2 --starttime 2025-01-01 --endtime 2025-02-01 --format "
    "JobID,Partition,Submit,Eligible,Start,End,Elapsed,State,NNodes,NCPUS,ReqMem,AllocTRES,Timelimit,TotalCPU";

// The JobID, Submit, Start and Cluster of a row. Its other fields may differ from dump to dump.
using SacctRunKey = std::array<std::string_view, 4>;

class SacctJobReader {
 public:
  SacctJobReader(SacctRows& rows, ImportAccount& account) : rows_(rows), account_(account) {
    for (std::size_t label = 0; label < labels_.size(); ++label)
      labels_[label] = rows_.column({label_columns[label].name});
  }

  [[nodiscard]] SacctLog take_log() { return std::move(log_); }

  void warn_of_dropped_constraints(Warnings& warnings) const {
    if (dropped_constraints_ == 0) return;
    warnings.add(first_dropped_at_,
                 fmt("Constraints is {}, but only & and | are modelled, so the job may use any host ({} in all)",
                     in_quotes(first_dropped_), count_of(dropped_constraints_, "such job")));
  }

  void read_row() {
    ++account_.records;
    if (rows_.text(id_).contains('.')) {
      ++account_.skipped["job step"];
      read_step();
      return;
    }
    const std::optional<Millis> start = rows_.time(start_);
    const std::optional<Millis> end = rows_.time(end_);
    if (!start || !end) {
      ++account_.skipped["not started or not finished"];
      return;
    }
    // A spreadsheet's day numbers would pass for seconds since 1970.
    if (*start > Millis{0} && *start < 2 * one_day)
      rows_.refuse(start_, "it must be a time such as 2025-03-12T17:35:17");
    const Millis duration = length_in(elapsed_, elapsed_seconds_, one_second).value_or(*end - *start);
    if (duration < Millis{0})
      rows_.refuse(end_, "it is before Start; run sacct with TZ=UTC, and add the column Elapsed");
    if (duration == Millis{0}) {
      ++account_.skipped["no run time"];
      return;
    }
    // A job that runs over the end of a month is in the dumps of both months.
    if (repeats_earlier_row()) {
      ++account_.skipped["repeats an earlier row"];
      return;
    }
    if (stands_for_several_jobs(rows_.text(id_))) {
      rows_.refuse(id_,
                   "sacct gathers only those tasks of an array that never ran, so the run time may be that of one "
                   "task or of each; give each task that ran a row of its own");
    }
    log_.allocations.push_back(allocation_in_row(*start, *end, duration));
  }

 private:
  // `123_[5-9]` and `123_[5,7%2]` stand for several jobs. `123_[5]` and `123_[5%2]` are one task.
  static bool stands_for_several_jobs(std::string_view id) {
    const std::size_t bracket = id.find("_[");
    return bracket != std::string_view::npos && id.find_first_of("-,", bracket) != std::string_view::npos;
  }

  // The use of a step is already in its job's row. The steps only tell which nodes Slurm has measured.
  void read_step() {
    const std::string_view id = rows_.text(id_);
    const std::size_t dot = id.find('.');
    const bool is_batch = id.substr(dot + 1).starts_with("ba");  // A narrow column cuts it to `.ba+`.
    const double used_ms = cpu_time_ms();
    if (!is_batch && used_ms == 0) return;
    const std::optional<Millis> start = rows_.time(start_);
    if (!start || repeats_earlier_row()) return;
    log_.steps.push_back({id.substr(0, dot), rows_.text(cluster_), *start, used_ms, is_batch});
  }

  // 0 if the log does not record it.
  [[nodiscard]] double cpu_time_ms() const {
    const auto time_in = [&](SacctRows::Column column) { return in_ms(rows_.duration(column).value_or(Millis{0})); };
    if (cpu_time_ || !user_time_ || !system_time_) return time_in(cpu_time_);
    return time_in(user_time_) + time_in(system_time_);
  }

  bool repeats_earlier_row() {
    const std::string_view id = rows_.text(id_);
    // An id that was blanked or cut short may stand for several jobs.
    if (id.empty() || id.ends_with('+')) return false;
    return !seen_runs_.insert(SacctRunKey{id, rows_.text(submit_), rows_.text(start_), rows_.text(cluster_)}).second;
  }

  [[nodiscard]] std::optional<Millis> time_limit() const {
    // These two numbers are Slurm's INFINITE and NO_VAL.
    const std::string_view minutes = rows_.text(limit_minutes_);
    if (!limit_ && (minutes == "4294967295" || minutes == "4294967294")) return std::nullopt;
    return length_in(limit_, limit_minutes_, 60 * one_second);
  }

  // A job that asked for "a|b" and got GPUs of the kind v100 has the features "a&gpu:v100|b&gpu:v100".
  [[nodiscard]] std::string_view features() {
    std::string_view constraints = rows_.text(constraints_);
    if (constraints == "(null)") constraints = {};
    if (constraints.find_first_of("[]()*!") != std::string_view::npos) {
      if (dropped_constraints_++ == 0) {
        first_dropped_ = constraints;
        first_dropped_at_ = rows_.place();
      }
      constraints = {};
    }
    const std::string_view gpu = resources_.gpu_feature();
    if (constraints.empty()) return gpu;
    std::vector<std::string> alternatives;
    for (const std::string_view alternative : split(constraints, '|')) {
      // Slurm also reads a comma as "and".
      std::vector<std::string_view> all = split(alternative, ',');
      if (!gpu.empty()) all.push_back(gpu);
      alternatives.push_back(join(all, "&"));
    }
    return *feature_requests_.insert(join(alternatives, "|")).first;
  }

  [[nodiscard]] std::optional<double> priority() const {
    const std::string_view text = rows_.text(priority_);
    if (text.empty()) return std::nullopt;
    const std::optional<double> number = whole_text_as_finite(text);
    if (!number || *number != std::floor(*number)) rows_.refuse(priority_, "it must be a whole number");
    return number;
  }

  [[nodiscard]] SacctAllocation allocation_in_row(Millis start, Millis end, Millis duration) {
    const std::optional<Millis> eligible = rows_.time(eligible_);
    const std::optional<Millis> submitted = rows_.time(submit_);
    if (!eligible && !submitted) rows_.refuse(submit_, "a job that ran must have a time of submission");
    const double nodes = positive_count(nodes_);
    const double cpus = positive_count(cpus_);
    const double cpus_per_node = std::ceil(cpus / nodes);
    const double gpus = resources_.gpus(nodes);
    const std::optional<Millis> limit = time_limit();
    SacctAllocation run{.id = rows_.text(id_),
                        .cluster = rows_.text(cluster_),
                        .partition = rows_.text(partition_),
                        .line = rows_.line(),
                        .start = start,
                        .end = std::max(end, start + duration)};
    run.job = {.submission_ms = in_ms(eligible ? *eligible : *submitted),
               .duration_ms = in_ms(duration),
               .time_limit_ms = limit > Millis{0} ? std::optional(in_ms(*limit)) : std::nullopt,
               .priority = priority(),
               .node_count = nodes,
               .cpu_count = cpus_per_node,
               .memory_mib = resources_.mib_per_node(nodes, cpus_per_node),
               .gpu_count = gpus / nodes,
               .job_cores = cpus,
               .job_gpus = gpus};
    for (std::size_t label = 0; label < labels_.size(); ++label) run.job.labels[label] = rows_.text(labels_[label]);
    run.job.labels[label_column("features")] = features();
    run.cpu_time_ms = cpu_time_ms();
    return run;
  }

  // Some of Slurm's columns have a "Raw" form, with a plain count of `unit`. TimelimitRaw may also hold a word.
  [[nodiscard]] std::optional<Millis> length_in(SacctRows::Column column, SacctRows::Column raw, Millis unit) const {
    if (column || !raw) return rows_.duration(column);
    const std::string_view text = rows_.text(raw);
    if (text.empty() || text.front() > '9') return rows_.duration(raw);
    return rows_.count(raw).value() * unit;
  }

  [[nodiscard]] double positive_count(SacctRows::Column column) const {
    const std::int64_t count = rows_.count(column).value_or(0);
    if (count == 0) rows_.refuse(column, "a job that ran must have at least 1");
    return static_cast<double>(count);
  }

  SacctRows& rows_;
  ImportAccount& account_;
  SacctLog log_;
  boost::unordered_flat_set<SacctRunKey> seen_runs_;
  SacctResources resources_{rows_};
  SacctRows::Column id_ = rows_.required_column({"JobID", "JobIDRaw"});
  SacctRows::Column submit_ = rows_.required_column({"Submit"});
  SacctRows::Column start_ = rows_.required_column({"Start"});
  SacctRows::Column end_ = rows_.required_column({"End"});
  SacctRows::Column nodes_ = rows_.required_column({"NNodes", "AllocNodes"});
  SacctRows::Column cpus_ = rows_.required_column({"NCPUS", "AllocCPUS"});
  SacctRows::Column eligible_ = rows_.column({"Eligible"});
  SacctRows::Column elapsed_ = rows_.column({"Elapsed"});
  SacctRows::Column elapsed_seconds_ = rows_.column({"ElapsedRaw"});
  SacctRows::Column limit_ = rows_.column({"Timelimit"});
  SacctRows::Column limit_minutes_ = rows_.column({"TimelimitRaw"});
  SacctRows::Column cpu_time_ = rows_.column({"TotalCPU"});
  SacctRows::Column user_time_ = rows_.column({"UserCPU"});
  SacctRows::Column system_time_ = rows_.column({"SystemCPU"});
  SacctRows::Column partition_ = rows_.column({"Partition"});
  SacctRows::Column cluster_ = rows_.column({"Cluster"});
  std::array<SacctRows::Column, label_columns.size()> labels_;
  SacctRows::Column priority_ = rows_.column({"Priority"});
  SacctRows::Column constraints_ = rows_.column({"Constraints"});
  std::set<std::string> feature_requests_;  // Jobs borrow these texts.
  std::size_t dropped_constraints_ = 0;
  std::string_view first_dropped_;
  Place first_dropped_at_;
};

}  // namespace

void read_sacct_jobs(const std::filesystem::path& file, ImportedWorkload& workload, const Reporter& reporter) {
  const std::string text = read_text_or_gzip(file);
  SacctRows rows(text, file.string(), sacct_import_command);
  SacctJobReader reader(rows, workload.account());
  for (const char* name : {"User", "Account", "Partition", "QOS", "Priority", "Reservation", "Eligible", "AllocTRES",
                           "Timelimit", "Constraints"}) {
    if (!rows.column({name, fmt("{}Raw", name)})) workload.account().absent_columns.emplace_back(name);
  }
  while (rows.next()) {
    throw_if_stopped(reporter.stop);
    reader.read_row();
  }
  reader.warn_of_dropped_constraints(reporter.warnings);
  add_sacct_jobs(reader.take_log(), file.string(), workload, reporter);
}

}  // namespace rackcast
