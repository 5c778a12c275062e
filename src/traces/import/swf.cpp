#include <algorithm>
#include <array>
#include <boost/unordered/unordered_flat_map.hpp>
#include <cmath>
#include <map>
#include <string>
#include <utility>

#include "base/number_text.hpp"
#include "base/text.hpp"
#include "io/text/csv_records.hpp"
#include "io/text/gzip_text.hpp"
#include "io/text/typed_number.hpp"
#include "traces/import/imported_workload.hpp"

namespace rackcast {
namespace {

constexpr std::array<std::string_view, 18> swf_fields{"job number",
                                                      "submit time",
                                                      "wait time",
                                                      "run time",
                                                      "allocated processors",
                                                      "CPU time",
                                                      "used memory",
                                                      "requested processors",
                                                      "requested time",
                                                      "requested memory",
                                                      "status",
                                                      "user",
                                                      "group",
                                                      "executable",
                                                      "queue",
                                                      "partition",
                                                      "preceding job",
                                                      "think time"};

std::string_view take_word(std::string_view& line) {
  const auto is_blank = [](char letter) { return letter == ' ' || letter == '\t'; };
  const auto first = std::ranges::find_if_not(line, is_blank);
  const auto end = std::find_if(first, line.end(), is_blank);
  line = {end, line.end()};
  return {first, end};
}

class SwfReader {
 public:
  SwfReader(const std::filesystem::path& file, ImportedWorkload& workload)
      : place_{file.string()}, workload_(workload) {}

  void read_line(std::string_view line) {
    ++place_.line;
    if (line.starts_with(';')) {
      read_header(line.substr(1));
    } else if (!line.empty()) {
      split_job(line);
      ++workload_.account().records;
      add_job();
    }
  }

  // A log whose header says "Preemption: Yes" has only the parts of a job that was interrupted. Such a job becomes
  // one task that runs for as long as its parts did together.
  void add_jobs_logged_in_parts() {
    auto& skipped = workload_.account().skipped;
    for (const auto& [id, parts] : parts_by_id_) {
      if (lines_by_id_.contains(id) || !parts.has_submit_time) continue;
      workload_.add(parts.job, {place_.file, parts.first_line});
      if (--skipped[part_reason] == 0) skipped.erase(part_reason);
    }
  }

 private:
  static constexpr const char* part_reason = "part of a job";

  struct JoinedParts {
    JobRecord job;
    std::size_t first_line = 0;
    bool has_submit_time = false;
  };

  // Fields are numbered from 1, as in the format's description.
  [[nodiscard]] double field(std::size_t number) const { return values_[number - 1]; }

  [[noreturn]] void refuse(std::size_t number, std::string_view cause) const {
    throw InputError(
        place_, fmt("field {} ({}) is {}; {}", number, swf_fields[number - 1], in_quotes(words_[number - 1]), cause));
  }

  [[nodiscard]] bool is_whole_field(std::size_t number) const {
    return field(number) == std::floor(field(number)) && std::abs(field(number)) <= INT32_MAX;
  }

  [[nodiscard]] double whole_field(std::size_t number) const {
    if (!is_whole_field(number)) refuse(number, "it must be a whole number of 32 bits");
    return field(number);
  }

  void read_header(std::string_view line) {
    const std::size_t colon = line.find(':');
    if (colon == std::string_view::npos) return;
    const std::string_view key = trim(line.substr(0, colon));
    line.remove_prefix(colon + 1);
    const std::string_view word = take_word(line);
    const std::optional<double> value = parse_typed_number(word);
    if (equal_ignoring_case(key, "MaxNodes")) most_nodes_ = value.value_or(0);
    if (equal_ignoring_case(key, "MaxProcs")) most_processors_ = value.value_or(0);
    if (equal_ignoring_case(key, "UnixStartTime")) {
      if (!value && !word.empty()) {
        throw InputError(place_, fmt("UnixStartTime is {}; it must be seconds since 1970", in_quotes(word)));
      }
      start_s_ = value == -1 ? 0 : value.value_or(0);
    }
  }

  void split_job(std::string_view line) {
    for (std::size_t index = 0; index < swf_fields.size(); ++index) {
      words_[index] = take_word(line);
      if (words_[index].empty()) {
        throw InputError(place_, fmt("field {} ({}) is missing; a job has 18 numbers", index + 1, swf_fields[index]));
      }
      // Most fields are small and whole, which is quicker to read.
      if (const auto whole = whole_text_as<std::int32_t>(words_[index])) {
        values_[index] = *whole;
        continue;
      }
      const std::optional<double> value = whole_text_as_finite(words_[index]);
      if (!value)
        refuse(index + 1, "a job has 18 numbers between blanks, with -1 for unknown, and a comment starts with ;");
      values_[index] = *value;
    }
    if (const std::string_view more = take_word(line); !more.empty()) {
      throw InputError(place_, fmt("field 19 is {}; a job has only 18 numbers", in_quotes(more)));
    }
  }

  [[nodiscard]] double cores_per_node() const {
    if (const auto given = workload_.options().cores_per_node) return static_cast<double>(*given);
    const bool is_whole = most_nodes_ >= 1 && most_processors_ > 0 && std::fmod(most_processors_, most_nodes_) == 0;
    return is_whole ? most_processors_ / most_nodes_ : 1;
  }

  [[nodiscard]] bool is_part() const { return field(11) == 2 || field(11) == 3 || field(11) == 4; }

  // The run time was measured on the allocated processors, so they come first unless the user asks otherwise.
  [[nodiscard]] double processors() const {
    const bool takes_requested = workload_.options().processors == SwfProcessors::requested;
    const std::size_t first = takes_requested ? 8 : 5;
    const std::size_t second = takes_requested ? 5 : 8;
    return whole_field(field(first) > 0 ? first : second);
  }

  [[nodiscard]] const char* reason_for_no_work() const {
    if (std::round(field(4) * 1000) <= 0) return "no run time";
    return processors() <= 0 ? "no processors" : nullptr;
  }

  [[nodiscard]] const char* reason_to_skip() const {
    if (is_part()) return part_reason;
    if (const char* reason = reason_for_no_work()) return reason;
    return field(2) < 0 ? "no submit time" : nullptr;
  }

  // The format numbers its users, groups, queues and partitions. User 7 becomes "u7".
  [[nodiscard]] std::string_view label_in(std::size_t number, char letter) {
    if (field(number) < 0) return {};
    const auto [label, is_new] = labels_.try_emplace({letter, field(number)});
    if (is_new) label->second = fmt("{}{:.15g}", letter, field(number) + 0.0);
    return label->second;
  }

  [[nodiscard]] JobRecord job_in_line() {
    JobRecord job{.id = static_cast<std::int32_t>(whole_field(1)),
                  .submission_ms = start_s_ * 1000 + field(2) * 1000,
                  .duration_ms = field(4) * 1000};
    job.spread_over_nodes(processors(), cores_per_node());
    job.memory_mib = job.cpu_count * (field(10) > 0 ? field(10) : std::max(field(7), 0.0)) / 1024;
    if (field(9) > 0) job.time_limit_ms = std::max(field(9) * 1000, 1.0);
    if (field(3) >= 0) job.recorded_wait_ms = field(3) * 1000;
    if (field(6) > 0) job.busy_cores = job.job_cores * field(6) / field(4);
    job.labels[label_column("user")] = label_in(12, 'u');
    job.labels[label_column("account")] = label_in(13, 'a');
    job.labels[label_column("qos")] = label_in(15, 'q');
    job.labels[label_column("partition")] = label_in(16, 'p');
    return job;
  }

  // The first part gives the submission, the wait and the limit. Later parts need not repeat them.
  void join_part() {
    const JobRecord part = job_in_line();
    const auto [entry, is_first] = parts_by_id_.try_emplace(*part.id, JoinedParts{part, place_.line, field(2) >= 0});
    if (is_first) return;
    JobRecord& job = entry->second.job;
    job.take_in(part, job.duration_ms + part.duration_ms);
    job.node_count = std::max(job.node_count, part.node_count);
  }

  void add_job() {
    if (const char* reason = reason_to_skip()) {
      ++workload_.account().skipped[reason];
      if (is_part() && is_whole_field(1) && reason_for_no_work() == nullptr) join_part();
      return;
    }
    const JobRecord job = job_in_line();
    if (const auto [earlier, is_new] = lines_by_id_.try_emplace(*job.id, place_.line); !is_new) {
      refuse(1, fmt("line {} has the same job number", earlier->second));
    }
    workload_.add(job, place_);
  }

  Place place_;
  ImportedWorkload& workload_;
  double start_s_ = 0;
  double most_nodes_ = 0;
  double most_processors_ = 0;
  std::array<std::string_view, swf_fields.size()> words_;
  std::array<double, swf_fields.size()> values_{};
  boost::unordered_flat_map<std::int32_t, std::size_t> lines_by_id_;
  std::map<std::int32_t, JoinedParts> parts_by_id_;
  std::map<std::pair<char, double>, std::string> labels_;  // Jobs borrow these texts.
};

}  // namespace

void read_swf(const std::filesystem::path& file, ImportedWorkload& workload, const Reporter& reporter) {
  const std::string text = read_text_or_gzip(file);
  refuse_long_lines(text, file.string());
  SwfReader reader(file, workload);
  for (std::string_view rest = text; !rest.empty();) {
    throw_if_stopped(reporter.stop);
    reader.read_line(trim(take_line(rest)));
  }
  reader.add_jobs_logged_in_parts();
}

}  // namespace rackcast
