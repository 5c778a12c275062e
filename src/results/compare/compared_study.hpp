#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "results/summary_table.hpp"

// The scenarios of a study are all combinations of the entries of its *lists*: those of the experiment, such as its
// policies, and those of its sweep. Runs are paired and pooled by their entries, since the summary's columns cannot do
// that alone: some lists have no column, and some columns only follow another.
//
// For example, two policies and three battery sizes give six scenarios. The policies have a stride of 3, and the sizes
// one of 1. Scenario 5 has the second policy and the third size; with the first size instead, it is scenario 3.
namespace rackcast {

// One list that has several entries.
struct SweepList {
  std::size_t stride = 1;
  std::size_t size = 1;

  [[nodiscard]] std::size_t entry_in(std::size_t scenario) const { return scenario / stride % size; }
};

// Bit i stands for list i. Each list at least doubles the number of scenarios, so there are few.
using ListSet = std::uint64_t;

struct RunSettingValue {
  std::size_t first_row = 0;
  bool is_null = false;
  std::string text;              // As in the summary; see `setting_text`.
  std::string label;             // For people, such as "idleSeconds 600" for an object. No two values have the same.
  std::optional<double> amount;  // In the setting's unit, if the value is a number or a quantity.
};

// A column of the summary that says which scenario a run is of.
struct RunSetting {
  const Column* column = nullptr;
  std::string short_name;  // As many of a path's last keys as tell it from the other settings.
  std::string_view unit;   // That of a bare number.
  std::vector<RunSettingValue> values;
  std::vector<std::uint32_t> codes;  // For each scenario, the position of its value in `values`.
  ListSet lists = 0;                 // The lists with whose entries the value changes.
  bool is_part_of_named_list = false;

  [[nodiscard]] const std::string& name() const { return column->name; }
  [[nodiscard]] const RunSettingValue& value_in(std::size_t scenario) const { return values[codes[scenario]]; }
};

// A summary with its settings decoded. It borrows the summary, which may still lack its figures.
class ComparedStudy {
 public:
  // Gives the unit of a bare number under a setting's name, or nothing.
  using UnitOfSetting = std::function<std::string_view(std::string_view)>;

  // Refuses a summary whose rows are not in order of scenario and seed, or whose figures are no numbers.
  ComparedStudy(const SummaryTable& summary, const UnitOfSetting& unit_of);

  [[nodiscard]] const SummaryTable& summary() const { return *summary_; }
  [[nodiscard]] std::size_t seeds() const { return seeds_; }
  [[nodiscard]] std::size_t scenarios() const { return scenarios_; }
  [[nodiscard]] std::span<const SweepList> lists() const { return lists_; }
  // In the order of the summary, without `scenario` and `seed`.
  [[nodiscard]] std::span<const RunSetting> settings() const { return settings_; }

  // By its whole name, or by last keys that no other has. Null if there is none; several are refused.
  [[nodiscard]] const RunSetting* find_setting(std::string_view name) const;
  // The same, but a name that is unknown is refused with the nearest ones.
  [[nodiscard]] const RunSetting& setting(std::string_view name) const;
  // The scenario that has the first entry of each of `lists`, and is otherwise like `scenario`.
  [[nodiscard]] std::size_t with_first_entries(std::size_t scenario, ListSet lists) const;

  // Gives each value of each setting another text, and the label that follows from it.
  void replace_texts(const std::function<std::string(const std::string&)>& new_text_of);

  // Whether any run has a value for the figure.
  [[nodiscard]] bool has_figure(std::string_view name) const;
  // The results of release 0.2.0 have none.
  [[nodiscard]] bool has_net_figures() const { return has_figure("accounted_s"); }
  // For each row, whether some task of that run fit no host.
  [[nodiscard]] std::vector<bool> has_unplaceable_tasks() const;

 private:
  const SummaryTable* summary_;
  std::size_t seeds_;
  std::size_t scenarios_;
  std::vector<SweepList> lists_;
  std::vector<RunSetting> settings_;
};

// A setting as people write it: "true", "null", "12.5".
[[nodiscard]] std::string setting_text(const Column& column, std::size_t row);

// The end of a message about a word that is none of `choices`: the nearest spelling if there is one, and the first few.
[[nodiscard]] std::string listed_choices(std::string_view written, std::span<const std::string_view> choices);

}  // namespace rackcast
