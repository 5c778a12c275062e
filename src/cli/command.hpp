#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace rackcast::cli {

class Console;

// A wrong command line: exit status 2.
class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct Option {
  // "-o,--output" for an option, or "EXPERIMENT" for an argument by position. It is looked up by its last name.
  std::string_view names;
  std::string_view value_name;  // Empty for a flag or an argument by position.
  std::string_view help;
  bool is_required = false;
  bool repeats = false;
};

// What the user typed, by the last name of each option: "--output", "EXPERIMENT".
class Arguments {
 public:
  using Values = std::map<std::string, std::vector<std::string>, std::less<>>;
  explicit Arguments(Values values) : values_(std::move(values)) {}

  [[nodiscard]] bool has(std::string_view name) const { return values_.contains(name); }
  [[nodiscard]] std::span<const std::string> all(std::string_view name) const;
  [[nodiscard]] std::optional<std::string> text(std::string_view name) const;
  // Anything but a number in range is a UsageError.
  [[nodiscard]] std::optional<std::int64_t> integer(std::string_view name, std::int64_t least,
                                                    std::int64_t most = INT64_MAX) const;
  [[nodiscard]] std::optional<double> positive_number(std::string_view name) const;

 private:
  Values values_;
};

struct Command {
  std::string_view name;
  std::string_view summary;
  std::vector<Option> options;
  int (*run)(const Arguments&, Console&);  // Returns the exit status.
};

// Every command, in the order of `--help`.
[[nodiscard]] std::vector<Command> all_commands();

}  // namespace rackcast::cli
