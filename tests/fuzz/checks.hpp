#pragma once

#include <cstdint>
#include <ctime>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.hpp"
#include "base/random.hpp"
#include "base/text.hpp"
#include "climate/history/history.hpp"
#include "model/workload.hpp"
#include "traces/import/imported_workload.hpp"

// What the fuzz targets share. They state each property with `invariant`.
namespace rackcast::testing {

// Draws that depend on the input alone, so that a finding can be repeated.
[[nodiscard]] SplitMix64 draws_for(std::string_view bytes);

[[nodiscard]] bool is_close(double left, double right);
// By the C library, which shares no code with our parsers.
[[nodiscard]] std::optional<double> number_by_libc(std::string_view text);
[[nodiscard]] std::tm calendar_by_libc(std::int64_t seconds_since_1970);
[[nodiscard]] std::string digits_by_libc(std::int64_t seconds_since_1970);  // YYYYMMDDhhmmss

[[nodiscard]] std::string replaced_all(std::string_view text, std::string_view from, std::string_view to);
[[nodiscard]] std::vector<std::string> lines_with_text(const std::string& bytes);
[[nodiscard]] bool is_in_years_1_to_9999(Millis since_1970);

// What `read` returns, or its refusal, which must start with `file` and be fit to print.
[[nodiscard]] std::string result_or_refusal(std::string_view file, const std::function<std::string()>& read);

// Runs `step`, which may refuse in that way.
void allow_refusal(std::string_view file, const std::function<void()>& step);

// The bytes without UTF-8's byte order mark.
std::string unmarked(std::string_view bytes);

// `read` must give the same for the bytes and for their text saved with a byte order mark or other line ends.
void check_saved_forms(std::string_view bytes, const std::function<std::string(const std::string&)>& read,
                       bool may_change_line_ends = true);

// In a folder that lasts as long as the process.
std::filesystem::path write_fuzz_input(const std::filesystem::path& name, std::string_view bytes);

// Every attempt as text, once its numbers are found possible.
[[nodiscard]] std::string checked_attempts(const History& history);

// Imports a log in two saved forms. For some, it also writes the trace, reads it back and shows each task to `check`.
void check_import(std::string_view bytes, decltype(read_swf)* reader, const std::function<void(const Task&)>& check);

}  // namespace rackcast::testing
