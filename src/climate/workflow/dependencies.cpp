#include "climate/workflow/dependencies.hpp"

#include <algorithm>
#include <ranges>

#include "base/text.hpp"
#include "climate/workflow/placeholders.hpp"
#include "climate/workflow/words.hpp"

namespace rackcast {
namespace {

// The first four keys select the child jobs, one key for each axis, and the next four select their parents.
constexpr std::array<std::string_view, 13> dependency_keys{"DATES_FROM",
                                                           "MEMBERS_FROM",
                                                           "CHUNKS_FROM",
                                                           "SPLITS_FROM",
                                                           "DATES_TO",
                                                           "MEMBERS_TO",
                                                           "CHUNKS_TO",
                                                           "SPLITS_TO",
                                                           "MIN_TRIGGER_STATUS",
                                                           "STATUS",
                                                           "OPTIONAL",
                                                           "FAIL_OK",
                                                           "ANY_FINAL_STATUS_IS_VALID"};
constexpr std::size_t most_listed_values = 10'000'000;

std::optional<std::int64_t> range_end(std::string_view word) {
  if (word == "AUTO" || word == "LAST" || word == "-1") return CoordinateRange::the_last;
  return digits_as_integer(word);
}

// A range is written as `3`, `[a:b]` or `[a:b:step]`.
std::optional<CoordinateRange> range_of(std::string_view word) {
  if (!word.starts_with('[') || !word.ends_with(']')) {
    return range_end(word).transform([](std::int64_t value) { return CoordinateRange{value, value}; });
  }
  const std::vector<std::string_view> parts = split(word.substr(1, word.size() - 2), ':');
  if (parts.size() == 1) return trim(parts[0]).starts_with('[') ? std::nullopt : range_of(trim(parts[0]));
  if (parts.size() > 3) return std::nullopt;
  const auto first = trim(parts[0]).empty() ? 0 : range_end(trim(parts[0]));
  const auto last = trim(parts[1]).empty() ? CoordinateRange::the_last : range_end(trim(parts[1]));
  const auto step = parts.size() == 2 ? 1 : digits_as_integer(trim(parts[2]));
  if (!first || !last || !step || *step == 0) return std::nullopt;
  return CoordinateRange{*first, *last, *step};
}

std::string selection_text(const Setting& setting) {
  std::vector<std::string> parts;
  for (const Setting& item : setting.items()) {
    // To YAML, an unquoted `[1:3]` is a list.
    const std::string part = item.text().value_or("");
    parts.push_back(setting.is_list() && part.contains(':') && !part.contains('[') ? "[" + part + "]" : part);
  }
  return to_upper(join(parts, ","));
}

bool needs_only_start(const Setting& status) {
  std::string name = to_upper(status.text().value_or("COMPLETED"));
  if (name.ends_with('?')) name = trim(std::string_view(name).substr(0, name.size() - 1));
  constexpr auto statuses = std::to_array<std::string_view>({"COMPLETED", "FAILED", "RUNNING"});
  if (!std::ranges::contains(statuses, name)) {
    status.refuse("it must be COMPLETED, FAILED or RUNNING" + did_you_mean(name, statuses));
  }
  return name == "RUNNING";
}

class DependencyReader {
 public:
  DependencyReader(const JobLayout& layout, Warnings& warnings) : layout_(layout), warnings_(warnings) {}

  std::optional<Dependency> read(const Setting& setting) {
    std::string_view name = setting.key();
    // A weak dependency, `POST?`, differs from others only once the parent has failed for good.
    if (name.ends_with('?')) name.remove_suffix(1);
    std::int64_t offset = 0;
    const std::size_t sign = name.find_last_of("+-");
    if (!layout_.section_named.contains(name) && sign != std::string_view::npos) {
      if (const auto distance = digits_as_integer(name.substr(sign + 1))) {
        offset = name[sign] == '-' ? -*distance : *distance;
        name = name.substr(0, sign);
      }
    }
    const auto parent = layout_.section_named.find(name);
    if (parent != layout_.section_named.end()) {
      if (layout_.sections[parent->second].is_for_reruns_only) return std::nullopt;
      return Dependency{setting, parent->second, offset, filter_of(setting, {})};
    }
    if (!is_plain_word(name, "_-.") || layout_.section_named.contains(name.substr(0, name.find('-')))) {
      setting.refuse_key("a dependency must have the form X, X-n or X+n, where X is a section");
    }
    warnings_.add(setting.place(), fmt("{} is dropped, as by Autosubmit: there is no section {}{}", setting.path(),
                                       name, hint_for(name, std::views::keys(layout_.section_named))));
    return std::nullopt;
  }

 private:
  template <class Names>
  std::string hint_for(std::string_view name, const Names& names) {
    constexpr std::size_t most_comparisons = 100'000;
    comparisons_ += names.size();
    return comparisons_ > most_comparisons ? "" : did_you_mean_among(name, names);
  }

  // Dates and members become their positions.
  void add_named(Selection& selection, Axis axis, std::string_view word) {
    if (word.find_first_of("[]:") != std::string_view::npos) {
      selection.setting.refuse_key(fmt("ranges of dates or members, such as {}, are not supported", in_quotes(word)));
    }
    if (axis == date_axis && (word.size() < 8 || !parse_start_date(word))) {
      selection.setting.refuse_key(fmt("{} is not a date of the form YYYYMMDD", in_quotes(word)));
    }
    if (positions_[axis].empty()) index_names(axis);
    // Where `MEMBERS: 01` names the member 1, so does `MEMBERS_TO: 01`.
    if (axis == member_axis && !positions_[axis].contains(word)) word = without_leading_zeros(word);
    const auto [first, end] = positions_[axis].equal_range(word);
    if (first == end) {
      warnings_.add(selection.setting.place(),
                    fmt("{} names {}, which is not in {}", selection.setting.path(), in_quotes(word),
                        axis == date_axis ? "DATELIST" : "MEMBERS" + hint_for(word, layout_.workflow.members)));
    }
    for (auto found = first; found != end; ++found) {
      if (++listed_values_ > most_listed_values) {
        selection.setting.refuse_key(fmt("the filters list more than {}", count_of(most_listed_values, "value")));
      }
      selection.ranges.push_back({found->second, found->second});
    }
  }

  void index_names(Axis axis) {
    std::int64_t position = 0;
    if (axis == member_axis) {
      for (const std::string& member : layout_.workflow.members) positions_[axis].emplace(to_upper(member), ++position);
      return;
    }
    for (const std::chrono::sys_seconds date : layout_.start_dates) {
      ++position;
      const std::string digits = format_start_date(date, 12);
      for (const std::size_t length : {8U, 10U, 12U}) positions_[axis].emplace(digits.substr(0, length), position);
    }
  }

  Selection list_of(const Setting& setting, Axis axis, std::string_view text) {
    Selection selection{setting};
    if (text == "ALL") return {setting, Selection::Kind::all};
    if (first_placeholder(text)) setting.refuse_key("a placeholder in a key is not replaced");
    for (const std::string_view word : words_of(text, axis <= member_axis ? ", " : ",")) {
      if (word == "NONE" || word == "ALL" || word == "NATURAL") {
        setting.refuse_key(fmt("{} cannot stand in the list {}", to_lower(word), in_quotes(text)));
      }
      if (axis <= member_axis) {
        add_named(selection, axis, word);
        continue;
      }
      std::optional<CoordinateRange> range = range_of(word);
      if (!range)
        setting.refuse_key(fmt("in {}, {} is not a number or a range such as [1:4]", in_quotes(text), in_quotes(word)));
      if (range->first == 0 && word.contains(':')) range->first = axis == chunk_axis ? layout_.first_chunk : 1;
      selection.ranges.push_back(*range);
    }
    return selection;
  }

  Selection target_of(const Setting& setting, Axis axis) {
    const std::string text = selection_text(setting);
    if (text == "NONE") return {setting, Selection::Kind::none};
    if (axis != split_axis)
      return text == "NATURAL" ? Selection{setting, Selection::Kind::natural} : list_of(setting, axis, text);
    if (text == "PREVIOUS") return {setting, Selection::Kind::previous};
    if (text.starts_with("PREVIOUS-")) {
      const auto back = digits_as_integer(std::string_view(text).substr(text.find('-') + 1));
      if (back > 0) return {setting, Selection::Kind::previous, {}, *back};
    } else if (const std::size_t star = text.find("]*\\"); text.starts_with("[1:") && star != std::string::npos) {
      const auto group = digits_as_integer(std::string_view(text).substr(star + 3));
      if (group > 0 && group <= INT32_MAX && range_end(std::string_view(text).substr(3, star - 3))) {
        return {setting, Selection::Kind::grouped, {}, *group};
      }
    } else if (text != "NATURAL" && !text.contains('*')) {
      return list_of(setting, axis, text);
    }
    setting.refuse("it must be all, none, previous, previous-k, [1:LAST]*\\g or a list of splits");
  }

  void add_branches(DependencyFilter& filter, const Setting& from, Axis axis, std::optional<Axis> above) {
    if (!filter.branches.empty()) from.refuse_key("one level may hold only one *_FROM key");
    if (above && axis <= *above)
      from.refuse_key("the order must be DATES_FROM, MEMBERS_FROM, CHUNKS_FROM, SPLITS_FROM");
    filter.branch_axis = axis;
    for (const Setting& branch : from.entries()) {
      if (branch.key() == "STATUS" || branch.key() == "MIN_TRIGGER_STATUS") {
        filter.needs_only_start = needs_only_start(branch);
      } else {
        filter.branches.push_back(filter_of(branch, axis));
        filter.branches.back().selector = list_of(branch, axis, branch.key());
      }
    }
  }

  DependencyFilter filter_of(const Setting& setting, std::optional<Axis> above) {
    DependencyFilter filter;
    for (const Setting& entry : setting.entries()) {
      const auto position = std::ranges::find(dependency_keys, entry.key()) - dependency_keys.begin();
      if (position == std::ssize(dependency_keys)) {
        entry.refuse("rackcast does not support this key in a dependency" + did_you_mean(entry.key(), dependency_keys));
      }
      if (!entry.is_set()) continue;
      const auto axis = static_cast<Axis>(position % 4);
      if (position < 4) {
        add_branches(filter, entry, axis, above);
      } else if (position < 8) {
        filter.targets[axis] = target_of(entry, axis);
      } else if (position < 10) {
        filter.needs_only_start = needs_only_start(entry);
      }
    }
    for (const std::optional<Selection>& target : filter.targets) {
      if (target && !above && !filter.branches.empty()) {
        target->setting.refuse(fmt("it cannot stand beside the outermost {}", dependency_keys[filter.branch_axis]));
      }
    }
    return filter;
  }

  const JobLayout& layout_;
  Warnings& warnings_;
  std::array<std::multimap<std::string, std::int64_t, std::less<>>, 2> positions_;
  std::size_t comparisons_ = 0;
  std::size_t listed_values_ = 0;
};

}  // namespace

CoordinateRange CoordinateRange::ending_at(std::int64_t highest) const {
  return {first == the_last ? highest : first, last == the_last ? highest : std::min(last, highest), step};
}

bool Selection::holds(std::int64_t value, std::int64_t highest) const {
  return kind == Kind::all || std::ranges::any_of(ranges, [&](const CoordinateRange& open_range) {
           const CoordinateRange range = open_range.ending_at(highest);
           return value >= range.first && value <= range.last && (value - range.first) % range.step == 0;
         });
}

std::vector<std::vector<Dependency>> read_dependencies(const Configuration& configuration, const JobLayout& layout,
                                                       Warnings& warnings) {
  DependencyReader reader(layout, warnings);
  std::vector<std::vector<Dependency>> all;
  for (const WorkflowSection& section : layout.workflow.sections) {
    std::vector<Dependency>& dependencies = all.emplace_back();
    const Setting declared = configuration.section(section.name)["DEPENDENCIES"];
    if (declared.is_list()) declared.refuse("it must be sections separated by blanks, or a map; not a list");
    // Text is left only if it holds a placeholder or was cut by a comma, and reading it refuses both.
    if (declared.is_text() && !declared.text()) continue;
    for (const Setting& setting : declared.entries()) {
      if (auto dependency = reader.read(setting)) dependencies.push_back(std::move(*dependency));
    }
  }
  return all;
}

}  // namespace rackcast
