#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.hpp"
#include "base/time.hpp"

namespace rackcast {

// Steps through the output of Slurm's `sacct --parsable2` or `--parsable`, below any titles. Every refusal is an
// InputError with the file, the line and the field.
class SacctRows {
 public:
  // A column's position. An absent column reads as empty fields.
  using Column = std::optional<std::size_t>;

  // `text` must outlive this. `command` is the sacct command that messages recommend.
  SacctRows(std::string_view text, std::string file, std::string command);

  // The first of `names` that the header has, in any letter case.
  [[nodiscard]] Column column(std::initializer_list<std::string_view> names) const;
  [[nodiscard]] Column required_column(std::initializer_list<std::string_view> names) const;

  // Moves to the next row, past blank lines and repeated headers. False at the end.
  bool next();
  [[nodiscard]] std::size_t line() const { return line_; }
  [[nodiscard]] Place place() const { return {file_, line_}; }

  // Refuses a field that is not UTF-8.
  [[nodiscard]] std::string_view text(Column column) const;
  // A date, in UTC unless it has an offset, or seconds since 1970. Empty for an empty field, `Unknown` and `None`.
  [[nodiscard]] std::optional<Millis> time(Column column) const;
  // `[D-]HH:MM:SS` or `MM:SS[.mmm]`. Empty for an empty field, `UNLIMITED`, `Partition_Limit` and `INVALID`.
  [[nodiscard]] std::optional<Millis> duration(Column column) const;
  // A count from 0 to 2^31 - 1, which may end in K or M (powers of 1024).
  [[nodiscard]] std::optional<std::int64_t> count(Column column) const;
  // Joules. Empty also for Slurm's "no value".
  [[nodiscard]] std::optional<double> energy_j(Column column) const;
  // From a list such as `cpu=64,mem=62.50G,gres/gpu=2`, with prefixes in powers of 1024: `mem` is in bytes.
  [[nodiscard]] std::optional<double> resource(Column column, std::string_view name) const;

  // FILE:LINE: COLUMN is "FIELD"; CAUSE
  [[noreturn]] void refuse(Column column, std::string_view cause) const;

 private:
  bool split_next_line();
  void join_bars_in_constraints();

  std::string_view rest_;
  std::string file_;
  std::string command_;
  bool is_all_utf8_;
  std::size_t line_ = 0;
  std::size_t header_line_ = 0;
  std::vector<std::string_view> headings_;
  std::vector<std::string_view> fields_;
};

// A number that is not negative, with an optional prefix K, M, G, T or P in powers of `base`: "40.59K".
[[nodiscard]] std::optional<double> parse_slurm_amount(std::string_view text, double base);

// Slurm writes an energy of at least this for "no value".
inline constexpr double slurm_no_energy_j = 0x1p63;

}  // namespace rackcast
