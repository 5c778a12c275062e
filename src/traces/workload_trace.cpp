#include "traces/workload_trace.hpp"

#include <algorithm>
#include <optional>
#include <ranges>
#include <set>

#include "base/text.hpp"
#include "traces/cells.hpp"

namespace rackcast {
namespace {

// Gives each task the runs of fragments that carry its id.
class ProfileBuilder {
 public:
  ProfileBuilder(WorkloadTrace& trace, const std::vector<RowGroupRange>& ranges, std::string file, bool joins_equal)
      : trace_(trace), ranges_(ranges), file_(std::move(file)), joins_equal_(joins_equal) {}

  // Gives, for each row of the task table, 0 if the task has no fragments.
  std::vector<std::uint8_t> build(Warnings& warnings) {
    trace_.profiles = BigArray<Profile>(trace_.rows.ids.size());
    run_counts_.resize(trace_.rows.ids.size());
    find_tasks();
    if (!orphans_.empty()) {
      warnings.add({file_}, fmt("skipped the fragments of {} that {} does not have, first {}",
                                count_of(orphans_.size(), "task"), trace_.task_file, first_orphan_));
    }
    if (std::ranges::contains(run_counts_, several)) gather_scattered();
    if (uses_gpu_) {
      for (Profile& profile : trace_.profiles.span()) {
        const auto has_gpu_demand = [&](std::size_t fragment) { return profile.demand(fragment).gpu_mhz > 0; };
        const auto fragments = std::views::iota(std::size_t{0}, profile.fragments().size());
        if (profile.uses_gpu() && std::ranges::none_of(fragments, has_gpu_demand))
          profile = Profile(profile.fragments());
      }
    }
    return std::move(run_counts_);
  }

 private:
  static constexpr std::uint8_t several = 2;
  static constexpr std::uint32_t no_row = UINT32_MAX;

  template <class Visit>
  void for_each_run(const Visit& visit) const {
    const FragmentArrays& arrays = trace_.in_place;
    for (const RowGroupRange& range : ranges_) {
      std::size_t position = range.first_row;
      for (const FragmentRun& run : range.runs) {
        visit(range, run,
              Profile{{arrays.fragments.data() + position, run.fragments},
                      range.uses_gpu ? arrays.gpu_mhz.data() + position : nullptr});
        position += run.fragments;
      }
    }
  }

  void find_tasks() {
    const TaskIds& ids = trace_.rows.ids;
    std::size_t runs = 0;
    for (const RowGroupRange& range : ranges_) runs += range.runs.size();
    run_rows_.reserve(runs);
    std::size_t likely = 0;
    for_each_run([&](const RowGroupRange& range, FragmentRun run, const Profile& profile) {
      const std::string* word = run.has_word != 0 ? &range.words[static_cast<std::size_t>(run.id)] : nullptr;
      const auto row = word != nullptr ? ids.row_of(*word) : ids.row_of(run.id, likely);
      run_rows_.push_back(row.value_or(no_row));
      if (!row) {
        if (orphans_.empty()) first_orphan_ = word != nullptr ? in_quotes(*word) : std::to_string(run.id);
        orphans_.insert(word != nullptr ? *word : std::to_string(run.id));
        return;
      }
      likely = *row + 1;
      uses_gpu_ = uses_gpu_ || range.uses_gpu;
      trace_.profiles[*row] = profile;
      run_counts_[*row] = run_counts_[*row] == 0 ? 1 : several;
    });
  }

  template <class Visit>
  void for_each_scattered_run(const Visit& visit) const {
    std::size_t index = 0;
    for_each_run([&](const RowGroupRange& /*range*/, FragmentRun /*run*/, const Profile& profile) {
      const std::uint32_t row = run_rows_[index++];
      if (row != no_row && run_counts_[row] == several) visit(row, profile);
    });
  }

  void gather_scattered() {
    BigArray<std::size_t> begins(run_counts_.size());
    for_each_scattered_run([&](std::uint32_t row, const Profile& run) { begins[row] += run.fragments().size(); });
    std::size_t total = 0;
    for (std::size_t row = 0; row < run_counts_.size(); ++row) {
      if (run_counts_[row] != several) continue;
      total += std::exchange(begins[row], total);
      trace_.profiles[row] = {};
    }
    trace_.gathered.fragments = BigArray<Fragment>(total);
    if (uses_gpu_) trace_.gathered.gpu_mhz = BigArray<double>(total);
    for_each_scattered_run([&](std::uint32_t row, const Profile& run) { append_run(row, begins[row], run); });
  }

  void append_run(std::uint32_t row, std::size_t begin, const Profile& run) {
    if (run.fragments().empty()) return;
    Profile& profile = trace_.profiles[row];
    const Millis before = profile.length();
    std::size_t size = profile.fragments().size();
    if (joins_equal_ && size > 0 && profile.demand(size - 1) == run.demand(0)) --size;
    Fragment* fragments = trace_.gathered.fragments.data() + begin;
    double* gpu_mhz = uses_gpu_ ? trace_.gathered.gpu_mhz.data() + begin : nullptr;
    for (std::size_t index = 0; index < run.fragments().size(); ++index) {
      fragments[size + index] = {before + run.fragments()[index].end, run.fragments()[index].cpu_mhz};
      if (gpu_mhz != nullptr && run.uses_gpu()) gpu_mhz[size + index] = run.demand(index).gpu_mhz;
    }
    profile = {{fragments, size + run.fragments().size()}, gpu_mhz};
    if (profile.length() > longest_duration) throw InputError({file_}, too_long_a_task(trace_.rows.ids.shown(row)));
  }

  WorkloadTrace& trace_;
  const std::vector<RowGroupRange>& ranges_;
  std::string file_;
  bool joins_equal_;
  bool uses_gpu_ = false;
  std::vector<std::uint8_t> run_counts_;  // For each row: 0, 1 or `several`.
  std::vector<std::uint32_t> run_rows_;
  std::set<std::string> orphans_;
  std::string first_orphan_;
};

void order_tasks(WorkloadTrace& trace, const std::vector<std::uint8_t>& has_fragments, const std::string& fragment_file,
                 Warnings& warnings) {
  const std::size_t rows = has_fragments.size();
  trace.order = std::move(trace.rows.by_submission);
  std::erase_if(trace.order, [&](std::uint32_t row) { return has_fragments[row] == 0; });
  if (trace.order.empty()) {
    throw InputError({trace.task_file}, fmt("the workload has no task to run{}",
                                            rows == 0 ? "" : ": none has a fragment in " + fragment_file));
  }
  if (trace.order.size() < rows) {
    const auto first = static_cast<std::size_t>(std::ranges::find(has_fragments, 0) - has_fragments.begin());
    warnings.add({trace.task_file}, fmt("skipped {} without fragments, first {}",
                                        count_of(rows - trace.order.size(), "task"), trace.rows.ids.shown(first)));
    bridge_skipped_rows(trace.rows.dependencies, has_fragments, trace.task_file);
  }
}

void warn_of_other_durations(const WorkloadTrace& trace, const std::vector<std::uint8_t>& has_fragments,
                             Warnings& warnings) {
  constexpr std::int64_t minute_ms = 60'000;
  const std::vector<std::int64_t>& durations = trace.rows.numbers[task_column("duration")].integers;
  std::size_t count = 0;
  std::size_t first = 0;
  for (std::size_t row = 0; row < durations.size(); ++row) {
    const std::int64_t stated = durations[row];
    if (stated <= 0 || has_fragments[row] == 0) continue;
    const std::int64_t length = trace.profiles[row].length().count();
    if (std::abs(stated - length) > std::max(minute_ms, length / 10) && count++ == 0) first = row;
  }
  if (count == 0) return;
  warnings.add({trace.task_file},
               fmt("the duration of {} is not the sum of the fragments, which decide how long a task runs; first {}: "
                   "{} ms against {} ms",
                   count_of(count, "task"), trace.rows.ids.shown(first), durations[first],
                   trace.profiles[first].length().count()));
}

// A share or a percentage in place of MHz would leave the hosts idle. In any other trace the search ends at once.
void warn_of_tiny_demands(const WorkloadTrace& trace, const std::string& fragment_file, Warnings& warnings) {
  constexpr double most_percent = 100;
  double highest_mhz = 0;
  for (const std::uint32_t row : trace.order) {
    highest_mhz = std::max(highest_mhz, peak_demand(trace.profiles[row]).cpu_mhz);
    if (highest_mhz > most_percent) return;
  }
  const double capacity_mhz = std::ranges::max(trace.rows.numbers[task_column("cpu_capacity")].reals);
  if (highest_mhz == 0 || most_percent * highest_mhz >= capacity_mhz) return;
  warnings.add({fragment_file},
               fmt("cpu_usage is at most {:.6g}, while cpu_capacity reaches {:.6g}, so the CPUs stay "
                   "almost idle; check that both are MHz, and that cpu_usage is no share or percentage",
                   highest_mhz, capacity_mhz));
}

// Schedulers write a limit of 0 for no limit, and users write a deadline as a length of time. Taken as written, the
// first would terminate the task as it starts, and the second would make it decades late.
void refuse_hopeless_tasks(const TaskRows& rows, const ColumnSource& source) {
  Problems problems;
  const std::vector<std::int64_t>& time_limits = rows.numbers[task_column("time_limit")].integers;
  const std::vector<std::int64_t>& deadlines = rows.numbers[task_column("deadline")].integers;
  const auto refuse = [&](const std::vector<std::int64_t>& column, const auto& is_hopeless, std::string_view fault,
                          std::string_view advice) {
    std::size_t count = 0;
    std::size_t first = 0;
    for (std::size_t row = 0; row < column.size(); ++row) {
      if (column[row] != not_given && is_hopeless(row) && count++ == 0) first = row;
    }
    if (count == 0) return;
    problems.add(source.place_of(first),
                 fmt("{} for {}, first {}; {}", fault, count_of(count, "task"), rows.ids.shown(first), advice));
  };
  refuse(
      time_limits, [&](std::size_t row) { return time_limits[row] == 0; }, "time_limit is 0",
      "it must be at least 1 ms, or empty for no limit");
  refuse(
      deadlines,
      [&](std::size_t row) {
        return deadlines[row] < one_year.count() && rows.submissions()[row] > 10 * one_year.count();
      },
      "deadline lies in 1970, years before the submission,",
      "a deadline is a date, not a length of time or a count of seconds, and -1 is none");
  problems.throw_if_any();
}

}  // namespace

WorkloadTrace read_workload_trace(const ColumnSource& tasks, const ColumnSource& fragments, bool joins_equal,
                                  ThreadPool& pool, Warnings& warnings) {
  WorkloadTrace trace{.task_file = tasks.file()};
  Problems problems;
  std::optional<FragmentRows> fragment_rows;
  problems.attempt([&] { fragment_rows.emplace(fragments, joins_equal); });
  pool.invoke([&] { problems.attempt([&] { trace.rows = read_task_rows(tasks); }); },
              [&] {
                if (fragment_rows) fragment_rows->decode(pool);
              });
  problems.attempt([&] { refuse_hopeless_tasks(trace.rows, tasks); });
  if (fragment_rows) problems.attempt([&] { fragment_rows->throw_if_refused(); });
  problems.throw_if_any();
  trace.in_place = fragment_rows->take_arrays();
  const auto has_fragments =
      ProfileBuilder(trace, fragment_rows->ranges(), fragments.file(), joins_equal).build(warnings);
  order_tasks(trace, has_fragments, fragments.file(), warnings);
  warn_of_other_durations(trace, has_fragments, warnings);
  warn_of_tiny_demands(trace, fragments.file(), warnings);
  return trace;
}

MemoryUnit infer_memory_unit(const WorkloadTrace& trace, Warnings& warnings) {
  constexpr std::int64_t least_usual_kb = 100'000;
  if (trace.is_always_mib) return MemoryUnit::mib;
  const TaskRows& rows = trace.rows;
  if (rows.has_timestamps && rows.has_own_columns) return MemoryUnit::mib;
  const std::vector<std::int64_t>& memories = rows.numbers[task_column("mem_capacity")].integers;
  const std::int64_t largest = std::ranges::max(memories);
  if (rows.has_timestamps && !rows.ids.are_strings_of_digits()) {
    if (largest <= largest_likely_mib) return MemoryUnit::mib;
    warnings.add({trace.task_file}, fmt("mem_capacity is read as kB, since {} MiB would be more than 16 TiB; set the "
                                        "workload's memoryUnit to say which unit it has",
                                        with_thousands(largest)));
    return MemoryUnit::kb;
  }
  // Such a table is either a published trace that was saved again, or a user's own with Slurm's job ids as text.
  if (rows.has_timestamps && trace.has_fine_times && largest > 0 && largest <= largest_likely_mib) {
    throw InputError({trace.task_file},
                     fmt(R"(mem_capacity, which reaches {}, could be MiB as documented, or kB as in the published )"
                         R"(traces, whose ids are also strings of digits; set the workload's memoryUnit to "MiB" or )"
                         R"("kB")",
                         with_thousands(largest)));
  }
  const auto count_below = [&](std::int64_t bound) {
    return static_cast<std::size_t>(
        std::ranges::count_if(trace.order, [&](auto row) { return memories[row] < bound; }));
  };
  const std::size_t middle = trace.order.size() / 2;
  if (count_below(least_usual_kb) > middle && count_below(1) <= middle) {
    warnings.add({trace.task_file},
                 "mem_capacity is read as kB, as in the published traces, so the median task needs less than 100 MiB; "
                 "set the workload's memoryUnit to \"MiB\" or \"kB\" to say which unit it has");
  }
  return MemoryUnit::kb;
}

}  // namespace rackcast
