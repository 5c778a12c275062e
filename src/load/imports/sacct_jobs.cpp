#include <array>
#include <cmath>
#include <deque>
#include <functional>
#include <utility>
#include <vector>

#include "base/text.hpp"
#include "io/gzip_text.hpp"
#include "load/imports/imported_workload.hpp"
#include "load/sacct_rows.hpp"

namespace rackcast {
namespace {

constexpr const char* sacct_import_command =
    "TZ=UTC sacct --allusers --parsable2 --starttime 2025-01-01 --endtime 2025-02-01 --format "
    "JobID,Partition,Submit,Eligible,Start,End,Elapsed,State,NNodes,NCPUS,ReqMem,AllocTRES,Timelimit,TotalCPU";

constexpr double bytes_per_mib = 0x1p20;

// The JobID, Submit, Start and Cluster of a row. Its other fields may differ from dump to dump.
using SacctRunKey = std::array<std::string_view, 4>;

// A set. Its slots are one array, since the nodes of std::unordered_set would miss the cache several times a row.
class SeenSacctRuns {
 public:
  // False if it is there already.
  bool add(const SacctRunKey& key) {
    if (2 * keys_.size() >= slots_.size()) {
      for (const Slot& old : std::exchange(slots_, std::vector<Slot>(2 * slots_.size()))) {
        if (old.key != nullptr) slot_of(old.hash, *old.key) = old;
      }
    }
    std::size_t hash = 0;
    for (const std::string_view field : key) hash = hash * 31 + std::hash<std::string_view>{}(field);
    Slot& slot = slot_of(hash, key);
    if (slot.key != nullptr) return false;
    slot = {hash, &keys_.emplace_back(key)};
    return true;
  }

 private:
  struct Slot {
    std::size_t hash = 0;
    const SacctRunKey* key = nullptr;
  };

  // The slot that has it, or else the free one where it belongs.
  Slot& slot_of(std::size_t hash, const SacctRunKey& key) {
    for (std::size_t position = hash;; ++position) {
      Slot& slot = slots_[position & (slots_.size() - 1)];
      if (slot.key == nullptr || (slot.hash == hash && *slot.key == key)) return slot;
    }
  }

  std::vector<Slot> slots_ = std::vector<Slot>(16);  // Always a power of two.
  std::deque<SacctRunKey> keys_;
};

class SacctJobReader {
 public:
  SacctJobReader(SacctRows& rows, ImportedWorkload& workload, Warnings& warnings)
      : rows_(rows), workload_(workload), warnings_(warnings) {}

  void read_row() {
    ImportAccount& account = workload_.account();
    ++account.records;
    if (rows_.text(id_).contains('.')) {
      ++account.skipped["job step"];
      return;
    }
    const std::optional<Millis> start = rows_.time(start_);
    const std::optional<Millis> end = rows_.time(end_);
    if (!start || !end) {
      ++account.skipped["not started or not finished"];
      return;
    }
    // A spreadsheet's day numbers would pass for seconds since 1970.
    if (*start > Millis{0} && *start < 2 * one_day)
      rows_.refuse(start_, "it must be a time such as 2025-03-12T17:35:17");
    const Millis duration = length_in(elapsed_, elapsed_seconds_, one_second).value_or(*end - *start);
    if (duration < Millis{0})
      rows_.refuse(end_, "it is before Start; run sacct with TZ=UTC, and add the column Elapsed");
    if (duration == Millis{0}) {
      ++account.skipped["no run time"];
      return;
    }
    // A job that runs over the end of a month is in the dumps of both months.
    if (repeats_earlier_row()) {
      ++account.skipped["repeats an earlier row"];
      return;
    }
    if (rows_.text(resources_).ends_with('+') && !std::exchange(has_cut_resources_, true)) {
      warnings_.add(rows_.place(),
                    fmt("AllocTRES is cut short at {}, so memory or GPUs may be missing; give sacct no width for it",
                        in_quotes(rows_.text(resources_))));
    }
    workload_.add(job_in_row(*start, duration), rows_.place());
  }

 private:
  bool repeats_earlier_row() {
    const std::string_view id = rows_.text(id_);
    // An id that was blanked or cut short may stand for several jobs.
    if (id.empty() || id.ends_with('+')) return false;
    return !seen_runs_.add({id, rows_.text(submit_), rows_.text(start_), rows_.text(cluster_)});
  }

  [[nodiscard]] std::optional<Millis> time_limit() const {
    // Slurm's INFINITE and NO_VAL.
    const std::string_view minutes = rows_.text(limit_minutes_);
    if (!limit_ && (minutes == "4294967295" || minutes == "4294967294")) return std::nullopt;
    return length_in(limit_, limit_minutes_, 60 * one_second);
  }

  [[nodiscard]] JobRecord job_in_row(Millis start, Millis duration) const {
    const std::optional<Millis> eligible = rows_.time(eligible_);
    const std::optional<Millis> submitted = rows_.time(submit_);
    if (!eligible && !submitted) rows_.refuse(submit_, "a job that ran must have a time of submission");
    const Millis submission = eligible ? *eligible : *submitted;
    const double nodes = positive_count(nodes_);
    const double cpus = positive_count(cpus_);
    JobRecord job{.name = std::string(rows_.text(id_)),
                  .submission_ms = in_ms(submission),
                  .duration_ms = in_ms(duration),
                  .node_count = nodes,
                  .cpu_count = std::ceil(cpus / nodes),
                  .gpu_count = gpus() / nodes,
                  .partition = std::string(rows_.text(partition_))};
    const std::optional<double> allocated_bytes = rows_.resource(resources_, "mem");
    job.memory_mib = allocated_bytes ? *allocated_bytes / bytes_per_mib / nodes : requested_mib(job);
    if (const auto limit = time_limit(); limit > Millis{0}) job.time_limit_ms = in_ms(*limit);
    if (const auto used = rows_.duration(cpu_time_); used > Millis{0})
      job.load = in_ms(*used) / (cpus * in_ms(duration));
    if (start >= submission) job.recorded_wait_ms = in_ms(start - submission);
    return job;
  }

  // Slurm has a "Raw" twin of some columns, with a plain count of `unit`. That of a limit may be a word too.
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

  // The counts by type repeat the plain one, but a site may record only those.
  [[nodiscard]] double gpus() const {
    if (const auto all = rows_.resource(resources_, "gres/gpu")) return *all;
    if (!rows_.text(resources_).contains("gres/gpu:")) return 0;
    double sum = 0;
    for (const std::string_view entry : split(rows_.text(resources_), ',')) {
      if (entry.starts_with("gres/gpu:"))
        sum += rows_.resource(resources_, entry.substr(0, entry.find('='))).value_or(0);
    }
    return sum;
  }

  // For each node.
  [[nodiscard]] double requested_mib(const JobRecord& job) const {
    // Slurm marks memory per CPU with this bit, and some dumps show it.
    constexpr double per_cpu_flag_mib = 0x1p31;
    std::string_view text = rows_.text(memory_);
    if (text.empty()) return 0;
    const char scope = text.back();
    if (scope == 'n' || scope == 'c' || scope == '?') text.remove_suffix(1);
    const std::optional<double> amount = parse_slurm_amount(text, 1024);
    if (!amount) rows_.refuse(memory_, "it must be an amount such as 4000M, 4Gn or 500Mc");
    const double mib = text.back() > '9' ? *amount / bytes_per_mib : *amount;
    if (mib >= per_cpu_flag_mib) return (mib - per_cpu_flag_mib) * job.cpu_count;
    if (scope == 'c') return mib * job.cpu_count;
    return scope == 'n' ? mib : mib / job.node_count;
  }

  SacctRows& rows_;
  ImportedWorkload& workload_;
  Warnings& warnings_;
  SeenSacctRuns seen_runs_;
  bool has_cut_resources_ = false;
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
  SacctRows::Column resources_ = rows_.column({"AllocTRES"});
  SacctRows::Column memory_ = rows_.column({"ReqMem"});
  SacctRows::Column partition_ = rows_.column({"Partition"});
  SacctRows::Column cluster_ = rows_.column({"Cluster"});
};

}  // namespace

void read_sacct_jobs(const std::filesystem::path& file, ImportedWorkload& workload, const Sinks& sinks) {
  const std::string text = read_text_or_gzip(file);
  SacctRows rows(text, file.string(), sacct_import_command);
  SacctJobReader reader(rows, workload, sinks.warnings);
  while (rows.next()) {
    throw_if_stopped(sinks.stop);
    reader.read_row();
  }
}

}  // namespace rackcast
