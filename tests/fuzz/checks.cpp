#include "fuzz/checks.hpp"

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>

#include "support/scratch.hpp"
#include "traces/traces.hpp"

namespace rackcast::testing {
namespace {

std::string with_line_feeds(std::string_view text) {
  return replaced_all(replaced_all(text, "\r\n", "\n"), "\r", "\n");
}

void check_printable(std::string_view message, std::string_view file) {
  invariant(!message.empty() && message.starts_with(file), "a message starts with the file");
  invariant(std::ranges::none_of(message, [](unsigned char code) { return code < ' ' && code != '\n'; }),
            "a message holds no control character");
}

const std::filesystem::path& fuzz_folder() {
  static const Scratch scratch;
  return scratch.path();
}

std::string checked_trace(const std::filesystem::path& folder, std::size_t made,
                          const std::function<void(const Task&)>& check) {
  ThreadPool pool(1);
  Warnings warnings;
  TraceStore store(pool, warnings);
  Workload workload;
  const std::string refusal =
      refusal_of([&] { workload = store.workload({.folder = folder, .memory_unit = MemoryUnit::mib}); });
  invariant(workload.tasks != nullptr, "a run takes what an import wrote: " + refusal);
  invariant(workload.tasks->tasks.size() == made, "the trace has the tasks that the account counts");
  std::string text = fmt("{}", workload.time_zero.count());
  for (const Task& task : workload.tasks->tasks) {
    invariant(task.cpu_count >= 1 && task.node_count >= 1, "a job that ran had a core");
    invariant(task.duration > Millis{0} && task.duration <= task.time_limit, "a job runs, within its limit");
    invariant(task.profile.length() == task.duration, "a job's fragment lasts as long as the job");
    invariant(task.profile.demand(0).cpu_mhz <= task.cpu_capacity_mhz, "a job's load is at most 1");
    check(task);
    text += fmt("\n{} {} {} {} {} {} {} {} {}", task.id, task.name, task.submission.count(), task.duration.count(),
                task.node_count, task.cpu_count, task.gpu_count, task.memory_mib, task.profile.demand(0).cpu_mhz);
  }
  return text;
}

}  // namespace

SplitMix64 draws_for(std::string_view bytes) { return SplitMix64(std::hash<std::string_view>{}(bytes)); }

bool is_close(double left, double right) { return std::abs(left - right) <= 1e-12 * std::abs(right) + 1e-300; }

std::optional<double> number_by_libc(std::string_view text) {
  if (text.empty() || text.find_first_not_of("0123456789.eE+-") != std::string_view::npos) return std::nullopt;
  const std::string terminated(text);
  char* end = nullptr;
  const double number = std::strtod(terminated.c_str(), &end);
  return *end == '\0' ? std::optional(number) : std::nullopt;
}

std::tm calendar_by_libc(std::int64_t seconds_since_1970) {
  const std::time_t time = seconds_since_1970;
  std::tm calendar{};
  invariant(gmtime_r(&time, &calendar) != nullptr, "a time has a date");
  return calendar;
}

std::string digits_by_libc(std::int64_t seconds_since_1970) {
  const std::tm at = calendar_by_libc(seconds_since_1970);
  const std::int64_t day =
      (at.tm_year + std::int64_t{1900}) * 10'000 + (at.tm_mon + 1) * std::int64_t{100} + at.tm_mday;
  return fmt("{:08}{:06}", day, at.tm_hour * 10'000 + at.tm_min * 100 + at.tm_sec);
}

std::string replaced_all(std::string_view text, std::string_view from, std::string_view to) {
  std::string result;
  for (std::size_t at = text.find(from); at != std::string_view::npos; at = text.find(from)) {
    result.append(text.substr(0, at)).append(to);
    text.remove_prefix(at + from.size());
  }
  return result.append(text);
}

std::string unmarked(std::string_view bytes) { return std::string(bytes.substr(bytes.starts_with("\uFEFF") ? 3 : 0)); }

std::vector<std::string> lines_with_text(const std::string& bytes) {
  const std::string text = with_line_feeds(unmarked(bytes));
  std::vector<std::string> lines;
  for (const std::string_view line : split(text, '\n')) {
    if (!trim(line).empty()) lines.emplace_back(trim(line));
  }
  return lines;
}

bool is_in_years_1_to_9999(Millis since_1970) {
  return since_1970.count() >= -62'135'596'800'000 && since_1970.count() < 253'402'300'800'000;
}

std::string result_or_refusal(std::string_view file, const std::function<std::string()>& read) {
  try {
    return read();
  } catch (const InputError& error) {
    check_printable(error.what(), file);
    return error.what();
  }
}

void allow_refusal(std::string_view file, const std::function<void()>& step) {
  try {
    step();
  } catch (const InputError& error) {
    check_printable(error.what(), file);
  }
}

void check_saved_forms(std::string_view bytes, const std::function<std::string(const std::string&)>& read,
                       bool may_change_line_ends) {
  const std::string original(bytes);
  const std::string expected = read(original);
  // A packed file has no text to save.
  if (bytes.starts_with("\x1F\x8B") || expected.contains("is not text")) return;
  SplitMix64 draw = draws_for(bytes);
  std::string text = unmarked(original);
  if (may_change_line_ends) text = replaced_all(with_line_feeds(text), "\n", draw() % 2 == 0 ? "\r\n" : "\r");
  const std::string saved = "\uFEFF" + text;
  if (const std::string found = read(saved); found != expected) {
    invariant(false, fmt("the way in which a text is saved makes no difference:\n{}\n{}", expected, found));
  }
}

std::filesystem::path write_fuzz_input(const std::filesystem::path& name, std::string_view bytes) {
  std::filesystem::path path = fuzz_folder() / name;
  // Not `Scratch::write`, which waits for the disk.
  std::error_code is_absent;
  if (!std::filesystem::remove(path, is_absent)) std::filesystem::create_directories(path.parent_path());
  std::FILE* file = std::fopen(path.c_str(), "wbe");
  invariant(file != nullptr, "the input can be created");
  const bool is_written = bytes.empty() || std::fwrite(bytes.data(), bytes.size(), 1, file) == 1;
  invariant(std::fclose(file) == 0 && is_written, "the input can be written");
  return path;
}

std::string checked_attempts(const History& history) {
  std::string text = fmt("{} hidden", history.hidden_wrappers);
  std::vector<int> last_attempts(history.names.size());
  for (const JobAttempt& attempt : history.attempts) {
    for (const std::optional<double>& time_s : {attempt.submit_s, attempt.start_s, attempt.finish_s}) {
      invariant(!time_s || is_in_years_1_to_9999(Millis{std::llround(std::floor(*time_s) * 1000)}),
                "a job's time lies in the years 1 to 9999");
      text += time_s ? fmt(" {}", *time_s) : " -";
    }
    invariant(attempt.cpus >= 0 && attempt.chunk >= 0 && attempt.splits >= 0, "a count is not negative");
    invariant(std::isfinite(attempt.energy_j) && attempt.energy_j >= 0, "an energy is finite and not negative");
    last_attempts[attempt.name] += attempt.is_last && !attempt.has_unclear_name ? 1 : 0;
    text += fmt(" {} {} {} {} {} {} {}\n", history.names[attempt.name], history.sections[attempt.section],
                attempt.chunk, attempt.cpus, attempt.energy_j, attempt.is_completed, attempt.is_last);
  }
  for (const JobAttempt& attempt : history.attempts) {
    invariant(last_attempts[attempt.name] == 1, "each job has one last attempt");
  }
  return text;
}

void check_import(std::string_view bytes, decltype(read_swf)* reader, const std::function<void(const Task&)>& check) {
  // Parquet takes a hundred times as long as the log.
  const bool reads_back = draws_for(bytes)() % 16 == 0;
  check_saved_forms(bytes, [&](const std::string& saved) {
    const std::filesystem::path file = write_fuzz_input("log", saved);
    return result_or_refusal(file.native(), [&] {
      Warnings warnings;
      ImportedWorkload workload({.core_speed_mhz = 2000, .gpu_usage_mhz = 1000});
      reader(file, workload, {warnings});
      workload.finish({file.string()}, warnings);
      const ImportAccount& account = workload.account();
      std::size_t explained = account.made;
      for (const auto& [reason, count] : account.skipped) explained += count;
      invariant(explained == account.records, "every record is made a task or is skipped");
      if (!reads_back) return account.in_brief() + join(warnings.all(), "\n");
      workload.write(fuzz_folder() / "trace");
      return checked_trace(fuzz_folder() / "trace", account.made, check);
    });
  });
}

}  // namespace rackcast::testing
