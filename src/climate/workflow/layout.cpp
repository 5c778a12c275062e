#include "climate/workflow/layout.hpp"

#include <algorithm>
#include <optional>
#include <string_view>

#include "base/text.hpp"
#include "climate/workflow/split_counter.hpp"
#include "climate/workflow/words.hpp"

namespace rackcast {
namespace {

constexpr std::array<std::string_view, 4> running_names{"once", "date", "member", "chunk"};
constexpr std::size_t longest_name_part = 100;
constexpr std::string_view needed_by_workflow = "a workflow needs it";

void check_whole_run(const Configuration& configuration) {
  constexpr std::string_view cause = "rackcast expands whole experiments, and this asks for part of one";
  const Setting rerun = configuration["RERUN"].is_map() ? configuration["RERUN"]["RERUN"] : configuration["RERUN"];
  if (rerun.is_true()) rerun.refuse(cause);
  for (const std::string_view key : {"RUN_ONLY_MEMBERS", "TWO_STEP_START"}) {
    const Setting setting = configuration["EXPERIMENT"][key];
    if (!trim(setting.written()).empty() && setting.written() != "[]") setting.refuse(cause);
  }
}

void check_section_keys(const Setting& section, Warnings& warnings) {
  if (!is_plain_word(section.key(), "_-.") || section.key().size() > longest_name_part) {
    throw InputError(section.place(), fmt("the name of the section {} must be up to {} letters, digits, _, - and .",
                                          in_quotes(section.key()), longest_name_part));
  }
  if (const Setting only = section["RERUN_ONLY"]; only.is_true()) {
    warnings.add(only.place(), fmt("{} is left out, since it has RERUN_ONLY and this is no rerun", section.path()));
  }
  for (const std::string_view key : {"SELECT_CHUNKS", "SELECT_MEMBERS", "EXCLUDED_CHUNKS", "EXCLUDED_MEMBERS"}) {
    if (const Setting old = section[key]; old.is_set()) {
      warnings.add(old.place(), fmt("{} is ignored, as it is by Autosubmit 4", old.path()));
    }
  }
  if (const Setting skippable = section["SKIPPABLE"]; equal_ignoring_case(skippable.written(), "true")) {
    warnings.add(skippable.place(), fmt("{} is ignored: every job of the section is taken to run", skippable.path()));
  }
}

std::vector<std::string> date_names(const JobLayout& layout, const Setting& setting) {
  std::size_t digits = layout.workflow.chunk_length.unit == ChunkUnit::hour ? 10 : 8;
  for (const std::chrono::sys_seconds date : layout.start_dates) {
    const std::chrono::hh_mm_ss time(date - std::chrono::floor<std::chrono::days>(date));
    if (time.hours().count() > 1) digits = std::max<std::size_t>(digits, 10);
    if (time.minutes().count() > 1) digits = 12;
  }
  std::vector<std::string> names;
  names.reserve(layout.start_dates.size());
  for (const std::chrono::sys_seconds date : layout.start_dates) names.push_back(format_start_date(date, digits));
  std::vector<std::string_view> sorted(names.begin(), names.end());
  std::ranges::sort(sorted);
  if (const auto repeat = std::ranges::adjacent_find(sorted); repeat != sorted.end()) {
    setting.refuse(fmt("two dates would both be called {} in job names", *repeat));
  }
  return names;
}

JobLayout read_experiment_axes(const Configuration& configuration) {
  JobLayout layout;
  const Setting experiment = configuration["EXPERIMENT"];
  Problems problems;
  for (const Setting& needed : {configuration["DEFAULT"]["EXPID"], experiment["DATELIST"], experiment["MEMBERS"],
                                experiment["NUMCHUNKS"], experiment["CHUNKSIZEUNIT"], configuration["JOBS"]}) {
    problems.attempt([&] {
      if (needed.is_text() ? !needed.text() : needed.items().empty()) needed.refuse(needed_by_workflow);
    });
  }
  problems.throw_if_any();
  layout.workflow.expid = *configuration["DEFAULT"]["EXPID"].text();
  if (!is_plain_word(layout.workflow.expid, "-.") || layout.workflow.expid.size() > longest_name_part) {
    configuration["DEFAULT"]["EXPID"].refuse(
        fmt("it must be one word of up to {} letters and digits", longest_name_part));
  }
  layout.workflow.chunk_length =
      read_chunk_length(configuration).value_or(ChunkLength{0, *read_chunk_unit(experiment["CHUNKSIZEUNIT"])});
  layout.start_dates = read_start_dates(configuration);
  if (layout.start_dates.empty()) experiment["DATELIST"].refuse(needed_by_workflow);
  layout.workflow.dates = date_names(layout, experiment["DATELIST"]);
  layout.workflow.members = read_members(configuration);
  if (layout.workflow.members.empty()) experiment["MEMBERS"].refuse(needed_by_workflow);
  layout.first_chunk = static_cast<std::int32_t>(read_first_chunk(configuration));
  layout.last_chunk = static_cast<std::int32_t>(*read_last_chunk(configuration));
  if (layout.last_chunk > 0 && layout.first_chunk > layout.last_chunk) {
    experiment["CHUNKINI"].refuse(fmt("chunks run from it to NUMCHUNKS, which is {}", layout.last_chunk));
  }
  return layout;
}

[[noreturn]] void refuse_too_many_jobs(const Setting& section) {
  throw InputError(section.place(),
                   fmt("with {}, the workflow has more than {}; see DATELIST, MEMBERS, NUMCHUNKS and SPLITS",
                       section.path(), count_of(most_workflow_jobs, "job")));
}

// Picks every `frequency`-th value from `first` to `last`, and the last value, as far as they are above `delay`.
std::vector<std::int32_t> kept_positions(std::int64_t first, std::int64_t last, std::int64_t frequency,
                                         std::int64_t delay, const Setting& section) {
  std::vector<std::int32_t> kept;
  const std::int64_t skipped = std::max<std::int64_t>(0, delay - first + 1) / frequency;
  for (std::int64_t position = first - 1 + (skipped + 1) * frequency; position < last; position += frequency) {
    if (kept.size() == most_workflow_jobs) refuse_too_many_jobs(section);
    kept.push_back(static_cast<std::int32_t>(position));
  }
  if (last > delay) kept.push_back(static_cast<std::int32_t>(last));
  return kept;
}

SectionLayout section_axes(const JobLayout& layout, const Setting& section, Running running) {
  constexpr std::array<std::string_view, 2> synchronize_names{"date", "member"};
  const std::optional<std::size_t> synchronize = section["SYNCHRONIZE"].choice(synchronize_names);
  const std::int64_t frequency = section["FREQUENCY"].integer(1).value_or(1);
  const std::int64_t delay = section["DELAY"].integer(INT32_MIN).value_or(0);
  const bool is_chunk = running == Running::chunk;
  SectionLayout axes;
  if (section["RERUN_ONLY"].is_true()) {
    axes.is_for_reruns_only = true;
    axes.coordinates[chunk_axis].clear();
    return axes;
  }
  if (is_chunk) {
    axes.coordinates[chunk_axis] = kept_positions(layout.first_chunk, layout.last_chunk, frequency, delay, section);
    if (axes.coordinates[chunk_axis].empty()) return axes;
  }
  if (running >= Running::date && !(is_chunk && synchronize == 0)) {
    axes.coordinates[date_axis] =
        kept_positions(1, std::ssize(layout.start_dates), running == Running::date ? frequency : 1, 0, section);
  }
  if (running >= Running::member && !(is_chunk && synchronize)) {
    axes.coordinates[member_axis] =
        kept_positions(1, std::ssize(layout.workflow.members), running == Running::member ? frequency : 1, 0, section);
  }
  return axes;
}

void add_section(JobLayout& layout, const Setting& section, const Configuration& configuration) {
  std::vector<WorkflowJob>& jobs = layout.workflow.jobs;
  const auto running = static_cast<Running>(section["RUNNING"].choice(running_names).value_or(0));
  const auto index = static_cast<std::uint32_t>(layout.sections.size());
  const auto first_job = static_cast<JobIndex>(jobs.size());
  SectionLayout axes = section_axes(layout, section, running);
  if (splits_by_calendar(section) && (!axes.has(chunk_axis) || section["SYNCHRONIZE"].is_set())) {
    section["SPLITS"].refuse("that needs RUNNING: chunk and no SYNCHRONIZE");
  }
  SplitCounter counter(configuration, section, layout.workflow.chunk_length);
  for (const std::int32_t date : axes.coordinates[date_axis]) {
    // Jobs without a date have a fixed number of splits, for which any date serves.
    const std::chrono::sys_seconds start_date = layout.start_dates[static_cast<std::size_t>(std::max(date, 1) - 1)];
    for (const std::int32_t member : axes.coordinates[member_axis]) {
      for (const std::int32_t chunk : axes.coordinates[chunk_axis]) {
        axes.first_job_of_cell.push_back(static_cast<JobIndex>(jobs.size()));
        const std::int64_t splits = counter.count(start_date, chunk);
        if (std::ssize(jobs) + std::max<std::int64_t>(splits, 1) > std::int64_t{most_workflow_jobs}) {
          refuse_too_many_jobs(section);
        }
        for (std::int32_t split = splits > 0 ? 1 : 0; split <= splits; ++split) {
          jobs.push_back({index, date, member, chunk, split, static_cast<std::int32_t>(splits),
                          counter.share(start_date, chunk, split, splits)});
        }
      }
    }
  }
  axes.first_job_of_cell.push_back(static_cast<JobIndex>(jobs.size()));
  layout.workflow.sections.push_back({section.key(), running, first_job, static_cast<JobIndex>(jobs.size())});
  layout.sections.push_back(std::move(axes));
  layout.section_named.emplace(section.key(), index);
}

}  // namespace

std::string_view name_of(Running running) { return running_names[static_cast<std::size_t>(running)]; }

JobLayout lay_out_jobs(const Configuration& configuration, Warnings& warnings, const std::stop_token& stop) {
  check_whole_run(configuration);
  JobLayout layout = read_experiment_axes(configuration);
  for (const Setting& section : configuration["JOBS"].entries()) {
    throw_if_stopped(stop);
    check_section_keys(section, warnings);
    add_section(layout, section, configuration);
  }
  if (layout.workflow.jobs.empty()) configuration["JOBS"].refuse("no section has a job");
  return layout;
}

}  // namespace rackcast
