#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.hpp"

// A command is a struct that holds a typed request. Its `options()` is a table with one row for each option, which
// names the option, explains it, and says how its value is read into the request:
//
//     {"--throttle", "N", "The most elements that may run at once", as_integer(request.most_running_shards, 1, 100)}
//
// The command line's parser, `--help`, the shell's completion and Python's keywords all follow that table. The rows
// refer to the members of the command, so they are of use only while the command stays where it is.
namespace rackcast {

// The options of a command are wrong, whatever the files hold. The program then exits with status 2.
class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// One value of an option, from the command line or from Python. It borrows its texts. Each method that reads the
// value throws a UsageError if it is wrong.
struct GivenValue {
  std::string_view option;  // The name for messages, such as "--output".
  std::string_view text;
  // Python gives an entry of a dict as its key followed by its values, so that no character has to separate them.
  // `text` is then the key. For any other value this list is empty.
  std::vector<std::string_view> entry;

  [[noreturn]] void refuse(std::string_view expected) const;
  [[nodiscard]] std::string filled(std::string_view expected) const;
  [[nodiscard]] std::int64_t integer(std::int64_t least, std::int64_t most) const;
  [[nodiscard]] double positive_number() const;
  // The index of the value among `choices`, in any letter case.
  [[nodiscard]] std::size_t choice(std::span<const std::string_view> choices) const;
  // What `parse` makes of the text. Its InputError says what is wrong with the value.
  template <class Parse>
  [[nodiscard]] auto read_by(const Parse& parse) const {
    try {
      return parse(text);
    } catch (const InputError& error) {
      refuse_for(error);
    }
  }
  [[noreturn]] void refuse_for(const InputError& cause) const;
};

// `entries` are KEY=VALUE on the command line, and a dict in Python.
enum class OptionKind : std::uint8_t { flag, text, file, folder, entries };

struct OptionReader {
  OptionKind kind;
  std::function<void(const GivenValue&)> read;  // Called once for each value that was given.
  std::span<const std::string_view> choices = {};
};

enum class Occurs : std::uint8_t { at_most_once, once, any_number, at_least_once };

struct Option {
  std::string_view names;       // "-o,--output" for an option, or "EXPERIMENT" for an argument by position.
  std::string_view value_name;  // Empty for a flag or an argument by position.
  std::string_view help;
  OptionReader reader;
  Occurs occurs = Occurs::at_most_once;
  bool is_in_python = true;

  [[nodiscard]] std::string_view name() const { return names.substr(names.rfind(',') + 1); }
  [[nodiscard]] bool is_by_position() const { return !names.starts_with('-'); }
  [[nodiscard]] bool is_flag() const { return reader.kind == OptionKind::flag; }
  [[nodiscard]] bool repeats() const { return occurs == Occurs::any_number || occurs == Occurs::at_least_once; }
};

using OptionTable = std::vector<Option>;

[[nodiscard]] Option not_in_python(Option option);

[[nodiscard]] OptionReader as_flag(bool& target, bool value_if_given = true);

// Stores what `parse` makes of the value.
template <class Parse>
[[nodiscard]] OptionReader as_parsed(auto& target, Parse parse, OptionKind kind = OptionKind::text) {
  return {kind, [&target, parse](const GivenValue& given) { target = parse(given); }};
}

// For an option that repeats: adds what `parse` makes of each value.
template <class Parse>
[[nodiscard]] OptionReader as_each(auto& list, Parse parse, OptionKind kind = OptionKind::text) {
  return {kind, [&list, parse](const GivenValue& given) { list.push_back(parse(given)); }};
}

// An empty name or path is refused, since it mostly comes from a shell variable that is not set.
[[nodiscard]] OptionReader as_name(auto& target) {
  return as_parsed(target, [](const GivenValue& given) { return given.filled("a name"); });
}

[[nodiscard]] inline OptionReader as_names(std::vector<std::string>& names) {
  return as_each(names, [](const GivenValue& given) { return given.filled("a name"); });
}

[[nodiscard]] OptionReader as_path(auto& target, OptionKind kind = OptionKind::file) {
  return as_parsed(target, [](const GivenValue& given) { return given.filled("a path"); }, kind);
}

[[nodiscard]] OptionReader as_paths(auto& paths) {
  return as_each(paths, [](const GivenValue& given) { return given.filled("a path"); }, OptionKind::file);
}

[[nodiscard]] OptionReader as_folder(auto& target) { return as_path(target, OptionKind::folder); }

[[nodiscard]] OptionReader as_integer(auto& target, std::int64_t least, std::int64_t most = INT64_MAX) {
  return as_parsed(target, [=](const GivenValue& given) { return given.integer(least, most); });
}

[[nodiscard]] OptionReader as_positive(auto& target) {
  return as_parsed(target, std::mem_fn(&GivenValue::positive_number));
}

// `names` must be in the order of the enum's values.
template <class Enum>
[[nodiscard]] OptionReader as_choice(std::optional<Enum>& target, std::span<const std::string_view> names) {
  const auto read = [&target, names](const GivenValue& given) { target = static_cast<Enum>(given.choice(names)); };
  return {OptionKind::text, read, names};
}

// Lists the choices as "a, b or c".
[[nodiscard]] std::string either_of(std::span<const std::string_view> choices);

// The nearest spelling, or else the only name that begins as `written` does.
[[nodiscard]] std::optional<std::string_view> name_meant_by(std::string_view written,
                                                            std::span<const std::string_view> names);

}  // namespace rackcast
