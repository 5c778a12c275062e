#include "climate/metrics/counted_jobs.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <string>
#include <tuple>
#include <utility>

#include "base/number_text.hpp"
#include "base/reporter.hpp"
#include "base/text.hpp"
#include "climate/metrics/formulas.hpp"
#include "climate/metrics/outliers.hpp"
#include "climate/metrics/wrappers.hpp"
#include "climate/workflow/split_counter.hpp"

namespace rackcast {
namespace {

// Finds y. A key of the configuration is read only when a job needs it, so only then can it be refused.
class YearsOfJobs {
 public:
  YearsOfJobs(const History& history, std::optional<ChunkLength> given, std::optional<NameTable::Id> sim)
      : history_(history), given_(given), sim_(sim), splits_of_section_(history.sections.size()) {}

  // 0 if no chunk length is known.
  double of(const JobAttempt& attempt) {
    const std::optional<ChunkLength> length = chunk_length_of(attempt);
    return length ? simulated_years(*length, share_of(attempt, *length)) : 0;
  }

 private:
  using ChunkKey = std::array<std::int64_t, 4>;

  static ChunkKey key_of(const JobAttempt& attempt) {
    return {attempt.section, attempt.date, attempt.member, attempt.chunk};
  }

  std::optional<ChunkLength> chunk_length_of(const JobAttempt& attempt) {
    if (given_) return given_;
    const auto& of_run = history_.chunk_length_of_run;
    if (const auto found = attempt.run ? of_run.find(*attempt.run) : of_run.end(); found != of_run.end()) {
      return found->second;
    }
    if (history_.configuration && !std::exchange(has_read_length_, true)) {
      configured_ = read_chunk_length(*history_.configuration);
    }
    return configured_;
  }

  // 0 where SPLITS is absent, `auto` or a map of saved counts.
  [[nodiscard]] std::int64_t configured_splits(NameTable::Id section) const {
    if (!history_.configuration) return 0;
    const Setting setting = history_.configuration->section(history_.sections[section])["SPLITS"];
    const double splits = setting.is_map() ? 0 : whole_text_as_finite(setting.text().value_or("")).value_or(0);
    return splits >= 1 && splits <= INT32_MAX && splits == std::floor(splits) ? static_cast<std::int64_t>(splits) : 0;
  }

  // Null unless the calendar cuts the chunks of the section.
  SplitCounter* counter_of(NameTable::Id section, ChunkLength length) {
    if (!history_.configuration) return nullptr;
    const auto [found, is_new] = counters_.try_emplace({section, length.size, length.unit});
    if (is_new) {
      const Setting keys = history_.configuration->section(history_.sections[section]);
      if (splits_by_calendar(keys)) found->second.emplace(*history_.configuration, keys, length);
    }
    return found->second ? &*found->second : nullptr;
  }

  double share_of(const JobAttempt& attempt, ChunkLength length) {
    if (attempt.share_of_chunk > 0) return attempt.share_of_chunk;
    if (attempt.chunk == 0 || attempt.split == 0) {
      return 1 / static_cast<double>(std::max<std::int64_t>(attempt.splits, 1));
    }
    SplitCounter* const counter = counter_of(attempt.section, length);
    const auto date = counter != nullptr ? parse_start_date(fmt("{:012}", attempt.date)) : std::nullopt;
    std::int64_t splits = attempt.splits;
    if (splits == 0) splits = splits_of(attempt, date ? counter->count(*date, attempt.chunk) : fixed_splits(attempt));
    return date ? counter->share(*date, attempt.chunk, attempt.split, splits) : 1 / static_cast<double>(splits);
  }

  std::int64_t fixed_splits(const JobAttempt& attempt) {
    std::optional<std::int64_t>& splits = splits_of_section_[attempt.section];
    if (!splits) splits = configured_splits(attempt.section);
    return *splits;
  }

  // `configured` is 0 if the configuration gives no count. A split beyond that count ran under other settings, so the
  // count does not tell how much it simulated.
  std::int64_t splits_of(const JobAttempt& attempt, std::int64_t configured) {
    if (configured >= attempt.split) return configured;
    if (configured > 0 && attempt.section == sim_) {
      history_.configuration->section(history_.sections[attempt.section])["SPLITS"].refuse(
          fmt("that gives chunk {} only {}, but {} is split {}; use the configuration with which the jobs ran",
              attempt.chunk, count_of(configured, "split"), in_quotes(history_.names[attempt.name]), attempt.split));
    }
    if (highest_split_.empty()) {
      for (const JobAttempt& other : history_.attempts) {
        if (other.split == 0) continue;
        std::int64_t& highest = highest_split_[key_of(other)];
        highest = std::max(highest, other.split);
      }
    }
    return highest_split_.at(key_of(attempt));
  }

  const History& history_;
  std::optional<ChunkLength> given_;
  std::optional<NameTable::Id> sim_;
  std::optional<ChunkLength> configured_;
  bool has_read_length_ = false;
  std::vector<std::optional<std::int64_t>> splits_of_section_;
  std::map<std::tuple<NameTable::Id, std::int64_t, ChunkUnit>, std::optional<SplitCounter>> counters_;
  std::map<ChunkKey, std::int64_t> highest_split_;
};

// Counting both jobs, or only the later one, would give other simulated years.
[[noreturn]] void refuse_unclear_name(const History& history, const JobAttempt& attempt) {
  throw InputError(Place{history.source},
                   fmt("several completed jobs are called {}, and may be different chunks or one chunk that ran again; "
                       "give each chunk its own name or, in a table, its number in a column chunk. In sacct output, "
                       "print JobID, which tells the tasks of an array and the parts of a heterogeneous job",
                       in_quotes(history.names[attempt.name])));
}

// Sorting views is several times faster than moving whole jobs.
void sort_jobs_by_name(std::vector<CountedJob>& jobs, const NameTable& names) {
  using Entry = std::pair<std::string_view, std::size_t>;
  std::vector<Entry> order;
  order.reserve(jobs.size());
  for (const CountedJob& job : jobs) order.emplace_back(names[job.name], order.size());
  std::ranges::stable_sort(order, {}, &Entry::first);
  std::vector<CountedJob> sorted;
  sorted.reserve(jobs.size());
  for (const Entry& entry : order) sorted.push_back(jobs[entry.second]);
  jobs = std::move(sorted);
}

}  // namespace

WorkflowExtent::WorkflowExtent(const History& history) : has_member_(history.members.size(), true) {
  if (!history.configuration) return;
  const Configuration& configuration = *history.configuration;
  for (const auto date : read_start_dates(configuration)) dates_.push_back(date_digits(date));
  std::ranges::sort(dates_);
  const std::vector<std::string> members = read_members(configuration);
  if (!members.empty()) std::fill(has_member_.begin() + 1, has_member_.end(), false);
  for (const std::string& member : members) has_member_[history.members.find(member).value_or(0)] = true;
  first_chunk_ = read_first_chunk(configuration);
  last_chunk_ = read_last_chunk(configuration).value_or(INT64_MAX);
}

CountedJobs count_jobs(const History& history, const MetricsOptions& options, const std::stop_token& stop) {
  const std::optional<NameTable::Id> sim = history.sections.find(to_upper(options.sim_section));
  const std::optional<NameTable::Id> transfer = history.sections.find("TRANSFER");
  const WorkflowExtent workflow(history);
  YearsOfJobs years(history, options.chunk_length, sim);
  CountedJobs counted;
  counted.workflow_has_transfer = history.configuration && history.configuration->section("TRANSFER").exists();
  counted.jobs.reserve(history.attempts.size());
  for (const JobAttempt& attempt : history.attempts) {
    throw_if_stopped(stop);
    if (!attempt.is_last) continue;
    const bool is_in_workflow = workflow.holds(attempt);
    if (is_in_workflow && attempt.section == transfer) counted.workflow_has_transfer = true;
    if (!attempt.is_completed) continue;
    const bool is_sim = attempt.section == sim;
    if (is_sim && is_in_workflow && attempt.has_unclear_name) refuse_unclear_name(history, attempt);
    const std::optional<double> run_s = run_time_s(attempt);
    const bool has_run_time = is_sim ? run_s > 0 : run_s >= 0;
    if (!is_in_workflow || !has_run_time) {
      const LeftOutReason reason = is_in_workflow ? LeftOutReason::no_run_time : LeftOutReason::not_in_workflow;
      if (is_sim) counted.left_out.push_back({attempt.name, reason, attempt.chunk, attempt.split});
      continue;
    }
    const double wait_s = attempt.submit_s ? seconds_between(*attempt.submit_s, *attempt.start_s) : 0;
    counted.jobs.push_back({.name = attempt.name,
                            .section = attempt.section,
                            .attempt = static_cast<std::uint32_t>(&attempt - history.attempts.data()),
                            .split = static_cast<std::int32_t>(std::min<std::int64_t>(attempt.split, INT32_MAX)),
                            .chunk = attempt.chunk,
                            .start_s = *attempt.start_s,
                            .finish_s = *attempt.finish_s,
                            .running_s = *run_s,
                            .queue_s = std::max(0.0, wait_s),
                            .years = is_sim || attempt.chunk > 0 ? years.of(attempt) : 0,
                            .energy_j = attempt.energy_j,
                            .cpus = attempt.cpus,
                            .run = attempt.run,
                            .wrapper = attempt.wrapper,
                            .is_sim = is_sim,
                            .has_submit_time = attempt.submit_s.has_value()});
  }
  discount_waits_in_wrappers(history.attempts, counted.jobs, stop);
  // Every sum is taken in this order, so that the order of a file's rows changes no bit.
  throw_if_stopped(stop);
  sort_jobs_by_name(counted.jobs, history.names);
  share_energy_of_wrappers(history.attempts, counted.jobs);
  flag_outliers(counted.jobs);
  return counted;
}

}  // namespace rackcast
