#include "study/setting_labels.hpp"

#include <algorithm>
#include <array>
#include <span>
#include <string>

#include "base/text.hpp"
#include "config/schema/scalars.hpp"
#include "config/sweep/sweep_path.hpp"

namespace rackcast {
namespace {

// As many of a path's last keys as tell it from the other paths, such as "battery.capacity".
std::string short_setting_path(std::string_view path, std::span<const Column> settings) {
  constexpr std::array<std::string_view, 4> vague_keys{"count", "type", "name", "capacity"};
  const auto count_ending_in = [&](std::string_view keys) {
    return std::ranges::count_if(
        settings, [&](const Column& other) { return other.name == keys || other.name.ends_with(fmt(".{}", keys)); });
  };
  const std::vector<std::string_view> keys = split(path, '.');
  std::string label(keys.back());
  const bool has_namesake = count_ending_in(label) > 1;
  for (auto key = keys.rbegin() + 1; key != keys.rend(); ++key) {
    if (count_ending_in(label) == 1 && !std::ranges::contains(vague_keys, label)) break;
    label = fmt("{}.{}", *key, label);
  }
  // An index such as [0] is needed only to tell namesakes apart.
  if (const std::size_t open = label.find('['); !has_namesake && open != std::string::npos) {
    label.erase(open, label.find(']') + 1 - open);
  }
  return label;
}

// The unit in which a bare number is read at a swept path. The summary's other columns are no paths, and have none.
std::string_view unit_of_setting(std::string_view path) {
  try {
    return bare_unit_of(*parse_sweep_path(path).back().key);
  } catch (const InputError&) {
    return "";
  }
}

}  // namespace

std::vector<SettingLabel> label_settings(const SummaryTable& summary) {
  const std::span settings(summary.columns.data(), &summary.at("hosts"));
  std::vector<SettingLabel> labels;
  for (const Column& setting : settings) {
    labels.push_back({short_setting_path(setting.name, settings),
                      setting.kind == CellKind::number ? unit_of_setting(setting.name) : ""});
  }
  return labels;
}

}  // namespace rackcast
