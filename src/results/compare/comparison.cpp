#include "results/compare/comparison.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <map>
#include <string_view>
#include <utility>

#include "base/text.hpp"
#include "results/compare/baseline.hpp"

namespace rackcast {
namespace {

std::vector<const SummaryColumn*> main_figures_of(const ComparedStudy& study) {
  std::vector<const SummaryColumn*> figures;
  const auto add_if_above = [&](std::string_view name, double negligible) {
    const Column* column = study.summary().find(name);
    for (std::size_t row = 0; column != nullptr && row < column->size(); ++row) {
      if (!column->is_null(row) && column->number(row) > negligible) return figures.push_back(find_figure(name));
    }
  };
  add_if_above("tasks_terminated", 0);
  add_if_above("work_lost_share", negligible_work_lost_share);
  // A purchase is judged by the year. Its runs may differ in demand, so their totals are no measure of it.
  if (study.has_figure("ownership_cost_per_year")) {
    for (const std::string_view name : {"wait_p95_s", "tasks_delayed_share", "backlog_core_hours",
                                        "energy_per_year_kwh", "ownership_cost_per_year", "cost_per_core_hour"}) {
      if (study.has_figure(name)) figures.push_back(find_figure(name));
    }
    return figures;
  }
  for (std::string_view name : {"makespan_s", "wait_p95_s", "tasks_delayed_share", "grid_energy_net_kwh",
                                "peak_power_kw", "carbon_net_kg", "energy_cost_net"}) {
    name = compared_column(study, name);
    if (study.has_figure(name)) figures.push_back(find_figure(name));
  }
  // The plain total_cost holds the demand charge, but the net cost of energy does not.
  if (study.has_net_figures()) add_if_above("demand_cost", 0);
  return figures;
}

// Does the steps of one comparison. A row is known by the lowest scenario that it pools.
class Comparer {
 public:
  Comparer(const ComparedStudy& study, const ComparisonRequest& request, Warnings& warnings)
      : study_(study), request_(request), warnings_(warnings) {
    const std::vector<std::string>& written =
        request.baseline.empty() ? study.summary().notes.baseline : request.baseline;
    if (!written.empty()) baseline_.emplace(study, written);
    for (const std::string& name : request.figures) show(known_figure(name));
    if (request.figures.empty()) shown_ = main_figures_of(study);
    pool();
  }

  [[nodiscard]] Comparison compare() && {
    for (const Condition& condition : request_.conditions) {
      try {
        keep_rows_that_meet(condition);
      } catch (const InputError& error) {
        throw error.within({}, fmt("the condition {} cannot be applied: ", in_quotes(condition.text())));
      }
    }
    if (request_.best) keep_best_rows(known_figure(*request_.best));
    Comparison comparison{.runs_per_row = run_offsets_.size(), .baseline = baseline_ ? baseline_->label() : ""};
    comparison.currency = study_.summary().notes.currency;
    for (const RunSetting& setting : study_.settings()) {
      if ((setting.lists & pooled_) == 0) comparison.settings.push_back(&setting);
    }
    for (const SummaryColumn* figure : shown_) comparison.figures.push_back(compared(*figure));
    warn_of_unequal_spans();
    comparison.scenarios = std::move(rows_);
    return comparison;
  }

 private:
  [[nodiscard]] const SummaryColumn& known_figure(std::string_view name) const {
    const SummaryColumn& figure = figure_called(name);
    if (study_.has_figure(figure.name)) return figure;
    const std::string_view plain = compared_column(study_, figure.name);
    if (plain == figure.name) throw InputError(fmt("no run has a value for {}", figure.name));
    throw InputError(
        fmt("no run has a value for {}; an earlier release wrote these results, so compare {}, or run the "
            "experiment again",
            figure.name, plain));
  }

  void show(const SummaryColumn& figure) {
    if (!std::ranges::contains(shown_, &figure)) shown_.push_back(&figure);
  }

  // A figure that chooses rows is shown beside the main ones, but not beside those that were asked for.
  [[nodiscard]] const Column& deciding_column(const SummaryColumn& figure) {
    if (request_.figures.empty()) show(figure);
    return study_.summary().at(figure.name);
  }

  void refuse_if_pooled(const RunSetting& setting) const {
    if ((setting.lists & pooled_) == 0) return;
    throw InputError(fmt("{} is pooled, so a row has several values of it", setting.short_name));
  }

  void pool() {
    for (const std::string& name : request_.pooled) {
      if (name == "seed") continue;
      // A path with a list of factors changes with its leader too, but that is another setting.
      const RunSetting& setting = study_.setting(name);
      const RunSetting* factors = study_.find_setting(setting.name() + ".times");
      pooled_ |= factors != nullptr ? factors->lists : setting.lists;
    }
    for (std::size_t scenario = 0; scenario < study_.scenarios(); ++scenario) {
      const std::size_t first = study_.with_first_entries(scenario, pooled_);
      if (first == scenario) rows_.push_back(scenario);
      if (first != 0) continue;
      for (std::size_t seed = 0; seed < study_.seeds(); ++seed) run_offsets_.push_back(first_run(scenario) + seed);
    }
  }

  [[nodiscard]] std::size_t first_run(std::size_t row) const { return row * study_.seeds(); }

  // `value_of` takes a run, and may give nothing.
  template <class ValueOf>
  Estimate estimate_of(std::size_t row, const ValueOf& value_of) {
    sample_.clear();
    for (const std::size_t offset : run_offsets_) {
      if (const SummaryValue value = value_of(first_run(row) + offset)) sample_.push_back(*value);
    }
    return estimator_(sample_);
  }

  static SummaryValue value_in(const Column& column, std::size_t run) {
    return column.is_null(run) || !std::isfinite(column.number(run)) ? SummaryValue() : column.number(run);
  }

  Estimate figure_in(std::size_t row, const Column& column) {
    return estimate_of(row, [&](std::size_t run) { return value_in(column, run); });
  }

  [[nodiscard]] SummaryValue change_pct_of(std::size_t run, const Column& column) const {
    const std::optional<std::size_t> other = baseline_->row_for(run);
    const SummaryValue figure = value_in(column, run);
    const SummaryValue base = other ? value_in(column, *other) : std::nullopt;
    if (!figure || !base || *base == 0) return std::nullopt;
    if (!is_clearly_below(*figure, *base) && !is_clearly_below(*base, *figure)) return 0;
    // Negative prices can make a cost negative. A lower figure is a negative change then too.
    return std::copysign(100 * ((*figure / *base) - 1), *figure - *base);
  }

  void keep_rows_that_meet(const Condition& condition) {
    if (condition.name == "seed") throw InputError("the seeds of a scenario are always taken together");
    if (condition.name == "scenario") {
      const Bound bound = bound_of(condition, "");
      std::erase_if(rows_, [&](std::size_t row) { return !bound.holds_for(static_cast<double>(row)); });
    } else if (find_figure(condition.name) != nullptr) {
      const SummaryColumn& figure = known_figure(condition.name);
      const Bound bound = bound_of(condition, figure.unit);
      const Column& column = deciding_column(figure);
      std::erase_if(rows_, [&](std::size_t row) { return !bound.holds_within_rounding(figure_in(row, column).mean); });
    } else if (const RunSetting* setting = study_.find_setting(condition.name)) {
      refuse_if_pooled(*setting);
      const std::vector<bool> meets = values_that_meet(condition, *setting);
      std::erase_if(rows_, [&](std::size_t row) { return !meets[setting->codes[row]]; });
    } else {
      std::vector<std::string_view> names;
      for (const RunSetting& known : study_.settings()) names.push_back(known.short_name);
      for (const SummaryColumn& figure : summary_columns()) names.push_back(figure.name);
      throw InputError(fmt("no figure or setting is called {}; {}", in_quotes(condition.name),
                           listed_choices(condition.name, names)));
    }
  }

  // Such a row does less work than the others, and would win for that reason alone.
  void drop_rows_with_unplaceable_tasks() {
    const std::vector<bool> is_unplaceable = study_.has_unplaceable_tasks();
    const std::size_t dropped = std::erase_if(rows_, [&](std::size_t row) {
      return std::ranges::any_of(run_offsets_,
                                 [&](std::size_t offset) { return is_unplaceable[first_run(row) + offset]; });
    });
    if (dropped == 0) return;
    warnings_.add(fmt("{} cannot be best, since some task fit no host there", count_of(dropped, "row")));
  }

  void keep_best_rows(const SummaryColumn& figure) {
    std::vector<const RunSetting*> by;
    by.reserve(request_.groups.size());
    for (const std::string& name : request_.groups) refuse_if_pooled(*by.emplace_back(&study_.setting(name)));
    const Column& column = deciding_column(figure);
    drop_rows_with_unplaceable_tasks();
    std::map<std::vector<std::uint32_t>, std::pair<double, std::size_t>> best_of_group;
    std::vector<std::uint32_t> group(by.size());
    std::size_t without_figure = 0;
    for (const std::size_t row : rows_) {
      const std::optional<double> mean = figure_in(row, column).mean;
      without_figure += mean ? 0 : 1;
      if (!mean) continue;
      std::ranges::transform(by, group.begin(), [&](const RunSetting* setting) { return setting->codes[row]; });
      const std::pair rank(request_.is_highest_best ? -*mean : *mean, row);
      auto& best = best_of_group.try_emplace(group, rank).first->second;
      if (is_clearly_below(rank.first, best.first)) best = rank;
    }
    if (without_figure > 0) {
      warnings_.add(fmt("{} cannot be best, since {} is unknown there", count_of(without_figure, "row"), figure.name));
    }
    rows_.clear();
    for (const auto& [codes, best] : best_of_group) rows_.push_back(best.second);
  }

  ComparedFigure compared(const SummaryColumn& figure) {
    const Column& column = study_.summary().at(figure.name);
    ComparedFigure result{.column = &figure, .changes_pct = std::vector<Estimate>(rows_.size())};
    result.values.reserve(rows_.size());
    std::vector<double> changes;
    std::size_t partial_rows = 0;
    for (std::size_t index = 0; index < rows_.size(); ++index) {
      result.values.push_back(figure_in(rows_[index], column));
      partial_rows += !sample_.empty() && sample_.size() < run_offsets_.size() ? 1 : 0;
      if (!baseline_) continue;
      result.changes_pct[index] =
          estimate_of(rows_[index], [&](std::size_t run) { return change_pct_of(run, column); });
      if (result.changes_pct[index].mean) changes.push_back(*result.changes_pct[index].mean);
    }
    result.spread = spread_of_changes(std::move(changes));
    if (partial_rows > 0) {
      warnings_.add(fmt("in {}, some runs lack {}, and its mean is that of the others", count_of(partial_rows, "row"),
                        figure.name));
    }
    return result;
  }

  // By default only runs with the same workload settings have one horizon, and a baseline may have other such settings.
  void warn_of_unequal_spans() const {
    const auto is_net = [](auto* figure) { return std::ranges::contains(net_figures, figure->name, &NetFigure::name); };
    if (!baseline_ || std::ranges::none_of(shown_, is_net)) return;
    const Column& spans = study_.summary().at("accounted_s");
    std::size_t unequal = 0;
    for (const std::size_t row : rows_) {
      for (const std::size_t offset : run_offsets_) {
        unequal += change_pct_of(first_run(row) + offset, spans).value_or(0) != 0 ? 1 : 0;
      }
    }
    if (unequal == 0) return;
    warnings_.add(
        fmt("for {} the baseline is charged for another span; a horizon of at least the longest makespan "
            "puts all on equal terms",
            count_of(unequal, "run")));
  }

  const ComparedStudy& study_;
  const ComparisonRequest& request_;
  Warnings& warnings_;
  std::optional<BaselineRuns> baseline_;
  std::vector<const SummaryColumn*> shown_;
  ListSet pooled_ = 0;
  std::vector<std::size_t> rows_;
  std::vector<std::size_t> run_offsets_;  // The runs of a row, counted from its first.
  Estimator estimator_;
  std::vector<double> sample_;  // The values behind the latest estimate.
};

}  // namespace

std::string_view compared_column(const ComparedStudy& study, std::string_view name) {
  const auto net = std::ranges::find(net_figures, name, &NetFigure::name);
  return net == net_figures.end() || study.has_net_figures() ? name : net->plain;
}

Comparison compare_runs(const ComparedStudy& study, const ComparisonRequest& request, Warnings& warnings) {
  return Comparer(study, request, warnings).compare();
}

}  // namespace rackcast
