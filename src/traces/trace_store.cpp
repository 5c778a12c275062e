#include <algorithm>
#include <map>
#include <mutex>
#include <ranges>
#include <set>

#include "base/text.hpp"
#include "io/files/fingerprint.hpp"
#include "io/parquet/parquet_reader.hpp"
#include "io/text/bare_times.hpp"
#include "traces/demand.hpp"
#include "traces/memo.hpp"
#include "traces/series_traces.hpp"
#include "traces/trace_files.hpp"
#include "traces/traces.hpp"
#include "traces/workload_trace.hpp"

namespace rackcast {
namespace {

using FileStamp = std::pair<std::filesystem::file_time_type, std::uintmax_t>;

FileStamp stamp_of(const std::filesystem::path& file) {
  std::error_code ignored;
  return {std::filesystem::last_write_time(file, ignored), std::filesystem::file_size(file, ignored)};
}

// This is for Parquet files. The reader of text tables has its own refusal, which gives the line.
void check_unit_of_submissions(const WorkloadTrace& trace, Warnings& warnings) {
  if (trace.rows.has_timestamps) return;
  const std::int64_t first = trace.rows.submissions()[trace.order.front()];
  const std::int64_t last = trace.rows.submissions()[trace.order.back()];
  const std::vector<double> submissions(trace.rows.submissions().begin(), trace.rows.submissions().end());
  const std::optional<std::string_view> likelier = likelier_than_milliseconds(submissions);
  if (!likelier) return;
  const std::string doubt =
      fmt("submission_time begins at {}, which is read as milliseconds since 1970 but looks like {}; store it as a "
          "timestamp",
          first, *likelier);
  // Tasks that are all submitted together run the same in any unit, and one of OpenDC's published traces is like that.
  if (first != last) throw InputError({trace.task_file}, doubt);
  warnings.add({trace.task_file}, doubt);
}

struct DrawnWorkload {
  Workload workload;
  Millis time_zero_before_demand{0};  // It is earlier than the workload's if a low demand leaves out the first tasks.
};

DrawnWorkload draw_tasks(const std::shared_ptr<const WorkloadTrace>& trace, const TaskSelection& selection) {
  const Workload sample = select_tasks(trace, selection);
  if (selection.demand == 1) return {sample, sample.time_zero};
  std::int32_t highest_id = INT32_MIN;
  for (std::size_t row = 0; row < trace->rows.ids.size(); ++row) {
    highest_id = std::max(highest_id, trace->rows.ids.number(row));
  }
  return {with_demand(sample, selection.demand, selection.seed, highest_id), sample.time_zero};
}

std::string name_for_seed(std::string_view name, std::int64_t seed) { return fmt("{}(seed={})", name, seed); }

}  // namespace

class TraceStore::Cache {
 public:
  Cache(ThreadPool& pool, Warnings& warnings) : pool_(pool), warnings_(warnings) {}

  void supply(const std::string& name, const std::vector<std::string_view>& tables) {
    std::string fingerprint;
    for (const std::string_view bytes : tables) fingerprint += fingerprint_of(bytes).text();
    supplied_[name] = {tables, std::move(fingerprint)};
  }

  std::string supply_for_seed(const std::string& name, std::int64_t seed, const std::vector<std::string_view>& tables) {
    supply(name_for_seed(name, seed), tables);
    seeds_of_supplied_[name].insert(seed);
    return fingerprint_of_supplied(name_for_seed(name, seed));
  }

  [[nodiscard]] std::vector<std::int64_t> seeds_of_supplied(const std::string& name) const {
    const auto found = seeds_of_supplied_.find(name);
    if (found == seeds_of_supplied_.end()) return {};
    return {found->second.begin(), found->second.end()};
  }

  [[nodiscard]] std::string fingerprint_of_supplied(std::string_view name) const {
    const auto found = supplied_.find(name);
    return found == supplied_.end() ? "" : found->second.fingerprint;
  }

  Workload workload(const WorkloadRequest& request) {
    const bool joins_equal = !request.keeps_equal_fragments;
    const std::filesystem::path folder = folder_for(request);
    const TraceKey key{request.inline_tasks ? "" : identity(folder), request.inline_tasks, joins_equal};
    const SharedTrace trace = traces_.get(key, [&] {
      return std::make_shared<const WorkloadTrace>(
          request.inline_tasks ? read_inline(*request.inline_tasks, joins_equal) : read_folder(folder, joins_equal));
    });
    const TaskSelection all{
        .memory_unit = request.memory_unit ? *request.memory_unit
                                           : units_.get(trace, [&] { return infer_memory_unit(*trace, warnings_); }),
        .defer_all = request.defer_all};
    const auto whole = [&] { return wholes_.get({trace, all}, [&] { return select_tasks(trace, all); }); };
    DrawnWorkload drawn;
    if (request.sample_fraction < 1 || request.demand != 1) {
      TaskSelection selection = all;
      selection.sample_fraction = request.sample_fraction;
      selection.demand = request.demand;
      if (request.sample_fraction < 1 || demand_draws_from_seed(*whole().tasks, request.demand)) {
        selection.seed = request.seed;
      }
      drawn = sample({trace, selection});
    } else {
      drawn.workload = whole();
      drawn.time_zero_before_demand = drawn.workload.time_zero;
    }
    if (request.first_submission) drawn.workload.moved_by = *request.first_submission - drawn.time_zero_before_demand;
    drawn.workload.time_zero += drawn.workload.moved_by;
    return drawn.workload;
  }

  SharedSeries series(const SeriesFile& trace) {
    return series_.get({identity(trace.file), trace.table}, [&] {
      if (SharedSeries early = take_early_series(trace)) return early;
      return read_table<Series>(trace.file, trace.table,
                                [&](const ColumnSource& source) { return read_series_trace(source, trace.table); });
    });
  }

  void read_ahead(std::span<const SeriesFile> traces, const std::stop_token& stop) {
    pool_.for_each(traces.size(), [&](std::size_t index) {
      throw_if_stopped(stop);
      const auto& [file, table] = traces[index];
      // A pipe could not be read a second time.
      if (std::error_code error; series_.has({identity(file), table}) || !is_regular_file(file, error)) return;
      EarlySeries early{.stamp = stamp_of(file)};
      Problems problems;
      Warnings warnings;
      problems.attempt([&] {
        early.series =
            std::make_shared<const Series>(read_series_trace(*open_trace(file, table, problems, warnings), table));
      });
      if (!problems.empty() || !warnings.empty()) return;
      const std::scoped_lock lock(mutex_);
      early_series_[{file.string(), table}] = std::move(early);
    });
  }

  std::shared_ptr<const std::vector<Outage>> failures(const std::filesystem::path& file) {
    return failures_.get(identity(file), [&] {
      return read_table<std::vector<Outage>>(file, TraceTable::failures, [&](const ColumnSource& source) {
        return read_failure_trace(source, warnings_);
      });
    });
  }

  std::vector<std::filesystem::path> files() {
    const std::scoped_lock lock(mutex_);
    return std::views::keys(stamps_) | std::ranges::to<std::vector>();
  }

  std::vector<std::filesystem::path> files_of(const std::filesystem::path& trace) {
    const std::string owner = identity(trace);
    const std::scoped_lock lock(mutex_);
    return files_by_trace_[owner] | std::ranges::to<std::vector>();
  }

  std::vector<std::filesystem::path> changed_files() {
    const std::scoped_lock lock(mutex_);
    std::vector<std::filesystem::path> changed;
    for (const auto& [file, stamp] : stamps_) {
      if (stamp_of(file) != stamp) changed.push_back(file);
    }
    return changed;
  }

 private:
  using SharedTrace = std::shared_ptr<const WorkloadTrace>;
  using TraceKey = std::tuple<std::string, std::shared_ptr<const void>, bool>;
  using SelectionKey = std::pair<SharedTrace, TaskSelection>;

  struct Supplied {
    std::vector<std::string_view> tables;
    std::string fingerprint;
  };

  struct EarlySeries {
    SharedSeries series;
    FileStamp stamp;  // From before it was read.
  };

  struct Sample {
    std::weak_ptr<const TaskSet> tasks;
    Millis time_zero{0};
    Millis time_zero_before_demand{0};
  };

  [[nodiscard]] std::filesystem::path folder_for(const WorkloadRequest& request) const {
    const auto found = seeds_of_supplied_.find(request.folder.native());
    if (found == seeds_of_supplied_.end()) return request.folder;
    return name_for_seed(found->first, found->second.contains(request.seed) ? request.seed : *found->second.begin());
  }

  // A name that is the same for all spellings of a path. A study asks for it in each of its scenarios, so the answer is
  // kept.
  std::string identity(const std::filesystem::path& path) {
    return identities_.get(path.string(), [&] {
      std::error_code error;
      const std::filesystem::path resolved = std::filesystem::canonical(path, error);
      return (error ? path : resolved).string();
    });
  }

  std::unique_ptr<ColumnSource> open(const std::filesystem::path& trace, const std::filesystem::path& file,
                                     TraceTable table, Problems& problems) {
    if (supplied_.contains(trace.native())) return open_supplied(trace, file, table);
    const FileStamp before = stamp_of(file);
    auto source = open_trace(file, table, problems, warnings_);
    std::error_code error;
    const auto read = std::filesystem::is_directory(file, error) ? part_files(file) : std::vector{file};
    const std::string owner = identity(trace);
    const std::scoped_lock lock(mutex_);
    files_by_trace_[owner].insert(read.begin(), read.end());
    for (const std::filesystem::path& part : read) stamps_.try_emplace(part, part == file ? before : stamp_of(part));
    return source;
  }

  [[nodiscard]] std::unique_ptr<ColumnSource> open_supplied(const std::filesystem::path& trace,
                                                            const std::filesystem::path& file, TraceTable table) const {
    const std::vector<std::string_view>& tables = supplied_.at(trace.native()).tables;
    const bool is_workload = table == TraceTable::tasks || table == TraceTable::fragments;
    if (tables.size() != (is_workload ? 2U : 1U)) {
      throw InputError({trace.string()}, is_workload ? "a workload is a pair of tables: (tasks, fragments)"
                                                     : "this trace is one table, not a pair");
    }
    auto source = std::make_unique<ParquetReader>(file.string(), tables[table == TraceTable::fragments ? 1 : 0]);
    check_column_spelling(*source, table, warnings_);
    return source;
  }

  template <class Trace, class Read>
  std::shared_ptr<const Trace> read_table(const std::filesystem::path& file, TraceTable table, const Read& read) {
    std::shared_ptr<const Trace> trace;
    Problems problems;
    problems.attempt([&] { trace = std::make_shared<const Trace>(read(*open(file, file, table, problems))); });
    problems.throw_if_any();
    return trace;
  }

  // Only now does the file count as read, under the spelling that was asked for. The fingerprint of a run lists its
  // files, and so must not depend on what the threads did ahead.
  SharedSeries take_early_series(const SeriesFile& trace) {
    const std::string owner = identity(trace.file);
    const std::scoped_lock lock(mutex_);
    const auto early = early_series_.extract({trace.file.string(), trace.table});
    if (!early) return nullptr;
    files_by_trace_[owner].insert(trace.file);
    stamps_.try_emplace(trace.file, early.mapped().stamp);
    return early.mapped().series;
  }

  WorkloadTrace read_folder(const std::filesystem::path& folder, bool joins_equal) {
    const bool is_supplied = supplied_.contains(folder.native());
    const WorkloadFiles files =
        is_supplied ? WorkloadFiles{folder / "tasks", folder / "fragments"} : find_workload_files(folder);
    std::unique_ptr<ColumnSource> tasks;
    std::unique_ptr<ColumnSource> fragments;
    Problems problems;
    problems.attempt([&] { tasks = open(folder, files.tasks, TraceTable::tasks, problems); });
    problems.attempt([&] { fragments = open(folder, files.fragments, TraceTable::fragments, problems); });
    // Warnings about the values that stand in for refused cells would mislead.
    Warnings unheard;
    Warnings& warnings = problems.empty() ? warnings_ : unheard;
    WorkloadTrace trace;
    if (tasks && fragments) {
      problems.attempt([&] { trace = read_workload_trace(*tasks, *fragments, joins_equal, pool_, warnings); });
    } else if (tasks) {
      problems.attempt([&] { trace.rows = read_task_rows(*tasks); });
    }
    problems.throw_if_any();
    trace.is_always_mib = is_supplied || is_text_table(files.tasks);
    const auto* parquet_tasks = dynamic_cast<const ParquetReader*>(tasks.get());
    trace.has_fine_times = parquet_tasks != nullptr && parquet_tasks->has_times_finer_than_ms();
    if (!is_text_table(files.tasks)) check_unit_of_submissions(trace, warnings_);
    return trace;
  }

  WorkloadTrace read_inline(const InlineWorkload& tables, bool joins_equal) {
    WorkloadTrace trace = read_workload_trace(tables.tasks, tables.fragments, joins_equal, pool_, warnings_);
    trace.is_always_mib = true;
    return trace;
  }

  // A study may have a million seeds, so a sample lives only while a run holds it.
  DrawnWorkload sample(const SelectionKey& key) {
    const auto alive = [&] {
      const Sample& known = samples_[key];
      return DrawnWorkload{{known.tasks.lock(), known.time_zero, key.second.memory_unit},
                           known.time_zero_before_demand};
    };
    std::unique_lock lock(mutex_);
    if (DrawnWorkload known = alive(); known.workload.tasks) return known;
    lock.unlock();
    DrawnWorkload made = draw_tasks(key.first, key.second);
    lock.lock();
    if (DrawnWorkload known = alive(); known.workload.tasks) return known;
    if (samples_.size() > 2 * samples_alive_) {
      std::erase_if(samples_, [](const auto& entry) { return entry.second.tasks.expired(); });
      samples_alive_ = samples_.size();
    }
    samples_[key] = {made.workload.tasks, made.workload.time_zero, made.time_zero_before_demand};
    return made;
  }

  ThreadPool& pool_;
  Warnings& warnings_;
  std::map<std::string, Supplied, std::less<>> supplied_;
  std::map<std::string, std::set<std::int64_t>> seeds_of_supplied_;
  Memo<std::string, std::string> identities_;
  Memo<TraceKey, SharedTrace> traces_;
  Memo<SharedTrace, MemoryUnit> units_;
  Memo<SelectionKey, Workload> wholes_;
  Memo<std::pair<std::string, TraceTable>, SharedSeries> series_;
  Memo<std::string, std::shared_ptr<const std::vector<Outage>>> failures_;

  std::mutex mutex_;
  std::map<std::pair<std::string, TraceTable>, EarlySeries> early_series_;  // By the path as it is spelt.
  std::map<SelectionKey, Sample> samples_;
  std::size_t samples_alive_ = 0;  // At the last removal of expired samples.
  std::map<std::filesystem::path, FileStamp> stamps_;
  std::map<std::string, std::set<std::filesystem::path>> files_by_trace_;
};

TraceStore::TraceStore(ThreadPool& pool, Warnings& warnings) : cache_(std::make_unique<Cache>(pool, warnings)) {}

TraceStore::~TraceStore() = default;

void TraceStore::supply(const std::string& name, const std::vector<std::string_view>& tables) {
  cache_->supply(name, tables);
}
std::string TraceStore::supply_for_seed(const std::string& name, std::int64_t seed,
                                        const std::vector<std::string_view>& tables) {
  return cache_->supply_for_seed(name, seed, tables);
}
std::vector<std::int64_t> TraceStore::seeds_of_supplied(const std::string& name) const {
  return cache_->seeds_of_supplied(name);
}
std::string TraceStore::fingerprint_of_supplied(std::string_view name) const {
  return cache_->fingerprint_of_supplied(name);
}
Workload TraceStore::workload(const WorkloadRequest& request) { return cache_->workload(request); }

SharedSeries TraceStore::series(const SeriesFile& trace) { return cache_->series(trace); }

void TraceStore::read_ahead(std::span<const SeriesFile> traces, const std::stop_token& stop) {
  cache_->read_ahead(traces, stop);
}

std::shared_ptr<const std::vector<Outage>> TraceStore::failures(const std::filesystem::path& file) {
  return cache_->failures(file);
}

std::vector<std::filesystem::path> TraceStore::files() const { return cache_->files(); }

std::vector<std::filesystem::path> TraceStore::files_of(const std::filesystem::path& trace) const {
  return cache_->files_of(trace);
}

std::vector<std::filesystem::path> TraceStore::changed_files() const { return cache_->changed_files(); }

}  // namespace rackcast
