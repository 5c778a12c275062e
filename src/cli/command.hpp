#pragma once

#include <array>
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

enum class OptionValue : std::uint8_t { none, text, choice, file, folder };

struct Option {
  // "-o,--output" for an option, or "EXPERIMENT" for an argument by position. It is looked up by its last name.
  std::string_view names;
  std::string_view value_name;  // Empty for a flag or an argument by position.
  std::string_view help;
  bool is_required = false;
  bool repeats = false;
  std::span<const std::string_view> choices = {};  // For `--help` and the shell's completion.

  [[nodiscard]] std::string_view name() const { return names.substr(names.rfind(',') + 1); }
  [[nodiscard]] bool is_by_position() const { return !names.starts_with('-'); }
  // What the value is called in `--help`.
  [[nodiscard]] std::string_view placeholder() const { return is_by_position() ? names : value_name; }
  // The placeholder tells: DIR and RESULTS are folders; FILE, PATH, CONF, EXPERIMENT, INPUT and NAME.ext are files.
  [[nodiscard]] OptionValue value_kind() const;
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
  // The place of the value among `choices`, whatever its case. Any other value is a UsageError.
  [[nodiscard]] std::optional<std::size_t> choice(std::string_view name,
                                                  std::span<const std::string_view> choices) const;

 private:
  Values values_;
};

struct Command {
  std::string_view name;
  std::string_view summary;
  std::vector<Option> options;
  int (*run)(const Arguments&, Console&);  // Returns the exit status.
};

// What may stand in place of a command. The last is OpenDC2's way to say `run`.
inline constexpr std::string_view experiment_path_option = "--experiment-path";
inline constexpr auto program_options =
    std::to_array<std::string_view>({"--help", "--version", experiment_path_option});

// "a, b or c".
[[nodiscard]] std::string one_of(std::span<const std::string_view> choices);

// The nearest spelling, or else the only name that begins as `written` does.
[[nodiscard]] std::optional<std::string_view> name_meant_by(std::string_view written,
                                                            std::span<const std::string_view> names);

// Every command, in the order of `--help`.
[[nodiscard]] std::vector<Command> all_commands();

}  // namespace rackcast::cli
