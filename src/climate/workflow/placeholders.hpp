#pragma once

#include <cstddef>
#include <optional>
#include <set>
#include <stop_token>
#include <string>
#include <string_view>
#include <utility>

#include "io/yaml.hpp"

namespace rackcast {

// The first `%A.B%` in the text, in any of its forms, as a part of that text.
[[nodiscard]] std::optional<std::string_view> first_placeholder(std::string_view text);

// Replaces placeholders, and bounds the time and memory that all the files of one configuration take.
class Substitution {
 public:
  enum class Stage { after_a_merge, after_the_last_merge };

  explicit Substitution(std::stop_token stop = {}) : stop_(std::move(stop)) {}
  [[nodiscard]] const std::stop_token& stop() const { return stop_; }

  // Replaces each placeholder whose path has a value in `root`. One that refers to itself stays.
  void apply(YamlNode& root, Stage stage);
  [[nodiscard]] std::string resolved(const YamlNode& value, const YamlNode& root);

  // Whether the value of this path, in upper case, has been put somewhere.
  [[nodiscard]] bool has_used(const std::string& path) const { return used_paths_.contains(path); }

  // Accounts for memory that `cause` is about to take.
  void spend_memory(std::size_t bytes, const YamlNode& cause);

 private:
  bool replace_below(YamlNode& node, const YamlNode& root, Stage stage);
  bool replace_in(YamlNode& value, const YamlNode& root, Stage stage);
  [[nodiscard]] bool refers_to_itself(const YamlNode& value, const YamlNode& root);
  void spend_steps(std::size_t steps, const YamlNode& cause);

  std::stop_token stop_;
  std::set<std::string> used_paths_;
  std::size_t spent_bytes_ = 0;
  std::size_t spent_steps_ = 0;
};

}  // namespace rackcast
