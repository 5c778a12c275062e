#include "study/size.hpp"

#include <algorithm>
#include <bit>
#include <memory>

#include "base/text.hpp"
#include "study/run.hpp"
#include "traces/traces.hpp"

namespace rackcast {
namespace {

bool is_worse(double figure, double other, Bound bound) {
  using enum Relation;
  if (bound.relation == equal || bound.relation == unequal) return bound.holds_for(other) && !bound.holds_for(figure);
  return bound.relation == less || bound.relation == at_most ? figure > other : figure < other;
}

std::optional<double> figure_of_worst_run(const SizeCondition& condition, std::span<const RunSummary> runs) {
  std::optional<double> worst;
  for (const RunSummary& run : runs) {
    const std::optional<double> figure = run[*condition.column];
    if (!figure) return std::nullopt;
    if (!worst || is_worse(*figure, *worst, condition.bound)) worst = figure;
  }
  return worst;
}

// A message about such a value names the option that it came from.
Json from_size_option(Json value, std::string option) {
  return std::move(value).at({std::make_shared<const std::string>(std::move(option)), 0, 0});
}

class SizeSearch {
 public:
  SizeSearch(const SizeRequest& request, ThreadPool& pool, const Reporter& reporter)
      : request_(request),
        pool_(pool),
        reporter_(reporter),
        traces_(request.source.traces ? request.source.traces : std::make_shared<TraceStore>(pool, reporter.warnings)),
        most_trials_(1 + std::bit_width(static_cast<std::uint64_t>(request.most - request.least))) {}

  void check_both_ends() const {
    const Json least = from_size_option(Json::of_integer(request_.least), "--min");
    const Json most = from_size_option(Json::of_integer(request_.most), "--max");
    const std::vector<Diagnostic> of_both = problems_with({least, most}, reporter_);
    if (of_both.empty()) return;
    Warnings repeated;
    const std::vector<Diagnostic> of_least = problems_with({least}, {.warnings = repeated, .stop = reporter_.stop});
    const std::vector<Diagnostic> of_most = problems_with({most}, {.warnings = repeated, .stop = reporter_.stop});
    Problems problems;
    for (const Diagnostic& problem : of_both) {
      // A problem that only one end has is caused by that end, even if its place is elsewhere, as in a topology
      // without hosts. The message then names the end, unless its place is an option already.
      const bool is_of_least = std::ranges::contains(of_least, problem);
      const Json& end = is_of_least ? least : most;
      if (is_of_least == std::ranges::contains(of_most, problem) || problem.place.file.starts_with("--")) {
        problems.add(problem);
      } else {
        problems.add(fmt("with {} {}: {}", end.place().file, end.describe(), problem.text()));
      }
    }
    problems.throw_if_any();
  }

  SizeResult run(const std::function<void(const SizeTrial&)>& on_trial) && {
    const auto passes = [&](std::int64_t value) {
      on_trial(result_.trials.emplace_back(try_value(value)));
      return result_.trials.back().passed;
    };
    if (passes(request_.most)) {
      result_.value = request_.most;
      for (std::int64_t least = request_.least; least < *result_.value;) {
        const std::int64_t middle = least + ((*result_.value - least) / 2);
        if (passes(middle)) {
          result_.value = middle;
        } else {
          least = middle + 1;
        }
      }
    }
    for (const std::string& warning : warnings_of_answer_) reporter_.warnings.add(warning);
    return std::move(result_);
  }

 private:
  [[nodiscard]] ExperimentSource source_with(std::vector<Json> values) const {
    ExperimentSource source = request_.source;
    source.traces = traces_;
    source.sweep.push_back({request_.path, from_size_option(Json::of_list(std::move(values)), "--vary")});
    return source;
  }

  [[nodiscard]] std::vector<Diagnostic> problems_with(std::vector<Json> values, const Reporter& reporter) const {
    try {
      const Experiment checked(source_with(std::move(values)), pool_, reporter);
      return {};
    } catch (const InputError& error) {
      return error.diagnostics();
    }
  }

  // Some traces lose work on any number of hosts, so only the loss that the smaller value adds counts against it.
  [[nodiscard]] double extra_work_lost_share(std::span<const RunSummary> runs) const {
    const auto bounds_loss = [](const SizeCondition& condition) { return condition.column->name == "work_lost_share"; };
    if (std::ranges::any_of(request_.conditions, bounds_loss)) return 0;
    double extra = 0;
    for (std::size_t run = 0; run < std::min(runs.size(), runs_at_most_.size()); ++run) {
      extra = std::max(extra, runs[run]["work_lost_share"].value() - runs_at_most_[run]["work_lost_share"].value());
    }
    return extra > negligible_work_lost_share ? extra : 0;
  }

  SizeTrial try_value(std::int64_t value) {
    Warnings warnings;
    const auto done = static_cast<double>(result_.trials.size());
    const Reporter reporter{warnings, [&](double part) { reporter_.progress((done + part) / most_trials_); },
                            reporter_.stop};
    const Experiment experiment(source_with({from_size_option(Json::of_integer(value), "--vary")}), pool_, reporter);
    const std::vector<RunSummary> runs = summarise_experiment(experiment, pool_, reporter);
    SizeTrial trial{.value = value};
    trial.tasks_unplaceable = std::ranges::max(runs, {}, &RunSummary::tasks_unplaceable).tasks_unplaceable;
    trial.tasks_slowed_to_limit = std::ranges::max(runs, {}, &RunSummary::tasks_slowed_to_limit).tasks_slowed_to_limit;
    if (result_.trials.empty()) runs_at_most_ = runs;
    trial.extra_work_lost_share = extra_work_lost_share(runs);
    trial.passed = trial.tasks_unplaceable == 0 && trial.tasks_slowed_to_limit == 0 && trial.extra_work_lost_share == 0;
    for (const SizeCondition& condition : request_.conditions) {
      trial.figures.push_back(figure_of_worst_run(condition, runs));
      trial.passed &= condition.bound.holds_for(trial.figures.back());
    }
    // That a value which is too small has faults is no news.
    if (trial.passed || result_.trials.empty()) warnings_of_answer_ = warnings.all();
    return trial;
  }

  const SizeRequest& request_;
  ThreadPool& pool_;
  const Reporter& reporter_;
  std::shared_ptr<TraceStore> traces_;
  int most_trials_;
  SizeResult result_;
  std::vector<RunSummary> runs_at_most_;  // Those of the first trial.
  std::vector<std::string> warnings_of_answer_;
};

// A column with two conditions has one key, which shows the figure of one that fails, if any does.
Json size_figures_json(std::span<const SizeCondition> conditions, const SizeTrial& trial) {
  Json figures = Json::of_object({});
  for (std::size_t index = 0; index < conditions.size(); ++index) {
    const std::string_view name = conditions[index].column->name;
    const std::optional<double> figure = trial.figures[index];
    if (figures.find(name) != nullptr && conditions[index].bound.holds_for(figure)) continue;
    const bool is_count = conditions[index].column->type == SummaryColumn::Type::count;
    Json value;
    if (figure) value = is_count ? Json::of_integer(static_cast<std::int64_t>(*figure)) : Json::of_real(*figure);
    figures = figures.with(name, std::move(value));
  }
  return figures;
}

}  // namespace

SizeCondition parse_size_condition(std::string_view text) {
  const Condition condition = parse_condition(text);
  const SummaryColumn& column = figure_called(condition.name);
  return {&column, bound_of(condition, column.unit)};
}

SizeResult find_size(const SizeRequest& request, ThreadPool& pool, const Reporter& reporter,
                     const std::function<void(const SizeTrial&)>& on_trial) {
  if (request.least > request.most || request.least < -largest_size_value || request.most > largest_size_value) {
    throw InputError(fmt("the range from {} to {} must ascend, and lie within ±1e15", request.least, request.most));
  }
  SizeSearch search(request, pool, reporter);
  search.check_both_ends();
  return std::move(search).run(on_trial);
}

std::string size_json(const SizeRequest& request, const SizeResult& result) {
  JsonWriter writer;
  writer.begin_object().key("value").value(result.value).key("trials").begin_list();
  for (const SizeTrial& trial : result.trials) {
    writer.begin_object().key("value").value(trial.value).key("passed").value(trial.passed);
    const Json figures = size_figures_json(request.conditions, trial);
    for (const JsonMember& member : figures.members()) member.value.write_to(writer.key(member.key));
    writer.key("tasks_unplaceable").value(trial.tasks_unplaceable);
    // Only a trial that fails for one of these causes has its key.
    if (trial.tasks_slowed_to_limit > 0) writer.key("tasks_slowed_to_limit").value(trial.tasks_slowed_to_limit);
    if (trial.extra_work_lost_share > 0) writer.key("extra_work_lost_share").value(trial.extra_work_lost_share);
    writer.end_object();
  }
  return writer.end_list().end_object().text() + "\n";
}

}  // namespace rackcast
