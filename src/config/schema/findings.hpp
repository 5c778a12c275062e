#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "base/reporter.hpp"
#include "io/json/json.hpp"

namespace rackcast {

// The way to a value, such as clusters[0].hosts[2].cpu. Each step borrows the one before it.
struct KeyPath {
  const KeyPath* parent = nullptr;
  std::string_view key;   // Empty for a list's entry, and at the top of a file.
  std::size_t index = 0;  // The position of a list's entry.

  [[nodiscard]] KeyPath member(std::string_view name) const { return {this, name}; }
  [[nodiscard]] KeyPath item(std::size_t position) const { return {this, {}, position}; }
  [[nodiscard]] std::string text() const;
};

// Stands in for a value that was refused, so that nothing more is said about it.
[[nodiscard]] const Json& refused_value();
[[nodiscard]] inline bool is_refused(const Json& value) { return value.identity() == refused_value().identity(); }

// Words the errors and warnings about an experiment and its files, so that each names the path of its key.
class Findings {
 public:
  Findings(Warnings& warnings, bool is_strict) : warnings_(warnings), is_strict_(is_strict) {}

  // Adds the error "FILE:LINE:COLUMN: PATH COMPLAINT", and returns `refused_value()`.
  const Json& refuse(const Json& where, const KeyPath& path, std::string_view complaint);
  // The same, with the complaint "is VALUE; it must be RULE".
  const Json& refuse_value(const Json& value, const KeyPath& path, std::string_view rule);
  // Adds an error that is about no single key.
  void add_refusal(const Place& place, std::string_view message);

  template <class Step>
  bool attempt(const Step& step) {
    const bool has_passed = problems_.attempt(step);
    if (!has_passed) ++refusal_count_;
    return has_passed;
  }

  void warn(const Json& where, const KeyPath& path, std::string_view complaint);
  // True once for each topic and place, so that a sweep does not repeat a message for every value. Each message
  // needs a topic of its own, or a warning about one value would hide the refusal of the next.
  [[nodiscard]] bool is_first(std::string_view topic, const Json& where);
  // Counts an unknown key. `report_unknown_keys` gives one warning for each key and file, or an error if strict.
  void unknown_key(const JsonMember& member, const KeyPath& object, std::string_view hint);

  [[nodiscard]] Warnings& warnings() { return warnings_; }
  [[nodiscard]] std::size_t refusal_count() const { return refusal_count_; }
  void report_unknown_keys();
  void throw_if_refused() const { problems_.throw_if_any(); }

 private:
  struct UnknownKey {
    Place place;
    std::string message;
    std::size_t count = 0;
  };

  Warnings& warnings_;
  bool is_strict_;
  Problems problems_;
  std::size_t refusal_count_ = 0;
  std::set<std::tuple<std::string_view, const void*, std::uint32_t, std::uint32_t>> topics_;
  std::map<std::pair<std::string, std::string>, std::size_t> unknown_by_file_and_key_;
  std::vector<UnknownKey> unknown_keys_;
};

}  // namespace rackcast
