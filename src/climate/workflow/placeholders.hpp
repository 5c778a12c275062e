#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <stop_token>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>

#include "io/json/yaml.hpp"

namespace rackcast {

// How often placeholders are replaced in what replaced a placeholder.
inline constexpr int most_substitutions = 25;

// The first `%A.B%` in the text, in any of its forms, as a part of that text.
[[nodiscard]] std::optional<std::string_view> first_placeholder(std::string_view text);

// The text or list at the path `A.B` below `root`, or null.
[[nodiscard]] const YamlNode* value_at(const YamlNode& root, std::string_view path);

// Replaces placeholders, and bounds the time and memory that all the files of one configuration take.
class Substitution {
 public:
  enum class Stage { after_a_merge, after_the_last_merge };

  // Finds the value for the path of a placeholder, or null.
  using Lookup = std::function<const YamlNode*(std::string_view)>;

  // A placeholder takes its value from `overriding` before any file, as if the files had been edited.
  explicit Substitution(std::stop_token stop = {}, YamlNode overriding = {})
      : stop_(std::move(stop)), overriding_(std::move(overriding)) {}
  [[nodiscard]] const std::stop_token& stop() const { return stop_; }

  // Replaces each placeholder whose path has a value in `root`. A placeholder that refers to itself stays.
  void apply(YamlNode& root, Stage stage) { replace_all(root, root, stage); }
  // The text of one value, with its placeholders replaced in that way.
  [[nodiscard]] std::string resolved(YamlNode value, const YamlNode& root);

  // Does one round of replacing, at and below `node`. Returns false if nothing changed.
  bool replace_below(YamlNode& node, const Lookup& lookup, Stage stage = Stage::after_the_last_merge);

  // Whether a placeholder has taken this value, or a copy of it.
  [[nodiscard]] bool has_used(const YamlNode& value) const { return used_.contains(spot_of(value)); }

  // Accounts for memory that `cause` is about to take.
  void spend_memory(std::size_t bytes, const YamlNode& cause);

 private:
  using Spot = std::tuple<const std::string*, std::uint32_t, std::uint32_t>;
  [[nodiscard]] static Spot spot_of(const YamlNode& value) {
    return {value.origin().file.get(), value.origin().line, value.origin().column};
  }

  [[nodiscard]] const YamlNode* source_of(std::string_view path, const YamlNode& root, Stage stage);
  void replace_all(YamlNode& node, const YamlNode& root, Stage stage);
  bool replace_in(YamlNode& value, const Lookup& lookup, Stage stage);
  [[nodiscard]] bool refers_to_itself(const YamlNode& value, const Lookup& lookup);
  void count_scan(const YamlNode& value);

  std::stop_token stop_;
  YamlNode overriding_;
  std::map<std::string, YamlNode> environment_;  // The variables that were asked for.
  std::set<Spot> used_;
  std::size_t spent_bytes_ = 0;
  std::size_t spent_steps_ = 0;
};

}  // namespace rackcast
